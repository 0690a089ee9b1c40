"""Lowers a whole model: all of it, or none of it."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from onnx import defs

from graphwright._eager.workspace import DEFAULT_OPSET
from graphwright._errors import Refusal, SchemaError
from graphwright._inference import infer_model
from graphwright._inference.editing import editing, require_editable
from graphwright._ir import Function, Graph, Model, Node
from graphwright._ir.reachability import reachable
from graphwright._ir.rewiring import fits_constant_node
from graphwright._passes.lowering.engine import Goal, Legalizer
from graphwright._passes.lowering.report import Blocker, LoweringReport, blocker, refusal
from graphwright._passes.lowering.validation import is_faulty_call
from graphwright._passes.optimize import find_rule
from graphwright._passes.optimize.steps import Optimizer
from graphwright._rewrite import Options, Progress, Rule, apply_rules
from graphwright._rewrite.attempt import reason_of
from graphwright._rewrite.inlining import inline_functions
from graphwright._rewrite.sweeps import called_bodies
from graphwright._rewrite.worklist import nodes_in, roots_in
from graphwright._serde.ir_versions import follow_opsets

# The optimiser's rules that read no weights, and bring in no operator that was written out.
_TIDYING = (
    "share_shapes",
    "merge_duplicates",
    "remove_identity",
    "remove_same_shape",
    "remove_whole_slice",
    "remove_empty_pad",
    "remove_single_part",
    "remove_same_cast",
    "merge_casts",
    "merge_transposes",
    "remove_idle_transpose",
    "merge_views",
    "constant_reshape_target",
    "decided_where",
)


class _Blocked(Exception):
    """Undoes an attempt. Functions with these `bodies` might do if each call had its own copy."""

    def __init__(self, blockers: list[Blocker], bodies: set[Graph]) -> None:
        self.blockers, self.bodies = blockers, bodies


def convert_model(model: Model, opset: int, progress: Progress | None = None) -> LoweringReport:
    newest = defs.onnx_opset_version()
    if type(opset) is not int or not 1 <= opset <= newest:
        raise SchemaError(f"ai.onnx has opsets 1 to {newest}, not {opset!r}.")
    return lower_model(model, Goal(opset, progress=progress), f"convert to opset {opset}")


def lower_model(model: Model, goal: Goal, action: str) -> LoweringReport:
    """Raises a `LoweringError` that lists every blocker. `action` is for it: "lower to X"."""
    require_editable(model, action)
    source = model.opsets.get("")
    report = LoweringReport(source, goal.opset or source)
    with model.journal.transaction():
        if goal.lacks or any(root.opsets.get("") != goal.opset for root in roots_in(model)):
            _lower_with_inlining(model, goal, action, report)
        if goal.opset is not None and goal.opset != source:
            follow_opsets(model, may_fall=goal.opset < (source or 0))
    return report


def align_functions(model: Model) -> None:
    """Brings the functions to the main graph's opset, so that their nodes can move there."""
    opsets = {function.body.opsets.get("") for function in model.functions.values()} - {None}
    target = model.opsets.get("") or max(filter(None, opsets), default=None)
    if opsets - {target}:
        try:
            _attempt(model, Goal(target))
        except _Blocked as blocked:
            raise refusal(f"bring the functions to opset {target}", blocked.blockers) from None


def inline(
    model: Model, functions: set[Function], action: str, tolerant: bool = False
) -> list[str]:
    """Returns their names."""
    if functions:
        align_functions(model)
        with editing(model, action, keeps_meaning=True, tolerant=tolerant):
            inline_functions(model, functions)
    return sorted(function.name for function in functions)


def _lower_with_inlining(model: Model, goal: Goal, action: str, report: LoweringReport) -> None:
    first: list[Blocker] = []
    while True:
        try:
            legalizer = _attempt(model, goal)
            break
        except _Blocked as blocked:
            functions = _with_callers(model, blocked.bodies)
            first = first or blocked.blockers
            if not functions:
                raise refusal(action, _as_first_named(blocked.blockers, first)) from None
        report.inlined += inline(model, functions, action, tolerant=True)  # faults become blockers
    report.respelled, report.expanded = legalizer.respelled, legalizer.expanded


