"""Reads the parts of a user's operator definition."""

from __future__ import annotations

import inspect
import keyword
import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, TypeAlias, get_args, get_origin

import numpy as np
from onnx import AttributeProto

from graphwright._dims import Dim
from graphwright._errors import DTypeError, SchemaError, ShapeError
from graphwright._inference.call import Call, call_of
from graphwright._inference.declared import disproves
from graphwright._inference.descriptions import Description, Role, Trait, Use
from graphwright._inference.user_rules import with_public_dims
from graphwright._ir import (
    ANY_TENSOR,
    Array,
    DataType,
    DTypeLike,
    Node,
    Tensor,
    TensorType,
    Type,
    as_data_type,
)
from graphwright._ir.attributes import LIST_OF, kind_of
from graphwright._ir.types import UnknownRank
from graphwright._schemas import AttributeSpec, Formal, Signature, convert_attribute

Formals: TypeAlias = Sequence[str] | Mapping[str, "str | DTypeLike"]

_KINDS: dict[Any, int] = {
    int: AttributeProto.INT,
    bool: AttributeProto.INT,
    float: AttributeProto.FLOAT,
    str: AttributeProto.STRING,
    np.ndarray: AttributeProto.TENSOR,
}
_TRAITS = {
    "elementwise": Trait.ELEMENTWISE,
    "broadcasting": Trait.ELEMENTWISE | Trait.BROADCASTS,
    "reduction": Trait.REDUCTION,
    "random": Trait.RANDOM,
}
_ROLES = {
    "size": Role.SIZE,
    "axes": Role.AXES,
    "index": Role.INDEX,
    "scale": Role.SCALE,
    "setting": Role.SETTING,
}


def check_identifier(name: object) -> None:
    """Names become parameters in Python, C and C++."""
    is_valid = isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
    if not is_valid or keyword.iskeyword(str(name)):
        raise SchemaError(f"A name in a definition must be an identifier, but one is {name!r}.")


def read_formals(given: Formals, types: Mapping[str, Sequence[DTypeLike]]) -> tuple[Formal, ...]:
    if isinstance(given, str):
        raise TypeError(f"Inputs and outputs are lists of names, not {given!r}.")
    formals: list[Formal] = []
    for text, kind in (given if isinstance(given, Mapping) else dict.fromkeys(given, "T")).items():
        if formals and formals[-1].variadic:
            raise SchemaError(f"Only the last can take any number, not {formals[-1].name!r}.")
        is_variable = isinstance(kind, str) and (kind in types or kind[:1].isupper())
        variable = str(kind) if is_variable else ""
        dtypes = types.get(variable, [t for t in DataType if t]) if is_variable else [kind]
        allowed = [str(TensorType(as_data_type(t), None).constraint) for t in dtypes]
        name = text.removeprefix("*").removesuffix("?")
        optional, variadic = text.endswith("?"), text.startswith("*")
        formals.append(Formal(name, variable, frozenset(allowed), optional, variadic))
    if len(formals) < len(given):
        raise SchemaError(f"The names {list(given)} must differ.")
    return tuple(formals)


def least_count(formals: Sequence[Formal]) -> int:
    return max((slot + 1 for slot, formal in enumerate(formals) if not formal.optional), default=0)


def read_attribute_spec(name: str, given: Any) -> AttributeSpec:
    """From a type such as `float` or `list[int]`, which makes it required, or from a default."""
    is_list = get_origin(given) is list
    if is_list or isinstance(given, type):
        kind = _KINDS.get(get_args(given)[0] if is_list else given)
        if kind is None:
            raise SchemaError(
                f"The attribute {name!r} must be an int, a float, a str, an np.ndarray or a list "
                f"of one of those, such as list[int]; not {given}."
            )
        return AttributeSpec(LIST_OF[kind] if is_list else kind, required=True)
    try:
        default = convert_attribute(name, 0, given)
    except SchemaError as error:
        raise SchemaError(f"A definition {error.message}") from None
    return AttributeSpec(kind_of(default), default=default)


def for_python(attribute: Any) -> Any:
    if isinstance(attribute, tuple):
        return [for_python(item) for item in attribute]
    return attribute.numpy() if isinstance(attribute, Tensor) else attribute


def pad_operands(signature: Signature, operands: Sequence[Any]) -> list[Any]:
    """With None for each optional input that was left off at the end."""
    named = sum(not formal.variadic for formal in signature.inputs)
    return [*operands, *[None] * (named - len(operands))]


