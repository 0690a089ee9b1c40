"""Plants faults in a model through the public graph API, and judges them without `compare`."""

import sys
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np
import onnxruntime

import graphwright as gw

KIN = [
    ["Add", "Sub", "Mul", "Div", "Max", "Min"],
    ["Relu", "Tanh", "Sigmoid", "Erf", "Abs", "Neg", "Sqrt", "Exp", "Sin", "Cos", "Reciprocal"],
    ["Floor", "Ceil", "Round"],
    ["Softmax", "LogSoftmax"],
    ["ReduceMean", "ReduceSum", "ReduceMax", "ReduceMin"],
    ["GlobalAveragePool", "GlobalMaxPool"],
    ["Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal"],
    ["And", "Or", "Xor"],
]
FACTORS = [1.001, 1.01, 1.1, 2, 10, 0, -1]
WORDS = {"constant": "edge", "reflect": "edge", "nearest": "linear", "linear": "nearest"}


class NotHere(Exception):
    """This kind of fault has no place at this node."""


def pick(rng, items):
    if not len(items):
        raise NotHere
    return items[rng.integers(len(items))]


def constant_of(holder):
    """Exporters put an Identity before a weight that several nodes share."""
    while holder is not None and holder.producer and holder.producer.op_type == "Identity":
        holder = holder.producer.inputs[0]
    return holder if holder is not None and holder.constant is not None else None


