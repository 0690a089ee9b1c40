"""Saves a model so that, whenever the process stops, the path holds a whole one."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from graphwright._errors import GraphError
from graphwright._files import PathLike
from graphwright._ir import Model
from graphwright._serde import wire
from graphwright._serde.streaming import Skeleton
from graphwright._serde.text_forms import text_form, to_text
from graphwright._serde.writer import Annotations


def save_model(
    model: Model,
    path: PathLike,
    annotations: Annotations | None,
    external_data: bool | None,
    all_types: bool,
) -> None:
    path = Path(path)
    _require_replaceable(path)
    _refuse_overwriting(model.data_files, path)
    form = text_form(path)
    # onnx's own syntax has no place for annotations.
    skeleton = Skeleton(model, None if form == "onnxtxt" else annotations, all_types=all_types)
    if skeleton.unloaded is not None:
        raise skeleton.unloaded
    if external_data is None:
        external_data = bool(model.data_files) or not skeleton.fits_inline
    with ExitStack() as cleanup:
        stage = _Stage(path, cleanup)
        if external_data and skeleton.weight_bytes:
            _save_external(skeleton, form, _data_path(model, path), stage)
        else:
            skeleton.require_fits_inline()
            parts = [to_text(skeleton.filled(), form)] if form else wire.stream(skeleton.inline())
            _commit(stage.write(parts), path)


def require_other_file(model: Model, path: PathLike) -> None:
    """For what is written about a model: it must not take the place of the model's own files."""
    _refuse_overwriting([*filter(None, [model.source]), *model.data_files], Path(path))


def _refuse_overwriting(files: Iterable[Path], path: Path) -> None:
    if path.exists() and any(file.exists() and file.samefile(path) for file in files):
        raise GraphError(f"Writing {path} would overwrite the model: choose another output.")


def _require_replaceable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise GraphError(f"{path} is a folder or a device, not a file to save to.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save {path.name} in.")


def _data_path(model: Model, path: Path) -> Path:
    """`NAME.data`, unless the opened model is another one that keeps its own weights there."""
    folder, source = path.parent.resolve(), model.source
    is_source = source is not None and source.parent.resolve() / source.name == folder / path.name
    names = (f"{path.name}.{n}.data" if n else f"{path.name}.data" for n in count())
    taken = [] if is_source else model.data_files
    return path.with_name(next(name for name in names if folder / name not in taken))


def _save_external(skeleton: Skeleton, form: str | None, data_path: Path, stage: _Stage) -> None:
    """Nothing is renamed until everything is written, so a full disk changes nothing."""

    def write_model(location: str) -> tuple[Path, list[wire.Part]]:
        serialised, weights = skeleton.external(location)
        return stage.write([to_text(skeleton.proto, form) if form else serialised]), weights

    _require_replaceable(data_path)
    model_file, weights = write_model(data_path.name)
    data_file = stage.write(wire.stream(weights))
    spare = None
    if stage.target.exists() and data_path.exists():
        # Two files cannot be replaced at once, so meanwhile the model points to a spare copy.
        # (A hard link would be cheaper, but onnx refuses data files that have one.)
        with data_file.open("rb") as file:
            spare = stage.write(iter(lambda: file.read(1 << 22), b""))
        interim, _ = write_model(spare.name)
        stage.keep_if_committed(spare, interim)
        _commit(interim, stage.target)
    _commit(data_file, data_path)
    _commit(model_file, stage.target)
    if spare is not None:
        spare.unlink()


class _Stage:
    """Temporary files beside the target. Those that are not committed are removed."""

    def __init__(self, target: Path, cleanup: ExitStack) -> None:
        self.target = target
        self._files: list[Path] = []
        self._needed_by: dict[Path, Path] = {}
        cleanup.callback(self._remove_files)

    def write(self, chunks: Iterable[bytes]) -> Path:
        path = self.target.with_name(f"{self.target.name[:50]}.{os.urandom(4).hex()}.tmp")
        with path.open("xb") as file:
            self._files.append(path)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        return path

    def keep_if_committed(self, data: Path, model: Path) -> None:
        self._needed_by[data] = model

    def _remove_files(self) -> None:
        in_use = {data for data, model in self._needed_by.items() if not model.exists()}
        for path in self._files:
            if path not in in_use:
                path.unlink(missing_ok=True)


def _commit(staged: Path, path: Path) -> None:
    if path.exists():
        shutil.copymode(path, staged)
    os.replace(staged, path)
