"""Runs the frozen model beside the freed one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphwright._dims import Dim, evaluate
from graphwright._errors import GraphError
from graphwright._ir import Model, Node, TensorType, Value, sorted_nodes
from graphwright._ir.copies import copy_model
from graphwright._passes.dynamic.places import Place
from graphwright._passes.dynamic.report import first_line
from graphwright._passes.dynamic.request import Request
from graphwright._runtime import FeedChecker, Session, choose_sizes, random_feeds
from graphwright._runtime.feed_sizes import sizes_fed
from graphwright._runtime.random_feeds import Blank
from graphwright._verify.deviation import deviation, tensors_of
from graphwright._verify.difference import Tolerance, difference, is_inexact, widened

Feeds = dict[str, Any]

_MOST_WATCHED = 24  # inner values, which show a fault that the outputs would hide
_MASKED = 1e4  # a number beyond this says nothing of the scale of the others
_SHARED_SCALE_ERROR = 0.3  # relative L2; rows that are mixed up are 1.4 apart


class Disproof(Exception):
    """The node is the first whose result is wrong, where that can be told."""

    def __init__(self, reason: str, node: Node | None = None) -> None:
        super().__init__(reason)
        self.node = node


class Prover:
    """Make it while the model is frozen."""

    def __init__(
        self, model: Model, feeds: Sequence[Mapping[str, Any]], sizes: Sequence[dict[str, int]] = ()
    ) -> None:
        self.working_sizes = list(sizes)  # for the sizes that are free already, the old ones first
        self._model, self._frozen = model, _without_chance(model)
        self._given = [FeedChecker(model.graph, needed=()).check(each) for each in feeds]
        operators = {node.op_type for graph in model.graphs() for node in graph.nodes}
        self.shares_scales = any("DynamicQuantize" in op_type for op_type in operators)
        values = (value for graph in model.graphs() for value in graph.values.values())
        has_halves = any("float16" in (value.type.constraint or "") for value in values)
        is_coarse = has_halves or any("Quantize" in op_type for op_type in operators)
        self._share = 3e-2 if is_coarse else 1e-3

    def _feeds(self, count: int, sizes: Mapping[str, int]) -> list[Feeds]:
        """For the frozen model, all of one shape. The user's serve where they have these sizes."""
        graph = self._frozen.graph
        sizes = {**sizes_fed(graph, self._given[0] if self._given else {}), **sizes}
        alike = [each for each in self._given if sizes_fed(graph, each).items() <= sizes.items()]
        return [
            random_feeds(
                graph, sizes, seed, alike[seed % len(alike)] if alike else {}, style=_padded
            )
            for seed in range(count)
        ]

    def _run_frozen(self, names: Sequence[str], feeds: Sequence[Feeds]) -> list[dict[str, Any]]:
        try:
            return list(map(_session(self._frozen, names).run, feeds))
        except GraphError as error:
            hint = "feeds= gives inputs on which it runs, and verify=False does without the proof."
            message = f"The frozen model does not run, so nothing can be proven: {error.message}"
            raise GraphError(message, hint=hint) from None

    def rows(self, batch: Request, places: Mapping[Value, Place], watched: Sequence[Node]) -> str:
        """Each row of a larger batch, and a batch of the old size, must give what they gave."""
        graph = self._model.graph
        inner = [
            v for node in watched for v in node.outputs if v and self._is_comparable(v, places)
        ]
        values = [*graph.outputs, *inner[:: len(inner) // _MOST_WATCHED + 1]]
        error, others = 0.0, self.working_sizes[-1:] * (not self._given)
        for sizes in self.working_sizes[:1] + others or [{}]:
            try:
                count, own = self._compare_rows(batch, places, list(dict.fromkeys(values)), sizes)
            except Disproof as disproof:
                if disproof.node is not None:  # it runs, so look for where it first goes wrong
                    made = (v for node in sorted_nodes(graph) for v in node.outputs if v)
                    values = [v for v in made if self._is_comparable(v, places)]
                    self._compare_rows(batch, places, values, sizes)
                raise
            error = max(error, own)
        return (
            f"Proven: at {batch.size} = {count}, each row equals the frozen model's result on it "
            f"(largest error {error:.2g})."
        )

    def _is_comparable(self, value: Value, places: Mapping[Value, Place]) -> bool:
        """Integers may be indices into the batch."""
        is_float = isinstance(value.type, TensorType) and "float" in value.type.dtype.label
        is_outer = value.graph is self._model.graph and value.name in self._frozen.graph.values
        return is_float and is_outer and value in places

    def _compare_rows(
        self,
        batch: Request,
        places: Mapping[Value, Place],
        values: list[Value],
        sizes: Mapping[str, int],
    ) -> tuple[int, float]:
        old, names = batch.old or 1, [value.name for value in values]
        count, axes = max(3, old + 1), {value.name: axis for value, axis in batch.axes}
        first, *others = self._feeds(-(-count // old), sizes)
        sets = [first, *(first | {name: each[name] for name in axes} for each in others)]
        expected, largest = self._run_frozen(names, sets), 0.0
        sizes = sizes_fed(self._frozen.graph, first)
        # A scale that is taken over all rows is the frozen model's only if the rows are alike.
        copies = [list(range(old)) * 2] * self.shares_scales
        freed = _without_chance(self._model)
        try:
            session = _session(freed, names)
        except GraphError as error:
            raise Disproof(first_line(error)) from None
        for rows in [list(range(old)), *copies, list(range(count))]:
            stacked = {
                name: np.concatenate([each[name] for each in sets], axis).take(rows, axis)
                for name, axis in axes.items()
            }
            try:
                found = session.run(first | stacked)
            except GraphError as error:
                raise Disproof(f"at {batch.size} = {len(rows)}, {first_line(error)}") from None
            is_loose = self.shares_scales and max(rows) >= old
            for value in values:
                if (place := places.get(value)) and isinstance(place.outer, Dim):
                    is_known = place.outer.symbols <= sizes.keys()
                    place = place._replace(outer=evaluate(place.outer, sizes) if is_known else 1)
                for at, row in enumerate(rows if place else rows[:1]):
                    ours = _row(expected[row // old][value.name], place, row % old, old)
                    theirs = _row(found[value.name], place, at, len(rows))
                    if text := self._difference(ours, theirs, is_loose):
                        where = f"row {at} of {len(rows)}" if place else f"{len(rows)} rows"
                        raise Disproof(f"for {where}, {value.name!r} {text}", value.producer)
                    if value.is_output and not is_loose:
                        largest = max(largest, deviation(ours, theirs).max_abs)
        return count, largest

    def _difference(self, expected: Any, found: Any, is_loose: bool = False) -> str | None:
        sizes = [np.abs(widened(array)) for array in tensors_of(expected) if is_inexact(array)]
        if is_loose and (not sizes or deviation(expected, found).relative_l2 < _SHARED_SCALE_ERROR):
            return None
        usual = max((float(s[s < _MASKED].mean()) for s in sizes if (s < _MASKED).any()), default=0)
        return difference(expected, found, Tolerance(self._share, self._share * usual))

    def extents(self, requests: Sequence[Request]) -> str:
        """The old sizes must give the old results, and another of each the inferred shapes."""
        graph, (feeds,) = self._model.graph, self._feeds(1, {})
        names = [value.name for value in graph.outputs]
        (expected,), olds = self._run_frozen(names, [feeds]), sizes_fed(graph, feeds)
        try:
            session = _session(_without_chance(self._model), names)
            found = session.run(feeds)
        except GraphError as error:
            raise Disproof(first_line(error)) from None
        for value in graph.outputs:
            if text := self._difference(expected[value.name], found[value.name]):
                raise Disproof(f"at the old sizes, {value.name!r} {text}", value.producer)
        ran, failed, self.working_sizes = [], [], [olds]
        for request in requests:
            for changes in _other_sizes(request, requests):
                text = " and ".join(f"{name} = {size}" for name, size in changes.items())
                if (reason := self._fault_at(session, olds | changes, feeds)) is None:
                    ran.append(text)
                    self.working_sizes.append(olds | changes)
                    break
                failed.append(text)
            else:
                raise Disproof(f"at {text}, {reason}")
        exceptions = f" It does not run at {', or '.join(failed)}." * bool(failed)
        return (
            "Checked: the old sizes give the frozen model's results, and it runs at "
            f"{', and at '.join(dict.fromkeys(ran))}.{exceptions}"
        )

    def _fault_at(self, session: Session, sizes: Mapping[str, int], old: Feeds) -> str | None:
        graph = self._model.graph
        try:
            sizes = choose_sizes(graph, sizes)
            fixed = [
                v.name
                for v in graph.inputs
                if not any(isinstance(s, Dim) for s in v.item_shape or ())
            ]
            kept = {name: old[name] for name in fixed if name in old}
            results = session.run(random_feeds(graph, sizes, given=kept))
        except GraphError as error:
            return first_line(error)
        for value in graph.outputs:
            shape = getattr(results[value.name], "shape", ())
            for size, found in zip(value.item_shape or (), shape, strict=False):
                is_known = not isinstance(size, Dim) or size.symbols <= sizes.keys()
                if is_known and evaluate(size, sizes) != found:
                    return f"{value.name!r} has the shape {list(shape)}, which is not {value.type}"
        return None


def _other_sizes(request: Request, requests: Sequence[Request]) -> Iterator[dict[str, int]]:
    name, old = str(request.size), request.old or 1
    yield from ({name: size} for size in dict.fromkeys([old + 1, 2 * old, old // 2]) if size)
    if len(requests) > 1:  # the graph may tie them to each other
        yield {str(each.size): 2 * (each.old or 1) for each in requests}


def _session(model: Model, names: Sequence[str]) -> Session:
    return Session(model, [model.graph.values[name] for name in names], optimize=False)


def _row(result: Any, place: Place | None, row: int, count: int) -> Any:
    """A result that does not divide into rows is left whole, and so differs in its shape."""
    if isinstance(result, list) and place is not None:
        is_of_maps = len(result) == count and isinstance(result[0], dict)
        return result[row] if is_of_maps else [_row(item, place, row, count) for item in result]
    if place is None or not isinstance(result, np.ndarray) or place.axis >= result.ndim:
        return result
    axis, outer, shape = place.axis, evaluate(place.outer, {}), result.shape
    if shape[axis] % (outer * count):
        return result
    apart = result.reshape(
        *shape[:axis], outer, count, shape[axis] // (outer * count), *shape[axis + 1 :]
    )
    return np.concatenate(np.moveaxis(apart.take(row, axis + 1), axis, 0), axis)


def _padded(blank: Blank, rng: np.random.Generator) -> Any:
    """Masks and lengths differ from row to row, so that one row's cannot stand for all."""
    if blank.is_mask and blank.shape and blank.shape[-1] > 1:
        ends = rng.integers(1, blank.shape[-1] + 1, (*blank.shape[:-1], 1))
        return np.arange(blank.shape[-1]) < ends
    return None


def _without_chance(model: Model) -> Model:
    """A copy in which each draw is the middle of its distribution."""
    made = copy_model(model)
    for node in [node for graph in made.graphs() for node in graph.nodes if not node.domain]:
        settings = node.attributes
        if node.op_type.startswith("RandomNormal"):
            node.set_attributes({**settings, "scale": 1e-30})  # onnxruntime aborts at 0
        elif node.op_type.startswith("RandomUniform"):
            middle = (settings.get("low", 0.0) + settings.get("high", 1.0)) / 2
            node.set_attributes({**settings, "low": middle, "high": middle})
    return made
