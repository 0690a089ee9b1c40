"""Inputs and outputs that a target cannot take in or give out."""

import pytest

import graphwright as gw
from testkit.support import open_text


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("g (float[4] x) => (y, e) <float[2,0] e = {}> { y = Neg(x) }", "empty"),
        ("g (optional(seq(float[4])) x) => (y) { y = Identity(x) }", "seq"),
    ],
)
def test_each_kind_must_be_named(text, kind):
    target = {"opset": 21, "interface": ["float32", "optional"]}
    with pytest.raises(gw.LoweringError, match=f"is {kind}, which the target cannot"):
        open_text(text).lower(target=target)
    assert not open_text(text).check(target | {"interface": ["float32", "optional", kind]})
