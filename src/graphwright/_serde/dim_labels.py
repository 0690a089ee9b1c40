"""What a model says of its inputs' sizes: their labels, and the bounds declared for them."""

from __future__ import annotations

import json
import math
import re

from onnx import ModelProto, ValueInfoProto

from graphwright._dims import Kind, SymbolTable
from graphwright._dims.bounds import checked_bounds
from graphwright._dims.table import is_placeholder
from graphwright._errors import GraphError
from graphwright._ir import Model

BOUNDS_KEY = "graphwright.dim_bounds"  # JSON: {"seq": [1, 512], "batch": [1, null]}

# These pass on whatever a person wrote for an axis, and nothing checks it.
_HAND_LABELLED = ("pytorch", "optimum", "onnx.quantize", "onnxruntime")
# Optimum's label for a cache after any number of new tokens, not just one.
_UNTRUE = re.compile(r"past_\w*sequence_length \+ 1")
# The names that torch.export makes up itself.
_TRACED = re.compile(r"\b[su]\d+\b")


def define_input_sizes(proto: ModelProto, model: Model) -> None:
    """Makes the symbols that must not be left to `SymbolTable.read`, before any type is read."""
    symbols = model.symbols
    stored = model.notes.metadata.pop(BOUNDS_KEY, None) if model.notes else None
    if stored is not None:
        _define_bounded(stored, symbols)
    by_hand = str(proto.producer_name).lower().startswith(_HAND_LABELLED) and not any(
        str(entry.key).startswith("pkg.torch.") for entry in proto.graph.metadata_props
    )
    labels = [label for info in proto.graph.input for label in _labels(info)]
    for label in labels:
        if label.isidentifier():
            symbols.read(label)
    for label in labels:
        is_name = (by_hand and not _TRACED.search(label)) or _UNTRUE.fullmatch(label)
        if is_name and not is_placeholder(label):
            symbols.named(label)
    for label in (label for info in proto.graph.output for label in _labels(info)):
        if by_hand and _UNTRUE.fullmatch(label):
            symbols.named(label, Kind.INVENTED)


def _labels(info: ValueInfoProto) -> list[str]:
    """Without numbers written as text."""
    labels = (dim.dim_param for dim in info.type.tensor_type.shape.dim)
    return [label for label in labels if type(label) is str and not label.isdigit()]


def _define_bounded(stored: str, symbols: SymbolTable) -> None:
    try:
        for name, (least, most) in dict(json.loads(stored)).items():
            symbols.define(name, *checked_bounds(name, least, most))
    except (TypeError, ValueError, RecursionError) as error:
        raise GraphError(f"The metadata {BOUNDS_KEY} cannot be read: {error}") from None


def write_bounds(model: Model, proto: ModelProto) -> None:
    bounds = {
        symbol.name: [symbol.low, None if symbol.high == math.inf else symbol.high]
        for symbol in model.symbols.of_inputs()
        if (symbol.low, symbol.high) != (0, math.inf)
    }
    if bounds:
        proto.metadata_props.add(key=BOUNDS_KEY, value=json.dumps(bounds, sort_keys=True))
