"""The order in which nodes are written. It follows the edges, so like layers read alike."""

from graphwright._ir import Node, predecessors
from graphwright._ir.order import topological
from graphwright._ir.reachability import reachable


def writing_order(nodes: list[Node]) -> list[Node]:
    """Takes nodes in running order. Each comes just before its reader, deepest operand first."""
    depths: dict[Node, int] = {}
    sources: dict[Node, list[Node]] = {}
    for node in nodes:
        written = filter(depths.__contains__, predecessors(node))
        sources[node] = sorted(written, key=depths.__getitem__, reverse=True)
        depths[node] = depths[sources[node][0]] + 1 if sources[node] else 0
    ends = sorted(nodes, key=depths.__getitem__, reverse=True)
    places: dict[Node, int] = {}
    first_read: dict[tuple[Node, str], int] = {}
    spread, reached, far = [], 0, max(depths.values(), default=0) / 5
    for place, node in enumerate(topological(ends, sources.__getitem__)):
        # What the deepest node does not need, such as a layer's cache, follows its last operand.
        is_aside = ends[0] in places and sources[node]
        places[node] = max(map(places.__getitem__, sources[node])) if is_aside else place
        reached = max(reached, depths[node])
        for source in sources[node]:
            if reached - first_read.setdefault((source, node.op_type), reached) > far:
                spread.append(source)
    # What many layers read, such as a mask, goes in front of the first.
    shared = set(reachable(spread, sources.__getitem__))
    return sorted(places, key=lambda node: (node not in shared, places[node]))
