"""Initializers from safetensors files, sparse ones, and the defaults of inputs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
from onnx import SparseTensorProto, TensorProto

from graphwright._builder.checkpoints import Checkpoint, Weights
from graphwright._builder.state import State
from graphwright._eager import TensorHolder, hold
from graphwright._eager.ops.literals import as_constant
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference.inputs import require_default_fits
from graphwright._ir import (
    ArrayTensor,
    DataType,
    DTypeLike,
    ProtoTensor,
    SparseTensor,
    Tensor,
    Value,
    as_data_type,
)
from graphwright._ir.dtypes import FLOATS
from graphwright._serde import PathLike
from graphwright._serde.safetensors import checkpoint_in, read_safetensors


class Constants(State):
    def load_safetensors(self, path: PathLike, dtype: DTypeLike | None = None) -> Weights:
        """The tensors of a file, of the shards in an index, or of a checkpoint's folder.

        Only those looked up become initializers, and their data stays on disk until it is needed.
        With `dtype`, those of floats are converted to it whenever they are read.
        """
        wanted = None if dtype is None else as_data_type(dtype)
        if wanted is not None and wanted not in FLOATS:
            raise DTypeError(f"Weights are converted to a type of floats, not to {wanted.label}.")
        file = checkpoint_in(Path(path)) if Path(path).is_dir() else Path(path)
        tensors = read_safetensors(file)
        shards = {tensor.file.path for tensor in tensors.values()}
        self._model.weight_files |= {file.absolute(), *shards}
        return Weights(Checkpoint(self._space, tensors, wanted))

    def make_initializer(self, tensor: TensorProto | SparseTensorProto) -> str:
        """Adds a dense or sparse tensor proto with all its fields, and returns its name.

        Under an input's name, it is that input's default.
        """
        if not isinstance(tensor, TensorProto | SparseTensorProto):
            raise TypeError(f"A TensorProto is needed, not {tensor!r:.80}: see create_const.")
        stored: Tensor
        if isinstance(tensor, TensorProto):
            name, stored = tensor.name, ProtoTensor.of_caller(tensor)
        else:
            name, stored = tensor.values.name, SparseTensor(tensor)
        listed = self._space.graph.values.get(name)
        if listed and listed not in self._graph.initializers and listed in self._graph.inputs:
            self._give_default(listed, stored)
            return name
        return self._space.add_constant(stored, name).name

    def create_sparse_const(
        self,
        values: npt.ArrayLike,
        indices: npt.ArrayLike,
        shape: Sequence[int],
        *,
        name: str | None = None,
    ) -> TensorHolder:
        """A tensor of zeros but for the values. An index is a flat position or coordinates."""
        elements = as_constant(values)
        places = as_constant(np.asarray(indices).tolist(), DataType.DT_INT64).numpy()
        if len(elements.shape) != 1 or places.shape[:1] != elements.shape:
            raise ShapeError(
                f"A sparse constant needs a vector of values with an index each, but these have "
                f"the shapes {list(elements.shape)} and {list(places.shape)}."
            )
        _, order = np.unique(places, axis=0, return_index=True)  # ONNX wants them ascending
        if len(order) < len(places):
            raise GraphError("A sparse constant has the same index twice.")
        proto = SparseTensorProto(dims=shape)
        ArrayTensor(elements.numpy()[order]).write(proto.values)
        ArrayTensor(places[order]).write(proto.indices)
        proto.values.name = name or "const"
        return hold(self._space, self._space.add_constant(SparseTensor(proto), name))

    def set_default(self, input: TensorHolder | str, default: npt.ArrayLike | None) -> None:
        """What the input is when it is not fed. None makes a feed necessary again."""
        value = self._value_of(input)
        if value not in self._graph.inputs:
            raise GraphError(f"Only an input has a default, and {value.name!r} is none.")
        self._model.edits += 1  # what was computed from the old default is out of date
        if default is None:
            self._graph.set_default(value, None)
        else:
            self._give_default(value, as_constant(default, value.dtype))

    def _give_default(self, value: Value, tensor: Tensor) -> None:
        require_default_fits(value.name, value.type, tensor)
        self._graph.set_default(value, tensor)
