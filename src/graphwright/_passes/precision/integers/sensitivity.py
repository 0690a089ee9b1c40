"""How much of the outputs' error each product would cause with int4 weights.

A trial would load the model again for each. Here it is loaded once, with noise like that of
rounding added to every product, and an input says which of them is switched on.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node as NodeView
from graphwright._ir import Node, TensorType, Value
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.precision.integers.forms import run_rules
from graphwright._passes.precision.integers.grids import int4_noise
from graphwright._passes.precision.integers.observing import Samples
from graphwright._passes.precision.integers.outliers import some_columns
from graphwright._passes.precision.integers.packings import Packing
from graphwright._passes.precision.job import Feeds, Job
from graphwright._rewrite import Rule, rewrite
from graphwright._rewrite.queries import operand, rebuilt
from graphwright._runtime.trials import is_random
from graphwright._verify import deviation

_WORK = 4e11  # multiplications, in all runs together
_FEWEST_RUNS, _MOST_RUNS = 8, 128
_WORTH_INT8 = 1.2  # a share of the error, against that of the weights
_MOST_INT8 = 1 / 3  # of the weights


def most_sensitive(job: Job, packings: Mapping[Node, Packing], samples: Samples) -> set[Node]:
    """Where the user has set no aim, a few more bytes are spent where they do the most."""
    if job.is_tolerance_given or not packings or any(map(is_random, job.model.graph.nodes)):
        return set()
    nodes, total = list(packings), sum(each.site.tensor.size for each in packings.values())
    runs = np.clip(_WORK // (samples.most_rows * total), _FEWEST_RUNS, _MOST_RUNS)
    length = math.ceil(len(nodes) / runs)
    groups = [nodes[start : start + length] for start in range(0, len(nodes), length)]
    errors = _squared_errors(job, packings, groups, samples.longest)
    if not 0 < sum(errors) < math.inf:
        return set()
    sizes = [sum(packings[node].site.tensor.size for node in group) / total for group in groups]
    gains = np.divide(errors, sizes) / sum(errors)
    chosen, room = set[Node](), _MOST_INT8
    for index in np.argsort(-gains):
        if gains[index] >= _WORTH_INT8 and sizes[index] <= room:
            chosen.update(groups[index])
            room -= sizes[index]
    return chosen


def _squared_errors(
    job: Job, packings: Mapping[Node, Packing], groups: Sequence[Sequence[Node]], feed: Feeds
) -> list[float]:
    """Of each group, at the output that suffers most from all."""
    model, count = job.model, len(groups)
    with job.model.journal.scratch():
        name = model.unique_name("switches")
        switches = model.graph.add_input(Value(name, TensorType(FLOAT, (count,))))
        places = {node: index for index, group in enumerate(groups) for node in group}
        run_rules(model, [_noise_rule(packings, places, switches)])
        runner = job.load()
    settings = np.eye(count + 1, count, -1, np.float32)  # the first has none on
    runs = (runner.run({**feed, name: setting}) for setting in settings)
    quiet = next(runs)
    found = [[deviation(x, run[key]).relative_l2 for key, x in quiet.items()] for run in runs]
    squares = np.square(found)
    squares = squares[:, np.isfinite(squares).all(axis=0)]  # an index or a size may have moved
    return list(squares[:, squares.sum(axis=0).argmax()]) if squares.size else []


def _noise_rule(
    packings: Mapping[Node, Packing], places: Mapping[Node, int], switches: Value
) -> Rule:
    @rewrite(p.MatMul(), p.Gemm())
    def add_rounding_noise(root: NodeView) -> TensorHolder | None:
        """A product gets noise of the size that its weights' rounding would cause."""
        if (packing := packings.get(root._node)) is None:
            return None
        treatment, weights = packing.treatment, some_columns(packing.site.matrix())
        variances = int4_noise(treatment.of_weights(weights)) / weights.shape[1]
        variances = np.square(treatment.of_rows(np.sqrt(variances))).astype(np.float32)
        x, y = operand(root, 0), rebuilt(root, root.inputs)
        peak = op.Add(op.Sqrt(op.MatMul(op.Mul(x, x), 2 * variances[:, None])), 1e-30)
        noise = op.Sin(op.Div(op.Mul(y, 50), peak))  # as good as random, and the same in each run
        switch = op.Gather(hold(x._space, switches), places[root._node])
        return op.Add(y, op.Mul(noise, op.Mul(peak, switch)))

    return add_rounding_noise
