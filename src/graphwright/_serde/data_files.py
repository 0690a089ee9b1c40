"""Which files a model reads, and so which ones its save may replace."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from onnx import StringStringEntryProto

from graphwright import _files
from graphwright._errors import GraphError
from graphwright._files import PathLike, is_among
from graphwright._ir import DataFile, FileTensor, Model
from graphwright._ir.reachability import reachable
from graphwright._serde import wire
from graphwright._serde.text_forms import parse_text, text_form

_LOCATION = StringStringEntryProto(key="location").SerializeToString()
_LONGEST_ENTRY = 1 << 12  # bytes
_NAMES_TRIED = 100  # for one that the old model has, before a free one is taken


def files_read(model: Model) -> set[tuple[Path, Path | None]]:
    """Each file of weights that it was made from, and the model file that has it, if any."""
    files: set[tuple[Path, Path | None]] = {(path, model.source) for path in model.data_files}
    files.update((path, None) for path in model.weight_files)
    return files | {(file.path, file.owner) for file in _files_in_use(model)}


def _files_in_use(model: Model) -> Iterator[DataFile]:
    """Tensors may have come from other models."""
    for graph in model.graphs():
        held = [*graph.initializers.values(), *(value.tensor for value in graph.values.values())]
        for tensor in reachable(held, lambda tensor: tensor.sources):
            if isinstance(tensor, FileTensor):
                yield tensor.file


def require_other_file(model: Model, path: PathLike) -> None:
    """For what is written about a model: it must not take the place of the model's own files."""
    if os.path.exists(path):
        files = [model.source, *(file for pair in files_read(model) for file in pair)]
        _files.require_other_file(path, filter(None, files), "the model")


def require_other_than_weights(model: Model, path: Path) -> None:
    """A model may take the place of a model, but not of a file of weights that it reads."""
    if path.exists():
        weights = [file for file, owner in files_read(model) if file != owner]
        _files.require_other_file(path, weights, "the model's weights")


def data_path(model: Model, path: Path) -> Path:
    """`NAME.data`, or `NAME.1.data` and so on: the first that is no other model's."""

    def numbered(number: int) -> Path:
        return path.with_name(f"{path.name}.{number}.data" if number else f"{path.name}.data")

    if (locations := _locations_in(path)) and not _has_another_name(path):
        # A copy of the old model, which this one was made from, has the same locations.
        others = [file for file, owner in files_read(model) if not _is_entry(owner, path)]
        for data in map(numbered, range(_NAMES_TRIED)):
            if data.name in locations and not is_among(data, others):
                return data
    return next(data for data in map(numbered, count()) if not os.path.lexists(data))


def _is_entry(file: Path | None, path: Path) -> bool:
    """Whether replacing the path replaces that file, and not just a link to it."""
    return (
        file is not None
        and os.path.lexists(file)
        and os.path.samestat(file.lstat(), path.lstat())
        and file.parent.samefile(path.parent)
    )


def _has_another_name(path: Path) -> bool:
    """Whether the old model stays in its folder, and so needs its data, once it is replaced."""
    if path.is_symlink():
        return path.resolve().parent == path.parent.resolve()
    return path.stat().st_nlink > 1 and any(
        other.name != path.name and os.path.samestat(other.lstat(), path.stat())
        for other in path.parent.iterdir()
    )


def _locations_in(path: Path) -> set[str]:
    """Where the model at the path has external data. What is no model has none."""
    try:
        if form := text_form(path):
            return _locations(parse_text(path, form).SerializeToString())
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _locations(data)
    except (GraphError, OSError, ValueError):  # mmap refuses an empty file
        return set()


def _locations(data: wire.Data) -> set[str]:
    """Looks for the entries' bytes: that is quick, and finds them in any part of a model."""
    found, end = set(), 0
    while (start := data.find(_LOCATION, end)) >= 0:
        end = start + len(_LOCATION)
        fields = wire.sized_fields(data, end, min(end + _LONGEST_ENTRY, len(data)))
        try:
            _, _, content, after = next(fields)
        except (StopIteration, wire.Malformed):
            continue
        found.add(data[content:after])
    return {os.path.normpath(location.decode(errors="replace")) for location in found}
