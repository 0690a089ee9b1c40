"""Saves a model so that, whenever the process stops, the path holds a whole one."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from graphwright._errors import GraphError
from graphwright._files import PathLike, Stage, mode_of, naming, require_folder, taking_turns
from graphwright._ir import Model
from graphwright._serde import wire
from graphwright._serde.data_files import data_path, require_other_than_weights
from graphwright._serde.streaming import Skeleton
from graphwright._serde.text_forms import text_form, to_text
from graphwright._serde.writer import Annotations


def save_model(
    model: Model,
    path: PathLike,
    annotations: Annotations | None,
    external_data: bool | None,
    all_types: bool,
    ir_version: int | None = None,
    data: Path | None = None,  # for a reader that wants the data file under a name of its own
) -> None:
    path = Path(path)
    require_replaceable(path)
    require_other_than_weights(model, path)
    form = text_form(path)
    # onnx's own syntax has no place for annotations.
    annotations = None if form == "onnxtxt" else annotations
    skeleton = Skeleton(model, annotations, all_types=all_types, ir_version=ir_version)
    if skeleton.unloaded is not None:
        raise skeleton.unloaded
    if external_data is None:
        external_data = bool(model.data_files) or not skeleton.fits_inline
    with naming(path), closing(Stage(mode_for(model))) as stage:
        if external_data and skeleton.weight_bytes:
            require_replaceable(data := data or data_path(model, path))
            _save_external(skeleton, form, path, data, stage)
        else:
            skeleton.require_fits_inline()
            parts = [to_text(skeleton.filled(), form)] if form else wire.stream(skeleton.inline())
            stage.commit(stage.write(path, parts))


def require_replaceable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise GraphError(f"{path} is a folder or a device, not a file to save to.")
    require_folder(path)


def mode_for(model: Model) -> int:
    """For what is written from it, which is as private as the files that were opened for it."""
    return model.mode & mode_of([model.source, *model.data_files, *model.weight_files])


def _save_external(
    skeleton: Skeleton, form: str | None, path: Path, data: Path, stage: Stage
) -> None:
    """Nothing is renamed until everything is written, so a full disk changes nothing."""

    def write_model(location: str) -> tuple[Path, list[wire.Part]]:
        serialised, weights = skeleton.external(location)
        return stage.write(path, [to_text(skeleton.proto, form) if form else serialised]), weights

    model_file, weights = write_model(data.name)
    data_file = stage.write(data, wire.stream(weights), part_of=path)
    if not (path.exists() and data.exists()):
        with taking_turns(path.parent):
            return stage.commit(data_file, model_file)
    # Two files cannot be replaced at once, so meanwhile the model points to a spare copy.
    # (A hard link would be cheaper, but onnx refuses data files that have one.)
    with data_file.open("rb") as written:
        spare = stage.write(data, iter(lambda: written.read(1 << 22), b""), part_of=path)
    interim, _ = write_model(spare.name)
    try:
        with taking_turns(path.parent):
            stage.commit(interim, data_file, model_file)
    finally:
        if model_file.exists() and not interim.exists():  # a rename keeps failing
            del stage.targets[spare]