def _as_first_named(blockers: list[Blocker], first: list[Blocker]) -> list[Blocker]:
    """Inlining is about to be undone, so a copy is reported as the node of its function."""
    names = {(each.op_type, each.node) for each in first}

    def original(copy: Blocker) -> Blocker:
        parts = copy.node.split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        endings += [re.sub(r"(_\d+)+$", "", name) for name in endings]  # as it was made unique
        found = (name for name in endings if (copy.op_type, name) in names)
        return replace(copy, node=next(found, copy.node))

    return list(dict.fromkeys(map(original, blockers)))


def _with_callers(model: Model, bodies: Collection[Graph]) -> set[Function]:
    """The functions with these bodies and their callers, if the main graph reaches any."""
    callees = {root: called_bodies(root) for root in roots_in(model)}
    found = reachable(bodies, lambda body: (root for root in callees if body in callees[root]))
    return {f for f in model.functions.values() if f.body in found and model.graph in found}


def _attempt(model: Model, goal: Goal) -> Legalizer:
    with model.journal.transaction() as journal:
        originals, opsets = set(nodes_in(model)), [dict(root.opsets) for root in roots_in(model)]
        legalizer = apply_rules(model, lambda: _Conversion(model, goal))
        assert isinstance(legalizer, Legalizer)
        if not originals.issuperset(nodes_in(model)):
            rules = [find_rule(name) for name in _TIDYING]
            apply_rules(model, lambda: WithinGoal(model, rules, goal, originals))
        _require_writable_constants(model)
        if not legalizer.fired and opsets == [root.opsets for root in roots_in(model)]:
            journal.undo()  # of sizes that were only spelt or named anew
    return legalizer


def _require_writable_constants(model: Model) -> None:
    """A function's constants are saved as Constant nodes, which hold only floats before opset 9."""
    blocked = {
        user: f"in a function, a constant of type {value.type} needs opset 9"
        for function in model.functions.values()
        for value in function.body.initializers
        if not fits_constant_node(function.body, value.dtype)
        for user in value.users
    }
    _require_none(model, blocked)


class _Conversion(Legalizer):
    """Sets the opsets when the nodes are done, and has inference confirm every one."""

    def __init__(self, model: Model, goal: Goal) -> None:
        self._roots = roots_in(model)
        self._lent = [root for root in self._roots if "" not in root.opsets]
        for root in self._lent:
            opset = goal.opset or model.opsets.get("", DEFAULT_OPSET)
            model.journal.put(root.opsets, "", opset)
        super().__init__(model, goal)

    def run(self) -> None:
        model = self.space.model
        were_faulty = {node for graph in model.graphs() for node in graph.faults}
        super().run()
        _require_none(model, self.blocked, any(map(is_faulty_call, self.blocked)))
        for root in self._roots:
            if self.goal.opset is not None:
                model.journal.put(root.opsets, "", self.goal.opset)
            elif root in self._lent and all(n.domain for g in root.walk() for n in g.nodes):
                model.journal.drop(root.opsets, "")
        for function in model.functions.values():
            model.forget_fingerprint(function)
            model.journal.set(function, "operator", None)
        infer_model(model)
        faults = {n: e for g in model.graphs() if g.may_run for n, e in g.faults.items()}
        _require_none(model, {n: reason_of(e) for n, e in faults.items() if n not in were_faulty})


def _require_none(model: Model, blocked: dict[Node, str], is_damaged: bool = False) -> None:
    if not blocked:
        return
    bodies = {node.graph.root for node in blocked if node.graph} - {model.graph}
    bodies.update(function.body for function in map(model.function_of, blocked) if function)
    if is_damaged:
        bodies.clear()  # inlining would hide the fault, or guess what was meant
    raise _Blocked([blocker(node, reason) for node, reason in blocked.items()], bodies)


class WithinGoal(Optimizer):
    """The optimizer, on all nodes but the `spared`. It brings in nothing that the goal lacks."""

    keeps_loose_ends = True

    def __init__(
        self, model: Model, rules: Sequence[Rule], goal: Goal, spared: Collection[Node] = ()
    ) -> None:
        super().__init__(model, Options(rules), ())
        self._goal, self._spared = goal, spared

    def may_visit(self, node: Node) -> bool:
        return node not in self._spared and super().may_visit(node)

    def check_replacement(self, rule: Rule, matched: Sequence[Node], new: Sequence[Node]) -> None:
        if self._spared:  # tidying keeps to onnxruntime's kernels, which a target's rules need not
            super().check_replacement(rule, matched, new)
        for node in new:
            if self._goal.lacks and (objection := self._goal.lacks(node)):
                raise Refusal(objection)
