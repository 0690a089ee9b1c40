"""For each rule against exporters' debris, a block that it rewrites and a near miss."""

# ruff: noqa: E501  (a case to a line)
import numpy as np

from graphwright import op
from testkit.rewriting import weights


def count(x, axis, unit_axes, start=0):
    return op.Unsqueeze(x.get_owner_builder().op.Range(start, x.shape[axis] + start, 1), unit_axes)


def flat_lookup(mask, keyed=None, stride=1):
    at = (
        count(mask if keyed is None else keyed, 1, [0, 1, 2])
        + count(mask, 0, [1, 2, 3]) * mask.shape[stride]
    )
    return op.Gather(op.Flatten(mask, axis=2), at)


def nd_lookup(mask, keyed=None, order=1):
    parts = count(mask, 0, [1, 2, 3]), count(mask if keyed is None else keyed, 1, [0, 1, 2])
    parts = [op.Unsqueeze(op.Expand(part, op.Shape(op.Max(*parts))), [-1]) for part in parts]
    return op.GatherND(mask, op.Concat(*parts[::order], axis=-1))


def ranged(x, step=1):
    return op.Gather(op.Sin(x), x.get_owner_builder().op.Range(0, x.shape[0], step))


def flat_gemm(x, **settings):
    y = op.Gemm(op.Reshape(x, [-1, 4]), weights(3, 4), weights(3), transB=1, **settings)
    return op.Reshape(y, [*x.shape[:2], 3], allowzero=1)


def tied(x, last=None):
    table = weights(100, 4)
    head = table.T.copy()
    head[-1, -1] = last or head[-1, -1]
    return op.Gather(table, (x > 0).astype(np.int64)) @ head


def doubled(x, extra=0):
    return op.Resize(
        x, None, None, [x.shape[0], 2, 2 * x.shape[2] + extra, 3 * x.shape[3]], mode="linear"
    )


def residual(x, term):
    return op.LayerNormalization(op.Tanh(x) + term, weights(4))


def ones_like(x, fill=1):
    return op.ConstantOfShape(op.Shape(x), value=np.float32([fill]))


def split_heads(x, count=2):
    return op.Reshape(x, [0, 0, count, 2]).transpose(0, 2, 1, 3)


def join_heads(y):
    return op.Reshape(y.transpose(0, 2, 1, 3), [0, 0, 4])


def decoder(x, past):
    angles = op.ReduceSum(x, [2])
    q, k = split_heads(x), split_heads(x @ weights(4, 2), 1)
    q, k = (op.RotaryEmbedding(y, op.Cos(angles), op.Sin(angles)) for y in (q, k))
    y, *present = op.Attention(
        q, k, split_heads(x @ -weights(4, 2), 1), None, past, past, outputs=3
    )
    return join_heads(y), *present


def stacked(x, perm=(2, 0, 3, 1, 4)):
    stack = op.Reshape(x @ weights(4, 12), [0, 0, 3, 2, 2]).transpose(*perm)
    return join_heads(op.Attention(*(op.Gather(stack, np.int64(place)) for place in range(3))))


def one_step(x):
    q = op.Reshape(x, [0, 2, 1, 2])
    return op.Reshape(op.Attention(q, q, q), [0, 1, 4])


def projected(x, past, biased=(0, 2), last=op.Identity):
    parts = [x @ (weights(4, 4) / (2 + i)) for i in range(3)]
    q, k, v = (y + weights(4) * (i + 1) if i in biased else y for i, y in enumerate(parts))
    return op.Attention(q, k, last(v), None, past, past, q_num_heads=2, kv_num_heads=2, outputs=3)


MASK, SQUARE, CACHED = [["b", "s"]], [["s", "s"]], [["b", "total"], ["b", "s"]]
TOKENS, IMAGE = [["b", "s", 4]], [["b", 2, "h", "w"]]
STEP = [*TOKENS, ["b", 2, "past", 2]]
W, SCALE = weights(4, 3), weights(3) + 3

