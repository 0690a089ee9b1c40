"""The memory that a model needs at given sizes, and where each value goes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from graphwright._analysis.arena import Block, loads, place
from graphwright._analysis.liveness import Liveness, computed_outputs
from graphwright._analysis.peak import call_peak
from graphwright._analysis.sizes import Binding, Sizes
from graphwright._analysis.weights import weight_bytes
from graphwright._errors import GraphError, some_of
from graphwright._ir import Model, Node, Value


class MemoryStep(NamedTuple):
    """One node of the main graph, in a `MemoryPlan`.

    Attributes:
        node: Its name.
        op_type: Its operator.
        live_bytes: The bytes of computed values that are alive while it runs.
    """

    node: str
    op_type: str
    live_bytes: int


@dataclass(frozen=True)
class MemoryPlan:
    """From `plan_memory`. The figures leave out the values that `unknown` names.

    Attributes:
        sizes: The size of each symbol.
        peak_bytes: The most that the computed values take at any step.
        arena_bytes: The size of one buffer that holds every computed value.
        weight_bytes: What the constants take, beside the peak.
        input_bytes: What the inputs take, beside the peak.
        alignment: Each offset is a multiple of it.
        unknown: The values whose size is not known.
        peak_step: The index in `profile` of the first step at the peak; None without nodes.
        alive_at_peak: The bytes of each value that is alive then, largest first.
        profile: A `MemoryStep` for each node of the main graph.
        offsets: Each value's place in the arena. An in-place pair shares one. Values of subgraphs
            are included; where those repeat a name, the later ones end in `#` and a number.
        value_bytes: Each value's size, under the same names.
    """

    sizes: dict[str, int]
    peak_bytes: int
    arena_bytes: int
    weight_bytes: int
    input_bytes: int
    alignment: int
    unknown: list[str]
    peak_step: int | None
    alive_at_peak: dict[str, int] = field(repr=False)
    profile: list[MemoryStep] = field(repr=False)
    offsets: dict[str, int] = field(repr=False)
    value_bytes: dict[str, int] = field(repr=False)

    @property
    def total_bytes(self) -> int:
        """The peak, with the weights and the inputs."""
        return self.peak_bytes + self.weight_bytes + self.input_bytes


class Usage:
    """One graph's buffers at given sizes. A body or a function is one buffer, for its step."""

    def __init__(self, lifetimes: Liveness, binding: Binding) -> None:
        self.nodes = lifetimes.nodes
        self.blocks: list[Block] = []
        self.block_of: dict[Value, Block] = {}
        self.bodies: dict[Node, tuple[Block, list[Usage]]] = {}
        self.unknown: list[Value] = []
        bytes_of, end = binding.bytes_in(lifetimes.graph), len(self.nodes) - 1
        has_calls = bool(lifetimes.graph.model.functions)
        for step, node in enumerate(self.nodes):
            taken = node.inputs[lifetimes.reused[node]] if node in lifetimes.reused else None
            if taken in self.block_of:
                self.block_of[node.output] = self.block_of[taken]
            else:
                for value in computed_outputs(node):
                    if (size := bytes_of[value.type]) is None or taken is not None:
                        self.unknown.append(value)
                    else:
                        self.block_of[value] = Block(size, step, end)
                        self.blocks.append(self.block_of[value])
            if has_calls and (within := call_peak(node, lifetimes)) != 0:
                size = None if within is None else binding.evaluate(within)
                self.unknown += computed_outputs(node) * (size is None)
                self.blocks.append(Block(size or 0, step, step))
            if node in lifetimes.bodies:
                bodies = [Usage(body, binding) for body in lifetimes.bodies[node]]
                self.blocks.append(Block(max(body.peak for body in bodies), step, step))
                self.bodies[node] = self.blocks[-1], bodies
                self.unknown += [value for body in bodies for value in body.unknown]
            for value in lifetimes.released[step]:
                if value is not taken and value in self.block_of:
                    self.block_of[value].last = step
        self.loads = loads(self.blocks, len(self.nodes))
        self.peak: int = max(self.loads, default=0)

    def alive_at_peak(self) -> list[Value]:
        """One value for each buffer: the one that it holds when the step ends."""
        if not self.nodes:
            return []
        step = self.loads.index(self.peak)
        made = (value for node in self.nodes[: step + 1] for value in computed_outputs(node))
        holders = {self.block_of[value]: value for value in made if value in self.block_of}
        alive = [value for block, value in holders.items() if block.last >= step]
        if self.nodes[step] in self.bodies:
            _, bodies = self.bodies[self.nodes[step]]
            alive += max(bodies, key=lambda body: body.peak).alive_at_peak()
        return alive

    def place(self, alignment: int) -> int:
        for block, bodies in self.bodies.values():
            block.size = max(body.place(alignment) for body in bodies)
        return place(self.blocks, alignment)

    def placed(self, base: int = 0) -> Iterator[tuple[Value, int, int]]:
        """Each value with its offset and size, outer ones first."""
        for value, block in self.block_of.items():
            yield value, base + block.offset, block.size
        for block, bodies in self.bodies.values():
            for body in bodies:
                yield from body.placed(base + block.offset)


def input_bytes(model: Model, binding: Binding) -> tuple[int, list[Value]]:
    """The bytes of the inputs that must be fed, and those of them whose size is not known."""
    graph = model.graph
    bytes_of = binding.bytes_in(graph)
    sizes = {v: bytes_of[v.type] for v in graph.inputs if v not in graph.initializers}
    return sum(filter(None, sizes.values())), [v for v, size in sizes.items() if size is None]


def require_known(unknown: list[Value], aim: str) -> None:
    if unknown:
        names = some_of(list(map(repr, unknown)), 3)
        raise GraphError(f"{aim} needs the size of every value, but none is known for {names}.")


def plan_memory(
    model: Model, sizes: Sizes | None, alignment: int, lenient: bool = False
) -> MemoryPlan:
    if not isinstance(alignment, int) or alignment < 1:
        raise GraphError(f"The alignment is a number of bytes from 1 up, not {alignment!r}.")
    binding = Binding(model, sizes, lenient)
    usage = Usage(Liveness(model.graph), binding)
    inputs, unknown_inputs = input_bytes(model, binding)
    arena_bytes = usage.place(alignment)

    names: dict[Value, str] = {}
    offsets: dict[str, int] = {}
    value_bytes: dict[str, int] = {}
    for value, offset, size in usage.placed():
        # Bodies of an opened model may use one name each for values of their own.
        name = value.name if value.name not in offsets else f"{value.name}#{len(offsets)}"
        names[value], offsets[name], value_bytes[name] = name, offset, size
    alive = sorted((names[v] for v in usage.alive_at_peak()), key=lambda name: -value_bytes[name])
    return MemoryPlan(
        sizes=binding.sizes,
        peak_bytes=usage.peak,
        arena_bytes=arena_bytes,
        weight_bytes=weight_bytes(model),
        input_bytes=inputs,
        alignment=alignment,
        unknown=[value.name for value in unknown_inputs + usage.unknown],
        peak_step=usage.loads.index(usage.peak) if usage.nodes else None,
        alive_at_peak={name: value_bytes[name] for name in alive},
        profile=[
            MemoryStep(node.handle, node.op_type, load)
            for node, load in zip(usage.nodes, usage.loads, strict=True)
        ],
        offsets=offsets,
        value_bytes=value_bytes,
    )
