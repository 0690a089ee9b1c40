"""Each trait, role and axis that an operator's description claims is tried by running it.

A check asserts what must hold on every case, and gives True if this case bore the claim out.
"""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from graphwright._inference.axes import axes_of, has_signature, regroups
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import DESCRIPTIONS, Role, Trait
from graphwright._inference.operators import (
    description_of,
    has_trait,
    operands_in,
    operator_of,
    use_of,
)
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._ir.types import UnknownRank
from graphwright._schemas.catalogue import history
from testkit.described_calls import node_cases


def each(function, x):
    """Also for the tensors of a sequence."""
    return [function(item) for item in x] if isinstance(x, list) else function(x)


def items(x):
    return x if isinstance(x, list) else [x]


def shapes(results):
    return [np.shape(item) for x in results.values() for item in items(x)]


def agree(found, expected, share=1e-4):
    if shapes(found) != shapes(expected):
        return False
    for a, b in zip(
        *([i for x in side.values() for i in items(x)] for side in (found, expected)), strict=True
    ):
        if np.asarray(b).dtype.kind == "f":
            room = max(share, 20 * np.finfo(b.dtype).eps) * np.abs(b[np.isfinite(b)]).max(
                initial=1e-3
            )
            if not np.allclose(a, b, 0, room, equal_nan=True):
                return False
        elif not np.array_equal(a, b):
            return False
    return True


def attempt(case, changes):
    """None if the runtime refuses."""
    with suppress(Exception):  # its errors share no other base class
        return case.run(changes)
    return None


def varied(x):
    """Other elements, which an operator that takes these takes too."""
    flipped = x.ravel()[::-1].reshape(x.shape)
    return flipped * x.dtype.type(0.75) if x.dtype.kind == "f" else flipped


def is_drawn(case):
    return determinism_of(case.node) is not Determinism.DETERMINISTIC


def data_of(case, *more):
    return {slot: case.operands[slot] for slot in operands_in(case.node, Role.DATA, *more)}


def on_axis(arrays, places, function):
    return {
        s: each(lambda x, s=s: function(x, places[s]), x) if s in places else x
        for s, x in arrays.items()
    }


def run_at(case, axis, operands, size):
    """With that size wherever the axis has it stated."""
    if regroups(case.node):
        shape = list(case.results[0].shape)
        shape[axis.outputs[0]] = size
        return {0: operands[0].reshape(shape)}
    if axis.sized_by:
        slot = case.slot_of(axis.sized_by[0])
        operands = operands | {slot: operands[slot].copy()}
        operands[slot][axis.sized_by[1]] = size
    return case.run(operands)


def check_axis(case, axis):
    """Doubles the axis, so that a size of 1 tells too, and takes parts. Yields what it shows."""
    slot, place = next(iter(axis.outputs.items()))
    size = items(case.results[slot])[0].shape[place]
    sizes = {s: {x.shape[at] for x in items(case.operands[s])} for s, at in axis.inputs.items()}
    cut = {s: at for s, at in axis.inputs.items() if sizes[s] == {size}}
    if not cut or any(sizes[s] != {1} or s not in axis.broadcast for s in axis.inputs.keys() - cut):
        return
    if case.node.op_type == "GroupQueryAttention" and size == 1:
        return  # onnxruntime continues a prompt only for one sequence
    data = data_of(case, Role.CONDITION, Role.SCALE)
    operands = case.operands | {
        s: each(
            lambda x, s=s: np.concatenate([x, varied(x) if s in data else x], cut[s]),
            case.operands[s],
        )
        for s in cut
    }
    whole = run_at(case, axis, operands, 2 * size)
    share = 0.2 if has_trait(case.node, Trait.SHARED_SCALE) else 1e-4

    def assert_same(found, expected, what):
        if is_drawn(case) or case.node.op_type == "DynamicQuantizeLinear":  # which gives no floats
            assert shapes(found) == shapes(expected), what
        else:
            assert agree(found, expected, share), what

    for part in ([2 * size - 1, 0], [size]):
        take = lambda x, at, part=part: x.take(part, at)  # noqa: E731
        found = run_at(case, axis, on_axis(operands, cut, take), len(part))
        assert_same(found, on_axis(whole, axis.outputs, take), f"a part of {axis}")
    yield from (
        f"an axis of input {min(s, len(operator_of(case.node).signature.inputs) - 1)}" for s in cut
    )
    for s in set(axis.broadcast) & cut.keys() if len(cut) > 1 else ():
        thin, wide = (operands | {s: operands[s].take([0] * n, cut[s])} for n in (1, 2 * size))
        # onnxruntime's Attention does not broadcast a mask over the queries, as it should.
        is_lacking = (case.node.domain, case.node.op_type) == ("", "Attention")
        judge = replace(case, by_reference=True) if is_lacking else case
        assert_same(judge.run(thin), judge.run(wide), f"input {s} is broadcast on {axis}")
    if axis.without is not None and not is_drawn(case):
        last = lambda x, at: x.take([-1], at).squeeze(at)  # noqa: E731
        found = case.with_settings(axis.without, on_axis(operands, axis.inputs, last)).results
        assert_same(found, on_axis(whole, axis.outputs, last), f"it does without {axis}")


