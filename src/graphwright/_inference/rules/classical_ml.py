"""The ai.onnx.ml domain: feature transforms, and linear, kernel and tree models."""

from __future__ import annotations

import math
from functools import partial

from graphwright._dims import Size
from graphwright._errors import DTypeError, SchemaError
from graphwright._inference.call import (
    Call,
    require_rank,
)
from graphwright._inference.checks import (
    Unsure,
    require_choice,
    require_length,
    require_shape,
    typed,
)
from graphwright._inference.registry import shape_rule
from graphwright._ir import DataType, MapType, SequenceType, Shape, Tensor, TensorType, Type
from graphwright._ir.dtypes import FLOAT, INT64, STRING, UNDEFINED

ml_rule = partial(shape_rule, domain="ai.onnx.ml")
_LABEL_DTYPES = {"strings": STRING, "int64s": INT64, "ints": INT64, "floats": FLOAT}


def _labels(call: Call, prefix: str) -> tuple[DataType, int]:
    """The type and number of the values in the one attribute that is named `prefix_TYPE`."""
    names = [name for name in call.operator.signature.attributes or () if name.startswith(prefix)]
    given = [name for name in names if call.attributes.get(name)]
    if len(given) != 1:
        raise SchemaError(f"needs exactly one of the attributes {', '.join(sorted(names))}.")
    values = call.attributes[given[0]]
    if isinstance(values, Tensor):
        return values.dtype, values.size
    return _LABEL_DTYPES[given[0].rpartition("_")[2]], len(values)


def _rows(call: Call, x: TensorType) -> Size:
    """The number of samples. A vector is one sample."""
    if x.shape is None:
        return call.fresh()
    return x.shape[0] if len(require_rank(x, "X", 1, math.inf)) > 1 else 1


@ml_rule("Binarizer", "Imputer", "Normalizer", "Scaler")
def transform(x: TensorType) -> Shape | None:
    return x.shape


@ml_rule("ArrayFeatureExtractor")
def extract_features(x: TensorType, indices: TensorType) -> Unsure:
    return (*(require_rank(x, "X", 1, math.inf)[:-1] or (1,)), indices.size)


@ml_rule("CategoryMapper", "LabelEncoder")
def swap_strings_and_numbers(x: TensorType) -> TensorType:
    return TensorType({STRING: INT64, INT64: STRING}.get(x.dtype, UNDEFINED), x.shape)


@ml_rule("LabelEncoder", since=2)
def encode_labels(x: TensorType, *, call: Call) -> TensorType:
    (key_dtype, keys), (dtype, values) = _labels(call, "keys_"), _labels(call, "values_")
    if x.dtype and x.dtype is not key_dtype:
        raise DTypeError(f"needs X to be {key_dtype.label} like its keys, not {x.dtype.label}.")
    if keys != values:
        raise SchemaError(f"needs a value for each of its {keys} keys, but has {values}.")
    return TensorType(dtype, x.shape)


@ml_rule("OneHotEncoder")
def encode_one_hot(x: TensorType, *, call: Call) -> Shape:
    return (*x.dims, _labels(call, "cats_")[1])


@ml_rule("CastMap")
def cast_map(*, cast_to: str, map_form: str, max_map: int, call: Call) -> TensorType:
    dtypes = {"TO_FLOAT": FLOAT, "TO_STRING": STRING, "TO_INT64": INT64}
    require_choice("cast_to", cast_to, dtypes)
    require_choice("map_form", map_form, ("DENSE", "SPARSE"))
    return typed(call, dtypes[cast_to], (1, max_map if map_form == "SPARSE" else None))


@ml_rule("DictVectorizer")
def vectorize_map(
    x: Type, *, string_vocabulary: tuple[str, ...] = (), int64_vocabulary: tuple[int, ...] = ()
) -> TensorType:
    if bool(string_vocabulary) == bool(int64_vocabulary):
        raise SchemaError("needs exactly one of int64_vocabulary and string_vocabulary.")
    element = x.element if isinstance(x, MapType) else None
    dtype = element.dtype if isinstance(element, TensorType) else UNDEFINED
    return TensorType(dtype, (1, len(string_vocabulary or int64_vocabulary)))


@ml_rule("FeatureVectorizer")
def join_features(*parts: TensorType, inputdimensions: tuple[int, ...] = (), call: Call) -> Shape:
    require_length("inputdimensions, one for each input", inputdimensions, len(parts))
    return _rows(call, parts[0]), sum(inputdimensions)


@ml_rule("ZipMap")
def zip_map(x: TensorType, *, call: Call) -> Type:
    key, classes = _labels(call, "classlabels_")
    if x.shape is not None:
        require_shape(x, "X", (*require_rank(x, "X", 1, 2)[:-1], classes))
    return SequenceType(MapType(key, TensorType(FLOAT, ())), _rows(call, x))


@ml_rule("LinearRegressor")
def regress_linearly(x: TensorType, *, targets: int, call: Call) -> Shape:
    return _rows(call, x), targets


@ml_rule("SVMRegressor")
def regress_by_support_vectors(x: TensorType, *, call: Call) -> Shape:
    return _rows(call, x), 1


@ml_rule("TreeEnsemble", "TreeEnsembleRegressor")
def regress_by_trees(x: TensorType, *, n_targets: int | None, call: Call) -> Unsure:
    return _rows(call, x), n_targets


def _classified(call: Call, x: TensorType, dtype: DataType, scores: int | None) -> list[TensorType]:
    rows = _rows(call, x)
    return [TensorType(dtype, (rows,)), typed(call, FLOAT, (rows, scores))]


@ml_rule("LinearClassifier")
def classify_linearly(
    x: TensorType, *, intercepts: tuple[float, ...] = (), call: Call
) -> list[TensorType]:
    dtype, classes = _labels(call, "classlabels_")
    is_binary = len(intercepts) == 1 and classes == 2  # one line gives both scores
    return _classified(call, x, dtype, 2 if is_binary else len(intercepts) or None)


@ml_rule("SVMClassifier")
def classify_by_support_vectors(
    x: TensorType,
    *,
    vectors_per_class: tuple[int, ...] = (),
    prob_a: tuple[float, ...] = (),
    call: Call,
) -> list[TensorType]:
    dtype, classes = _labels(call, "classlabels_")
    by_pairs = sum(vectors_per_class) and not prob_a
    return _classified(call, x, dtype, max(math.comb(classes, 2), 2) if by_pairs else classes)


@ml_rule("TreeEnsembleClassifier")
def classify_by_trees(x: TensorType, *, call: Call) -> list[TensorType]:
    return _classified(call, x, *_labels(call, "classlabels_"))
