"""Value numbering: equal computations get equal numbers, and so share their invented symbols."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from graphwright._inference.keys import node_key
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._ir import Graph, Value


class Numbering:
    """Holds only what some result with an invented symbol has been computed from."""

    def __init__(self, root: Graph) -> None:
        self._journal = root.model.journal
        self._numbers: dict[Value, Hashable] = {}
        self._keys: dict[Value, Hashable] = {}  # how each is computed, from what
        self._first: dict[Hashable, Value] = {}  # by key
        self._twins: dict[Value, None] = {}  # those that share their number

    @classmethod
    def of(cls, graph: Graph) -> Numbering:
        root = graph.root
        if root.proofs.numbering is None:
            root.proofs.numbering = cls(root)
        numbering: Numbering = root.proofs.numbering
        return numbering

    def __contains__(self, value: Value | None) -> bool:
        return value in self._numbers

    def numbers(self, values: Sequence[Value | None]) -> tuple[Hashable, ...]:
        """Equal for two lists of values only if they hold the same data on every run."""
        known = self._numbers
        pending = [value for value in values if value is not None]
        while pending:
            value = pending[-1]
            if value in known:
                pending.pop()
                continue
            operands = _operands(value)
            if unnumbered := [v for v in operands or () if v is not None and v not in known]:
                pending.extend(unnumbered)
            else:
                self._enter(value, operands)
        return tuple([self._number(value) for value in values])

    def _number(self, value: Value | None) -> Hashable:
        if value is not None and value.tensor is not None and value.content is not None:
            return value.type, value.content
        return value and self._numbers[value]

    def _enter(self, value: Value, operands: list[Value | None] | None) -> None:
        put, first = self._journal.put, value
        if operands is not None:
            node = value.producer
            assert node is not None
            key = node_key(node, tuple(map(self._number, operands))), node.outputs.index(value)
            put(self._keys, value, key)
            if (first := self._first.get(key, value)) is value:
                put(self._first, key, value)
            else:
                put(self._twins, value, None)
                put(self._twins, first, None)
        put(self._numbers, value, first)

    def follow_constant(self, value: Value) -> None:
        """For a constant that holds other data now."""
        if value in self._numbers:
            self._journal.put(self._numbers, value, object())

    def follow(self, value: Value) -> bool:
        """For a value that is computed otherwise now. False if it has lost or gained a twin."""
        if value not in self._numbers or value.tensor is not None:
            return True
        if value in self._twins:
            return False
        self._journal.drop(self._first, self._keys.get(value))
        self._journal.drop(self._keys, value)
        operands = _operands(value)
        self.numbers(operands or ())
        self._enter(value, operands)
        return value not in self._twins


def _operands(value: Value) -> list[Value | None] | None:
    """None for a value that is like no other."""
    node = value.producer
    if node is None or node.graph is None or value.tensor is not None or node.bodies:
        return None
    if (
        node.graph.model.function_of(node) is not None
        or determinism_of(node) is not Determinism.DETERMINISTIC
    ):
        return None
    return node.inputs