def is_elementwise(case):
    if not all(isinstance(x, np.ndarray) for x in case.operands.values()):
        return False
    shape = case.results[0].shape
    order = np.random.default_rng(0).permutation(case.results[0].size)
    data = data_of(case, Role.CONDITION)
    found = case.run({slot: np.broadcast_to(x, shape).ravel()[order] for slot, x in data.items()})
    expected = {slot: y.ravel()[order] for slot, y in case.results.items()}
    assert shapes(found) == shapes(expected) if is_drawn(case) else agree(found, expected)
    return True


def broadcasts(case):
    data = data_of(case, Role.CONDITION)
    for slot, x in data.items():
        stacked = np.stack([np.broadcast_to(x, case.results[0].shape)] * 2)
        assert agree(case.run({slot: stacked}), {0: np.stack([case.results[0]] * 2)})
    return len(data) > 1


def commutes(case):
    assert agree(case.run({0: case.operands[1], 1: case.operands[0]}), case.results, 0)
    return True


def moved_labels(case):
    """The results on data from 1 to 30, which go with any relabelling. None for other data."""
    data, random = data_of(case), np.random.default_rng(0)
    if any(item.dtype.kind not in "fiu" for x in data.values() for item in items(x)):
        return None

    def relabelled(arrays):
        return {
            s: each(lambda x: (x.astype(int) * 7 % 31).astype(x.dtype), x)
            for s, x in arrays.items()
        }

    labels = {
        slot: each(lambda x: random.integers(1, 31, x.shape).astype(x.dtype), x)
        for slot, x in data.items()
    }
    results = case.run(labels)
    assert agree(case.run(relabelled(labels)), relabelled(results), 0)
    return {
        number for x in results.values() for item in items(x) for number in item.ravel().tolist()
    }


def moves(case):
    found = moved_labels(case)
    assert (found or set()) <= set(range(not has_trait(case.node, Trait.PADS), 31))
    return bool(found)


def is_view(case):
    pairs = zip(items(case.operands[0]), items(case.results[0]), strict=True)
    assert all(np.array_equal(x.ravel(), y.ravel()) for x, y in pairs)
    return True


def compares(case):
    """Cubing keeps the order and the signs."""
    data, random = data_of(case, Role.LIMIT), np.random.default_rng(0)
    if data[0].dtype != np.float32:
        return False
    small = {slot: random.integers(-4, 5, x.shape).astype(x.dtype) for slot, x in data.items()}
    expected = {slot: y**3 if y.dtype.kind == "f" else y for slot, y in case.run(small).items()}
    assert agree(case.run({slot: x**3 for slot, x in small.items()}), expected)
    return True


def reduces(case):
    """No axis that the signature leaves out runs through."""
    x, y = case.operands[0], case.results[0]
    through = {axis.inputs.get(0) for axis in axes_of(case.node)}
    if x.dtype.kind != "f":
        return False
    mixed = []
    for axis in (axis for axis, size in enumerate(x.shape) if size > 1 and axis not in through):
        other = x.copy()
        np.moveaxis(other, axis, 0)[0] += 100
        changed = case.run({0: other})[0]
        if y.ndim == x.ndim:
            mixed.append(not agree({0: changed.take(-1, axis)}, {0: y.take(-1, axis)}))
        else:
            mixed.append(not agree({0: changed}, {0: y}))
    return bool(mixed) and all(mixed)


def contracts(case):
    """One element of the first operand reaches several results, by way of another operand."""
    other, data = case.operands[0].copy(), data_of(case)
    other.flat[0] = other.flat[0].item() // 2 + 60
    changes = [(y != case.results[slot]).sum() for slot, y in case.run({0: other}).items()]
    return len(data) > 1 and max(changes) > 1


