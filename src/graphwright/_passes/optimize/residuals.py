"""Keeps onnxruntime from a fusion that the types in a saved model would lead it into.

It joins an Add and the layer normalisation after it into SkipLayerNormalization if both terms are
described with the same three dims, and on a CPU that takes longer than the two. It compares dims as
text, so `(batch)` for `batch` on one term prevents it, and every value keeps its type.
"""

from __future__ import annotations

from graphwright._dims import VARIES, Dim, Kind, Size, symbols_of
from graphwright._inference.declared import declare
from graphwright._ir import Model, Node, TensorType, Value
from graphwright._serde.written_types import declared_proto


def keep_residuals_apart(model: Model) -> int:
    """One term of a normalised sum gets a dim in brackets: onnxruntime is then faster on a CPU."""
    count = 0
    for graph in model.graph.walk():
        for node in graph.nodes:
            if node.op_type == "Add" and not node.domain and _is_normalised_sum(node):
                terms = [term for term in node.inputs if term is not None]
                count += not any(map(_is_bracketed, terms)) and any(map(_bracket, _free(terms)))
    return count


def _is_normalised_sum(add: Node) -> bool:
    if add.graph is None or add in add.graph.faults:
        return False
    readers = {user.op_type for user, slot in add.output.uses if not slot}
    if "LayerNormalization" not in readers and not readers >= {"ReduceMean", "Sub"}:
        return False
    a, b = (term and term.type for term in add.inputs)
    if not isinstance(a, TensorType) or not isinstance(b, TensorType) or None in (a.shape, b.shape):
        return False
    resolve = add.graph.facts.resolve
    return a.rank == 3 and a.map_sizes(resolve) == b.map_sizes(resolve)


def _free(terms: list[Value]) -> list[Value]:
    """Those that no caller sees, the least read first."""
    inner = [term for term in terms if term.producer is not None and not term.is_output]
    return sorted(inner, key=lambda term: len(term.uses))


def _is_bracketed(value: Value) -> bool:
    stated = value.notes and value.notes.declared_proto
    return bool(stated) and any(
        dim.dim_param[:1] + dim.dim_param[-1:] == "()"
        for dim in declared_proto(value).tensor_type.shape.dim
    )


def _is_of_inputs(size: Size) -> bool:
    return all(s.kind is Kind.INPUT and s.name.isidentifier() for s in symbols_of(size))


def _bracket(value: Value) -> bool:
    """Whether it had a dim for that."""
    assert isinstance(value.type, TensorType)
    stated = value.type.map_sizes(lambda size: size if _is_of_inputs(size) else VARIES)
    assert isinstance(stated, TensorType)
    for axis, size in enumerate(stated.dims):
        if isinstance(size, Dim) and size is not VARIES:
            declare(value, stated)
            proto = declared_proto(value)
            proto.tensor_type.shape.dim[axis].dim_param = f"({size})"
            value.noted().declared_proto = proto.SerializeToString()
            return True
    return False
