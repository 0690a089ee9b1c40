"""Legalization: legalizes each node for the target, recursively."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product, zip_longest
from operator import matmul
from typing import Any

import graphwright.op as op
from graphwright._eager.node import view
from graphwright._eager.numpy.terms import is_misread
from graphwright._eager.subgraphs.loop_types import without_symbols
from graphwright._eager.subgraphs.traces import as_value
from graphwright._errors import GraphError, Refusal
from graphwright._inference.declared import disproves
from graphwright._inference.randomness import determinism_of
from graphwright._ir import UNKNOWN, Array, AttributeRef, DataType, Model, Node, SparseTensor, Value
from graphwright._ir.dtypes import FLOAT, FLOATS
from graphwright._passes.lowering.definitions import expand_definition, has_definition
from graphwright._passes.lowering.registry import Lowering, lowerings_of
from graphwright._passes.lowering.space import NEWEST, LoweringSpace
from graphwright._passes.lowering.validation import is_faulty_call, validated
from graphwright._passes.lowering.versions import Step, Transition, route, version_at
from graphwright._passes.lowering.widening import expanded, retyped, widenings
from graphwright._passes.optimize import find_rule
from graphwright._passes.optimize.folding import fold, known_tensor, reads_only_constants
from graphwright._rewrite import Declined, Driver, Options, Progress, Rule
from graphwright._rewrite.attempt import newest, reason_of
from graphwright._rewrite.editor import inherit
from graphwright._rewrite.guards import has_edges, private_attributes
from graphwright._rewrite.patterns import matches
from graphwright._rewrite.worklist import nested_nodes
from graphwright._schemas import Signature

_WOULD_TAKE = "it would take "
_DEEPEST = 12  # replacements within replacements
_LAYER_NORMALIZATION = 17  # onnxruntime writes the operator into earlier opsets too
_LARGEST_FOLD = 1 << 20  # bytes, for a node that has no other form
_MOST_GROWTH = 1 << 10  # the same, for a new node
_LARGEST_READ = 1 << 16  # by a fold: weights stay where they are
# The optimizer's rules that are tried on a new node at once: it may have no legal form.
_CLEAN_UP = ("remove_identity", "remove_same_cast", "inline_known_branch")


@dataclass(frozen=True)
class Goal:
    """`lacks` sees each node as the opset spells it, and says why it cannot stay, or ""."""

    opset: int | None = None  # None keeps the model's
    lacks: Callable[[Node], str] | None = None
    ways: Sequence[Lowering] = ()  # for any operator, before its own
    progress: Progress | None = None


class Legalizer(Driver):
    """Leaves the graphs' opsets as they were: when it is done, its caller sets them."""

    most_rounds = 1  # no graph can be inferred while its nodes are of several opsets
    keeps_loose_ends = True
    space: LoweringSpace

    def __init__(self, model: Model, goal: Goal) -> None:
        super().__init__(model, Options(self.steps, progress=goal.progress))
        self.space, self.goal = LoweringSpace(model.graph), goal
        self.blocked: dict[Node, str] = {}
        self.respelled: Counter[str] = Counter()
        self.expanded: Counter[str] = Counter()
        self.waiting = {node: g.opsets[""] for g in model.graphs() for node in g.nodes}
        self.space.opsets.update(self.waiting)
        self._has_transposed = False
        self._clean_up = [find_rule(name) for name in _CLEAN_UP]

    def may_visit(self, node: Node) -> bool:
        if node.graph is not self.space.graph:
            self.space.literals.clear()  # runtimes infer shapes only from a body's own constants
        return node in self.waiting

    def take(self, node: Node) -> bool:
        """For a node of the model as it came. Returns whether it has changed."""
        source = self.waiting.pop(node)
        self.space.target = self.goal.opset or source
        if node.op_type == "LayerNormalization" and not node.domain:
            self.space.opsets[node] = max(source, _LAYER_NORMALIZATION)
        name = f"{node.domain}.{node.op_type}" if node.domain else node.op_type
        before = list(node.inputs), node.attributes
        try:
            is_moved = source != self.space.target and not self._is_foreign(node)
            if not (is_moved or is_faulty_call(node) or self._objection(node)):
                return False
            with validated(self.space, node):
                self._legalize(node, ())
        except (Refusal, GraphError) as error:
            self.blocked[node] = reason_of(error)
            return False
        finally:
            sharpened = self.editor.sharpened
            sharpened.difference_update([each for each in sharpened if each not in self.waiting])
        if node.graph is None:
            self.expanded[name] += 1
        elif before == (node.inputs, node.attributes):
            return False
        elif name != "Constant":
            self.respelled[name] += 1
        return True

    steps = (Rule(take),)

    def _is_foreign(self, node: Node) -> bool:
        """Whether the standard opset has no bearing on it."""
        return bool(node.domain) or self.space.model.function_of(node) is not None

    def _is_misread(self, node: Node) -> bool:
        """A product with a vector may have been given a Transpose, which a holder's `@` guards."""
        is_product = (node.domain, node.op_type) == ("", "MatMul")
        return self._has_transposed and is_product and is_misread(*node.inputs)

    def _objection(self, node: Node) -> str:
        if self._is_misread(node):
            return "onnxruntime would leave out the Transpose in front of it"
        if self.goal.lacks is None or self.space.model.function_of(node) is not None:
            return ""
        with self.space.reading(self.space.target):
            return self.goal.lacks(node)

    def _legalize(self, node: Node, within: tuple[str, ...]) -> None:
        """Succeeds, or raises and changes nothing. `within` has the operators that led to it."""
        space = self.space
        try:
            with space.transaction():
                return self._respell(node, within)
        except (Refusal, GraphError) as error:
            reasons = [reason_of(error)]
        if within.count(node.op_type) < 2 and len(within) < _DEEPEST:
            for way in self._ways(node, (*within, node.op_type)):
                try:
                    with space.transaction() as journal:
                        if way():
                            return None
                        journal.undo()
                except (Refusal, GraphError) as error:
                    reasons.append(reason_of(error))
        first, *others = reasons[:2]
        raise Refusal(", and ".join([first, *(each for each in others if each not in first)]))

    def _ways(self, node: Node, within: tuple[str, ...]) -> Iterator[Callable[[], bool]]:
        space = self.space
        signature = None if node.domain else version_at(node.op_type, space.opsets[node])
        early: list[Callable[[], bool]] = []  # float32 for a half is better than other operators
        late: list[Callable[[], bool]] = []
        if signature is not None and version_at(node.op_type, space.target) is not None:
            is_float = any(v and v.dtype in FLOATS for v in node.inputs)
            for variable, wide in widenings(node, signature):
                way = partial(self._widen, node, within, variable, wide)
                (early if is_float and wide is FLOAT else late).append(way)
        if self._is_misread(node):
            yield partial(self._expand, node, within, partial(matmul, *view(space, node).inputs))
        yield from early
        for lowering in self.goal.ways:
            yield partial(self._expand, node, within, partial(lowering, view(space, node)))
        for lowering in lowerings_of(node.domain, node.op_type):
            yield partial(self._expand, node, within, partial(expanded, lowering, space, node))
        yield from late
        if signature is None:
            return
        if has_definition(version_at(node.op_type, NEWEST)):
            define = partial(expanded, expand_definition, space, node)
            yield partial(self._expand, node, within, define)
        yield partial(self._fold, node, within)

    def _expand(self, node: Node, within: tuple[str, ...], build: Callable[[], Any]) -> bool:
        for name, setting in node.attributes.items():
            if isinstance(setting, AttributeRef):
                raise Refusal(f"its {name} comes from its function's caller")
        is_standard = not node.domain and version_at(node.op_type, self.space.opsets[node])
        if is_standard and self._move(node, NEWEST, within):
            return True
        return self._replace(node, *self._build(node, build), within)

    def _widen(self, node: Node, within: tuple[str, ...], variable: str, wide: DataType) -> bool:
        with suppress(Refusal, GraphError):  # the first reason says more than why this failed too
            build = partial(retyped, self.space, node, [variable], partial(op.Cast, to=wide))
            (wider, results), made = self._build(node, build)
            return self._replace(node, results, made, within, only_respelled=wider)
        return False

    def _fold(self, node: Node, within: tuple[str, ...]) -> bool:
        with self.space.reading(self.space.opsets[node]):
            results = _folded(node, _LARGEST_FOLD)
        return self._replace(node, results, [], within)

    def _respell(self, node: Node, within: tuple[str, ...]) -> None:
        if not self._is_foreign(node):
            source, target = self.space.opsets[node], self.space.target
            if self._move(node, target, within):
                return
            signature = version_at(node.op_type, target)
            if signature is not None and signature is not version_at(node.op_type, source):
                _check(node, signature, target)
        if objection := self._objection(node):
            raise Refusal(objection)

    def _move(self, node: Node, opset: int, within: tuple[str, ...]) -> bool:
        """Steps the node to that opset. Returns whether a step has replaced it instead."""
        for step in route(node.op_type, self.space.opsets[node], opset):
            if self._step(node, step, (*within, f"{node.op_type}-{step.here.since}")):
                return True
        self.space.set_opset(node, opset)
        return False

    def _step(self, node: Node, step: Step, within: tuple[str, ...]) -> bool:
        site = Transition(
            self.space, node, step, [self._is_needed(value) for value in node.outputs]
        )
        made: list[Node] = []
        if step.rule is not None:
            if len(within) > 2 * _DEEPEST:
                raise Refusal("its rules keep repeating one another")
            results, made = self._build(node, partial(step.rule, site))
            if self._replace(node, results, made, within):
                return True
        site.fit()
        dropped = list(node.inputs)
        inputs = [None if given is None else as_value(self.space, given) for given in site.inputs]
        if inputs != dropped:
            node.set_inputs(inputs)
        if site.attributes != node.attributes:
            known = [(value, value.tensor) for value in node.outputs if value and value.tensor]
            node.set_attributes(site.attributes)
            for value, tensor in known:  # a Constant's, which later nodes may need as an attribute
                value.set_tensor(tensor)
        if len(site.outputs) != len(node.outputs):
            node.set_outputs(node.outputs[: len(site.outputs)])
        self.editor.erase_values(value for value in dropped if value not in inputs)
        self._follow(made, within)
        return False

    def _is_needed(self, value: Value | None) -> bool:
        return value is not None and (bool(value.uses) or self.editor.must_stay(value))

    def _build(
        self, node: Node, build: Callable[[], Any], opset: int = NEWEST
    ) -> tuple[Any, list[Node]]:
        """A rule's results, and the nodes of that opset which it has made, in the node's place."""
        nodes = self.space.graph.nodes
        known = len(nodes)
        with self.space.reading(opset):
            results = build()
        self._place(node, made := newest(nodes, known), opset)
        return results, made

    def _place(self, node: Node, made: Sequence[Node], opset: int) -> None:
        added = list(nested_nodes(made))
        inherit(node, added, private_attributes(node))
        for each in added:
            self._has_transposed |= each.op_type == "Transpose"
            if each not in self.space.opsets:
                self.space.set_opset(each, opset)
            for value in each.inputs:
                source = value and value.producer
                if source and source.graph is node.graph and source.position > node.position:
                    raise Refusal("its replacement reads a value that comes later")
        for each in made:
            for earlier in node.after:
                each.run_after(earlier)

    def _replace(
        self,
        node: Node,
        results: Any,
        made: list[Node],
        within: tuple[str, ...],
        only_respelled: Node | None = None,
    ) -> bool:
        """Commits what `_build` has given, unless that is None."""
        if results is None:
            return False
        space, editor = self.space, self.editor
        results = results if isinstance(results, tuple | list) else (results,)
        pairs: dict[Value, Value] = {}
        for slot, (old, given) in enumerate(zip_longest(node.outputs, results)):
            if old is None or not self._is_needed(old):
                continue
            if given is None:
                raise Refusal(f"its output {slot} cannot be computed without it")
            pairs[old] = new = as_value(space, given)
            if old.type is UNKNOWN:
                old.set_type(new.type, new.content)
                editor.sharpened.update(old.users)
            if not node.bodies and disproves(without_symbols(new.type), without_symbols(old.type)):
                raise Refusal(f"its replacement would give {new.type}, not {old.type}")

        def can_bear(new: Value) -> bool:
            is_free = not has_edges(node) and editor.can_rename(new, space.graph)
            return new.tensor is None and (is_free or new.producer in made)

        made += self._build(node, partial(editor.add_name_bearers, space, pairs, can_bear))[1]
        later = list(node.before or ())
        node.drop_edges()
        editor.commit(node, pairs, made)
        for successor, each in product(later, made):
            if each.graph is not None:
                successor.run_after(each)
        self._follow(made, within, only_respelled)
        return True

    def _follow(
        self, made: Sequence[Node], within: tuple[str, ...], only_respelled: Node | None = None
    ) -> None:
        """Legalizes new nodes too, but for those that turn out to be idle."""
        space, graph = self.space, self.space.graph
        self.editor.erase(made)
        for node in made:
            if node.graph is None:
                continue
            if node is only_respelled:
                self._respell(node, within)
                continue
            simplify = partial(self._simplified, node)
            if self._replace(node, *self._build(node, simplify, space.opsets[node]), within):
                continue
            try:
                for body in node.bodies:
                    space.graph = body
                    self._follow(list(body.nodes), within)
            finally:
                space.graph = graph
            try:
                self._legalize(node, within)
            except Refusal as refusal:
                # The last link of a chain says what is really missing.
                _, is_chain, last = str(refusal).rpartition(_WOULD_TAKE)
                needed = last if is_chain else f"{node.op_type} ({refusal})"
                raise Refusal(_WOULD_TAKE + needed) from None

    def _simplified(self, node: Node) -> Any:
        """What gives a new node's outputs without it. The model's own are the optimizer's."""
        self.sharpen(node)
        if node.domain or (node.op_type == "Identity" and self.editor.keeps_name(node.output)):
            return None
        for rule in self._clean_up:
            for match in matches(rule._patterns, node):
                results = rule._call(self.space, node, match)
                if results is not None and not isinstance(results, Declined):
                    return results
        if len(node.outputs) == 1 and (tensor := known_tensor(node.output)) is not None:
            return tensor.numpy()
        return _folded(node, _MOST_GROWTH)


def _folded(node: Node, allowance: int) -> list[Array | None] | None:
    """The outputs of a node that reads only small constants, if they can be computed."""
    if node.op_type == "Constant":
        tensor = node.output.tensor
        return None if tensor is None or isinstance(tensor, SparseTensor) else [tensor.numpy()]
    if node.bodies or determinism_of(node) or not reads_only_constants(node):
        return None
    if all(v.tensor.nbytes <= _LARGEST_READ for v in node.inputs if v and v.tensor):
        with suppress(Refusal):
            return [None if t is None else t.numpy() for t in fold(node, allowance, ())]
    return None


def _check(node: Node, signature: Signature, opset: int) -> None:
    try:
        types = [value and value.type for value in node.inputs]
        signature.check_call(types, node.attributes, len(node.outputs))
        for slot, value in enumerate(node.outputs):
            if value is not None:
                signature.check_output(slot, value.type)
    except GraphError as error:
        raise Refusal(f"at opset {opset} it {reason_of(error)}") from None
