"""The one check of all that holds of a model after an edit."""

from __future__ import annotations

from collections.abc import Iterator

from graphwright._dims import Size, Symbol, as_symbol, equal, is_invented
from graphwright._inference.declared import disproves
from graphwright._inference.graphs import infer_model
from graphwright._inference.revision import without_sizes
from graphwright._ir import Graph, Model, TensorType, Value, sorted_nodes
from graphwright._ir.copies import copy_model
from testkit.links import broken_links


def violations(model: Model) -> list[str]:
    """Links, order, scopes and names; then the types, against those of a fresh inference."""
    return list(broken_links(model)) or list(_stale_types(model))


def _stale_types(model: Model) -> Iterator[str]:
    """Invented symbols may have other names, and sizes that are proven equal other spellings.

    Calls that have proven something since the last edit count at once, also where no output needs
    them. Until the next edit, types need then only be consistent with the fresh ones.
    """
    fresh = copy_model(model)
    infer_model(fresh)
    for graph, twin in zip(model.graphs(), fresh.graphs(), strict=True):
        is_exact = all(inner.has_sure_proofs for inner in graph.root.walk())
        namesakes: dict[Symbol, Symbol] = {}
        for node, copy in zip(sorted_nodes(graph), twin.nodes, strict=True):
            if is_exact and (node in graph.faults) != (copy in twin.faults):
                yield f"the {node.label} has the fault {graph.faults.get(node)}"
            for ours, theirs in zip(node.outputs, copy.outputs, strict=True):
                if ours and theirs and not _agree(graph, twin, ours, theirs, is_exact, namesakes):
                    yield f"{ours} is freshly inferred as {theirs.type}"


def _agree(
    graph: Graph,
    twin: Graph,
    ours: Value,
    theirs: Value,
    is_exact: bool,
    namesakes: dict[Symbol, Symbol],
) -> bool:
    a = ours.type.map_sizes(graph.facts.resolve)
    b = theirs.type.map_sizes(twin.facts.resolve)
    if not is_exact:
        return not disproves(a, without_sizes(b))
    if not isinstance(a, TensorType) or not isinstance(b, TensorType):
        return a.constraint == b.constraint
    if without_sizes(a) is not without_sizes(b):
        return False
    return all(_same(*sizes, namesakes) for sizes in zip(a.shape or (), b.shape or (), strict=True))


def _same(a: Size, b: Size, namesakes: dict[Symbol, Symbol]) -> bool:
    if not is_invented(a) or not is_invented(b):
        return bool(equal(a, b))
    ours, theirs = as_symbol(a), as_symbol(b)
    return ours is None or theirs is None or namesakes.setdefault(ours, theirs) is theirs
