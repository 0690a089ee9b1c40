"""The tolerance is a promise about other inputs, in the terms of each output."""

import tracemalloc

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._passes.precision.job import made_up_feeds
from graphwright._verify.samples import _limit


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def sets(count, rows=1, first=0):
    return [{"x": normal(rows, 64, seed=seed)} for seed in range(first, first + count)]


def built(**ends):
    b = gw.GraphBuilder()
    h = op.MatMul(b.create_input(name="x", shape=["n", 64]), normal(64, 64, seed=90), name="first")
    for name, end in (ends or {"y": lambda h: h}).items():
        b.set_output(end(h), name=name)
    return b


def errors(b, source, feeds):
    pairs = zip(source.run(feeds)["y"], b.run(feeds)["y"], strict=True)
    return np.array([np.linalg.norm(x - y) / np.linalg.norm(x) for x, y in pairs])


@pytest.mark.parametrize(
    ("count", "spread"), [(1, 0.15), (3, 0.2), (18, 0.05), (18, 0.7), (200, 1)]
)
def test_the_margin_covers_other_samples_without_waste(count, spread):
    draws = np.exp(spread * normal(300, count + 100).astype(float))
    limits = np.array([_limit(row[:count], row[:count]) for row in draws])
    assert np.mean(draws[:, count:] <= limits[:, None]) > 0.97
    assert np.median(limits) < 1.35 * np.exp(2.6 * spread)


def test_the_error_is_of_feeds_that_were_not_tuned_on():
    feeds, seen = sets(8), []

    def metric(expected, found, feed):
        seen.append(float(feed["x"][0, 0]))
        return 1e-3 * abs(seen[-1])

    report = built().convert_precision("int8", feeds=iter(feeds), metric=metric)
    assert (report.held_out, report.samples, len(set(seen)), len(seen)) == (True, 2, 8, 8)
    assert report.error == report.metric == pytest.approx(1e-3 * np.abs(seen[6:]).mean())
    assert "are not known" in str(built().convert_precision("int8", feeds=feeds[:3]))


def test_a_tolerance_at_the_usual_error_holds_on_other_inputs():
    def deep(h):
        return sum(op.Tanh(h / 8) @ normal(64, 4, seed=seed) for seed in range(3))

    b, others = built(y=deep), sets(1, 200, first=50)[0]
    b.convert_precision("int8", feeds=sets(24), verify=False)
    tolerance, b = float(np.quantile(errors(b, built(y=deep), others), 0.8)), built(y=deep)
    assert b.convert_precision("int8", feeds=sets(24), tolerance=tolerance).error <= tolerance
    assert np.mean(errors(b, built(y=deep), others) <= tolerance) >= 0.95


@pytest.mark.parametrize("loud", range(4))
def test_any_one_feed_outside_the_others_ranges_is_heeded(loud):
    def network():
        b = gw.GraphBuilder()
        x = b.create_input(name="x", shape=["n", 64])
        b.set_output(op.Conv(x[..., None], normal(64, 64, 1))[..., 0], name="y")
        return b

    b, feeds = network(), sets(4)
    feeds[loud]["x"] *= 9
    assert b.convert_precision("int8", feeds=feeds).error < 0.1
    assert max(errors(b, network(), feed).max() for feed in feeds) < 0.1


def test_outputs_near_zero_are_named_as_the_cause():
    def score(h):
        return h[:, :1] * np.float32([1, -1])

    assert "is near 0" in str(built(y=score).convert_precision("int8", feeds=sets(24)))
    assert "is near 0" not in str(built().convert_precision("int4", feeds=sets(8), tolerance=0.05))


def test_each_output_has_its_own_tolerance():
    def other(h):
        return op.MatMul(h, normal(64, 64), name="second")

    allowed = {"y": 0.002, "z": np.inf}
    report = built(y=op.Neg, z=other).convert_precision("int8", feeds=sets(1, 9), tolerance=allowed)
    assert list(report.kept) == ["first"] and report.tolerance == allowed
    assert report.errors["y"].relative_l2 < 0.002 < report.errors["z"].relative_l2


