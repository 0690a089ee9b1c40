"""For each fusion, a block as exporters spell it, and a near miss that must stay."""

# ruff: noqa: E501  (a case to a line)
import math

import numpy as np

from graphwright import op
from testkit.rewriting import weights


def widened(x, back=np.float16):
    return over_rms(x.astype(np.float32)).astype(back) * weights(6).astype(back)


def standardize(x, axes=(-1,), other_axes=None):
    centred = x - op.ReduceMean(x, axes)
    return centred / op.Sqrt(op.ReduceMean(op.Pow(centred, 2), other_axes or axes) + 1e-5)


def distributed(x, axes=(-1,)):
    mean = op.ReduceMean(x, axes)
    centred = x - mean
    factor = op.Reciprocal(op.Sqrt(op.ReduceMean(centred * centred, [-1]) + 1e-5)) * weights(6)
    return x * factor + (weights(1, 6) - mean * factor)


def over_rms(x, power=2):
    return x * op.Reciprocal(op.Sqrt(op.ReduceMean(op.Pow(x, power), [-1]) + 1e-6))


def gelu(x, root=2.0):
    return x * (op.Erf(x / math.sqrt(root)) + 1) * 0.5


def tanh_gelu(x):
    return 0.5 * x * (1 + op.Tanh((x + 0.044715 * op.Pow(x, 3)) * math.sqrt(2 / math.pi)))


def softmax(x, axis=-1):
    grown = np.exp(x - np.max(x, axis, keepdims=True))
    return grown / grown.sum(axis, keepdims=True)


def log_softmax(x, keepdims=True):
    shifted = x - x.max(-1)[..., None]
    return shifted - np.log(np.sum(np.exp(shifted), -1, keepdims=keepdims))


