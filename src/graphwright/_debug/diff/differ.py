"""Lists what differs between the paired parts of two models, and what has no pair."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

from graphwright._collector import collector_paused
from graphwright._debug.diff.changes import (
    Change,
    Diff,
    setting_change,
    setting_text,
    tensor_change,
)
from graphwright._debug.diff.hashes import Labels, called, trimmed
from graphwright._debug.diff.matching import Matching, Spread
from graphwright._errors import counted, some_of
from graphwright._inference.keys import TensorKey, defaults_of, setting_key
from graphwright._ir import Function, Graph, Model, Node, Value
from graphwright._ir.graph import graphs_in
from graphwright._ir.order import successors

Item = TypeVar("Item")


@collector_paused()
def diff_models(old: Model, new: Model) -> Diff:
    return Diff(tuple(_Differ(old, new).changes()))


def _aligned(
    old: Sequence[Item], new: Sequence[Item], *keys: Callable[[int, Item], Hashable]
) -> list[tuple[Item | None, Item | None]]:
    """Pairs by the first key, what is left by the next, and so on. A key is given the place too."""
    partners: dict[int, int] = {}  # by the new one's place
    for key in keys:
        taken = set(partners.values())
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for slot, item in enumerate(old):
            if slot not in taken:
                free[key(slot, item)].append(slot)
        for slot, item in enumerate(new):
            if slot not in partners and (places := free.get(key(slot, item))):
                partners[slot] = places.popleft()
    taken = set(partners.values())
    gone = [(item, None) for slot, item in enumerate(old) if slot not in taken]
    kept = [(old[partners[s]] if s in partners else None, item) for s, item in enumerate(new)]
    return [*gone, *kept]


class _Differ:
    def __init__(self, old: Model, new: Model) -> None:
        self._old, self._new, self.labels = old, new, Labels()
        self.functions: dict[tuple[Function, Function], bool] = {}  # and whether they are compared
        self.weights: dict[tuple[Value, Value], bool] = {}  # and whether they are equal

    def changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        if old.ir_version and new.ir_version and old.ir_version != new.ir_version:
            text = f"IR version: {old.ir_version} -> {new.ir_version}"
            yield Change("changed", "model", "ir_version", text)
        yield from self._entries("opset", _opsets(old.graph), _opsets(new.graph))
        before, after = (model.notes.metadata if model.notes else {} for model in (old, new))
        yield from self._entries("metadata", before, after)
        yield from _GraphDiffer(self, Matching(), old.graph, new.graph, "").changes()
        yield from self._functions()
        yield from self._storage()

    def _entries(
        self, what: str, old: Mapping[str, Any], new: Mapping[str, Any], place: str = ""
    ) -> Iterator[Change]:
        for key in {**old, **new}:
            if key not in old or key not in new:
                action, setting = ("added", new[key]) if key in new else ("removed", old[key])
                text = setting_text(setting)
            elif self.labels.of_setting(old[key]) != self.labels.of_setting(new[key]):
                action, text = "changed", setting_change(old[key], new[key])
            else:
                continue
            yield Change(
                action, "function" if place else "model", key, f"{what} {key}: {text}", place
            )

    def _functions(self) -> Iterator[Change]:
        """They are paired by their calls, or else by their names, or else by their bodies."""
        yield from self._pending_functions()
        paired = {function for pair in self.functions for function in pair}
        old, new = (
            [f for f in m.functions.values() if f not in paired] for m in (self._old, self._new)
        )
        for a, b in _aligned(
            old, new, lambda _, f: f.key, lambda _, f: self.labels.of_graph(f.body)
        ):
            if a and b:
                self.functions[a, b] = False
            elif lone := a or b:
                text = f"function {lone.name!r}, of {counted(len(lone.body.nodes), 'node')}"
                yield Change("added" if b else "removed", "function", lone.name, text)
        yield from self._pending_functions()

    def _pending_functions(self) -> Iterator[Change]:
        while pairs := [pair for pair, is_done in self.functions.items() if not is_done]:
            for old, new in pairs:
                self.functions[old, new] = True
                place = f"function {new.name!r}"
                yield from self._entries("attribute", old.attributes, new.attributes, place)
                opsets = _opsets(old.body), _opsets(new.body)
                if opsets != (_opsets(self._old.graph), _opsets(self._new.graph)):
                    yield from self._entries("opset", *opsets, place)
                yield from _GraphDiffer(self, Matching(), old.body, new.body, place).changes()

    def _storage(self) -> Iterator[Change]:
        """Of the constants that have stayed the same."""
        sides = zip(*(pair for pair, is_equal in self.weights.items() if is_equal), strict=True)
        counts = [Counter(map(_is_saved_as_initializer, set(side))) for side in sides]
        if counts and counts[0] != counts[1]:
            texts = [f"{c[True]} initializers and {c[False]} Constant nodes" for c in counts]
            yield Change("changed", "model", "constants", f"equal constants: {' -> '.join(texts)}")


def _is_saved_as_initializer(value: Value) -> bool:
    """A function has none."""
    graph = value.graph
    return not value.producer and bool(graph and (graph.parent or graph is graph.model.graph))


class _GraphDiffer:
    def __init__(
        self, differ: _Differ, matching: Matching, old: Graph, new: Graph, place: str
    ) -> None:
        self._differ, self._labels, self._matching = differ, differ.labels, matching
        self._old, self._new, self._place = old, new, place

    def _change(self, action: str, kind: str, name: str, text: str) -> Change:
        return Change(action, kind, name, text, self._place)

    def changes(self) -> Iterator[Change]:
        old, new, matching = self._old, self._new, self._matching
        inputs, outputs = self._ends(old.inputs, new.inputs), self._ends(old.outputs, new.outputs)
        for a, b in inputs:
            if a and b:
                matching.pair_values(a, b)
        sides = self._labels.hashes(old), self._labels.hashes(new)
        Spread(matching, *sides).run([(a, b) for a, b in outputs if a and b])
        yield from self._interface("input", inputs, old.inputs)
        yield from self._interface("output", outputs, old.outputs)
        for node in sides[0].nodes:
            if node not in matching.nodes:
                yield self._lone("removed", node)
        for node in sides[1].nodes:
            if node in matching.nodes:
                yield from self._nodes(matching.nodes[node], node)
            else:
                yield self._lone("added", node)
        yield from self._unread_weights()

    def _ends(self, old: list[Value], new: list[Value]) -> list[tuple[Value | None, Value | None]]:
        """Only the main graph's have names that matter."""
        if self._place:
            return _aligned(old, new, lambda slot, _: slot)
        return _aligned(old, new, lambda _, v: v.name, lambda slot, v: (slot, _type_text(v)))

    def _interface(
        self, kind: str, pairs: list[tuple[Value | None, Value | None]], earlier: list[Value]
    ) -> Iterator[Change]:
        for old, new in pairs:
            if old is None or new is None:
                for lone in filter(None, [old, new]):
                    text = f"{kind} {lone.name!r}: {_type_text(lone)}"
                    yield self._change("added" if new else "removed", kind, lone.name, text)
                continue
            words = []
            if not self._place:
                words += [f"renamed from {old.name!r}"] * (old.name != new.name)
                types = _type_text(old), _type_text(new)
                words += [" -> ".join(types)] * (types[0] != types[1])
            if kind == "output":
                if self._is_rewired(old, new):
                    words.append(f"made from {_source(new)}, not {_source(old)}")
                yield from self._weight(old, new, "an output")
            else:
                defaults = self._old.initializers.get(old), self._new.initializers.get(new)
                if len(set(map(self._labels.of_setting, defaults))) > 1:
                    words.append(f"default {setting_change(*defaults)}")
            if words:
                text = f"{kind} {new.name!r}: {'; '.join(words)}"
                yield self._change("changed", kind, new.name, text)
        kept = [old for old, new in pairs if old and new]
        if (members := set(kept)) and kept != [value for value in earlier if value in members]:
            order = some_of([new.name for old, new in pairs if old and new], 8)
            yield self._change("changed", kind, "", f"the {kind}s have another order: {order}")

    def _is_rewired(self, old: Value, new: Value) -> bool:
        """A node that is added or removed is one change, with its edges."""
        if old.tensor is not None and new.tensor is not None:
            return False
        makers = [value.producer for value in (old, new) if value.tensor is None]
        if any(node and node not in self._matching.nodes for node in makers):
            return False
        return not self._matching.correspond(old, new)

    def _lone(self, action: str, node: Node) -> Change:
        operands = some_of([value.name for value in node.inputs if value is not None])
        readers = some_of([later.handle for later in dict.fromkeys(successors(node))], 3)
        text = node.label + f", on {operands}" * bool(operands) + f", for {readers}" * bool(readers)
        return self._change(action, "node", node.handle, text)

    def _nodes(self, old: Node, new: Node) -> Iterator[Change]:
        is_same_operator = self._pair_operators(old, new)
        words = [f"{_operator(old)} -> {_operator(new)}"] * (not is_same_operator)
        before, after = old.attributes, new.attributes
        # Another operator's defaults would say nothing, and a function's are compared with it.
        if is_same_operator and not called(old):
            before, after = {**defaults_of(old), **before}, {**defaults_of(new), **after}
        bodies = []
        for key in sorted({*before, *after}):
            a, b = before.get(key), after.get(key)
            if graphs_in(a) and len(graphs_in(a)) == len(graphs_in(b)):
                bodies += [(key, *pair) for pair in zip(graphs_in(a), graphs_in(b), strict=True)]
            elif self._labels.of_setting(a) != self._labels.of_setting(b):
                words.append(f"{key} {setting_change(a, b)}")
        operands = list(zip_longest(old.inputs, new.inputs))
        for slot, (a, b) in enumerate(operands):
            if self._is_rewired(a, b) if a and b else a is not b:
                words.append(f"input {slot} {_name_of(a)} -> {_name_of(b)}")
        made = [[slot for slot, v in enumerate(trimmed(n.outputs)) if v] for n in (old, new)]
        words += [f"outputs {made[0]} -> {made[1]}"] * (made[0] != made[1])
        if {self._matching.nodes.get(node, node) for node in old.after} != set(new.after):
            words.append(f"runs after {some_of([n.handle for n in new.after]) or 'no node'}")
        if words:
            yield self._change("changed", "node", new.handle, f"{new.label}: {'; '.join(words)}")
        for a, b in operands:
            yield from self._weight(a, b, f"the {new.label}")
        for key, a, b in bodies:
            place = f"{key} of {new.handle!r}" + f" in {self._place}" * bool(self._place)
            yield from _GraphDiffer(self._differ, self._matching, a, b, place).changes()

    def _pair_operators(self, old: Node, new: Node) -> bool:
        """A function may have been renamed or changed; or else another one is called."""
        a, b = called(old), called(new)
        if a is None or b is None:
            return a is b and _operator(old) == _operator(new)
        is_other = a.key in b.body.model.functions or b.key in a.body.model.functions
        if a.key != b.key and is_other and len({self._labels.of_graph(f.body) for f in (a, b)}) > 1:
            return False
        self._differ.functions.setdefault((a, b), False)
        return True

    def _weight(self, old: Value | None, new: Value | None, owner: str) -> Iterator[Change]:
        """Once, however many nodes read it."""
        if not (old and new and old.tensor and new.tensor) or (old, new) in self._differ.weights:
            return
        is_equal = self._differ.weights[old, new] = TensorKey(old.tensor) == TensorKey(new.tensor)
        if not is_equal:
            text = f"weight {new.name!r} of {owner}: {tensor_change(old.tensor, new.tensor)}"
            yield self._change("changed", "weight", new.name, text)

    def _unread_weights(self) -> Iterator[Change]:
        old, new = _unread(self._old), _unread(self._new)
        for a, b in _aligned(old, new, lambda _, v: setting_key(v.tensor), lambda _, v: v.name):
            yield from self._weight(a, b, "no node")
            for lone in filter(None, [a, b]) if a is None or b is None else ():
                text = f"weight {lone.name!r} that no node reads: {lone.type}"
                yield self._change("added" if b else "removed", "weight", lone.name, text)


def _unread(graph: Graph) -> list[Value]:
    return [v for v in graph.values.values() if v.tensor and not v.uses and not v.is_output]


def _opsets(graph: Graph) -> dict[str, int]:
    return {domain or "ai.onnx": version for domain, version in graph.opsets.items()}


def _type_text(value: Value) -> str:
    return str((value.notes and value.notes.declared) or value.type)


def _name_of(value: Value | None) -> str:
    return "none" if value is None else repr(value.name)


def _source(value: Value) -> str:
    return f"the {value.producer.label}" if value.producer else repr(value.name)


def _operator(node: Node) -> str:
    return ".".join(filter(None, [node.domain, node.op_type, node.overload]))
