"""Keeps onnxruntime from a fusion that the types in a saved model would lead it into.

It joins an Add and the layer normalisation after it into SkipLayerNormalization if both terms are
described with the same three dims, and on a CPU that takes longer than the two. It compares dims as
text, so `(batch)` for `batch` on one term prevents it, and every value keeps its type.
"""

from __future__ import annotations

from graphwright._dims import VARIES, Dim, Kind, Size, symbols_of
from graphwright._inference.declared import declare
from graphwright._ir import DataType, Model, Node, TensorType, Value
from graphwright._serde.written_types import declared_proto


def keep_residuals_apart(model: Model) -> int:
    """One term of a normalised sum gets a dim in brackets: onnxruntime is then faster on a CPU."""
    return sum(
        _bracket_a_term(node)
        for graph in model.graph.walk()
        for node in graph.nodes
        if node.op_type == "Add" and not node.domain and node not in graph.faults
    )


def _bracket_a_term(add: Node) -> bool:
    readers = {user.op_type for user, slot in add.output.uses if not slot}
    if "LayerNormalization" not in readers and not readers >= {"ReduceMean", "Sub"}:
        return False
    a, b = terms = list(filter(None, add.inputs))
    if a.shape is None or b.shape is None or len(a.shape) != 3 or a.dims != b.dims:
        return False
    if a.dims[0] == 1 and not _is_of_inputs(a.dims[1]) and a.dtype is DataType.DT_FLOAT:
        add.set_attributes({}, "Sum")  # packed tokens have no dim to bracket; a Sum is not joined
        return True
    inner = [term for term in terms if term.producer is not None and not term.is_output]
    least_read_first = sorted(inner, key=lambda term: len(term.uses))
    return not any(map(_is_bracketed, terms)) and any(map(_bracket, least_read_first))


def _is_bracketed(value: Value) -> bool:
    stated = value.notes and value.notes.declared_proto
    dims = declared_proto(value).tensor_type.shape.dim if stated else ()
    return any(dim.dim_param[:1] + dim.dim_param[-1:] == "()" for dim in dims)


def _is_of_inputs(size: Size) -> bool:
    return all(s.kind is Kind.INPUT and s.name.isidentifier() for s in symbols_of(size))


def _bracket(value: Value) -> bool:
    """Whether it had a dim for that."""
    sizes = tuple(size if _is_of_inputs(size) else VARIES for size in value.shape or ())
    for axis, size in enumerate(sizes):
        if isinstance(size, Dim) and size is not VARIES:
            declare(value, TensorType(value.dtype, sizes))
            proto = declared_proto(value)
            proto.tensor_type.shape.dim[axis].dim_param = f"({size})"
            value.noted().declared_proto = proto.SerializeToString()
            return True
    return False
