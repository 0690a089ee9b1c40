"""The layers with weights, against their formulas in NumPy."""

from itertools import product

import ml_dtypes
import numpy as np
import pytest
from scipy.special import expit

import graphwright as gw
from graphwright import nn
from testkit.support import judge


def drawn(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32)


def stored(b):
    return {tensor.name: list(tensor.dims) for tensor in b.to_onnx().graph.initializer}


@pytest.fixture(params=[23, 13, "arrays"])
def check(request, load):
    """`layer(x, w)` gives `expected`, uses every weight, and leaves `optimize` nothing to do."""

    def checked(layer, x, arrays, expected):
        b = gw.GraphBuilder("g", opset=13 if request.param == 13 else 23)
        w = arrays
        if request.param != "arrays":
            w = load(b, {f"own.{name}": array for name, array in arrays.items()})["own"]
        y = layer(b.create_input(name="x", data_type=x.dtype, shape=["n", *x.shape[1:]]), w)
        results, expected = (each if type(each) is list else [each] for each in (y, expected))
        for result in results:
            b.set_output(result)
        for found, wanted in zip(judge(b.to_onnx(), {"x": x}).values(), expected, strict=True):
            np.testing.assert_allclose(found, np.float32(wanted), atol=2e-5, strict=True)
        if request.param == 23:
            assert all(node.name.startswith("own/") for node in b.nodes) and w.unused == []
            assert b.optimize(verify=False).edits == 0

    return checked


@pytest.mark.parametrize(("shape", "has_bias"), [*product([(2, 4), (2, 3, 4)], [False, True])])
def test_linear(check, shape, has_bias):
    x, w = drawn(*shape), {"weight": drawn(5, 4)} | ({"bias": drawn(5)} if has_bias else {})
    check(nn.linear, x, w, x @ w["weight"].T + w.get("bias", 0))


def test_embedding(check):
    ids, table = np.array([[4, 0, 1]]), drawn(5, 3)
    check(nn.embedding, ids, {"weight": table}, table[ids])


@pytest.mark.parametrize(
    ("stride", "padding", "pads"),
    [((2, 1), (0, 2), [(0, 0), (2, 2)]), (1, "same", [(1, 1), (1, 2)]), (2, "valid", [(0, 0)] * 2)],
)
def test_conv(check, stride, padding, pads):
    x, w = drawn(2, 4, 6, 7), {"weight": drawn(6, 2, 2, 2), "bias": drawn(6)}
    padded = np.pad(x, [(0, 0), (0, 0), *pads])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 4), (2, 3))[..., ::2, ::3]
    down, across = np.broadcast_to(stride, 2)
    grouped = np.stack(np.split(windows[:, :, ::down, ::across], 2, axis=1))
    y = np.einsum("gnchwij,gocij->ngohw", grouped, w["weight"].reshape(2, 3, 2, 2, 2))
    y = y.reshape(2, 6, *y.shape[3:]) + w["bias"][:, None, None]
    check(lambda x, w: nn.conv(x, w, stride, padding, dilation=(2, 3), groups=2), x, w, y)


def test_conv_transpose(check):
    x, w = drawn(2, 4, 5), {"weight": drawn(4, 3, 2), "bias": drawn(6)}
    y = np.zeros((2, 6, 4 * 3 + 2 + 1 + 2))
    for channel, place, tap in np.ndindex(4, 5, 2):
        share = x[:, channel, place, None] * w["weight"][channel, :, tap]
        y[:, channel // 2 * 3 :][:, :3, 3 * place + 2 * tap] += share
    y = y[..., 1:-1] + w["bias"][:, None]
    check(lambda x, w: nn.conv_transpose(x, w, 3, 1, 2, groups=2, dilation=2), x, w, y)


def standard(x, axes, eps=1e-5):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + eps)


@pytest.mark.parametrize("shape", [(4,), (3, 4)])
def test_layer_norm_and_rms_norm(check, shape):
    x, axes = drawn(2, 3, 4) / 1000, tuple(range(-len(shape), 0))
    w = {"weight": drawn(*shape), "bias": drawn(*shape, seed=1)}
    check(nn.layer_norm, x, w, standard(x, axes) * w["weight"] + w["bias"])
    root = np.sqrt((x * x).mean(axes, keepdims=True) + np.finfo(np.float32).eps)
    check(nn.rms_norm, x, {"weight": w["weight"]}, x / root * w["weight"])


