"""Graphs on which each built-in rule fires, and the trial of their near misses in onnxruntime."""

import copy
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import onnx

import graphwright as gw
from graphwright._passes.optimize.steps import Optimizer
from graphwright._rewrite import Options, apply_rules
from testkit import debris_cases, fusion_cases, rule_cases
from testkit.debris_motifs import DEBRIS
from testkit.motifs import MOTIFS, TYPES, Unfit, call, need, unknown_operator
from testkit.mutations import MUTATIONS, get_attribute, mutated
from testkit.random_graphs import OPSETS, SIZES, Dice
from testkit.rare_motifs import RARE
from testkit.rewriting import UNRUNNABLE, build, is_empty_attention, joins_misfits
from testkit.rounding import is_rounding, is_within
from testkit.support import parse, session_of

INVALID = (onnx.checker.ValidationError, onnx.shape_inference.InferenceError)
EVERY_MOTIF = [
    m for m in dict.fromkeys([*MOTIFS, *RARE, *DEBRIS]) if m not in (call, unknown_operator)
]
# Sums that are grouped otherwise may come to a zero of the other sign.
REGROUPING = ("fold_batch", "fold_bias", "fold_column", "fold_scale", "merge_product_factors")
MOST_TRIES = 600  # mutants for each near miss: many are not valid, or do not run


def rewritten(model, rules=None):
    """The optimised model's builder, and the names of the rules that fired."""
    builder = gw.GraphBuilder(model)
    return builder, [name for name, rule in builder.optimize(rules).rules.items() if rule.count]


def stopped(model, edits):
    """The builder after so many edits, and the rule behind each."""
    builder = gw.GraphBuilder(model)
    inner, options = builder._settled(), Options(gw.builtin_rules(), most_edits=edits)
    return builder, apply_rules(inner, lambda: Optimizer(inner, options, ())).fired


def bare(model):
    """Without the types of computed values, which a mutation would make untrue."""
    model = copy.deepcopy(model)
    del model.graph.value_info[:]
    for value in model.graph.output:
        value.ClearField("type")
    return model


def completed(model):
    """With the element types and ranks of its outputs. Raises `INVALID`."""
    inferred = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    model = copy.deepcopy(model)
    for value, found in zip(model.graph.output, inferred.graph.output, strict=True):
        value.type.CopyFrom(found.type)
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")
    return model


def motif_model(seed):
    """One motif, on inputs that it fits."""
    d, motif = Dice(seed), EVERY_MOTIF[seed % len(EVERY_MOTIF)]
    for _ in range(MOST_TRIES):
        d.opset = d.choice([d.choice(OPSETS), 24])
        d.start(builder := gw.GraphBuilder(opset=d.opset))
        shape, dtype = d.choices(SIZES, k=d.randint(1, 4)), d.choice(["f4", d.choice(TYPES)])
        d.pool += [builder.create_input(shape=shape, data_type=np.dtype(dtype)) for _ in range(2)]
        d.knobs = [builder.create_input(shape=[1], data_type=np.int64)]
        with suppress(gw.GraphError, Unfit):
            y = motif(d, d.pool[0])
            need(y.dtype is not None and y.rank is not None and y.producer is not None)
            builder.set_output(y)
            builder.optimize(["remove_dead"])
            return builder.to_onnx(annotate=False)
    raise AssertionError(f"{motif.__name__} fits no input.")


def case_models():
    """Each with the rule that it is written for, if there is one."""
    for rule, text, _ in rule_cases.FIRES:
        yield rule, parse(text)
    for rule, shapes, block, *_ in (*fusion_cases.CASES, *debris_cases.CASES):
        yield rule, build(shapes, block).to_onnx(annotate=False)
    for block in chain(*fusion_cases.SPELLINGS.values()):
        yield None, build(fusion_cases.ROW, block).to_onnx(annotate=False)
    yield None, build(fusion_cases.ROW, fusion_cases.widened, dtype="e").to_onnx(annotate=False)


@cache
def starts(motifs):
    """For each rule, models on which it fires first: from the cases, and from so many motifs."""
    found = defaultdict(list)
    drawn = [(None, model) for model in map(motif_model, range(motifs)) if runs_of(model)]
    for own, model in (*case_models(), *drawn):
        if own and own in rewritten(model, [own])[1]:
            found[own].append(bare(model))
            continue
        fired = stopped(model, None)[1]
        for rule in [rule for rule in dict.fromkeys(fired) if own in (None, rule)]:
            before = stopped(model, fired.index(rule))[0]
            found[rule].append(bare(before.to_onnx(annotate=False)))
    return dict(found)


