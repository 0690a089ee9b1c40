"""Feeds from .npy, .npz and .pb files, and results to such files."""

from __future__ import annotations

import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BufferedReader
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from onnx import MapProto, OptionalProto, SequenceProto, TensorProto, numpy_helper

from graphwright._errors import GraphError
from graphwright._files import PathLike, mode_of, replacing
from graphwright._ir import (
    Array,
    Graph,
    MapType,
    OptionalType,
    ProtoTensor,
    SequenceType,
    TensorType,
    Value,
)
from graphwright._serde.walks import external_tensors

_CONTAINERS: dict[type, tuple[Any, Any]] = {
    SequenceType: (SequenceProto, numpy_helper.to_list),
    OptionalType: (OptionalProto, numpy_helper.to_optional),
    MapType: (MapProto, numpy_helper.to_dict),
}
_TEST_OUTPUT = re.compile(r"output_\d+\.pb", re.IGNORECASE)
_TEST_INPUT = re.compile(r"input_(\d{1,9})\.pb", re.IGNORECASE)


def read_feed_sets(
    graph: Graph, sources: Iterable[PathLike], stow: Callable[[Any], Any] = lambda feed: feed
) -> list[dict[str, Any]]:
    """Each source is a .npz, .npy or .pb file or a folder of them, which may come after `NAME=`.

    An input's first array is in the first set, its second in the next, and so on; but a folder
    without a name shares no set with the files before it. A lone array is for the input that its
    file names, or else for the next without one, unless that would be a guess. The sets
    have what `stow` makes of each array, as soon as it is read. The model becomes as private.
    """
    inputs = {value.name: value for value in graph.inputs}
    required = [value.name for value in graph.inputs if value not in graph.initializers]
    results = {value.name for value in graph.outputs} - inputs.keys()
    sets: list[dict[str, Any]] = []
    ends = Counter[str]()  # by input: the set after its last
    for name, files, folder in _feed_files(sources):
        graph.model.mode &= mode_of([*files, folder])
        is_case = folder is not None and not name
        files = [path for path in files if not (is_case and path.stem in results)]
        first = len(sets) if is_case else 0
        has_names = is_case and any(path.stem in inputs for path in files)
        for path in files:
            likely = min(required, key=ends.__getitem__, default=path.stem)
            arrays, is_named = _read(path, name, inputs, required, likely)
            index = max(first, *(ends[key] for key in arrays))
            if not is_named and (has_names or (len(required) > 1 and (folder or index))):
                hint = "name it after its input, or give a folder for each input as NAME=FOLDER."
                raise GraphError(f"{path} does not say which input it is for.", hint=hint)
            sets += [{}] * (index == len(sets))
            for key, feed in arrays.items():
                sets[index][key], ends[key] = stow(_retyped(feed, inputs.get(key))), index + 1
    for key in required:
        if 0 < (count := sum(key in feeds for feeds in sets)) < len(sets):
            raise GraphError(
                f"There are {len(sets)} sets of feeds, but {key!r} is in only {count}."
            )
    return sets or [{}]


def _read(
    path: Path, name: str, inputs: Mapping[str, Value], required: Sequence[str], likely: str
) -> tuple[dict[str, Any], bool]:
    """A file's arrays by input, and whether something names those inputs."""
    named = name or _named_by_file(path, inputs, required)
    with path.open("rb") as file:
        if path.suffix.lower() == ".pb":
            stored, feed = _read_proto(path, file, inputs.get(named or likely))
            named = stored if stored in inputs and not name else named
        elif isinstance(feed := _read_numpy(path, file), dict):
            return _chosen(path, feed, name, inputs), True
    return {named or likely: feed}, bool(named)


def _feed_files(sources: Iterable[PathLike]) -> Iterator[tuple[str, list[Path], Path | None]]:
    """The name that is given, or ""; a file or those of one folder; and the folder given."""
    for source in (os.fspath(each) for each in sources):
        name, sign, file = ("", "", source) if os.path.exists(source) else source.partition("=")
        name, path = (name, Path(file)) if sign else ("", Path(source))
        if not path.is_dir():
            yield name, [path], None
        elif files := sorted(filter(_holds_feeds, path.rglob("*")), key=_counting):
            yield from ((name, list(own), path) for _, own in groupby(files, lambda f: f.parent))
        else:
            raise GraphError(f"{path} holds no feeds: it has no .npz, .npy or .pb file.")


def _holds_feeds(path: Path) -> bool:
    """onnx's test data has the results beside the feeds."""
    is_array = path.suffix.lower() in (".npz", ".npy", ".pb") and path.is_file()
    return is_array and not (_is_litter(path.name) or _TEST_OUTPUT.fullmatch(path.name))


