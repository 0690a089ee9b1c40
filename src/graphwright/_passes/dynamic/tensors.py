"""The nodes that a repair adds: shapes that follow a size, and constants that are stretched."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from graphwright._dims import Dim, Size, is_invented
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.sizes import tensor_of
from graphwright._errors import GraphError, Refusal
from graphwright._inference import infer_call, operator_of
from graphwright._inference.axes import Axis, dims, regroups
from graphwright._inference.call import call_of
from graphwright._inference.checks import replace_at
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._inference.rules.reshaping import spell_target
from graphwright._ir import Array, ArrayTensor, Graph, Node, Shape, TensorType, Value
from graphwright._ir.dtypes import INT64, INTEGERS
from graphwright._passes.dynamic.batch_axis import Place, regrouped, through_axes

END = 2**63 - 1  # of a Slice
_DEEPEST = 64  # nodes between a constant and the one that needs it at another size


class Mender:
    """Adds to one graph. What cannot be done raises `Refusal` or `GraphError`."""

    def __init__(self, graph: Graph, tables: Collection[str] | None = None) -> None:
        """`tables` are the only constants that it may continue, if any are given."""
        self.emit, self._tables = Emitter.on(graph), tables
        self.counters: set[Value] = set()
        self._resized: dict[tuple[Value, int, Size], Value] = {}

    def constant(self, array: Array) -> Value:
        return self.emit.space.add_constant(ArrayTensor(np.array(array, order="C")))

    def tensor(self, sizes: Size | Sequence[Size], like: Value | None = None) -> Value:
        if any(map(is_invented, sizes if isinstance(sizes, Sequence) else [sizes])):
            raise Refusal("has the size beside others that depend on data")
        made = tensor_of(self.emit, sizes, like.dtype if like else INT64)
        return self.emit.space.adopt(made) if made.graph is None else made

    def gives(self, node: Node, shapes: Sequence[Shape]) -> bool:
        """Whether the node, as it is, has results of these shapes."""
        assert node.graph is not None
        try:
            with node.graph.journal.scratch():
                typed = infer_call(
                    node.graph, operator_of(node), node.inputs, node.attributes, len(node.outputs)
                )
        except GraphError:
            return False
        return [t.shape for t, _ in typed if isinstance(t, TensorType)] == list(shapes)

    def target(self, before: Shape, after: Shape) -> Value:
        """For a Reshape. It is a constant where 0 and -1 can say it."""
        if 0 in after:
            raise Refusal("reshapes an empty tensor")
        is_alone = sum(isinstance(size, Dim) for size in after) == 1  # and then -1 is the plainest
        return self.tensor(spell_target(() if is_alone else before, after))

    def reshape(self, value: Value, shape: Shape) -> Value:
        if value.dims == shape:
            return value
        made = self.emit("Reshape", value, self.target(value.dims, shape))
        made.set_type(TensorType(made.dtype, shape), None)
        return made

    def retarget(self, node: Node, shape: Shape) -> None:
        """Makes it a Reshape to that shape."""
        node.set_inputs([node.inputs[0], self.target(dims(node), shape)])
        node.set_attributes({}, "Reshape")

    def set_entries(self, node: Node, name: str, entries: Mapping[int, Size]) -> None:
        """Changes some numbers of an operand, or of the attribute that it is in this opset."""
        call = call_of(node)
        known, count = call.ints(name), call.count(name)
        sizes = known and [entries.get(index, size) for index, size in enumerate(known)]
        if name in node.attributes:
            if not sizes or any(isinstance(size, Dim) for size in sizes):
                raise Refusal(f"cannot have its {name} computed at this opset")
            node.set_attributes({**node.attributes, name: tuple(sizes)})
            return
        slot = [formal.name for formal in call.operator.signature.inputs].index(name)
        old = node.inputs[slot]
        assert old is not None
        most = int(np.iinfo(old.dtype.numpy).max)
        if sizes:
            node.set_input(slot, self.tensor([most if s == END else s for s in sizes], old))
            return
        if count is None:
            raise Refusal(f"has {name} of a length that is not known")
        parts = [
            self.tensor([most if entries[i] == END else entries[i]], old)
            if i in entries
            else self.emit("Gather", old, [i])
            for i in range(count)
        ]
        node.set_input(slot, self.emit("Concat", *parts, axis=0))

    def repeat(self, value: Value, counts: Mapping[int, Size]) -> Value:
        """Tiles it on these axes."""
        shape = value.dims
        counts = {axis: count for axis, count in counts.items() if count != 1}
        if not counts:
            return value
        is_thin = all(shape[axis] == 1 for axis in counts) and self.emit.opset >= 8
        sizes = self.tensor([counts.get(axis, 1) for axis in range(len(shape))])
        return self.emit("Expand" if is_thin else "Tile", value, sizes)

    def count_up(self, size: Size, axis: int, rank: int, like: Value) -> Value:
        """0 to `size`, along one axis of that rank."""
        if self.emit.opset >= 11:
            steps = self.emit("Range", *map(self.tensor, (0, size, 1)))
        else:
            ones = self.emit("ConstantOfShape", self.tensor([size]), value=np.ones(1, np.float32))
            steps = self.emit("NonZero", ones)
        self.counters.add(steps)
        return self.reshape(self.emit.cast(steps, like.dtype), replace_at((1,) * rank, axis, size))

    def operands_at(
        self, node: Node, through: Axis, old: int, size: Size, depth: int = 0
    ) -> list[Any]:
        """The node's operands, with `size` in place of a fixed `old` on that axis."""
        operands = list(node.inputs)
        for slot, axis in through.inputs.items():
            value = operands[slot]
            if value is not None and value.dims[axis] == old:
                operands[slot] = self.stretched(value, axis, size, slot in through.broadcast, depth)
        return operands

    def stretched(
        self, value: Value, axis: int, size: Size, broadcasts: bool, depth: int = 0
    ) -> Value:
        """A value that does not depend on the size but for its shape, at that size."""
        key = value, axis, size
        if key not in self._resized or self._resized[key].graph is None:
            self._resized[key] = self._rebuilt(value, axis, size, depth)
        made = self._resized[key]
        return made if broadcasts or made.dims[axis] != 1 else self.repeat(made, {axis: size})

    def _rebuilt(self, value: Value, axis: int, size: Size, depth: int) -> Value:
        """With `size` on the axis, or with 1 if it is the same all along."""
        shape, node = value.dims, value.producer
        if (old := shape[axis]) == 1:
            return value
        if value.tensor is not None:
            return self.continued(value.tensor.numpy(), axis, size, value)
        if node is None and value.graph is not None and value.graph.parent is None:
            raise Refusal(f"needs axis {axis} of the input {value.name!r} to be freed too")
        fixed = Refusal(f"reads {value.name!r}, which is made for size {old} on its axis {axis}")
        if node is None or node.domain or depth > _DEEPEST or not isinstance(old, int):
            raise fixed
        call, source = call_of(node), node.input(0)
        if node.op_type == "ConstantOfShape":
            fill = call.attribute("value") or ArrayTensor(np.zeros(1, np.float32))
            return self.emit("ConstantOfShape", self.tensor(replace_at(shape, axis, 1)), value=fill)
        if node.op_type == "Range" and source and source.dtype in INTEGERS:
            span = self.emit("Mul", node.inputs[2], self.tensor(size, source))
            made = self.emit("Range", source, self.emit("Add", source, span), node.inputs[2])
            self.counters.add(made)
            return made
        if (
            source is None
            or len(node.outputs) > 1
            or determinism_of(node) is not Determinism.DETERMINISTIC
        ):
            raise fixed
        before = source.dims
        if regroups(node):
            for place in regrouped(shape, Place(axis), before, old):
                if before[place.axis] == old:
                    inner = self.stretched(source, place.axis, size, True, depth + 1)
                    return self.reshape(inner, replace_at(shape, axis, inner.dims[place.axis]))
        is_exact = call.attribute("keep_aspect_ratio_policy") in (None, "stretch")
        if (
            node.op_type == "Resize"
            and call.count("sizes")
            and is_exact
            and type(before[axis]) is Dim
        ):
            sizes = [
                replace_at(shape, axis, size)[a] for a in call.ints("axes") or range(len(shape))
            ]
            return self.emit("Resize", *node.inputs[:3], self.tensor(sizes), **node.attributes)
        if node.op_type in ("Expand", "Tile", "Resize", "Upsample"):
            own = axis - len(shape) + len(before)
            if own >= 0 and before[own] == old:
                source = self.stretched(source, own, size, True, depth + 1)
            elif own >= 0 and before[own] != 1:
                raise fixed
            now = (1,) * (len(shape) - len(before)) + source.dims
            wanted = replace_at(shape, axis, now[axis])
            if all(a == b or a == 1 for a, b in zip(now, wanted, strict=True)):
                counts = [1 if a == b else b for a, b in zip(now, wanted, strict=True)]
                return self.emit("Expand", source, self.tensor(counts))
            raise fixed
        if node.op_type == "Slice" and before == shape and min(call.ints("steps", (1,)) or [0]) > 0:
            return self.stretched(source, axis, size, True, depth + 1)
        for through in through_axes(node):
            if through.outputs.get(0) == axis and not through.sized_by:
                operands = self.operands_at(node, through, old, size, depth + 1)
                return self.emit.space.add_node(operator_of(node), operands, node.attributes).output
        raise fixed

    def continued(self, array: Array, axis: int, size: Size, original: Value) -> Value:
        """A constant that is the same all along the axis, or that counts along it."""
        if self._tables is not None and original.name not in self._tables:
            raise Refusal(f"reads {original.name!r}, a table for {array.shape[axis]} positions")
        first = array.take([0], axis)
        if np.array_equal(array, np.broadcast_to(first, array.shape)):
            return self.constant(first)
        if array.dtype in (np.int32, np.int64):
            step, old = array.take([1], axis) - first, array.shape[axis]
            counts = np.arange(old).reshape([old if a == axis else 1 for a in range(array.ndim)])
            if (step >= 0).all() and np.array_equal(array, first + step * counts):
                made = self.count_up(size, axis, array.ndim, original)
                if (step != 1).any() or first.size > 1:
                    made = self.emit("Mul", made, self.constant(step))
                return self.emit("Add", made, self.constant(first)) if first.any() else made
        raise Refusal(
            f"reads the constant {original.name!r}, which differs along the "
            f"{array.shape[axis]} positions of its axis {axis}"
        )
