"""An array is taken as it is at the call, and NumPy never takes a holder for an object."""

import operator
import weakref

import numpy as np
import pytest

import graphwright as gw
from graphwright import op, pattern as p

SIZE = 1000  # too large to be stored by content, or within a function
ZEROS = np.zeros(SIZE, np.float32)


def read_only(array):
    array.flags.writeable = False
    return array


class Foreign:
    """Lends its memory as another library's tensor does."""

    def __init__(self, buffer):
        self.kept, self.__array_interface__ = buffer, buffer.__array_interface__


def with_input(b, x, w):
    (y := x + x).producer.set_input(1, w)
    return y


def with_attribute(b, x, w):
    (y := b.op.Constant(value=ZEROS)).producer.set_attribute("value", w)
    return y


def with_default(b, x, w):
    b.set_default(y := b.create_input(shape=[SIZE]), w)
    return y


def by_rule(b, x, w):
    b.set_output(y := op.Sin(x))
    b.optimize(extra=[gw.rewrite(p.Sin("x"))(lambda x: w)], max_growth=10**6)
    return b.value(y.value_name) if y.value_name else y


USES = [
    lambda b, x, w: x + w,
    lambda b, x, w: w + x,
    lambda b, x, w: op.Sum(x, w),
    lambda b, x, w: op.Sum([x, w]),
    lambda b, x, w: op.Identity([x, w])[1],
    lambda b, x, w: b.value(*b.make_node("Add", [x, w])),
    lambda b, x, w: b.op.Constant(value=w),
    lambda b, x, w: b.create_const(w),
    lambda b, x, w: b.create_const(ZEROS).set_constant(w),
    lambda b, x, w: (x + x).producer.copy_with([x, w])[0],
    lambda b, x, w: gw.function(lambda a, c: a + c)(x, w),
    lambda b, x, w: gw.function(lambda a: a + w)(x),
    lambda b, x, w: gw.cond(x[0] == 0, lambda: w, lambda: x),
    lambda b, x, w: gw.while_loop(lambda s: x[0] > 0, lambda s: s + 1, w, builder=b),
    with_input,
    with_attribute,
    with_default,
    by_rule,
]
VIEWS = [
    lambda buffer: buffer,
    lambda buffer: read_only(buffer[:]),
    lambda buffer: np.broadcast_to(np.asarray(Foreign(buffer)), SIZE),
    lambda buffer: np.broadcast_to(buffer[:1], SIZE),
    lambda buffer: np.lib.stride_tricks.sliding_window_view(buffer, SIZE)[0],
    lambda buffer: np.frombuffer(buffer.data.toreadonly(), np.float32),
]


@pytest.mark.parametrize(
    ("use", "view"), [*((use, VIEWS[0]) for use in USES), *((USES[0], v) for v in VIEWS[1:])]
)
def test_a_buffer_can_be_used_again(b, use, view):
    x, buffer = b.create_input(name="x", shape=[SIZE]), ZEROS.copy()
    given = view(buffer)
    for number in (1, 2):
        buffer[:] = number
        if (y := use(b, x, given)) not in b.outputs:
            b.set_output(y)
    buffer[:] = 9
    assert [set(got) for got in b.run({"x": ZEROS}).values()] == [{1}, {2}]


def test_indices_and_masks_are_kept_too(b):
    x, places, mask = b.create_input(name="x", shape=[SIZE]), np.arange(SIZE), ZEROS == 0
    taken = [x[places], op.Where(mask, x, 0)]
    places[:], mask[:] = 0, False
    data = np.arange(SIZE, dtype=np.float32)
    for got in b.run({"x": data}, taken).values():
        np.testing.assert_array_equal(got, data)


def test_an_unchanged_array_is_stored_once(b):
    x, w = b.create_input(shape=[SIZE]), np.full(SIZE, np.nan, np.float32)
    shifted = gw.function(lambda a: a + w)
    shifted(shifted(x * w + w))
    assert len(b.initializers) == 1
    w[:] = 0
    x + w
    w[-1] = -0.0
    x + w
    assert len(b.initializers) == 3


def test_what_is_borrowed(b, tmp_path):
    x = b.create_input(shape=[SIZE])
    np.save(tmp_path / "w.npy", ZEROS)
    for w in [
        read_only(ZEROS.copy()),
        read_only(np.zeros((2, SIZE // 2), np.float32)).reshape(-1),
        np.frombuffer(ZEROS.tobytes(), np.float32),
        np.load(tmp_path / "w.npy", mmap_mode="r"),
    ]:
        first, second = ((x + w).producer.inputs[1] for _ in range(2))
        assert first == second and np.shares_memory(first.constant, w)
        assert np.shares_memory(b.create_const(w).constant, w)
    y = gw.function(lambda a: a + b.create_const(w))(x)
    assert np.shares_memory(y.producer.inputs[1].constant, w)


def test_a_view_is_copied_however_few_refer_to_its_writable_base(b):
    view = read_only(ZEROS.copy()[:])
    stored = (b.create_input() + view).producer.inputs[1]
    view.base[:] = 1
    assert not stored.constant.any()


def test_a_copy_takes_no_more_memory_than_it_must(b):
    x, w = b.create_input(), ZEROS.copy()
    wide = (x + np.broadcast_to(w, (10**6, SIZE))).producer.inputs[1]
    assert wide.constant.strides == (0, 4)
    x + w
    source = weakref.ref(w)
    del w
    assert source() is None


BITWISE = ["and_", "or_", "xor"]
ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]


@pytest.mark.parametrize("name", [*ARITHMETIC, *BITWISE, "lt", "le", "gt", "ge", "eq", "ne"])
def test_an_array_on_the_left(b, name):
    dtype, apply = np.int32 if name in BITWISE else np.float32, getattr(operator, name)
    left, right = np.array([[1, 2], [7, 4]], dtype), np.array([[3, 2], [2, 1]], dtype)
    x = b.create_input(name="x", data_type=dtype, shape=[2, 2])
    lefts = [left] if name == "matmul" else [left, left[0, 1]]
    results = b.run({"x": right}, [apply(each, x) for each in lefts])
    for each, got in zip(lefts, results.values(), strict=True):
        np.testing.assert_array_equal(got, apply(each, right), strict=True)


@pytest.mark.parametrize(
    ("call", "way"),
    [
        (lambda x, w: w.dot(x), "no array"),
        (lambda x, w: np.linalg.svd(x), "linalg.svd does not take a holder"),
        (lambda x, w: np.add.reduceat(x, [0]), "add.reduceat"),
        (lambda x, w: np.array([x, x]), "np.stack"),
        (lambda x, w: w[x], "op.Gather"),
        (lambda x, w: operator.iadd(w, x), "a = a"),
    ],
)
def test_numpy_names_the_way(b, refused, call, way):
    x = b.create_input(shape=[2, 2])
    with refused(b, TypeError, way):
        call(x, np.ones((2, 2), np.float32))


def test_what_numpy_can_do_with_a_holder(b):
    x = b.create_input(shape=[2, 3, 4])
    assert np.shape(np.transpose(x)) == (4, 3, 2) and np.transpose(x, (1, 0, 2)).shape == (3, 2, 4)
    assert np.result_type(x, np.float16) == np.float32 and not np.iscomplexobj(x)