def _adapted(signature: Signature, function: Callable[..., Any]) -> Callable[..., Any]:
    """Takes the inputs' types and the call. A user's function may name fewer than there are."""
    parameters = inspect.signature(function).parameters
    kinds = [p.kind for key, p in parameters.items() if key not in (signature.attributes or {})]
    P = inspect.Parameter
    count = None if P.VAR_POSITIONAL in kinds else sum(kind < P.VAR_POSITIONAL for kind in kinds)
    keys = [
        key for key in signature.attributes or {} if key in parameters or P.VAR_KEYWORD in kinds
    ]
    return lambda types, call: function(
        *pad_operands(signature, types)[:count],
        **{key: for_python(call.attribute(key)) for key in keys},
    )


def read_description(
    signature: Signature,
    traits: Sequence[str],
    roles: Mapping[str, str],
    axes: str | None,
    flops: int | Callable[..., Any] | None,
) -> Description:
    if isinstance(traits, str) or not (flops is None or isinstance(flops, int) or callable(flops)):
        raise TypeError("traits is a list of words, and flops an int or a function.")
    term = r"[A-Za-z_]*(\.\.\.)?[A-Za-z_]*"
    form = (
        ",".join([rf"\*?{term}"] * len(signature.inputs))
        + "->"
        + ",".join([term] * len(signature.outputs))
    )
    if axes is not None and not re.fullmatch(form, axes):
        raise SchemaError(
            f"{signature.op_type} needs a term in axes for each input and output, as in "
            f"'...k,kn->...n', but has {axes!r}."
        )
    for words, known in (
        (traits, _TRAITS),
        (roles.values(), _ROLES),
        (roles, [f.name for f in signature.inputs]),
    ):
        if unknown := [word for word in words if word not in known]:
            raise SchemaError(
                f"{signature.op_type} has {unknown[0]!r} where it needs one of {', '.join(known)}."
            )

    def counted(node: Node) -> Any:
        assert callable(flops)
        if any(value and value.shape is None for value in node.inputs):
            raise UnknownRank
        return _adapted(signature, with_public_dims(flops))(
            [v and v.type for v in node.inputs], call_of(node)
        )

    flags = reduce(or_, (_TRAITS[word] for word in traits), Trait.NONE)
    uses = {name: Use(_ROLES[word]) for name, word in roles.items()}
    return Description(flags, uses, axes, counted if callable(flops) else flops)


def read_shape_rule(
    signature: Signature, shape: Callable[..., Any], states_types: bool
) -> Callable[..., Any]:
    """The user's rule as inference calls it."""
    adapted = _adapted(signature, shape)

    def rule(*types: TensorType | None, call: Call) -> Any:
        try:
            given = adapted(types, call)
        except (TypeError, UnknownRank):
            # `x.shape[0]` meets an unknown rank in every function's body, which has no types.
            if all(type_ is None or type_.shape is not None for type_ in types):
                raise
            return [None if states_types else ANY_TENSOR] * call.output_count
        results = [given] if given is None or _is_one_result(given) else given
        return [tuple(result) if isinstance(result, list) else result for result in results]

    return rule


def read_kernel(signature: Signature, kernel: Callable[..., Any]) -> Callable[..., list[Array]]:
    """The user's function as `evaluate` calls it. Its results are held to the shape rule's."""
    adapted, title = _adapted(signature, kernel), f"The kernel of {signature.op_type}"

    def checked(result: Any, promised: Type) -> Array:
        array = np.array(result)  # a copy, since the kernel may keep and change its own
        if isinstance(promised, TensorType) and promised.dtype:
            if not np.can_cast(array.dtype, promised.dtype.numpy, "same_kind"):
                raise DTypeError(f"{title} gives {array.dtype}, but it is defined as {promised}.")
            array = array.astype(promised.dtype.numpy, copy=False)
        if disproves(found := TensorType(as_data_type(array.dtype), array.shape), promised):
            raise ShapeError(f"{title} gives {found}, but it is defined as {promised}.")
        return array

    def run(call: Call, arrays: Sequence[Array | None]) -> list[Array]:
        given = adapted([None if array is None else array.copy() for array in arrays], call)
        is_several = len(signature.outputs) > 1 or signature.outputs[0].variadic
        results = given if is_several and isinstance(given, list | tuple) else [given]
        if len(results) < (count := len(call.output_types)):
            raise SchemaError(f"{title} gives {len(results)} of its {count} results.")
        return list(map(checked, results, call.output_types))

    return run


def _is_one_result(given: Any) -> bool:
    """A type or a shape, rather than one of those for each output."""
    if not isinstance(given, list | tuple):
        return True
    return all(size is None or isinstance(size, int | np.integer | Dim) for size in given)
