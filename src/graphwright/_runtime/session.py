"""The runner in the caller's own process, for `run` and examples."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from graphwright._errors import GraphError, missing_extra
from graphwright._ir import Model, Value
from graphwright._runtime.needed import needed_part
from graphwright._runtime.process import Process
from graphwright._runtime.runner import (
    REFERENCE,
    DriverRunner,
    Feeds,
    RuntimeFailure,
    skeleton_for,
    write_into,
)
from graphwright._runtime.worker import reason
from graphwright._serde import wire

_LARGEST_IN_MEMORY = 1 << 29  # bytes of weights; more go through a temporary folder


def chosen_runtime(providers: Sequence[Any] | None = None) -> str:
    """onnxruntime where it is installed, and otherwise onnx's reference evaluator."""
    if list(providers or ()) == [REFERENCE]:
        return REFERENCE
    if find_spec("onnxruntime") is None and providers is not None:
        raise missing_extra("Choosing providers", "runtime")
    return "onnxruntime" if find_spec("onnxruntime") else REFERENCE


class Session(DriverRunner):
    """What the outputs need of a model. A `light` one has one thread and no rewrites.

    A `file` of the model is run in its place, as it stands.
    """

    def __init__(
        self,
        model: Model,
        outputs: Sequence[Value] | None = None,
        providers: Sequence[Any] | None = None,
        *,
        file: Path | None = None,
        light: bool = False,
    ) -> None:
        model = needed_part(model, outputs)
        providers = [providers] if isinstance(providers, str) else providers
        is_reference = chosen_runtime(providers) == REFERENCE
        super().__init__(
            model.graph, "onnx's reference evaluator" if is_reference else "onnxruntime"
        )
        with self._explained("load"):
            if is_reference:
                from graphwright._runtime.drivers import reference

                self._run = reference.start(skeleton_for(model).filled(), "corrected")
            else:
                self._run = _start(
                    file or model, list(providers or ["CPUExecutionProvider"]), light
                )

    def _call(self, feeds: Feeds) -> Any:
        with self._explained("run"):
            return self._run(feeds)

    @contextmanager
    def _explained(self, stage: str) -> Iterator[None]:
        try:
            yield
        except (GraphError, MemoryError, OSError):
            raise
        except Exception as error:  # the runtimes' exceptions have no common base
            failure = RuntimeFailure.of(self._runtime_name, "error", stage, reason(error))
            hint = f"providers=[{REFERENCE!r}] is slow but has more types."
            is_lacking = type(error).__name__ == "NotImplemented"
            raise GraphError(failure.message, hint=hint if is_lacking else failure.hint) from error


def _start(model: Model | Path, providers: list[Any], is_light: bool) -> Any:
    from graphwright._runtime.drivers import onnxruntime

    settings = onnxruntime.settings_for(*["unoptimized"] * is_light)
    settings.intra_op_num_threads = int(is_light)
    if isinstance(model, Path):
        return onnxruntime.start(str(model), settings, providers)
    if (skeleton := skeleton_for(model)).weight_bytes <= _LARGEST_IN_MEMORY:
        return onnxruntime.start(b"".join(wire.stream(skeleton.inline())), settings, providers)
    janitor = Process(sys.executable, None)  # it removes the folder even if this one is killed
    try:
        folder = Path(tempfile.mkdtemp(prefix=janitor.prefix))
        return onnxruntime.start(str(write_into(folder, skeleton, True)), settings, providers)
    finally:
        janitor.stop()  # the weights are mapped by now
