"""Random graphs give the same results after optimising, in onnxruntime.

GRAPHWRIGHT_SEEDS=5000 tries more seeds, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os
from contextlib import suppress

import numpy as np
import onnx
import pytest
from random_graphs import random_builder, random_model
from rewriting import RUNTIME_FAILURES, UNRUNNABLE
from support import session_of

import graphwright as gw

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "300").split(":")))
SIZES = [(2, 3, 4), (4, 4, 4), (1, 1, 1), (1, 3, 2), (3, 1, 1), (0, 2, 3), (2, 0, 1), (1, 2, 0)]
EVERY_RULE = gw.builtin_rules()


def all_nodes(model):
    pending = [model.graph, *model.functions]
    while pending:
        for node in pending.pop().node:
            pending.extend(a.g for a in node.attribute if a.HasField("g"))
            yield node


def random_feeds(model, sizes, rng):
    """Some inputs that have a default are given too, unless IR 3 makes them constants."""
    defaults, feeds = {tensor.name for tensor in model.graph.initializer}, {}
    for value in model.graph.input:
        if value.name in defaults and (model.ir_version < 4 or rng.random() < 0.5):
            continue
        tensor = value.type.tensor_type
        shape = [sizes[d.dim_param] if d.dim_param else d.dim_value for d in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        if value.name in defaults and dtype.kind != "f":
            continue
        data = rng.normal(size=shape) if dtype.kind == "f" else rng.integers(-3, 4, shape)
        feeds[value.name] = np.asarray(data, dtype)
    return feeds


def is_close(found, expected, tolerance):
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return False
    if expected.dtype.kind != "f":
        return np.array_equal(found, expected)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    return np.allclose(found, expected, 0, tolerance * float(largest), equal_nan=True)


def runs_of(model):
    """The sizes at which the model runs, each with feeds and results."""
    rng, runs = np.random.default_rng(0), []
    with suppress(*UNRUNNABLE):  # onnxruntime may lack a kernel for one of the types
        session = session_of(model)
        for sizes in SIZES:
            feeds = random_feeds(model, dict(zip("nmk", sizes, strict=True)), rng)
            with suppress(*UNRUNNABLE):
                runs.append((sizes, feeds, session.run(None, feeds)))
    return runs


def compare(before, after, runs):
    """Asserts the same results. False if the first model turns out to be undefined."""
    try:
        second = session_of(after)
    except RUNTIME_FAILURES as error:
        if "Invalid Target shape product of 0" in str(error):
            return False  # -1 beside a size of 0 is undefined, but refused only where that is plain
        raise
    has_half = b"float16" in onnx.printer.to_text(before).encode() or any(
        node.op_type == "Cast" and node.attribute[-1].i == onnx.TensorProto.FLOAT16
        for node in all_nodes(before)
    )
    has_attention = any(node.op_type == "Attention" for node in all_nodes(after))
    for sizes, feeds, expected in runs:
        try:
            found = second.run(None, feeds)
        except RUNTIME_FAILURES as error:
            if has_attention and "Attention" in str(error) and (0 in sizes or is_empty(expected)):
                continue  # onnxruntime's takes no empty batch or sequence
            raise
        for value, ours, theirs in zip(before.graph.output, found, expected, strict=True):
            assert is_close(ours, theirs, 3e-2 if has_half else 2e-4), (value.name, sizes)
    return True


def is_empty(arrays):
    return any(not array.size for array in arrays)


def passes_checker(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def assert_same_interface(before, after):
    constants = {t.name for t in before.graph.initializer} if before.ir_version < 4 else set()
    inputs = [value for value in before.graph.input if value.name not in constants]
    assert list(after.graph.input[: len(inputs)]) == inputs
    for old, new in zip(before.graph.output, after.graph.output, strict=True):
        assert (new.name, new.metadata_props) == (old.name, old.metadata_props)
        was, is_now = old.type.tensor_type, new.type.tensor_type
        assert is_now.elem_type == was.elem_type
        pairs = list(zip(was.shape.dim, is_now.shape.dim, strict=True))
        # A size that only a dead node had fixed is free again, which corrects the declaration.
        assert was == is_now or any(not a.dim_param and b.dim_param for a, b in pairs)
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
    return gw.GraphBuilder(shown), hidden


def check_seed(seed):
    """The names of the rules that fired; None if the random model runs at no size."""
    written = random_builder(seed) if seed % 4 == 0 else None  # optimised where it was built
    before = random_model(seed) if written is None else written.to_onnx(annotate=False)
    if not (runs := runs_of(before)):
        return None
    builder, hidden = opened(before) if written is None else (written, [])
    fired = rules_fired(builder)
    after = builder.to_onnx(annotate=False)
    reopened = gw.GraphBuilder(after)
    after.functions.extend(hidden)
    assert_same_interface(before, after)
    if compare(before, after, runs) and passes_checker(before):
        onnx.checker.check_model(after, full_check=True)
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
