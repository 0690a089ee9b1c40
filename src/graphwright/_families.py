"""Packages that have a file for each family of rules or functions."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType


@cache
def load_families(package: str) -> list[ModuleType]:
    """Imports each of its files, which registers what is in it."""
    files = iter_modules(import_module(package).__path__)
    return [import_module(f"{package}.{file.name}") for file in files]
