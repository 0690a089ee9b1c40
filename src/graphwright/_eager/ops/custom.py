"""Operators that users define."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.ops.definitions import (
    Formals,
    check_identifier,
    for_python,
    least_count,
    pad_operands,
    read_attribute_spec,
    read_description,
    read_formals,
    read_kernel,
    read_shape_rule,
)
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.namespace import Outputs, named_outputs
from graphwright._eager.ops.variadics import spread
from graphwright._eager.subgraphs.functions import traced_function
from graphwright._eager.subgraphs.imports import import_function
from graphwright._eager.subgraphs.structures import leaves
from graphwright._eager.subgraphs.traces import as_values
from graphwright._eager.workspace import Workspace, converted
from graphwright._errors import DTypeError, GraphError, SchemaError, ShapeError
from graphwright._inference import Operator, explain, infer_call, register_operator, shape_rule
from graphwright._inference.declared import disproves
from graphwright._inference.descriptions import UNDESCRIBED
from graphwright._inference.operators import operator_at
from graphwright._ir import (
    ANY_TENSOR,
    UNKNOWN,
    AttributeRef,
    DTypeLike,
    Function,
    Node,
    Value,
    canonical_domain,
)
from graphwright._schemas import (
    Signature,
    has_domain,
    missing_operator,
    signature_at,
)

_definitions: dict[Signature, CustomOperator] = {}


def define_operator(
    name: str,
    *,
    domain: str,
    inputs: Formals,
    outputs: Formals = ("output",),
    attributes: Mapping[str, Any] | None = None,
    types: Mapping[str, Sequence[DTypeLike]] | None = None,
    shape: Callable[..., Any] | None = None,
    body: Callable[..., Any] | None = None,
    kernel: Callable[..., Any] | None = None,
    version: int = 1,
    doc: str = "",
    traits: Sequence[str] = (),
    roles: Mapping[str, str] | None = None,
    axes: str | None = None,
    flops: int | Callable[..., Any] | None = None,
) -> CustomOperator:
    """Defines an operator, and gives the checked function that calls it.

    Args:
        name: The operator's type. Like all names here, it is an ASCII identifier.
        domain: One that is not ONNX's. The first call imports it.
        inputs: Names, all of the element type "T"; or a dict from each name to an element type or
            to a type variable. `"bias?"` is optional, and `"*parts"` takes any number.
        outputs: In the same form.
        attributes: Each name with its default, or with its type if it is required: `int`, `float`,
            `str`, `np.ndarray`, or `list[...]` of one.
        types: The element types that a type variable allows. By default it allows all.
        shape: Gets each input's `TensorType` and the attributes that it names. Gives a shape or a
            `TensorType`, or a list of those for several outputs. It may be left out if there is a
            body.
        body: Builds the operator from others, given its inputs (None for one left out) and, as
            keywords, its attributes. It is saved with the model, which then runs anywhere.
        kernel: Computes it with NumPy, for examples and constant folding: gets what `shape` gets,
            but arrays. A body serves for that itself, and then takes its place.
        version: The version of the domain in which the operator appears.
        doc: What an editor shows.
        traits: What is true of an operator without a body, such as `["elementwise"]`.
        roles: The inputs that are not data, such as `{"ids": "index"}`.
        axes: The axes whose positions it works on each by itself, as in `"...k,kn->...n"`.
        flops: So many for each element of the first input, or a function like `shape`.
    """
    check_identifier(name)
    if not isinstance(domain, str) or has_domain(canonical_domain(domain)):
        raise SchemaError(f"{name} needs a domain of your own, not {domain!r}.")
    if shape is None and body is None:
        raise SchemaError(f"{name} needs a shape rule or a body.")
    if not isinstance(version, int) or version < 1:
        raise SchemaError(f"{name} needs a version from 1 up, not {version!r}.")
    taken, given = read_formals(inputs, types or {}), read_formals(outputs, types or {})
    specs = {key: read_attribute_spec(key, spec) for key, spec in (attributes or {}).items()}
    for names in ([*(f.name for f in taken), *specs], [f.name for f in given]):
        for each in names:
            check_identifier(each)
            if names.count(each) > 1:
                raise SchemaError(f"{name} has two parameters or two outputs named {each!r}.")
    if reserved := {"name", "outputs", "call", "self"} & {*(f.name for f in taken), *specs}:
        raise SchemaError(f"{name} cannot have a parameter {min(reserved)!r}: the call needs it.")
    if not taken or not given or given[0].optional:
        raise SchemaError(f"{name} needs an input, and a first output that is not optional.")
    if unused := set(types or ()) - {formal.variable for formal in (*taken, *given)}:
        raise SchemaError(f"{name} has no input or output of the type {min(unused)!r}.")
    signature = Signature(
        domain, name, version, taken, given, specs, least_count(taken), least_count(given), doc=doc
    )
    description = read_description(signature, traits, roles or {}, axes, flops)
    if body is not None and description != UNDESCRIBED:
        raise SchemaError(
            f"{name} has a body, so it takes no traits, roles, axes or flops.",
            hint="inline_functions() lets the passes see the body's operators.",
        )
    if kernel is not None and body is None:
        description = replace(description, kernel=read_kernel(signature, kernel))
    signature.deterministic = bool(traits or axes or description.kernel) and "random" not in traits
    register_operator(signature, description)
    # Without a rule the body alone says what the outputs are.
    shape = shape or (lambda: [ANY_TENSOR] * len(given))
    rule = read_shape_rule(signature, shape, isinstance(outputs, Mapping))
    shape_rule(name, domain=domain, since=version)(rule)
    made = _definitions[signature] = CustomOperator(signature, body)
    return made


def definition_of(space: Workspace, domain: str, op_type: str) -> CustomOperator | None:
    if not _definitions or not domain:
        return None
    signature = signature_at(domain, op_type, space.version_for(domain, op_type) or 0)
    return _definitions.get(signature) if signature else None


class CustomOperator:
    """What `define_operator` gives. Call it like the functions of `op`."""

    def __init__(self, signature: Signature, body: Callable[..., Any] | None) -> None:
        self._signature = signature
        self._body = body
        self.__name__ = signature.op_type
        self.__doc__ = signature.doc
        self.__signature__ = _python_signature(signature)
        fields = {"__annotations__": {formal.name: TensorHolder for formal in signature.outputs}}
        self._result = type(f"{signature.op_type}Outputs", (Outputs,), fields | {"__slots__": ()})

    def __repr__(self) -> str:
        return f"<operator {self.__name__} of {self._signature.domain}>"

    def __call__(
        self, *operands: Any, name: str = "", outputs: int | None = None, **attributes: Any
    ) -> Any:
        signature = self._signature
        given = list(operands)
        for formal in signature.inputs[len(given) :]:
            given.append(attributes.pop(formal.name, None))
        while given and given[-1] is None:
            given.pop()
        space = gather(None, given)[0]
        with space.transaction():
            inputs = as_values(space, self._operator(space), spread(signature, given, None))
            node = self._add_node(space, inputs, attributes, outputs, name)
        holders = [hold(space, value) for value in node.outputs if value is not None]
        if signature.outputs[-1].variadic:
            return Outputs(holders)
        if len(signature.outputs) == 1 or (outputs is None and len(holders) == 1):
            return holders[0]
        return named_outputs(self._result, len(holders))(*holders)

    def _operator(self, space: Workspace) -> Operator:
        domain, op_type = self._signature.domain, self._signature.op_type
        version = space.version_for(domain, op_type)
        if signature_at(domain, op_type, version or 0) is None:
            raise missing_operator(domain, op_type, version)
        return operator_at(domain, op_type, version)

    def _add_node(
        self,
        space: Workspace,
        inputs: list[Value | None],
        attributes: Mapping[str, Any],
        outputs: int | Sequence[str | None] | None,
        name: str,
    ) -> Node:
        operator = self._operator(space)
        signature = operator.signature
        attributes = {key: given for key, given in attributes.items() if given is not None}
        if outputs is None:
            if signature.outputs[-1].variadic:
                raise SchemaError(f"{operator.title} needs outputs=N to say how many it has.")
            outputs = signature.min_outputs
        body = _definitions[signature]._body  # the version that this builder imports
        if body is None:
            return space.add_node(operator, inputs, attributes, outputs, name)
        try:
            attributes = converted(signature, attributes)
            if any(isinstance(given, AttributeRef) for given in attributes.values()):
                raise SchemaError("has a Python body, which needs the values of its attributes.")
        except GraphError as error:
            raise explain(error, operator, inputs) from None
        count = outputs if isinstance(outputs, int) else len(outputs)
        with space.transaction():
            promised = infer_call(space.graph, operator, inputs, attributes, count)
            if signature.domain not in space.graph.opsets:
                space.model.import_domain(space.graph.opsets, signature.domain, operator.opset)
            function = _function_for(space, operator, body, inputs, attributes, count)
            node = space.add_node(space.operator(*function.key), inputs, attributes, outputs, name)
            resolve = space.graph.facts.resolve
            for value, (type_, _) in zip(node.outputs, promised, strict=True):
                if value and disproves(value.type.map_sizes(resolve), type_.map_sizes(resolve)):
                    kind = ShapeError if type_.constraint == value.type.constraint else DTypeError
                    fault = kind(f"is defined to give {type_}, but its body gives {value.type}.")
                    raise explain(fault, operator, inputs)
        return node


def _function_for(
    space: Workspace,
    operator: Operator,
    build: Callable[..., Any],
    inputs: list[Value | None],
    attributes: Mapping[str, Any],
    count: int,
) -> Function:
    signature = operator.signature
    settings = {key: spec.default for key, spec in (signature.attributes or {}).items()}
    settings = {key: for_python(given) for key, given in (settings | dict(attributes)).items()}

    def step(holders: list[TensorHolder]) -> list[Any]:
        operands = [
            None if value is None else holder for value, holder in zip(inputs, holders, strict=True)
        ]
        try:
            results = leaves(build(*pad_operands(signature, operands), **settings))
        except GraphError as error:
            error.add_note(f"This is in the body of {operator.title}.")
            raise
        if len(results) < count or (len(results) > count >= len(signature.outputs)):
            raise SchemaError(
                f"{operator.title} has {count} outputs, but its body gives {len(results)}."
            )
        return results[:count]

    parameters = [
        (signature.input(slot).name, UNKNOWN if value is None else value.type)
        for slot, value in enumerate(inputs)
    ]
    with traced_function(space, signature.op_type, parameters, inputs, step) as body:
        for value in body.captures():
            raise GraphError(
                f"The body of {signature.op_type} reads {value.name!r}, which is not its input."
            )
        names = dict.fromkeys(settings)
        return import_function(
            space, Function(signature.domain, signature.op_type, body, "", names)
        )


def _python_signature(signature: Signature) -> inspect.Signature:
    """For `help` and notebooks."""
    P = inspect.Parameter
    parameters = [
        P(formal.name, P.VAR_POSITIONAL)
        if formal.variadic
        else P(formal.name, P.POSITIONAL_OR_KEYWORD, default=None)
        if slot >= signature.min_inputs
        else P(formal.name, P.POSITIONAL_OR_KEYWORD)
        for slot, formal in enumerate(signature.inputs)
    ]
    parameters += [
        P(key, P.KEYWORD_ONLY, default=P.empty if spec.required else for_python(spec.default))
        for key, spec in (signature.attributes or {}).items()
    ]
    return inspect.Signature([*parameters, P("name", P.KEYWORD_ONLY, default="")])
