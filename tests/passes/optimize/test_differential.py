"""Random graphs give the same results after optimising, in onnxruntime.

GRAPHWRIGHT_SEEDS=5000 tries more seeds, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os
import re
from contextlib import suppress

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._dims import symbols_of
from testkit.random_edits import EDITS, REFUSALS
from testkit.random_graphs import Dice, misdeclare, random_builder, random_model
from testkit.rewriting import RUNTIME_FAILURES, UNRUNNABLE, is_empty_attention, joins_misfits
from testkit.rounding import is_rounding, is_within
from testkit.shape_truth import without_declared_shapes
from testkit.support import session_of

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "300").split(":")))
SIZES = [(2, 3, 4), (4, 4, 4), (1, 1, 1), (1, 3, 2), (3, 1, 1), (0, 2, 3), (2, 0, 1), (1, 2, 0)]
EVERY_RULE = gw.builtin_rules()


def random_feeds(builder, sizes, rng):
    """Some inputs that have a default are given too. None if the sizes are out of bounds."""
    feeds, defaults = {}, builder.initializers
    for x in builder.inputs:
        if x.dtype is None or x.shape is None:
            return None
        if x in defaults and (x.dtype.kind != "f" or rng.random() < 0.5):
            continue
        shape = [s if isinstance(s, int) else size_at(s, sizes) for s in x.shape]
        if None in shape:
            return None
        low = 0 if shape == [1] else -3  # it may be a size or an axis
        data = rng.normal(size=shape) if x.dtype.kind == "f" else rng.integers(low, 4, shape)
        feeds[x.value_name] = np.asarray(data).astype(x.dtype)
    return feeds


def size_at(dim, sizes):
    """A cut may have made an input of a value whose size depends on data."""
    given = {symbol: sizes.get(symbol.name, 2) for symbol in symbols_of(dim)}
    if all(symbol.low <= size <= symbol.high for symbol, size in given.items()):
        with suppress(ZeroDivisionError):
            size = dim.evaluate({symbol.name: size for symbol, size in given.items()})
            return size if size >= 0 else None
    return None


def runs_of(model, builder):
    """The feeds on which the model runs, each with its results."""
    rng, runs = np.random.default_rng(0), []
    with suppress(*UNRUNNABLE):  # onnxruntime may lack a kernel for one of the types
        session = session_of(model)
        for sizes in SIZES:
            feeds = random_feeds(builder, dict(zip("nmk", sizes, strict=True)), rng)
            with suppress(*UNRUNNABLE):
                runs += [] if feeds is None else [(feeds, session.run(None, feeds))]
    return runs


def compare(before, after, runs):
    """Asserts the same results. Gives back the runs on which Attention refuses empty operands."""
    session, empty = session_of(after), []
    for feeds, expected in runs:
        try:
            found = session.run(None, feeds)
        except RUNTIME_FAILURES as error:
            if not is_empty_attention(error):
                raise
            empty.append((feeds, expected))
            continue
        for slot, pair in enumerate(zip(found, expected, strict=True)):
            if not is_within(*pair) and not joins_misfits(before, feeds):
                assert is_rounding(before, feeds, slot, *pair), (slot, *pair)
    return empty


def check(model, is_honest):
    onnx.checker.check_model(model, full_check=is_honest)
    if not is_honest:
        bare = without_declared_shapes(model)
        for function in bare.functions:
            del function.value_info[:]
        # onnx takes a constant for absent if it is also an output that states no shape.
        constants = {tensor.name for tensor in bare.graph.initializer}
        for output in [output for output in bare.graph.output if output.name in constants]:
            bare.graph.output.remove(output)
        onnx.shape_inference.infer_shapes(bare, check_type=True, strict_mode=True)


def passes_checker(model, is_honest):
    try:
        check(model, is_honest)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError):
        return False
    return True


def is_made_up(dim):
    """Inference numbers its own symbols anew each time."""
    return not dim.HasField("dim_value") and bool(re.search(r"^$|_\d", dim.dim_param))


def assert_same_interface(before, after, is_honest):
    constants = {t.name for t in before.graph.initializer} if before.ir_version < 4 else set()
    inputs = [value for value in before.graph.input if value.name not in constants]
    assert list(after.graph.input[: len(inputs)]) == inputs
    for old, new in zip(before.graph.output, after.graph.output, strict=True):
        assert (new.name, new.metadata_props) == (old.name, old.metadata_props)
        was, is_now = old.type.tensor_type, new.type.tensor_type
        assert is_now.elem_type == was.elem_type
        if was.HasField("shape") and is_honest:  # an untrue size may be found out
            pairs = list(zip(was.shape.dim, is_now.shape.dim, strict=True))
            # A size that only a removed node had fixed is free again, which corrects the output.
            is_freed = any(a.HasField("dim_value") > b.HasField("dim_value") for a, b in pairs)
            assert is_freed or all(a == b or is_made_up(a) for a, b in pairs), (old, new)
    assert after.graph.quantization_annotation == before.graph.quantization_annotation
    names = {name for node in after.graph.node for name in node.output}
    names |= {value.name for value in (*after.graph.initializer, *after.graph.input)}
    assert {note.tensor_name for note in after.graph.quantization_annotation} <= names
    assert after.graph.doc_string == before.graph.doc_string
    for field in ("doc_string", "metadata_props", "opset_import"):
        assert getattr(after, field) == getattr(before, field)


def opened(model):
    """A builder that holds the model, and the functions that it is not shown."""
    shown = onnx.ModelProto()
    shown.CopyFrom(model)
    hidden = [function for function in model.functions if function.domain == "unknown"]
    for function in hidden:
        shown.functions.remove(function)
    try:
        return gw.GraphBuilder(shown), hidden
    except gw.GraphError:  # a later node may have proven an earlier one wrong
        builder = gw.GraphBuilder(shown, strict=False)
        assert not runs_of(model, builder), "it is refused, but it runs"
        return builder, hidden


def saved(builder, hidden):
    model = builder.to_onnx(annotate=False)
    model.functions.extend(hidden)
    return model


def random_case(seed):
    """A builder, the functions that it is not shown, and the model that it stands for."""
    d, rare, debris = Dice(seed), seed % 3 == 1, seed % 7 < 2
    if seed % 4 == 0:  # optimised where it was built
        builder, hidden = random_builder(seed, rare, debris), []
        model = saved(builder, hidden)
    else:
        model = random_model(seed, rare, debris)
        if seed % 3 != 2:
            misdeclare(d, model)
        builder, hidden = opened(model)
    if seed % 5 < 2:
        d.start(builder)
        for _ in range(d.randint(1, 4)):
            d.opset = builder.opsets[""]
            with suppress(*REFUSALS):
                d.choice(EDITS)(d, builder)()
        model = saved(builder, hidden)
    return builder, hidden, model


def check_seed(seed):
    """The names of the rules that fired; None if the random model runs at no size."""
    builder, hidden, before = random_case(seed)
    is_honest = seed % 3 == 2
    if not (runs := runs_of(before, builder)):
        return None
    untouched = builder.copy()
    fired = rules_fired(builder)
    after, reopened = saved(builder, hidden), gw.GraphBuilder(saved(builder, []))
    assert_same_interface(saved(untouched, hidden), after, is_honest)
    if empty := compare(before, after, runs):  # the one exception, and then for that rule alone
        untouched.optimize(EVERY_RULE, exclude=["fuse_attention", "fuse_capped_attention"])
        assert not compare(before, saved(untouched, hidden), empty)
    if passes_checker(before, is_honest):
        check(after, is_honest)
    assert not (again := rules_fired(builder)), f"a second pass: {again}"
    assert not (again := rules_fired(reopened)), f"a second pass, after saving: {again}"
    return fired


def rules_fired(builder):
    return [name for name, rule in builder.optimize(EVERY_RULE).rules.items() if rule.count]


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_random_graphs_keep_their_results():
    fired, compared = set(), 0
    for seed in SEEDS:
        try:
            rules = check_seed(seed)
        except Exception as error:
            pytest.fail(f"seed {seed}: {error!r}")
        compared += rules is not None
        fired.update(rules or ())
    if len(SEEDS) >= 300:  # the test is worth something only if the graphs run and the rules fire
        assert compared > 0.8 * len(SEEDS)
        assert len(fired) > 0.8 * len(EVERY_RULE)
