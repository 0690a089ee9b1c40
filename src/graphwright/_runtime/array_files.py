"""Feeds from .npy and .npz files, and results to .npz files."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import Array, Graph, TensorType


def read_feeds(graph: Graph, sources: Iterable[str]) -> dict[str, Array]:
    """Each source is FILE.npz, NAME=FILE.npy, or FILE.npy.

    The last is for the input that has the file's name, or else for the first still without a feed.
    """
    inputs = {value.name: value for value in graph.inputs}
    feeds: dict[str, Array] = {}
    for source in sources:
        name, sign, file = ("", "", source) if os.path.exists(source) else source.partition("=")
        name, path = (name, Path(file)) if sign else ("", Path(source))
        arrays = _read_arrays(path)
        if not isinstance(arrays, dict):
            unfed = (n for n, v in inputs.items() if n not in feeds and v not in graph.initializers)
            arrays = {
                name or (path.stem if path.stem in inputs else next(unfed, path.stem)): arrays
            }
        elif name:
            if len(arrays) != 1 and name not in arrays:
                raise GraphError(f"{path} has no array {name!r}, only {list(arrays)}.")
            arrays = {name: arrays.get(name, next(iter(arrays.values())))}
        for key, array in arrays.items():
            if key in feeds:
                raise GraphError(f"The input {key!r} is fed twice.")
            type_ = inputs[key].type if key in inputs else None
            # NumPy saves the types that it lacks as bare bytes.
            if array.dtype.kind == "V" and isinstance(type_, TensorType):
                fits = array.itemsize == type_.dtype.numpy.itemsize
                array = array.view(type_.dtype.numpy) if fits else array
            feeds[key] = array
    return feeds


def _read_arrays(path: Path) -> Array | dict[str, Array]:
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except (EOFError, MemoryError, ValueError, zipfile.BadZipFile):
        raise GraphError(f"{path} is not a whole .npy or .npz file of plain arrays.") from None


def write_results(results: Mapping[str, Any], path: Path) -> None:
    """`np.savez` would take some names for its own arguments."""
    if others := [name for name, result in results.items() if not isinstance(result, np.ndarray)]:
        raise GraphError(f"The output {others[0]!r} is no tensor, so a .npz file cannot hold it.")
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in results.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array.astype(str) if array.dtype == object else array)