def test_group_norm(check):
    x, w = drawn(2, 6, 5), {"weight": drawn(6), "bias": drawn(6, seed=1)}
    y = standard(x.reshape(2, 3, 10), 2, 0.1).reshape(x.shape) * w["weight"][:, None]
    check(lambda x, w: nn.group_norm(x, w, 3, eps=0.1), x, w, y + w["bias"][:, None])


@pytest.mark.parametrize("is_affine", [False, True])
def test_batch_norm(check, is_affine):
    x, w = drawn(2, 3), {"running_mean": drawn(3), "running_var": np.exp(drawn(3))}
    w |= {"num_batches_tracked": np.array(7)}
    w |= {"weight": drawn(3, seed=1), "bias": drawn(3, seed=2)} if is_affine else {}
    y = (x - w["running_mean"]) / np.sqrt(w["running_var"] + 1e-5)
    check(nn.batch_norm, x, w, y * w.get("weight", 1) + w.get("bias", 0))


def lstm_step(a, b, h, c):
    i, f, g, o = np.split(a + b, 4)
    c = expit(f) * c + expit(i) * np.tanh(g)
    return expit(o) * np.tanh(c), c


def gru_step(a, b, h):
    (r, z, _), (*_, new), (*_, old) = (np.split(each, 3) for each in (expit(a + b), a, b))
    return ((1 - z) * np.tanh(new + r * old) + z * h,)


@pytest.mark.parametrize(("is_lstm", "ways", "depth"), [*product([False, True], [1, 2], [1, 2])])
def test_lstm_and_gru(check, is_lstm, ways, depth):
    """Two layers come with biases, first states, lengths and the batch first."""
    x, w, rows, is_full = drawn(2, 3, 5), {}, 4 * (3 + is_lstm), depth == 2
    lengths = np.array([3, 2 if is_full else 3])
    firsts = drawn(1 + is_lstm, depth * ways, 2, 4) * is_full
    y, lasts = x, firsts.copy()
    for n in range(depth):
        below, y = y, np.zeros((2, 3, ways, 4))
        for way, end in enumerate(["", "_reverse"][:ways]):
            own = {"weight_ih": (rows, below.shape[2]), "weight_hh": (rows, 4)}
            own |= {"bias_ih": (rows,), "bias_hh": (rows,)} if is_full else {}
            own = {key: drawn(*own[key], seed=len(w) + i) for i, key in enumerate(own)}
            w |= {f"{key}_l{n}{end}": array for key, array in own.items()}
            for row in range(2):
                state = lasts[:, n * ways + way, row]
                for t in range(lengths[row])[:: 1 - 2 * way]:
                    a = own["weight_ih"] @ below[row, t] + own.get("bias_ih", 0)
                    b = own["weight_hh"] @ state[0] + own.get("bias_hh", 0)
                    state[:] = (lstm_step if is_lstm else gru_step)(a, b, *state)
                    y[row, t, way] = state[0]
        y = y.reshape(2, 3, -1)

    def layer(x, w):
        options = {}
        if is_full:
            b = x.get_owner_builder()
            hx = [b.create_input(name=f"first{i}", shape=s.shape) for i, s in enumerate(firsts)]
            ends = b.create_input(name="lengths", data_type=np.int64, shape=[2])
            for value, default in zip([*hx, ends], [*firsts, lengths], strict=True):
                b.set_default(value, default)
            options = {"hx": hx if is_lstm else hx[0], "batch_first": True, "lengths": ends}
        y, last = (nn.lstm if is_lstm else nn.gru)(x, w, **options)
        return [y, *last] if is_lstm else [y, last]

    x, y = (x, y) if is_full else (x.swapaxes(0, 1), y.swapaxes(0, 1))
    check(layer, x, w, [y, *lasts])


@pytest.mark.parametrize("by", ["linear", "linear, after a look at its shape", "hand"])
def test_a_weight_keeps_its_name_and_stays_on_disk(load, tmp_path, by):
    b, weight = gw.GraphBuilder("g"), drawn(40, 40).astype(ml_dtypes.bfloat16)
    w = load(b, {"fc.weight": weight}, np.float32)
    x = b.create_input(
        name="x", shape=["batch", "seq", 40 if by == "linear" else len(w["fc.weight"])]
    )
    b.set_output(x @ w["fc.weight"].T if by == "hand" else nn.linear(x, w["fc"]), name="y")
    b.optimize(verify=True)
    assert stored(b) == {"fc.weight": [40, 40]} and len(b.nodes) == 1
    assert by == "linear" or (w["fc.weight"].constant == weight).all()
    expected = drawn(1, 2, 40) @ np.float32(weight).T
    np.testing.assert_allclose(b.run({"x": drawn(1, 2, 40)})["y"], expected, atol=1e-5)
    (tmp_path / "model.safetensors").write_bytes(b"")
    with pytest.raises(gw.GraphError, match="has been overwritten"):
        b.to_onnx()