def scaled_first(x, axis=-1):
    return weights(6) * (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def rotate(x, repeated=True):
    angles = op.Range(0, x.shape[2], op.Squeeze(op.Shape(x, end=1)) * 0 + 1).astype(x.dtype)
    angles = angles[:, None] * weights(2)
    angles = op.Concat(angles, angles if repeated else -angles, axis=-1)
    return x * op.Cos(angles) + op.Concat(-x[..., 2:], x[..., :2], axis=-1) * op.Sin(angles)


def attend(q, k, v, mask=None, axis=-1):
    scores = q @ k.transpose(0, 1, 3, 2) / 2
    return op.Softmax(scores if mask is None else scores + mask, axis=axis) @ v


def capped(q, k, v, mask, cap=1.5):
    return op.Softmax(op.Tanh(q @ k.transpose(0, 1, 3, 2) / 3) * cap + mask) @ v


def biased(q, k, v, mask, bias):
    return op.Softmax(q @ k.transpose(0, 1, 3, 2) / 2 + bias + mask) @ v


def repeat(x, axis=2):
    batch, heads, length, width = x.shape
    target = [batch, heads, 2, length, width] if axis == 2 else [batch, 2, heads, length, width]
    return op.Expand(op.Unsqueeze(x, [axis]), target).reshape(batch, 2 * heads, length, width)


def cached(q, k, v, past_k, past_v, order=1):
    k, v = op.Concat(*[past_k, k][::order], axis=2), op.Concat(past_v, v, axis=2)
    return attend(q, k, v), k, v


ROW, CUBE = [["n", 6]], [["n", 3, "t"]]
QKV = [["b", 2, "s", 4], ["b", 2, "t", 4], ["b", 2, "t", 4]]
GROUPED = [["b", 4, "s", 4], *QKV[1:]]
CACHE = [["b", 2, "s", 4]] * 3 + [["b", 2, "past", 4]] * 2

# rule, input shapes, the block, the operator that comes out, the near miss
CASES = [
    ("fuse_layer_normalization", ROW, standardize, "LayerNormalization", lambda x: standardize(x, other_axes=[0])),
    ("fuse_instance_normalization", CUBE, lambda x: standardize(op.Pad(x, [0, 0, 1, 0, 0, 0])), "InstanceNormalization", standardize),
    ("fuse_instance_normalization", CUBE, lambda x: op.Conv(op.Relu(standardize(x)), weights(2, 3, 1)), "Conv", lambda x: standardize(x, [1])),
    ("fuse_layer_normalization", ROW, distributed, "LayerNormalization", lambda x: distributed(x, [0])),
    ("fuse_layer_normalization", ROW, scaled_first, "LayerNormalization", lambda x: scaled_first(x, 0)),
    ("fuse_softmax", ROW, softmax, "Softmax", lambda x: softmax(x, (0, 1))),
    ("fuse_softmax", [[6, 6]], lambda x: softmax(x, 0), "Softmax", lambda x: np.exp(x) / np.exp(x).sum(1)),
    ("fuse_log_softmax", [[6, 6]], log_softmax, "LogSoftmax", lambda x: log_softmax(x, False)),
    ("fuse_rms_normalization", ROW, over_rms, "RMSNormalization", lambda x: over_rms(x, 4)),
    ("fuse_normalization_scale", ROW, lambda x: weights(1, 6) * over_rms(x), "RMSNormalization", lambda x: over_rms(x) * x),
    ("fuse_normalization_bias", ROW, lambda x: standardize(x) * weights(6) + weights(1, 6), "LayerNormalization", lambda x: standardize(x) + weights(2, 1, 6)),
    ("fuse_gelu", ROW, gelu, "Gelu", lambda x: gelu(x, 2.0001)),
    ("fuse_gelu", ROW, tanh_gelu, "Gelu", lambda x: x * (op.Erf(op.Relu(x) / math.sqrt(2)) + 1) * 0.5),
    ("fuse_hard_sigmoid", ROW, lambda x: op.Clip(x + 3, 0, 6) / 6, "HardSigmoid", lambda x: op.Clip(x + 3, 0) / 6),
    ("fuse_hard_swish", ROW, lambda x: x * op.Clip(x + 3, 0, 6) / 6, "HardSwish", lambda x: x * op.HardSigmoid(x)),
    ("fuse_swish", ROW, lambda x: x * op.Sigmoid(x), "Swish", lambda x: x * op.Sigmoid(2 * x)),
    ("fuse_mish", ROW, lambda x: x * op.Tanh(op.Softplus(x)), "Mish", lambda x: x * op.Tanh(op.Softplus(-x))),
    ("fuse_leaky_relu", ROW, lambda x: op.Where(x > 0, x, x * 0.1), "LeakyRelu", lambda x: op.Where(x > 1, x, x * 0.1)),
    ("fuse_rotary_embedding", QKV[:1], rotate, "RotaryEmbedding", lambda x: rotate(x, False)),
    ("fuse_attention", QKV, attend, "Attention", lambda *qkv: attend(*qkv, axis=1)),
    ("fuse_attention", [*QKV, ["b", 1, 1, "t"]], attend, "Attention", lambda q, k, v, m: attend(q, k[:, :1], v, m)),
    ("fuse_capped_attention", [*QKV, ["b", 1, 1, "t"]], capped, "Attention", lambda *parts: capped(*parts, cap=-1.5)),
    ("fuse_attention", [*QKV, ["b", 1, 1, "t"], [2, "s", "t"]], biased, "Attention", lambda q, k, v, m, bias: biased(q, k, v, m, bias[:, None, None])),
    ("fuse_grouped_heads", GROUPED, lambda q, k, v: attend(q, repeat(k), repeat(v)), "Attention", lambda q, k, v: attend(q, repeat(k, 1), repeat(v, 1))),
    ("fuse_attention_cache", CACHE, cached, "Attention", lambda *parts: cached(*parts, order=-1)),
]  # fmt: skip

SPELLINGS = {
    "Softmax": [
        lambda x: np.exp(x) / np.sum(np.exp(x), axis=-1, keepdims=True),
        lambda x: (e := np.exp(x - x.max(1)[:, None])) / e.sum(-1)[:, None],
    ],
    "LayerNormalization": [
        lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * weights(6) + weights(6),
        lambda x: (c := x - np.mean(x, 1, keepdims=True)) / (np.mean(c**2, -1, keepdims=True) + 1e-5) ** 0.5,
        lambda x: scaled_first(x) + weights(6),
    ],
    "Gelu": [
        lambda x: 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * np.power(x, 3)))),
        lambda x: x / 2 * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x))),
        lambda x: 0.5 * x * (1 + np.tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
    ],
}  # fmt: skip
