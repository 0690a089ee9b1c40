"""`lower` and `check --target`: a model against a target, and made to fit it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from graphwright._eager import TensorHolder
from graphwright._eager.node import Node as NodeView
from graphwright._errors import GraphError
from graphwright._inference.operators import operator_of
from graphwright._ir import Function, Model, Node
from graphwright._ir.copies import copy_model
from graphwright._passes.lowering import Goal, LoweringError, LoweringReport, lower_model
from graphwright._passes.lowering.conversion import WithinGoal, inline
from graphwright._passes.lowering.report import Blocker, blocker, counted, refusal
from graphwright._passes.targets.forms import type_of
from graphwright._passes.targets.narrowing import Narrower
from graphwright._passes.targets.reading import exclusions, workarounds
from graphwright._passes.targets.target import Exclusions, Target, nearest
from graphwright._rewrite import Progress, Rule, apply_rules
from graphwright._rewrite.worklist import nodes_in, roots_in
from graphwright._schemas import history
from graphwright._serde import Skeleton
from graphwright._serde.ir_versions import follow_opsets, newest_opset

_NEW_AXIS = ("OneHot", "ConcatFromSequence")  # it counts in the result
_INT64 = "int64"  # among the names of operators


def lower(
    model: Model, without: Iterable[str], target: Target | None, progress: Progress | None = None
) -> LoweringReport:
    """For the frame of a pass, whose transaction it needs."""
    names = set(without)
    if target is None and not names:
        raise GraphError("There is nothing to lower: name a target, or operators to do without.")
    excluded = exclusions(names - {_INT64}, [_INT64, *_names_in(model)])
    action = f"lower to {target.name}" if target else f"do without {', '.join(sorted(names))}"
    if target is not None:
        model.journal.set(model, "is_for_onnxruntime", target.name == "onnxruntime")
    target = target or Target()
    narrower = Narrower(target, is_eager=_INT64 in names)
    originals, ir_version = nodes_in(model), model.ir_version
    late: dict[Node, str] = {}

    def lacks(node: Node) -> str:
        objection = excluded.objection(node) or next(target.objections(node), "")
        return objection or late.get(node) or narrower.objection(node)

    inlined = inline(model, _unwanted_functions(model, target, excluded), action)
    spellings = [partial(_respell, target, flag) for flag in (False, True)]
    goal = Goal(_opset_for(model, target), lacks, [narrower.narrow, *spellings], progress)
    report = _lower_at_any_opset(model, target, goal, action)
    # A form depends on the node's neighbours, and on declared sizes, which a pass does not see.
    late.update(_objections(model, target))
    if late:
        report.expanded += lower_model(model, replace(goal, opset=None), action).expanded
        if blockers := [blocker(*pair) for pair in _objections(model, target)]:
            raise refusal(action, blockers)
    rewritten = _work_around(model, target.rules, goal)
    _fit_imports(model, target, excluded)
    _fit_ir_version(model, target)
    if lines := [*_beyond_ir_version(model, target), *_beyond_interface(model, target)]:
        raise LoweringError("\n  ".join([f"Cannot {action}. Nothing was changed.", *lines]))
    if not target.inner_shapes:
        model.journal.set(model, "hides_shapes", True)
    report.inlined += inlined
    report.narrowed = Counter(
        n.op_type for n in originals if n in narrower.narrowed and not n.graph
    )
    report.narrowed &= report.expanded
    report.expanded -= report.narrowed
    left = Counter(node.op_type for node in nodes_in(model) if narrower.wanted(node))
    remarks = [
        rewritten and f"Rules of the target: {counted(rewritten)}",
        left and f"Still int64, for lack of a bound on a size or an input: {counted(left)}",
        ir_version != model.ir_version and f"IR version {ir_version} to {model.ir_version}",
    ]
    report.remarks = [text for text in remarks if text]
    return report


def shortfalls(model: Model, target: Target) -> tuple[list[str], list[Blocker]]:
    """What the target lacks of the model as a whole, and of its nodes."""
    lines = [*_beyond_ir_version(model, target), *_beyond_interface(model, target)]
    for domain, version in sorted(
        {pair for root in roots_in(model) for pair in root.opsets.items()}
    ):
        if (versions := (target.opsets or {}).get(domain)) and version not in versions:
            lines.append(
                f"The model has opset {version} of {domain or 'ai.onnx'}, and {target.name} takes "
                f"{versions[0]} to {versions[-1]}."
            )
    if model.functions:
        if not target.functions:
            lines.append(f"The model has local functions, which {target.name} lacks.")
        model = copy_model(model)  # the types in a function differ from call to call
        inline(model, set(model.functions.values()), "check the model's functions")
    blockers = [blocker(*pair) for pair in _objections(model, target)]
    own = [rule for rule in workarounds() if rule in target.rules]
    if own and (fired := _work_around(copy_model(model), own, Goal())):
        lines.append(f"The model has forms that {target.name} mishandles: {counted(fired)}.")
    return lines, blockers


def _objections(model: Model, target: Target) -> list[tuple[Node, str]]:
    calls = (node for node in nodes_in(model) if not model.function_of(node))
    return [(node, why) for node in calls for why in target.objections(node)]


def _names_in(model: Model) -> set[str]:
    calls = {(node.domain, node.op_type) for node in nodes_in(model)}
    return {name for call in calls for name in call}.union(*(r.opsets for r in roots_in(model)))


def _unwanted_functions(model: Model, target: Target, excluded: Exclusions) -> set[Function]:
    def is_wanted(function: Function) -> bool:
        has_defaults = any(default is not None for default in function.attributes.values())
        needed = 10 if function.overload else 9 if has_defaults else 8
        if not target.functions or (target.ir_version or needed) < needed:
            return False
        return not any(e.has(function.domain, function.name) for e in (excluded, target.without))

    return {function for function in model.functions.values() if not is_wanted(function)}


def _opset_for(model: Model, target: Target) -> int | None:
    """The nearest at which the target has the model's operators."""
    opsets = [root.opsets[""] for root in roots_in(model) if "" in root.opsets]
    if target.opsets is None:
        return None
    supports = {node.op_type: target.support(node) for node in nodes_in(model) if not node.domain}
    # One that ONNX has withdrawn, such as Upsample, turns into its successor at that opset.
    lacked = [history("", op_type) for op_type, support in supports.items() if support is None]
    withdrawn = [versions[-1].since for versions in lacked if versions and versions[-1].deprecated]
    limits = [support.until for support in supports.values() if support and support.until]
    wanted = max([*opsets[:1], *withdrawn], default=target.opsets[""][-1])
    return nearest(min(wanted, newest_opset(target.ir_version), *limits), target.opsets[""])


