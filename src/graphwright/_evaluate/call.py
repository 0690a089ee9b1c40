"""What a kernel may ask about the node that it computes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from graphwright._ir import Type


class Call(Protocol):
    attributes: Mapping[str, Any]
    output_count: int
    output_types: list[Type]  # as inferred for these very operands

    @property
    def op_type(self) -> str: ...

    @property
    def opset(self) -> int: ...

    def attribute(self, name: str) -> Any:
        """As given, else the schema's default, else None."""

    def ints(
        self, which: str | int, default: tuple[int, ...] | None = None
    ) -> tuple[int, ...] | None:
        """An operand such as `axes`, whether this opset has it as an input or an attribute."""
