"""The nodes whose weights can become integers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in
from graphwright._ir import Array, Node, SparseTensor, Tensor, Value
from graphwright._ir.derived import MappedTensor
from graphwright._ir.dtypes import FLOAT, DataType
from graphwright._ir.reachability import reachable
from graphwright._rewrite.patterns import is_plain

# With fewer weights to a step, little is saved.
_LEAST_DEPTH, _LEAST_TABLE_WIDTH = 8, 16
HALVES = (DataType.DT_FLOAT16, DataType.DT_BFLOAT16)


@dataclass(frozen=True, eq=False)
class WeightedNode:
    """A node with the constant behind its weights, which may be stored transposed."""

    kind: Literal["product", "lookup", "convolution", "other"]  # the last are only stored
    node: Node
    weights: Value
    tensor: Tensor
    is_transposed: bool  # stored with an output channel, or a table's entry, to a row

    @property
    def x(self) -> Value:
        """What the weights are applied to."""
        value = self.node.inputs[self.kind == "lookup"]
        assert value is not None
        return value

    @property
    def depth(self) -> int:
        return self.tensor.shape[self.is_transposed]

    @property
    def columns(self) -> int:
        return self.tensor.shape[not self.is_transposed]

    @property
    def matrix_key(self) -> tuple[Value, bool]:
        return self.weights, self.is_transposed

    def matrix(self) -> Array:
        """[depth, columns]. It is read anew each time."""
        array = self.tensor.numpy()
        return array.T if self.is_transposed else array


def sites_of(node: Node) -> list[WeightedNode]:
    """One, if it can compute on integers; or else one for each of its matrices, as of an LSTM."""
    if node.domain or not is_plain(node):
        return []
    if node.op_type in ("MatMul", "Gemm", "Gather", "Conv") and (site := _integer_site(node)):
        return [site]
    if not has_trait(node, Trait.CONTRACTION) or node.op_type == "Attention":
        return []
    sites = []
    for slot, value in operands_in(node, Role.DATA).items():
        weights, is_transposed = stored(value)
        if weights and (tensor := _floats(weights)) and sum(n > 2 for n in tensor.shape) > 1:
            is_second = slot == 1 and node.op_type in ("MatMul", "Einsum")
            sites.append(WeightedNode("other", node, weights, tensor, is_transposed == is_second))
    return [site for site in sites if site.tensor.size >= _LEAST_DEPTH * _LEAST_TABLE_WIDTH]


def _floats(weights: Value) -> Tensor | None:
    """Its elements as float32."""
    if (tensor := weights.tensor) is None or isinstance(tensor, SparseTensor) or not tensor.size:
        return None
    if tensor.dtype in HALVES:
        return MappedTensor(tensor, FLOAT, np.asarray)
    return tensor if tensor.dtype is FLOAT else None


def _integer_site(node: Node) -> WeightedNode | None:
    weights, is_transposed = stored(node.inputs[node.op_type != "Gather"])
    if weights is None or (tensor := _floats(weights)) is None or node.output.dtype is not FLOAT:
        return None
    if node.op_type == "Conv":
        site = WeightedNode("convolution", node, weights, tensor, is_transposed=True)
        return site if node.input(2) is None or stored(node.input(2))[0] else None
    if len(tensor.shape) != 2:
        return None
    if node.op_type == "Gather":
        site = WeightedNode("lookup", node, weights, tensor, not is_transposed)
        is_table = node.attributes.get("axis", 0) in (0, -2) and site.depth >= _LEAST_TABLE_WIDTH
        return site if is_table else None
    is_transposed ^= bool(node.attributes.get("transB"))
    site = WeightedNode("product", node, weights, tensor, is_transposed)
    return site if site.depth >= _LEAST_DEPTH else None


def stored(value: Value | None) -> tuple[Value | None, bool]:
    """The constant that the value is a copy of, if any, and whether it is a matrix transposed."""
    is_transposed = False
    while value is not None and value.tensor is None:
        node = value.producer
        if node is None or not _passes_on(node):
            return None, False
        is_transposed ^= node.op_type == "Transpose"
        value = node.inputs[0]
    if value is None or value.tensor is None or (is_transposed and len(value.tensor.shape) != 2):
        return None, False
    return value, is_transposed


def readers(weights: Value) -> list[Node]:
    """The nodes that compute with a constant, also through copies of it."""
    copies = reachable([weights], lambda v: (node.output for node in v.users if _passes_on(node)))
    return [node for copy in copies for node in copy.users if not _passes_on(node)]


def _passes_on(node: Node) -> bool:
    is_swap = node.op_type == "Transpose" and tuple(node.attributes.get("perm", (1, 0))) == (1, 0)
    widens = node.op_type == "Cast" and node.output.dtype is FLOAT
    return not node.domain and (is_swap or widens or node.op_type == "Identity")
