"""Joining strings and changing their case: Python's result, or an error."""

import sys

import numpy as np
import pytest

import graphwright as gw

TEXTS = np.array([["Ünïcode", "ПРИВЕТ мир"], ["", "ΣΟΦΊΑ 東京\n🙂"]], object)
needs_dispatch = pytest.mark.skipif(
    not hasattr(np.strings.upper, "_implementation"), reason="this NumPy does not ask the holder"
)


@pytest.fixture
def text(b):
    return b.create_input(name="text", data_type=str, shape=["n", "m"])


def test_joining(b, text):
    def program(x):
        marked = np.strings.add(np.char.add("<", x), np.array(["é", ">"]))
        return marked, x + " " + x[:1]

    for got, wanted in zip(
        b.run({"text": TEXTS}, program(text)).values(), program(TEXTS), strict=True
    ):
        assert got.tolist() == wanted.tolist()


@needs_dispatch
@pytest.mark.parametrize("name", ["lower", "upper"])
def test_the_case_of_every_letter(b, text, name):
    change, changed = getattr(str, name), getattr(np.strings, name)(text)
    assert changed.shape == text.shape
    letters = (chr(c) for c in range(1, sys.maxunicode // 8) if not 0xD800 <= c < 0xE000)
    every = "".join(c for c in letters if len(change(c)) == 1 and c != "Σ")
    for texts in (TEXTS, TEXTS[:0], np.array([[every]], object)):
        (got,) = b.run({"text": texts}, [changed]).values()
        assert got.shape == texts.shape and list(got.flat) == list(map(change, texts.flat))


@needs_dispatch
@pytest.mark.parametrize(
    ("name", "word"), [("upper", "Straße"), ("upper", "a\nﬁ"), ("lower", "ΟΔΟΣ"), ("lower", "İ")]
)
def test_a_letter_that_the_runtime_would_get_wrong_stops_the_run(b, text, name, word):
    b.set_output(getattr(np.strings, name)(text))
    b.optimize()
    with pytest.raises(gw.GraphError, match=f"{name}_needs_one_letter_for_each_letter"):
        b.run({"text": np.array([["fine", word]], object)})


def test_a_sum_does_not_take_strings_for_numbers(b, text, refused):
    with refused(b, TypeError, "strings"):
        np.sum(text)


@needs_dispatch
def test_numbers_have_no_case(b, refused):
    x = b.create_input(shape=[2])
    with refused(b, TypeError, "changes strings"):
        np.char.upper(x)
