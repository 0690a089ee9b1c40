"""Several products of one operand as one, and a Split."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright import _ir
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import SparseTensor, Tensor, Value
from graphwright._ir.derived import DerivedTensor
from graphwright._ir.reachability import reachable
from graphwright._rewrite.patterns import is_plain
from graphwright._rewrite.rule import rewrite


@rewrite(p.MatMul("x", p.const("w")), since=23, default=False)
def join_projections(x: TensorHolder, root: Node) -> dict[TensorHolder, TensorHolder] | None:
    """The queries, keys and values of an Attention with a cache come from one product."""
    readers = [node for node, slot in x._value.uses if not slot and node.graph is root._node.graph]
    products = [node for node in readers if _is(node, "MatMul") and _dense(node.inputs[1], 2)]
    if len(products) != 3 or not all(map(feeds_cache, products)):
        return None  # joining gains on single tokens, and nothing on an encoder's long rows
    products.sort(key=lambda node: node.position)
    return _joined(x, products) if products[0] is root._node else None


def _is(node: _ir.Node, op_type: str) -> bool:
    return node.op_type == op_type and not node.domain and is_plain(node)


def _dense(value: Value | None, rank: int) -> Tensor | None:
    tensor = value and value.tensor
    if tensor is None or isinstance(tensor, SparseTensor):
        return None
    return tensor if len(tensor.shape) == rank and tensor.size else None


def feeds_cache(product: _ir.Node) -> bool:
    """Whether it makes the queries, keys or values of an Attention with a past."""

    def onward(node: _ir.Node) -> list[_ir.Node]:
        is_end = node.op_type == "Shape" or has_trait(node, Trait.CONTRACTION)
        return [] if is_end else [user for value in node.outputs if value for user in value.users]

    reached = reachable(product.output.users, onward)
    return any(_is(node, "Attention") and node.input(4) for node in reached)


def _bias(product: _ir.Node) -> tuple[Value, Tensor] | None:
    """The sum and the vector, if all that is done with the product is to add one."""
    y = product.output
    if y.is_output or len(y.uses) != 1:
        return None
    ((add, slot),) = y.uses
    bias = _is(add, "Add") and add.graph is product.graph and _dense(add.inputs[1 - slot], 1)
    return (add.output, bias) if bias and y.shape and bias.shape[0] == y.shape[-1] else None


def _joined(x: TensorHolder, products: list[_ir.Node]) -> dict[TensorHolder, TensorHolder]:
    space = x._space
    weights = [tensor for node in products if (tensor := _dense(node.inputs[1], 2))]
    widths = [tensor.shape[1] for tensor in weights]
    matrix = DerivedTensor(
        weights[0].dtype,
        (weights[0].shape[0], sum(widths)),
        lambda: np.concatenate([tensor.numpy() for tensor in weights], axis=1),
        weights,
    )
    y = op.MatMul(x, hold(space, space.add_constant(matrix)))
    biases = [_bias(node) for node in products]
    if any(biases):
        # Adding -0.0 changes nothing, not even the sign of a zero.
        pairs = zip(biases, widths, strict=True)
        vectors = [bias[1].numpy() if bias else np.full(n, -0.0, x.dtype) for bias, n in pairs]
        y = op.Add(y, np.concatenate(vectors))
    replaced = {}
    for node, bias, part in zip(products, biases, op.Split(y, widths, axis=-1), strict=True):
        replaced[hold(space, node.output)] = part  # it goes too, if only its bias's Add reads it
        if bias:
            replaced[hold(space, bias[0])] = part
    return replaced
