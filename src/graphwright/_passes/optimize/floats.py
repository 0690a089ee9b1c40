"""Which floating-point types a rule takes, and what it says of the others."""

from __future__ import annotations

import ml_dtypes
import numpy as np

from graphwright._eager import TensorHolder
from graphwright._rewrite.rule import Declined

FLOATS = (np.float32, np.float64)
HALVES = (np.float16, ml_dtypes.bfloat16)
TAME = 2.0**20  # factors within this range overflow no input that a network sees
ROUNDED_WEIGHTS = Declined("in half floats the new weights would round visibly")


def unfit_for_fusion(x: TensorHolder, mask: TensorHolder | None = None) -> Declined | None:
    """Fused operators keep their constants and statistics in float32: too little for doubles."""
    if mask is not None and mask.dtype not in (x.dtype, np.bool_):
        return Declined("onnxruntime has no Attention kernel for a mask of another type")
    if x.dtype in (np.float32, *HALVES):
        return None
    if x.dtype is None:
        return Declined("the element type is not known")
    return Declined(f"runtimes do not compute the fused operator in {x.dtype}")
