"""Model files."""

from __future__ import annotations

import os
from typing import TypeAlias

import onnx

from graphwright._ir import Model
from graphwright._serde.reader import read_model
from graphwright._serde.writer import Annotations, Writer

PathLike: TypeAlias = str | os.PathLike[str]


def load_model(path: PathLike, strict: bool = True) -> Model:
    return read_model(onnx.load(path), strict=strict)


def save_model(
    model: Model, path: PathLike, annotations: Annotations | None, external_data: bool | None
) -> None:
    onnx.save(Writer(model, annotations).model(), path, save_as_external_data=bool(external_data))
