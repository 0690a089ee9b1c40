"""Initializers from safetensors files, sparse ones, and the defaults of inputs."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from onnx import SparseTensorProto, TensorProto

from graphwright._builder.state import State
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._eager.ops.literals import as_constant
from graphwright._errors import DTypeError, GraphError, ShapeError, did_you_mean, some_of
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
from graphwright._ir.derived import DerivedTensor, MappedTensor
from graphwright._ir.dtypes import FLOATS
from graphwright._serde import PathLike
from graphwright._serde.safetensors import checkpoint_in, read_safetensors


class MissingWeight(GraphError, KeyError):
    __str__ = GraphError.__str__  # KeyError's puts the message in quotes


class Weights(Mapping[str, Any]):
    """A checkpoint's tensors by name. Each becomes an initializer when it is first looked up.

    A prefix that ends before a dot gives the `Weights` under it: `w["a"]["b"]` is `w["a.b"]`.
    """

    def __init__(self, space: Workspace, tensors: Mapping[str, Tensor], to: DataType | None):
        self._space, self._graph, self._tensors = space, space.graph, dict(tensors)
        self._prefix, self._unused = "", set(tensors)
        self._under = {"": list(tensors)}  # the rest of each name, by a prefix with its dot
        self._made: dict[object, TensorHolder] = {}  # kept, so that a write to one lasts
        for name, tensor in tensors.items():
            if to and tensor.dtype in FLOATS and tensor.dtype is not to:
                self._tensors[name] = MappedTensor(tensor, to, np.asarray)
            for end in (place + 1 for place, letter in enumerate(name) if letter == "."):
                self._under.setdefault(name[:end], []).append(name[end:])

    def __getitem__(self, key: str | int) -> Any:
        name = f"{self._prefix}{key}"
        if f"{name}." in self._under and name not in self._tensors:
            (part := copy.copy(self))._prefix = f"{name}."
            return part
        if (turned := self._kept((np.transpose, name))) is not None:
            return turned.T  # `nn.linear` has stored it already
        holder = self._kept(name)
        return self._add(name, name, self._take(str(key))) if holder is None else holder

    def __contains__(self, key: object) -> bool:
        return f"{self._prefix}{key}" in self._tensors or f"{self._prefix}{key}." in self._under

    def __iter__(self) -> Iterator[str]:
        return iter(self._under[self._prefix])

    def __len__(self) -> int:
        return len(self._under[self._prefix])

    def __repr__(self) -> str:
        prefix, tensors = self._prefix, self._tensors
        parts = [f"{c}: {t.type}" if (t := tensors.get(prefix + c)) else c for c in _children(self)]
        return f"<Weights{f' under {prefix[:-1]!r}' * bool(prefix)}: {some_of(parts, 16)}>"

    def layers(self, prefix: str) -> list[Any]:
        """What is under `prefix.0`, `prefix.1` and so on, in order. Numbers may be left out."""
        parent = self[prefix]
        names = _children(parent) if isinstance(parent, Weights) else []
        if not (numbers := sorted(filter(str.isdecimal, names), key=int)):
            raise MissingWeight(f"There are no numbered layers in {parent!r}.")
        return [parent[number] for number in numbers]

    @property
    def unused(self) -> list[str]:
        """The names that were never looked up: a part of the model may have been forgotten."""
        return [name for name in self if self._prefix + name in self._unused]

    def _take(self, key: str) -> Tensor:
        """Counts it as used. If it is missing, tells what there is where its name goes astray."""
        first, _, rest = key.partition(".")
        if (name := self._prefix + key) in self._tensors:
            self._unused.discard(name)
            return self._tensors[name]
        if rest and first in self and self._prefix + first not in self._tensors:
            return Weights._take(self[first], rest)
        offer = did_you_mean(first, _children(self))
        raise MissingWeight(f"There is no weight {name!r} in {self!r}.{offer}")

    def _kept(self, key: object) -> TensorHolder | None:
        """The holder that `_add` gave, unless an undo or a pass has removed it since."""
        if self._space.is_closed:
            raise RuntimeError("These weights' builder has been reset by build_and_reset().")
        holder = self._made.get(key)
        return None if holder is None or holder._value.graph is None else holder

    def _add(self, key: object, name: str, tensor: Tensor) -> TensorHolder:
        value = Value.constant(tensor, self._graph.model.free_name(name))
        self._made[key] = hold(self._space, self._graph.add_initializer(value))
        return self._made[key]


def derived(function: Callable[..., Any], w: Mapping[str, Any], *keys: str) -> Any:
    """`function` of these weights: a constant with the first one's name, computed when it is read.

    Nodes compute it if one of them is in the graph already, so that tied weights are stored once.
    """
    if not isinstance(w, Weights) or any(w._kept(w._prefix + key) is not None for key in keys):
        return function(*(w[key] for key in keys))
    names, parts = [w._prefix + key for key in keys], [w._take(key) for key in keys]
    if (holder := w._kept((function, *names))) is not None:
        return holder
    shape = function(*(np.broadcast_to(False, part.shape) for part in parts)).shape
    dtype, raw = parts[0].dtype, [(p.sources or [p])[0] for p in parts]  # to convert in one pass
    made = DerivedTensor(dtype, shape, lambda: function(*(each.numpy() for each in raw)), raw)
    return w._add((function, *names), names[0], made)


def _children(w: Weights) -> list[str]:
    return list(dict.fromkeys(name.partition(".")[0] for name in w))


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
        return Weights(self._space, tensors, wanted)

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
