"""Finds short conditions on a node's form that tell the calls which fail from those which run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from graphwright._passes.targets.forms import Form
from graphwright._targets import Condition

Rule = tuple[Condition, ...]
_BEAM, _LONGEST = 16, 5
_CASE_WEIGHT = 3
_POOR = 0.3  # the share of failures above which types are taken together
_PRICES = {"": 0.35, "type": 0.3, "rank": 0.35, "source": 0.35, "sizes": 0.35, "sign": 0.35}
_PRICES["from"] = 1.2  # few calls that ran have it, so it would seem to explain anything
_DEAR, _ODD_EXCEPTION, _ORDINARY_CAUSE = 0.55, 1.0, 0.2
_TYPE_NUMBERS = ("to", "dtype", "output_dtype", "output_datatype")  # the output's type says more
_COMMON_TYPES = {"absent", "float32", "int64", "bool"}
_ORDINARY = {"absent", "0", "1", "default", "float32", "fixed", "same", "nowhere", "constant"}
_ORDINARY |= {"trailing", "last", "positive", "4"}


class Finding(NamedTuple):
    """One that `is_binding` must be refused if it fails, and must be taken if it runs."""

    form: Form
    fault: str  # empty if it ran rightly; alike for failures that seem to have one cause
    is_binding: bool = False
    is_usual: bool = False  # it is from a model that was not made to try the runtime's corners

    @property
    def is_right(self) -> bool:
        return not self.fault


def _price(condition: Condition) -> float:
    """In failures that it must explain. Singling out what is ordinary is seldom the cause."""
    aspect = condition.feature.partition(".")[2]
    price = _PRICES.get(aspect, _DEAR) + 9 * (condition.feature in _TYPE_NUMBERS)
    if condition.is_negated:
        return price + (0.03 if condition.values & _ORDINARY else _ODD_EXCEPTION)
    return price + _ORDINARY_CAUSE * bool(condition.values & _ORDINARY)


def _mask(flags) -> int:
    return sum(1 << at for at, flag in enumerate(flags) if flag)


class _Search:
    """Sets of findings are bits of an integer."""

    def __init__(self, findings: Sequence[Finding], loss: float) -> None:
        self.loss, self._all = loss, (1 << len(findings)) - 1
        self.right = _mask(each.is_right for each in findings)
        self.wrong = _mask(not each.is_right for each in findings)
        self.binding = _mask(each.is_binding for each in findings)
        self.usual = _mask(each.is_usual for each in findings)
        self.covers: dict[Condition, int] = defaultdict(int)
        known: dict[str, int] = defaultdict(int)
        for at, each in enumerate(findings):
            for feature, value in each.form.items():
                self.covers[Condition(feature, frozenset([value]))] |= 1 << at
                known[feature] |= 1 << at
        for condition, cover in list(self.covers.items()):
            self.covers[condition._replace(is_negated=True)] = known[condition.feature] & ~cover
        for feature in known:  # and all but the values that were seen to run
            seen = frozenset(e.form[feature] for e in findings if e.is_right and feature in e.form)
            if seen:
                unseen = Condition(feature, seen, True)
                self.covers[unseen] = _mask(unseen.holds(each.form) for each in findings)
        for feature in (feature for feature in known if feature.endswith(".type")):
            single = (c for c in self.covers if c.feature == feature and not c.is_negated)
            poor = [c for c in single if self._precision(self.covers[c]) > _POOR]
            either = Condition(feature, frozenset().union(*(c.values for c in poor)))
            self.covers[either] = _mask(either.holds(each.form) for each in findings)
        self._by_price = sorted(self.covers, key=lambda c: (_price(c), c.feature, sorted(c.values)))

    def best(self, allowed: Callable[[Condition], bool], must: int = 0) -> tuple[float, Rule, int]:
        """By beam search: its gain, the rule, and what it covers, `must` among that."""
        cheapest: dict[int, Condition] = {}
        for each in self._by_price:
            if self.covers[each] & self.wrong and allowed(each):
                cheapest.setdefault(self.covers[each], each)
        steps = [(c, cover, _price(c)) for cover, c in cheapest.items() if cover & must == must]
        beam = [((), self._all, 0.0)]
        best = (self._gain(beam[0][1]), (), beam[0][1])
        for _ in range(_LONGEST):
            grown = {}
            for rule, cover, price in beam:
                for condition, other, more in steps:
                    new = cover & other
                    if (
                        new & self.wrong
                        and new != cover
                        and price + more < grown.get(new, (0, 0, 99))[2]
                    ):
                        grown[new] = (*rule, condition), new, price + more
            for rule, cover, price in grown.values():
                if (gain := self._gain(cover) - price) > best[0]:
                    best = gain, rule, cover
            impure = (each for each in grown.values() if each[1] & self.right)
            beam = sorted(impure, key=lambda each: -self._promise(each[1]))[:_BEAM]
        return best

    def narrowed(self, rule: Rule, cover: int) -> tuple[Rule, int]:
        """Also to a rare type, if all the failures that it covers have that."""
        for each in self._by_price:
            is_rare = each.feature.endswith(".type") and not each.values & _COMMON_TYPES
            is_single = len(each.values) == 1 and not each.is_negated
            if is_rare and is_single and not cover & self.wrong & ~self.covers[each]:
                return (*rule, each), cover & self.covers[each]
        return rule, cover

    def _precision(self, cover: int) -> float:
        return (cover & self.wrong).bit_count() / cover.bit_count()

    def _caught(self, cover: int) -> int:
        wrong = cover & self.wrong
        return wrong.bit_count() + (_CASE_WEIGHT - 1) * (wrong & self.binding).bit_count()

    def _gain(self, cover: int) -> float:
        right = cover & self.right
        return (
            self._caught(cover)
            - self.loss
            * (right.bit_count() + (_CASE_WEIGHT - 1) * (right & self.usual).bit_count())
            - 1e6 * bool(right & self.binding)
        )

    def _promise(self, cover: int) -> float:
        caught, right = self._caught(cover), cover & self.right
        return caught**2 / (caught + right.bit_count() + 5 * bool(right & self.binding))


def rules_for(
    findings: Sequence[Finding], loss: float, is_exact: bool = False
) -> tuple[list[Rule], int]:
    """With the number of binding failures that no rule can tell from a binding success.

    A rule may refuse calls that run, each at that `loss`, where one failure gains 1. If it
    `is_exact`, that holds only for binding failures, and the others are missing kernels.
    """
    search, rules, unexplained = _Search(findings, loss), [], 0
    causes = Counter(each.fault for each in findings if each.fault).most_common()
    left, spared = search.wrong, search.binding * is_exact
    search.loss = 100 if is_exact else loss

    def take(rule: Rule, cover: int) -> int:
        rules.append(rule)
        search.right &= ~cover
        return left & ~cover

    for group in [*(_mask(e.fault == cause for e in findings) for cause, _ in causes), left]:
        while left & group & ~spared:
            search.wrong = left & group & ~spared
            gain, rule, cover = search.best(_is_of_kernels if is_exact else lambda _: True)
            if gain <= 0:
                break
            left = take(rule, cover)
    search.loss = loss
    while binding := left & search.binding:
        search.wrong, first = left, binding & -binding
        _, rule, cover = search.best(lambda _: True, must=first)
        if cover & search.right & search.binding:
            left, unexplained = left & ~first, unexplained + 1
        else:
            left = take(*search.narrowed(rule, cover))
    return [*_merged(rules)], unexplained


def _is_of_kernels(condition: Condition) -> bool:
    return condition.feature == "version" or condition.feature.endswith(".type")


def _merged(rules: list[Rule]) -> Iterator[Rule]:
    """With one condition for a feature, and one rule for those that differ in one value."""
    tables: list[dict[str, Condition]] = []
    for rule in rules:
        table: dict[str, Condition] = {}
        for each in sorted(rule, key=lambda c: not c.is_negated):
            if each.is_negated and each.feature in table:
                each = each._replace(values=each.values | table[each.feature].values)
            table[each.feature] = each
        for other in (other for other in tables if other.keys() == table.keys()):
            unlike = [feature for feature in table if table[feature] != other[feature]]
            if len(unlike) == 1 and not any(t[unlike[0]].is_negated for t in (table, other)):
                values = table[unlike[0]].values | other[unlike[0]].values
                other[unlike[0]] = Condition(unlike[0], values)
                break
        else:
            tables.append(table)
    return (tuple(table[feature] for feature in sorted(table)) for table in tables)
