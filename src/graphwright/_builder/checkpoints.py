"""A checkpoint's tensors, by name and by prefix."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._errors import GraphError, did_you_mean, some_of
from graphwright._ir import DataType, Tensor, Value
from graphwright._ir.derived import MappedTensor
from graphwright._ir.dtypes import FLOATS


class MissingWeight(GraphError, KeyError):
    """Both, so that `get` works and a missing weight is a fault like any other."""

    __str__ = GraphError.__str__


class Checkpoint:
    """What the mappings for all prefixes share."""

    def __init__(
        self, space: Workspace, tensors: Mapping[str, Tensor], dtype: DataType | None
    ) -> None:
        self.space, self.graph, self.tensors = space, space.graph, dict(tensors)
        self.unused = set(tensors)
        self.under: dict[str, list[str]] = {"": list(tensors)}  # by a prefix with its dot
        self._made: dict[object, TensorHolder] = {}  # kept, so that a write to one lasts
        for name, tensor in tensors.items():
            if dtype and tensor.dtype in FLOATS and tensor.dtype is not dtype:
                self.tensors[name] = MappedTensor(tensor, dtype, np.asarray)
            for end in (place + 1 for place, letter in enumerate(name) if letter == "."):
                self.under.setdefault(name[:end], []).append(name[end:])

    def made(self, key: object) -> TensorHolder | None:
        """The holder that `add` gave, unless an undo or a pass has removed it since."""
        if self.space.is_closed:
            raise RuntimeError("These weights' builder has been reset by build_and_reset().")
        holder = self._made.get(key)
        return None if holder is None or holder._value.graph is None else holder

    def add(self, key: object, name: str, tensor: Tensor) -> TensorHolder:
        value = Value.constant(tensor, self.graph.model.free_name(name))
        self._made[key] = hold(self.space, self.graph.add_initializer(value))
        return self._made[key]

    def holder(self, name: str) -> TensorHolder:
        self.unused.discard(name)
        if (holder := self.made(name)) is not None:
            return holder
        if (turned := self.made((np.transpose, name))) is not None:
            return turned.T  # `nn.linear` has stored it already
        return self.add(name, name, self.tensors[name])


class Weights(Mapping[str, Any]):
    """A checkpoint's tensors by name. Each becomes an initializer when it is first looked up.

    A prefix that ends before a dot gives the `Weights` under it: `w["a"]["b"]` is `w["a.b"]`.
    """

    def __init__(self, checkpoint: Checkpoint, prefix: str = "") -> None:
        self._checkpoint, self._prefix = checkpoint, prefix

    def __getitem__(self, key: str | int) -> Any:
        if key not in self:
            raise self._missing(str(key))
        if (name := f"{self._prefix}{key}") in self._checkpoint.tensors:
            return self._checkpoint.holder(name)
        return Weights(self._checkpoint, f"{name}.")

    def __contains__(self, key: object) -> bool:
        name = f"{self._prefix}{key}"
        return name in self._checkpoint.tensors or f"{name}." in self._checkpoint.under

    def __iter__(self) -> Iterator[str]:
        return iter(self._checkpoint.under[self._prefix])

    def __len__(self) -> int:
        return len(self._checkpoint.under[self._prefix])

    def __repr__(self) -> str:
        return f"<Weights: {self._contents()}>"

    def layers(self, prefix: str = "") -> list[Any]:
        """What is under `prefix.0`, `prefix.1` and so on, in order. Numbers may be left out."""
        parent = self[prefix] if prefix else self
        if not isinstance(parent, Weights):
            raise MissingWeight(f"{self._prefix + prefix!r} is a tensor, and has no layers.")
        if not (numbers := sorted(filter(str.isdecimal, parent._children()), key=int)):
            raise MissingWeight(f"There are no numbered layers: {parent._contents()}.")
        return [parent[number] for number in numbers]

    @property
    def unused(self) -> list[str]:
        """The names that were never looked up: a part of the model may have been forgotten."""
        return [name for name in self if self._prefix + name in self._checkpoint.unused]

    def _children(self) -> list[str]:
        return list(dict.fromkeys(name.partition(".")[0] for name in self))

    def _contents(self) -> str:
        prefix, tensors = self._prefix, self._checkpoint.tensors
        listed = [
            f"{child}: {tensors[prefix + child].type}" if prefix + child in tensors else child
            for child in self._children()
        ]
        return f"{repr(prefix[:-1]) if prefix else 'the checkpoint'} has {some_of(listed, 12)}"

    def _missing(self, key: str) -> MissingWeight:
        """Tells what there is at the last part of the name that exists."""
        first, dot, rest = key.partition(".")
        if dot and (inner := f"{self._prefix}{first}.") in self._checkpoint.under:
            return Weights(self._checkpoint, inner)._missing(rest)
        offer = did_you_mean(first, self._children())
        name = self._prefix + key
        return MissingWeight(f"There is no weight {name!r}: {self._contents()}.{offer}")
