"""Matrix products: the Reshapes and constant factors around them, and tied weights."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node
from graphwright._ir import Array, Graph, SparseTensor, Tensor, Value
from graphwright._passes.optimize.floats import FLOATS, ROUNDED_WEIGHTS, TAME
from graphwright._passes.optimize.views import view
from graphwright._rewrite.queries import (
    array_of,
    is_constant,
    operand,
    rebuilt,
    same_size,
    scalar,
    use_count,
)
from graphwright._rewrite.rule import Declined, rewrite
from graphwright._rewrite.space import RuleSpace

_ROWS_AT_ONCE = 128

_ROWS = p.any_of(p.Reshape("x", ...).shared(), p.Flatten("x").shared())
_FLAT_PRODUCT = p.any_of(
    p.Gemm(_ROWS, "w", p.optional("bias"), alpha=1.0, transA=0).named("product"),
    p.MatMul(_ROWS, "w").named("product"),
)


@rewrite(p.Reshape(_FLAT_PRODUCT, ...))
def product_without_reshapes(
    x: TensorHolder, w: TensorHolder, bias: TensorHolder | None, product: Node, root: Node
) -> TensorHolder | Declined | None:
    """A MatMul takes any leading axes, so they need not be merged for a Gemm and parted again."""
    rows, flat, shape = operand(product, 0).shape, product.output.shape, root.output.shape
    if not rows or not flat or not shape or (len(rows), w.rank) != (2, 2) or len(shape) < 3:
        return None
    if not isinstance(rows[1], int) or not rows[1] or not isinstance(flat[1], int) or not flat[1]:
        return None
    is_turned = product.attribute("transB")
    if not same_size(x, shape[-1], flat[1]) or (is_turned and not is_constant(w)):
        return None
    if bias is not None:
        if product.attribute("beta") != 1 or bias.shape is None or set(bias.shape[:-1]) - {1}:
            return None
        if x.dtype not in FLOATS:
            return Declined("a MatMul and an Add would round twice")
    if (operands := view(x, (*shape[:-1], rows[1]))) is None:
        return None
    result = op.MatMul(operands, op.Transpose(w, perm=[1, 0]) if is_turned else w)
    return result if bias is None else op.Add(result, bias)


def _by_column(constant: Array, product: Node) -> Array | None:
    """The constant as a number for each column of the weights, if it varies along them alone."""
    weights, rank = operand(product, 1).shape or (), product.output.rank
    if not rank or len(weights) != 2 or constant.ndim > rank or set(constant.shape[:-1]) - {1}:
        return None
    fits = constant.size in (1, weights[1]) and constant.dtype.kind not in "iu"
    return constant.ravel().astype(np.float64) if fits else None


_PRODUCT = p.MatMul("x", p.const("w")).named("product")
_BIASED = p.Add(_PRODUCT, p.const("bias")).named("biased")
_AFFINE = p.any_of(_BIASED, _PRODUCT)


@rewrite(p.Mul(_AFFINE, p.const("factor")), p.Div(_AFFINE, p.const("factor")))
def fold_column_scale(
    x: TensorHolder,
    bias: Array | None,
    factor: Array,
    product: Node,
    biased: Node | None,
    root: Node,
) -> TensorHolder | Declined | None:
    """A constant factor for each column goes into a MatMul's weights, and the bias after it."""
    if any(node is not None and use_count(node.output) > 1 for node in (product, biased)):
        return None
    w, scale = operand(product, 1), _by_column(factor, product)
    shift = None if bias is None else _by_column(bias, product)
    if scale is None or (bias is not None and shift is None):
        return None
    if w.dtype not in FLOATS:
        return ROUNDED_WEIGHTS
    weights = array_of(w)
    assert weights is not None
    with np.errstate(all="ignore"):
        scale = 1 / scale if root.op_type == "Div" else scale
        arrays = [weights * scale.astype(w.dtype)]
        arrays += [] if shift is None else [(shift * scale).astype(w.dtype)]
    if not all(np.isfinite(array).all() for array in arrays):
        return Declined("the new weights would not be finite")
    tiny = np.finfo(weights.dtype).tiny
    if ((abs(arrays[0]) < tiny) & (abs(weights) >= tiny) & (scale != 0)).any():
        return Declined("some new weights would vanish or be subnormal, which is slow")
    result = op.MatMul(x, arrays[0])
    return result if shift is None else op.Add(result, arrays[1])


