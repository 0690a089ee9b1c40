"""The nodes that are made of the mask: to gather tokens, to spread them out, and to guard that.

A mask can be spelt in any number of ways, so a guard looks at the tensor that does the masking, as
the model runs. It is 1 for each row whose padding can be left out. Other rows are kept whole.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial, reduce
from math import inf

from graphwright._eager.ops.emitter import Emitter
from graphwright._inference.axes import others, regroups
from graphwright._inference.operators import operator_of
from graphwright._ir import Graph, Node, Value
from graphwright._ir.dtypes import BOOL, FLOAT, INT64
from graphwright._ir.rewiring import Rewirer

_GAP = 9000.0  # between the biases of a hidden key and the best one: the mildest masks add -10000


class Tokens:
    def __init__(self, graph: Graph, mask: str) -> None:
        self.graph, self.mask, self._new = graph, graph.values[mask], Emitter.on(graph)
        self.emit = lru_cache(None, typed=True)(self._new)  # all layers share their guards
        self.real = self.emit("Cast", self.mask, to=BOOL)
        self.rewirer = Rewirer({self.real, *graph.model.pinned_values()}, heeds_edges=True)

    def _real_along(self, rank: int, axis: int, batch: int = 0) -> Value:
        real = self.real if batch < axis else self.emit("Transpose", self.real)
        return (
            self.emit("Unsqueeze", real, tuple(others(rank, [batch, axis]))) if rank > 2 else real
        )

    def throughout(self, holds: Value) -> Value:
        return self.emit("ReduceMin", self.emit("Flatten", self.emit("Cast", holds, to=FLOAT)), 1)

    def shuts(self, gate: Value, like: Value, axis: int, when: bool = False) -> Value:
        """The gate has that truth at every padded position."""
        is_shut = self.emit("Equal", self.emit("Cast", gate, to=BOOL), when)
        return self.throughout(self.emit("Or", is_shut, self._real_along(len(like.dims), axis)))

    def hides(self, bias: Value, rank: int, queries: Iterable[int]) -> Value:
        """A Softmax gives padded keys no weight. On the `queries` axes only real tokens count."""
        emit = self.emit
        bias = (
            emit("Where", bias, 0.0, -inf) if bias.dtype is BOOL else emit("Cast", bias, to=FLOAT)
        )
        padded = emit("Add", bias, emit("Where", self._real_along(rank, rank - 1), -inf, _GAP))
        holds = emit("Less", emit("ReduceMax", padded, -1), emit("ReduceMax", bias, -1))
        for axis in queries:
            holds = emit("Or", holds, emit("Not", self._real_along(rank, axis)))
        return self.throughout(holds)

    def read_sizes(self, shape: Node) -> None:
        """From the mask. The operand would have to be spread out, and before any guard."""
        sizes, content = self.mask.dims, shape.output.content
        if content and all(size in sizes or isinstance(size, int) for size in content):
            known = (*sizes, 0, *(size for size in content if size not in sizes))
            table = self.emit("Concat", self.emit("Shape", self.mask), known[2:], axis=0)
            taken = self._new("Gather", table, [known.index(size) for size in content])
            self.rewirer.take_over(shape.output, taken)

    def zero(self, name: str, batch: int, *axes: int) -> None:
        """Gives an output zeros at padded positions. Its readers get it as it was."""
        graph, output = self.graph, self.graph.values[name]
        maker = output.producer
        assert maker is not None
        value = graph.define(Value(graph.model.unique_name(name), output.type))
        maker.set_output(maker.outputs.index(output), value)
        self.rewirer.redirect(output, value)
        for real in (self._real_along(len(output.dims), axis, batch) for axis in axes):
            is_bool = output.dtype is BOOL  # onnxruntime has no Where for it
            value = self.emit("And", real, value) if is_bool else self.emit("Where", real, value, 0)
        self.rewirer.take_over(output, value)

    def pack(self, nodes: Mapping[Node, list[int]], guards: Iterable[Value]) -> None:
        """Rebuilds the nodes on one row of tokens. A row without any is kept whole too."""
        emit = self.emit
        has_token = emit("ReduceMax", emit("Cast", self.real, to=FLOAT), 1)
        passes = reduce(partial(emit, "Mul"), dict.fromkeys(guards), has_token)
        kept = emit("Or", self.real, emit("Equal", passes, 0))
        pairs = emit("Unsqueeze", emit("Transpose", emit("NonZero", kept)), 0)
        # A position that is left out gets a token of its own row, so no row's NaN reaches another.
        counts = emit("Cast", kept, to=INT64)
        starts = emit("CumSum", emit("ReduceSum", counts, 1), 0, exclusive=1)
        seen = emit("CumSum", counts, 1)
        places = emit("Add", starts, emit("Sub", seen, emit("Sign", seen)))
        packed: dict[Value | None, Value | None] = {}
        for node, slots in nodes.items():
            operands = [
                packed.get(value) or emit("GatherND", value, pairs) if slot in slots else value
                for slot, value in enumerate(node.inputs)
            ]
            packed |= zip(node.outputs, self._rebuilt(node, operands).outputs, strict=True)
        for old, new in packed.items():
            if old and (old.is_output or not nodes.keys() >= set(old.users)):
                self.rewirer.take_over(old, emit("Gather", emit("Squeeze", new, 0), places))

    def _rebuilt(self, node: Node, operands: list[Value | None]) -> Node:
        """It takes over the node's name, and so its scope."""
        if regroups(node):
            made = self._new("Reshape", operands[0], [0, 0, *node.output.dims[2:]]).producer
        else:
            outputs = [value and "" for value in node.outputs]
            made = self._new.space.add_node(operator_of(node), operands, node.attributes, outputs)
        assert made is not None
        made.notes, made.origin, name = node.notes, node.origin, node.name
        self.graph.rename_node(node, "")
        self.graph.rename_node(made, name or made.name)
        return made
