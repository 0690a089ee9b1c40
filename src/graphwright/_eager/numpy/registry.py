"""NumPy's covered functions by name, and how a call's arguments reach them as terms."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import Any, TypeVar

import numpy as np

from graphwright._dims import Symbolic
from graphwright._dims.public import public
from graphwright._eager.aliases import store
from graphwright._eager.handle import Handle, Holders, HolderTuple
from graphwright._eager.holder import Windows, hold
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.sharing import ONE_FOR_EACH, layout_of, relate
from graphwright._eager.numpy.terms import Term, is_computable
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.sizes import leaves, map_nested, undeferred
from graphwright._eager.workspace import Workspace
from graphwright._errors import GraphError, SchemaError
from graphwright._ir import Value, as_data_type

_F = TypeVar("_F", bound=Callable[..., Any])

_SEQUENCES: dict[type, type] = {list: Holders, tuple: HolderTuple}
_ANYTHING = (True, False, None)
# Keywords that change nothing about a value when they are one of these.
_NEUTRAL: dict[str, tuple[object, ...]] = {
    "casting": ("same_kind",),
    "copy": _ANYTHING,
    "device": (None, "cpu"),
    "order": (None, "C", "K"),
    "overwrite_input": _ANYTHING,
    "subok": _ANYTHING,
    "where": (True,),
}


@dataclass(frozen=True)
class Implementation:
    """A parameter of `function` that is annotated as a `Term` gets one, whatever was given."""

    function: Callable[..., Any]
    family: str
    is_in_place: bool = False  # the result is written to the first argument
    is_deferred: bool = False  # it gives `Windows`, whose nodes are added when it is read


IMPLEMENTATIONS: dict[str, Implementation] = {}


def covers(*names: str, family: str = "", **traits: bool) -> Callable[[_F], _F]:
    """Registers a function under NumPy's names for it; by default under its own."""

    def register(function: _F) -> _F:
        entry = Implementation(function, family or function.__module__, **traits)
        IMPLEMENTATIONS.update(dict.fromkeys(names or [function.__name__], entry))
        return function

    return register


def call(
    name: str,
    implementation: Implementation,
    space: Workspace,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
) -> Any:
    """Adds the function's nodes, or raises and adds none."""
    space = gather(space, [*arguments, *keywords.values()])[0]
    try:
        with space.transaction() as journal:
            like = Term(Emitter(space), 0)
            if not implementation.is_deferred:
                return _call(name, implementation, like, arguments, keywords)
            undeferred([*arguments, *keywords.values()])  # the operands' own nodes must stay
            with journal.scratch():
                windows = _call(name, implementation, like, arguments, keywords)
            windows.__class__, windows._link.home = Windows, space.graph
            return windows
    except NotCovered as refusal:
        raise TypeError(f"NumPy's {name} does not take a holder{refusal}.") from None
    except SchemaError as error:
        raise SchemaError(
            f"NumPy's {name} cannot be built at this opset: {error.message}",
            hint="convert_opset raises a model's opset.",
        ) from None
    except GraphError as error:
        error.add_note(f"  in NumPy's {name}")
        raise


def _call(
    name: str,
    implementation: Implementation,
    like: Term,
    arguments: Sequence[Any],
    settings: Mapping[str, Any],
) -> Any:
    space, signature = like.emit.space, _signature(implementation.function)
    keywords, parameters = dict(settings), signature.parameters
    for key, given in settings.items():
        is_extra = key not in parameters and (given is None or isinstance(given, (bool, str)))
        if given is np._NoValue or (is_extra and given in _NEUTRAL.get(key, ())):
            del keywords[key]
    out = None if "out" in parameters else keywords.pop("out", None)
    if "like" in parameters:
        keywords["like"] = like
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        raise NotCovered(f" in this way: {error}") from None
    out = bound.arguments.get("out", out)
    operands, settings = arguments or bound.args, {**settings, **bound.arguments}
    for key, given in bound.arguments.items():
        bound.arguments[key] = _converted(like, parameters[key], given)
    named = bound.kwargs if keywords else {}
    result = implementation.function(*bound.args, **named)
    if implementation.is_in_place or out is not None:
        store(space, operands[0] if implementation.is_in_place else out, _placed(result))
        return out
    places = count()

    def as_holder(term: Any) -> Any:
        place = next(places)
        if not isinstance(term, Term):
            return public(term) if space.is_public else term
        holder = hold(space, value := _placed(term), layout_of(value, settings.values(), name))
        slot = place if name in ONE_FOR_EACH else 0
        read = partial(_again, implementation.function, bound, slot, place)
        relate(name, holder, operands[slot:], settings, read)
        return holder

    given = map_nested(as_holder, result)
    return _SEQUENCES[type(given)](given) if type(given) in _SEQUENCES else given


def _again(
    function: Callable[..., Any],
    bound: inspect.BoundArguments,
    slot: int,
    place: int,
    emit: Emitter,
    value: Value,
    *more: Any,
) -> Value:
    """One result of the same call, with the value for one of its operands."""
    bound.apply_defaults()
    arguments = [*bound.args[:slot], Term(emit, value), *bound.args[slot + 1 :], *more]
    return _placed([*leaves(function(*arguments, **bound.kwargs))][place])


_signature = cache(inspect.signature)


def _opened(like: Term, given: Any) -> Any:
    if not isinstance(given, Handle):
        return given
    if not is_computable(dtype := (value := given._live()).dtype):
        raise NotCovered(f" of {dtype.label}: onnxruntime does not compute in it")
    return Term(like.emit, value)


def _converted(like: Term, parameter: inspect.Parameter, given: Any) -> Any:
    annotation = parameter.annotation
    if annotation == "Sequence[Term]" and isinstance(given, Handle):
        rows = _operand(like, given)
        if not rows.ndim or not isinstance(count := rows.shape[0], int):
            raise NotCovered(f" like {rows.source} for a sequence: its length is not known")
        return [rows[row] for row in range(count)]
    if annotation == "Sequence[Term]" or (
        annotation == "Term" and parameter.kind is parameter.VAR_POSITIONAL
    ):
        return tuple(_operand(like, item) for item in given)
    if annotation == "Term" or (annotation == "Term | None" and given is not None):
        return _operand(like, given)
    return map_nested(partial(_opened, like), given)


def _operand(like: Term, given: Any) -> Term:
    is_size = isinstance(given, Symbolic)  # which may have a type that opening would lose
    term = like.of(given if is_size else map_nested(partial(_opened, like), given))
    if isinstance(term.source, np.ndarray) and not is_computable(as_data_type(term.dtype)):
        raise NotCovered(f" beside an array of {term.dtype}: onnxruntime does not compute in it")
    return term


def _placed(term: Term) -> Value:
    value = term.value
    return term.emit.space.adopt(value) if value.graph is None else value
