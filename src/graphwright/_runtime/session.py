"""onnxruntime where it is installed, and otherwise onnx's reference evaluator."""

from __future__ import annotations

import ctypes
import math
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from graphwright._errors import GraphError, missing_extra
from graphwright._ir import DataType, Model, TensorType, Value, as_data_type
from graphwright._ir.dtypes import STRING
from graphwright._ir.tensors import pack, packed_length, unpack
from graphwright._runtime.needed import needed_part
from graphwright._serde import Skeleton, wire
from graphwright._serde.opsets import ir_version_of_opsets

REFERENCE = "reference"  # in place of a provider
_LARGEST_IN_MEMORY = 1 << 29  # bytes of weights; more go through a temporary folder
_LARGEST_IF_FRUGAL = 1 << 23


class Session:
    """What the outputs need of a model, ready to run. `optimize` is for the runtime's rewrites.

    A `frugal` one is for a few runs: it spends no memory on making later ones faster.
    """

    def __init__(
        self,
        model: Model,
        outputs: Sequence[Value] | None = None,
        providers: Sequence[str] | None = None,
        *,
        optimize: bool = True,
        threads: int = 0,
        frugal: bool = False,
    ) -> None:
        self._is_frugal = frugal
        model = needed_part(model, model.graph.outputs if outputs is None else outputs)
        outputs = model.graph.outputs
        self.inputs = {value.name for value in model.graph.inputs}
        self._outputs = [value.name for value in outputs]
        self._has_foreign_output = any(map(_is_foreign, outputs))
        self._required = [v.name for v in model.graph.inputs if v not in model.graph.initializers]
        providers = [providers] if isinstance(providers, str) else providers
        self._is_reference = list(providers or ()) == [REFERENCE]
        if not self._is_reference and find_spec("onnxruntime") is None:
            if providers is not None:
                raise missing_extra("Choosing providers", "runtime")
            self._is_reference = True
        skeleton = Skeleton(model)
        if skeleton.unloaded is not None:
            raise skeleton.unloaded
        if self._is_reference:
            from graphwright._runtime.reference import evaluator

            with self._explained("load"):
                self._session = evaluator(skeleton.filled())
        else:
            self._session = self._start(skeleton, providers, optimize, threads)

    def _start(
        self, skeleton: Skeleton, providers: Sequence[str] | None, optimize: bool, threads: int
    ) -> Any:
        import onnxruntime

        available = onnxruntime.get_available_providers()
        for provider in providers or ():
            if isinstance(provider, str) and provider not in available:
                raise GraphError(f"onnxruntime has no provider {provider!r}, only {available}.")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # errors come as exceptions
        options.intra_op_num_threads = threads
        if not optimize:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            # Such sessions take turns, and the idle ones would spin on the others' cores.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if self._is_frugal:
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False
            if not optimize:  # a packed weight is a second copy
                options.add_session_config_entry("session.disable_prepacking", "1")
        # onnx stamps a model with its newest IR version, which the runtime may not accept yet.
        proto = skeleton.proto
        needed = max(4, skeleton.needed_ir_version, ir_version_of_opsets(proto.opset_import))
        proto.ir_version = min(proto.ir_version, needed)
        source = self._source(skeleton)
        with self._explained("load"):
            chosen = providers or ["CPUExecutionProvider"]
            return onnxruntime.InferenceSession(source, options, chosen, enable_fallback=False)

    def _source(self, skeleton: Skeleton) -> bytes | str:
        if skeleton.weight_bytes <= (_LARGEST_IF_FRUGAL if self._is_frugal else _LARGEST_IN_MEMORY):
            return b"".join(wire.stream(skeleton.inline()))
        folder = Path(tempfile.mkdtemp(prefix="graphwright-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        serialised, weights = skeleton.external("weights")
        (folder / "model.onnx").write_bytes(serialised)
        with (folder / "weights").open("wb") as file:
            file.writelines(wire.stream(weights))
        return str(folder / "model.onnx")

    def run(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs by name. `FeedChecker` gives better messages for bad feeds."""
        names = self._outputs
        feeds = {name: feed for name, feed in feeds.items() if name in self.inputs}
        with self._explained("run"):
            if self._is_reference:
                with np.errstate(all="ignore"):
                    results = self._session.run(names, dict.fromkeys(self._required) | dict(feeds))
                results = [np.asarray(r) if isinstance(r, np.generic) else r for r in results]
            elif self._has_foreign_output:
                given = {name: _as_ort_value(feed) for name, feed in feeds.items()}
                results = map(_as_array, self._session.run_with_ort_values(names, given))
            else:
                given = {name: _as_feed(feed) for name, feed in feeds.items() if feed is not None}
                results = self._session.run(names, given)
            return dict(zip(names, results, strict=True))

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (GraphError, MemoryError):
            raise
        except Exception as error:  # the runtimes' exceptions have no common base
            runtime = "onnx's reference evaluator" if self._is_reference else "onnxruntime"
            reason = " ".join(str(error).split())[:1000]
            hint = ""
            if type(error).__name__ == "NotImplemented":
                hint = f"providers=[{REFERENCE!r}] is slow but has more types."
            elif "is not a registered function/op" in reason:
                hint = "an operator of your own runs if `define_operator` is given a body."
            raise GraphError(f"{runtime} cannot {action} the model: {reason}", hint=hint) from error


def _numpy_lacks(dtype: DataType) -> bool:
    return dtype >= DataType.DT_BFLOAT16


def _is_foreign(value: Value) -> bool:
    return isinstance(value.type, TensorType) and _numpy_lacks(value.type.dtype)


def _as_feed(feed: Any) -> Any:
    if not isinstance(feed, np.ndarray):
        return feed
    dtype = as_data_type(feed.dtype)
    if dtype is STRING:
        texts = [item.decode() if isinstance(item, bytes) else str(item) for item in feed.ravel()]
        return np.array(texts, object).reshape(feed.shape)
    return _as_ort_value(feed) if _numpy_lacks(dtype) else feed


def _as_ort_value(feed: Any) -> Any:
    from onnxruntime import OrtValue

    if not isinstance(feed, np.ndarray) or (dtype := as_data_type(feed.dtype)) is STRING:
        raise GraphError(
            "onnxruntime takes only numeric tensors when an output has a type that NumPy lacks."
        )
    value = OrtValue.ortvalue_from_shape_and_type(list(feed.shape), int(dtype))
    if data := pack(feed, dtype):
        ctypes.memmove(value.data_ptr(), data, len(data))
    return value


def _as_array(value: Any) -> Any:
    dtype, shape = DataType(value.element_type()), tuple(value.shape())
    if not _numpy_lacks(dtype):
        return value.numpy()
    length = packed_length(math.prod(shape), dtype)
    return unpack(ctypes.string_at(value.data_ptr(), length), dtype, shape).copy()