def numbers(rng, shape, dtype, style):
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind in "iu" and style == "wide" and len(shape) > 1:  # a list may be one of sizes
        return rng.integers(-(2**40), 2**40, shape)  # these wrap round in narrower types
    if dtype.kind in "iu" or style == "whole":  # ties, zeros, and the bounds of Clips
        return rng.integers(-3 * (dtype.kind != "u"), 4, shape)
    if style == "odd":
        array = np.where(rng.random(shape) < 0.2, -0.0, rng.normal(size=shape))
        places = rng.permutation(array.size)[: min(3, array.size // 2)]  # more would spoil all
        array.flat[places] = rng.permutation([np.inf, -np.inf, np.nan])[: len(places)]
        return array
    return rng.normal(size=shape) * (4 if style == "wide" else 1)


def feeds_of(model):
    """At sizes that all differ and that are all equal, and with each of them at 1 and at 0."""
    rng, defaults = np.random.default_rng(0), {t.name: t for t in model.graph.initializer}
    types = {value.name: value.type.tensor_type for value in model.graph.input}
    symbols = sorted({d.dim_param for t in types.values() for d in t.shape.dim} - {""})
    apart = {name: 2 + index for index, name in enumerate(symbols)}
    choices = [(apart, style) for style in ("normal", "wide", "whole", "odd")]
    choices += [(dict.fromkeys(symbols, size), "normal") for size in (1, 2, 3, 4, 6)]
    # onnxruntime never returns from a convolution with empty weights.
    may_hang = any("Conv" in n.op_type and n.input[1] not in defaults for n in model.graph.node)
    edges = (1, 9) if may_hang else (0, 1, 9)
    choices += [(apart | {name: size}, "normal") for name in symbols for size in edges]
    for turn, (sizes, style) in enumerate(choices if symbols else choices[:5]):
        feeds = {}
        for name, type_ in types.items():
            dtype = onnx.helper.tensor_dtype_to_np_dtype(type_.elem_type)
            shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in type_.shape.dim]
            if name not in defaults:
                feeds[name] = np.asarray(numbers(rng, shape, dtype, style)).astype(dtype)
            elif turn % 2:
                default = onnx.numpy_helper.to_array(defaults[name])
                feeds[name] = np.asarray(default + rng.integers(0, 2, shape)).astype(dtype)
        yield feeds


def runs_of(model):
    """The feeds on which it runs, each with its results. None unless one result says something."""
    runs = []
    with suppress(*UNRUNNABLE):
        session = session_of(model)
        for feeds in feeds_of(model):
            with suppress(*UNRUNNABLE):
                runs.append((feeds, session.run(None, feeds)))
    arrays = [x for _, results in runs for x in results if isinstance(x, np.ndarray)]
    return runs if any(x.size and np.isfinite(x).any() for x in arrays) else None


def operands(model, feeds, reads):
    """The arrays that nodes get in those slots."""
    probe, names = copy.deepcopy(model), [node.input[slot] for node, slot in reads]
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in set(names))
    return session_of(probe).run(names, feeds) if names else []


def is_unspecified(model, feeds):
    """Whether onnxruntime runs it only by allowing what ONNX forbids."""
    literal = [(node, 1) for node in model.graph.node if get_attribute(node, "allowzero")]
    has_both = any(0 in target and -1 in target for target in operands(model, feeds, literal))
    return has_both or joins_misfits(model, feeds)


def overflows(model, feeds):
    """Whether an Exp overflows or vanishes, which within a Softmax it does not."""
    reads = [(node, 0) for node in model.graph.node if node.op_type == "Exp"]
    powers = operands(model, feeds, reads)
    return any((abs(x) > np.log(np.finfo(x.dtype).max) - 3).any() for x in powers)


def divides_by_zero(model, feeds):
    slots = {"Div": 1, "Reciprocal": 0}
    reads = [(node, slots[node.op_type]) for node in model.graph.node if node.op_type in slots]
    return not all(divisor.all() for divisor in operands(model, feeds, reads))


def difference(before, rules, runs):
    """The rules that fire, and what is wrong with the result, if anything."""
    builder, fired = rewritten(before, rules)
    fault = fired and _difference(before, builder.to_onnx(annotate=False), runs, fired)
    return fired, f"by {', '.join(fired)}, {fault}" if fault else None


def _difference(before, after, runs, fired):
    try:
        session = session_of(after)
    except UNRUNNABLE as error:
        is_invalid = all(is_unspecified(before, feeds) for feeds, _ in runs)
        return None if is_invalid else f"it no longer loads: {error}"
    for feeds, expected in runs:
        shapes = {name: array.shape for name, array in feeds.items()}
        try:
            found = session.run(None, feeds)
        except UNRUNNABLE as error:
            is_known = bool(
                {"fuse_attention", "fuse_capped_attention"} & {*fired}
            ) and is_empty_attention(error)
            if is_known or is_unspecified(before, feeds):
                continue
            return f"it no longer runs at {shapes}: {error}"
        for slot, pair in enumerate(zip(found, expected, strict=True)):
            if is_within(*pair) or is_unspecified(before, feeds):
                continue
            if {"fuse_softmax", "fuse_log_softmax"} & set(fired) and overflows(before, feeds):
                continue
            if any(name.startswith(REGROUPING) for name in fired) and divides_by_zero(
                before, feeds
            ):
                pair = tuple(np.where(np.isinf(x), abs(x), x) for x in pair)
            if not is_rounding(before, feeds, slot, *pair):
                return f"at {shapes} output {slot} is\n{pair[0]!r}\nand was\n{pair[1]!r}"
    return None


@dataclass
class Trial:
    model: onnx.ModelProto
    mutations: list[str]
    fires: bool  # whether the rule still does
    fault: str | None

    def __str__(self):
        return (
            f"After {', '.join(self.mutations)}: {self.fault}\n{onnx.printer.to_text(self.model)}"
        )


def trial(rule, models, seed):
    """A near miss of one of the models that runs, rewritten by the rule alone and then by all."""
    dice = Dice(f"{rule.name} {seed}")
    for tries in range(MOST_TRIES):
        if not tries % 12:  # each kind gets several, or the harmless ones would crowd out the rest
            kind = dice.choice(MUTATIONS)
        try:
            model, mutations = mutated(start := dice.choice(models), kind, dice)
            if model == start:
                continue
            model = completed(model)
            gw.GraphBuilder(model)
        except (*INVALID, Unfit, gw.GraphError):
            continue
        if runs := runs_of(model):
            break
    else:
        raise AssertionError(f"No near miss of {rule.name} runs.")
    fired, fault = difference(model, [rule], runs)
    fault = fault or difference(model, gw.builtin_rules(), runs)[1]
    return Trial(model, mutations, bool(fired), fault)
