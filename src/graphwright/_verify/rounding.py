"""Measures how far rounding can move a result, by running a model with a little noise."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from graphwright._eager.ops.emitter import Emitter
from graphwright._errors import GraphError
from graphwright._ir import Array, DataType, Graph, Model, TensorType, Value
from graphwright._ir.copies import copy_model
from graphwright._ir.dtypes import FLOAT
from graphwright._ir.rewiring import Rewirer
from graphwright._runtime import needed_part
from graphwright._runtime.runner import Feeds, Results, Runner
from graphwright._runtime.trials import TrialRunner
from graphwright._verify.deviation import Deviation, deviation, worst
from graphwright._verify.difference import Tolerance, apart, is_inexact, widened

# A few units in the last place. Doubles often have constants that were written as floats.
_NOISE = {FLOAT: 1e-6, DataType.DT_DOUBLE: 1e-6, DataType.DT_FLOAT16: 2e-3}
_RUNS = 10
_MARGIN = 4  # for a result as a whole
_ELEMENT_MARGIN = 8
_BY_CHANCE = 1e-3  # the share of elements that so few runs may fail to move

Load: TypeAlias = Callable[[Model], Runner]


class Noisy:
    """A model with noise in the values of these names, and in the bodies that they come from."""

    def __init__(self, model: Model, names: Iterable[str], load: Load = TrialRunner) -> None:
        noisy = copy_model(model)
        graph = noisy.graph
        shaker = _Shaker(graph)
        values = [graph.values[name] for name in dict.fromkeys(names)]
        owners = dict.fromkeys(value.producer for value in values if value.producer)
        bodies = (inner for owner in owners for body in owner.bodies for inner in body.walk())
        values += [v for body in bodies for v in body.values.values() if v.tensor is None]
        shaken = {value: shaker.shake(value) for value in values if value.dtype in _NOISE}
        self._key = shaker.key.name
        self._outputs = {value.name: shaken.get(value, value).name for value in graph.outputs}
        graph.set_outputs([graph.values[name] for name in self._outputs.values()])
        self._session = load(noisy) if shaken else None

    def runs(self, feeds: Mapping[str, Any], count: int) -> Iterator[dict[str, Any]]:
        """The outputs, each time with other noise. A run that fails gives nothing."""
        if self._session is None:
            return
        for key in np.random.default_rng(0).uniform(1e4, 3e4, count):
            try:
                results = self._session.run({**feeds, self._key: np.array(key, np.float32)})
            except GraphError:  # the noise has reached a size or an index
                continue
            yield {name: results[shaken] for name, shaken in self._outputs.items()}


class Rounding:
    """Tells rounding from a fault: noise in the model moves a result as far, or it does not.

    The noise is in the values that are `shaken`, or else in all. It is loaded only if needed.
    """

    def __init__(
        self, model: Model, load: Load = TrialRunner, shaken: Collection[str] | None = None
    ) -> None:
        self.model, self._load, self._shaken = model, load, shaken
        self._outputs: dict[str, None] = {}

    def faults(
        self,
        feeds: Feeds,
        expected: Results,
        found: Results,
        names: Collection[str],
        tolerance: Tolerance,
    ) -> list[str]:
        """Of these outputs, those with more error than the noise gives them."""
        alike = [name for name in names if may_be_rounding(expected[name], found[name])]
        doubts = {name: _Doubt(expected[name], found[name], tolerance) for name in alike}
        for results in self._noisy(doubts).runs(feeds, _RUNS) if doubts else ():
            doubts = {n: doubt for n, doubt in doubts.items() if doubt.outlasts(results[n])}
            if not doubts:
                break
        return [name for name in names if name in doubts or name not in alike]

    def _noisy(self, outputs: Collection[str]) -> Noisy:
        if not self._outputs.keys() >= set(outputs):
            self._outputs |= dict.fromkeys(outputs)
            part = needed_part(self.model, [self.model.graph.values[n] for n in self._outputs])
            names = [name for name, value in part.graph.values.items() if value.tensor is None]
            shaken = names if self._shaken is None else filter(self._shaken.__contains__, names)
            self._loaded = Noisy(part, shaken, self._load)
        return self._loaded


def may_be_rounding(expected: Any, found: Any) -> bool:
    """Rounding can tip a size, as it can any whole number, but no element type or rank."""
    return all(getattr(expected, key, 0) == getattr(found, key, 0) for key in ("dtype", "ndim"))


class _Doubt:
    """An error, which noise has to match as a whole and by element: large ones excuse no other."""

    def __init__(self, expected: Any, found: Any, tolerance: Tolerance) -> None:
        self._expected, self._error = expected, deviation(expected, found)
        self._noise, self._gaps, self._spare = Deviation(), np.zeros(0), 0.0
        if isinstance(found, np.ndarray) and is_inexact(found) and found.shape == expected.shape:
            wrong = apart(expected, found, tolerance.suited_to(expected))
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


class _Shaker:
    """The noise is a hash of the element and a key: not every opset's random operators run."""

    def __init__(self, graph: Graph) -> None:
        self.key = graph.add_input(Value(graph.model.unique_name("key"), TensorType(FLOAT, ())))

    def shake(self, value: Value) -> Value:
        """Whole numbers stay: masks and sizes are exact."""
        assert value.graph is not None
        op, dtype, uses = Emitter.on(value.graph), value.dtype, list(value.uses)
        plain = op("Cast", value, to=int(FLOAT))
        has_fraction = op("Cast", op("Less", op("Floor", plain), plain), to=int(FLOAT))
        finite = op("Add", op("Reciprocal", op("Add", op("Abs", plain), 1e-30)), 1e-30)
        spread = op("Mul", op("Log", finite), self.key)
        centred = op("Sub", op("Sub", spread, op("Floor", spread)), 0.5)
        noise = op("Mul", op("Mul", centred, has_fraction), 2 * _NOISE[dtype])
        factor = op("Cast", op("Add", noise, 1.0), to=int(dtype))
        shaken = op("Mul", value, factor)
        Rewirer(()).redirect(value, shaken, uses)
        return shaken
