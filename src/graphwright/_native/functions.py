"""What each C function does, in the builder's own calls. runtime/functions.c names these."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from graphwright._builder import Graph, GraphBuilder, load
from graphwright._eager import TensorHolder, hold
from graphwright._eager.workspace import DEFAULT_OPSET
from graphwright._errors import GraphError
from graphwright._ir import Array, DataType, Format, as_data_type
from graphwright._native.answers import NamedArray, Sizes
from graphwright._native.arguments import RunResult
from graphwright._native.handles import Owner
from graphwright._native.operators import call_operator


class Functions:
    """`owner` is that of the call's first handle. A new `Owner` is one that C must destroy."""

    __slots__ = ("owner",)
    owner: Owner

    call_operator = staticmethod(call_operator)

    def get(self, member: str, target: object, *arguments: Any) -> Any:
        """A property, or what a method gives. Most C functions are no more than this, or `do`."""
        found = getattr(target, member)
        return found(*arguments) if callable(found) else found

    def do(self, method: str, target: object, *arguments: Any) -> None:
        getattr(target, method)(*arguments)

    def look_up(self, member: str, target: object, key: str) -> object:
        return getattr(target, member).get(key)

    def create_builder(self, name: str | None, opset: int | None) -> Owner:
        return Owner(GraphBuilder(name or "graph", opset=DEFAULT_OPSET if opset is None else opset))

    def load(self, path: str) -> Owner:
        return Owner(load(path), os.path.getsize(path))

    def destroy(self, given: object) -> None:
        if given is self.owner.main:
            self.owner.destroy()

    def create_input(
        self,
        builder: GraphBuilder,
        index: int | None,
        name: str | None,
        label: str | None,
        data_type: DataType,
        format: Format,
        shape: list[int | str | None] | None,
    ) -> TensorHolder:
        holder = builder.create_input(
            index, name=name or None, data_type=data_type, format=format, shape=shape
        )
        return holder.set_private_attribute("type", label) if label and label != "Data" else holder

    def declare_dim(
        self, builder: GraphBuilder, name: str, low: int | None, high: int | None
    ) -> None:
        builder.declare_dim(name, min=low or 0, max=high)

    def set_output(
        self,
        builder: GraphBuilder | None,
        holder: TensorHolder,
        index: int | None,
        name: str | None,
    ) -> None:
        (builder or holder.get_owner_builder()).set_output(holder, index, name=name or None)

    def create_const(
        self, builder: GraphBuilder, tensors: list[tuple[str | None, Array]]
    ) -> TensorHolder:
        [(name, array)] = tensors
        array.flags.writeable = False  # it is a copy already
        return builder.create_const(array, name=name or None)

    def data_type(self, holder: TensorHolder) -> DataType:
        return DataType.DT_UNDEFINED if holder.dtype is None else as_data_type(holder.dtype)

    def shape(self, holder: TensorHolder) -> Sizes | None:
        shape = holder.shape
        return None if shape is None else Sizes(n if isinstance(n, int) else -1 for n in shape)

    def type_text(self, holder: TensorHolder) -> str:
        return str(holder._value.type)

    def node_output_count(self, holder: TensorHolder) -> int:
        node = holder._value.producer
        return 1 if node is None else len(node.outputs)

    def node_output(self, holder: TensorHolder, index: int) -> TensorHolder:
        node = holder._value.producer
        values = [holder._value] if node is None else node.outputs
        if not 0 <= index < len(values) or (value := values[index]) is None:
            raise GraphError(f"{holder.name!r} has no output {index}.")
        return hold(holder._space, value)

    def add_control_edges(self, holder: TensorHolder, earlier: list[TensorHolder]) -> None:
        holder.after(*earlier)

    def begin(self, method: str, builder: GraphBuilder, given: Any) -> None:
        block = builder.after(*given) if method == "after" else getattr(builder, method)(given)
        block.__enter__()
        self.owner.blocks.append(block)

    def end_block(self, builder: GraphBuilder) -> None:
        if not self.owner.blocks:
            raise RuntimeError("No block is open.")
        self.owner.blocks.pop().__exit__(None, None, None)

    def build_and_reset(self, builder: GraphBuilder) -> Owner:
        if builder is not self.owner.main:
            raise RuntimeError("A subgraph is not built on its own: give it to its operator.")
        graph = builder.build_and_reset()
        while self.owner.blocks:
            self.end_block(builder)
        self.owner.drop_parts()
        tensor_bytes, self.owner.tensor_bytes = self.owner.tensor_bytes, 0
        return Owner(graph, tensor_bytes)

    def serialize(self, graph: Graph, kind: Any, domain: str | None) -> Any:
        return graph.to_onnx(kind, domain=domain or "local").SerializeToString()

    def peak_memory(self, graph: Graph, sizes: dict[str, Any]) -> int:
        plan = graph.plan_memory(sizes)
        if plan.unknown:
            raise GraphError(f"The peak has no figure: the size of {plan.unknown[0]!r} is unknown.")
        if plan.peak_bytes >= 2**63:
            raise GraphError(f"The peak of {plan.peak_bytes:,} bytes does not fit an int64_t.")
        return plan.peak_bytes

    def peak_memory_text(self, graph: Graph) -> str:
        return str(graph.peak_memory())

    def run(self, graph: Graph, feeds: list[tuple[str | None, Array]]) -> Owner:
        named = {name: array for name, array in feeds if name}
        if len(named) < len(feeds):
            raise GraphError("Each feed needs the name of an input, and no two the same name.")
        return Owner(RunResult(graph.run(named).items()))

    def result(self, result: RunResult, index: int) -> NamedArray:
        if not 0 <= index < len(result):
            raise GraphError(f"There are {len(result)} results, so there is no result {index}.")
        name, array = result[index]
        if not isinstance(array, np.ndarray | np.generic):
            raise GraphError(f"The output {name!r} is not a tensor, so C cannot be given it.")
        return NamedArray(name, np.asarray(array))
