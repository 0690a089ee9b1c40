"""Floating-point operations of one node, by the usual count: a multiply and an add are two."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from graphwright._analysis.lifetimes import VIEWS
from graphwright._dims import Size, product
from graphwright._inference.call import call_of
from graphwright._inference.rules.elementwise import BROADCASTING, UNARY
from graphwright._ir import Node, Shape, TensorType, Value
from graphwright._ir.types import UnknownRank

# None, or `UnknownRank`, where what it needs is not known.
FlopsRule: TypeAlias = Callable[[Node], Size | None]

# These move, convert or make elements, and compute nothing.
_FREE = VIEWS | {
    *("Cast", "CastLike", "CenterCropPad", "Col2Im", "Compress", "Concat", "ConcatFromSequence"),
    *("Constant", "ConstantOfShape", "DepthToSpace", "Dropout", "Expand", "EyeLike", "Gather"),
    *("GatherElements", "GatherND", "MaxUnpool", "NonZero", "OneHot", "Optional", "Pad", "Range"),
    *("OptionalGetElement", "OptionalHasElement", "RandomNormal", "RandomNormalLike"),
    *("RandomUniform", "RandomUniformLike", "ReverseSequence", "Scatter", "ScatterElements"),
    *("ScatterND", "SequenceAt", "SequenceConstruct", "SequenceEmpty", "SequenceErase"),
    *("SequenceInsert", "SequenceLength", "Shape", "Size", "Slice", "SpaceToDepth", "Split"),
    *("SplitToSequence", "TensorScatter", "Tile", "Transpose", "Trilu", "Pack", "Unpack"),
}
# Operations for each element of the first input.
_PER_INPUT = {
    **dict.fromkeys([*UNARY, "Clip", "PRelu", "CumSum", "CumProd", "ArgMax", "ArgMin"], 1),
    **dict.fromkeys(["GlobalAveragePool", "GlobalMaxPool", "Hardmax"], 1),
    **{f"Reduce{kind}": 1 for kind in ("LogSum", "Max", "Mean", "Min", "Prod", "Sum")},
    **{f"Reduce{kind}": 2 for kind in ("L1", "L2", "LogSumExp", "SumSquare")},
    **dict.fromkeys(["BatchNormalization", "QuantizeLinear", "DequantizeLinear"], 2),
    **dict.fromkeys(["GeGLU", "GlobalLpPool", "SwiGLU"], 2),
    **dict.fromkeys(["LpNormalization", "RotaryEmbedding"], 3),
    **dict.fromkeys(
        ["DynamicQuantizeLinear", "RMSNormalization", "SimplifiedLayerNormalization"], 4
    ),
    **dict.fromkeys(["Softmax", "LogSoftmax", "MeanVarianceNormalization"], 5),
    **dict.fromkeys(["GroupNormalization", "InstanceNormalization", "LayerNormalization"], 7),
}


def shape_of(value: Value | None) -> Shape:
    if value is None or not isinstance(value.type, TensorType):
        raise UnknownRank
    return value.type.dims


def count_of(value: Value | None) -> Size:
    return product(shape_of(value))


def given(node: Node, *slots: int) -> int:
    """How many of these optional inputs the node has."""
    return sum(node.input(slot) is not None for slot in slots)


def _per_input(node: Node) -> Size:
    return count_of(node.input(0)) * _PER_INPUT[node.op_type]


def _broadcasting(node: Node) -> Size:
    steps = 1 if node.op_type == "Where" else len(node.inputs) - (node.op_type != "Mean")
    return count_of(node.output) * steps


def matmul_flops(node: Node, *bias: int) -> Size:
    return count_of(node.output) * (shape_of(node.input(0))[-1] * 2 + given(node, *bias))


def gemm_flops(node: Node, bias: int = 2) -> Size:
    inner = shape_of(node.input(0))[-2:][0 if node.attributes.get("transA") else -1]
    return count_of(node.output) * (inner * 2 + given(node, bias))


def conv_flops(node: Node) -> Size:
    weights, bias = {"QLinearConv": (3, 8), "DeformConv": (1, 3)}.get(node.op_type, (1, 2))
    has_bias = node.op_type != "ConvInteger" and given(node, bias)
    return count_of(node.output) * (product(shape_of(node.input(weights))[1:]) * 2 + has_bias)


def _conv_transpose(node: Node) -> Size:
    products = count_of(node.input(0)) * product(shape_of(node.input(1))[1:])
    return products * 2 + count_of(node.output) * given(node, 2)


def pool_flops(node: Node) -> Size:
    return count_of(node.output) * product(node.attributes["kernel_shape"])


def _resize(node: Node) -> Size:
    """Interpolation is taken to run along every axis whose size changes."""
    taps = {"linear": 2, "cubic": 4}.get(node.attributes.get("mode", ""))
    if taps is None:
        return 0
    pairs = zip(shape_of(node.input(0)), shape_of(node.output), strict=True)
    return count_of(node.output) * product(taps for old, new in pairs if old != new) * 2


def recurrent_flops(node: Node) -> Size:
    """The matrix products: every element of W and R is used once for each step and sample."""
    steps = product(shape_of(node.input(0))[:2])
    return steps * (count_of(node.input(1)) + count_of(node.input(2))) * 2


def _attention(node: Node) -> Size:
    """The two matrix products."""
    results, length = count_of(node.output), shape_of(node.input(1))[-2]
    if node.input(4) is not None:
        length = length + shape_of(node.input(4))[-2]
    return (count_of(node.input(0)) + results) * length * 2


def _linear_attention(node: Node) -> Size:
    """Each step writes the state and reads it; the delta rules read it once more."""
    width: Size = shape_of(node.input(0))[-1] // node.attributes["q_num_heads"]
    is_delta = str(call_of(node).attribute("update_rule")).endswith("delta")
    return (count_of(node.output) + count_of(node.input(2)) * (1 + is_delta)) * width * 2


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
    sums = bool(product(extents.values()) != count_of(node.output))
    return product(extents.values()) * (len(terms) - 1 + sums)


STANDARD_RULES: dict[str, FlopsRule] = {
    **dict.fromkeys(_FREE, lambda node: 0),
    **dict.fromkeys(_PER_INPUT, _per_input),
    **dict.fromkeys(BROADCASTING, _broadcasting),
    **dict.fromkeys(["MatMul", "MatMulInteger", "QLinearMatMul"], matmul_flops),
    **dict.fromkeys(
        ["CausalConvWithState", "Conv", "ConvInteger", "DeformConv", "QLinearConv"], conv_flops
    ),
    **dict.fromkeys(["AveragePool", "LpPool", "MaxPool"], pool_flops),
    **dict.fromkeys(["GRU", "LSTM", "RNN"], recurrent_flops),
    **dict.fromkeys(["Resize", "Upsample"], _resize),
    "Attention": _attention,
    "ConvTranspose": _conv_transpose,
    "DequantizePacked": lambda node: count_of(node.output) * 2,
    "Einsum": _einsum,
    "Gemm": gemm_flops,
    "GroupedMatMul": lambda node: matmul_flops(node, 3),
    "LinearAttention": _linear_attention,
}
