"""Finds what a node's operator is: its signature, rules and description at the graph's opset."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from graphwright._errors import UnknownOperatorError
from graphwright._inference.descriptions import (
    DESCRIPTIONS,
    UNDESCRIBED,
    Description,
    Role,
    Trait,
    Use,
)
from graphwright._inference.registry import CONTENT_RULES, SHAPE_RULES, Rule, resolved
from graphwright._ir import Function, Graph, Node, Value
from graphwright._ir.attributes import kind_of
from graphwright._schemas import (
    AttributeSpec,
    Formal,
    Signature,
    has_domain,
    missing_operator,
    register_signature,
    runtime_signature,
    signature_at,
)

# The rules were written against this opset. A later version of an operator is left to onnx.
NEWEST_KNOWN_OPSET = 29
_DATA = Use(Role.DATA)
_defined: dict[Signature, Description] = {}  # a user's operators, a version at a time


@dataclass(eq=False, slots=True)
class Operator:
    signature: Signature
    opset: int
    rule: Rule | None = None
    content_rule: Rule | None = None
    description: Description = UNDESCRIBED
    function: Function | None = None
    determinism: Any = None  # of a function, once `randomness` has been asked

    @property
    def title(self) -> str:
        signature = self.signature
        if self.function is not None:
            return f"The function {signature.op_type}"
        return f"{signature.op_type} ({signature.domain or 'opset'} {self.opset})"

    def use(self, slot: int) -> Use:
        roles = self.description.roles
        return roles.get(self.signature.input(slot).name, _DATA) if roles else _DATA


_NO_OPERATOR = Operator(Signature("", ""), 0)


def register_operator(signature: Signature, description: Description = UNDESCRIBED) -> None:
    register_signature(signature)
    _defined[signature] = description
    resolved.clear()


def find_operator(graph: Graph, domain: str, op_type: str, overload: str = "") -> Operator:
    functions = graph.model.functions
    if functions and (function := functions.get((domain, op_type, overload))):
        return _function_operator(function)
    key = (domain, op_type, graph.opsets.get(domain))
    return resolved.get(key) or operator_at(*key)


def operator_of(node: Node) -> Operator:
    assert node.graph is not None
    return find_operator(node.graph, node.domain, node.op_type, node.overload)


def operator_if_known(node: Node) -> Operator:
    """For a node that may be of no operator at all: of that, nothing is known."""
    assert node.graph is not None
    try:
        return find_operator(node.graph, node.domain, node.op_type, node.overload)
    except UnknownOperatorError:
        return _NO_OPERATOR


def description_of(node: Node) -> Description:
    """A local function may have an operator's name, and is then not that operator."""
    return operator_if_known(node).description


def has_trait(node: Node, traits: Trait) -> bool:
    """Whether it has any of them."""
    return bool(description_of(node).traits._value_ & traits._value_)  # a Flag's own & is slow


def use_of(node: Node, slot: int) -> Use:
    return operator_if_known(node).use(slot)


def operands_in(node: Node, *roles: Role) -> dict[int, Value]:
    """The node's operands that have one of these roles, by slot."""
    use = operator_if_known(node).use
    return {slot: v for slot, v in enumerate(node.inputs) if v and use(slot).role in roles}


def operator_at(*key: Any) -> Operator:
    """By domain, name and opset."""
    found: Operator = resolved.get(key) or resolved.setdefault(key, _compile(*key))
    return found


def _compile(domain: str, op_type: str, opset: int | None) -> Operator:
    if opset is None:
        raise missing_operator(domain, op_type, opset)
    signature = signature_at(domain, op_type, opset) or runtime_signature(domain, op_type)
    if signature is None:
        if has_domain(domain):
            raise missing_operator(domain, op_type, opset)
        signature = Signature(domain, op_type)
    description = _defined.get(signature) or DESCRIPTIONS.get((domain, op_type), UNDESCRIBED)
    if description is not UNDESCRIBED and signature not in _defined:
        signature.deterministic = Trait.RANDOM not in description.traits
    if not domain and signature.since > NEWEST_KNOWN_OPSET:  # its settings may mean other axes
        return Operator(signature, opset, description=replace(description, axes=None))
    rules = (registry.find(domain, op_type, opset) for registry in (SHAPE_RULES, CONTENT_RULES))
    return Operator(signature, opset, next(rules), next(rules), description)


def _function_operator(function: Function) -> Operator:
    if function.operator is None:
        from graphwright._inference.functions import call_function  # which needs this module

        signature = Signature(
            function.domain,
            function.name,
            inputs=tuple(Formal(value.name, optional=True) for value in function.body.inputs),
            outputs=tuple(Formal(value.name) for value in function.body.outputs),
            attributes={
                name: AttributeSpec(0 if default is None else kind_of(default), default=default)
                for name, default in function.attributes.items()
            },
        )
        function.operator = Operator(signature, 1, Rule(call_function), function=function)
    operator: Operator = function.operator
    return operator
