"""The in-memory form of a model. Protos appear only at its boundary."""

from graphwright._ir.attributes import AttributeRef
from graphwright._ir.copies import Copier
from graphwright._ir.dtypes import DataType, DTypeLike, Format, as_data_type
from graphwright._ir.file_tensors import DataFile, FileTensor
from graphwright._ir.graph import Graph
from graphwright._ir.model import Function, Model, canonical_domain
from graphwright._ir.nodes import NO_ATTRIBUTES, Node
from graphwright._ir.notes import Notes
from graphwright._ir.order import predecessors, set_order, sorted_nodes
from graphwright._ir.tensors import Array, ArrayTensor, ProtoTensor, SparseTensor, Tensor
from graphwright._ir.types import (
    ANY_TENSOR,
    UNKNOWN,
    Content,
    Element,
    MapType,
    OptionalType,
    SequenceType,
    Shape,
    TensorType,
    Type,
)
from graphwright._ir.values import Value
