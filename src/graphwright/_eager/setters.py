"""Changes the type or format of a value and of all that follows from it, or changes nothing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from graphwright._dims import VARIES, equal
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference import explain, find_operator, infer_graph
from graphwright._inference.declared import sharpen
from graphwright._inference.formats import ND, axes_of, format_of, node_format, store_format
from graphwright._inference.graphs import type_input
from graphwright._inference.inputs import name_open_sizes
from graphwright._ir import (
    UNKNOWN,
    DataType,
    Format,
    Graph,
    Model,
    Node,
    Shape,
    TensorType,
    Value,
    sorted_nodes,
)
from graphwright._ir.dtypes import UNDEFINED


def set_type(
    value: Value, is_input: bool, dtype: DataType = UNDEFINED, shape: Shape | None = None
) -> None:
    """An input is retyped, any other value declared. What is left out stays as it is."""
    graph = value.graph
    assert graph is not None
    if value.type is not UNKNOWN and not isinstance(value.type, TensorType):
        raise DTypeError(f"{value.name!r} is {value.type}, not a tensor.")
    if is_input:
        _retype_input(graph, value, dtype, shape)
        return
    with _changing(value, retype=True):
        stated = value.notes and value.notes.asserted
        value.type = sharpen(graph.facts, value, TensorType(dtype, shape))
        if isinstance(stated, TensorType):
            dtype, shape = dtype or stated.dtype, _sharper(shape, stated.shape)
        if value.tensor is None:
            value.noted().asserted = TensorType(dtype, shape)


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
        with _changing(value, retype=False):
            store_format(value, format_)


def _sharper(new: Shape | None, old: Shape | None) -> Shape | None:
    if new is None or old is None:
        return old if new is None else new
    return tuple(b if a is VARIES else a for a, b in zip(new, old, strict=True))


def _retype_input(graph: Graph, value: Value, dtype: DataType, shape: Shape | None) -> None:
    old = value.type if isinstance(value.type, TensorType) else TensorType(UNDEFINED, None)
    new = TensorType(dtype or old.dtype, old.shape if shape is None else shape)
    if new is old:
        return
    default = graph.initializers.get(value)
    if default is not None and not _includes(new, default.type):
        kind = ShapeError if new.dtype is default.dtype else DTypeError
        raise kind(f"{value.name!r} cannot be {new}: its default is {default.type}.")
    with _changing(value, retype=True):
        _forget_declared(value, is_narrowed=_includes(old, new))
        notes = value.notes
        if notes is not None:
            declared, notes.declared, notes.declared_proto = notes.declared, None, None
            if shape is None and isinstance(declared, TensorType):
                notes.declared = TensorType(new.dtype, declared.shape)
        value.type = new
        name_open_sizes(value)
        type_input(graph, value, value.type)


def _includes(wide: TensorType, narrow: TensorType) -> bool:
    if wide.dtype is not narrow.dtype or wide.shape is None or narrow.shape is None:
        return wide.dtype is narrow.dtype and wide.shape is None
    return len(wide.shape) == len(narrow.shape) and all(
        not isinstance(a, int) or equal(a, b) for a, b in zip(wide.shape, narrow.shape, strict=True)
    )


def _forget_declared(source: Value, is_narrowed: bool) -> None:
    """An opened model's types were stated for its old inputs.

    They still hold for narrower ones, and are kept where inference has nothing to go by.
    """
    for node in _downstream(source):
        if not (is_narrowed and node.domain):
            inner = [value for body in node.subgraphs() for value in body.inputs]
            for value in (*node.outputs, *inner):
                if value is not None and value.notes is not None and value.tensor is None:
                    value.notes.declared = value.notes.declared_proto = None


def _downstream(source: Value) -> set[Node]:
    found: set[Node] = set()
    pending = source.users
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            reached = [*node.outputs, *(v for body in node.subgraphs() for v in body.inputs)]
            pending += [user for value in reached if value is not None for user in value.users]
            if node.graph is not None and node.graph.owner is not None:
                pending.append(node.graph.owner)
    return found


def _changing(value: Value, retype: bool) -> AbstractContextManager[None]:
    assert value.graph is not None
    top = value.graph
    while top.owner is not None and top.parent is not None:
        top = top.parent  # up to the main graph, or to a body that is still being built
    is_alone = not value.uses and value.graph is top
    return changing_model(top.model, value.name, retype, value if is_alone else None, top)


@contextmanager
def changing_model(
    model: Model,
    subject: str,
    retype: bool = True,
    only: Value | None = None,
    top: Graph | None = None,
) -> Iterator[None]:
    """Carries what the block does through the main graph, or `top`. A new fault undoes it all."""
    top = top or model.graph
    graphs = [] if only else list(top.walk())
    values = [only] if only else [v for graph in graphs for v in graph.values.values()]
    saved_values = [(v, v.type, v.content, v.notes and v.notes.copy()) for v in values]
    saved_graphs = [(graph, graph.facts, graph.faults, graph.corrections) for graph in graphs]
    nodes = [node for graph in graphs for node in sorted_nodes(graph) if any(node.outputs[:1])]
    inherited: dict[Node, Format] = {}
    for node in nodes:
        with suppress(ShapeError):  # a misfit that the model came with is not this change's fault
            inherited[node] = node_format(node)
    symbols = model.symbols.mark()
    try:
        yield
        if retype and graphs:
            infer_graph(top)
            for graph, _, earlier_faults, _ in reversed(saved_graphs):
                for node, error in graph.faults.items():
                    if node not in earlier_faults and graph.may_run:
                        raise _refusal(subject, node, error)
        for node, before in inherited.items():
            try:
                _follow_format(node, before)
            except ShapeError as error:
                raise _refusal(subject, node, error) from None
    except BaseException:
        for saved, *state in saved_values:
            saved.type, saved.content, saved.notes = state  # type: ignore[assignment]
        for graph, facts, faults, corrections in saved_graphs:
            graph.facts, graph.faults, graph.corrections = facts, faults, corrections
        model.symbols.rewind(symbols)
        raise


def _follow_format(node: Node, before: Format) -> None:
    """A format other than the one that the node used to pass on was declared, and stays."""
    assert node.graph is not None
    try:
        now = node_format(node)
    except ShapeError as error:
        raise explain(error, find_operator(node.graph, "", node.op_type), node.inputs) from None
    if now is not before:
        current = format_of(node.output)
        if current in (before, ND):
            store_format(node.output, now)
        elif now not in (current, ND):
            raise ShapeError(
                f"{node.output.name!r} is declared {axes_of(current)}, not {axes_of(now)}."
            )


def _refusal(subject: str, node: Node, error: GraphError) -> GraphError:
    place = f" ({node.location})" if node.location else ""
    return type(error)(
        f"The {node.label}{place} cannot take this change of {subject!r}: {error.message}",
        hint=error.hint,
    )
