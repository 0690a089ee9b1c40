"""Layers as plain functions of a holder and a mapping of weights, in PyTorch's layouts.

Sizes come from the weights, a bias is used if there is one, and nodes are named after the prefix.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._builder import GraphBuilder
from graphwright._builder.weights import MissingWeight, Weights, derived
from graphwright._eager import TensorHolder, TensorLike, hold
from graphwright._eager.blocks import Block, opened
from graphwright._eager.handle import same
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.sizes import once
from graphwright._eager.subgraphs.structures import leaves, map_leaves
from graphwright._eager.subgraphs.traces import as_value
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._schemas import signature_at

__all__ = ["KVCache", "attention", "batch_norm", "conv", "conv_transpose", "embedding"]
__all__ += ["group_norm", "gru", "layer_norm", "linear", "lstm", "rms_norm", "rotary"]

_PAIR = "key", "value"
_Named = Mapping[str, Any]  # `Weights`, or a dict of holders or arrays
_Sizes = int | Sequence[int]  # one for all spatial axes, or one for each


def linear(x: TensorHolder, w: _Named) -> TensorHolder:
    """`x @ weight.T + bias`, where `weight` is [outputs, inputs]."""
    with _layer(x, w):
        if x.rank == 2:
            return op.Gemm(x, w["weight"], w.get("bias"), transB=1)
        if (matrix := derived(np.transpose, w, "weight")).ndim != 2:
            raise ShapeError("The weight of a linear layer is a matrix.")
        return op.Add(op.MatMul(x, matrix), w["bias"]) if "bias" in w else op.MatMul(x, matrix)


def embedding(ids: TensorHolder, w: _Named) -> TensorHolder:
    """The rows of `weight` that the ids name."""
    with _layer(ids, w):
        return op.Gather(w["weight"], ids)


def conv(
    x: TensorHolder,
    w: _Named,
    stride: _Sizes = 1,
    padding: _Sizes | str = 0,
    dilation: _Sizes = 1,
    groups: int = 1,
) -> TensorHolder:
    """`weight` is [outputs, inputs / groups, ...]. `padding` may also be "valid" or "same"."""
    with _layer(x, w):
        sizes = _each(w, 0 if padding == "valid" else padding, strides=stride, dilations=dilation)
        if isinstance(padding, str) and padding != "valid":  # auto_pad does not run dilated
            if padding != "same" or set(sizes["strides"]) != {1}:
                raise GraphError("A named padding is 'valid', or with a stride of 1 'same'.")
            reach = np.multiply(sizes["dilations"], np.subtract(w["weight"].shape[2:], 1))
            sizes["pads"] = [*reach // 2, *reach - reach // 2]
        return op.Conv(x, w["weight"], w.get("bias"), group=groups, **sizes)


def conv_transpose(
    x: TensorHolder,
    w: _Named,
    stride: _Sizes = 1,
    padding: _Sizes = 0,
    output_padding: _Sizes = 0,
    groups: int = 1,
    dilation: _Sizes = 1,
) -> TensorHolder:
    """`weight` is [inputs, outputs / groups, ...]."""
    with _layer(x, w):
        sizes = _each(w, padding, strides=stride, output_padding=output_padding, dilations=dilation)
        return op.ConvTranspose(x, w["weight"], w.get("bias"), group=groups, **sizes)


def layer_norm(x: TensorHolder, w: _Named, eps: float = 1e-5) -> TensorHolder:
    """Over as many last axes as `weight` has."""
    with _layer(x, w):
        operands = x, w["weight"], w.get("bias")
        return _fused("LayerNormalization", *operands, axis=-w["weight"].ndim, epsilon=eps)[0]


def rms_norm(x: TensorHolder, w: _Named, eps: float | None = None) -> TensorHolder:
    """Over as many last axes as `weight` has. `eps` is by default float32's or float64's."""
    with _layer(x, w):
        eps = 2.0 ** (-52 if x.dtype == np.float64 else -23) if eps is None else eps
        (y,) = _fused("RMSNormalization", x, w["weight"], axis=-w["weight"].ndim, epsilon=eps)
        return op.Add(y, w["bias"]) if "bias" in w else y


def group_norm(x: TensorHolder, w: _Named, num_groups: int, eps: float = 1e-5) -> TensorHolder:
    """Of [batch, channels, ...], over each group of channels and all later axes."""
    with _layer(x, w):
        operands = x, w["weight"], w.get("bias", np.zeros(w["weight"].shape, x.dtype))
        return _fused("GroupNormalization", *operands, num_groups=num_groups, epsilon=eps)[0]


def batch_norm(x: TensorHolder, w: _Named, eps: float = 1e-5) -> TensorHolder:
    """Of [batch, channels, ...], by `running_mean` and `running_var`. `weight` is optional."""
    with _layer(x, w):
        if isinstance(w, Weights):  # it serves only in training, and is no forgotten weight
            w._unused.discard(f"{w._prefix}num_batches_tracked")
        mean, ones = w["running_mean"], np.ones(w["running_mean"].shape, x.dtype)
        scale, bias = w.get("weight", ones), w.get("bias", 0 * ones)
        return op.BatchNormalization(x, scale, bias, mean, w["running_var"], epsilon=eps)


def lstm(
    x: TensorHolder, w: _Named, hx: Any = None, *, batch_first: bool = False, lengths: Any = None
) -> tuple[TensorHolder, tuple[TensorHolder, TensorHolder]]:
    """`output, (h, c)` of [seq, batch, inputs], with the layers and directions that `w` has.

    `hx` is the first `(h, c)`. With `lengths`, each row ends at its own, as in a packed sequence.
    """
    y, h, c = _recurrent(op.LSTM, (0, 3, 1, 2), x, w, hx, batch_first, lengths)
    return y, (h, c)


def gru(
    x: TensorHolder, w: _Named, hx: Any = None, *, batch_first: bool = False, lengths: Any = None
) -> tuple[TensorHolder, TensorHolder]:
    """`output, h`. The arguments are as in `lstm`, with `hx` the first `h`."""
    call = partial(op.GRU, linear_before_reset=1)
    y, h = _recurrent(call, (1, 0, 2), x, w, hx, batch_first, lengths)
    return y, h


def _recurrent(
    call: Any, gates: tuple[int, ...], x: Any, w: _Named, hx: Any, batch_first: bool, lengths: Any
) -> list[TensorHolder]:
    """`gates` has PyTorch's in ONNX's order."""
    with _layer(x, w):
        ends = ["", "_reverse"] if "weight_hh_l0_reverse" in w else [""]
        ways, depth = len(ends), 1 + sum(f"weight_hh_l{n}" in w for n in range(1, len(w)))
        direction = "bidirectional" if ways == 2 else None
        call = partial(call, direction=direction, outputs=3 if call is op.LSTM else 2)
        lengths = None if lengths is None else lengths.astype(np.int32, copy=False)
        firsts = [op.Split(state, [ways] * depth) if depth > 1 else [state] for state in leaves(hx)]

        def stacked(*stems: str) -> Any:
            return derived(_stacker(gates, ways), w, *(stem + e for e in ends for stem in stems))

        x, lasts = op.Transpose(x, perm=[1, 0, 2]) if batch_first else x, []
        for n in range(depth):
            weights = stacked(f"weight_ih_l{n}"), stacked(f"weight_hh_l{n}")
            bias = stacked(f"bias_ih_l{n}", f"bias_hh_l{n}") if "bias_ih_l0" in w else None
            size, states = weights[1].shape[-1], [first[n] for first in firsts]
            y, *last = call(x, *weights, bias, lengths, *states, hidden_size=size)
            lasts.append(last)
            if (is_turned := batch_first and n == depth - 1) or ways == 2:
                y = op.Transpose(y, perm=[2, 0, 1, 3] if is_turned else [0, 2, 1, 3])
            x = op.Reshape(y, [0, 0, 2 * size]) if ways == 2 else op.Squeeze(y, [1 + is_turned])
        return [x, *([op.Concat(*s, axis=0) for s in zip(*lasts, strict=True)] if n else last)]


@cache
def _stacker(gates: tuple[int, ...], ways: int) -> Callable[..., Any]:
    def stack(*parts: Any) -> Any:
        ordered = [np.split(part, len(gates))[gate] for part in parts for gate in gates]
        return np.concatenate(ordered).reshape(ways, -1, *parts[0].shape[1:])

    return stack


class KVCache:
    """Earlier tokens' keys and values for one pass through a model. Each `attention` takes a pair.

    Attributes:
        past: A pair of [batch, heads, past, size] for each layer, or None before the first token.
        present: The same with the new tokens, for the layers so far. A loop can carry this list.
        length: How many tokens `past` has.
    """

    def __init__(self, past: Sequence[Sequence[TensorHolder]] | None = None) -> None:
        self.past, self.length = past, past[0][0].shape[2] if past else 0
        self.present: list[Sequence[TensorHolder]] = []

    @classmethod
    def from_inputs(cls, b: GraphBuilder, layers: int, shape: Any, dtype: Any = "f4") -> KVCache:
        """Makes inputs of this shape: `past_key_values.0.key`, `past_key_values.0.value`, ..."""
        new = partial(b.create_input, data_type=dtype, shape=shape)
        return cls([[new(name=f"past_key_values.{n}.{x}") for x in _PAIR] for n in range(layers)])

    def set_outputs(self) -> None:
        """Makes `present` the outputs `present.0.key`, `present.0.value`, and so on."""
        for n, pair in enumerate(self.present):
            for kind, x in zip(_PAIR, pair, strict=True):
                x.get_owner_builder().set_output(x, name=f"present.{n}.{kind}")


def attention(
    q: TensorHolder,
    k: TensorHolder,
    v: TensorHolder,
    *,
    heads: int | None = None,
    mask: TensorLike | None = None,
    is_causal: bool = False,
    window: int | None = None,
    scale: float | None = None,
    cache: KVCache | None = None,
) -> TensorHolder:
    """`softmax(q @ k.T * scale + mask) @ v` of [batch, seq, heads * size] or of split heads.

    `k` and `v` may have fewer heads. `mask` is a tokenizer's [batch, keys], or broadcasts to
    [batch, heads, seq, keys]; False or an integer's 0 hides a key, and floats are added. With
    `window`, a token sees only the last so many keys, up to its own.
    """
    with _layer(q, {}):
        (batch, heads, length, size), is_causal = _split(q, heads), is_causal or bool(window)
        if any(number is not None and number <= 0 for number in (window, scale)):
            raise GraphError(f"window={window} and scale={scale} must each be positive, or None.")
        if is_causal and not same(length, k.shape[-2]):
            raise ShapeError(
                f"is_causal needs a key for each query, but q has {length} and k {k.shape[-2]}.",
                hint="give the earlier keys as a cache, or say in a mask which each query sees.",
            )
        if cache and cache.past and len(cache.present) == len(cache.past):
            raise GraphError(f"Each of the cache's {len(cache.past)} pairs has had its attention.")
        past = cache.past[len(cache.present)] if cache and cache.past else ()
        if mask is not None or window:
            sizes = batch, length, past[0].shape[2] if past else 0, k.shape[-2]
            mask = _shared(_full_mask, q, mask, q.dtype, window, *sizes)
        settings = {"scale": scale, "is_causal": is_causal or None, "outputs": cache and 3}
        if q.rank == 3:
            settings |= {"q_num_heads": heads, "kv_num_heads": k.shape[-1] // size}
        y, *present = _fused("Attention", q, k, v, mask, *past, **settings)
    if cache:
        cache.present.append(tuple(present))
    return y


def _full_mask(q: TensorHolder, mask: Any, dtype: Any, window: int | None, *sizes: Any) -> Any:
    """Of booleans or of `dtype`, with all queries and keys: onnxruntime broadcasts neither."""
    batch, length, past, new = sizes
    if mask is not None:
        if mask.rank not in (2, 4) or (same(mask.shape[-1], new) and not same(past, 0)):
            raise ShapeError(
                f"A mask is [batch, keys] or [batch, heads, seq, keys], for the {past + new} keys "
                f"with those of a cache, but this is {mask._value}."
            )
        is_by_query = mask.rank == 2 and same(mask.shape[0], length) and not same(length, 1)
        if is_by_query and same(batch, length) and mask.dtype.kind not in "iu":
            raise ShapeError(f"{mask._value} may be by batch or by query: give the mask four axes.")
        if mask.rank == 2 and (same(batch, length) or not is_by_query):
            if mask.dtype.kind not in "biu":
                raise DTypeError(
                    f"{mask._value} may be a tokenizer's ones and zeros, or numbers to add.",
                    hint="pass mask != 0 for the first, and mask[:, None, None] for the second.",
                )
            mask = op.Unsqueeze(mask, [1, 2])
        mask = mask.astype(bool if mask.dtype.kind in "biu" else dtype, copy=False)
    if window:
        keys = np.arange(past + new, like=q)
        queries = keys if same(past, 0) else np.arange(past, past + new, like=q)
        near = keys > op.Unsqueeze(queries - window, [1])
        if mask is None or mask.dtype == bool:
            return near if mask is None else mask & near
        return op.Where(near, mask, -np.inf)
    columns = past + new if same(mask.shape[-1], 1) else 1
    if same((mask.shape[-2], columns), (length, 1)) or Emitter(q._space).opset < 23:
        return mask
    return op.Expand(mask, op.Concat(op.Shape(q, start=-2, end=-1), [columns], axis=0))


def rotary(
    x: TensorHolder,
    positions: TensorLike,
    *,
    heads: int | None = None,
    theta: float | Sequence[float] = 10000.0,
    interleaved: bool = False,
) -> TensorHolder:
    """Rotates queries or keys, as `attention` takes them, by positions of [batch, seq] or [seq].

    `theta` is the base of the frequencies, or those themselves; with fewer than half a head's size,
    its end stays as it is. `interleaved` pairs neighbours, and not one element of each half.
    """
    with _layer(x, {}):
        batch, heads, length, size = _split(x, heads)
        steps: Any = theta if np.ndim(theta) else np.power(theta, -np.arange(0, size, 2) / size)
        if 2 * len(steps) > size:
            raise ShapeError(f"A head of size {size} has no {len(steps)} pairs to rotate.")
        angles = _shared(_angles, x, positions, tuple(steps))
        waves = [_shared(_wave, x, angles, f, x.dtype, batch, length) for f in (op.Cos, op.Sin)]
        settings = {"interleaved": interleaved, "rotary_embedding_dim": 2 * len(steps) % size}
        return _fused("RotaryEmbedding", x, *waves, num_heads=heads, **settings)[0]


def _angles(_: Any, positions: TensorHolder, steps: Any) -> Any:
    if positions.rank not in (1, 2):
        raise ShapeError(f"Positions are [batch, seq] or [seq], but this is {positions._value}.")
    return op.Unsqueeze(positions.astype(np.float32, copy=False), [-1]) * np.float32(steps)


def _wave(_: Any, angles: TensorHolder, wave: Any, dtype: Any, *tokens: Any) -> Any:
    table = wave(angles).astype(dtype, copy=False)
    return table if same(table.shape[:-1], tokens) else op.Expand(table, [*tokens, 1])


def _split(x: TensorHolder, heads: int | None) -> Any:
    """Batch, heads, length and the size of a head."""
    if x.rank == 4 and (heads is None or same(heads, x.shape[1])):
        return x.shape
    if x.rank == 3 and heads and same(x.shape[2] % heads, 0):
        return x.shape[0], heads, x.shape[1], x.shape[2] // heads
    forms = "[batch, seq, heads * size] nor [batch, heads, seq, size]"
    raise ShapeError(f"With heads={heads}, {x._value} is neither {forms}.")


def _shared(make: Callable[..., TensorHolder], near: TensorHolder, x: Any, *more: Any) -> Any:
    """`make(near, x, *more)`, computed once for all layers."""
    value = None if x is None else as_value(near._space, x)
    made = partial(make, near, value and hold(near._space, value), *more)
    return hold(near._space, once(Emitter(near._space), (make, value, more), lambda: made()._value))


def _each(w: _Named, padding: Any, **given: Any) -> dict[str, Any]:
    """A convolution's attributes, with a number for each spatial axis, or each of its ends."""
    rank, given = w["weight"].ndim - 2, given | {"pads": padding}
    sizes = {key: [*n] if np.ndim(n) else [n] * rank for key, n in given.items()}
    return sizes | {"pads": sizes["pads"] * 2}


