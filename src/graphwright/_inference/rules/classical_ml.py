"""The ai.onnx.ml domain: feature transforms, and linear, kernel and tree models."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial

from graphwright._dims import Size, at_least, equal
from graphwright._errors import DTypeError, SchemaError, ShapeError
from graphwright._inference.axes import by_row
from graphwright._inference.call import Call, conflict, require_rank
from graphwright._inference.checks import Unsure, require_length, require_shape, typed
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.registry import shape_rule
from graphwright._inference.rules.elementwise import same_shape
from graphwright._ir import DataType, MapType, SequenceType, Shape, Tensor, TensorType, Type
from graphwright._ir.dtypes import FLOAT, INT64, STRING, UNDEFINED

_ML = "ai.onnx.ml"
ml_rule = partial(describe, domain=_ML, axes=by_row)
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


def _length(call: Call, name: str) -> int:
    """Of a list that may also be given as a tensor. One that is left out is empty."""
    values = call.attributes.get(name) or call.attributes.get(f"{name}_as_tensor") or ()
    return values.size if isinstance(values, Tensor) else len(values)


def _require_parallel(call: Call, first: str, *others: str) -> None:
    for other in others:
        if (a := _length(call, first)) != (b := _length(call, other)):
            raise ShapeError(
                f"needs {first} and {other} of one length, but they have {a} and {b} values."
            )


def _require_enough(call: Call, name: str, count: Size, reason: str) -> None:
    """For a list that need not be given, and of which a runtime ignores the rest."""
    if (length := _length(call, name)) and at_least(length, count) is False:
        raise conflict(f"needs {count} values for {name}, {reason}, but it has {length}.", count)


def _per_row(call: Call, name: str, rows: int, row: str) -> int:
    """The width of a matrix that is given as a list."""
    width, rest = divmod(_length(call, name), rows)
    if rest:
        raise ShapeError(
            f"needs as many {name} for each {row}, but has {_length(call, name)} for {rows}."
        )
    return width


def _features(x: TensorType) -> Size | None:
    """For the models that take one sample, or a row for each."""
    return None if x.shape is None else require_rank(x, "X", 1, 2)[-1]


def _require_features(features: Size | None, count: int, source: str) -> None:
    if features is not None and equal(features, count) is False:
        message = f"needs X to have the {count} features of its {source}, but it has {features}."
        raise conflict(message, features)


describe("Binarizer", domain=_ML, traits=Trait.ELEMENTWISE, flops=1)(same_shape)
ml_rule("Normalizer", flops=3)(same_shape)


@ml_rule("Imputer")
def impute(x: TensorType) -> Shape:
    return require_rank(x, "X", 1, math.inf)


@ml_rule("Scaler", flops=2)
def rescale(x: TensorType, *, scale: tuple[float, ...] = (), call: Call) -> Shape:
    _require_parallel(call, "scale", "offset")
    shape = require_rank(x, "X", 1, math.inf)
    # Past rank 2 the specification scales the last axis, and onnxruntime the second.
    if len(scale) > 1 and (len(shape) < 3 or equal(shape[1], len(scale)) is False):
        _require_features(shape[-1], len(scale), "scale")
    return shape


@ml_rule("ArrayFeatureExtractor", traits=Trait.MOVES, roles={"Y": Role.INDEX.of("X", -1)}, flops=0)
def extract_features(x: TensorType, indices: TensorType) -> Unsure:
    return (*(require_rank(x, "X", 1, math.inf)[:-1] or (1,)), indices.size)


@describe("CategoryMapper", "LabelEncoder", domain=_ML, traits=Trait.ELEMENTWISE, flops=0)
def swap_strings_and_numbers(x: TensorType, *, call: Call) -> TensorType:
    _require_parallel(call, "cats_int64s", "cats_strings")
    return TensorType({STRING: INT64, INT64: STRING}.get(x.dtype, UNDEFINED), x.shape)


@shape_rule("LabelEncoder", domain=_ML, since=2)
def encode_labels(x: TensorType, *, call: Call) -> TensorType:
    (key_dtype, keys), (dtype, values) = _labels(call, "keys_"), _labels(call, "values_")
    if x.dtype and x.dtype is not key_dtype:
        raise DTypeError(f"needs X to be {key_dtype.label} like its keys, not {x.dtype.label}.")
    if keys != values:
        raise SchemaError(f"needs a value for each of its {keys} keys, but has {values}.")
    if _length(call, "default_tensor") > 1:
        raise ShapeError(
            f"needs 1 value for default_tensor, not {_length(call, 'default_tensor')}."
        )
    return TensorType(dtype, x.shape)


@ml_rule("OneHotEncoder", axes="...->..._", flops=0)
def encode_one_hot(x: TensorType, *, call: Call) -> Shape:
    return (*x.dims, _labels(call, "cats_")[1])


@describe("CastMap", domain=_ML, flops=0)
def cast_map(*, cast_to: str, map_form: str, max_map: int, call: Call) -> TensorType:
    dtypes = {"TO_FLOAT": FLOAT, "TO_STRING": STRING, "TO_INT64": INT64}
    return typed(call, dtypes[cast_to], (1, max_map if map_form == "SPARSE" else None))


@describe("DictVectorizer", domain=_ML, flops=0)
def vectorize_map(
    x: Type, *, string_vocabulary: tuple[str, ...] = (), int64_vocabulary: tuple[int, ...] = ()
) -> TensorType:
    if bool(string_vocabulary) == bool(int64_vocabulary):
        raise SchemaError("needs exactly one of int64_vocabulary and string_vocabulary.")
    element = x.element if isinstance(x, MapType) else None
    dtype = element.dtype if isinstance(element, TensorType) else UNDEFINED
    return TensorType(dtype, (1, len(string_vocabulary or int64_vocabulary)))


@ml_rule("FeatureVectorizer", flops=0)
def join_features(*parts: TensorType, inputdimensions: tuple[int, ...] = (), call: Call) -> Shape:
    require_length("inputdimensions, one for each input", inputdimensions, len(parts))
    return _rows(call, parts[0]), sum(inputdimensions)


@describe("ZipMap", domain=_ML, flops=0)
def zip_map(x: TensorType, *, call: Call) -> Type:
    key, classes = _labels(call, "classlabels_")
    if x.shape is not None:
        require_shape(x, "X", (*require_rank(x, "X", 1, 2)[:-1], classes))
    return SequenceType(MapType(key, TensorType(FLOAT, ())), _rows(call, x))


@ml_rule("LinearRegressor")
def regress_linearly(x: TensorType, *, targets: int, call: Call) -> Shape:
    if (features := _features(x)) is not None:
        _require_enough(call, "coefficients", features * targets, "one for each target and feature")
    return _rows(call, x), targets


def _check_kernel(call: Call, x: TensorType, vectors: int, lines: int) -> None:
    """Without support vectors a machine is linear, and its coefficients are that many lines."""
    if parameters := call.attribute("kernel_params"):
        require_length("kernel_params", parameters, 3)
    features = _features(x)
    if vectors > 0:
        width = _per_row(call, "support_vectors", vectors, "vector")
        _require_features(features, width, "support_vectors")
    elif coefficients := _length(call, "coefficients"):
        _require_features(features, coefficients // lines, "coefficients")


@ml_rule("SVMRegressor")
def regress_by_support_vectors(x: TensorType, *, n_supports: int, call: Call) -> Shape:
    _check_kernel(call, x, n_supports, 1)
    _require_enough(call, "coefficients", n_supports, "one for each of n_supports")
    return _rows(call, x), 1


def _require_split_features(x: TensorType, features: Iterable[int]) -> None:
    highest = max(features, default=-1)
    if x.shape and x.rank < 3 and at_least(highest, width := x.shape[-1]):
        raise conflict(f"splits on feature {highest}, but X has only {width}.", width)


def _check_trees(call: Call, x: TensorType, leaves: str) -> None:
    parts = ("nodeids", "featureids", "modes", "values", "truenodeids", "falsenodeids")
    _require_parallel(call, "nodes_treeids", *(f"nodes_{part}" for part in parts))
    _require_parallel(
        call, *(f"{leaves}_{part}" for part in ("treeids", "nodeids", "ids", "weights"))
    )
    features, modes = (call.attribute(f"nodes_{part}") or () for part in ("featureids", "modes"))
    _require_split_features(
        x, (i for i, mode in zip(features, modes, strict=True) if mode != "LEAF")
    )


def _require_bases(call: Call, count: int, each: str) -> None:
    if given := _length(call, "base_values"):
        require_length(f"base_values, one for each {each}", range(given), count)


@ml_rule("TreeEnsembleRegressor")
def regress_by_trees(x: TensorType, *, n_targets: int | None, call: Call) -> Unsure:
    _check_trees(call, x, "target")
    if n_targets is not None:
        _require_bases(call, n_targets, "target")
    return _rows(call, x), n_targets


@ml_rule("TreeEnsemble")
def sum_trees(
    x: TensorType, *, nodes_featureids: tuple[int, ...], n_targets: int | None, call: Call
) -> Unsure:
    parts = ["featureids", "modes", "truenodeids", "trueleafs", "falsenodeids", "falseleafs"]
    parts += [p for p in ("hitrates", "missing_value_tracks_true") if _length(call, f"nodes_{p}")]
    _require_parallel(call, "nodes_splits", *(f"nodes_{part}" for part in parts))
    _require_parallel(call, "leaf_targetids", "leaf_weights")
    _require_split_features(x, nodes_featureids)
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
    features = _features(x)
    if intercepts:
        if classes < len(intercepts) or (len(intercepts) == 1 and not is_binary):
            raise ShapeError(
                f"needs an intercept for each class, or one for two classes, but has "
                f"{len(intercepts)} for {classes}."
            )
        _per_row(call, "coefficients", len(intercepts), "intercept")
    if features is not None:
        count = features * len(intercepts)
        _require_enough(call, "coefficients", count, "one for each intercept and feature")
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
    vectors, pairs = sum(vectors_per_class), math.comb(classes, 2)
    _require_parallel(call, "prob_a", "prob_b")
    if vectors:
        require_length("vectors_per_class", vectors_per_class, classes)
        count = vectors * (classes - 1)
        _require_enough(call, "coefficients", count, "one for each vector and other class")
        for name in ("rho", "prob_a"):
            _require_enough(call, name, pairs, "one for each pair of classes")
    _check_kernel(call, x, vectors, max(classes, 1))
    return _classified(call, x, dtype, max(pairs, 2) if vectors and not prob_a else classes)


@ml_rule("TreeEnsembleClassifier")
def classify_by_trees(x: TensorType, *, call: Call) -> list[TensorType]:
    dtype, classes = _labels(call, "classlabels_")
    _check_trees(call, x, "class")
    if max(classes, _length(call, "base_values")) > 2:  # two classes may share a value
        _require_bases(call, classes, "class")
    return _classified(call, x, dtype, classes)
