"""The one path that adds a node: resolve the operator, check, name, infer, link."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import CodeType
from typing import Any

from graphwright._errors import GraphError, SchemaError, did_you_mean
from graphwright._inference import Operator, explain, find_operator, infer_call
from graphwright._inference.engine import Result
from graphwright._inference.formats import ND, result_format, store_format
from graphwright._inference.operators import operator_at
from graphwright._inference.registry import SHAPE_RULES, resolved
from graphwright._inference.rules.constants import constant_tensor
from graphwright._ir import NO_ATTRIBUTES, Format, Graph, Node, Tensor, Value
from graphwright._schemas import (
    Signature,
    convert_attribute,
    first_use_version,
    missing_operator,
    signature_at,
)

# Fixed rather than onnx's newest, which runtimes take a while to accept.
DEFAULT_OPSET = 23
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Workspace:
    """Where new nodes go. Holders point here, and through `owner` keep their builder alive."""

    __slots__ = ("graph", "is_closed", "literals", "model", "owner")

    def __init__(self, graph: Graph, owner: Any = None) -> None:
        self.graph = graph
        self.model = graph.model
        self.owner = owner
        self.is_closed = False
        self.literals: dict[object, Value] = {}  # so that a repeated literal is stored once

    def close(self) -> None:
        self.is_closed = True
        self.literals.clear()

    def lineage(self) -> list[Workspace]:
        """This workspace, and those of the builders around it."""
        return [self]

    def operator(self, domain: str, op_type: str, overload: str = "") -> Operator:
        """The operator as a call here would get it. Nothing is imported yet."""
        graph = self.graph
        if not domain and not self.model.functions:
            known: Operator | None = resolved.get((domain, op_type, graph.opsets.get(domain)))
            if known is not None and not known.signature.is_partial:
                return known
        if domain and (domain, op_type, overload) not in self.model.functions:
            return operator_at(domain, op_type, self.version_for(domain, op_type))
        if not domain and domain not in graph.opsets:  # an opened model of ai.onnx.ml alone
            operator = operator_at(domain, op_type, DEFAULT_OPSET)
        else:
            operator = find_operator(graph, domain, op_type, overload)
        if operator.signature.is_partial:  # understood in an opened model, but not valid ONNX
            raise missing_operator(domain, op_type, operator.opset)
        return operator

    def version_for(self, domain: str, op_type: str) -> int | None:
        current = self.graph.opsets.get(domain)
        wanted = first_use_version(domain, op_type) or SHAPE_RULES.first_version(domain, op_type)
        if current is None:
            return wanted
        if wanted is None or wanted <= current or domain not in self.model.floating_domains:
            return current
        # The user chose no version, so it may rise as long as no earlier node changes meaning.
        used = {n.op_type for g in self.model.graphs() for n in g.nodes if n.domain == domain}
        same = all(
            signature_at(domain, t, current) is signature_at(domain, t, wanted) for t in used
        )
        return wanted if same else current

    def add_node(
        self,
        operator: Operator,
        inputs: list[Value | None],
        attributes: Mapping[str, Any] | None = None,
        outputs: int | Sequence[str | None] = 1,
        name: str = "",
        depth: int = 1,
    ) -> Node:
        """Adds a call, or raises and changes nothing.

        `outputs` is a count, or names: "" to have one chosen, None to leave that output out.
        An input that is a constant of no graph becomes an initializer here.
        The search for the user's line skips `depth` callers, which are known to be ours.
        """
        graph, model, signature = self.graph, self.model, operator.signature
        loose = noted = False
        for value in inputs:
            if value is not None and (value.graph is not graph or value.notes is not None):
                loose |= self.check_visible(value)
                noted |= value.notes is not None
        if attributes:
            try:
                attributes = _converted(signature, attributes)
            except GraphError as error:
                raise explain(error, operator, inputs) from None
        else:
            attributes = NO_ATTRIBUTES
        format_ = self._result_format(operator, inputs, attributes) if noted else ND
        if name:
            self._check_node_name(name := self.scoped(name))
        if isinstance(outputs, int):
            count = outputs
        else:
            count = len(outputs)
            self._check_output_names(operator, outputs)
        result = infer_call(graph, operator, inputs, attributes, count)

        if loose:
            for value in inputs:
                if value is not None and value.graph is None:
                    value.name = model.unique_name(self.scoped("const"))
                    graph.add_initializer(value)
        op_type, domain, block = signature.op_type, signature.domain, model.block
        is_chosen = not name
        if name:
            if (namesake := model.node_names.get(name)) is not None:
                namesake.name = model.unique_name(name)
                model.node_names[namesake.name] = namesake
            stem = name if name not in model.names else model.unique_name(name)
        else:
            name = stem = model.unique_name(op_type if block is None else block.prefix + op_type)
        made: list[Value | None]
        if outputs == 1:
            ((type_, content),) = result
            made = [Value(stem, type_, content)]
        else:
            made = self._outputs(
                [""] * count if isinstance(outputs, int) else outputs, stem, result
            )
        node = Node(op_type, inputs, attributes, domain, name)
        model.node_names[name] = node if is_chosen else None
        node.origin = _caller(depth + 2)
        graph.link(node, made)
        if block is not None and self.owner is not None:  # a rewrite is not part of the block
            block.apply(node)
        if noted and made[0] is not None:
            store_format(made[0], format_)
        if domain:
            if domain not in graph.opsets:
                model.floating_domains.add(domain)
            graph.opsets[domain] = max(graph.opsets.get(domain, 1), operator.opset)
        elif domain not in graph.opsets:
            graph.opsets[domain] = operator.opset
        if op_type == "Constant" and not domain:
            node.output.tensor = constant_tensor(attributes)
        if operator.function is not None:
            node.overload = operator.function.overload
        return node

    def scoped(self, name: str) -> str:
        """The name within the open scopes."""
        if not isinstance(name, str):
            raise TypeError(f"A name is a string, not {name!r:.80}.")
        block = self.model.block
        return name if block is None else f"{block.prefix}{name}"

    def _result_format(
        self, operator: Operator, inputs: list[Value | None], attributes: Mapping[str, Any]
    ) -> Format:
        signature = operator.signature
        try:
            return ND if signature.domain else result_format(signature.op_type, inputs, attributes)
        except GraphError as error:
            if self.owner is None:  # formats guard the user's calls, and never stop a rewrite
                return ND
            raise explain(error, operator, inputs) from None

    def _outputs(
        self, names: Sequence[str | None], stem: str, result: Result
    ) -> list[Value | None]:
        model = self.model
        if len(names) == 1 and names[0]:
            return [Value(names[0], *result[0])]
        model.names.update(dict.fromkeys(filter(None, names), True))
        made: list[Value | None] = []
        for slot, (name, typed) in enumerate(zip(names, result, strict=True)):
            if name is not None and not name:
                is_alone = len(names) == 1 and not model.names.get(stem)
                name = stem if is_alone else model.free_name(f"{stem}_{slot}")
            made.append(None if name is None else Value(name, *typed))
        return made

    def check_visible(self, value: Value) -> bool:
        """Returns whether the value is a new constant, still to be put in the graph."""
        if value.graph is None:
            if value.name:
                raise GraphError(f"The value {value.name!r} has been removed from the graph.")
            return True
        if not self.graph.sees(value.graph):
            raise GraphError(
                f"The value {value.name!r} belongs to the body {value.graph.name!r} and cannot be "
                "used outside it.",
                hint="return it from the body.",
            )
        return False

    def _check_node_name(self, name: str) -> None:
        """A name that was chosen for another node gives way, unless a value has it too."""
        model = self.model
        if name in model.node_names and (model.node_names[name] is None or model.names.get(name)):
            raise GraphError(f"There is already a node named {name!r}.")

    def _check_output_names(self, operator: Operator, names: Sequence[str | None]) -> None:
        seen = set()
        for slot, name in enumerate(names):
            if name is None and not operator.signature.output(slot).optional:
                raise SchemaError(f"{operator.title} cannot leave out its output {slot}.")
            if name:
                if name in seen:
                    raise GraphError(f"{operator.title} has two outputs named {name!r}.")
                self.check_new_name(name)
                seen.add(name)

    def check_new_name(self, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise GraphError(f"A name must be a string that is not empty, not {name!r}.")
        if self.model.names.get(name):
            raise GraphError(
                f"The name {name!r} is already used, and a name is never used twice.",
                hint=f"unique_name({name!r}) gives a free one.",
            )

    def find(self, name: str) -> Value:
        value = self.graph.values.get(name) or self.graph.find(name)
        if value is None:
            offer = did_you_mean(str(name), list(self.graph.values)[-2000:])
            raise GraphError(f"There is no value named {name!r}.{offer}")
        return value

    def add_constant(self, tensor: Tensor, name: str | None = None) -> Value:
        if name is not None:
            self.check_new_name(name)
        value = Value.constant(tensor)
        value.name = name or self.model.unique_name(self.scoped("const"))
        return self.graph.add_initializer(value)

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Takes back all that the block added, if it raises: for calls that add several nodes."""
        graph, model = self.graph, self.model
        records: list[dict[Any, Any]] = [
            model.names,
            model.node_names,
            model.functions,
            graph.opsets,
        ]
        lengths = [len(record) for record in records]
        nodes, initializers, counter = len(graph.nodes), len(graph.initializers), model.name_counter
        facts, symbols = graph.facts.mark(), model.symbols.mark()
        try:
            yield
        except BaseException:
            while len(graph.nodes) > nodes:
                graph.remove(next(reversed(graph.nodes)))
            while len(graph.initializers) > initializers:
                graph.remove_initializer(next(reversed(graph.initializers)))
            for record, length in zip(records, lengths, strict=True):
                while len(record) > length:
                    record.popitem()
            model.name_counter = counter
            graph.facts.rewind(facts)
            model.symbols.rewind(symbols)
            raise


def _converted(signature: Signature, attributes: Mapping[str, Any]) -> dict[str, Any]:
    converted = {}
    for key, given in attributes.items():
        converted[key] = convert_attribute(key, signature.attribute(key).kind, given)
    return converted


def _caller(depth: int) -> tuple[CodeType, int] | None:
    """The nearest frame outside this package. Its line is looked up only for a message."""
    frame = sys._getframe(depth)
    while frame.f_code.co_filename.startswith(_PACKAGE):
        if frame.f_back is None:
            return None
        frame = frame.f_back
    return frame.f_code, frame.f_lasti
