"""Infers a body that runs many times, and says what of its results holds outside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphwright._dims import (
    VARIES,
    Dim,
    Kind,
    Size,
    as_symbol,
    equal,
    length,
    lower,
    substitute,
    symbols_of,
)
from graphwright._errors import GraphError, SchemaError, counted
from graphwright._inference.call import LONGEST_SIZE, Call
from graphwright._inference.effort import node_count, shared_effort
from graphwright._inference.graphs import infer_graph
from graphwright._inference.merging import merge, shapeless, unwrapped
from graphwright._inference.typings import record_typing
from graphwright._ir import Graph, Node, OptionalType, SequenceType, TensorType, Type
from graphwright._ir.proofs import Proofs
from graphwright._ir.types import sizes_in

_STATE = "a state's first and next value"
_MOST_STEPS = 64  # of a recurrence that has no closed form


def check_body(body: Graph, name: str, inputs: int, outputs: int) -> None:
    for noun, wanted, has in (("input", inputs, body.inputs), ("output", outputs, body.outputs)):
        if len(has) != wanted:
            raise SchemaError(
                f"needs {name} to have {counted(wanted, noun)}, but it has {len(has)}."
            )


def output_types(body: Graph) -> list[Type]:
    return [value.type.map_sizes(body.facts.resolve) for value in body.outputs]


class Outside:
    """Tells the sizes that are fixed for a whole call from those of one run of its body."""

    def __init__(self, call: Call, body: Graph) -> None:
        values = [value for value in (*call.inputs, *body.captures()) if value is not None]
        sizes = {size for value in values for size in sizes_in(value.type)}
        sizes |= {x for value in values for x in value.content or () if isinstance(x, Dim)}
        sizes |= set(map(call.facts.resolve, sizes))
        self._symbols = {symbol for size in sizes for symbol in symbols_of(size)} - symbols_of(
            VARIES
        )

    def knows(self, size: Size) -> bool:
        return all(s.kind is Kind.INPUT or s in self._symbols for s in symbols_of(size))

    def view(self, type_: Type, given: dict[Dim, Size] | None = None) -> Type:
        """The type with the given symbols replaced, and `VARIES` for what is not fixed."""

        def fixed(size: Size) -> Size:
            size = _substituted(size, given) if given else size
            return size if self.knows(size) else VARIES

        return type_.map_sizes(fixed)


def _substituted(size: Size, given: dict[Dim, Size]) -> Size:
    symbols = symbols_of(size)
    if any(new is VARIES and as_symbol(old) in symbols for old, new in given.items()):
        return VARIES  # two of them must not cancel
    try:
        return substitute(size, given)
    except ZeroDivisionError:
        return VARIES  # that run would fail


def own_sizes(type_: Type) -> tuple[Size, ...]:
    """The sizes that one value has one of: a tensor's dims, or a sequence's length."""
    if isinstance(type_, SequenceType):
        return (VARIES if type_.length is None else type_.length,)
    return (type_.shape or ()) if isinstance(type_, TensorType) else ()


def _resumed(initial: Type, earlier: Type) -> Type:
    """The initial state, as open as the loop's state was found to be last time."""
    if isinstance(initial, TensorType) and isinstance(earlier, TensorType):
        return merge(initial, earlier, _STATE, lambda a, b: b if b is VARIES else a)
    return merge(initial, earlier, _STATE)


