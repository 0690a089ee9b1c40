"""Opens a model file, leaving its weights on disk."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from google.protobuf.message import DecodeError
from onnx import ModelProto, SparseTensorProto, TensorProto

from graphwright._collector import collector_paused
from graphwright._errors import GraphError
from graphwright._files import PathLike
from graphwright._ir import DataFile, FileTensor, Model, ProtoTensor, SparseTensor, Tensor
from graphwright._serde import wire
from graphwright._serde.external import ExternalData, refuse_lfs_pointer
from graphwright._serde.faults import Strict, accept
from graphwright._serde.limits import LARGEST_PROTO, too_deep
from graphwright._serde.reader import Reader
from graphwright._serde.text_forms import parse_text, text_form

# A smaller file is read whole, and so needs no handle and may be overwritten freely.
_SMALLEST_LAZY_FILE = 1 << 22
_SMALLEST_LAZY_TENSOR = 1 << 14
_PLAIN_FIELDS = (
    TensorProto.RAW_DATA_FIELD_NUMBER,
    TensorProto.FLOAT_DATA_FIELD_NUMBER,
    TensorProto.DOUBLE_DATA_FIELD_NUMBER,
)


def load_model(path: PathLike, strict: Strict = True) -> Model:
    with collector_paused(), about(path):
        return accept(read_file(path), strict)


@contextmanager
def about(path: PathLike) -> Iterator[None]:
    """An error that does not name the file gets its name in front."""
    try:
        yield
    except GraphError as error:
        if not error.message.startswith(str(Path(path))):
            GraphError.__init__(error, f"{path}: {error.message}", hint=error.hint)
        raise


def read_file(path: PathLike) -> Reader:
    """The file's structure, with nothing inferred yet."""
    source = _Source(Path(path))
    for training in source.proto.training_info:
        source.external.load_within(training)
    reader = Reader(source.proto, source.tensor, source.sparse_tensor)
    reader.model.source = Path(path).absolute()
    reader.model.data_files = [file.path for file in source.external.files.values()]
    return reader


class _Source:
    def __init__(self, path: Path) -> None:
        self._path = path
        size = path.stat().st_size
        if not path.is_file():
            raise GraphError(f"{path} is {'a folder, ' * path.is_dir()}not a model file.")
        if not size:
            raise GraphError(f"{path} is empty.")
        refuse_lfs_pointer(path)
        self.external = ExternalData(path)
        # A tensor whose data was cut out has an entry under this key, which no file can know.
        self._key = os.urandom(8).hex()
        self._cuts: list[tuple[DataFile, int, int, int]] = []
        form = text_form(path)
        self.proto = parse_text(path, form) if form else self._parse_binary(size)
        if not self.proto.HasField("graph"):
            raise GraphError(f"{path} is not an ONNX model, or is truncated: it has no graph.")

    def _parse_binary(self, size: int) -> ModelProto:
        path = self._path
        try:
            data = path.read_bytes() if size < _SMALLEST_LAZY_FILE else self._without_weights()
            try:
                return ModelProto.FromString(data)
            except DecodeError as error:
                if "depth" in str(error).lower():
                    raise too_deep() from None
                for _ in wire.sized_fields(data, 0, len(data)):
                    pass  # only to tell a file that ends early from a damaged one
                raise wire.Malformed from None
        except wire.Malformed as error:
            with path.open("rb") as file:
                starts_well = file.read(1) == b"\x08"  # the tag of ir_version
            if starts_well and isinstance(error, wire.Truncated):
                raise GraphError(f"{path} is truncated: it ends after {size:,} bytes.") from None
            raise GraphError(f"{path} is not an ONNX model, or is damaged.") from None

    def _without_weights(self) -> bytes:
        file = DataFile(self._path, owner=self._path)
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:

            def cut(start: int, end: int) -> list[wire.Part]:
                found = [f for f in wire.sized_fields(data, start, end) if f[0] in _PLAIN_FIELDS]
                if len(found) != 1:
                    return [data[start:end]]
                field, before, content, after = found[0]
                mark = TensorProto(
                    external_data=[{"key": self._key, "value": str(len(self._cuts))}]
                )
                self._cuts.append((file, content, after - content, field))
                return [data[start:before], data[after:end], mark.SerializeToString()]

            parts = wire.rewrite_tensors(data, lambda a, b: b - a >= _SMALLEST_LAZY_TENSOR, cut)
        if wire.length_of(parts) > LARGEST_PROTO:
            raise GraphError(f"{self._path} is past protobuf's limit of 2 GB.")
        return b"".join(wire.stream(parts))

    def tensor(self, proto: TensorProto) -> Tensor:
        if proto.data_location:
            return self.external.tensor(proto)
        if self._cuts and proto.external_data and proto.external_data[-1].key == self._key:
            return FileTensor(proto, *self._cuts[int(proto.external_data.pop().value)])
        return ProtoTensor(proto)

    def sparse_tensor(self, proto: SparseTensorProto) -> SparseTensor:
        self.external.load_within(proto)
        return SparseTensor(proto)
