"""What `annotate` adds to an export. docs/memory.md defines the keys."""

from __future__ import annotations

import json
from collections.abc import Mapping
from json.encoder import encode_basestring as quoted

from graphwright._analysis import Liveness, symbolic_peaks, value_tags
from graphwright._analysis.tags import ACTIVATION, AXES, SHAPE, WEIGHT
from graphwright._dims.dim import expression_text
from graphwright._ir import Model, SparseTensor
from graphwright._serde import Annotations

RELEASE_AFTER = "graphwright.release_after"
INPLACE = "graphwright.inplace"
TAG = "graphwright.tag"
PEAK_MEMORY = "graphwright.peak_memory"
UNKNOWN_SIZE = "graphwright.unknown_size"

_TAGGED = {tag: {TAG: tag} for tag in (ACTIVATION, AXES, SHAPE, WEIGHT)}
_RELEASES_NOTHING = {RELEASE_AFTER: "[]"}


def annotations_for(model: Model) -> Annotations:
    tags = value_tags(model.graph)
    found: dict[object, Mapping[str, str]] = {value: _TAGGED[tag] for value, tag in tags.items()}
    lifetimes = Liveness(model.graph)
    for inner in lifetimes.walk():
        _annotate_nodes(inner, found, with_pairs=True)
        for value, tensor in inner.graph.initializers.items():
            if type(tensor) is SparseTensor:
                del found[value]  # a tag needs a dense value_info, which onnx's checker refuses
    for function in model.functions.values():  # sizes in a function differ from call to call
        for inner in Liveness(function.body).walk():
            _annotate_nodes(inner, found, with_pairs=False)
    for graph, peak in symbolic_peaks(lifetimes).items():
        entries = found[graph] = {}
        if peak.bytes is not None:
            entries[PEAK_MEMORY] = expression_text(peak.bytes)
        if peak.unknown:
            entries[UNKNOWN_SIZE] = json.dumps([v.name for v in peak.unknown], ensure_ascii=False)
    return found


def _annotate_nodes(
    lifetimes: Liveness, found: dict[object, Mapping[str, str]], with_pairs: bool
) -> None:
    reused = lifetimes.reused if with_pairs else {}
    for node, released in zip(lifetimes.nodes, lifetimes.released, strict=True):
        if not released:
            found[node] = _RELEASES_NOTHING
            continue
        # `json.dumps` for each node would take longer than all the analysis.
        if len(released) == 1:
            names = f"[{quoted(released[0].name)}]"
        else:
            names = f"[{', '.join([quoted(value.name) for value in released])}]"
        if (slot := reused.get(node)) is None:
            found[node] = {RELEASE_AFTER: names}
        else:
            found[node] = {RELEASE_AFTER: names, INPLACE: f"[[0, {slot}]]" if slot else "[[0, 0]]"}
