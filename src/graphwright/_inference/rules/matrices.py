"""Matrix products."""

from __future__ import annotations

import math

from graphwright._inference.call import Call, require_rank
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType


@shape_rule("MatMul", "MatMulInteger")
def matmul(a: TensorType, b: TensorType, *, call: Call) -> Shape:
    left, right = require_rank(a, "A", 1, math.inf), require_rank(b, "B", 1, math.inf)
    inner = right[-2] if len(right) > 1 else right[0]
    if left[-1] != inner:
        transposed = len(left) > 1 and len(right) == 2 and right[-1] == left[-1]
        hint = "B would fit if it were transposed." if transposed else ""
        call.unify(left[-1], inner, "inner dimensions", ("A", "B"), hint)
    columns = right[-1:] if len(right) > 1 else ()
    return (*call.broadcast([left[:-2], right[:-2]]), *left[-2:-1], *columns)
