"""NumPy's functions on terms, a file per family. A file's first line is its title in the docs."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules

from graphwright._eager.numpy.registry import IMPLEMENTATIONS, Implementation


def load() -> Mapping[str, Implementation]:
    for family in iter_modules(__path__):
        import_module(f"{__name__}.{family.name}")
    return IMPLEMENTATIONS
