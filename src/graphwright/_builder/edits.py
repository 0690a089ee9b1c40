"""Edits. Each succeeds, or raises and changes nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from onnx import ModelProto

from graphwright._builder.state import Named, NodeLike, State
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._eager.handle import Holders
from graphwright._eager.subgraphs.imports import require_constants_fit
from graphwright._eager.workspace import require_visible
from graphwright._errors import GraphError
from graphwright._inference.editing import editing, transaction
from graphwright._ir import Graph, Model, Value
from graphwright._ir.copies import copy_model
from graphwright._serde import load_model, mode_for, read_model
from graphwright._serde.faults import Strict

if TYPE_CHECKING:
    from graphwright._rewrite import Rule

ModelLike: TypeAlias = State | ModelProto | str | os.PathLike[str]
Arguments: TypeAlias = Sequence[Named] | Mapping[str, Named] | Named
_Self = TypeVar("_Self", bound="Edits")


class Edits(State):
    def transaction(self) -> AbstractContextManager[None]:
        """All that the `with` block changes, or none of it: any exception undoes everything.

        Conflicts of types that its edits cause are judged at its end. Transactions nest.
        """
        return transaction(self._model)

    def _editing(self, action: str, **options: bool) -> AbstractContextManager[None]:
        """For an edit of the whole model."""
        return editing(self._settled(), action, **options)

    def _values_of(self, given: Sequence[Named] | Named) -> list[Value]:
        items = [given] if isinstance(given, str | TensorHolder) else given
        return [self._value_of(item) for item in items]

    def copy(self: _Self) -> _Self:
        """An independent builder of the same model. Weights are shared, not read."""
        made = copy(self)
        made._start(Workspace(copy_model(self._settled()).graph))
        if (examples := self._model.examples) is not None:
            made._model.examples = examples.for_copy(made._model)
        return made

    def __deepcopy__(self: _Self, memo: dict[int, object]) -> _Self:
        return self.copy()

    def cut(
        self, inputs: Sequence[Named] | Named = (), outputs: Sequence[Named] | Named | None = None
    ) -> None:
        """Keeps only the part between these values. Inputs that it still reads stay inputs."""
        from graphwright._passes.edit import interface

        with self._editing("cut the model", whole=True):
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
            for value in self._values_of(values):
                if not value.is_output:
                    self._graph.add_output(value)

    def rename(self, names: Mapping[str, str]) -> None:
        """Renames inputs, outputs or other values, old name to new, all at once."""
        from graphwright._passes.edit import interface

        with editing(self._model, "rename"):
            interface.rename_values(self._graph, {self._value_of(k): v for k, v in names.items()})

    def rename_dims(self, names: Mapping[str, str]) -> None:
        """Renames symbols, all at once. Two that get one name are declared equal."""
        from graphwright._passes.edit import interface

        with self._editing("rename these sizes", keeps_meaning=True):
            interface.replace_symbols(self._model, names)

    def fix_dims(self, sizes: Mapping[str, int]) -> None:
        """Gives symbols fixed sizes."""
        from graphwright._passes.edit import interface

        before = {value: value.type for value in self._graph.outputs}
        with self._editing("fix these sizes", keeps_meaning=True):
            interface.replace_symbols(self._model, sizes)
        for value, type_ in before.items():
            interface.declare_fixed(value, type_)

    def replace_value(self, old: Named, new: Named) -> None:
        """What read `old` reads `new`, but for the nodes that `new` is computed from.

        What is left unread goes. An output keeps its name, through an Identity. On a subgraph's
        builder, a value from outside is replaced only within that subgraph.
        """
        value = self._own(old) if isinstance(old, TensorHolder) else self._value_of(old)
        scope = self._space.graph if self._space.graph.sees(value.graph) else value.graph
        assert scope is not None
        self._replace(f"replace {value.name!r}", scope, [value], [new])

    def replace_node(self, node: NodeLike, outputs: Sequence[Named] | Named) -> None:
        """`replace_value` for each output of a node: a `Node`, its name, or a value it makes."""
        old = self._node_of(node)
        made = [value for value in old.outputs if value is not None]
        new = [outputs] if isinstance(outputs, str | TensorHolder) else list(outputs)
        if len(new) != len(made):
            raise GraphError(f"The {old.label} has {len(made)} outputs, but got {len(new)}.")
        assert old.graph is not None
        self._replace(f"replace the {old.label}", old.graph, made, new)

    def _replace(self, action: str, scope: Graph, old: list[Value], new: list[Named]) -> None:
        from graphwright._passes.edit import replacements

        space = self._space.of(scope)
        values = [space.find(x) if isinstance(x, str) else self._own(x) for x in new]
        for value in values:
            require_visible(scope, value)
        with editing(self._model, action):
            replacements.replace_values(scope, list(zip(old, values, strict=True)))

    def remove_node(self, node: NodeLike) -> None:
        """Removes a node, and what only it needed.

        Whatever still reads its first output then reads the node's one input that is no constant.
        """
        from graphwright._passes.edit import replacements

        old = self._node_of(node)
        with editing(self._model, f"remove the {old.label}"):
            replacements.remove_node(old)

    def apply(self, rule: Rule) -> int:
        """Applies a rule of your own once to each match, and gives the number of those replaced.

        It is an edit: unlike in `optimize`, the replacement may have another type, give other
        results or grow the model. If the rule raises, or its result does not fit, nothing changes.
        """
        from graphwright._passes.edit.applying import apply_rule
        from graphwright._rewrite import Rule

        if not isinstance(rule, Rule) or rule._is_built_in:
            raise TypeError(
                f"apply takes a rule that `rewrite` has made of your function, not {rule!r:.80}. "
                "optimize(rules=[...]) runs built-in ones."
            )
        with transaction(self._settled()):
            return apply_rule(self._space, rule)

    def call_model(
        self, model: ModelLike, inputs: Arguments, *, name: str | None = None, inline: bool = False
    ) -> list[TensorHolder]:
        """Calls another model as a local function or, with `inline`, copies its nodes in.

        `inputs` are in that model's order, or by its names. Returns its outputs.
        """
        from graphwright._passes.edit import composition
        from graphwright._rewrite import inlining

        guest = copy_model(model_of(model)) if isinstance(model, State) else model_of(model)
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
        hint = "call it, and use inline_functions() afterwards."
        if guest.graph.quantization:
            inline, hint = True, "this one must be, or its quantisation annotations would be lost."
        if inline and space.graph.parent is not None and space.graph.owner is None:
            raise GraphError("A model cannot be inlined while a body is being built.", hint=hint)
        with space.transaction():
            had_domain = "local" in self._graph.opsets
            call = composition.add_model(space, guest, given, name)
            self._model.mode &= mode_for(guest)
            outputs = [value for value in call.outputs if value is not None]
            if inline:
                with editing(self._model, f"call {name!r}"):
                    inlining.inline_call(call)
                self._model.journal.drop(self._model.functions, (call.domain, call.op_type, ""))
                if not had_domain and "local" not in guest.opsets:
                    self._model.journal.drop(self._graph.opsets, "local")
            else:
                require_constants_fit(self._model.functions[call.domain, call.op_type, ""])
        return Holders([hold(self._space, value) for value in outputs])

    def inline_functions(self) -> None:
        """Replaces every call of a local function by its body, and drops the functions."""
        from graphwright._passes.lowering.conversion import inline

        with (model := self._settled()).journal.transaction():
            inline(model, set(model.functions.values()), "inline the functions")


def model_of(given: ModelLike, strict: Strict = True) -> Model:
    if isinstance(given, State):
        return given._settled()
    if isinstance(given, ModelProto):
        return read_model(given, strict)
    if isinstance(given, str | os.PathLike):
        return load_model(given, strict)
    raise TypeError(f"Models are given as builders, ModelProtos or paths, not {given!r:.80}.")
