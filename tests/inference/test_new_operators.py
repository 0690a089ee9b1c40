"""One description is all that a new operator needs, be it ONNX's or a user's."""

import re
import subprocess
import sys

import numpy as np
import pytest

import graphwright as gw
from graphwright._inference import operators
from testkit.support import ROOT, dims

SCHEMAS = """
import numpy as np
from onnx import defs, helper

import graphwright as gw
from graphwright._inference.axes import along
from graphwright._inference.call import normalize_axis
from graphwright._inference.descriptions import Trait, describe
from graphwright._ir import Shape, TensorType

S = defs.OpSchema
axis = S.Attribute("axis", helper.make_attribute("axis", -1))
for name, attributes in ("Cube", []), ("Sparsemax", [axis]):
    x, y = ([S.FormalParameter(each, "tensor(float)")] for each in "xy")
    defs.register_schema(S(name, "", 1, inputs=x, outputs=y, attributes=attributes))
"""
USES = """
for name, attributes in ("Cube", {}), ("Sparsemax", {"axis": 2}):
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[1, 5, 8])
    y = b.value(b.make_node(name, [x], attributes=attributes)[0])
    print(*y.shape, b.costs().flops)
    b.set_output(y[:, -1], name="y")
    b.make_dynamic({"x": {0: "batch"}}, verify=False)
    b.optimize()
    print(*(node.op_type for node in b.nodes), b.nodes[-1].attributes, *b.outputs[0].shape)
"""


def test_the_example_for_contributors_is_all_that_two_new_operators_need():
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```py\n(@describe.*?)```", guide, re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", SCHEMAS + example + USES], text=True)
    assert printed.splitlines() == [
        *("1 5 8 80", "Gather Cube {} batch 8"),
        *("1 5 8 160", "Gather Sparsemax {'axis': 1} batch 8"),
    ]


def defined(**description):
    given = {"inputs": ["x", "w"], "shape": lambda x: x.shape} | description
    return gw.define_operator("Described", domain="tests.described", **given)


def built(operator, other):
    builder = gw.GraphBuilder()
    x = builder.create_input(name="x", shape=[1, 6, 4])
    builder.set_output(operator(x, np.ones(other, np.float32))[:, 2:3], name="y")
    return builder


@pytest.mark.parametrize(
    ("description", "other", "shapes"),
    [
        ({"traits": ["elementwise"]}, (1, 6, 4), [(1, 1, 4), (1, 1, 4)]),
        ({"traits": ["broadcasting"]}, (1, 4), [(1, 1, 4), (1, 4)]),
        ({"traits": ["elementwise"], "roles": {"w": "setting"}}, (6, 4), [(1, 1, 4), (6, 4)]),
        ({"axes": "...k,kk->..._"}, (4, 4), [(1, 1, 4), (4, 4)]),
        ({"axes": "bs,s->bs"}, (6, 2), [(1, 1, 4), (1, 2)]),
        ({"axes": "b,->b"}, (4,), [(1, 6, 4), (4,)]),
        ({"traits": ["elementwise", "random"]}, (1, 6, 4), [(1, 6, 4), (1, 6, 4)]),
        ({"flops": 1}, (1, 6, 4), [(1, 6, 4), (1, 6, 4)]),
    ],
)
def test_a_cut_passes_a_users_operator_where_it_says_so(description, other, shapes):
    (builder := built(defined(**description), other)).optimize()
    (node,) = [node for node in builder.nodes if node.domain]
    assert list(map(dims, node.inputs)) == shapes


def test_a_users_axes_decide_on_the_batch():
    (builder := built(defined(axes="b,b->b"), (1, 3))).make_dynamic({"x": {0: "n"}}, verify=False)
    assert [dims(x) for node in builder.nodes if node.domain for x in node.inputs][1] == ("n", 3)
    with pytest.raises(gw.ShapeError, match="works across the rows"):
        built(defined(axes="_s,->_s"), (4,)).make_dynamic({"x": {0: "n"}}, verify=False)


def test_a_users_flops():
    for flops, expected in (3, 72), (lambda x, w, times: x.size * w.size * times, 480), (None, 0):
        costs = built(defined(flops=flops, attributes={"times": 5}), (4,)).costs()
        assert (costs.flops, bool(costs.uncounted)) == (expected, flops is None)


@pytest.mark.parametrize(
    ("description", "words"),
    [
        ({"axes": "...->..."}, "a term in axes for each input and output"),
        ({"axes": "a.b,c->d"}, "a term in axes"),
        ({"traits": ["quick"]}, "'quick' where it needs one of elementwise"),
        ({"roles": {"w": "weight"}}, "'weight' where it needs one of size"),
        ({"roles": {"v": "size"}}, "'v' where it needs one of x, w"),
        ({"traits": "elementwise"}, "a list of words"),
        ({"flops": "2"}, "an int or a function"),
        ({"flops": 1, "body": lambda x, w: x}, "has a body"),
    ],
)
def test_a_description_that_makes_no_sense(description, words):
    with pytest.raises((gw.SchemaError, TypeError), match=words):
        defined(**description)


def test_a_version_that_is_newer_than_the_rules_is_left_to_onnx(monkeypatch):
    monkeypatch.setattr(operators, "NEWEST_KNOWN_OPSET", 12)
    monkeypatch.setattr(operators, "resolved", {})
    x = gw.GraphBuilder(opset=21).create_input(shape=["n", 3])
    assert dims(gw.op.Unsqueeze(x, [1])) == ("n", 1, 3)
    with pytest.raises(gw.ShapeError, match="refused by onnx"):
        x @ np.ones((4, 2), np.float32)
