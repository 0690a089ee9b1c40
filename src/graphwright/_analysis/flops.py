"""Floating-point operations of one node, by the usual count: a multiply and an add are two."""

from __future__ import annotations

from collections.abc import Callable

from graphwright._analysis.lifetimes import VIEWS
from graphwright._dims import Size, product
from graphwright._inference.rules.elementwise import BROADCASTING, UNARY
from graphwright._ir import Node, Shape, TensorType, Value
from graphwright._ir.types import UnknownRank

# These move, convert or make elements, and compute nothing.
_FREE = VIEWS | {
    *("Cast", "CastLike", "CenterCropPad", "Col2Im", "Compress", "Concat", "ConcatFromSequence"),
    *("Constant", "ConstantOfShape", "DepthToSpace", "Dropout", "Expand", "EyeLike", "Gather"),
    *("GatherElements", "GatherND", "MaxUnpool", "NonZero", "OneHot", "Optional", "Pad", "Range"),
    *("OptionalGetElement", "OptionalHasElement", "RandomNormal", "RandomNormalLike"),
    *("RandomUniform", "RandomUniformLike", "ReverseSequence", "Scatter", "ScatterElements"),
    *("ScatterND", "SequenceAt", "SequenceConstruct", "SequenceEmpty", "SequenceErase"),
    *("SequenceInsert", "SequenceLength", "Shape", "Size", "Slice", "SpaceToDepth", "Split"),
    *("SplitToSequence", "TensorScatter", "Tile", "Transpose", "Trilu"),
}
# Operations for each element of the first input.
_PER_INPUT = {
    **dict.fromkeys([*UNARY, "Clip", "PRelu", "CumSum", "CumProd", "ArgMax", "ArgMin"], 1),
    **dict.fromkeys(["GlobalAveragePool", "GlobalMaxPool", "Hardmax"], 1),
    **{f"Reduce{kind}": 1 for kind in ("LogSum", "Max", "Mean", "Min", "Prod", "Sum")},
    **{f"Reduce{kind}": 2 for kind in ("L1", "L2", "LogSumExp", "SumSquare")},
    **dict.fromkeys(["BatchNormalization", "QuantizeLinear", "DequantizeLinear"], 2),
    **dict.fromkeys(["GlobalLpPool"], 2),
    **dict.fromkeys(["LpNormalization", "RotaryEmbedding"], 3),
    **dict.fromkeys(["DynamicQuantizeLinear", "RMSNormalization"], 4),
    **dict.fromkeys(["Softmax", "LogSoftmax", "MeanVarianceNormalization"], 5),
    **dict.fromkeys(["GroupNormalization", "InstanceNormalization", "LayerNormalization"], 7),
}


def node_flops(node: Node) -> Size | None:
    """None where there is no rule for the operator, or a shape that it needs is not known."""
    if node.domain or node.graph is None or node in node.graph.faults:
        return None
    if node.op_type in _FREE:
        return 0
    try:
        if node.op_type in _PER_INPUT:
            return _count(node.input(0)) * _PER_INPUT[node.op_type]
        rule = _RULES.get(node.op_type)
        return None if rule is None else rule(node)
    except UnknownRank:
        return None


def shape_of(value: Value | None) -> Shape:
    if value is None or not isinstance(value.type, TensorType):
        raise UnknownRank
    return value.type.dims


def _count(value: Value | None) -> Size:
    return product(shape_of(value))


def _bias(node: Node, slot: int) -> int:
    return int(node.input(slot) is not None)


def _broadcasting(node: Node) -> Size:
    steps = 1 if node.op_type == "Where" else len(node.inputs) - (node.op_type != "Mean")
    return _count(node.output) * steps


def _matmul(node: Node) -> Size:
    return _count(node.output) * shape_of(node.input(0))[-1] * 2


def _gemm(node: Node) -> Size:
    inner = shape_of(node.input(0))[0 if node.attributes.get("transA") else -1]
    return _count(node.output) * (inner * 2 + _bias(node, 2))


def _conv(node: Node) -> Size:
    weights, bias = {"QLinearConv": (3, 8), "DeformConv": (1, 3)}.get(node.op_type, (1, 2))
    has_bias = node.op_type != "ConvInteger" and _bias(node, bias)
    return _count(node.output) * (product(shape_of(node.input(weights))[1:]) * 2 + has_bias)


def _conv_transpose(node: Node) -> Size:
    products = _count(node.input(0)) * product(shape_of(node.input(1))[1:])
    return products * 2 + _count(node.output) * _bias(node, 2)


def _pool(node: Node) -> Size:
    return _count(node.output) * product(node.attributes["kernel_shape"])


def _resize(node: Node) -> Size:
    """Interpolation is taken to run along every axis whose size changes."""
    taps = {"linear": 2, "cubic": 4}.get(node.attributes.get("mode", ""))
    if taps is None:
        return 0
    pairs = zip(shape_of(node.input(0)), shape_of(node.output), strict=True)
    return _count(node.output) * product(taps for old, new in pairs if old != new) * 2


def _recurrent(node: Node) -> Size:
    """The matrix products: every element of W and R is used once for each step and sample."""
    steps = product(shape_of(node.input(0))[:2])
    return steps * (_count(node.input(1)) + _count(node.input(2))) * 2


def _attention(node: Node) -> Size:
    """The two matrix products."""
    length = shape_of(node.input(1))[-2]
    if node.input(4) is not None:
        length = length + shape_of(node.input(4))[-2]
    return (_count(node.input(0)) + _count(node.output)) * length * 2


def _einsum(node: Node) -> Size:
    """Every combination of the indices is visited once."""
    terms = node.attributes["equation"].replace(" ", "").partition("->")[0].split(",")
    extents: dict[str | int, Size] = {}
    for term, operand in zip(terms, node.inputs, strict=True):
        shape = shape_of(operand)
        head, _, tail = term.partition("...")
        labels = [*head, *range(len(head) + len(tail) - len(shape), 0), *tail]
        for label, extent in zip(labels, shape, strict=True):
            if extents.get(label, 1) == 1:
                extents[label] = extent
    sums = product(extents.values()) != _count(node.output)
    return product(extents.values()) * (len(terms) - 1 + sums)


_RULES: dict[str, Callable[[Node], Size]] = {
    **dict.fromkeys(BROADCASTING, _broadcasting),
    **dict.fromkeys(["MatMul", "MatMulInteger", "QLinearMatMul"], _matmul),
    **dict.fromkeys(["Conv", "ConvInteger", "DeformConv", "QLinearConv"], _conv),
    **dict.fromkeys(["AveragePool", "LpPool", "MaxPool"], _pool),
    **dict.fromkeys(["GRU", "LSTM", "RNN"], _recurrent),
    **dict.fromkeys(["Resize", "Upsample"], _resize),
    "Attention": _attention,
    "ConvTranspose": _conv_transpose,
    "Einsum": _einsum,
    "Gemm": _gemm,
}
