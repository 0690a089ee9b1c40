"""onnx's reference evaluator, corrected where it gives old opsets the meaning of new ones."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from onnx import ModelProto
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from graphwright._ir import Array, SparseTensor
from graphwright._serde.opsets import read_opsets


def evaluator(model: ModelProto) -> Any:
    """Changes the model."""
    for sparse in model.graph.sparse_initializer:  # which it cannot compute with
        SparseTensor(sparse).write(dense := model.graph.initializer.add())
        dense.name = sparse.values.name
    del model.graph.sparse_initializer[:]
    is_old = read_opsets(model.opset_import).get("", 13) < 13
    corrected: list[type[OpRun]] = [Softmax, LogSoftmax, Hardmax, Squeeze, Unsqueeze]
    return ReferenceEvaluator(model, new_ops=corrected if is_old else None)


class LogSoftmax(OpRun):
    """Before opset 13, it and the next two flatten their input to a matrix at the axis."""

    def _run(self, x: Array, **_: Any) -> tuple[Array]:
        axis = next((a.i for a in self.onnx_node.attribute if a.name == "axis"), 1)
        if not x.size:
            return (x,)
        rows = x.reshape(math.prod(x.shape[:axis]), -1)
        return (self._of_rows(rows).reshape(x.shape).astype(x.dtype),)

    def _of_rows(self, rows: Array) -> Array:
        shifted = rows - rows.max(1, keepdims=True)
        logarithms: Array = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
        return logarithms


class Softmax(LogSoftmax):
    def _of_rows(self, rows: Array) -> Array:
        return np.asarray(np.exp(super()._of_rows(rows)))


class Hardmax(LogSoftmax):
    def _of_rows(self, rows: Array) -> Array:
        return np.asarray(np.arange(rows.shape[1]) == rows.argmax(1, keepdims=True))


class Squeeze(OpRun):
    def _run(self, x: Array, axes: Any = None) -> tuple[Array]:
        return (np.squeeze(x, None if axes is None else tuple(axes)),)


class Unsqueeze(OpRun):
    def _run(self, x: Array, axes: Any = None) -> tuple[Array]:
        return (np.expand_dims(x, tuple(axes)),)
