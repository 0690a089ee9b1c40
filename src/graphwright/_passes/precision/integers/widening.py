"""A float16 model computes in float32 around its integers, as the quantisation operators need."""

from __future__ import annotations

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node as NodeView
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.precision.integers.forms import run_rules
from graphwright._passes.precision.integers.sites import HALVES
from graphwright._passes.precision.job import Job
from graphwright._passes.precision.keeping import all_nodes
from graphwright._rewrite import rewrite
from graphwright._rewrite.queries import operand, producer


def widen(job: Job) -> bool:
    """Whether it had any such node. Inputs, outputs and constants keep their types."""
    nodes = {
        node
        for node in all_nodes(job.model)
        if any(value and value.dtype in HALVES for value in node.inputs)
        if not (node.bodies or node in job.keep or node.op_type in ("Cast", "BitCast"))
    }

    def compute_in_float32(root: NodeView) -> tuple[TensorHolder | None, ...] | None:
        """A node is put between Casts, and those that undo one another go."""
        if root._node not in nodes:
            return None
        is_half = [value and value.dtype in HALVES for value in root._node.inputs]
        inputs = zip(root.inputs, is_half, strict=True)
        made = iter(root.copy_with([_widened(x) if x is not None and h else x for x, h in inputs]))
        return tuple(
            old and (op.Cast(next(made), to=old.dtype) if old.dtype in HALVES else next(made))
            for old in root._node.outputs
        )

    if operators := sorted({node.op_type for node in nodes if not node.domain}):
        run_rules(job.model, [rewrite(*map(p.node, operators))(compute_in_float32)])
    return bool(operators)


def _widened(x: TensorHolder) -> TensorHolder:
    wide = operand(maker, 0) if (maker := producer(x, "Cast")) else x
    return wide if wide._value.dtype is FLOAT else op.Cast(x, to=FLOAT)