@rewrite(p.Add(_BIASED, p.const("term")), p.Sub(_BIASED, p.const("term")))
def fold_column_bias(bias: Array, term: Array, product: Node, root: Node) -> TensorHolder | None:
    """A constant term for each column goes into the bias after a MatMul."""
    if bias.dtype not in FLOATS or (second := _by_column(term, product)) is None:
        return None
    # A single number may be the start of an activation, which is fused later.
    if second.size == 1 or (first := _by_column(bias, product)) is None:
        return None
    with np.errstate(all="ignore"):
        total = (first - second if root.op_type == "Sub" else first + second).astype(bias.dtype)
    return op.Add(product.output, total) if np.isfinite(total).all() else None


@rewrite(p.MatMul(p.Mul("a", "a_factor"), p.Mul("b", "b_factor")))
def merge_product_factors(
    a: TensorHolder, a_factor: TensorHolder, b: TensorHolder, b_factor: TensorHolder
) -> TensorHolder | None:
    """Where both operands of a MatMul are scaled by a number, the first takes both."""
    if a.dtype not in FLOATS:  # in half floats, the two are there against overflow
        return None
    first, second = scalar(a_factor, a), scalar(b_factor, b)
    if not first or not second or not all(1 / TAME <= abs(n) <= TAME for n in (first, second)):
        return None
    return op.MatMul(op.Mul(a, np.asarray(first * second, a.dtype)), b)


@rewrite(p.MatMul("x", p.const("w")), p.Gemm("x", p.const("w"), ...))
def share_tied_weights(root: Node) -> TensorHolder | None:
    """Weights that are an embedding table transposed are read from that table."""
    space, weights = root._space, operand(root, 1)._value.tensor
    assert isinstance(space, RuleSpace) and weights is not None
    if not _is_dense_matrix(weights) or weights.nbytes <= space.max_growth:
        return None  # folding would store a small one again
    for graph in space.graph.lineage():
        tables = space.remember(_tables, graph)
        for table in tables.get((weights.dtype, weights.shape[::-1]), ()):
            if _is_looked_up(table) and table.tensor and _is_transpose(table.tensor, weights):
                turned = op.Transpose(hold(space, table), perm=[1, 0])
                return rebuilt(root, [operand(root, 0), turned, *root.inputs[2:]])
    return None


def _is_dense_matrix(tensor: Tensor) -> bool:
    return len(tensor.shape) == 2 and tensor.dtype.bits >= 8 and type(tensor) is not SparseTensor


def _is_looked_up(value: Value) -> bool:
    return any(node.op_type == "Gather" and not slot for node, slot in value.uses)


def _tables(graph: Graph) -> dict[object, list[Value]]:
    found: dict[object, list[Value]] = defaultdict(list)
    for value in graph.initializers:
        if value.tensor is not None and _is_dense_matrix(value.tensor) and _is_looked_up(value):
            found[value.tensor.dtype, value.tensor.shape].append(value)
    return found


def _is_transpose(table: Tensor, weights: Tensor) -> bool:
    """Bit for bit. Nearly all that differ do so in their first element."""
    if table is weights or table.first_bytes() != weights.first_bytes():
        return False
    bits = f"u{table.dtype.bits // 8}"
    rows, columns = table.numpy().view(bits), weights.numpy().view(bits)
    blocks = (slice(i, i + _ROWS_AT_ONCE) for i in range(0, len(rows), _ROWS_AT_ONCE))
    return all(np.array_equal(rows[block], columns[:, block].T) for block in blocks)