class Iteration:
    """Widens the types of a loop's state until they hold for every run of the body.

    The body takes `before`, the state, then `after`; its first outputs are the next state. With
    `keeps_shape`, a run in which the state changes shape fails.
    """

    def __init__(
        self,
        call: Call,
        body: Graph,
        initial: Sequence[Type],
        before: Sequence[Type] = (),
        after: Sequence[Type] = (),
        keeps_shape: bool = False,
    ) -> None:
        self._keeps_shape = keeps_shape
        self._call, self._body, self._initial = call, body, initial
        self._outside = Outside(call, body)
        first_faults: dict[Node, GraphError] | None = None
        kept = Proofs(typings=None if body.proofs.typings is None else [])
        with shared_effort() as effort, body.model.journal.transaction() as journal:
            earlier = effort.states.get(body, initial)
            state = [_resumed(*pair) for pair in zip(initial, earlier, strict=True)]
            while True:
                if effort.is_spent:
                    state = list(map(shapeless, state))
                effort.nodes += node_count(body)
                infer_graph(body, [*before, *map(self._with_length, state), *after])
                self._results = output_types(body)
                wider = list(map(self._widen, state, self._results))
                if wider == state:
                    break
                # What fails with the initial state is a fault, even if wider types hide it.
                first_faults = dict(body.faults) if first_faults is None else first_faults
                record_typing(kept, body)
                state = wider
                journal.undo()
            effort.states[body] = state
        body.proofs.typings, body.proofs.is_widened = kept.typings, state != list(initial)
        body.proofs.nodes |= kept.nodes
        for node, error in (first_faults or {}).items():
            body.set_fault(node, body.faults.get(node, error))
        self._state = state
        self._inner = [value.type for value in body.inputs[len(before) :][: len(state)]]
        # For each size of the state that changes: what it is at first, and after one more run.
        self._first: dict[Dim, Size] = {}
        self._next: dict[Dim, Size] = {}
        for types in zip(state, self._inner, initial, self._results, strict=False):
            for pattern, inner, first, following in zip(*map(own_sizes, types), strict=False):
                if pattern is VARIES and isinstance(inner, Dim):
                    self._first[inner], self._next[inner] = first, following

    def _with_length(self, type_: Type) -> Type:
        if isinstance(type_, SequenceType) and type_.length is None:
            return replace(type_, length=self._call.graph.model.symbols.invent("length"))
        return type_

    def _widen(self, state: Type, result: Type) -> Type:
        return merge(state, self._outside.view(result), _STATE, self._widen_size)

    def _widen_size(self, size: Size, following: Size) -> Size:
        if self._keeps_shape and equal(size, following) is not False:
            return size
        # The body may have proven that a size of the state has a plainer spelling.
        return size if following in (size, self._body.facts.resolve(size)) else VARIES

    def final_state(self, trips: Size) -> list[Type]:
        last = self._after(trips)

        def after(size: Size) -> Size:
            return size if self._outside.knows(size) else last.get(size, VARIES)

        final: list[Type] = []
        for state, inner, first, result in zip(
            self._state, self._inner, self._initial, self._results, strict=False
        ):
            if trips == 0 and first.constraint:
                type_ = first
            elif own_sizes(state):
                type_ = inner.map_sizes(after)
            else:
                type_ = self._outside.view(result) if lower(trips) > 0 else state
            final.append(type_ if isinstance(result, OptionalType) else unwrapped(type_))
        return final

    def _after(self, trips: Size) -> dict[Size, Size]:
        knows = self._outside.knows
        sizes: dict[Size, Size] = dict(self._stepped(trips).items())
        for inner, following in self._next.items():
            first = self._first[inner]
            if knows(following) and lower(trips) > 0:
                sizes[inner] = following
            elif knows(first) and knows(following - inner):
                sizes[inner] = first + trips * (following - inner)
        return sizes

    def _stepped(self, trips: Size) -> dict[Dim, Size]:
        if not isinstance(trips, int) or trips > _MOST_STEPS:
            return {}
        sizes = self._first
        for _ in range(trips):
            sizes = {inner: self._plain(size, sizes) for inner, size in self._next.items()}
        return sizes

    def _plain(self, size: Size, given: dict[Dim, Size]) -> Size:
        size = _substituted(size, given)
        is_short = self._outside.knows(size) and length(size) <= LONGEST_SIZE
        return size if is_short and lower(size) < 2**63 else VARIES

    def scanned(self) -> list[Type]:
        """The other results. They are stacked, so each run's must be shaped like the first's."""
        return [self._outside.view(t, self._first) for t in self._results[len(self._state) :]]
