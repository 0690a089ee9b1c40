"""Every expansion and every step between two versions, at the boundaries of its operator's schema.

GRAPHWRIGHT_SEEDS=100 judges that many cases of each. What is lowered gives what onnxruntime's
kernel gives. A lowering may refuse any case, but not all.
"""

import os
import warnings
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._passes.lowering import engine, registry, versions
from graphwright._passes.lowering.definitions import has_definition
from graphwright._passes.lowering.space import NEWEST
from graphwright._schemas import history
from testkit.boundary_calls import Dice, as_of_old, boundary_call, constant_slots
from testkit.kernel_answers import difference, truth_of, validate
from testkit.node_runs import NoOracle, run_exactly

COUNT = int(os.environ.get("GRAPHWRIGHT_SEEDS", "1").split(":")[-1])
OLDEST_RUNNABLE = 7
REFUSED = ("BatchNormalization-down5", "Scan-up9", "Scan-down8", "SequenceMap-body")
# The first lowerings of these are of use only on the way to such an opset.
DESTINATIONS = {"DynamicSlice": 13, "ReduceMax": 18, "ReduceMin": 18, "Resize": 9}
STANDARD = sorted({s.name for s in onnx.defs.get_all_schemas_with_history() if not s.domain})


class Subject(NamedTuple):
    domain: str
    op_type: str
    way: str  # "up", "down", "body", or the place of a lowering among its operator's
    sources: range  # opsets
    target: int | None = None

    def __str__(self):
        way = f"{self.way}to" if self.way.isdigit() and self.target else self.way
        return f"{self.domain and 'ms.'}{self.op_type}-{way}{self.target or ''}"


def steps():
    for name in STANDARD:
        ends = [*(s.since for s in history("", name)), NEWEST + 1]
        for (old, new), (_, end) in pairwise(pairwise(ends)):
            yield Subject("", name, "up", range(old, new), new)
            yield Subject("", name, "down", range(new, end), new - 1)


def expansions():
    registry.lowerings_of("", "")
    for (domain, name), ways in sorted(registry._LOWERINGS.items()):
        known = history(domain, name)
        first = max(known[0].since, 7) if known else 11 if domain else 7
        last = NEWEST if known else 21 if domain or "Norm" in name else 9
        for place in range(len(ways)):
            target = None if place or domain else DESTINATIONS.get(name)
            yield Subject(domain, name, str(place), range(first, last + 1), target)
    for name in STANDARD:
        known = history("", name)
        if has_definition(known[-1]):
            yield Subject("", name, "body", range(max(known[0].since, 7), NEWEST + 1))


@pytest.fixture
def used(monkeypatch):
    """The lowerings whose results are in the model: the journal takes the others out again."""
    return watch(monkeypatch.setattr)


def watch(patch):
    found = {}

    def noted(lowering, key):
        def call(node):
            if (results := lowering(node)) is not None:
                node._space.model.journal.put(found, key, True)
            return results

        return call

    def lowerings_of(domain, op_type):
        if (domain, op_type, "body") in found:  # its body is on trial
            return []
        ways = enumerate(registry.lowerings_of(domain, op_type))
        return [noted(way, (domain, op_type, str(place))) for place, way in ways]

    patch(engine, "lowerings_of", lowerings_of)
    return found


def lowered(model, subject, d):
    if subject[:3] == ("", "Identity", "0"):  # between an input and an output, it has to stay
        model.graph.node[0].output[0] = "inner"
        model.graph.node.append(onnx.helper.make_node("Concat", ["inner"], ["y0"], axis=0))
    b = gw.GraphBuilder(model)
    if subject.target:
        b.convert_opset(subject.target)
        if subject.target < OLDEST_RUNNABLE:
            validate(b.to_onnx(annotate=False))
            b.convert_opset(OLDEST_RUNNABLE)
        return b.to_onnx(annotate=False)
    node = b.nodes[0]
    if d.chance(0.4):
        with suppress(gw.LoweringError):
            b.convert_opset(d.randrange(OLDEST_RUNNABLE, b.opsets[""] + 1))
    if node in b.nodes:
        b.lower(without=f"{subject.domain or 'ai.onnx'}.{subject.op_type}")
    return b.to_onnx(annotate=False)


def check_case(subject, index, used):
    """How it came out, and for a wrong one, why."""
    d = Dice(subject, index)
    opset = d.choice(subject.sources)
    call = source = boundary_call(d, subject.domain, subject.op_type, max(opset, OLDEST_RUNNABLE))
    if (expected := truth_of(call)) is None:
        return "invalid", call
    if opset < OLDEST_RUNNABLE and not (source := as_of_old(call, opset)):
        return "invalid", call
    model, feeds = source.model(constant_slots(d, source), symbolic=d.chance(0.4))
    used.clear()
    used.update({subject[:3]: True} if subject.way == "body" else {})
    try:
        result = lowered(model, subject, d)
    except gw.GraphError as error:
        return "refused", (call, error)
    try:
        validate(result)
        is_kept = any(node.op_type == call.op_type for node in result.graph.node)
        fault = difference(call, run_exactly(result, feeds), expected, d.numpy, is_kept)
    except NoOracle:
        return "invalid", call
    except Exception as error:
        fault = repr(error)
    if fault:
        return "wrong", (call, fault, model, result, expected)
    return "otherwise" if subject.way.isdigit() and subject[:3] not in used else "lowered", call


def may_refuse_all(subject):
    """Most spellings from before opset 7 are read, but not written."""
    is_old = subject.way == "down" and subject.target < OLDEST_RUNNABLE
    has_rule = is_old and (subject.op_type, subject.target + 1, True) in versions._RULES
    return has_rule or str(subject) in REFUSED


def survey(subject, used, count):
    outcomes, faults = Counter(), []
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for index in range(20 * count + 500):
            outcome, detail = check_case(subject, index, used)
            outcomes[outcome] += 1
            if outcome == "wrong":
                faults.append((index, *detail))
            is_enough = outcomes.total() - outcomes["invalid"] >= count
            if is_enough and (outcomes["lowered"] or may_refuse_all(subject)):
                break
    return outcomes, faults


@pytest.mark.parametrize("subject", [*expansions(), *steps()], ids=str)
def test_it_gives_what_the_kernel_gives_or_is_refused(subject, used):
    share = 4 if str(subject) == "Resize-1" else 1  # few of its many settings meet a tie
    outcomes, faults = survey(subject, used, COUNT * share)
    assert not faults, [fault[:3] for fault in faults[:3]]
    assert outcomes.total() - outcomes["invalid"] >= COUNT, outcomes
    assert outcomes["lowered"] or may_refuse_all(subject), outcomes
