"""Changes one thing about a value or a node. What follows from it is retyped."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

from onnx import TensorProto

from graphwright._dims import VARIES
from graphwright._eager.ops.literals import as_constant, hold_exactly
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference.declared import declare, sharpen
from graphwright._inference.editing import editing
from graphwright._inference.formats import ND, axes_of, format_of, store_format
from graphwright._inference.inputs import require_default_fits, retype_input
from graphwright._ir import (
    UNKNOWN,
    Array,
    ArrayTensor,
    DataType,
    Format,
    ProtoTensor,
    Shape,
    SparseTensor,
    Tensor,
    TensorType,
    Value,
)
from graphwright._ir.dtypes import UNDEFINED


def set_type(value: Value, dtype: DataType = UNDEFINED, shape: Shape | None = None) -> None:
    """An input is retyped, a constant converted, any other value declared."""
    if value.type is not UNKNOWN and not isinstance(value.type, TensorType):
        raise DTypeError(f"{value.name!r} is {value.type}, not a tensor.")
    if value.tensor is not None:
        if (array := _converted(value.name, value.tensor, dtype, shape)) is not None:
            set_constant(value, array)
        return
    with _changing(value, "retype"):
        if _is_input(value):
            _retype_input(value, dtype, shape)
        else:
            _assert_type(value, dtype, shape)


def _converted(name: str, tensor: Tensor, dtype: DataType, shape: Shape | None) -> Array | None:
    """The same elements in that type and shape. None if the tensor has them.

    One size that is left open takes up the rest; several stay as they are.
    """
    array = None
    if dtype not in (UNDEFINED, tensor.dtype):
        array = hold_exactly(tensor.numpy(), dtype, may_vanish=True, what=f"The constant {name!r}")
    if shape is None or (
        len(shape) == len(tensor.shape) and _sharper(shape, tensor.shape) == tensor.shape
    ):
        return array
    wanted = [size if isinstance(size, int) else -1 for size in shape]
    try:
        return (tensor.numpy() if array is None else array).reshape(wanted)
    except ValueError:
        raise ShapeError(
            f"The constant {name!r} has {tensor.size:,} elements, which do not fill {wanted!r:.80}."
        ) from None


def _changing(value: Value, verb: str) -> AbstractContextManager[object]:
    assert value.graph is not None
    model = value.graph.model
    if model.is_rewriting and not value.uses and not value.is_output and value.producer:
        return model.journal.transaction()  # a rule says more of what it has just made
    return editing(model, f"{verb} {value.name!r}")


def _is_input(value: Value) -> bool:
    """The inputs of a function, and of a body that is no draft, get their types from its node."""
    graph = value.graph
    assert graph is not None
    is_own = graph is graph.model.graph or graph is graph.draft
    return is_own and value.producer is None and value.tensor is None


def _assert_type(value: Value, dtype: DataType, shape: Shape | None) -> None:
    assert value.graph is not None
    stated = value.notes and value.notes.asserted
    sharper = sharpen(value.graph.facts, value, value.type, TensorType(dtype, shape))
    value.set_type(sharper, value.content)
    if isinstance(stated, TensorType):
        dtype, shape = dtype or stated.dtype, _sharper(shape, stated.shape)
    value.noted().asserted = TensorType(dtype, shape)
    for graph in value.graph.lineage():
        graph.proofs.typings = None  # it has to hold in each of them


def _sharper(new: Shape | None, old: Shape | None) -> Shape | None:
    if new is None or old is None:
        return old if new is None else new
    return tuple(b if a is VARIES else a for a, b in zip(new, old, strict=True))


def _retype_input(value: Value, dtype: DataType, shape: Shape | None) -> None:
    old = TensorType(value.dtype, value.shape)
    new = TensorType(dtype or old.dtype, old.shape if shape is None else shape)
    if new is not old:
        declared = value.notes and value.notes.declared
        declare(value, None)
        if shape is None and isinstance(declared, TensorType):
            declare(value, TensorType(new.dtype, declared.shape))
        retype_input(value, new)


def set_format(value: Value, format_: Format) -> None:
    current = format_of(value)
    if value.producer is not None and current is not ND:
        if format_ not in (ND, current):
            raise ShapeError(
                f"{value.name!r} is {axes_of(current)}, so it cannot be declared "
                f"{axes_of(format_)}.",
                hint="x.to_format(...) inserts a Transpose.",
            )
    elif format_ is not current:
        with _changing(value, "change the format of"):
            if value.graph is not None and (edit := value.graph.model.edit) is not None:
                edit.note_value(value, retypes=False)
            store_format(value, format_)


def set_constant(value: Value, given: Any) -> None:
    """For an initializer, a Constant's output, or the default of an input."""
    graph, node = value.graph, value.producer
    assert graph is not None
    old = value.tensor or graph.initializers.get(value)
    if old is None:
        raise GraphError(
            f"{value.name!r} is not a constant: it is {'computed' if node else 'an input'}.",
            hint="replace_value(x, create_const(array)) puts a constant in its place.",
        )
    tensor = _tensor_like(old, given)
    with editing(graph.model, f"change the constant {value.name!r}"):
        if node is not None:
            node.set_attributes({"value": tensor})
        elif value.tensor is None:
            require_default_fits(value.name, value.type, tensor)
            graph.set_default(value, tensor)
            graph.model.edits += 1  # no node is touched, but examples are out of date
        else:
            if tensor.type is not value.type:
                declare(value, None)
            value.set_tensor(tensor)


def _tensor_like(old: Tensor, given: Any) -> Tensor:
    """With the old one's doc string and metadata."""
    tensor = as_constant(given, old.dtype)
    if isinstance(old, ArrayTensor | SparseTensor):
        return tensor
    old.write_header(header := TensorProto())
    if not header.doc_string and not header.metadata_props:
        return tensor
    proto = TensorProto(doc_string=header.doc_string or None, metadata_props=header.metadata_props)
    tensor.write(proto)
    return ProtoTensor(proto)