def test_a_metric_decides_in_place_of_the_outputs():
    def largest(expected, found, feed):
        return np.abs(expected["y"] - found["y"]).max()

    b = built()
    report = b.convert_precision("int4", feeds=sets(8), metric=largest, tolerance=0.02)
    assert (
        report.kept and largest(built().run(feed := sets(1, first=9)[0]), b.run(feed), feed) < 0.02
    )


def test_masked_logits_and_labels_are_held_to_the_tolerance():
    def masked(h):
        return op.Where(np.arange(64) == 0, np.finfo(np.float32).min, h)

    ends = {"logits": masked, "label": lambda h: op.ArgMax(h, axis=1, keepdims=0) + 5000}
    feeds = sets(1, 300)
    report = built(**ends).convert_precision("int4", feeds=feeds, tolerance=0.9)
    assert 0.05 < report.errors["logits"].relative_l2 < 0.15 and report.kl["logits"] > 0.01
    assert report.errors["label"].relative_l2 == pytest.approx(1 - report.top1["logits"], abs=0.02)
    for name, end in ends.items():
        assert built(**{name: end}).convert_precision("int4", feeds=feeds, tolerance=0.05).kept


@pytest.mark.parametrize(("read", "is_kept"), [(0.0, False), (100.0, True)])
def test_a_cache_counts_by_what_it_does_to_the_next_step(read, is_kept):
    b = gw.GraphBuilder()
    x, past = (b.create_input(name=n, shape=[s, 64]) for n, s in [("x", "n"), ("past.k", "past")])
    present = op.Concat([past, op.MatMul(x, normal(64, 64), name="key")], axis=0)
    b.set_output(x + read * past.sum(0), name="y")
    b.set_output(present, name="present.k")
    feeds = sets(1, 3)[0] | {"past.k": np.zeros((0, 64), np.float32)}
    assert bool(b.convert_precision("int4", feeds=feeds, tolerance=0.05).kept) == is_kept


def test_a_made_up_cache_is_empty():
    b = gw.GraphBuilder()
    x, past = (b.create_input(name=n, shape=[s, 64]) for n, s in [("x", "n"), ("past.k", "past")])
    b.set_output(op.Concat([past, x], axis=0), name="present.k")
    b.set_output(-x, name="y")
    assert [len(feeds["past.k"]) for feeds in made_up_feeds(b._model)] == [0, 0]


def test_one_token_is_not_all_that_scales_are_fitted_to():
    table, levels = normal(96, 64), np.float32([100] + [1] * 63)
    table[0, 0] = 0.01  # the token of the feed lacks the channel that is large in all others

    def lookup():
        b = gw.GraphBuilder()
        x = b.create_input(name="x", shape=["n", "tokens"], data_type=np.int64)
        b.set_output(op.Gather(table, x) * levels @ (normal(64, 64) / levels[:, None]), name="y")
        return b

    b = lookup()
    b.convert_precision("int8", feeds={"x": np.zeros((1, 2), np.int64)})
    assert errors(b, lookup(), {"x": np.arange(96)[:, None]}).max() < 0.05


@pytest.mark.parametrize("from_files", [False, True])
def test_memory_does_not_grow_with_the_feeds(from_files, tmp_path):
    def peak(count):
        feeds = ({"x": normal(1000, 64, seed=seed)} for seed in range(count))
        for number, feed in enumerate(feeds if from_files else ()):
            np.savez(tmp_path / f"{number}.npz", **feed)
        tracemalloc.start()
        built().convert_precision("int8", feeds=tmp_path if from_files else feeds)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    most = peak(4) + 4 * normal(1000, 64).nbytes
    assert peak(24) < most or peak(24) < most  # one of the interpreter's tables may grow, once


def test_the_command_takes_a_metric_and_tolerances(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    built(y=op.Neg, z=op.Abs).save("m.onnx")
    np.savez("feed.npz", **sets(1, 9)[0])
    (tmp_path / "own.py").write_text("def metric(expected, found, feed):\n    return 0.0625\n")
    line = "convert m.onnx -o o.onnx --to int8 --feed feed.npz"
    assert "metric's mean is 0.0625" in str(command(*f"{line} --metric own.py".split()))
    text = str(command(*f"{line} --activations static --tolerance 0.3 --tolerance z=0.2".split()))
    assert "{'y': 0.3, 'z': 0.2}" in text.replace("\\", "")
    assert "is no file with a function" in str(command(*f"{line} --metric none.py".split()))
