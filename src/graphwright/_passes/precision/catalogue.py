"""The schemes, by the name that a user gives."""

from __future__ import annotations

from importlib import import_module

from graphwright._errors import GraphError, did_you_mean
from graphwright._passes.precision.scheme import Scheme

# The module under this package, and the class.
SCHEMES: dict[str, tuple[str, str]] = {
    "float16": ("halves", "Float16"),
    "bfloat16": ("halves", "BFloat16"),
    "int8": ("integers", "Int8"),
    "int4": ("integers", "Int4"),
}


def find_scheme(to: str) -> type[Scheme]:
    if not isinstance(to, str) or to not in SCHEMES:
        offer = did_you_mean(str(to), SCHEMES)
        raise GraphError(f"A precision is one of {', '.join(SCHEMES)}, not {to!r:.80}.{offer}")
    module, name = SCHEMES[to]
    scheme: type[Scheme] = getattr(import_module(f"{__package__}.{module}"), name)
    return scheme
