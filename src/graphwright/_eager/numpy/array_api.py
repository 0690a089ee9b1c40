"""The Python array API standard: NumPy's functions, with the few places where it differs."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, update_wrapper
from operator import attrgetter
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from graphwright._dims import Size
from graphwright._eager.handle import Handle
from graphwright._eager.numpy import dispatch
from graphwright._eager.workspace import Workspace

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")
_INTEGERS = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_DTYPES = ["bool", *_INTEGERS, "float32", "float64"]
_CONSTANTS = {
    **{name: np.dtype(name) for name in [*_DTYPES, "float16", "complex64", "complex128"]},
    **{name: getattr(math, name) for name in ("e", "inf", "nan", "pi")},
    "newaxis": None,
    "isdtype": np.isdtype,
    "__array_api_version__": VERSIONS[-1],
}


class _Functions(ModuleType):
    """NumPy's covered functions, for one builder. Those of one builder are equal."""

    def __init__(self, space: Workspace, prefix: str = "") -> None:
        super().__init__(f"graphwright.array_api.{prefix}".rstrip("."))
        self._space, self._prefix = space, prefix

    def __getattr__(self, name: str) -> Callable[..., Any]:
        covered = self._prefix + name
        if not self._prefix and callable(function := vars(np).get(name)):  # `acos` is `arccos`
            covered = getattr(function, "__name__", name)
        if covered not in dispatch.implementations() and covered not in dispatch.ON_ELEMENT_TYPES:
            raise AttributeError(f"{self.__name__} has no {name!r}.")
        call = partial(self._call, covered)
        if covered.endswith("fftfreq"):  # NumPy's have no dtype
            return lambda n, d=1.0, *, dtype=None, device=None: call(
                n, d, dtype=dtype, device=device
            )
        with suppress(AttributeError):  # it takes what NumPy's takes, and so has its signature
            update_wrapper(call, attrgetter(covered)(np), updated=())
        return call

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return dispatch.call_named(self._space, name, arguments, keywords)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Functions) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, str]:
        return self._space.model, self._prefix


class Namespace(_Functions):
    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        extensions = {name: _Functions(space, f"{name}.") for name in ("fft", "linalg")}
        vars(self).update(_CONSTANTS, **extensions, special=_Functions(space, "scipy.special."))

    def __array_namespace_info__(self) -> Info:
        return Info()

    def finfo(self, type: Any, /) -> Any:
        limits = np.finfo(self.result_type(type))
        numbers = {n: float(getattr(limits, n)) for n in ("eps", "max", "min", "smallest_normal")}
        return SimpleNamespace(**numbers, bits=limits.bits, dtype=limits.dtype)

    def iinfo(self, type: Any, /) -> Any:
        return np.iinfo(type.dtype if isinstance(type, Handle) else type)

    def from_dlpack(self, x: Any, /, *, device: Any = None, copy: Any = None) -> Any:
        return self.asarray(x if isinstance(x, Handle) else np.from_dlpack(x), device=device)

    def meshgrid(self, *arrays: Any, indexing: str = "xy") -> list[Any]:
        return list(self._call("meshgrid", *arrays, indexing=indexing))

    def broadcast_arrays(self, *arrays: Any) -> list[Any]:
        return list(self._call("broadcast_arrays", *arrays))

    def expand_dims(self, x: Any, /, axis: Any = 0) -> Any:
        return self._call("expand_dims", x, axis)

    def clip(self, x: Any, /, min: Any = None, max: Any = None) -> Any:
        """The result has the type of `x`."""
        with self._space.transaction():
            return self.astype(self._call("clip", x, min, max), x.dtype)

    def sort(
        self, x: Any, /, *, axis: int = -1, descending: bool = False, stable: bool = True
    ) -> Any:
        with self._space.transaction():
            result = self._call("sort", x, axis)
            return self.flip(result, axis) if descending else result

    def argsort(
        self, x: Any, /, *, axis: int = -1, descending: bool = False, stable: bool = True
    ) -> Any:
        if not descending:
            return self._call("argsort", x, axis)
        with self._space.transaction():  # from the back, so that equal elements keep their order
            places = self.flip(self._call("argsort", self.flip(x, axis), axis), axis)
            last: Size = places.shape[axis] - 1
            return self.subtract(last, places)


class Info:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        return "cpu"

    def devices(self) -> list[str]:
        return ["cpu"]

    def default_dtypes(self, *, device: Any = None) -> dict[str, Any]:
        names = {
            "real floating": "float64",
            "complex floating": "complex128",
            "integral": "int64",
            "indexing": "int64",
        }
        return {kind: np.dtype(name) for kind, name in names.items()}

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, Any]:
        found = {name: np.dtype(name) for name in _DTYPES}
        return {name: t for name, t in found.items() if kind is None or np.isdtype(t, kind)}


def namespace(space: Workspace, api_version: str | None) -> Namespace:
    if api_version is not None and api_version not in VERSIONS:
        raise ValueError(f"The array API's version is one of {VERSIONS}, not {api_version!r:.40}.")
    return Namespace(space)
