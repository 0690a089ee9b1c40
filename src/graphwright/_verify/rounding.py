"""Measures how far rounding can move a result, by running a model with a little noise."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from graphwright._collector import collector_paused
from graphwright._eager.ops.emitter import Emitter
from graphwright._errors import GraphError
from graphwright._inference.editing import editing
from graphwright._ir import Array, DataType, Model, TensorType, Value
from graphwright._ir.bodies import graphs_within
from graphwright._ir.dtypes import FLOAT
from graphwright._ir.rewiring import Rewirer
from graphwright._rewrite.inlining import inline_functions
from graphwright._runtime import needed_part
from graphwright._runtime.runner import Feeds, Results, Runner
from graphwright._runtime.trials import ComparedRunner
from graphwright._verify.deviation import Deviation, deviation, worst
from graphwright._verify.difference import Tolerance, apart, is_inexact, widened

# A few units in the last place. Doubles often have constants that were written as floats.
_NOISE = {FLOAT: 1e-6, DataType.DT_DOUBLE: 1e-6, DataType.DT_FLOAT16: 2e-3}
_RUNS = 10
_MARGIN = 4  # for a result as a whole
_ELEMENT_MARGIN = 8
_BY_CHANCE = 1e-3  # the share of elements that so few runs may fail to move

Load: TypeAlias = Callable[[Model], Runner]


class Rounding:
    """Tells rounding from a fault: noise in the model moves a result as far, or it does not.

    The noise is in the values that are `shaken` or else in all, and in the bodies and functions
    that they come from. It is loaded only if it is needed.
    """

    def __init__(
        self, model: Model, load: Load = ComparedRunner, shaken: Collection[str] | None = None
    ) -> None:
        self._model, self._load, self._shaken = model, load, shaken
        self._outputs: dict[str, str] = {}  # each one's name in the noisy copy

    def faults(
        self, feeds: Feeds, expected: Results, found: Results, beyond: Mapping[str, Tolerance]
    ) -> list[str]:
        """Of the outputs beyond these tolerances, those with more error than noise gives them."""
        alike = [name for name in beyond if _may_be_rounding(expected[name], found[name])]
        doubts = {name: _Doubt(expected[name], found[name], beyond[name]) for name in alike}
        if not self._outputs.keys() >= doubts.keys():
            every = (value.name for value in self._model.graph.outputs)  # so that two loads do
            self._load_noisy([*every, *self._outputs, *doubts] if self._outputs else doubts)
        for key in np.random.default_rng(0).uniform(1e4, 3e4, _RUNS):
            if not doubts or self._noisy is None:
                break
            with suppress(GraphError):  # the noise has reached a size or an index
                noisy = self._noisy.run({**feeds, self._key: np.array(key, np.float32)})
                doubts = {n: d for n, d in doubts.items() if d.outlasts(noisy[self._outputs[n]])}
        return [name for name in beyond if name in doubts or name not in alike]

    @collector_paused()
    def _load_noisy(self, outputs: Iterable[str]) -> None:
        model = needed_part(
            self._model, [self._model.graph.values[name] for name in dict.fromkeys(outputs)]
        )
        graph = model.graph
        spared = set() if self._shaken is None else graph.values.keys() - self._shaken
        # A tied head's Transpose rounds nothing, and its noise would take most of each run.
        turns = (n for v in graph.initializers for n in v.users if n.op_type == "Transpose")
        spared.update(node.output.name for node in turns)
        if model.functions:  # a function's values have no types until it is called
            with editing(model, "inline the functions", keeps_meaning=True, tolerant=True):
                inline_functions(model)
        values = [value for name, value in graph.values.items() if name not in spared]
        bodies = graphs_within(value.producer for value in values if value.producer)
        values += [value for body in bodies for value in body.values.values()]
        self._key = model.unique_name("key")
        key = graph.add_input(Value(self._key, TensorType(FLOAT, ())))
        shaken = {v: _shake(v, key) for v in values if v.tensor is None and v.dtype in _NOISE}
        self._outputs = {value.name: shaken.get(value, value).name for value in graph.outputs}
        graph.set_outputs([graph.values[name] for name in self._outputs.values()])
        self._noisy = self._load(model) if shaken else None


def has_float_error(expected: Any, found: Any) -> bool:
    """Whether they are tensors of one inexact type and shape."""
    are_tensors = isinstance(expected, np.ndarray) and isinstance(found, np.ndarray)
    is_alike = are_tensors and (expected.dtype, expected.shape) == (found.dtype, found.shape)
    return is_alike and is_inexact(expected)


def _may_be_rounding(expected: Any, found: Any) -> bool:
    """Rounding can tip a size, as it can any whole number, but no element type or rank."""
    return all(getattr(expected, key, 0) == getattr(found, key, 0) for key in ("dtype", "ndim"))


class _Doubt:
    """An error, which noise has to match as a whole and by element: large ones excuse no other."""

    def __init__(self, expected: Any, found: Any, tolerance: Tolerance) -> None:
        self._expected, self._error = expected, deviation(expected, found)
        self._noise, self._gaps, self._spare = Deviation(), np.zeros(0), 0.0
        if has_float_error(expected, found):
            wrong = apart(expected, found, tolerance)
            self._places, self._spare = np.flatnonzero(wrong), _BY_CHANCE * wrong.sum()
            self._gaps = self._moved(found)

    def _moved(self, result: Array) -> Array:
        ours, theirs = (widened(x.reshape(-1)[self._places]) for x in (self._expected, result))
        with np.errstate(all="ignore"):
            return np.asarray(np.nan_to_num(np.abs(theirs - ours), nan=np.inf, posinf=np.inf))

    def outlasts(self, noisy: Any) -> bool:
        """Whether it stands after one more noisy result."""
        error, noise = self._error, worst([self._noise, deviation(self._expected, noisy)])
        self._noise = noise
        if self._gaps.size and noisy.shape == self._expected.shape:
            left = self._gaps / _ELEMENT_MARGIN > self._moved(noisy)
            self._places, self._gaps = self._places[left], self._gaps[left]
        return bool(
            self._gaps.size > self._spare
            or error.max_abs > _MARGIN * noise.max_abs
            or error.relative_l2 > _MARGIN * noise.relative_l2
        )


def _shake(value: Value, key: Value) -> Value:
    """The noise is a hash of the element and the key: not every opset's random operators run.

    Whole numbers stay, since masks and sizes are exact.
    """
    assert value.graph is not None
    op, dtype, uses = Emitter.on(value.graph), value.dtype, list(value.uses)
    plain = op.cast(value, FLOAT)
    has_fraction = op.cast(op("Less", op("Floor", plain), plain), FLOAT)
    finite = op("Add", op("Reciprocal", op("Add", op("Abs", plain), 1e-30)), 1e-30)
    spread = op("Mul", op("Log", finite), key)
    centred = op("Sub", op("Sub", spread, op("Floor", spread)), 0.5)
    noise = op("Mul", op("Mul", centred, has_fraction), 2 * _NOISE[dtype])
    shaken = op("Mul", value, op.cast(op("Add", noise, 1.0), dtype))
    Rewirer(()).redirect(value, shaken, uses)
    return shaken
