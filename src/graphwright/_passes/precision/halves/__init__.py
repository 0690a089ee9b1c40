"""float16 and bfloat16."""

from graphwright._passes.precision.halves.schemes import BFloat16, Float16

__all__ = ["BFloat16", "Float16"]
