"""The built-in rules, and a user's choice among them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from onnx import defs

from graphwright._errors import GraphError, did_you_mean
from graphwright._families import load_families
from graphwright._ir import Model
from graphwright._passes.optimize.steps import STEPS
from graphwright._rewrite.rule import Rule
from graphwright._schemas.catalogue import history
from graphwright._schemas.onnxruntime import MICROSOFT, runtime_operators

# The rules that are off by default, and that are measured to make a runtime faster.
_TARGET_RULES = {None: [], "onnxruntime": ["join_projections"]}
TARGET_OPSET = 23  # the first with Attention, RMSNormalization and RotaryEmbedding


@cache
def builtin_rules() -> tuple[Rule, ...]:
    """The optimiser's own rules, in the order in which they are tried."""
    modules = load_families(f"{__package__}.rules")
    found = [rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)]
    return (*STEPS, *dict.fromkeys(found))


def find_rule(rule: Rule | str, others: Iterable[Rule] = ()) -> Rule:
    if isinstance(rule, Rule):
        return rule
    if not isinstance(rule, str):
        raise TypeError(f"A rule is a name, or a function under @rewrite(pattern), not {rule!r}.")
    by_name = {known.name: known for known in (*builtin_rules(), *others)}
    if rule not in by_name:
        raise GraphError(f"There is no rule {rule!r}.{did_you_mean(rule, by_name)}")
    return by_name[rule]


def select_rules(
    only: Iterable[Rule | str] | None,
    extra: Iterable[Rule | str],
    exclude: Iterable[Rule | str],
    target: str | None = None,
) -> list[Rule]:
    if target not in _TARGET_RULES:
        raise GraphError(f"The one target to optimize for is 'onnxruntime', not {target!r}.")
    usual = [rule for rule in builtin_rules() if rule.default or rule.name in _TARGET_RULES[target]]
    base = usual if only is None else _listed(only)
    chosen = dict.fromkeys(map(find_rule, [*_listed(extra), *base]))
    excluded = {find_rule(rule, chosen) for rule in _listed(exclude)}
    return [rule for rule in chosen if rule not in excluded]


def misspelt_operator(names: Iterable[str], model: Model) -> str:
    """What to say of a name that neither the model nor onnx has as an operator, if there is one."""
    if unknown := [name for name in names if not history("", name)]:
        known = {node.op_type for graph in model.graphs() for node in graph.nodes}
        known.update(schema.name for schema in defs.get_all_schemas())
        known.update(runtime_operators(""), runtime_operators(MICROSOFT))
        for name in sorted(set(unknown) - known):
            return f"There is no operator {name!r}.{did_you_mean(name, sorted(known))}"
    return ""


def _listed(rules: Iterable[Rule | str]) -> list[Rule | str]:
    return [rules] if isinstance(rules, str | Rule) else list(rules)
