"""A rewrite rule: patterns, and one function that gives the replacement."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from graphwright._dims import UndecidedError
from graphwright._eager import Workspace, hold
from graphwright._ir import Node, Value
from graphwright._ir.types import UnknownRank
from graphwright._rewrite.matches import as_given
from graphwright._rewrite.patterns import Match, NodePattern, roots_of
from graphwright._rewrite.traced import PatternOrCode, pattern_of


@dataclass(frozen=True, slots=True)
class Declined:
    """What a rule may return in place of None, to say why it does not fire.

    Attributes:
        reason: What the report and `why_not` say.
    """

    reason: str


class Rule:
    """A rewrite rule, made by `rewrite`.

    Attributes:
        name: That of its function.
        description: The first paragraph of that function's docstring.
        since: The first opset that it suits.
        default: Whether a built-in rule runs without being asked for.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        patterns: tuple[NodePattern, ...] = (),
        since: int = 1,
        default: bool = True,
    ) -> None:
        self.name: str = function.__name__
        self.description = " ".join((function.__doc__ or "").split("\n\n")[0].split())
        self.since = since
        self.default = default
        self._function = function
        self._is_built_in = function.__module__.startswith("graphwright.")
        self._patterns = patterns  # none for a step that the driver takes at every node
        self._parameters = list(inspect.signature(function).parameters)
        self._screen: Callable[[Node], object] | None = None

    def _call(self, space: Workspace, root: Node, match: Match) -> Any:
        arguments, bound = {}, match.bound
        for name in self._parameters:
            found = bound.get(name, root if name == "root" else None)
            arguments[name] = hold(space, found) if type(found) is Value else as_given(space, found)
        was_public, space.is_public = space.is_public, not self._is_built_in
        try:
            return self._function(**arguments)
        except UnknownRank:  # see `shape_of`
            return None
        except UndecidedError as error:
            return Declined(f"a test is undecided: {str(error).partition(',')[0]}")
        finally:
            space.is_public = was_public

    def __repr__(self) -> str:
        return f"<Rule {self.name}>"


def only_where(screen: Callable[[Node], object]) -> Callable[[Rule], Rule]:
    """A built-in rule's first condition, which is tested before anything is matched."""

    def attach(rule: Rule) -> Rule:
        rule._screen = screen
        return rule

    return attach


def rewrite(
    *patterns: PatternOrCode, since: int = 1, default: bool = True
) -> Callable[[Callable[..., Any]], Rule]:
    """Makes a rule of a function, to be tried where any of the patterns matches.

    A pattern is made by `graphwright.pattern`, or is the code to match: `lambda x: x * op.Exp(x)`.
    The function's parameters are names from the patterns, and `root` for the matched node itself.
    It builds with `op` and returns what replaces the root's output: a holder or an array; a tuple
    of those for several outputs; or a dict from old holders to new, to replace other values too.
    None or `Declined(reason)` leaves the graph as it was. So does a test of sizes or elements
    that cannot be decided, such as `if x.shape[0] == 1`. `since` is the first opset it suits.
    """
    roots = tuple(root for pattern in patterns for root in roots_of(pattern_of(pattern)))
    if not roots:
        raise TypeError("rewrite needs a pattern, such as pattern.Relu('x').")

    def define(function: Callable[..., Any]) -> Rule:
        rule = Rule(function, roots, since, default)
        names = {"root"}.union(*(root._names() for root in roots))
        if unknown := [name for name in rule._parameters if name not in names]:
            raise TypeError(f"{rule.name} takes {unknown[0]!r}, which its pattern does not name.")
        return rule

    return define