def test_a_folded_weight_is_named_after_its_source(load):
    b, statistics = gw.GraphBuilder("g"), {"running_mean": drawn(4), "running_var": drawn(4) ** 2}
    w = load(b, {"conv.weight": drawn(4, 2, 3), **statistics})
    b.set_output(nn.batch_norm(nn.conv(b.create_input(shape=[1, 2, 5]), w["conv"]), w))
    b.optimize(verify=True)
    (conv,) = b.nodes
    assert conv.inputs[1].name.startswith("conv.weight_")


@pytest.mark.parametrize("is_head_first", [False, True])
def test_tied_weights_are_stored_once(load, is_head_first):
    b, table, ids = gw.GraphBuilder("g"), drawn(600, 512), np.array([[1, 7]])
    w = load(b, {"tied.weight": table})["tied"]
    calls = [(nn.embedding, ids, table[ids]), (nn.linear, table[ids], table[ids] @ table.T)]
    calls = calls[::-1] if is_head_first else calls
    for layer, x, _ in calls:
        b.set_output(
            layer(b.create_input(name=layer.__name__, data_type=x.dtype, shape=x.shape), w)
        )
    b.optimize(verify=False)
    assert list(stored(b)) == ["tied.weight"]
    found = b.run({layer.__name__: x for layer, x, _ in calls})
    for y, (*_, expected) in zip(found.values(), calls, strict=True):
        np.testing.assert_allclose(y, expected, atol=1e-3)


@pytest.mark.parametrize("opset", [13, 23])
def test_layers_in_a_function_in_a_loop(load, opset):
    b, arrays = gw.GraphBuilder("g", opset=opset), {}
    for n in range(2):
        arrays |= {f"h.{n}.fc.weight": drawn(4, 4, seed=n), f"h.{n}.ln.weight": drawn(4, seed=n)}
    layers = load(b, arrays).layers("h")

    @gw.function
    def block(x, w):
        return nn.layer_norm(nn.linear(x, w["fc"]), w["ln"])

    x, y = b.create_input(name="x", shape=["batch", 3, 4]), drawn(2, 3, 4)
    b.set_output(
        gw.fori_loop(0, 2, lambda _, x: block(block(x, layers[0]), layers[1]), x), name="y"
    )
    for n in (0, 1, 0, 1):
        y = standard(y @ arrays[f"h.{n}.fc.weight"].T, 2) * arrays[f"h.{n}.ln.weight"]
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": drawn(2, 3, 4)})["y"], y, atol=1e-4)
    assert stored(b).keys() >= arrays.keys()
    assert sum(function.name.startswith("block") for function in b.to_onnx().functions) == 1


@pytest.mark.parametrize(
    ("layer", "arrays", "kind", "message"),
    [
        (
            nn.linear,
            {"weight": drawn(4, 6)},
            gw.ShapeError,
            r"weight: float32\[4, 6\]> do not fit x",
        ),
        (nn.linear, {"weight": drawn(6, 4), "bias": drawn(5)}, gw.ShapeError, "B = own.bias"),
        (nn.linear, {"weight": drawn(1, 4, 3)}, gw.ShapeError, "is a matrix"),
        (nn.linear, {"weight": np.ones((6, 4), "f2")}, gw.DTypeError, "takes a dtype"),
        (nn.layer_norm, {"gamma": drawn(4)}, KeyError, "no weight 'own.weight' in .* gamma"),
        (nn.gru, {"weight_ih_l0": drawn(8, 4)}, gw.ShapeError, r"weight_ih_l0: float32\[8, 4\]"),
    ],
)
def test_a_misfit_is_named_with_its_neighbours_and_changes_nothing(
    load, layer, arrays, kind, message
):
    b = gw.GraphBuilder("g")
    w = load(b, {f"own.{name}": array for name, array in arrays.items()})
    x = b.create_input(name="x", shape=["batch", 3, 4])
    with pytest.raises(kind, match=message):
        layer(x, w["own"])
    assert not b.nodes and not stored(b)
    with pytest.raises(TypeError, match="a holder and a mapping"):
        layer(x, x)
