"""The tensors of safetensors files, left on disk, and the writing of such a file."""

from __future__ import annotations

import json
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from onnx import TensorProto

from graphwright._errors import GraphError, some_of
from graphwright._ir import DataFile, FileTensor, Tensor
from graphwright._serde.external import refuse_lfs_pointer

_LONGEST_HEADER = 100_000_000  # the format's own limit
_T = TensorProto
_DTYPES = {
    "BOOL": _T.BOOL,
    "U8": _T.UINT8,
    "U16": _T.UINT16,
    "U32": _T.UINT32,
    "U64": _T.UINT64,
    "I8": _T.INT8,
    "I16": _T.INT16,
    "I32": _T.INT32,
    "I64": _T.INT64,
    "F16": _T.FLOAT16,
    "BF16": _T.BFLOAT16,
    "F32": _T.FLOAT,
    "F64": _T.DOUBLE,
    "F8_E4M3": _T.FLOAT8E4M3FN,
    "F8_E4M3FNUZ": _T.FLOAT8E4M3FNUZ,
    "F8_E8M0": _T.FLOAT8E8M0,
    "F8_E5M2": _T.FLOAT8E5M2,
    "F8_E5M2FNUZ": _T.FLOAT8E5M2FNUZ,
    "F4": _T.FLOAT4E2M1,
    "C64": _T.COMPLEX64,
}
NAMES = {int(dtype): name for name, dtype in _DTYPES.items() if name != "F4"}  # which ends mid-byte


def checkpoint_in(folder: Path) -> Path:
    """The folder's index of shards or its one file, by Hugging Face's name before any other."""
    for pattern in ("model.safetensors", "*.safetensors.index.json", "*.safetensors"):
        if len(found := sorted(folder.glob(pattern))) > 1:
            names = some_of([file.name for file in found])
            raise GraphError(f"{folder} has {names}: give the path of one file, or of an index.")
        if found:
            return found[0]
    raise GraphError(f"{folder} has no .safetensors file.")


def read_safetensors(path: Path) -> dict[str, FileTensor]:
    """From one file, or from all that a `.safetensors.index.json` names."""
    refuse_lfs_pointer(path)
    try:
        if path.suffix.lower() != ".json":
            return _read_file(path)
        shards = dict.fromkeys(json.loads(path.read_bytes())["weight_map"].values())
        if outside := [
            name for name in shards if Path(name).name != name or ".json" in name.lower()
        ]:
            raise GraphError(f"{path} names {outside[0]!r}, which is no shard in its folder.")
        return {k: v for name in shards for k, v in read_safetensors(path.parent / name).items()}
    except GraphError:
        raise
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise GraphError(f"{path} is not a safetensors file or index, or is damaged.") from None


def _read_file(path: Path) -> dict[str, FileTensor]:
    file = DataFile(path)
    length = int.from_bytes(file.read(0, min(8, file.size)), "little")
    if length > min(_LONGEST_HEADER, file.size - 8):
        raise GraphError(f"{path} is not a safetensors file, or is truncated.")
    header = json.loads(file.read(8, length))
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        if entry["dtype"] not in _DTYPES:
            raise GraphError(f"The tensor {name!r} is {entry['dtype']}, which cannot be read.")
        start, end = entry["data_offsets"]
        if type(start) is not int or type(end) is not int or start < 0:
            raise GraphError(f"The tensor {name!r} of {path} has no valid offsets.")
        proto = TensorProto(name=name, data_type=_DTYPES[entry["dtype"]], dims=entry["shape"])
        tensors[name] = FileTensor(proto, file, 8 + length + start, end - start)
    return tensors


def safetensors_chunks(tensors: Mapping[str, Tensor], as_bytes: Container[str]) -> Iterator[bytes]:
    """A file of them, with the widest types first so that all are aligned."""
    order = sorted(tensors, key=lambda name: -1 if name in as_bytes else -tensors[name].dtype.bits)
    header, end = {}, 0
    for name in order:
        tensor, start, end = tensors[name], end, end + tensors[name].nbytes
        dtype = _T.UINT8 if name in as_bytes else tensor.dtype
        shape = (end - start,) if name in as_bytes else tensor.shape
        header[name] = {"dtype": NAMES[dtype], "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    yield len(text).to_bytes(8, "little") + text
    for name in order:
        yield from tensors[name].chunks()
