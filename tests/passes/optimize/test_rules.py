"""For each rule, a graph that it rewrites and a near miss that it must leave alone."""

import pytest

import graphwright as gw
from testkit.debris_cases import CASES as DEBRIS
from testkit.rewriting import assert_rewrites, assert_stays
from testkit.rule_cases import FIRES, STAYS


@pytest.mark.parametrize(("rule", "before", "left"), FIRES, ids=[case[0] for case in FIRES])
def test_fires(rule, before, left):
    assert_rewrites(rule, before, [*left, "Neg"])


@pytest.mark.parametrize(("rule", "before"), STAYS, ids=[case[0] for case in STAYS])
def test_does_not_fire(rule, before):
    assert_stays(rule, before)


def test_every_rule_has_both_cases():
    """The fusions and the debris have theirs in files of their own."""
    names = {rule.name for rule in gw.builtin_rules() if not rule.name.startswith("fuse_")}
    fires, stays, debris = ({case[0] for case in cases} for cases in (FIRES, STAYS, DEBRIS))
    assert fires == stays and names - debris == fires - debris


def test_transposes_compose_in_order():
    assert_rewrites(
        "merge_transposes",
        before="""g (float[N,3,4] x) => (float[4,3,N] y) {
            t = Transpose <perm = [1,0,2]> (x)
            y = Transpose <perm = [2,0,1]> (t)
        }""",
        after="g (float[N,3,4] x) => (float[4,3,N] y) { y = Transpose <perm = [2,1,0]> (x) }",
    )
