"""Finds the constants that may have been worked out from a length, a height or a width.

A frozen model has 6 for both `x[6:]` and `x[len(x) - 2:]`, and no run of it tells them apart.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import compress

import numpy as np

from graphwright._dims import Dim, Size, is_invented, substitute, upper
from graphwright._inference.axes import has_signature, regroups
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in, use_of
from graphwright._inference.rules.indexing import sliced_axes
from graphwright._inference.windows import read_windows
from graphwright._ir import ArrayTensor, Model, Node, SequenceType, Tensor, Value
from graphwright._ir.dtypes import FLOATS, INTEGERS
from graphwright._ir.order import ancestors, predecessors, successors
from graphwright._ir.reachability import reachable
from graphwright._ir.types import UnknownRank
from graphwright._passes.dynamic.batch_axis import RECURRENT, known_dims, quotient, through_axes
from graphwright._passes.dynamic.report import text_of
from graphwright._verify.sources import Sources

Doubt = tuple[Value | None, str]  # the constant, unless it is an attribute, and the reason

_FAR = 10**9  # what exporters write for the end of an axis is at least this
_MOST_NUMBERS = 8  # of a constant such as `[w, h, w, h]`; more are weights
_SUMS = ("ReduceSum", "ReduceSumSquare", "ReduceL1", "ReduceL2", "CumSum")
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

    def __init__(self, model: Model, olds: Mapping[Dim, int], frozen: Collection[Value]) -> None:
        self._olds, self._frozen, self._variable = olds, frozen, Sources(model).variable
        self._given = [near for n in olds for near in (n, n - 1, n + 1)]
        self._sizes: dict[Size, int] = {}  # the free ones so far, as they were
        self._numbers: dict[float, str] = {}  # that they may have become, with the formulas
        for size in [*self._given, *(other for n in olds for other in (2 * n, n // 2))]:
            self._note(size)

    def of(self, node: Node) -> Iterator[Doubt]:
        """Ask in running order."""
        for size in (s for value in node.inputs for s in known_dims(value) if self._is_free(s)):
            if size not in self._sizes and (old := self._old(size)) in (0, 1) and upper(size) > 1:
                yield None, f"has {size} = {old}, at which work along that axis leaves no trace"
            self._sizes[size] = self._note(size)
        if node.outputs and node.outputs[0] and node.outputs[0].tensor is not None:
            return
        yield from self._disguised(node)
        yield from self._tables(node)
        if node.op_type == "Pad" and set(call_of(node).elements("pads") or [1]) == {0}:
            for size in filter(self._is_free, known_dims(node.input(0))):
                yield (
                    None,
                    f"pads nothing, as padding to a multiple would at {size} = {self._old(size)}",
                )
        if (axes := self._worked_axes(node)) and not regroups(node):
            yield from self._positions(node, axes)
            yield from self._windows(node, axes)
            yield from self._sums(node)

    def is_fixed(self, value: Value) -> bool:
        is_plain = value.content is not None and Dim not in map(type, value.content)
        return value in self._frozen and (is_plain or value not in self._variable)

    def _old(self, size: Size) -> Size:
        return substitute(size, self._olds)

    def _is_free(self, size: Size) -> bool:
        return is_invented(size) or self._old(size) != size

    def _note(self, size: Size) -> int:
        if not isinstance(old := self._old(size), int) or old < 2:
            return 0
        for form, compute in _FORMS.items():
            self._numbers.setdefault(compute(old), form.format(size))
        return old

    def _formula(self, tensor: Tensor) -> str | None:
        if tensor.size > _MOST_NUMBERS or tensor.dtype not in FLOATS | INTEGERS:
            return None
        array = tensor.numpy().ravel()
        tolerance = (1e-6 if array.itemsize > 2 else 4e-3) * (tensor.dtype in FLOATS)
        numbers = np.abs(array.astype(np.float64))
        near = (f for n, f in self._numbers.items() if (abs(numbers - n) <= tolerance * n).any())
        return next(near, None)

    def _disguised(self, node: Node) -> Iterator[Doubt]:
        """Numbers that are computed with, such as a divisor or a trip count."""
        roles = [Role.DATA, Role.LIMIT, Role.SETTING]
        roles += [Role.SIZE] * (node.op_type in ("Loop", "Range"))
        for value in () if _builds_a_shape(node) else operands_in(node, *roles).values():
            if value in self._frozen and value.tensor and (formula := self._formula(value.tensor)):
                yield value, f"{_reads(value)}, which may stand for {formula}"
        if has_trait(node, Trait.CONTRACTION) or node.op_type == "ConstantOfShape":
            for name, given in node.attributes.items():
                tensor = ArrayTensor(np.array(given)) if isinstance(given, float) else given
                if isinstance(tensor, Tensor) and (formula := self._formula(tensor)):
                    yield None, f"has a fixed {name}, which may stand for {formula}"

    def _tables(self, node: Node) -> Iterator[Doubt]:
        """Constants that give a result a new axis of the old length. Weights give channels."""
        fixed = [value for value in node.inputs if value and self.is_fixed(value)]
        live = [known_dims(value) for value in node.inputs if value and value not in fixed]
        is_lookup = any(v not in fixed for v in operands_in(node, Role.INDEX).values())
        if is_lookup or has_trait(node, Trait.CHANNELS_FIRST) or node.op_type in RECURRENT:
            return
        sizes = operands_in(node, Role.SIZE).values()
        inner = () if has_trait(node, Trait.CONTRACTION) else self._sizes
        made = known_dims(node.outputs[0]) if node.outputs else ()
        for size in [*self._given, *inner]:
            old = self._old(size)
            if old != 1 and made.count(old) > max((own.count(old) for own in live), default=0):
                for value in fixed:
                    if (live and old in known_dims(value)) or value in sizes:
                        yield value, f"{_reads(value)}, whose {old} positions may stand for {size}"

    def _worked_axes(self, node: Node) -> dict[int, Size]:
        """The first operand's free axes that do not just run through the node."""
        first = node.input(0)
        if first is None or (not has_signature(node) and not operands_in(node, *_PLACING)):
            return {}
        length = first.type.length if isinstance(first.type, SequenceType) else None
        if length is not None and self._is_free(length):
            return {0: length}
        try:
            carried = {through.inputs.get(0) for through in through_axes(node)}
            return {a: s for a, s in enumerate(first.dims) if a not in carried and self._is_free(s)}
        except UnknownRank:
            return (
                {}
                if first in self._frozen and self.is_fixed(first)
                else {0: next(iter(self._olds))}
            )

    def _positions(self, node: Node, axes: Mapping[int, Size]) -> Iterator[Doubt]:
        """Any number but the first position, the last and the end may count from the other end."""
        size, made = next(iter(axes.values())), known_dims(node.outputs[0])
        why = f"which may have been chosen for {size} = {self._old(size)}"
        is_short = any(self._old(each) in (2, 3) for each in axes.values())  # 1 is half of it
        for slot, value in operands_in(node, *_PLACING).items():
            name, numbers = call_of(node).name(slot), call_of(node).elements(slot)
            if node.op_type == "Slice" and numbers and known_dims(node.input(0)):
                numbers = tuple(compress(numbers, [axis in axes for axis in sliced_axes(node)]))
            if node.op_type == "STFT" or value not in self._frozen:
                is_meant = True
            elif numbers and (node.op_type == "Slice" or use_of(node, slot).role is Role.INDEX):
                safe = (1, -1) if name == "steps" else (0,) if is_short else (0, -1)
                is_live = value in self._variable
                is_meant = all(
                    is_live if isinstance(n, Dim) else n in safe or abs(n) >= _FAR for n in numbers
                )
            elif name == "scales" and numbers is not None:
                is_meant = all(isinstance(n, Dim) or n % 1 == 0 for n in numbers)
            else:
                is_meant = not self.is_fixed(value) and not (
                    name == "sizes" and any(isinstance(made[axis], int) for axis in axes if made)
                )
            if not is_meant:
                yield value, f"{_reads(value)} for its {name}, {why}"
        for value in filter(None, node.inputs if node.op_type == "Concat" else ()):
            if self.is_fixed(value):
                yield value, f"{_reads(value)}, {why}"
        if node.op_type == "Split" and not node.input(1):
            yield None, f"has a number of parts {why}"
        for name in {"starts", "k", "output_shape", "paddings"} & node.attributes.keys():
            yield None, f"has fixed {name}, {why}"

    def _windows(self, node: Node, axes: Mapping[int, Size]) -> Iterator[Doubt]:
        """Exporters work out TensorFlow's SAME padding, and an adaptive pool's window."""
        if not has_trait(node, Trait.CHANNELS_FIRST) or not node.input(0):
            return
        kernel = node.attributes.get("kernel_shape") or known_dims(node.input(1))[2:]
        made = known_dims(node.outputs[0])
        for axis, window in enumerate(read_windows(call_of(node), kernel), 2):
            if axis not in axes or not isinstance(old := self._old(size := axes[axis]), int):
                continue
            pads, span, stride = window.before + window.after, window.extent, window.stride
            is_same = stride > 1 and pads == (old - 1) // stride * stride + span - old
            is_plain = window.before == window.after and pads < span and not is_same
            if pads and not is_plain and quotient(made[axis], size) is None:
                yield None, f"has pads that may have been worked out for {size} = {old}"
            is_share = span >= old // 2 or (span == stride > 2 and old % stride == 0)
            if len(node.inputs) == 1 and span > 1 and is_share:
                yield None, f"has a window that may be a share of {size} = {old}"

    def _sums(self, node: Node) -> Iterator[Doubt]:
        """The divisor of a mean may have been folded into any factor before or after its sum."""
        if node.op_type not in _SUMS and node.op_type not in ("MatMul", "Gemm", "Einsum"):
            return
        terms = reachable(
            [node], lambda n: predecessors(n) if n is node or _keeps_shares(n) else ()
        )
        if any(each.op_type == "Softmax" and self._worked_axes(each) for each in terms):
            return
        after = reachable([node], lambda n: () if self._divides(n) else successors(n))
        is_raw = any(v and v.is_output for n in after if not self._divides(n) for v in n.outputs)
        for each in [*after, *sorted(ancestors([node] * is_raw), key=lambda n: -n.position)]:
            if each.op_type in ("Mul", "Div") or has_trait(each, _WEIGHS):
                for value in filter(None, each.inputs):
                    if value.dtype in FLOATS and self.is_fixed(value):
                        reason = f"sums along a free axis, and {value.name!r} may hold the divisor"
                        yield value, f"{reason} of a mean"
                        return

    def _divides(self, node: Node) -> bool:
        return node.op_type == "Div" and not any(v and self.is_fixed(v) for v in node.inputs)


_WEIGHS = Trait.CONTRACTION | Trait.CHANNELS_FIRST


def _keeps_shares(node: Node) -> bool:
    return has_trait(node, Trait.MOVES) or node.op_type in ("Mul", "Cast", "Where", "Dropout")


def _builds_a_shape(node: Node) -> bool:
    """Whether it only lines up sizes for operands that are judged where they are used."""
    made = node.outputs[0] if has_trait(node, Trait.MOVES) else None
    if made is None or made.content is None or made.is_output:
        return False
    return all(
        (use_of(user, slot).role in _PLACING and user.op_type != "Loop") or _builds_a_shape(user)
        for user, slot in made.uses
    )


def _reads(value: Value) -> str:
    return f"reads {value.name!r} = {text_of(value)}"
