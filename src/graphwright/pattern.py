"""Patterns for rewrite rules, written like the graphs that they match.

`p.Add("x", 0)` matches an Add node: any operator's name works. As an input, a string matches any
value and hands it to the rule; a number or list matches a constant that is exactly that; None
matches an input that is left out; and a last `...` matches any further inputs, as does giving no
input at all. Keywords match attributes. Add, Mul and their kin match in either order. A pattern
that is used twice in another matches the same value in both places.
"""

from collections.abc import Callable as _Callable
from functools import partial as _partial
from types import EllipsisType as _Ellipsis
from typing import Any as _Any

import graphwright._rewrite.patterns as _patterns
from graphwright._eager import Operators as _Operators
from graphwright._eager.ops.namespace import no_such_operator as _no_such_operator
from graphwright._errors import SchemaError as _SchemaError, did_you_mean as _did_you_mean
from graphwright._rewrite.patterns import NodePattern, Pattern
from graphwright._schemas.catalogue import history as _history
from graphwright._schemas.conversion import convert_attribute as _convert_attribute

__all__ = ["NodePattern", "Pattern", "any_node", "any_of", "const", "node", "optional"]


def node(
    op_type: str, *inputs: _patterns.PatternLike | _Ellipsis, domain: str = "", **attributes: _Any
) -> NodePattern:
    """A node of any domain."""
    settings = {name: _setting(op_type, domain, name, given) for name, given in attributes.items()}
    return NodePattern._of(op_type, domain, inputs, settings)


def _setting(op_type: str, domain: str, name: str, given: _Any) -> _Any:
    """As a node holds it. What is an attribute in one opset may be an input in another."""
    versions = _history(domain, op_type)
    kinds = {key: spec.kind for v in versions for key, spec in (v.attributes or {}).items()}
    known = {*kinds, *(formal.name for version in versions for formal in version.inputs)}
    if versions and not domain and name not in known:
        offer = _did_you_mean(name, sorted(known))
        raise _SchemaError(f"{op_type} has no attribute {name!r}.{offer}")
    hint = "a keyword is only compared. To read it, take the node by .named(...)."
    if isinstance(given, str) and name in known - kinds.keys():
        raise _SchemaError(f"{op_type} needs numbers for {name!r}, not {given!r:.80}.", hint=hint)
    try:
        return None if given is None else _convert_attribute(name, kinds.get(name, 0), given)
    except _SchemaError as error:
        raise _SchemaError(f"The pattern {error.message}", hint=hint) from None


def any_node(*inputs: _patterns.PatternLike | _Ellipsis, **attributes: _Any) -> NodePattern:
    """A node of any operator, in any domain. `.named(...)` lets the rule see which it is."""
    return node(_patterns.ANY, *inputs, **attributes)


def const(name: str) -> Pattern:
    """Any constant. The rule gets it as a NumPy array."""
    return _patterns.Capture(name, True)


def any_of(*choices: _patterns.PatternLike) -> Pattern:
    """The first choice that lets the rule fire. Names in the other choices come as None."""
    return _patterns.AnyOf(tuple(map(_patterns.as_pattern, choices)))


def optional(choice: _patterns.PatternLike) -> Pattern:
    """An input that may be left out."""
    return any_of(choice, None)


def __getattr__(op_type: str) -> _Callable[..., NodePattern]:
    if op_type.startswith("_") or op_type not in vars(_Operators):
        raise _no_such_operator(op_type, list(vars(_Operators)))
    return _partial(node, op_type)
