"""Finds and loads the operator packages that are installed as `ge.es.NAME`."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        try:
            super().exec_module(module)
        except Exception as error:  # an ImportError would pass for "not installed"
            raise RuntimeError(
                f"The operator package es_{self.name.rpartition('.')[2]} ({self.name}) is "
                f"installed, but cannot be loaded: {type(error).__name__}: {error}"
            ) from error


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.rpartition(".")[0] != "ge.es":
            return None
        # They lie apart from `ge` itself if that is installed in editable mode, or elsewhere.
        folders = [*(path or ()), *(os.path.join(root, "ge", "es") for root in sys.path)]
        # An installed package `math` goes before our module of that name, wherever the two lie.
        stem = name.rpartition(".")[2]
        folders.sort(key=lambda f: not os.path.isfile(os.path.join(f, stem, "__init__.py")))
        spec = PathFinder.find_spec(name, list(filter(os.path.isdir, folders)))
        if spec is None or spec.origin is None:  # a folder left behind is no package
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin)
        return spec


def find_operator_packages() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
