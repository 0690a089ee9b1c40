"""What the holes stand for, and the file that has the weights and what is too long for source."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf.message import Message
from onnx import TensorProto

from graphwright._ir import ArrayTensor, DataType, Tensor, Value
from graphwright._source.statements import call, hole, listed, mapping, quote

_LONGEST_BYTES, _LONGEST_TEXT, _LONGEST_LIST = 32, 62, 200  # in source; the last two as JSON
Column = tuple[Value, ...]  # the same weight of each layer


class Program:
    def __init__(self, interface: Sequence[Value]) -> None:
        self.stems: list[str] = []  # of the variables' names
        self.texts: list[str] = []
        self.constants: list[tuple[Value, str | None]] = []  # each with its literal, if it has one
        self.wishes: dict[Value, str] = {}  # what to call a constant in the file
        self.keys: dict[Value, str] = {}
        self.layers: set[str] = set()  # the prefixes of loops' weights
        self.file: dict[str, Tensor] = {}
        self.as_bytes: set[str] = set()
        self._taken = {"__metadata__", *(value.name for value in interface)}
        self._marks: dict[bytes, Tensor] = {}
        self._namesakes: Counter[tuple[str, str]] = Counter()

    def variable(self, stem: str) -> int:
        self.stems.append(stem)
        return len(self.stems) - 1

    def text(self, text: str) -> str:
        self.texts.append(text)
        return hole("t", len(self.texts) - 1)

    def constant(self, value: Value, literal: str | None = None) -> str:
        self.constants.append((value, literal))
        return hole("c", len(self.constants) - 1)

    def claim(self, wish: str, prefixes: Sequence[str] = ("",)) -> str:
        """A name that is free under each prefix. One that ends in a number would hide a layer."""
        name = re.sub(r"(^|\.)(\d+)$", r"_\2", wish)
        while not self._taken.isdisjoint(keys := [prefix + name for prefix in prefixes]):
            self._namesakes[prefixes[0], wish] += 1
            name = f"{wish}_{self._namesakes[prefixes[0], wish] + 1}"
        self._taken.update(keys)
        return name

    def key(self, value: Value, key: str = "") -> str:
        """Where the file has the constant. With `key`, it is stored there too."""
        if value.tensor and (key or value not in self.keys):
            self.keys[value] = key = key or self.claim(self.wishes.get(value, value.name))
            self.file[key] = value.tensor
        return self.keys[value]

    def keep_layers(self, columns: list[Column]) -> tuple[str, int, dict[Column, str]]:
        """Stores a weight of each layer under the numbered prefix that most have, or a new one.

        Gives that prefix, the first layer's number, and the rest of each column's names.
        """
        votes: Counter[tuple[str, int]] = Counter()
        for column in columns:
            first, second = (self.wishes.get(value, "") for value in column[:2])
            for found in re.finditer(r"\.(0|[1-9][0-9]{0,8})(?=\.)", first):
                prefix, number = first[: found.start()], int(found[1])
                if second.startswith(f"{prefix}.{number + 1}."):
                    votes[prefix, number] += 1
        prefix, base = votes.most_common(1)[0][0] if votes else (self.claim("layers"), 0)
        self.layers.add(prefix)
        prefixes = [f"{prefix}.{base + number}." for number in range(len(columns[0]))]
        keys = dict.fromkeys(columns, "")
        for column in keys:
            wish = self.wishes.get(column[0], "weight")
            rest = wish.removeprefix(prefixes[0])
            rest = rest if rest != wish else ".".join(wish.split(".")[-2:])
            keys[column] = self.claim(rest, prefixes)
            for value, under in zip(column, prefixes, strict=True):
                self.key(value, under + keys[column])
        return prefix, base, keys

    def write_tensor(self, tensor: Tensor, proto: TensorProto) -> None:
        """Leaves a mark in the place of the elements, for which `literal` reads the file."""
        if tensor.dtype is DataType.DT_STRING or not tensor.is_readable or tensor.nbytes <= 16:
            tensor.write(proto)
            return
        tensor.write_header(proto)
        proto.raw_data = os.urandom(_LONGEST_BYTES + 1)
        self._marks[proto.raw_data] = tensor

    def stored(self, data: bytes, wish: str) -> str:
        tensor = self._marks.get(data) or ArrayTensor(np.frombuffer(data, np.uint8))
        self.file[key := self.claim(wish or "data")] = tensor
        self.as_bytes.add(key)
        return f"stored[{quote(key)}].constant.tobytes()"

    def literal(self, given: Any, wish: str = "", floats: type = np.float32) -> str:
        """Of a number, a text, a proto, or lists and dicts of them. A long one goes to the file."""
        if isinstance(given, bytes):
            return quote(given) if len(given) <= _LONGEST_BYTES else self.stored(given, wish)
        if isinstance(given, Message):
            whole = self.stored(given.SerializeToString(), wish)
            return f"onnx.{type(given).__name__}.FromString({whole})"
        if isinstance(given, float):
            return number(floats(given)) or number(np.float64(given)) or "np.nan"
        if given is None or isinstance(given, int):
            return repr(given)
        longest = _LONGEST_TEXT if isinstance(given, str) else _LONGEST_LIST
        if bytes not in map(type, given) and len(text := json.dumps(given)) > longest:
            return call("json.loads", self.stored(text.encode(), wish))
        if isinstance(given, dict):
            return mapping({key: self.literal(item) for key, item in given.items()})
        if isinstance(given, str):
            return quote(given)
        return listed(self.literal(item, wish, floats) for item in given)


def number(element: Any) -> str | None:
    """The shortest literal that gives a NumPy scalar's bits again, if there is one."""
    if element.dtype.kind != "f":
        return repr(element.item())
    text = np.format_float_scientific(element, unique=True)  # whatever NumPy's print options
    if element.dtype.type(float(text)).tobytes() != element.tobytes():
        return None
    return re.sub("(inf|nan)", r"np.\1", repr(float(text)).replace("e+", "e"))


def elements(tensor: Tensor) -> str | None:
    """A scalar or a short vector, unless its floats look learned."""
    is_plain = tensor.dtype.numpy.isbuiltin == 1 and tensor.dtype.numpy.kind in "biuf"
    if not is_plain or len(tensor.shape) > 1 or tensor.size > 16:
        return None
    texts = [number(element) or "" for element in tensor.numpy().ravel()]
    if not all(texts) or (tensor.size > 1 and any("." in t and len(t) > 7 for t in texts)):
        return None
    return listed(texts) if tensor.shape else texts[0]


def dtype_of(dtype: DataType) -> str:
    is_numpys = dtype and dtype is not DataType.DT_STRING and dtype.numpy.isbuiltin == 1
    return f"np.{dtype.label}" if is_numpys else f"gw.DataType.{dtype.name}"
