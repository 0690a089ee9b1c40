"""Builders for bodies and for local functions, and the calls that use them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from onnx import GraphProto

from graphwright._builder.state import State
from graphwright._eager import Workspace
from graphwright._eager.ops.custom import definition_of
from graphwright._eager.ops.definitions import read_attribute_spec
from graphwright._eager.subgraphs.bodies import Draft, add_call
from graphwright._eager.subgraphs.imports import import_body, import_function
from graphwright._eager.subgraphs.traces import check_depth
from graphwright._errors import GraphError, SchemaError, did_you_mean
from graphwright._inference import Operator, explain
from graphwright._ir import AttributeRef, Function, Graph, Model, Node, Value, canonical_domain
from graphwright._schemas import AttributeSpec, Signature, convert_attribute, has_domain
from graphwright._serde.bodies import read_body


class Bodies(State):
    _function: Function | None = None  # what this builder writes, if it is a function's
    _function_attributes: Mapping[str, AttributeSpec] = {}
    _function_builders: dict[tuple[str, str], Bodies]  # shared with the builders within

    def _start(self, space: Workspace) -> None:
        super()._start(space)
        self._function_builders = {}

    def _child(self, space: Workspace) -> Self:
        child = object.__new__(type(self))
        child._start(space)
        child._function_builders = self._function_builders
        return child

    def make_subgraph(self, name: str = "body") -> Self:
        """A builder for a body, which can read this builder's values.

        Give it as a graph attribute, to `op.If`, `op.Loop`, `op.Scan` or `make_node`. Until then
        the model is unchanged.
        """
        parent = self._space.graph
        check_depth(len(parent.lineage()))
        body = Graph(self._model, name or "body", parent, dict(parent.opsets))
        child = self._child(Draft(self._space, body))
        child._function_attributes = self._function_attributes
        return child

    def _hand_over_body(self, finished: State) -> None:
        """`build_and_reset` for a body's builder: the finished graph can be given in its place."""
        draft = self._space
        assert isinstance(draft, Draft)
        self._require_no_gap()
        finished._start(draft)
        draft.close()
        body = Graph(self._model, draft.body.name, draft.body.parent, dict(draft.body.opsets))
        State._start(self, Draft(draft.outer, body))

    def make_local_function(
        self, name: str, domain: str = "local", attributes: Mapping[str, Any] | None = None
    ) -> Self:
        """A builder for a function, which `make_node(name, ..., domain=domain)` then calls.

        `attributes` maps each name to its default, or to its type (`float`, `list[int]`) if
        callers must give it. The function is saved with the model from its first call on.
        """
        if not name or has_domain(canonical_domain(domain)):
            raise SchemaError(f"A function needs a name and a domain of your own, not {domain!r}.")
        if (domain, name) in self._function_builders or (domain, name, "") in self._model.functions:
            raise GraphError(f"There is already a function {name!r} in the domain {domain!r}.")
        specs = {key: read_attribute_spec(key, given) for key, given in (attributes or {}).items()}
        model = Model(name, dict(self._space.graph.opsets))  # its names are its own
        model.functions.update(self._model.functions)
        child = self._child(Workspace(model.graph))
        self._model.journal.put(self._function_builders, (domain, name), child)
        defaults = {key: spec.default for key, spec in specs.items()}
        child._function = Function(domain, name, model.graph, attributes=defaults)
        child._function_attributes = specs
        return child

    def attribute_ref(self, name: str) -> Any:
        """In a function's builder: stands, as an attribute's value, for what the caller gives."""
        specs = self._function_attributes
        if name not in specs:
            offer = did_you_mean(name, specs)
            raise SchemaError(f"{self._graph.name!r} has no function attribute {name!r}.{offer}")
        return AttributeRef(name, specs[name].kind)

    def _operator_in(self, domain: str, op_type: str) -> Operator:
        """What types a call's literals, also where its function is still to be added."""
        if (domain, op_type) in self._function_builders:
            return Operator(Signature(domain, op_type), 1)
        definition = definition_of(self._space, domain, op_type)
        if definition is None:
            return self._space.operator(domain, op_type)
        return definition._operator(self._space)

    def _add_nested(
        self,
        domain: str,
        op_type: str,
        inputs: list[Value | None],
        attributes: Mapping[str, Any],
        outputs: int | Sequence[str | None] | None,
        name: str,
    ) -> Node:
        """`make_node` for a call that may bring a function with it."""
        space = self._space
        if (builder := self._function_builders.get((domain, op_type))) is not None:
            with space.transaction():
                operator, attributes = self._bring_in(builder, inputs, dict(attributes))
                return add_call(space, operator, inputs, attributes, outputs, name)
        if (definition := definition_of(space, domain, op_type)) is not None:
            return definition._add_node(space, inputs, attributes, outputs, name)
        return add_call(space, space.operator(domain, op_type), inputs, attributes, outputs, name)

    def _bring_in(
        self, builder: Bodies, inputs: list[Value | None], attributes: dict[str, Any]
    ) -> tuple[Operator, dict[str, Any]]:
        """Adds the builder's function, and converts a call's attributes to the kinds it takes."""
        space, source = self._space, builder._function
        assert source is not None
        builder._require_no_gap()
        if builder._model is self._model:
            raise GraphError(f"The function {source.name!r} cannot call itself.")
        if not source.body.outputs:
            raise GraphError(f"The function {source.name!r} has no outputs yet.")
        operator = space.operator(*import_function(space, source).key)
        try:
            for key, spec in builder._function_attributes.items():
                if key in attributes:
                    attributes[key] = convert_attribute(key, spec.kind, attributes[key])
                elif spec.required:
                    raise SchemaError(f"needs the attribute {key!r}.")
        except GraphError as error:
            raise explain(error, operator, inputs) from None
        return operator, attributes

    def _copy_body(self, given: GraphProto | State) -> Graph:
        space = self._space
        if isinstance(given, GraphProto):
            with read_body(given, space.graph) as source:
                return import_body(space, source)
        draft = given._space if isinstance(given._space, Draft) else None
        if any(given._space is around for around in space.lineage()):
            raise GraphError(f"The graph {given._graph.name!r} cannot be a body within itself.")
        if given._graph.parent is not None and given._model is not self._model:
            raise ValueError(f"The body {given._graph.name!r} belongs to another builder.")
        given._require_no_gap()
        # The copy for a call that was refused has been taken back, and its names are free again.
        if draft is None or draft.is_attached or (draft.first_copy and draft.first_copy.outputs):
            return import_body(space, given._graph)
        draft.first_copy = import_body(space, given._graph, keep_names=True)
        return draft.first_copy
