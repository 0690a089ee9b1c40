"""A function traced at fixed sizes is a frozen export. Traced at others, it is the judge."""

import numpy as np
import onnx

import graphwright as gw
from testkit.invariants import violations
from testkit.support import judge


def weights(*shape):
    return np.random.default_rng(sum(shape)).normal(0, 0.5, shape).astype(np.float32)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def traced(fn, shapes, sizes, opset=18):
    inputs = {key: (np.float32, [sizes.get(s, s) for s in shape]) for key, shape in shapes.items()}
    # Through a proto, so that each value has its frozen shape declared.
    return gw.GraphBuilder(gw.trace(fn, inputs, opset=opset).to_onnx(annotate=False))


def axes_of(shapes, names):
    axes = {key: {a: s for a, s in enumerate(shape) if s in names} for key, shape in shapes.items()}
    return {key: named for key, named in axes.items() if named}


def assert_freed(fn, shapes, old, new, opset=18, **options):
    """`shapes` have names, `old` and `new` their sizes. A name that `old` lacks is never frozen."""
    b = traced(fn, shapes, old, opset)
    report = b.make_dynamic(axes_of(shapes, old), **options)
    assert not violations(b._model)
    onnx.checker.check_model(model := b.to_onnx(), full_check=True)
    for sizes in (new | old, new):
        feeds = {
            key: 2 * weights(*[sizes.get(s, s) for s in shape]) for key, shape in shapes.items()
        }
        expected = judge(traced(fn, shapes, sizes, opset).to_onnx(), feeds)
        for name, found in judge(model, feeds).items():
            np.testing.assert_allclose(found, expected[name], 1e-4, 1e-5, strict=True)
    return report


def refusal(fn, shapes, old, **options):
    """The message. The model must be as it was."""
    b = traced(fn, shapes, old)
    before = b.to_onnx().SerializeToString()
    try:
        report = b.make_dynamic(axes_of(shapes, old), **options)
    except gw.GraphError as error:
        assert b.to_onnx().SerializeToString() == before and not violations(b._model)
        return str(error)
    raise AssertionError(f"It was not refused:\n{report}")
