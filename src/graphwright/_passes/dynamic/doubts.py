"""Finds the constants that may have been worked out from a length, a height or a width.

A frozen model has 6 for both `x[6:]` and `x[len(x) - 2:]`, and no run of it tells them apart.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import compress, islice

import numpy as np

from graphwright._dims import Dim, Size, is_invented
from graphwright._inference.axes import regroups
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in, use_of
from graphwright._inference.rules.indexing import sliced_axes
from graphwright._inference.windows import read_windows
from graphwright._ir import (
    ArrayTensor,
    Graph,
    Model,
    Node,
    SequenceType,
    Tensor,
    Value,
    sorted_nodes,
)
from graphwright._ir.dtypes import FLOATS, INTEGERS
from graphwright._ir.order import ancestors, predecessors, successors
from graphwright._ir.reachability import reachable, reached
from graphwright._ir.types import UnknownRank
from graphwright._passes.dynamic.batch_axis import RECURRENT, known_dims, quotient, through_axes
from graphwright._passes.dynamic.factors import Olds
from graphwright._passes.dynamic.report import Findings, text_of
from graphwright._verify.sources import Sources

Doubt = tuple[Value | None, str]  # the constant, unless it is an attribute, and the reason

_FAR = 10**9  # what exporters write for the end of an axis is at least this
_MOST_NUMBERS = 8  # of a constant such as `[w, h, w, h]`; more are weights
_SUMS = ("ReduceSum", "ReduceSumSquare", "ReduceL1", "ReduceL2", "CumSum")
_WEIGHS = Trait.CONTRACTION | Trait.CHANNELS_FIRST
_COUNTING = ("Loop", "Range")
_PLACING = Role.SIZE, Role.BOUND, Role.INDEX, Role.LENGTH
_FORMS: dict[str, Callable[[float], float]] = {
    "{}": float,
    "1 / ({})": lambda n: 1 / n,
    "sqrt({})": math.sqrt,
    "1 / sqrt({})": lambda n: n**-0.5,
    "log({})": math.log,
}


class Doubts:
    """Of a graph that has been inferred with its sizes free. `frozen` are its earlier values."""

    def __init__(self, model: Model, olds: Olds, frozen: Collection[Value]) -> None:
        self._graph, self._olds, self._frozen = model.graph, olds, frozen
        self._variable = Sources(model).variable
        self._given = [near for n in olds for near in (n, n - 1, n + 1)]
        self._met: dict[Size, None] = {}  # the free sizes so far
        self._numbers: dict[float, str] = {}  # that they may have become, with the formulas
        for size in [*self._given, *(other for n in olds for other in (2 * n, n // 2))]:
            self._note(size)

    def report(self, findings: Findings, keep: Collection[str]) -> None:
        for node in _needed(self._graph):
            reasons = [why for value, why in self._of(node) if not (value and value.name in keep)]
            if reasons and node.handle not in keep:
                reasons += [findings.blockers[node]] if node in findings.blockers else []
                findings.blockers[node] = "; and ".join(dict.fromkeys(reasons))
        findings.constants += [
            v.name for v in self._graph.outputs if self._is_fixed(v) and v.name not in keep
        ]

    def _of(self, node: Node) -> Iterator[Doubt]:
        for size in (s for value in node.inputs for s in known_dims(value) if self._is_free(s)):
            if size not in self._met and self._olds.of(size) in (0, 1):
                yield None, f"has {self._was(size)}, at which work along that axis leaves no trace"
            if node.op_type == "Pad" and set(call_of(node).elements("pads") or [1]) == {0}:
                yield None, f"pads nothing, as padding to a multiple would at {self._was(size)}"
            self._met[size] = None
            self._note(size)
        yield from self._disguised(node)
        yield from self._tables(node)
        if not regroups(node) and (axes := self._worked_axes(node)):
            yield from self._positions(node, axes)
            yield from self._windows(node, axes)
            yield from self._sums(node)

    def _is_fixed(self, value: Value) -> bool:
        is_plain = value.content is not None and Dim not in map(type, value.content)
        return value in self._frozen and (is_plain or value not in self._variable)

    def _fixed(self, node: Node) -> list[Value]:
        return [value for value in node.inputs if value and self._is_fixed(value)]

    def _was(self, size: Size) -> str:
        return f"{size} = {self._olds.of(size)}"

    def _is_free(self, size: Size) -> bool:
        return is_invented(size) or self._olds.is_free(size)

    def _note(self, size: Size) -> None:
        if isinstance(old := self._olds.of(size), int) and old > 1:
            for form, compute in _FORMS.items():
                self._numbers.setdefault(compute(old), form.format(size))

    def _disguised(self, node: Node) -> Iterator[Doubt]:
        """Numbers that are computed with, such as a divisor or a trip count."""
        roles = [Role.DATA, Role.LIMIT, Role.SETTING, *[Role.SIZE] * (node.op_type in _COUNTING)]
        for value in operands_in(node, *roles).values():
            if value in self._frozen and (formula := self._formula(value.tensor)):
                yield value, f"{_reads(value)}, which may stand for {formula}"
        if has_trait(node, Trait.CONTRACTION) or node.op_type == "ConstantOfShape":
            for name, given in node.attributes.items():
                tensor = ArrayTensor(np.array(given)) if isinstance(given, float) else given
                if formula := self._formula(tensor):
                    yield None, f"has a fixed {name}, which may stand for {formula}"

    def _formula(self, tensor: object) -> str | None:
        if (
            not isinstance(tensor, Tensor)
            or tensor.size > _MOST_NUMBERS
            or tensor.dtype not in FLOATS | INTEGERS
        ):
            return None
        array = tensor.numpy()
        tolerance = (1e-6 if array.itemsize > 2 else 4e-3) * (tensor.dtype in FLOATS)
        numbers = np.abs(array.astype(np.float64))
        near = (f for n, f in self._numbers.items() if (abs(numbers - n) <= tolerance * n).any())
        return next(near, None)

    def _tables(self, node: Node) -> Iterator[Doubt]:
        """Constants that give a result a new axis of the old length. Weights give channels."""
        fixed, sizes = self._fixed(node), operands_in(node, Role.SIZE).values()
        live = [known_dims(value) for value in node.inputs if value and value not in fixed]
        is_lookup = any(v not in fixed for v in operands_in(node, Role.INDEX).values())
        if is_lookup or has_trait(node, Trait.CHANNELS_FIRST) or node.op_type in RECURRENT:
            return
        made = known_dims(node.outputs[0])
        for size in [*self._given, *(() if has_trait(node, Trait.CONTRACTION) else self._met)]:
            old = self._olds.of(size)
            if old != 1 and made.count(old) > max((own.count(old) for own in live), default=0):
                for value in (v for v in fixed if (live and old in known_dims(v)) or v in sizes):
                    yield value, f"{_reads(value)}, whose {old} positions may stand for {size}"

    def _worked_axes(self, node: Node) -> dict[int, Size]:
        """The first operand's free axes that do not just run through the node."""
        if (first := node.input(0)) is None or self._is_fixed(first):
            return {}
        length = first.type.length if isinstance(first.type, SequenceType) else None
        if length is not None and self._is_free(length):
            return {0: length}
        try:
            carried = {through.inputs.get(0) for through in through_axes(node)}
            return {a: s for a, s in enumerate(first.dims) if a not in carried and self._is_free(s)}
        except UnknownRank:
            return dict(enumerate(known_dims(first))) or {0: self._given[0]}

    def _positions(self, node: Node, axes: Mapping[int, Size]) -> Iterator[Doubt]:
        """Any number but the first position, the last and the end may count from the other end."""
        why = f"which may have been chosen for {self._was(next(iter(axes.values())))}"
        for slot, value in operands_in(node, *_PLACING).items():
            if node.op_type != "STFT" and not self._is_meant(node, slot, value, axes):
                yield value, f"{_reads(value)} for its {call_of(node).name(slot)}, {why}"
        for value in self._fixed(node) if node.op_type == "Concat" else ():
            yield value, f"{_reads(value)}, {why}"
        if node.op_type == "Split" and not node.input(1):
            yield None, f"has a number of parts {why}"
        for name in {"starts", "k", "output_shape", "paddings"} & node.attributes.keys():
            yield None, f"has fixed {name}, {why}"

    def _is_meant(self, node: Node, slot: int, value: Value, axes: Mapping[int, Size]) -> bool:
        name, numbers = call_of(node).name(slot), call_of(node).elements(slot)
        if name == "sizes":
            return not any(
                isinstance(size, int) for a, size in enumerate(known_dims(node.output)) if a in axes
            )
        if (
            numbers
            and name == "pads"
            and self._is_fixed(value)
            and not any(numbers[len(numbers) // 2 :])
        ):  # a causal one
            later = reachable([node], lambda n: successors(n) * has_trait(n, Trait.MOVES))
            ends = [
                n
                for n in later
                if not has_trait(n, Trait.MOVES) or any(v and v.is_output for v in n.outputs)
            ]
            return all({*axes.values()} <= {*known_dims(n.outputs[0])} for n in ends)
        if numbers is not None and name == "scales":
            return all(isinstance(n, Dim) or n % 1 == 0 for n in numbers)
        if not numbers or not (node.op_type == "Slice" or use_of(node, slot).role is Role.INDEX):
            return not self._is_fixed(value)
        if node.op_type == "Slice" and known_dims(node.input(0)):
            numbers = tuple(compress(numbers, [axis in axes for axis in sliced_axes(node)]))
        is_short = any(self._olds.of(size) in (2, 3) for size in axes.values())  # 1 is half of it
        safe = (1, -1) if name == "steps" else (0,) if is_short else (0, -1)
        is_live = value in self._variable
        return all(is_live if isinstance(n, Dim) else n in safe or abs(n) >= _FAR for n in numbers)

    def _windows(self, node: Node, axes: Mapping[int, Size]) -> Iterator[Doubt]:
        """Exporters work out TensorFlow's SAME padding, and an adaptive pool's window."""
        if not has_trait(node, Trait.CHANNELS_FIRST) or not (made := known_dims(node.outputs[0])):
            return
        kernel = node.attributes.get("kernel_shape") or known_dims(node.input(1))[2:]
        for axis, window in enumerate(read_windows(call_of(node), kernel), 2):
            if axis not in axes or not isinstance(old := self._olds.of(size := axes[axis]), int):
                continue
            pads, span, stride = window.before + window.after, window.extent, window.stride
            is_same = stride > 1 and pads == (old - 1) // stride * stride + span - old
            is_plain = window.before == window.after and pads < span and not is_same
            keeps_size = (
                window.after <= window.before + 1 and quotient(made[axis], size) is not None
            )
            if pads and not is_plain and not keeps_size:
                yield None, f"has pads that may have been worked out for {self._was(size)}"
            is_share = span >= old // 2 or (span == stride > 2 and old % stride == 0)
            if len(node.inputs) == 1 and span > 1 and is_share:
                yield None, f"has a window that may be a share of {self._was(size)}"

    def _sums(self, node: Node) -> Iterator[Doubt]:
        """The divisor of a mean may have been folded into any factor before or after its sum."""
        if node.op_type not in (*_SUMS, "MatMul", "Gemm", "Einsum"):
            return
        terms = reachable(predecessors(node), lambda n: predecessors(n) * _keeps_shares(n))
        if any(each.op_type == "Softmax" and self._worked_axes(each) for each in terms):
            return
        scaling = (
            n for n in self._around(node) if n.op_type in ("Mul", "Div") or has_trait(n, _WEIGHS)
        )
        for value in islice((v for n in scaling for v in self._fixed(n) if v.dtype in FLOATS), 1):
            yield value, f"sums along a free axis, and {value.name!r} may hold a mean's divisor"

    def _around(self, node: Node) -> Iterator[Node]:
        """What follows a sum, and if that reaches an output undivided, what it is made from."""
        is_raw = False
        for later in reached([node], lambda n: () if self._divides(n) else successors(n)):
            yield later
            is_raw |= not self._divides(later) and any(v and v.is_output for v in later.outputs)
        yield from sorted(ancestors([node] * is_raw), key=lambda n: -n.position)

    def _divides(self, node: Node) -> bool:
        return node.op_type == "Div" and not self._fixed(node)


def _keeps_shares(node: Node) -> bool:
    return has_trait(node, Trait.MOVES) or node.op_type in ("Mul", "Cast", "Where", "Dropout")


def _needed(graph: Graph) -> Iterator[Node]:
    """In running order, with those of bodies. Repairs have left others without a reader."""
    needed = ancestors(value.producer for value in graph.outputs if value.producer)
    for node in filter(needed.__contains__, sorted_nodes(graph)):
        yield node
        for body in node.bodies:
            yield from _needed(body) if body.may_run else ()


def _reads(value: Value) -> str:
    return f"reads {value.name!r} = {text_of(value)}"
