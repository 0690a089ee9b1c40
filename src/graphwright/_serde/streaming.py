"""A model as parts that can be written one after another, with the weights still references."""

from __future__ import annotations

import os
import re
from bisect import bisect_left

from google.protobuf.message import EncodeError
from onnx import ModelProto, TensorProto

from graphwright._errors import GraphError
from graphwright._ir import DataType, FileTensor, Model, ProtoTensor, Tensor
from graphwright._ir.dtypes import STRING
from graphwright._ir.file_tensors import set_bytes
from graphwright._ir.tensors import unloaded_data
from graphwright._serde import wire
from graphwright._serde.limits import LARGEST_PROTO
from graphwright._serde.shape_operands import read_for_shapes
from graphwright._serde.writer import Annotations, Writer

SMALLEST_EXTERNAL = 1024  # bytes, as in onnx: runtimes want shapes and axes inline
_PAGE = 1 << 12
_LARGE, _LARGE_PAGE = 1 << 20, 1 << 16  # Windows maps files at multiples of 64 KiB


class Skeleton(Writer):
    """Writes the model less its weights, which are then put inline or in a data file."""

    def __init__(
        self,
        model: Model,
        annotations: Annotations | None = None,
        all_types: bool = True,
        to_be_filled: bool = False,
        ir_version: int | None = None,
    ) -> None:
        super().__init__(model, annotations, all_types)
        self._to_be_filled = to_be_filled
        self._weights: list[tuple[Tensor, TensorProto]] = []
        self._read_for_shapes: set[Tensor] | None = None
        self.unloaded: GraphError | None = None
        self.proto = self.model(ir_version)

    def write_tensor(self, tensor: Tensor, proto: TensorProto) -> None:
        if isinstance(tensor, ProtoTensor) and not tensor.is_readable:
            if tensor.proto.data_location:
                self.unloaded = unloaded_data(tensor.proto)
            tensor.write(proto)
        elif tensor.dtype is STRING or tensor.nbytes < SMALLEST_EXTERNAL or self._is_read(tensor):
            tensor.write(proto)
        else:
            # `filled` writes the header anew, and that of a proto costs a copy of its data.
            if not (self._to_be_filled and isinstance(tensor, ProtoTensor)):
                tensor.write_header(proto)
            self._weights.append((tensor, proto))

    def _is_read(self, tensor: Tensor) -> bool:
        """Whether a runtime reads it to infer shapes, which it will not do from a data file."""
        if tensor.dtype not in (DataType.DT_INT32, DataType.DT_INT64):
            return False
        if self._read_for_shapes is None:
            self._read_for_shapes = read_for_shapes(self._model)
        return tensor in self._read_for_shapes

    @property
    def weight_bytes(self) -> int:
        return sum(tensor.nbytes for tensor, _ in self._weights)

    @property
    def fits_inline(self) -> bool:
        if self.weight_bytes < LARGEST_PROTO // 2:
            return True  # without measuring the rest, which costs as much as writing it
        lengths = 64 * len(self._weights)  # of each weight and of the messages around it
        return self.weight_bytes + lengths + len(self._serialised()) <= LARGEST_PROTO

    def require_fits_inline(self) -> None:
        if not self.fits_inline:
            raise _too_large_inline()

    def filled(self) -> ModelProto:
        """The proto with its weights in memory."""
        for tensor, proto in self._weights:
            _fill(tensor, proto)
        return self.proto

    def inline(self) -> list[wire.Part]:
        """What serialising `filled` would give."""
        token = os.urandom(12).hex().encode()
        spliced: list[Tensor] = []
        for tensor, proto in self._weights:
            if tensor.bytes_field is None:
                _fill(tensor, proto)
            else:
                set_bytes(proto, tensor.bytes_field, b"%s%08d" % (token, len(spliced)))
                spliced.append(tensor)
        data = self._serialised()
        marks = [match.start() for match in re.finditer(token, data)]

        def has_mark(start: int, end: int) -> bool:
            index = bisect_left(marks, start)
            return index < len(marks) and marks[index] < end

        def splice(start: int, end: int) -> list[wire.Part]:
            number, before, content, after = next(
                field for field in wire.sized_fields(data, start, end) if has_mark(*field[2:])
            )
            tensor = spliced[int(data[content + len(token) : after])]
            return [data[start:before], *wire.sized_field(number, [tensor]), data[after:end]]

        parts: list[wire.Part] = wire.rewrite_tensors(data, has_mark, splice) if marks else [data]
        if wire.length_of(parts) > LARGEST_PROTO:
            raise _too_large_inline()
        return parts

    def external(self, location: str, root: str = "") -> tuple[bytes, list[wire.Part]]:
        """The model, pointing to a data file of that name, and the parts of that file.

        If locations are relative to a `root`, weights that are in files under it stay there.
        """
        parts: list[wire.Part] = []
        end = 0
        for tensor, proto in self._weights:
            place = tensor.place() if root and isinstance(tensor, FileTensor) else None
            if place and place[0].anchor == root and str(place[0]).isprintable():
                file, offset = str(place[0].relative_to(root)), place[1]
            else:
                padding = -end % (_LARGE_PAGE if tensor.nbytes >= _LARGE else _PAGE)
                parts += [bytes(padding), tensor]
                file, offset, end = location, end + padding, end + padding + tensor.nbytes
            entries = {"location": file, "offset": offset, "length": tensor.nbytes}
            proto.data_location = TensorProto.EXTERNAL
            del proto.external_data[:]
            for key, value in entries.items():
                proto.external_data.add(key=key, value=str(value))
        return self._serialised(), parts

    def _serialised(self) -> bytes:
        try:
            data = self.proto.SerializeToString()
            if len(data) <= LARGEST_PROTO:
                return data
        except EncodeError:
            pass  # protobuf's way of saying the same
        raise GraphError(
            "The model is past protobuf's limit of 2 GB even without its weights: strings and "
            "sparse tensors cannot be external data."
        )


def _fill(tensor: Tensor, proto: TensorProto) -> None:
    name = proto.name if proto.HasField("name") else None
    proto.Clear()
    tensor.write(proto)
    if name is not None:
        proto.name = name


def _too_large_inline() -> GraphError:
    return GraphError(
        "The model is past protobuf's limit of 2 GB: call save(path), which writes the weights "
        "as external data."
    )


def whole_proto(
    model: Model, annotations: Annotations | None, ir_version: int | None = None
) -> ModelProto:
    skeleton = Skeleton(model, annotations, to_be_filled=True, ir_version=ir_version)
    skeleton.require_fits_inline()
    return skeleton.filled()