# rule, input shapes, the block, the operators that are left, the near miss
CASES = [
    ("gather_in_order", MASK, flat_lookup, "Unsqueeze", lambda m: flat_lookup(m, stride=0)),
    ("gather_in_order", [["b", 5]], flat_lookup, "Unsqueeze", lambda m: op.Gather(op.Reshape(m, [-1]), count(m, 0, [1]) + np.arange(5))),
    ("gather_in_order", [[1, 5]], flat_lookup, "Unsqueeze", lambda m: op.Gather(op.Reshape(m, [-1]), [[0, 1, 2, 4, 3]])),
    ("gather_in_order", CACHED, flat_lookup, "Shape Shape Slice Concat Reshape", lambda m, k: flat_lookup(m, k, 0)),
    ("gather_nd_in_order", MASK, nd_lookup, "Unsqueeze", lambda m: nd_lookup(m, order=-1)),
    ("gather_nd_in_order", SQUARE, nd_lookup, "Unsqueeze", lambda m: nd_lookup(m, order=-1)),
    ("gather_nd_in_order", [[2, 3]], nd_lookup, "Unsqueeze", lambda m: op.GatherND(m, [[0, 1], [1, 2]])),
    ("remove_whole_gather", MASK, ranged, "Sin", lambda x: ranged(x, 2)),
    ("decided_comparison", MASK, lambda m: (count(m, 1, [0]) >= 0) & (m > 0), "Greater", lambda m: (count(m, 1, [0]) > 0) & (m > 0)),
    ("decided_comparison", MASK, lambda m: op.Where(count(m, 1, [0], 1) < 1, m, -m), "Neg", lambda m: op.Where(count(m, 1, [0]) < 1, m, -m)),
    ("expand_last", MASK, lambda m: m + (1 - ones_like(m)) * -1e4, "Identity", lambda m: op.Unsqueeze(m[:, 0], [1]) - ones_like(m)),
    ("expand_last", [[3]], lambda x: op.Exp(op.Expand(x, [500, 3])), "Exp Expand", lambda x: op.Expand(x, [500, 3]) * weights(3)),
    ("product_without_reshapes", TOKENS, flat_gemm, "MatMul Add", lambda x: flat_gemm(x, alpha=2.0)),
    ("fold_column_scale", TOKENS, lambda x: (x @ W + weights(3)) * SCALE, "MatMul Add", lambda x: (x @ W + x[..., :1]) * SCALE),
    ("fold_column_scale", [["b", 3, 4]], lambda x: x @ W / SCALE, "MatMul", lambda x: x @ W * SCALE[:, None]),
    ("fold_column_scale", TOKENS, lambda x: x @ W * 0.125, "MatMul", lambda x: x @ W * 1e-38),
    ("fold_column_bias", TOKENS, lambda x: x @ W + weights(3) - SCALE, "MatMul Add", lambda x: x @ W + weights(3) + weights(2, 1, 1, 3)),
    ("merge_product_factors", SQUARE * 2, lambda a, b: (a * 0.3) @ (b * 0.7), "Mul MatMul", lambda a, b: (a * 1e-20) @ (b * 1e-20)),
    ("share_tied_weights", MASK, tied, "Greater Cast Gather Transpose MatMul", lambda x: tied(x, 7)),
    ("cheapest_sizes", TOKENS, lambda x: op.Shape(op.Tanh(x @ W))[1], "Shape Gather", lambda x: op.Shape(op.NonZero(x))[1]),
    ("cheapest_sizes", TOKENS, lambda x: op.Shape(x @ W), "Shape Concat", lambda x: (op.Shape(y := x @ W), y)),
    ("constant_resize_scales", IMAGE, doubled, "Resize", lambda x: doubled(x, 1)),
    ("keep_residuals_apart", TOKENS, lambda x: residual(x, x), "Tanh Add LayerNormalization", lambda x: residual(x, weights(4))),
    ("pack_attention_heads", [*TOKENS, ["b", 1, "past", 2]], decoder, "ReduceSum Cos Sin MatMul MatMul RotaryEmbedding RotaryEmbedding Attention", lambda x, past: join_heads(op.Attention(split_heads(x), *[op.Concat(past, past, axis=1)] * 2))),
    ("pack_attention_heads", TOKENS, stacked, "MatMul Split Attention", lambda x: stacked(x, (2, 0, 4, 1, 3))),
    ("pack_attention_heads", [["b", 1, 4]], one_step, "Attention", lambda x: op.Attention(*[split_heads(x)] * 3)),
    ("select_early", TOKENS, lambda x: (x @ W)[:, -1], "Gather MatMul", lambda x: ((y := x @ W)[:, -1], y)),
    ("join_projections", STEP, projected, "MatMul Add Split Attention", lambda x, past: projected(x, past, last=lambda v: v @ weights(4, 4))),
    ("join_projections", STEP, lambda x, past: projected(x, past, ()), "MatMul Split Attention", lambda x, past: projected(x, None)[0]),
]  # fmt: skip
