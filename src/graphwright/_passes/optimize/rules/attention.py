"""Scaled dot-product attention, as the standard operator."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import lower
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import DataType, Shape
from graphwright._passes.optimize.floats import FLOATS, TAME, unfit_for_fusion
from graphwright._rewrite.patterns import roots_of
from graphwright._rewrite.queries import (
    array_of,
    is_constant,
    operand,
    producer,
    rebuilt,
    same_shape,
    same_size,
    same_value,
    scalar,
    shape_of,
    shared,
    use_count,
)
from graphwright._rewrite.rule import Declined, Rule, rewrite

_WIDEST_TRACE = 256  # values
# With other attributes, such as a window, a cache shifts what each query sees.
_IGNORE_POSITIONS = frozenset(["is_causal", "scale", "softcap", "softmax_precision"])


def _scaled(value: p.Pattern | str, name: str) -> p.Pattern:
    return p.any_of(p.Mul(value, f"{name}_factor"), p.Div(value, f"{name}_divisor"), value)


_PRODUCT = _scaled(p.MatMul("q", "turned_k").named("product"), "score")


def _attention(scores: p.Pattern) -> p.Pattern:
    masked = p.any_of(p.Add(p.any_of(p.Add(scores, "bias"), scores), "mask"), scores)
    # Models in half floats often take the Softmax in float32.
    softmax = p.any_of(
        p.Softmax(masked).named("softmax"), p.Cast(p.Softmax(p.Cast(masked)).named("softmax"))
    )
    return p.MatMul(p.any_of(softmax, p.Where(p.IsNaN(softmax), 0, softmax).named("guard")), "v")


# onnxruntime's kernel is slow with a cap, and release 1.24 lets hidden keys through.
@rewrite(_attention(p.Mul(p.Tanh(_PRODUCT), "cap")), since=23, default=False)
def fuse_capped_attention(
    q: TensorHolder,
    turned_k: TensorHolder,
    v: TensorHolder,
    mask: TensorHolder | None,
    bias: TensorHolder | None,
    cap: TensorHolder | None,
    score_factor: TensorHolder | None,
    score_divisor: TensorHolder | None,
    product: Node,
    softmax: Node,
    guard: Node | None,
) -> TensorHolder | Declined:
    """`softmax(tanh(q @ k.T * scale) * cap + mask) @ v` is an Attention with a soft cap."""
    scores = product.output
    if unfit := unfit_for_fusion(q):
        return unfit
    if v.dtype != q.dtype or softmax.output.dtype not in (q.dtype, np.float32):
        return Declined("the weights are of another type than the scores")
    if not _share_batch_and_heads(q, turned_k, v):
        return Declined("its operands may not be [batch, heads, length, width] with equal heads")
    if softmax.attribute("axis") not in (-1, 3):
        return Declined("the Softmax is not over the keys")
    if not same_shape(scores, softmax.output):
        return Declined("the mask may widen the scores")
    if 0 in (*(q.shape or ()), *(v.shape or ())):
        return Declined("onnxruntime's kernel refuses empty operands")
    factor, divisor = (1 if x is None else scalar(x, q) for x in (score_factor, score_divisor))
    if not factor or not divisor:
        return Declined("the scale is not one constant number")
    softcap = scalar(cap, q)
    if cap is not None and not 1 / TAME < (softcap or 0) < TAME:
        return Declined("the soft cap is not one positive constant of moderate size")
    (q, q_scale), (turned_k, k_scale) = _without_scale(q), _without_scale(turned_k)
    scale = q_scale * k_scale * factor / divisor * (softcap or 1)  # the operator divides by its cap
    if not 1e-30 < scale < 1e30:  # the operator takes its root
        return Declined("the scale is not a positive number of moderate size")
    k = op.Transpose(turned_k, perm=[0, 1, 3, 2])
    mask = mask if bias is None or mask is None else op.Add(bias, mask)
    lengths, is_guarded = shape_of(scores)[2:], guard is not None
    fitted = None if mask is None else shared(_fitted_mask, mask, lengths, is_guarded)
    precision = None if softmax.output.dtype == q.dtype else int(DataType.DT_FLOAT)
    y = op.Attention(q, k, v, fitted, scale=scale, softcap=softcap, softmax_precision=precision)
    if not is_guarded or (mask is not None and not _is_fed(q) and not _is_fed(mask)):
        return y  # the guard is there for a row that is masked whole, which gives zeros as it is
    # Weights that were NaN counted as 0, which still hands on what is not finite in v.
    return op.Where(op.IsNaN(y), op.ReduceSum(op.Mul(v, 0), [2]), y)


_UNCAPPED = tuple(roots_of(_attention(_PRODUCT)))
fuse_attention = Rule(fuse_capped_attention._function, _UNCAPPED, since=23)
fuse_attention.name = "fuse_attention"
fuse_attention.description = "`softmax(q @ k.T * scale + mask) @ v` is an Attention."


def _is_fed(x: TensorHolder, also: Callable[[TensorHolder], bool] = lambda _: False) -> bool:
    """Whether floats may reach it from the caller or such a value, with no product in between."""
    pending, seen = [x], {x}
    for value in pending:
        if value.dtype is not None and value.dtype.kind in "iub":
            continue
        if also(value):
            return True
        if is_constant(value):
            continue
        node = value.producer
        if node is None or node.subgraphs or len(pending) > _WIDEST_TRACE:
            return True
        if not has_trait(node._node, Trait.CONTRACTION):
            parts = [part for part in node.inputs if part is not None and part not in seen]
            pending += parts
            seen.update(parts)
    return False


def _makes_infinity(x: TensorHolder) -> bool:
    """Whether it may hold one although its operands do not, unless a sum or a product overflows."""
    if (array := array_of(x)) is not None:
        return not np.isfinite(array).all()
    if (node := producer(x)) is None:
        return True
    if node.op_type == "ConstantOfShape":
        return not np.isfinite(node.attributes.get("value", 0))
    if node.op_type == "Cast":
        return operand(node, 0).dtype in FLOATS
    is_plain = has_trait(node._node, Trait.MOVES) or has_trait(node._node, Trait.CONTRACTION)
    return not is_plain and node.op_type not in ("Add", "Max", "Min", "Mul", "Neg", "Sub")


def _share_batch_and_heads(*operands: TensorHolder) -> bool:
    shapes = [x.shape for x in operands if x.shape is not None and len(x.shape) == 4]
    if len(shapes) < len(operands):
        return False
    return all(same_size(operands[0], s[axis], shapes[0][axis]) for s in shapes for axis in (0, 1))


def _without_scale(x: TensorHolder) -> tuple[TensorHolder, float]:
    node = producer(x)
    if node is not None and node.op_type in ("Mul", "Div") and use_count(x) == 1:
        number = scalar(operand(node, 1), operand(node, 0))
        if number is not None and 0 < number < math.inf:
            return operand(node, 0), number if node.op_type == "Mul" else 1 / number
    return x, 1.0


def _fitted_mask(mask: TensorHolder, lengths: Shape, is_guarded: bool) -> TensorHolder:
    """The mask as onnxruntime needs it."""
    may_hide_rows = not is_guarded and _is_fed(mask, _makes_infinity)
    # It gives zeros for a row that is all the lowest float, where a Softmax weighs all keys alike.
    # The next float up swamps every score just as well.
    lowest = np.asarray(ml_dtypes.finfo(mask.dtype).min)  # type: ignore[no-untyped-call]
    nearly_lowest = np.asarray(np.nextafter(lowest, np.zeros_like(lowest)))
    where = producer(mask, "Where")
    if where is not None and all(map(is_constant, where.inputs[1:])):
        sides: list[Any] = [array_of(operand(where, slot)) for slot in (1, 2)]
        lifted = [np.where(side == lowest, nearly_lowest, side) for side in sides]
        mask = op.Where(operand(where, 0), *lifted)
    else:
        mask = op.Where(op.Equal(mask, lowest), nearly_lowest, mask)
    mask = op.Expand(mask, list(lengths))
    # It gives zeros for a row that is all -inf too, where a Softmax gives NaN, as 0 * -inf does.
    return op.Add(mask, op.Mul(op.ReduceMax(mask, [-1]), 0)) if may_hide_rows else mask


def _repeated(name: str) -> p.Pattern:
    return p.Reshape(p.Expand(p.Unsqueeze(name, [2]), ...), ...)


@rewrite(p.Attention("q", _repeated("k"), _repeated("v"), p.optional("mask")))
def fuse_grouped_heads(
    q: TensorHolder, k: TensorHolder, v: TensorHolder, mask: TensorHolder | None, root: Node
) -> TensorHolder | Declined | None:
    """Attention repeats each key and value head for its group of query heads by itself."""
    if len(root.outputs) > 1 or k.shape is None or v.shape is None or q.rank != 4:
        return None
    for slot, x in ((1, k), (2, v)):
        repeated = operand(root, slot)
        reshape = producer(repeated)
        assert reshape is not None
        copies, merged = shape_of(operand(reshape, 0)), shape_of(repeated)
        if (x.rank, len(copies), len(merged)) != (4, 5, 4):
            return None
        batch, heads, length, width = x.shape
        wanted = (batch, heads, length, width, batch, length, width)
        found = (*copies[:2], *copies[3:], merged[0], *merged[2:])
        if not isinstance(heads, int) or not all(map(partial(same_size, x), wanted, found)):
            return None
    if k.shape[1] != v.shape[1]:
        return None
    stated = {"kv_num_heads": k.shape[1]} if "kv_num_heads" in root.attributes else {}
    return unfit_for_fusion(q, mask) or rebuilt(root, [q, k, v, *root.inputs[3:]], **stated)


def _cached(name: str) -> p.Pattern:
    return p.Concat(f"past_{name}", name).named(f"{name}_cache")


@rewrite(p.Attention("q", _cached("k"), _cached("v"), p.optional("mask"), is_causal=0))
def fuse_attention_cache(
    q: TensorHolder,
    k: TensorHolder,
    v: TensorHolder,
    mask: TensorHolder | None,
    past_k: TensorHolder,
    past_v: TensorHolder,
    k_cache: Node,
    v_cache: Node,
    root: Node,
) -> dict[TensorHolder, TensorHolder] | Declined | None:
    """Attention appends to the key and value caches by itself."""
    if len(root.outputs) > 1 or k.shape is None or v.shape is None or q.rank != 4:
        return None
    if root.attributes.keys() - _IGNORE_POSITIONS:
        return None
    if any(cache.attribute("axis") % 4 != 2 for cache in (k_cache, v_cache)):
        return None
    if same_value(k_cache.output, v_cache.output) or not same_size(k, k.shape[2], v.shape[2]):
        return None
    if lower(k.shape[2]) < 1 and not same_size(k, k.shape[2], q.shape[2]):
        return Declined("there may be no new keys, which onnxruntime's kernel refuses")
    results = op.Attention(q, k, v, mask, past_k, past_v, outputs=3, **root.attributes)
    old = root.output, k_cache.output, v_cache.output
    return unfit_for_fusion(q, mask) or dict(zip(old, results, strict=True))