@contextmanager
def _layer(x: TensorHolder, w: _Named) -> Iterator[None]:
    """Names the block's nodes. If it raises, they are taken back, and the weights are listed."""
    if not isinstance(x, TensorHolder) or not isinstance(w, Mapping):
        raise TypeError(f"A layer takes a holder and a mapping of weights, not {(x, w)!r:.160}.")
    prefix = w._prefix if isinstance(w, Weights) else ""
    try:
        with x._space.transaction(), opened(x._space.model, Block(prefix and f"{prefix[:-1]}/")):
            yield
    except MissingWeight:
        raise
    except KeyError as error:  # of a dict
        raise MissingWeight(f"There is no weight {error} among {list(w)}.") from None
    except ValueError as error:  # NumPy's too, for weights that cannot be stacked
        if not isinstance(w, Weights):
            raise
        hint = "load_safetensors takes a dtype for floats." if isinstance(error, DTypeError) else ""
        kind = type(error) if isinstance(error, GraphError) else ShapeError
        raise kind(f"{w!r} do not fit {x._value}.\n{error}", hint=hint) from None


def _fused(op_type: str, *operands: Any, **settings: Any) -> list[TensorHolder]:
    """The operator's outputs. In an opset that lacks it, its nodes are those of `convert_opset`."""
    b, call = operands[0].get_owner_builder(), partial(getattr(op, op_type), **settings)
    signature = signature_at("", op_type, opset := Emitter(b._space).opset)
    if signature is not None and not (signature.deprecated or signature.is_partial):
        return leaves(call(*operands))
    alone = GraphBuilder(op_type)
    inputs = map_leaves(lambda x: alone.create_input(data_type=x.dtype, shape=x.shape), operands)
    for y in leaves(call(*inputs)):
        alone.set_output(y)
    alone.convert_opset(opset, verify=False)
    given = [hold(b._space, as_value(b._space, x)) for x in leaves(operands)]
    return list(b.call_model(alone, given, inline=b._space.graph.parent is None))
