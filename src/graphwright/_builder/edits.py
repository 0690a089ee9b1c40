"""Edits of the whole model. Each succeeds, or raises and changes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import TypeAlias, TypeVar

from onnx import ModelProto

from graphwright._builder.state import State
from graphwright._eager import TensorHolder, hold
from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import Model, Node, Value
from graphwright._serde import load_model, read_model

Named: TypeAlias = TensorHolder | str
ModelLike: TypeAlias = State | ModelProto | str | os.PathLike[str]
Arguments: TypeAlias = Sequence[Named] | Mapping[str, Named] | Named
_Self = TypeVar("_Self", bound="Editing")


class Editing(State):
    @contextmanager
    def _editing(self, action: str, *, tolerant: bool = False) -> Iterator[None]:
        from graphwright._passes.edit.transaction import transaction

        if self._graph is not self._model.graph:
            raise GraphError(f"Cannot {action} from within a body: edit the main graph.")
        with transaction(self._settled(), action, tolerant=tolerant):
            yield
        self._space.literals.clear()
        self._read_interface()

    def _values_of(self, given: Sequence[Named] | Named) -> list[Value]:
        items = [given] if isinstance(given, str | TensorHolder) else given
        return [self._value_of(item) for item in items]

    def copy(self: _Self) -> _Self:
        """An independent builder of the same model. Weights are shared, not read."""
        from graphwright._passes.edit.clones import clone

        made = copy(self)
        made._start(clone(self._settled()).graph)
        return made

    def __deepcopy__(self: _Self, memo: dict[int, object]) -> _Self:
        return self.copy()

    def convert_opset(self, version: int) -> None:
        """Moves the model and its functions to another version of the standard operators."""
        from graphwright._passes.edit import opsets

        with self._editing(f"convert to opset {version}"):
            opsets.convert_model(self._model, version)

    def cut(
        self, inputs: Sequence[Named] | Named = (), outputs: Sequence[Named] | Named | None = None
    ) -> None:
        """Keeps only the part between these values. Inputs that it still reads stay inputs."""
        from graphwright._passes.edit import interface

        with self._editing("cut the model"):
            ends = self._graph.outputs if outputs is None else self._values_of(outputs)
            interface.cut(self._graph, self._values_of(inputs), list(dict.fromkeys(ends)))

    def extract(
        self: _Self,
        inputs: Sequence[Named] | Named = (),
        outputs: Sequence[Named] | Named | None = None,
    ) -> _Self:
        """As `cut`, but gives the part as a new builder and leaves this one as it is."""
        starts = [value.name for value in self._values_of(inputs)]
        ends = None if outputs is None else [value.name for value in self._values_of(outputs)]
        part = self.copy()
        part.cut(starts, ends)
        return part

    def expose(self, *values: Named) -> None:
        """Adds values to the outputs, under their own names."""
        with self._editing("add outputs"):
            added = [v for v in dict.fromkeys(self._values_of(values)) if not v.is_output]
            self._graph.set_outputs([*self._graph.outputs, *added])

    def rename(self, names: Mapping[str, str]) -> None:
        """Renames inputs, outputs or other values, old name to new, all at once."""
        from graphwright._passes.edit import interface

        with self._editing("rename"):
            interface.rename_values(self._graph, {self._value_of(k): v for k, v in names.items()})

    def rename_dims(self, names: Mapping[str, str]) -> None:
        """Renames symbols, all at once. Two that get one name are declared equal."""
        from graphwright._passes.edit import interface

        with self._editing("rename these sizes"):
            interface.replace_symbols(self._model, names)

    def fix_dims(self, sizes: Mapping[str, int]) -> None:
        """Gives symbols fixed sizes."""
        from graphwright._passes.edit import interface

        before = {value: value.type for value in self._outputs.values()}
        with self._editing("fix these sizes"):
            interface.replace_symbols(self._model, sizes)
        for value, type_ in before.items():
            interface.declare_fixed(value, type_)

    def free_dim(self, input: Named, axis: int, name: str) -> list[str]:
        """Makes an input's size a symbol. Returns the nodes that still need the old size."""
        from graphwright._passes.edit import interface

        with self._editing("free this size", tolerant=True):
            size = interface.free_size(self._graph, self._value_of(input), axis, name)
        return interface.pinning_nodes(self._graph, size)

    def replace_value(self, old: Named, new: Named) -> None:
        """What read `old` reads `new`, which may be computed from it. Outputs keep their names."""
        from graphwright._passes.edit import rewiring

        pair = self._value_of(old), self._value_of(new)
        with self._editing(f"replace {pair[0].name!r}"):
            rewiring.replace_values(self._graph, [pair])

    def replace_node(self, node: Named, outputs: Sequence[Named] | Named) -> None:
        """Replaces each output of a node, given by its name or by a value that it makes."""
        from graphwright._passes.edit import rewiring

        old, new = self._node_of(node), self._values_of(outputs)
        made = [value for value in old.outputs if value is not None]
        if len(new) != len(made):
            raise GraphError(f"The {old.label} has {len(made)} outputs, but got {len(new)}.")
        with self._editing(f"replace the {old.label}"):
            rewiring.replace_values(self._graph, list(zip(made, new, strict=True)))

    def _node_of(self, given: Named) -> Node:
        if isinstance(given, str):
            nodes = {node.name: node for node in self._graph.nodes if node.name}
            if given in nodes:
                return nodes[given]
            if given not in self._graph.values:
                raise GraphError(f"There is no node named {given!r}.{did_you_mean(given, nodes)}")
        value = self._value_of(given)
        if value.producer is None:
            raise GraphError(f"{value.name!r} is an input or a constant: no node makes it.")
        return value.producer

    def call_model(
        self, model: ModelLike, inputs: Arguments, *, name: str | None = None, inline: bool = False
    ) -> list[TensorHolder]:
        """Calls another model as a local function or, with `inline`, copies its nodes in.

        `inputs` are in that model's order, or by its names. Returns its outputs.
        """
        from graphwright._passes.edit import composition
        from graphwright._passes.edit.transaction import transaction

        guest = _own_copy(model)
        if isinstance(inputs, Mapping):
            given = {key: self._value_of(value) for key, value in inputs.items()}
        else:
            values, formals = self._values_of(inputs), guest.graph.inputs
            if len(values) > len(formals):
                raise GraphError(f"The model has {len(formals)} inputs, but got {len(values)}.")
            given = {formal.name: value for formal, value in zip(formals, values, strict=False)}
        name = guest.graph.name or "model" if name is None else name
        if not isinstance(name, str) or not name:
            raise GraphError(f"A name must be a string that is not empty, not {name!r}.")
        space = self._space
        in_body = space.graph.parent is not None
        if in_body and inline:
            raise GraphError(
                "A model cannot be inlined while a body is being built.",
                hint="call it, and use inline_functions() afterwards.",
            )
        # Not `_editing`: the caller's outputs may still have gaps.
        with space.atomic() if in_body else transaction(self._model, f"call {name!r}"):
            had_domain = "local" in self._graph.opsets
            call = composition.add_model(space, guest, given, name)
            outputs = [value for value in call.outputs if value is not None]
            if inline:
                composition.inline_call(call)
                del self._model.functions[call.domain, call.op_type, ""]
                if not had_domain and "local" not in guest.opsets:
                    del self._graph.opsets["local"]
        return [hold(self._space, value) for value in outputs]

    def inline_functions(self) -> None:
        """Replaces every call of a local function by its body, and drops the functions."""
        from graphwright._passes.edit import composition

        with self._editing("inline the functions"):
            composition.inline_functions(self._model)


def _own_copy(model: ModelLike) -> Model:
    from graphwright._passes.edit.clones import clone

    if isinstance(model, State):
        return clone(model._settled())
    return read_model(model) if isinstance(model, ModelProto) else load_model(model)
