"""The right spelling for a call that Python itself refuses, such as `op.Softmax(x, -1)`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from graphwright._dims import Dim
from graphwright._eager.ops.literals import is_integer
from graphwright._errors import SchemaError, did_you_mean

_F = TypeVar("_F", bound=Callable[..., Any])
# Gets the method, the arguments after `self`, and the keywords.
_Diagnosis = Callable[[Callable[..., Any], Sequence[Any], Mapping[str, Any]], Exception | None]

# What NumPy and PyTorch call the parameters that ONNX has under one of these names.
_KNOWN_AS = {
    "axis": ("axes", "perm"),
    "axes": ("axis", "perm"),
    "dim": ("axis", "axes"),
    "dims": ("axes", "perm"),
    "dtype": ("to", "data_type"),
    "eps": ("epsilon",),
    "padding": ("pads",),
    "kernel_size": ("kernel_shape",),
    "negative_slope": ("alpha",),
}
_LISTS = ("shape", "axes", "repeats", "pads", "split")


class UnknownAttributeName(SchemaError, TypeError):
    """Both: it is a misspelt attribute, and a keyword that the function does not take."""


def diagnosed(diagnose: _Diagnosis) -> Callable[[_F], _F]:
    """A `*args` or `**keywords` in the method itself would hide the slip from type checkers."""

    def decorate(method: _F) -> _F:
        @wraps(method)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            try:
                return method(*arguments, **keywords)
            except TypeError:
                if (error := diagnose(method, arguments[1:], keywords)) is None:
                    raise
            raise error

        return cast("_F", checked)

    return decorate


def _parameters(method: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(method).parameters.values())[1:]


def _unknown_keyword(
    method: Callable[..., Any], keywords: Mapping[str, Any]
) -> tuple[str, str] | None:
    """It, and a sentence that offers another."""
    known = [p.name for p in _parameters(method) if p.kind is not p.VAR_POSITIONAL]
    for key in keywords:
        if key not in known:
            meant = next((name for name in _KNOWN_AS.get(key, ()) if name in known), key)
            return key, did_you_mean(meant, known) or f" It takes: {', '.join(known)}."
    return None


def of_operator(
    method: Callable[..., Any], operands: Sequence[Any], keywords: Mapping[str, Any]
) -> Exception | None:
    op_type, parameters = method.__name__, _parameters(method)
    if unknown := _unknown_keyword(method, keywords):
        key, offer = unknown
        if op_type in ("Sum", "Mean", "Max", "Min"):
            offer = f" It combines its inputs; op.Reduce{op_type}(x, axes) reduces along axes."
        return UnknownAttributeName(f"{op_type} has no attribute {key!r}.{offer}")
    inputs = [p.name for p in parameters if p.kind is not p.KEYWORD_ONLY]
    left = [
        p
        for p in parameters
        if p.kind is p.KEYWORD_ONLY and p.name not in (*keywords, "name", "outputs")
    ]
    required = [p for p in left if p.default is p.empty]
    if any(p.kind is p.VAR_POSITIONAL for p in parameters):
        if len(required) != 1:
            return None
        extra = [x for x in operands if is_integer(x) or isinstance(x, str)][-1:]
        return _as_keyword(op_type, ["..."], required[0].name, extra)
    extra = list(operands[len(inputs) :])
    if not extra:
        return _as_keyword(op_type, inputs[: len(operands)], required[0].name) if required else None
    sizes = list(operands[len(inputs) - 1 :])
    if inputs and inputs[-1] in _LISTS and all(is_integer(x) or type(x) is Dim for x in sizes):
        listed = ", ".join([*inputs[:-1], repr(sizes)])
        return TypeError(f"{op_type} takes its {inputs[-1]} as one list: op.{op_type}({listed}).")
    given = extra[0] if len(extra) == 1 else extra
    fitting = [p.name for p in required or left if required or _suits(given, str(p.annotation))]
    for usual in ("axis", "keepdims"):
        fitting = [usual] if usual in fitting else fitting
    if len(fitting) == 1:
        return _as_keyword(op_type, inputs, fitting[0], [given])
    listed = ", ".join([*inputs, *(f"{p.name}=..." for p in left)])
    return TypeError(f"Only inputs go by position, and attributes by name: op.{op_type}({listed}).")


def _suits(given: Any, annotation: str) -> bool:
    if isinstance(given, list | tuple):
        return annotation.startswith("Sequence")
    kinds = ("int", "float") if isinstance(given, int) else (type(given).__name__,)
    return annotation.startswith(kinds)


def _as_keyword(
    op_type: str, inputs: Sequence[str], name: str, given: Sequence[Any] = ()
) -> TypeError:
    text = f"{given[0]!r:.40}" if given else "..."
    if given and isinstance(given[0], type):
        text = f"{given[0].__module__}.{given[0].__name__}".replace("numpy.", "np.")
    call = ", ".join([*inputs, f"{name}={text.removeprefix('builtins.')}"])
    return TypeError(f"{op_type} needs the attribute {name} as a keyword: op.{op_type}({call}).")


def of_create_input(
    method: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Exception | None:
    if unknown := _unknown_keyword(method, keywords):
        return TypeError(f"create_input has no parameter {unknown[0]!r}.{unknown[1]}")
    if len(arguments) < 2 and all(index is None or is_integer(index) for index in arguments):
        return None
    parts = []
    for place, given in enumerate(arguments):
        if isinstance(given, list | tuple):
            parts.append(f"shape={given!r:.80}")
        elif type(given) is int and not place:
            parts.append(str(given))
        elif isinstance(given, str) and not any(part.startswith("name=") for part in parts):
            parts.append(f"name={given!r:.80}")
        else:
            parts.append("data_type=...")
    call = ", ".join([*parts, *(f"{key}=..." for key in keywords)])
    return TypeError(f"Only an input's index goes by position: write create_input({call}).")
