"""The attributes that take one of a few values. They are checked whatever else is known of a call.

Where onnxruntime or an old exporter has a word at more opsets than the specification, so do these.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from graphwright._errors import tolerated
from graphwright._inference.checks import require_choice
from graphwright._ir import AttributeRef
from graphwright._schemas import Signature


class _Row(NamedTuple):
    op_types: str
    attribute: str
    choices: Sequence[object]  # words are given in one string
    since: int = 1  # a later row for the same attribute takes over from its opset on


_WINDOWED = """AveragePool Conv ConvInteger ConvTranspose FusedConv LpPool MaxPool NhwcMaxPool
    QLinearAveragePool QLinearConv"""
_SCORED = """LinearClassifier LinearRegressor SVMClassifier SVMRegressor TreeEnsembleClassifier
    TreeEnsembleRegressor"""
_STASHING = """GroupNormalization LayerNormalization Range RMSNormalization
    SimplifiedLayerNormalization"""
_COORDINATES = """half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric
    tf_half_pixel_for_nn tf_crop_and_resize"""
_GATES = """Relu Tanh Sigmoid Affine LeakyRelu ThresholdedRelu ScaledTanh HardSigmoid Elu Softsign
    Softplus"""
_FLOATS = (0, 1, 10, 11, 16)  # element types by number; 0 leaves it open
_UNCHECKED = ("qk_matmul_output_mode", "reduction")  # by onnxruntime

_TABLE = [
    _Row(_WINDOWED, "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID"),
    _Row(_STASHING, "stash_type", _FLOATS),
    _Row("Attention", "qk_matmul_output_mode", range(4)),
    _Row("Attention", "softmax_precision", _FLOATS),
    _Row("BitShift", "direction", "LEFT RIGHT"),
    _Row("Cast CastLike", "round_mode", "up down nearest"),
    _Row("CausalConvWithState", "activation", "none silu swish"),
    _Row("CumProd CumSum", "exclusive", (0, 1)),
    _Row("CumProd CumSum", "reverse", (0, 1)),
    _Row("DepthToSpace SpaceToDepth", "mode", "DCR CRD"),
    _Row("GeGLU Gelu", "approximate", "none tanh"),
    _Row("GridSample", "mode", "bilinear nearest bicubic"),
    _Row("GridSample", "mode", "linear nearest cubic", since=20),
    _Row("GridSample", "padding_mode", "zeros border reflection"),
    _Row("GRU LSTM RNN", "activations", _GATES),
    _Row("GRU LSTM RNN DynamicQuantizeLSTM", "direction", "forward reverse bidirectional"),
    _Row("GRU LSTM RNN", "layout", (0, 1)),
    _Row("ImageDecoder", "pixel_format", "RGB BGR Grayscale"),
    _Row("LinearAttention", "update_rule", "linear gated delta gated_delta"),
    _Row("LpNormalization", "p", (1, 2)),
    _Row("Mod", "fmod", (0, 1)),
    _Row("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", "reduction", "none sum mean"),
    _Row("NonMaxSuppression", "center_point_box", (0, 1)),
    _Row("Pad", "mode", "constant reflect edge"),
    _Row("Pad", "mode", "constant reflect edge wrap", since=19),
    _Row("QuantizeLinear", "precision", (*_FLOATS, 6)),
    _Row("Resize", "coordinate_transformation_mode", _COORDINATES),
    _Row("Resize", "keep_aspect_ratio_policy", "stretch not_larger not_smaller"),
    _Row("Resize", "mode", "nearest linear cubic"),
    _Row("Resize", "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"),
    _Row("RoiAlign", "coordinate_transformation_mode", "half_pixel output_half_pixel"),
    _Row("RoiAlign", "mode", "avg max"),
    _Row("ScatterElements ScatterND", "reduction", "none add mul"),
    _Row("ScatterElements ScatterND", "reduction", "none add mul max min", since=18),
    _Row("ScatterElements ScatterND", "reduction", "none add mul max min mean", since=29),
    _Row("StringNormalizer", "case_change_action", "LOWER UPPER NONE"),
    _Row("TensorScatter", "mode", "linear circular"),
    _Row("TfIdfVectorizer", "mode", "TF IDF TFIDF"),
    _Row("Upsample", "mode", "nearest linear bilinear cubic"),
    # ai.onnx.ml and training
    _Row(_SCORED, "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
    _Row("CastMap", "cast_to", "TO_FLOAT TO_STRING TO_INT64"),
    _Row("CastMap", "map_form", "DENSE SPARSE"),
    _Row("Momentum", "mode", "standard nesterov"),
    _Row("Normalizer", "norm", "MAX L1 L2"),
    _Row("SVMClassifier SVMRegressor", "kernel_type", "LINEAR POLY RBF SIGMOID"),
    _Row("TreeEnsemble", "aggregate_function", range(4)),
    _Row("TreeEnsemble", "post_transform", range(5)),
    _Row("TreeEnsembleRegressor", "aggregate_function", "AVERAGE SUM MIN MAX"),
]


@cache
def choices_of(op_type: str, version: int) -> dict[str, Sequence[object]]:
    return {
        row.attribute: row.choices.split() if isinstance(row.choices, str) else row.choices
        for row in _TABLE
        if row.since <= version and op_type in row.op_types.split()
    }


def check_choices(signature: Signature, attributes: Mapping[str, Any]) -> None:
    """For a call whose attributes are known to be of the right kinds."""
    for name, choices in choices_of(signature.op_type, signature.since).items():
        given = attributes.get(name)
        if isinstance(given, AttributeRef) or (name == "auto_pad" and not given):
            continue
        if name == "activations":  # runtimes take these in any case
            words = {str(choice).lower() for choice in choices}
            given = next((word for word in given or () if word.lower() not in words), None)
        with tolerated(name in _UNCHECKED or (signature.op_type, given) == ("Pad", "wrap")):
            require_choice(name, given, choices)
