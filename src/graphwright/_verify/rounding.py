"""Measures how far rounding can move a result, by running a model with a little noise."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from graphwright._errors import GraphError
from graphwright._ir import DataType, Graph, Model, TensorType, Value
from graphwright._ir.copies import copy_model
from graphwright._ir.dtypes import FLOAT
from graphwright._ir.rewiring import Rewirer
from graphwright._verify.deviation import Deviation, deviation, worst
from graphwright._verify.draws import Repeatable
from graphwright._verify.probes import emit, emit_constant, new_value

# A few units in the last place. Doubles often have constants that were written as floats.
_NOISE = {FLOAT: 1e-6, DataType.DT_DOUBLE: 1e-6, DataType.DT_FLOAT16: 2e-3}
_RUNS = 6
_MARGIN = 4


class Noisy:
    """A model with noise in the values of these names. `start` gives what has its `run`."""

    def __init__(
        self, model: Model, names: Iterable[str], start: Callable[[Model], Any] = Repeatable
    ) -> None:
        noisy = copy_model(model)
        graph = noisy.graph
        shaker = _Shaker(graph)
        values = [graph.values[name] for name in dict.fromkeys(names)]
        shaken = {value: shaker.shake(value) for value in values if value.dtype in _NOISE}
        self._key = shaker.key.name
        self._outputs = {value.name: shaken.get(value, value).name for value in graph.outputs}
        graph.set_outputs([graph.values[name] for name in self._outputs.values()])
        self._session = start(noisy) if shaken else None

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

    def unexplained(
        self, feeds: Mapping[str, Any], expected: Mapping[str, Any], errors: Mapping[str, Deviation]
    ) -> list[str]:
        """The outputs with more error than the noise gives them."""
        noise = dict.fromkeys(errors, Deviation())
        for results in self.runs(feeds, _RUNS):
            noise = {n: worst([noise[n], deviation(expected[n], results[n])]) for n in noise}
            noise = {n: moved for n, moved in noise.items() if _exceeds(errors[n], moved)}
            if not noise:
                break
        return list(noise)


def _exceeds(error: Deviation, noise: Deviation) -> bool:
    return (
        error.max_abs > _MARGIN * noise.max_abs or error.relative_l2 > _MARGIN * noise.relative_l2
    )


class _Shaker:
    """The noise is a hash of the element and a key: not every opset's random operators run."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.key = graph.add_input(new_value(graph, TensorType(FLOAT, ())))
        self._constants: dict[float, Value] = {}

    def _op(self, op_type: str, *operands: Value | float, **attributes: Any) -> Value:
        for number in operands:
            if isinstance(number, float) and number not in self._constants:
                self._constants[number] = emit_constant(self._graph, np.array(number, np.float32))
        inputs = [x if isinstance(x, Value) else self._constants[x] for x in operands]
        return emit(self._graph, op_type, *inputs, **attributes)

    def shake(self, value: Value) -> Value:
        """Whole numbers stay: masks and sizes are exact."""
        op, dtype, uses = self._op, value.dtype, list(value.uses)
        plain = op("Cast", value, to=int(FLOAT))
        has_fraction = op("Cast", op("Less", op("Floor", plain), plain), to=int(FLOAT))
        finite = op("Add", op("Reciprocal", op("Add", op("Abs", plain), 1e-30)), 1e-30)
        spread = op("Mul", op("Log", finite), self.key)
        centred = op("Sub", op("Sub", spread, op("Floor", spread)), 0.5)
        noise = op("Mul", op("Mul", centred, has_fraction), 2 * _NOISE[dtype])
        factor = op("Cast", op("Add", noise, 1.0), to=int(dtype))
        shaken = emit(self._graph, "Mul", value, factor, type_=value.type)
        Rewirer(()).redirect(value, shaken, uses)
        return shaken
