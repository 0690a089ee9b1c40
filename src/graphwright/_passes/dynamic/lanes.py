"""The axes along which an operator works on each position by itself."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from graphwright._inference.call import Call, call_of
from graphwright._inference.rules.elementwise import BROADCASTING, UNARY
from graphwright._ir import Node, OptionalType, SequenceType, Shape, TensorType, Value
from graphwright._ir.types import UnknownRank


@dataclass(frozen=True)
class Lane:
    """An axis that runs through a node: where each operand and result has it, by slot."""

    inputs: dict[int, int]
    outputs: dict[int, int]
    broadcast: Collection[int] = ()  # the operands that may have size 1 on it


_Rule = Callable[[Node, Call], Iterable[Lane]]
_RULES: dict[str, _Rule] = {}

REDUCTIONS = (
    *("ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean"),
    *("ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare", "ArgMax", "ArgMin"),
)
ALONG_AN_AXIS = (
    *("Softmax", "LogSoftmax", "Hardmax", "LpNormalization", "TopK", "CumSum", "CumProd"),
    *("LogCumSumExp", "LayerNormalization", "RMSNormalization", "MeanVarianceNormalization"),
)
RECURRENT = ("RNN", "GRU", "LSTM")


def dims(value: Value | None) -> Shape:
    """Of a tensor, or of the items of a sequence. Raises `UnknownRank`."""
    type_ = value and value.type
    while isinstance(type_, SequenceType | OptionalType):
        type_ = type_.element
    if value is None or not isinstance(type_, TensorType) or type_.shape is None:
        raise UnknownRank
    return tuple(map(value.graph.facts.resolve, type_.shape)) if value.graph else type_.shape


def known_dims(value: Value | None) -> Shape:
    """Empty where the rank is not known."""
    try:
        return dims(value)
    except UnknownRank:
        return ()


def has_lanes(node: Node) -> bool:
    return not node.domain and node.op_type in _RULES


def lanes_of(node: Node) -> list[Lane]:
    """Raises `UnknownRank`, also where an axis is computed."""
    if not has_lanes(node):
        return []
    return [
        Lane(
            {slot: axis for slot, axis in lane.inputs.items() if node.input(slot) and axis >= 0},
            {s: axis for s, axis in lane.outputs.items() if any(node.outputs[s : s + 1])},
            lane.broadcast,
        )
        for lane in _RULES[node.op_type](node, call_of(node))
    ]


def axes_of(call: Call, name: str, rank: int, default: Iterable[int] = ()) -> list[int]:
    if (axes := call.ints(name, tuple(default))) is None:
        raise UnknownRank
    return [axis % max(rank, 1) for axis in axes]


def _rule(*op_types: str) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(op_types, rule))
        return rule

    return register


def _rank(node: Node, slot: int = 0) -> int:
    return len(dims(node.input(slot)))


def _others(rank: int, axes: Collection[int]) -> list[int]:
    return [axis for axis in range(rank) if axis not in axes]


def _same(node: Node, axes: Iterable[int], slots: Iterable[int] = (0,)) -> list[Lane]:
    """These operands and all results have it in the same place."""
    results = range(len(node.outputs))
    return [Lane(dict.fromkeys(slots, axis), dict.fromkeys(results, axis)) for axis in axes]


def _aligned(node: Node, slots: Iterable[int], end: int | None = None) -> list[Lane]:
    """As for broadcasting, from the right."""
    rank, results = len(dims(node.output)), range(len(node.outputs))
    shifts = {slot: _rank(node, slot) - rank for slot in slots if node.input(slot)}
    return [
        Lane({s: axis + by for s, by in shifts.items()}, dict.fromkeys(results, axis), shifts)
        for axis in range(rank)[:end]
    ]


@_rule(*BROADCASTING, "PRelu", "StringConcat", "GeGLU", "SwiGLU")
def _broadcasting(node: Node, call: Call) -> Iterable[Lane]:
    if call.attribute("broadcast"):  # before opset 7
        return _same(node, range(_rank(node)))
    return _aligned(node, range(len(node.inputs)))


@_rule(*UNARY, "Identity", "Cast", "CastLike", "BitCast", "Clip", "Dropout", "RegexFullMatch")
@_rule("RandomNormalLike", "RandomUniformLike", "Bernoulli", "SequenceAt", "SequenceErase")
@_rule("Optional", "OptionalGetElement")
def _each_element(node: Node, call: Call) -> Iterable[Lane]:
    return _same(node, range(_rank(node)))


@_rule("Expand")
def _expand(node: Node, call: Call) -> Iterable[Lane]:
    return _aligned(node, [0])


@_rule("QuantizeLinear", "DequantizeLinear")
def _quantize(node: Node, call: Call) -> Iterable[Lane]:
    if call.attribute("block_size"):
        return _same(node, _others(_rank(node), axes_of(call, "axis", _rank(node))), (0, 1, 2))
    own = axes_of(call, "axis", _rank(node)) if dims(node.input(1)) not in ((), (1,)) else []
    return _same(node, _others(_rank(node), own))


@_rule("DynamicQuantizeLinear")
def _quantize_whole(node: Node, call: Call) -> Iterable[Lane]:
    """All positions share the scale, which changes only how they are rounded."""
    return [Lane({0: axis}, {0: axis}) for axis in range(_rank(node))]


@_rule("Transpose")
def _transpose(node: Node, call: Call) -> Iterable[Lane]:
    perm = call.attribute("perm") or range(_rank(node))[::-1]
    return [Lane({0: source}, {0: axis}) for axis, source in enumerate(perm)]


@_rule(*REDUCTIONS)
def _reduce(node: Node, call: Call) -> Iterable[Lane]:
    rank = _rank(node)
    axes = axes_of(call, "axis" if node.op_type.startswith("Arg") else "axes", rank)
    kept = _others(rank, axes) if axes or call.attribute("noop_with_empty_axes") else []
    keeps = call.attribute("keepdims")
    return [Lane({0: axis}, {0: axis if keeps else place}) for place, axis in enumerate(kept)]


@_rule(*ALONG_AN_AXIS, "Split", "SplitToSequence", "Compress", "DFT")
def _along_an_axis(node: Node, call: Call) -> Iterable[Lane]:
    rank, op_type = _rank(node), node.op_type
    if op_type == "Compress" and not call.has("axis"):
        return []
    name = "axes" if op_type == "MeanVarianceNormalization" else "axis"
    axes = axes_of(call, name, rank, [-2] if op_type == "DFT" else [0])
    if op_type in ("LayerNormalization", "RMSNormalization"):
        return _aligned(node, range(3), axes[0])
    if op_type.endswith("max") and call.opset < 13:
        return _same(node, range(axes[0]))
    kept = _others(rank - (op_type == "DFT"), axes)
    if len(dims(node.output)) < rank:
        return [Lane({0: axis}, {0: place}) for place, axis in enumerate(kept)]
    return _same(node, kept)


@_rule("Concat", "ConcatFromSequence", "GatherElements", "ScatterElements", "Scatter")
def _joined(node: Node, call: Call) -> Iterable[Lane]:
    rank = len(dims(node.output))
    kept = _others(rank, axes_of(call, "axis", rank, [1]))
    if call.attribute("new_axis"):
        return [Lane({0: place}, {0: axis}) for place, axis in enumerate(kept)]
    return _same(node, kept, range(len(node.inputs)))


@_rule("SequenceConstruct", "SequenceInsert")
def _collected(node: Node, call: Call) -> Iterable[Lane]:
    count = len(node.inputs) if node.op_type == "SequenceConstruct" else 2
    return _same(node, range(len(dims(node.output))), range(count))


@_rule("Slice")
def _slice(node: Node, call: Call) -> Iterable[Lane]:
    sliced = axes_of(call, "axes", _rank(node), range(call.count("starts") or _rank(node)))
    return _same(node, _others(_rank(node), sliced))


@_rule("Pad")
def _pad(node: Node, call: Call) -> Iterable[Lane]:
    axes, pads = axes_of(call, "axes", _rank(node), range(_rank(node))), call.elements("pads")
    if pads is None:
        return _unchanged(node, call) or _same(node, [0])
    padded = [axis for i, axis in enumerate(axes) if pads[i] != 0 or pads[i + len(axes)] != 0]
    return _same(node, _others(_rank(node), padded))


@_rule("Tile", "Resize", "Upsample", "CenterCropPad")
def _unchanged(node: Node, call: Call) -> list[Lane]:
    pairs = enumerate(zip(dims(node.input(0)), dims(node.output), strict=True))
    return _same(node, [axis for axis, (before, after) in pairs if before == after])


@_rule("Trilu", "Det")
def _matrices(node: Node, call: Call) -> Iterable[Lane]:
    return _same(node, range(_rank(node) - 2))


@_rule("MatMul", "MatMulInteger", "QLinearMatMul")
def _product(node: Node, call: Call) -> Iterator[Lane]:
    right = 3 if node.op_type == "QLinearMatMul" else 1
    a, b = _rank(node), _rank(node, right)
    stacked = max(a, b, 2) - 2
    for axis in range(stacked):
        yield Lane(
            {0: axis - stacked + a - 2, right: axis - stacked + b - 2}, {0: axis}, (0, right)
        )
    if a > 1:
        yield Lane({0: a - 2}, {0: stacked})
    if b > 1:
        yield Lane({right: b - 1}, {0: stacked + (a > 1)})


@_rule("Gemm")
def _gemm(node: Node, call: Call) -> Iterator[Lane]:
    bias = _rank(node, 2) if node.input(2) else 0
    yield Lane({0: int(bool(call.attribute("transA"))), 2: bias - 2}, {0: 0}, [2])
    yield Lane({1: int(not call.attribute("transB")), 2: bias - 1}, {0: 1}, [2])


@_rule("Einsum")
def _einsum(node: Node, call: Call) -> Iterator[Lane]:
    left, arrow, right = str(call.attribute("equation")).replace(" ", "").partition("->")
    if not arrow:
        right = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))

    def labels(term: str, value: Value | None) -> list[str | int]:
        front, _, back = term.partition("...")
        return [*front, *range(len(front + back) - len(dims(value)), 0), *back]

    terms = list(map(labels, left.split(","), node.inputs))
    for axis, label in enumerate(labels(right, node.output)):
        if all(term.count(label) <= 1 for term in terms):
            having = {slot: term.index(label) for slot, term in enumerate(terms) if label in term}
            yield Lane(having, {0: axis}, having)


@_rule("Gather")
def _gather(node: Node, call: Call) -> Iterator[Lane]:
    (axis,), count = axes_of(call, "axis", _rank(node)), _rank(node, 1)
    for own in _others(_rank(node), [axis]):
        yield Lane({0: own}, {0: own if own < axis else own + count - 1})
    yield from (Lane({1: own}, {0: axis + own}) for own in range(count))


@_rule("GatherND", "ScatterND")
def _by_coordinates(node: Node, call: Call) -> Iterator[Lane]:
    *places, depth = dims(node.input(1))
    if not isinstance(depth, int):
        raise UnknownRank
    shared = call.attribute("batch_dims") or 0
    whole = enumerate(range(shared + depth, _rank(node)), len(places))
    if node.op_type == "ScatterND":
        yield from (Lane({0: own, 2: axis}, {0: own}) for axis, own in whole)
        return
    yield from _same(node, range(shared), (0, 1))
    yield from _same(node, range(shared, len(places)), (1,))
    yield from (Lane({0: own}, {0: axis}) for axis, own in whole)


@_rule("OneHot")
def _one_hot(node: Node, call: Call) -> Iterable[Lane]:
    kept = _others(_rank(node) + 1, axes_of(call, "axis", _rank(node) + 1))
    return [Lane({0: own}, {0: axis}) for own, axis in enumerate(kept)]


@_rule(*RECURRENT)
def _recurrent(node: Node, call: Call) -> Iterator[Lane]:
    axis = 0 if call.attribute("layout") else 1
    yield Lane({0: axis, 4: 0, 5: axis, 6: axis}, {0: 2 * axis, 1: axis, 2: axis})


@_rule("ReverseSequence")
def _reverse(node: Node, call: Call) -> Iterator[Lane]:
    axis = call.attribute("batch_axis")
    yield Lane({0: axis, 1: 0}, {0: axis})


@_rule("Attention")
def _attention(node: Node, call: Call) -> Iterator[Lane]:
    mask = _rank(node, 3) if node.input(3) else 0
    results = dict.fromkeys(range(4), 0)
    yield Lane(dict.fromkeys(range(7), 0) | {3: mask - 4}, results, [3])
    if _rank(node) == 4 and dims(node.input(0))[1] == dims(node.input(1))[1] and not node.input(6):
        yield Lane(dict.fromkeys(range(6), 1) | {3: mask - 3}, dict.fromkeys(results, 1), [3])


@_rule("RotaryEmbedding")
def _rotary(node: Node, call: Call) -> Iterable[Lane]:
    return _same(node, [0], (0, 3) if node.input(3) else (0, 1, 2))


@_rule("GridSample")
def _sample(node: Node, call: Call) -> Iterable[Lane]:
    return _same(node, [0], (0, 1))


@_rule("MaxPool")
def _max_pool(node: Node, call: Call) -> Iterable[Lane]:
    """Its indices count through the whole tensor, which only a MaxUnpool does not mind."""
    indices = node.outputs[1] if len(node.outputs) > 1 else None
    if indices and (indices.is_output or any(u.op_type != "MaxUnpool" for u in indices.users)):
        return []
    return _same(node, [0])


@_rule("Conv", "ConvTranspose", "ConvInteger", "QLinearConv", "DeformConv", "AveragePool", "LpPool")
@_rule("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool", "MaxUnpool", "LRN", "Col2Im", "STFT")
@_rule("BatchNormalization", "InstanceNormalization", "GroupNormalization", "Multinomial")
@_rule("DepthToSpace", "SpaceToDepth", "AffineGrid")
def _batch_first(node: Node, call: Call) -> Iterable[Lane]:
    if call.attribute("training_mode"):
        return []
    return _same(node, [0], {"DeformConv": (0, 2, 4), "MaxUnpool": (0, 1)}.get(node.op_type, (0,)))