def _lower_at_any_opset(model: Model, target: Target, goal: Goal, action: str) -> LoweringReport:
    """The operators in the way, or those that would replace them, may run at another."""
    try:
        return lower_model(model, goal, action)
    except LoweringError as error:
        if goal.opset is None or target.opsets is None:
            raise
        standard = target.operators.get("", {})
        others = {support.until for support in standard.values() if support.until}
        named = {word for each in error.blockers for word in (each.op_type, *each.reason.split())}
        for op_type in named & standard.keys():
            if any(c.feature == "version" for each in standard[op_type].never for c in each):
                others.update(version.since for version in history("", op_type))
        others &= {*target.opsets[""]} - {goal.opset}
        for opset in sorted(others, key=lambda opset: (abs(opset - (goal.opset or 0)), opset)):
            with suppress(LoweringError):
                if opset <= newest_opset(target.ir_version):
                    return lower_model(model, replace(goal, opset=opset), action)
        raise


def _respell(target: Target, is_explicit: bool, node: NodeView) -> list[TensorHolder] | None:
    """A lowering: every default is stated or none, and `axis` counts from the front."""
    if (support := target.support(node._node)) is None:
        return None
    limited = {*support.attributes, *(c.feature.split(".")[0] for r in support.never for c in r)}
    given, x = node._node.attributes, next(iter(node.inputs), None)
    settings = {
        name: spec.default if is_explicit else None
        for name, spec in (operator_of(node._node).signature.attributes or {}).items()
        if name not in given or given[name] in ("", (), spec.default)
    }
    axis = node.attribute("axis") if "axis" in {*settings, *given} else None
    if type(axis) is int and x is not None and x.rank and node.op_type not in _NEW_AXIS:
        settings["axis"] = axis + x.rank * (axis < 0)
    is_new = any(given.get(name) != settings[name] for name in limited & settings.keys())
    return node.copy_with(None, **settings) if is_new and all(node._node.outputs) else None


def _work_around(model: Model, rules: Sequence[Rule], goal: Goal) -> Counter[str]:
    if not rules:
        return Counter()
    return Counter(apply_rules(model, lambda: WithinGoal(model, rules, goal)).fired)


def _fit_imports(model: Model, target: Target, excluded: Exclusions) -> None:
    """A runtime may refuse an import that no node uses."""
    local = {domain for domain, _, _ in model.functions}
    for root in roots_in(model):
        graphs = model.graphs() if root is model.graph else root.walk()
        used = {node.domain for graph in graphs for node in graph.nodes}
        for domain, version in list(root.opsets.items()):
            versions = (target.opsets or {}).get(domain)
            is_foreign = domain in excluded.names or (target.opsets is not None and not versions)
            if domain and is_foreign and domain not in used | local:
                model.journal.drop(root.opsets, domain)
            elif domain and versions and version not in versions:
                model.journal.put(root.opsets, domain, nearest(version, versions))


def _fit_ir_version(model: Model, target: Target) -> None:
    if (most := target.ir_version) is not None and model.ir_version > most:
        follow_opsets(model, may_fall=True)
        model.journal.set(model, "ir_version", min(model.ir_version, most))


def _beyond_interface(model: Model, target: Target) -> Iterator[str]:
    if target.interface is None:
        return
    for value in (*model.graph.inputs, *model.graph.outputs):
        kinds = [type_of(value), *["seq"] * ("seq(" in (value.type.constraint or ""))]
        kinds += ["empty"] * (value.tensor is not None and not value.tensor.size)
        for kind in dict.fromkeys(kinds):
            if kind and kind not in target.interface:
                yield f"{value.name!r} is {kind}, which {target.name} cannot take in or give out."


def _beyond_ir_version(model: Model, target: Target) -> Iterator[str]:
    if (most := target.ir_version) is None:
        return
    written = Skeleton(model)
    if (version := written.proto.ir_version) > most:
        yield f"The model has IR version {version}, and {target.name} takes up to {most}."
        for needed, what in written.content.values():
            if needed > most:
                yield f"IR version {needed} is needed by {what}."
