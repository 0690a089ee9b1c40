"""`sliding_window_view` gathers only the windows that a slice keeps."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import graphwright as gw

DATA = np.arange(7 * 12, dtype=np.float32).reshape(7, 12) % 11


def checked(program, shape=("h", "w")):
    b = gw.trace(program, {"x": (np.float32, list(shape))})
    got = b.run({"x": DATA})["output_0"]
    np.testing.assert_array_equal(got, program(DATA.copy()), strict=True)
    return b


@pytest.mark.parametrize("shape", [("h", "w"), DATA.shape])
@pytest.mark.parametrize(
    ("window", "axis", "key"),
    [
        (4, -1, np.s_[:, ::3]),
        (4, -1, np.s_[..., ::3, :]),
        (4, 1, np.s_[2, 1::4, ::-1]),
        (2, 0, np.s_[::-2]),
        ((2, 3), None, np.s_[::2, 1:-1:3]),
        ((2, 3), (1, 0), np.s_[::2, ::3, ..., 0]),
        ((2, 3), None, np.s_[4:2]),
    ],
)
def test_only_kept_windows_are_gathered(window, axis, key, shape):
    b = checked(lambda x: sliding_window_view(x, window, axis)[key], shape)
    whole = sliding_window_view(b.inputs[0], window, axis).shape
    assert not any(gw.same(node.outputs[0].shape, whole) for node in b.nodes)


@pytest.mark.parametrize("key", [..., 1, (1, 2, 0, 1), [0, 2], np.s_[None, ::2], np.s_[:, ::2]])
def test_other_keys_and_an_axis_given_twice(key):
    checked(lambda x: sliding_window_view(x, (2, 3), (1, 1))[key])


def test_a_size_and_a_comparison_as_operands():
    def program(x):
        windows = sliding_window_view(x == 3, x.shape[0] // 2, axis=1)
        assert windows.dtype == bool and windows.ndim == 3
        return windows[:, : windows.shape[1] - 1 : x.shape[0] // 3]

    checked(program)


def test_windows_are_read_only_views():
    def program(x):
        x[1:] -= 1
        windows = sliding_window_view(x[:, 1:], 3, 1)
        kept = windows[:, ::2]
        earlier = kept + windows[:, :5]
        x *= 2
        with pytest.raises((ValueError, gw.GraphError), match="read-only"):
            kept[0] = 1
        return np.concatenate([earlier, kept, windows[:, ::3], windows], 1)

    checked(program)


def test_a_loop_does_not_gather_at_each_step():
    def program(x):
        windows = sliding_window_view(x, 3, 0)
        return gw.fori_loop(0, windows.shape[0], lambda i, total: total + windows[i].sum(), 0.0)

    b = gw.trace(program, {"x": (np.float32, ["h", "w"])})
    assert b.run({"x": DATA})["output_0"] == sliding_window_view(DATA, 3, 0).sum()
    assert "Gather" in [node.op_type for node in b.nodes if node.outputs[0].rank == 3]


def test_a_bad_key_adds_nothing(b, refused):
    windows = sliding_window_view(b.create_input(shape=["n"]), 3)
    for key in (np.s_[::2, :, :], np.s_[..., ::2, ...], np.s_[::2, 3]):
        with refused(b, IndexError):
            windows[key]


def test_windows_from_a_function_follow_a_write():
    def program(x):
        frames = lambda a: sliding_window_view(a, 3, 1)[:, ::2]  # noqa: E731
        kept = (frames if isinstance(x, np.ndarray) else gw.function(frames))(x)
        x += 1
        return kept

    checked(program)