def _counting(path: Path) -> list[str]:
    """So that 2 comes before 10."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def _named_by_file(path: Path, inputs: Mapping[str, Value], required: Sequence[str]) -> str:
    numbered = _TEST_INPUT.fullmatch(path.name)
    if numbered and int(numbered[1]) < len(required):
        return required[int(numbered[1])]
    return path.stem if path.stem in inputs else ""


@contextmanager
def _reading(path: Path, form: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise GraphError(f"{path} states an array that does not fit in memory.") from None
    except GraphError as error:
        raise GraphError(f"{path} cannot be read. {error.message}") from None
    except Exception as error:  # those of zip, zlib, protobuf and NumPy have no common base
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise GraphError(f"{path} is not a whole {form}: {reason}") from error


def _read_numpy(path: Path, file: BufferedReader) -> Array | dict[str, Array]:
    start = file.peek(2)[:2]
    if start not in (b"PK", b"\x93N") and path.suffix.lower() not in (".npy", ".npz"):
        raise GraphError(
            f"{path} is in no format that feeds are read from: those are .npz, .npy and .pb.",
            hint="np.savez('feeds.npz', NAME=array) writes a set of feeds.",
        )
    with _reading(path, ".npy or .npz file of plain arrays"):
        if start != b"PK":
            return np.lib.format.read_array(file)
        with zipfile.ZipFile(file) as archive:
            return {
                re.sub(r"(?i)\.npy$", "", member): np.lib.format.read_array(archive.open(member))
                for member in archive.namelist()
                if not _is_litter(member)
            }


def _is_litter(member: str) -> bool:
    """Folders, and what macOS adds to an archive."""
    name = PurePosixPath(member).name
    return member.endswith("/") or name.startswith("._") or name == ".DS_Store"


def _chosen(
    path: Path, arrays: dict[str, Array], name: str, inputs: Mapping[str, Value]
) -> dict[str, Array]:
    if not arrays:
        raise GraphError(f"{path} holds no arrays.")
    # An archive that was unpacked and packed again has its arrays in a folder.
    unwrapped = {key.partition("/")[2]: array for key, array in arrays.items()}
    if len(unwrapped) == len(arrays) and inputs.keys().isdisjoint(arrays) and all(unwrapped):
        arrays = unwrapped
    if not name:
        return arrays
    if len(arrays) != 1 and name not in arrays:
        raise GraphError(f"{path} has no array {name!r}, only {list(arrays)}.")
    return {name: arrays.get(name, next(iter(arrays.values())))}


def _read_proto(path: Path, file: BufferedReader, likely: Value | None) -> tuple[str, Any]:
    """The name that it has, and the feed. Only the input's type tells which message it is."""
    message, convert = _CONTAINERS.get(type(likely and likely.type), (TensorProto, _tensor_array))
    with _reading(path, message.__name__):
        proto = message.FromString(file.read())
        if external_tensors(proto):
            raise GraphError("A feed cannot have external data.")
        return proto.name, convert(proto)


def _tensor_array(proto: TensorProto) -> Array:
    return ProtoTensor(proto).numpy()


def _retyped(feed: Any, value: Value | None) -> Any:
    """NumPy saves the types that it lacks as bare bytes."""
    type_ = value and value.type
    if isinstance(feed, np.ndarray) and isinstance(type_, TensorType) and type_.dtype:
        wanted = type_.dtype.numpy
        if feed.dtype == np.dtype(f"V{wanted.itemsize}") and not wanted.hasobject:
            return feed.view(wanted)
    return feed


def require_room(path: Path, names: Sequence[str], runs: int = 1) -> None:
    """Raises, before anything is run, if the file's form cannot hold that many results."""
    if runs > 1:
        raise GraphError(f"{path} can hold the results of one set of feeds, but there are {runs}.")
    if path.suffix.lower() in (".npy", ".pb") and len(names) != 1:
        raise GraphError(
            f"{path} can hold one array, but there are {len(names)} results.",
            hint=f"write a .npz file, or choose one with --value {names[0]}.",
        )


def write_results(results: Mapping[str, Any], path: Path, mode: int = 0o666) -> None:
    """As .npy or .pb if the path says so, and otherwise as .npz."""
    require_room(path, list(results))
    if others := [name for name, result in results.items() if not isinstance(result, np.ndarray)]:
        raise GraphError(f"The output {others[0]!r} is no tensor, so {path} cannot hold it.")
    name, array = next(iter(results.items()))
    with replacing(path, mode) as file:
        if path.suffix.lower() == ".pb":
            file.write(numpy_helper.from_array(array, name).SerializeToString())
        elif path.suffix.lower() == ".npy":
            _write_array(file, array)
        else:  # `np.savez` would take some names for its own arguments
            with zipfile.ZipFile(file, "w") as archive:
                for name, array in results.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        _write_array(member, array)


def _write_array(file: Any, array: Array) -> None:
    np.save(file, array.astype(str) if array.dtype == object else array)
