"""The shipped targets' files, and the kernels of the current onnxruntime as its file has them."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from graphwright._ir import DataType
from graphwright._schemas import Signature

SHIPPED = Path(__file__).with_name("shipped")


@cache
def _kernels() -> dict[str, dict[str, Any]]:
    """As they were derived. To check the file as a user's is checked would take every schema."""
    entries = tomllib.loads((SHIPPED / "onnxruntime.toml").read_text("utf-8"))["operators"]
    return {name: {} if entry is True else entry for name, entry in entries.items()}


def has_operator(op_type: str, opset: int) -> bool:
    return op_type in _kernels() and opset <= _kernels()[op_type].get("until", opset)


def has_kernel(signature: Signature, dtype: DataType, slot: int = 0) -> bool:
    """Whether the schema and onnxruntime both take that type there. It casts float16 by itself."""
    formal, limits = signature.input(slot), _kernels().get(signature.op_type)
    if limits is None or dtype not in formal.dtypes:
        return False
    alike = (f.name for f in signature.inputs if f.variable == formal.variable)
    return all(dtype.label in limits[name] for name in alike if name in limits)
