"""Finds the external data of a model's tensors."""

from __future__ import annotations

import os
from pathlib import Path

from google.protobuf.message import Message
from onnx import TensorProto

from graphwright._errors import GraphError
from graphwright._ir import DataFile, FileTensor
from graphwright._serde.fragments import as_text
from graphwright._serde.walks import external_tensors

_MOST_OPEN_FILES = 64  # some exporters write a file per tensor


class ExternalData:
    def __init__(self, model_path: Path) -> None:
        self._model_path = model_path
        self.files: dict[str, DataFile] = {}

    def tensor(self, proto: TensorProto) -> FileTensor:
        entries = {entry.key: entry.value for entry in proto.external_data}
        location = as_text(entries.get("location", ""))
        if location not in self.files:
            path = self._locate(proto.name, location)
            is_held = len(self.files) < _MOST_OPEN_FILES
            self.files[location] = DataFile(path, self._model_path, is_held)
        for key in ("offset", "length"):
            if not (text := as_text(entries.get(key) or "0")).isdecimal() or len(text) > 20:
                raise GraphError(f"The {key} of the tensor {proto.name!r} is {text!r:.40}.")
        header = TensorProto()
        header.CopyFrom(proto)
        header.ClearField("external_data")
        header.ClearField("raw_data")
        header.data_location = TensorProto.DEFAULT
        offset, length = (int(entries.get(key) or 0) for key in ("offset", "length"))
        return FileTensor(header, self.files[location], offset, length or None)

    def load_within(self, proto: Message) -> None:
        """For the parts of a model that ride along as protos."""
        for tensor in external_tensors(proto):
            self.tensor(tensor).write(tensor)

    def _locate(self, name: str, location: str) -> Path:
        if not location or "\0" in location:
            raise GraphError(f"The tensor {name!r} has external data, but no valid location.")
        folder = self._model_path.parent
        path = Path(os.path.realpath(folder / location))
        # In the Hugging Face cache, the model and its data are both links into one folder.
        is_inside = path.is_relative_to(folder.resolve()) or (
            path.parent == self._model_path.resolve().parent
        )
        climbs = Path(os.path.normpath(location)).parts[:1] == ("..",)
        if Path(location).anchor or climbs or not is_inside:
            raise GraphError(
                f"The data of the tensor {name!r} is at {location!r}, outside the model's folder."
            )
        if not os.path.isfile(path):
            raise GraphError(
                f"The data file {folder / location} of the tensor {name!r} is missing."
            )
        refuse_lfs_pointer(path)
        return path


def refuse_lfs_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if b"version https://git-lfs" in file.read(32):
            raise GraphError(f"{path} is a Git LFS pointer, not the file: run `git lfs pull`.")