def attribute(b, node, rng, feeds):
    settings = {
        name: setting
        for name, setting in node.attributes.items()
        if isinstance(setting, int | float | str | tuple | list) and node.op_type != "Constant"
    }
    name = pick(rng, sorted(settings))
    old = settings[name]
    if isinstance(old, float):
        new = old * pick(rng, [1.01, 1.1, 2, 10, 1000])
    elif isinstance(old, int):
        new = old + pick(rng, [-1, 1])
    elif isinstance(old, str):
        new = WORDS.get(old, old)
    else:
        new = [old[slot] for slot in rng.permutation(len(old))]
        if new == list(old) and len(old) > 1:  # as for padding that moves to one side
            new[0], new[len(old) // 2] = new[0] + 1, new[len(old) // 2] - 1
    node.set_attribute(name, new)
    return f"{name} = {new}"


def constant(b, node, rng, feeds):
    """For this node alone."""
    slot = pick(rng, [slot for slot, x in enumerate(node.inputs) if constant_of(x) is not None])
    array = np.array(constant_of(node.inputs[slot]).constant)
    if array.dtype.kind == "f":
        array *= (change := pick(rng, FACTORS))
    elif array.dtype.kind in "iu" and array.size:
        array.flat[rng.integers(array.size)] += np.array(change := pick(rng, [-1, 1])).astype(
            array.dtype
        )
    else:
        raise NotHere
    node.set_input(slot, array)
    return f"input {slot} by {change}"


def weight_row(b, node, rng, feeds):
    weights = [w for w in map(constant_of, node.inputs) if w is not None and w.constant.size > 64]
    weight = pick(rng, weights)
    array = np.array(weight.constant)
    row = rng.integers(len(array))
    if node.op_type == "Gather":  # most rows of a table change nothing on any one text
        ids = [feed.ravel() for feed in feeds.values() if feed.dtype.kind == "i"]
        row = pick(rng, pick(rng, [*ids, np.arange(max(map(len, ids), default=1))])) % len(array)
    array[row] = array[row] * np.float32(factor := pick(rng, FACTORS[1:]))
    weight.set_constant(array)
    return f"row {row} of {weight.value_name} by {factor}"


def swapped_operands(b, node, rng, feeds):
    inputs = node.inputs
    slot = pick(rng, range(1, len(inputs)))
    if node.op_type in ("Add", "Mul") or any(x is None for x in inputs[slot - 1 : slot + 1]):
        raise NotHere
    with b.transaction():
        node.set_input(slot - 1, inputs[slot])
        node.set_input(slot, inputs[slot - 1])
    return f"inputs {slot - 1} and {slot}"


def dropped_node(b, node, rng, feeds):
    result = node.output
    alike = [x for x in node.inputs if x is not None and x._value.type is result._value.type]
    if len(node.outputs) > 1 or node.op_type in ("Identity", "Cast"):
        raise NotHere
    b.replace_node(node, [kept := pick(rng, alike)])
    return f"for {kept.value_name}"


def other_operator(b, node, rng, feeds):
    family = pick(rng, [family for family in KIN if node.op_type in family])
    other = pick(rng, [name for name in family if name != node.op_type])
    owner = node.output.get_owner_builder()
    made = owner.make_node(other, node.inputs, attributes=node.attributes)
    b.replace_node(node, [owner.value(made[0])])
    return other


KINDS = [attribute, constant, weight_row, swapped_operands, dropped_node, other_operator]


def outputs(builder, feed_sets):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    source = builder.to_onnx(annotate=False).SerializeToString()
    session = onnxruntime.InferenceSession(source, options)
    return [array for feeds in feed_sets for array in session.run(None, feeds)]


def agree(expected, found):
    """At the tolerance that `compare` has by default."""
    return all(
        a.shape == b.shape and np.allclose(b, a, rtol=1e-3, atol=1e-4, equal_nan=True)
        for a, b in zip(expected, found, strict=True)
    )


@dataclass
class Mutant:
    kind: str
    text: str
    builder: gw.GraphBuilder


def mutants(source, feed_sets, rng):
    """Copies with a fault each, the kinds in turn: those that run, and give other outputs."""
    expected = outputs(source, feed_sets)
    names = [node.output.value_name for node in source.nodes]
    while True:
        for kind in KINDS:
            builder = source.copy()
            nodes = {node.output.value_name: node for node in builder.nodes}
            runs = 0
            for slot in rng.permutation(len(names)):
                node = nodes[names[slot]]
                try:
                    text = f"{node.op_type} {names[slot]}: {kind(builder, node, rng, feed_sets[0])}"
                except (NotHere, gw.GraphError):  # the graph is as it was
                    continue
                try:
                    if not agree(expected, outputs(builder, feed_sets)):
                        yield Mutant(kind.__name__, text, builder)
                        break
                except Exception as error:  # a fault that the runtime refuses needs no verifier
                    if not type(error).__module__.startswith("onnxruntime"):
                        raise
                if (runs := runs + 1) == 4:
                    break
                builder = source.copy()
                nodes = {node.output.value_name: node for node in builder.nodes}


def optimized(builder):
    (copy := builder.copy()).optimize()
    return copy


def renamed(builder):
    """With no inner name left, as after a tool that writes its own."""
    kept = {x.value_name for x in [*builder.inputs, *builder.outputs]}
    inner = [
        *builder.initializers,
        *(x for node in builder.nodes for x in node.outputs if x is not None),
    ]
    names = [x.value_name for x in inner if x.value_name not in kept]
    (copy := builder.copy()).rename({name: f"renamed.{slot}" for slot, name in enumerate(names)})
    return copy


# What the faults are planted in. Each is then compared with the model as it was.
FORMS = {"plain": lambda builder: builder, "optimised": optimized, "renamed": renamed}


def campaign(name, original, feed_sets, count, seed):
    """Verdicts counted by kind of fault. A false alarm is one on a form without any fault."""
    tally = Counter()
    for number, (form, make) in enumerate(FORMS.items()):
        source = make(original)
        if not (clean := gw.compare(original, source)):
            tally["", "false alarm"] += 1
            print(f"false alarm: {name}, {form}: {clean}", file=sys.stderr)
        rng = np.random.default_rng([seed, number, *name.encode()])
        for mutant in islice(mutants(source, feed_sets, rng), count):
            verdict = gw.compare(original, mutant.builder)
            outcome = "missed" if verdict else "untold" if verdict.untold else "differ"
            tally[mutant.kind, outcome] += 1
            if outcome != "differ":
                print(
                    f"{outcome}: {name}, {form}, {mutant.text}: {verdict!s:.400}", file=sys.stderr
                )
    return tally


def outcomes(tally, kind=None):
    counts = Counter()
    for (own_kind, outcome), count in tally.items():
        counts[outcome] += count * (kind in (None, own_kind))
    return counts
