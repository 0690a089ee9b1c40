"""Weights as int8 or int4, in forms that onnxruntime runs on integers."""

from graphwright._passes.precision.integers.schemes import Int4, Int8

__all__ = ["Int4", "Int8"]
