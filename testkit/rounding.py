"""How far two results may part by rounding alone."""

import numpy as np

import graphwright as gw
from graphwright import op
from testkit.support import session_of

ROUNDINGS = 8  # of the largest element, which any result is allowed
WEIGHTED = ("BatchNormalization", "Conv", "ConvTranspose", "Gemm", "MatMul")
SALTS = np.random.default_rng(0).uniform(1e6, 1e7, 12)


def is_within(found, expected, slack=0):
    if isinstance(expected, list):  # a sequence
        return len(found) == len(expected) and all(map(is_within, found, expected))
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return False
    if expected.dtype.kind != "f":
        return np.array_equal(found, expected)
    largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    roundings = 1 if expected.dtype == np.float16 else ROUNDINGS  # those are computed as floats
    allowed = roundings * float(np.finfo(expected.dtype).eps) * largest + slack
    return np.allclose(found.astype(float), expected.astype(float), 0, allowed, equal_nan=True)


def shaken(model):
    """A session in which every float that is computed is off by up to one rounding, by `salt`."""
    builder = gw.GraphBuilder(model, strict=False)
    builder.inline_functions()
    salt, scopes = builder.create_input(name="salt", shape=[], data_type=np.float64), [builder]
    for seed, scope in enumerate(scopes):
        scopes += [body for node in scope.nodes for body in node.subgraphs.values()]
        made = [x for node in scope.nodes for x in node.outputs if x is not None]
        # These kernels round sums of their own, in which a weight may cancel another.
        weighted = [node for node in scope.nodes if node.op_type in WEIGHTED]
        weights = [x for node in weighted for x in node.inputs[1:] if x is not None]
        made += dict.fromkeys(x for x in weights if x.producer is None and scope is builder)
        for place, x in enumerate(made):
            if x.dtype is not None and x.dtype.kind == "f":
                eps, wide = float(np.finfo(x.dtype).eps), op.Cast(x, to=np.float64)
                finite = op.Min(op.Max(wide, -1e6), 1e6)
                error = op.Sin(finite * (salt + 1000.0 * seed + place)) * eps
                scope.replace_value(x, op.Cast(wide * (error + 1), to=x.dtype))
    return session_of(builder.to_onnx(annotate=False))


def is_rounding(model, feeds, slot, found, expected):
    """Whether the model's own roundings, had they fallen otherwise, can move an output as far."""
    session = shaken(model)
    others = [session.run(None, feeds | {"salt": np.array(salt)})[slot] for salt in SALTS]
    if any(other.shape != expected.shape for other in others):
        return True  # a size hangs on a comparison of equal numbers
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return False
    with np.errstate(invalid="ignore"):  # between infinities
        gaps = np.abs(np.array(others, float) - expected.astype(float))
    if expected.dtype.kind != "f":
        return bool(gaps.any()) and np.abs(found.astype(float) - expected).max() <= 4 * gaps.max()
    steady = (np.isfinite(np.array(others, float)) == np.isfinite(expected)).all(0)
    slack = 4 * gaps[np.isfinite(gaps)].max(initial=0)
    return is_within(found[steady], expected[steady], slack)
