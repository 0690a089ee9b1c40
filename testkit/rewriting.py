"""Rewrite tests are text in, text out, in ONNX's own syntax, and onnxruntime has the last word."""

import itertools
import re

import numpy as np
import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as ort_errors

import graphwright as gw
from testkit.shape_truth import real_shapes
from testkit.support import parse, session_of

RUNTIME_FAILURES = (ort_errors.Fail, ort_errors.InvalidArgument, ort_errors.RuntimeException)
UNRUNNABLE = (*RUNTIME_FAILURES, ort_errors.NotImplemented, ort_errors.InvalidGraph)
CLEAN_UP = ["remove_dead", "fold_constants", "fold_shapes", "merge_initializers"]


def feeds_for(model, sizes, rng):
    """Random feeds: floats around 0, small integers from 0 to 2."""
    feeds = {}
    for holder in gw.GraphBuilder(model).inputs:
        shape = [size if isinstance(size, int) else size.evaluate(sizes) for size in holder.shape]
        data = rng.integers(0, 3, shape) if holder.dtype.kind in "iub" else rng.normal(size=shape)
        feeds[holder.value_name] = np.asarray(data).astype(holder.dtype)
    return feeds


def size_choices(model):
    """Distinct sizes, then each symbol at 1 and at 0, then all at 1."""
    shapes = [holder.shape for holder in gw.GraphBuilder(model).inputs]
    symbols = sorted(
        {s for d in itertools.chain(*shapes) if isinstance(d, gw.Dim) for s in d.symbols}
    )
    plain = {name: 2 + index for index, name in enumerate(symbols)}
    edges = [plain | {name: size} for name in symbols for size in (1, 0)]
    return [
        plain,
        *edges,
        *([dict.fromkeys(symbols, 1), {n: 2 * s + 3 for n, s in plain.items()}] if symbols else []),
    ]


def assert_same_results(before, after, rtol=2e-6, atol=2e-6, never_empty=()):
    """Wherever the first model runs, the second gives the same."""
    onnx.checker.check_model(after, full_check=True)
    first, second = session_of(before), session_of(after)
    names = [output.name for output in first.get_outputs()]
    assert [output.name for output in second.get_outputs()] == names
    rng, compared = np.random.default_rng(0), 0
    for sizes in size_choices(before):
        if any(sizes.get(name) == 0 for name in never_empty):
            continue
        feeds = feeds_for(before, sizes, rng)
        try:
            expected = dict(zip(names, first.run(names, feeds), strict=True))
        except RUNTIME_FAILURES:
            continue  # these sizes are outside what the model accepts
        found = dict(zip(names, second.run(names, feeds), strict=True))
        for name, array in expected.items():
            assert (found[name].dtype, found[name].shape) == (array.dtype, array.shape), (
                name,
                sizes,
            )
            np.testing.assert_allclose(found[name], array, rtol, atol, err_msg=f"{name} at {sizes}")
        compared += 1
    assert compared, "the model ran at no size"


def joins_misfits(model, feeds):
    """onnxruntime lets an empty operand of Concat have any shape, and leaves its part unwritten."""
    (real,) = real_shapes(model, [feeds])
    for node in model.graph.node:
        if node.op_type == "Concat":
            parts = [real[name] for name in node.input if name in real]
            if len({tuple(np.delete(shape, node.attribute[0].i)) for shape in parts}) > 1:
                return True
    return False


def is_empty_attention(error):
    """Whether it is onnxruntime's refusal of an Attention with an empty batch or sequence."""
    return bool(re.search("running Attention node.*(must be|greater than) ", str(error)))


def structure(model):
    """Each output as a nested expression, so that inner names and node order do not matter."""

    def constant(tensor):
        array = onnx.numpy_helper.to_array(tensor)
        return str(array.dtype), array.shape, [f"{x:.5g}" for x in array.ravel().tolist()]

    terms = {value.name: value.name for value in model.graph.input}
    terms |= {tensor.name: constant(tensor) for tensor in model.graph.initializer}
    for node in model.graph.node:
        settings = sorted((a.name, str(onnx.helper.get_attribute_value(a))) for a in node.attribute)
        for slot, name in enumerate(node.output):
            terms[name] = (node.op_type, slot, settings, [terms.get(i) for i in node.input])
    return [terms[output.name] for output in model.graph.output]


def operators(model):
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]


def assert_rewrites(rule, before, after, opset=21, **tolerances):
    """`after` is a graph in text, or just the list of its operators. `rule` is a name or a Rule."""
    model = parse(before, opset) if isinstance(before, str) else before
    builder = gw.GraphBuilder(model)
    report = builder.optimize([rule, *CLEAN_UP])
    result = builder.to_onnx(annotate=False)
    assert report.rules[getattr(rule, "name", rule)].count, report
    if isinstance(after, str):
        assert structure(result) == structure(parse(after, opset))
    else:
        assert operators(result) == after
    assert_same_results(model, result, **tolerances)
    assert gw.GraphBuilder(result).optimize([rule, *CLEAN_UP]).edits == 0


def assert_stays(rule, before, opset=21):
    """The rule must not fire."""
    builder = gw.GraphBuilder(parse(before, opset) if isinstance(before, str) else before)
    assert builder.optimize([rule, *CLEAN_UP]).rules[getattr(rule, "name", rule)].count == 0


def weights(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def build(shapes, block, opset=24, dtype=np.float32):
    """A builder whose outputs are what the block makes of inputs of these shapes."""
    builder = gw.GraphBuilder(opset=opset)
    results = block(*(builder.create_input(shape=shape, data_type=dtype) for shape in shapes))
    for result in results if isinstance(results, tuple) else [results]:
        builder.set_output(result)
    return builder


def optimized(builder, never_empty="", **options):
    """The report and the model, which has the same results and leaves nothing for a second pass."""
    before = builder.to_onnx(annotate=False)
    report = builder.optimize(**options)
    after = builder.to_onnx(annotate=False)
    assert_same_results(before, after, 1e-5, 1e-5, never_empty)
    assert gw.GraphBuilder(after).optimize(**options).edits == 0
    return report, after
