"""What a user passes for an attribute, as the IR holds it."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from onnx import AttributeProto, SparseTensorProto, TensorProto, TypeProto

from graphwright._dims import Formula
from graphwright._errors import SchemaError
from graphwright._ir import (
    Array,
    ArrayTensor,
    AttributeRef,
    Graph,
    ProtoTensor,
    SparseTensor,
    Tensor,
    Type,
    as_data_type,
)
from graphwright._ir.attributes import ITEM_OF, LIST_OF, EmptyList, kind_name, kind_of
from graphwright._ir.snapshots import snapshot
from graphwright._ir.tensors import decode
from graphwright._ir.type_protos import type_from_proto

_A = AttributeProto
_LARGEST_FLOAT = float(np.finfo(np.float32).max)
_ACCEPTED: list[tuple[Any, int]] = [
    (Integral | np.bool_, _A.INT),
    (Real, _A.FLOAT),
    (str | bytes, _A.STRING),
    (SparseTensorProto | SparseTensor, _A.SPARSE_TENSOR),
    (TensorProto | np.ndarray | Tensor, _A.TENSOR),
    (Graph, _A.GRAPH),
    (TypeProto | Type, _A.TYPE_PROTO),
]


def convert_attribute(name: str, kind: int, given: Any) -> Any:
    """`kind` is what the schema asks for, or 0 to go by the value."""
    if type(given) is int and kind == _A.INT and -(2**63) <= given < 2**63:
        return given
    if isinstance(given, AttributeRef):
        return given
    try:
        if isinstance(given, Formula) and given.operation in ("==", "!="):
            given = bool(given)  # an attribute is fixed now, so it is what Python takes it for
        if kind == _A.INT and isinstance(given, str) and (name == "to" or name.endswith("type")):
            given = np.dtype(given)
        if isinstance(given, Iterable) and not isinstance(given, str | bytes | np.ndarray | tuple):
            given = list(given)
        kind = kind or _natural_kind(given)
        if kind not in ITEM_OF:
            return _convert(kind, given)
        if isinstance(given, str | bytes):
            raise TypeError("a string is not a list")
        return tuple(_convert(ITEM_OF[kind], item) for item in given) or EmptyList.of(kind)
    except (TypeError, ValueError):
        wanted = kind_name(kind) if kind else "a value of an ONNX kind"
        raise SchemaError(
            f"needs {wanted} for the attribute {name!r}, not {given!r:.80}."
        ) from None


def _natural_kind(given: Any) -> int:
    if isinstance(given, list | tuple):
        kinds = {_natural_kind(item) for item in given}
        if not kinds:
            return kind_of(given if isinstance(given, EmptyList) else ())
        if kinds == {_A.INT, _A.FLOAT}:
            return _A.FLOATS
        if len(kinds) == 1 and (kind := kinds.pop()) in LIST_OF:
            return LIST_OF[kind]
    for python_type, kind in _ACCEPTED:
        if isinstance(given, python_type):
            return kind
    raise TypeError(given)


def _from_literal(given: Any) -> Array:
    array = np.asarray(given)
    if array.dtype.kind in "SU":
        return np.asarray(given, object)  # in which a number is refused, and not made text
    if array.dtype != np.float64:
        return array
    if (np.isfinite(array) & (abs(array) > _LARGEST_FLOAT * 1.0000001)).any():
        raise ValueError("too large for float32")
    return array.astype(np.float32)


def _convert(kind: int, given: Any) -> Any:
    match kind, given:
        case _A.INT, np.dtype() | type():
            return int(as_data_type(given))
        case _A.INT, Integral() | np.bool_() if -(2**63) <= int(given) < 2**63:
            return int(given)
        case _A.FLOAT, Real() if not _LARGEST_FLOAT * 1.0000001 < abs(float(given)) < np.inf:
            return float(np.float32(float(given)))  # as it will be stored
        case _A.STRING, str():
            return str(given)
        case _A.STRING, bytes():
            return decode(given)
        case _A.TENSOR, TensorProto():
            return ProtoTensor.of_caller(given)
        case _A.TENSOR, Tensor() if not isinstance(given, SparseTensor):
            return given
        case _A.TENSOR, np.ndarray() | np.generic():
            return ArrayTensor(snapshot(given))
        case _A.TENSOR, int() | float() | str() | list() | tuple():
            return ArrayTensor(_from_literal(given))
        case _A.SPARSE_TENSOR, SparseTensorProto():
            return SparseTensor(given)
        case _A.TYPE_PROTO, TypeProto():
            return type_from_proto(given)
        case (_A.SPARSE_TENSOR, SparseTensor()) | (_A.GRAPH, Graph()) | (_A.TYPE_PROTO, Type()):
            return given
    raise TypeError(given)
