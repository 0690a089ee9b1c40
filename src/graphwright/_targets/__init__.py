"""The shipped targets' files, and the kernels of the current onnxruntime as its file has them."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from graphwright._ir import DataType
from graphwright._schemas import Signature
from graphwright._targets.support import Support, read_support

SHIPPED = Path(__file__).with_name("shipped")


@cache
def _entries() -> Any:
    return tomllib.loads((SHIPPED / "onnxruntime.toml").read_text("utf-8"))["operators"]


@cache
def kernel_of(op_type: str) -> Support | None:
    """For a standard operator. Only this entry is checked, which takes its schemas alone."""
    return read_support(op_type, _entries()[op_type]) if op_type in _entries() else None


def has_kernel(signature: Signature, dtype: DataType, slot: int = 0) -> bool:
    """Whether the schema and onnxruntime both take that type there. It casts float16 by itself."""
    formal, kernel = signature.input(slot), kernel_of(signature.op_type)
    if kernel is None or dtype not in formal.dtypes:
        return False
    alike = (f.name for f in signature.inputs if f.variable == formal.variable)
    return all(dtype in kernel.operands.get(name, [dtype]) for name in alike)
