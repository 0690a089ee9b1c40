"""Each kind of output has its own error."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._verify.measures import Measures, agreement

ROWS = np.random.default_rng(0).standard_normal((3, 8), np.float32)


def errors(end, expected, found):
    b = gw.GraphBuilder()
    b.set_output(end(b.create_input(name="x", shape=["n", 8])), name="y")
    return Measures(b._graph).errors({"y": np.array(expected)}, {"y": np.array(found)})["y"]


def test_a_loud_row_does_not_hide_the_others():
    rows = ROWS * np.float32([[1e6], [1], [1]])
    found = rows * np.float32([[1], [1.5], [np.nan]])
    assert errors(op.Neg, rows, found) == pytest.approx([0, 0.5, np.inf])
    assert errors(op.Transpose, rows.T, found.T) == pytest.approx([0, 0.5, np.inf])


@pytest.mark.parametrize("mask", [-1e4, -1e9, -3e38, -np.inf, np.nan, 1e9])
@pytest.mark.parametrize("count", [1, 6])
def test_masked_entries_are_left_out_but_have_to_stay_masked(mask, count):
    expected, found = (np.where(np.arange(8) < count, mask, x) for x in (ROWS, 1.1 * ROWS))
    assert errors(op.Neg, expected, found) == pytest.approx([0.1] * 3, rel=1e-4)
    assert errors(op.Neg, expected, ROWS).min() > 0.9


def test_numbers_that_are_merely_large_are_no_masks():
    row = np.float32([[5e4, -3e5, 2e5, 1e5, 9e4, 3e4, 7e4, 500]])
    assert errors(op.Neg, row, row + 100) < 0.001


def test_labels_count_by_the_share_that_change_and_pixels_as_numbers():
    expected, found = [5001, 5002, 5003, 5004], [5001, 5002, 5003, 5005]
    assert errors(lambda x: op.ArgMax(x, axis=1, keepdims=0), expected, found) == 0.25
    assert errors(lambda x: op.Cast(x[:, 0], to=np.int64), expected, found) < 1e-3
    assert errors(lambda x: x[:, 0] > 0, [True, False], [True, True]) == 0.5


def test_a_text_that_gains_a_token_is_aligned():
    assert errors(lambda x: op.ArgMax(x), [1, 2, 3, 4], [1, 9, 2, 3, 4]) == pytest.approx(1 / 9)
    assert errors(op.Neg, ROWS, ROWS[:2]) == np.inf


def test_boxes_are_matched_with_their_classes():
    b = gw.GraphBuilder()
    boxes, scores = (
        b.create_input(name=n, shape=s) for n, s in [("b", [1, 9, 4]), ("s", [1, 2, 9])]
    )
    kept = op.NonMaxSuppression(boxes, scores, [9])
    b.set_output(op.Gather(boxes[0], kept[:, 2]), name="boxes")
    b.set_output(kept[:, 1], name="classes")
    expected = {"boxes": ROWS.reshape(6, 4), "classes": np.array([0, 1, 0, 1, 1, 0])}

    def measured(order, classes=None):
        found = {name: x[order] for name, x in expected.items()} | (classes or {})
        return [float(x[0]) for _, x in sorted(Measures(b._graph).errors(expected, found).items())]

    assert measured([5, 3, 1, 0, 2, 4]) == [0, 0] and measured([]) == [1, 1]
    assert measured([4, 1, 2]) == [0.5, 0.5]
    assert measured(list(range(6)), {"classes": np.array([1, 0, 0, 1, 1, 0])}) != [0, 0]


def test_agreement_is_the_same_for_logits_and_their_probabilities():
    logits = (
        np.log([[0.5, 0.25, 0.25], [0.1, 0.8, 0.1]]),
        np.log([[0.25, 0.5, 0.25], [0.1, 0.8, 0.1]]),
    )
    assert agreement(*logits) == pytest.approx((0.5, np.log(2) / 8))
    assert agreement(*np.exp(logits)) == pytest.approx((0.5, np.log(2) / 8))


def test_a_long_list_takes_no_matrix_of_all_pairs():
    places = np.arange(200_000)[None]
    fewer = np.delete(places, np.s_[::100], axis=1)
    assert 0.01 <= errors(lambda x: op.NonZero(x.reshape(-1)), places, fewer) < 0.025
