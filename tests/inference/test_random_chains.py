"""Random operator chains, with targets made from other values' shapes, against onnxruntime."""

import random
import warnings

import numpy as np
import onnxruntime.capi.onnxruntime_pybind11_state as ort
import pytest

import graphwright as gw
from graphwright import op
from testkit.shape_truth import judge_shapes, real_shapes, without_declared_shapes
from testkit.support import judge

REFUSED = (ort.Fail, ort.InvalidArgument, ort.RuntimeException)
FAR = 2**63 - 1


def step(rng, b, x, y):
    rank = len(x.shape)
    axis = rng.randrange(-rank, rank)

    def size():
        source = rng.choice([x, y])
        return op.Gather(op.Shape(source), [rng.randrange(len(source.shape))])

    def index():
        if rng.random() < 0.5:
            return b.create_const_int64([rng.choice([0, 1, 2, -1, -3, FAR, -FAR, 10**9])])
        return rng.choice([size, lambda: op.Neg(size()), lambda: op.Sub(size(), 2)])()

    def const(*numbers):
        return b.create_const_int64(list(numbers))

    def reshaped():
        sizes = [op.Gather(op.Shape(x), [i]) for i in range(rank)]
        i = rng.randrange(rank)
        allowzero = rng.random() < 0.3
        if rng.random() < 0.5 and not allowzero:
            sizes[i] = const(-1)
        elif i:
            sizes[i - 1 : i + 1] = [op.Mul(sizes[i - 1], sizes[i])]
        if allowzero:
            rng.shuffle(sizes)
        return op.Reshape(x, op.Concat(*sizes, axis=0), allowzero=int(allowzero))

    steps = [
        reshaped,
        lambda: op.Slice(x, index(), index(), [axis], [rng.choice([1, 1, 2, 3, -1, -2])]),
        lambda: op.Slice(x, index(), [FAR], [axis]),
        lambda: op.Concat(x, rng.choice([x, y]), axis=axis),
        lambda: op.Add(x, y),
        lambda: op.Transpose(x, perm=rng.sample(range(rank), rank)),
        lambda: op.Unsqueeze(x, [axis]),
        lambda: op.Flatten(x, axis=axis),
        lambda: op.ReduceSum(x, [axis], keepdims=1),
        lambda: op.Expand(x, op.Shape(y)),
        lambda: op.Tile(x, [rng.choice([1, 1, 2]) for _ in range(rank)]),
        lambda: op.Pad(x, op.Concat(const(rng.randrange(3)), size(), axis=0), None, [axis]),
        lambda: op.ConstantOfShape(op.Concat(size(), op.Div(op.Add(size(), 1), 2), axis=0)),
        lambda: op.Cast(op.Range(op.Squeeze(size()), op.Squeeze(size()), 1), to=1),
        lambda: op.Cast(op.NonZero(x), to=1),
        lambda: op.Gather(x, op.Range(0, op.Squeeze(op.Gather(op.Shape(x), [axis])), 2), axis=axis),
    ]
    return rng.choice(steps)()


def chain(rng):
    b = gw.GraphBuilder(opset=21)
    shapes = {name: rng.choices([*"nmk", 1, 3], k=rng.randrange(1, 4)) for name in "xy"}
    pool = [b.create_input(name=name, shape=shape) for name, shape in shapes.items()]
    refused = []
    while len(pool) < 7:
        operands, seed = (rng.choice(pool[-2:]), rng.choice(pool)), rng.random()
        try:
            made = step(random.Random(seed), b, *operands)
        except gw.ShapeError:
            refused.append((seed, [x.value_name for x in operands]))
            continue
        if len(made.shape) < 5:
            pool.append(made)
    for holder in pool[2:]:
        b.set_output(holder)
    return b.to_onnx(annotate=False), shapes, refused


def assert_fails_to_run(seed, shapes):
    """A step that was refused, built again on sizes of which nothing is known."""
    b = gw.GraphBuilder(opset=21)
    inputs = [b.create_input(shape=[-1] * len(shape)) for shape in shapes]
    try:
        b.set_output(step(random.Random(seed), b, *inputs))
    except gw.ShapeError as error:
        assert "rank" in str(error)
        return
    feeds = {x.value_name: np.ones(s, np.float32) for x, s in zip(inputs, shapes, strict=True)}
    with pytest.raises(REFUSED):
        judge(b.to_onnx(annotate=False), feeds)


def is_assumed_away(model, real, sizes):
    """The two kinds of run with empty tensors that docs/dims.md leaves out."""
    for node in model.graph.node:
        settings = {attribute.name: attribute.i for attribute in node.attribute}
        if node.op_type == "Concat":
            parts = [real[name] for name in node.input if name in real]
            if len({tuple(np.delete(shape, settings["axis"])) for shape in parts}) > 1:
                return True
        copies = node.op_type == "Reshape" and not settings["allowzero"]
        if copies and list(sizes.values()).count(0) > 1:
            return True
    return False


def check_chain(seed):
    """Returns how many runs onnxruntime accepted."""
    rng = random.Random(seed)
    eager, shapes, refused = chain(rng)
    bare = without_declared_shapes(eager)
    with warnings.catch_warnings(action="error"):
        inferred = [eager, gw.infer_shapes(bare), gw.infer_shapes(eager)]
    accepted = 0
    for _ in range(6):
        sizes = {name: rng.choice([0, 1, 1, 2, 3, 5]) for name in "nmk"}
        feeds = {
            name: np.ones([sizes.get(size, size) for size in shape], np.float32)
            for name, shape in shapes.items()
        }
        try:
            truths = real_shapes(bare, [feeds])
        except REFUSED:
            continue
        if is_assumed_away(bare, truths[0], sizes):
            continue
        accepted += 1
        for model in inferred:
            assert not judge_shapes(model, truths).wrong, f"seed {seed} at {sizes}"
        for step_seed, names in refused:
            operands = [truths[0][name] for name in names]
            if all(map(all, operands)):  # onnxruntime checks less of an empty operand
                assert_fails_to_run(step_seed, operands)
    return accepted


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_shapes_agree_with_the_runtime(first):
    assert sum(map(check_chain, range(first, first + 30))) > 60