def shares_scale(case):
    (axis, *_), other = axes_of(case.node, shared_scale=True), case.operands[0].copy()
    assert not axes_of(case.node)
    np.moveaxis(other, axis.inputs[0], 0)[0] *= 50
    rest = [{0: y[0].take(-1, axis.outputs[0])} for y in (case.run({0: other}), case.results)]
    return not agree(*rest)


TRAITS = {
    Trait.ELEMENTWISE: is_elementwise,
    Trait.BROADCASTS: broadcasts,
    Trait.COMMUTATIVE: commutes,
    Trait.MOVES: moves,
    Trait.PADS: lambda case: 0 in (moved_labels(case) or ()),
    Trait.VIEW: is_view,
    Trait.COMPARES: compares,
    Trait.REDUCTION: reduces,
    Trait.CONTRACTION: contracts,
    Trait.CHANNELS_FIRST: lambda case: bool(
        re.search(r"N( x |, ?)C\b", history("", case.node.op_type)[-1].schema.inputs[0].description)
    ),
    Trait.SHARED_SCALE: shares_scale,
    Trait.RANDOM: lambda case: is_drawn(case) and not agree(case.run(), case.results),
}


def check_role(case, slot):
    use, x = use_of(case.node, slot), case.operands[slot]
    if use.role in (Role.TYPE, Role.TEMPLATE):
        found = case.run({slot: each(np.zeros_like, x)})
        assert (
            shapes(found) == shapes(case.results) if is_drawn(case) else agree(found, case.results)
        )
        return use.role is Role.TYPE or found[0].shape == x.shape
    if use.operand and (use.role is not Role.MASK or x.ndim == 1):
        axis = (
            call_of(case.node).attribute(use.axis) or 0 if isinstance(use.axis, str) else use.axis
        )
        shape = case.operands[case.slot_of(use.operand)].shape
        most = (min(shape) if axis is None else shape[axis]) - (
            use.role in (Role.INDEX, Role.POSITION)
        )
        last, less, beyond = (attempt(case, {slot: np.full_like(x, most + n)}) for n in (0, -1, 1))
        assert last is not None or x.ndim == 1  # the first of several positions
        is_end = beyond is None or agree(beyond, last) or not beyond[0].any()
        return bool(last and less and not agree(last, less) and is_end)
    others = [~x] if x.dtype == bool else [x + 1, x * 2, x // 2, varied(x), x + (x == x.max())]
    found = [y for other in others if (y := attempt(case, {slot: np.asarray(other, x.dtype)}))]
    if use.role is Role.SIZE:
        return any(
            sum(map(np.prod, shapes(y))) > sum(map(np.prod, shapes(case.results))) for y in found
        )
    if use.role is Role.BOUND:
        is_demanded = attempt(case, {slot: x + 1}) is None
        return any(shapes(y) != shapes(case.results) for y in found) or is_demanded
    if use.role in (Role.SCALE, Role.LIMIT, Role.MASK):
        assert all(shapes(y) == shapes(case.results) for y in found)
    return any(not agree(y, case.results) for y in found)


def try_case(case, claimed, shown):
    """Adds to both sets."""
    node = case.node
    key, signature = (node.domain, node.op_type), operator_of(node).signature
    assert is_drawn(case) or agree(case.run(), case.results, 0), "it is not random"
    for trait, check in TRAITS.items():
        if has_trait(node, trait) and check(case):
            shown.add((*key, trait))
    for slot in case.operands:
        name = signature.input(slot).name
        if (
            name in description_of(node).roles
            and (*key, name) not in shown
            and check_role(case, slot)
        ):
            shown.add((*key, name))
    with suppress(UnknownRank):
        for axis in axes_of(node, shared_scale=True) if has_signature(node) else ():
            claimed.update(
                (*key, f"an axis of input {min(s, len(signature.inputs) - 1)}") for s in axis.inputs
            )
            shown.update(
                (*key, claim) for what in check_axis(case, axis) for claim in (what, "axes")
            )


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning", "ignore::RuntimeWarning")
def test_every_claim_holds_and_is_borne_out_by_a_case():
    claimed, shown, wrong = set(), set(), []
    for key, description in DESCRIPTIONS.items():
        claimed.update((*key, claim) for claim in (*description.traits, *description.roles))
        if description.axes or Trait.ELEMENTWISE in description.traits:
            claimed.add((*key, "axes"))
    for case in node_cases():
        try:
            try_case(case, claimed, shown)
        except Exception as error:
            wrong.append(f"{case.name}: {error!r:.300}")
    assert not wrong, "\n".join(wrong)
    assert not claimed - shown, "\n".join(sorted(map(str, claimed - shown)))
