"""The order and repeats in an opened graph's lists, kept only for the round trip."""

from __future__ import annotations

from dataclasses import dataclass, field

from graphwright._ir.types import UNKNOWN, Type
from graphwright._ir.values import Value


@dataclass(slots=True)
class Repeat:
    """A description of a value that has one already, or of a name that no value has."""

    proto: bytes
    value: Value | None
    type: Type = UNKNOWN  # the value's on opening: once that changes, the description is stale


@dataclass(slots=True)
class Layout:
    """Protos are held serialised."""

    opset_imports: list[bytes] = field(default_factory=list)
    # Below IR version 4, constants are listed among the inputs.
    inputs: list[Value] = field(default_factory=list)
    repeated_outputs: dict[int, Repeat] = field(default_factory=dict)
    value_info: list[Value | Repeat] = field(default_factory=list)
    # Each annotation as it came, with the value that it is about, if there is one.
    quantization: list[tuple[Value | None, bytes]] = field(default_factory=list)
