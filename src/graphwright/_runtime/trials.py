"""What Graphwright runs on its own account: trials, checks and timing, in one worker."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from graphwright._analysis.weights import weight_bytes
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._ir import Model, Node, Value
from graphwright._runtime import worker
from graphwright._runtime.needed import needed_part
from graphwright._runtime.process import Process
from graphwright._runtime.runner import REFERENCE, Feeds
from graphwright._runtime.runtimes import Runtime, WorkerRunner
from graphwright._runtime.session import chosen_runtime

_SHORT_TASK = 2.0  # seconds: after a longer one, a new process costs little and holds no memory
_threads = threading.local()


class _TrialRuntime(Runtime):
    """It holds every model that is still in use. A task may set a `timeout`, until it ends."""

    _depth, _holds_one = 0, False
    _largest_inline = 1 << 23  # a file of weights is mapped, not copied

    def __enter__(self) -> Self:
        if not self._depth:
            self._begun = time.monotonic()
        self._depth += 1
        return self

    def __exit__(self, kind: Any = None, *_: object) -> None:
        self._depth -= 1
        is_interrupted = kind is not None and not issubclass(kind, Exception)
        if is_interrupted or (not self._depth and time.monotonic() > self._begun + _SHORT_TASK):
            self.stop()
        if not self._depth:
            self.unload(self._loaded)
            self.timeout = None

    def _started(self) -> Process:
        process = super()._started()
        self.description = self.name
        return process


def trials() -> Runtime:
    """This thread's runtime for trials. Put a task's trials in a `with` block of it.

    At the end of the outermost, their models and files are let go of. The process is kept for the
    next task, if this one was short and was not interrupted.
    """
    known, name = vars(_threads), chosen_runtime()
    if name not in known:
        known[name] = _TrialRuntime(name, timeout=None)
    runtime: Runtime = known[name]
    return runtime


def is_random(node: Node) -> bool:
    return determinism_of(node) is Determinism.RANDOM


class TrialRunner(WorkerRunner):
    """What the outputs need of a model as it is now, loaded. Each run has the same draws.

    A `file` of the model is run in its place, as it stands. `optimize` is for the runtime's own
    rewrites. A `frugal` one is for a few runs: it spends no memory on making later ones faster.
    """

    _largest_held = math.inf  # bytes of weights

    def __init__(
        self,
        model: Model,
        outputs: Sequence[Value] | None = None,
        *,
        file: Path | None = None,
        all_types: bool = True,
        optimize: bool = False,
        frugal: bool = False,
    ) -> None:
        runtime, model = trials(), model if file else needed_part(model, outputs)
        is_mapped = not file or bool(model.data_files)  # so that it loads in no time
        is_large = is_mapped and weight_bytes(model) > self._largest_held
        nodes = [node for graph in model.graphs() for node in graph.nodes]
        # An accuracy level counts only for a weight that is packed.
        frugal |= is_large and not any(node.attributes.get("accuracy_level") for node in nodes)
        options = ["unoptimized"] * (not optimize) + ["frugal"] * frugal
        options *= runtime.name != REFERENCE
        super().__init__(runtime, model.graph, file or model, options, all_types)
        self.is_held = not (is_large or any(map(is_random, model.graph.nodes)))
        runtime.load(self)


class ComparedRunner(TrialRunner):
    """A comparison has several at once, so a large one is in memory only while it runs."""

    _largest_held = 1 << 30


def latencies(runners: Sequence[TrialRunner], feeds: Feeds) -> list[float]:
    """CPU seconds for a run of each."""
    for runner in runners:
        runner.runtime.load(runner)
    cases = [(runner.key, worker.encoded(runner.taken(feeds))) for runner in runners]
    return list(runners[0].runtime.ask(runners[0], "time", cases))
