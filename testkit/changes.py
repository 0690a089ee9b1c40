"""Changes to a call's attributes, operands, element types and opset.

Each gives another call, which may well be invalid, or None. `d` is the seeded dice.
"""

import random
from dataclasses import replace
from typing import Any

import numpy as np
from onnx import AttributeProto, numpy_helper

import graphwright as gw
from graphwright._inference.descriptions import Role
from graphwright._inference.operators import operator_at
from testkit.variants import LARGEST, Call, enumerated

_SPATIAL = "kernel_shape strides dilations output_padding output_shape block_shape".split()  # noqa: SIM905
_WINDOWS = ("strides", "dilations", "output_padding", "kernel_shape", "pads")
_TYPE_SETTINGS = ("to", "dtype", "output_dtype", "output_datatype")
_EQUATIONS = "ij,jk->ik ij,kj->ik ij,ij->ij ij,ij-> ij,ij->i ij,jk ij,kl->ijkl ij->ji ij->i ij-> "
_EQUATIONS += "ii->i ii i,i i,j->ij bij,bjk->bik bhid,bhjd->bhij ...ij,...jk->...ik ...ij->...ji "
_EQUATIONS += "ij,jk,kl->il bij,j->bi ijk,jkl->il ijk,ik->j abcd,cde->abe bi,oij,bj->bo i->i ij,j"


def at_opset(call: Call, opset: int, d: random.Random) -> Call | None:
    """Only the attributes and operands that trade places are moved: the meaning may change."""
    old, new = call.operator.signature, operator_at("", call.op_type, opset).signature
    names = [formal.name for formal in new.inputs]
    settings, arrays = {}, {}
    for name, value in call.settings.items():
        if name in new.attributes:
            settings[name] = value
        elif name in names:
            dtype = np.int64 if np.asarray(value).dtype.kind == "i" else call.operands[0].dtype
            arrays[names.index(name)] = np.asarray(value, dtype)
    for slot, x in call.given.items():
        name = old.input(slot).name
        if name in new.attributes:
            is_list = new.attributes[name].kind in (AttributeProto.INTS, AttributeProto.FLOATS)
            settings[name] = x.ravel().tolist() if is_list else x.ravel()[0].item()
        elif name in names and not old.input(slot).variadic:
            arrays[names.index(name)] = x
        elif slot == 0 or len(names) == len(old.inputs):
            arrays[slot] = x
    moved = replace(call, opset=opset, settings=settings, operands=(), sources=call.sources[:1])
    moved = moved.with_operands(arrays)
    return replace(moved, sources=call.sources) if len(names) == len(old.inputs) else moved


def with_type(call: Call, variable: str, dtype: gw.DataType, d: random.Random) -> Call | None:
    """Other operands of the same type may change with those of that type variable."""
    signature = call.operator.signature
    slots = [slot for slot in call.given if signature.input(slot).variable == variable]
    if not slots:
        name = next((name for name in _TYPE_SETTINGS if name in signature.attributes), None)
        if signature.outputs[0].variable != variable:
            return None
        if call.op_type == "ConstantOfShape":
            return call.with_settings(value=numpy_helper.from_array(np.ones(1, dtype.numpy)))
        fitted = (
            {0: _held(call.operands[0], dtype.numpy, call.operands[0].dtype)}
            if name == "to"
            else {}
        )
        return name and call.with_settings(**{name: int(dtype)}).with_operands(fitted)
    if d.random() < 0.5:
        alike = (s for s, x in call.given.items() if x.dtype == call.operands[slots[0]].dtype)
        slots = [slot for slot in alike if dtype in signature.input(slot).dtypes]
    return call.with_operands({s: _held(call.operands[s], dtype.numpy, dtype.numpy) for s in slots})


def _held(x: np.ndarray, holder: np.dtype, dtype: np.dtype) -> np.ndarray:
    """Numbers that `holder` holds, and whose sums and products stay small, as a `dtype`."""
    if x.dtype.kind == "O":
        x = np.arange(x.size).reshape(x.shape)
    x = np.nan_to_num(x.astype(np.float64) if x.dtype.kind not in "iu" else x, posinf=9, neginf=-9)
    if "float" not in holder.name or holder.itemsize == 1:
        whole = np.round(x * 2).astype(np.int64) if x.dtype.kind == "f" and (x % 1).any() else x
        whole = np.asarray(whole)
        fits = np.array_equal(np.asarray(whole.astype(holder), np.float64), whole)
        x = whole if fits else abs(whole) % (2 if holder.kind in "bV" else 5)
    x = np.asarray(x)
    return x.astype(str).astype(object) if dtype.kind == "O" else x.astype(dtype)


def with_source(call: Call, slot: int, source: str, d: random.Random) -> Call | None:
    if slot not in call.given or (source == "folded" and not call.operands[slot].size):
        return None
    sources = tuple(source if at == slot else old for at, old in enumerate(call.sources))
    return made if (made := replace(call, sources=sources)).feeds else None


def with_weights(call: Call, d: random.Random | None = None) -> Call:
    return replace(call, sources=("fed", *["constant"] * len(call.sources))[: len(call.sources)])


def with_symbols(call: Call, symbols: str, d: random.Random) -> Call:
    return replace(call, symbols=symbols)


def with_values(call: Call, d: random.Random) -> Call:
    """onnx's cases often have weights that are all alike, which hide a wrong order."""
    rng, changed = np.random.default_rng(d.getrandbits(32)), {}
    for slot, x in call.data.items():
        if x.dtype.kind == "f" and x.size > 1:
            is_signed = (x < 0).any() or d.random() < 0.7
            changed[slot] = rng.uniform(-2 if is_signed else 0.1, 2 if is_signed else 0.9, x.shape)
        elif x.dtype.kind in "iub" and x.size > 1:
            low = -5 if x.dtype.kind == "i" and d.random() < 0.7 else 0
            changed[slot] = rng.integers(low, 2 if x.dtype.kind == "b" else 6, x.shape)
    return call.with_operands({s: x.astype(call.operands[s].dtype) for s, x in changed.items()})


def with_setting(call: Call, name: str, d: random.Random, choice: Any = None) -> Call | None:
    spec = (call.operator.signature.attributes or {}).get(name)
    if spec is None or name in _TYPE_SETTINGS:
        return None
    old, rank = call.settings.get(name, spec.default), _rank(call)
    if name == "equation":
        return _with_equation(call, d)
    if choice is None and d.random() < 0.2:
        default = list(spec.default) if isinstance(spec.default, tuple) else spec.default
        return call.with_settings(**{name: None if name in call.settings else default})
    choices = enumerated(call.operator.signature).get(name)
    if name == "activations":
        usual = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"]}.get(
            call.op_type, ["Sigmoid", "Tanh", "Tanh"]
        )
        others = d.choices(["Relu", "Tanh", "Sigmoid"], k=len(usual))
        new = d.choice([usual, others]) * len(call.operands[1])
    elif choices or choice is not None:
        new = d.choice(choices) if choice is None else choice
    elif spec.kind == AttributeProto.INT:
        new = d.randint(-rank, rank) if "axis" in name else d.choice([0, 1, 0, 1, 2, 3, 4, -1])
    elif spec.kind == AttributeProto.FLOAT:
        new = d.choice([0.0, 0.3, 0.7, 1.0, 2.0, 3.0, -1.5])
    elif spec.kind in (AttributeProto.INTS, AttributeProto.FLOATS):
        new = _other_list(call, name, old, d)
    else:
        return None
    call = call.with_settings(**{name: new})
    if name == "auto_pad" and new not in ("NOTSET", ""):
        return call.with_settings(pads=None)
    return _refitted(call, name, old)


def _refitted(call: Call, name: str, old: Any) -> Call:
    """With the weights that a new setting asks for."""
    new, given = call.settings.get(name), call.given
    if name == "pads":
        return call.with_settings(auto_pad=None)
    if name == "kernel_shape" and "Conv" in call.op_type and new:
        slot = 3 if call.op_type == "QLinearConv" else 1
        return call.with_operands({slot: _filled(given[slot], (*given[slot].shape[:2], *new))})
    if name == "group" and new > 0 and call.op_type in ("Conv", "ConvTranspose", "ConvInteger"):
        x, w = given[0], given[1]
        each = w.shape[1] if call.op_type != "ConvTranspose" else max(x.shape[1] // old, 1)
        count = new * max(len(w) // old, 1)
        arrays = {0: _filled(x, (len(x), each * new, *x.shape[2:]))}
        arrays[1] = _filled(w, (count, *w.shape[1:]))
        if 2 in given and call.op_type != "ConvInteger":
            arrays[2] = _filled(given[2], [count if call.op_type == "Conv" else w.shape[1] * new])
        return call.with_operands(arrays)
    if name == "direction" and call.op_type in ("RNN", "GRU", "LSTM"):
        count, axis = 1 + (new == "bidirectional"), call.settings.get("layout", 0)
        axes = {slot: axis * (slot in (5, 6)) for slot in given if slot not in (0, 4)}
        shapes = {
            s: (*given[s].shape[:a], count, *given[s].shape[a + 1 :]) for s, a in axes.items()
        }
        arrays = {slot: _filled(given[slot], shape) for slot, shape in shapes.items()}
        return call.with_operands(arrays).with_settings(activations=None)
    if name in ("transA", "transB") and bool(new) != bool(old):
        slot = int(name == "transB")
        return call.with_operands({slot: given[slot].T})
    return call


def _with_equation(call: Call, d: random.Random) -> Call:
    equation = d.choice(_EQUATIONS.split())
    sizes = {label: d.choice([1, 2, 3, 3, 4]) for label in sorted(set(equation))}
    terms = equation.replace("...", ".").partition("->")[0].split(",")
    arrays = {
        s: _filled(call.operands[0], [sizes[x] for x in term]) for s, term in enumerate(terms)
    }
    call = replace(call, operands=(), sources=("fed",) * len(terms))
    return call.with_operands(arrays).with_settings(equation=equation)


def _other_list(call: Call, name: str, old: Any, d: random.Random) -> list | None:
    rank = _rank(call)
    if name == "perm":
        return d.sample(range(rank), rank)
    if name == "axes":
        rank += 2 * (call.op_type == "Unsqueeze")
        count = len(old) if old and d.random() < 0.5 else d.randint(0, rank)
        axes = d.sample(range(rank), min(count, rank))
        axes = sorted(axes) if d.random() < 0.7 else axes
        return [axis - rank * (d.random() < 0.25) for axis in axes]
    if name in _WINDOWS and call.op_type != "Pad":
        count, low = max(rank - 2, 0), int(name not in ("pads", "output_padding"))
        items = d.choice(
            [[d.randint(low, low + 2)] * count, d.choices(range(low, low + 3), k=count)]
        )
        ends = d.choice([items, d.choices(range(3), k=count)])
        return items + ends * (name == "pads")
    if not old:
        return [d.choice([0.3, 0.7])] * 2 if name.startswith("activation_") else None
    items = list(old)
    for at in d.sample(range(len(items)), d.choice([1, 1, min(2, len(items)), len(items)])):
        near = [0, 1, 2, 3, -1, -2, items[at] + 1, items[at] - 1, items[at] * 2]
        near += [0.5, 1.5, 0.7] if isinstance(items[at], float) else [items[at] - _size(call, d)]
        near += [2**63 - 1, 1 - 2**63] if name in ("starts", "ends") else []
        items[at] = type(items[at])(d.choice(near))
    return items


def with_operand(call: Call, slot: int, d: random.Random) -> Call | None:
    """Other numbers in one that is not data, or one that is left out or no longer so."""
    signature, x = call.operator.signature, call.given.get(slot)
    if slot >= len(signature.inputs) and not signature.inputs[-1].variadic:
        return None
    formal = signature.input(slot)
    if x is None:
        return call.with_operands({slot: _new_operand(call, slot, d)})
    if (formal.optional or formal.variadic) and d.random() < 0.35:
        return call.with_operands({slot: None})
    if x.dtype.kind not in "iuf" or not 0 < x.size <= 64 or (slot in call.data and x.size > 1):
        return None
    items = np.array(_other_list(call, formal.name, x.ravel().tolist(), d)).astype(x.dtype)
    return call.with_operands({slot: items.reshape(x.shape) if items.size == x.size else items})


def _new_operand(call: Call, slot: int, d: random.Random) -> np.ndarray | None:
    formal, given = call.operator.signature.input(slot), call.given
    if formal.variadic:
        return given[0][..., ::-1] if given[0].ndim else given[0]
    if formal.name in ("axes", "steps"):
        count = given[1].size if call.op_type == "Slice" else 1
        return np.arange(count) if formal.name == "axes" else np.ones(count, np.int64)
    alike = (
        x for s, x in given.items() if call.operator.signature.input(s).variable == formal.variable
    )
    dtype = next((x.dtype for x in alike), formal.dtypes[0].numpy if formal.dtypes else np.float32)
    if call.op_type in ("RNN", "GRU", "LSTM"):
        steps, batch = given[0].shape[:2]
        ways, gates, hidden = given[2].shape
        shapes = {3: (ways, 2 * gates), 4: (batch,), 7: (ways, 3 * hidden)}
        if slot == 4:
            return np.int32([d.choice([steps, d.randint(1, steps)]) for _ in range(batch)])
        return _filled(np.zeros(0, dtype), shapes.get(slot, (ways, batch, hidden)))
    other = d.choice([*given.values()])
    return _filled(
        np.zeros(0, dtype), d.choice([(), other.shape, other.shape[:1], other.shape[-1:]])
    )


def with_outputs(call: Call, d: random.Random) -> Call | None:
    formals = call.operator.signature.outputs
    if formals[-1].variadic:
        count = d.randint(1, 4)
        call = call.with_settings(num_outputs=count if "num_outputs" in call.settings else None)
        return replace(call, outputs=(True,) * count)
    outputs = [not formal.optional or d.random() < 0.6 for formal in formals]
    while outputs and not outputs[-1]:
        outputs.pop()
    return replace(call, outputs=tuple(outputs)) if outputs else None


def with_size(call: Call, d: random.Random, new: int | None = None) -> Call:
    """One size becomes another: wherever it is found, or on one axis of all operands or of one."""
    old, new = _size(call, d), d.choice([1, 1, 2, 3, 4, 5, 8, 17]) if new is None else new
    reach, axis = d.choice(["all", "all", "axis", "one"]), d.randrange(max(_rank(call), 1))
    chosen, changed = d.choice([*call.given]), {}
    for slot, x in call.given.items():
        is_list = call.operator.use(slot).role in (Role.SIZE, Role.BOUND)
        if is_list and reach == "all":
            changed[slot] = np.where(x == old, new, x).astype(x.dtype)
        elif not is_list and (reach != "one" or slot == chosen):
            hit = [size == old if reach == "all" else at == axis for at, size in enumerate(x.shape)]
            changed[slot] = _reshaped(call, slot, np.where(hit, new, x.shape).astype(int))
    sizes = {k: new for k, v in call.settings.items() if k.endswith("_size") and v == old}
    return call.with_operands(changed).with_settings(**sizes)


def with_broadcast(call: Call, d: random.Random) -> Call:
    slot = d.choice([*call.given])
    shape, first = call.operands[slot].shape, call.operands[min(call.given)].shape
    ones = [1 if d.random() < 0.5 else size for size in d.choice([shape, first])]
    other = d.choice([ones, ones[1:], shape[1:], shape[-1:], (), (1,), (1, *shape), (2, *shape)])
    return call.with_operands({slot: _reshaped(call, slot, other)})


def with_rank(call: Call, rank: int, d: random.Random) -> Call | None:
    """The operands of the first's rank gain or lose axes, and so do the lists that go by axis."""
    for _ in range(6):
        if (old := _rank(call)) == rank:
            return call
        is_spatial = any(name in call.operator.signature.attributes for name in _SPATIAL)
        at_end, grows = is_spatial or d.random() < 0.5, rank > old
        size = d.choice([3, 4]) if is_spatial else d.choice([1, 2, 2, 3])

        def edited(items, item, at_end=at_end, grows=grows):
            if grows:
                return [*items, item] if at_end else [item, *items]
            return list(items[:-1] if at_end else items[1:])

        def relisted(name, items, old=old, size=size, rank=rank):
            if name == "perm":
                return None
            if name == "pads" and items:
                half = len(items) // 2
                return edited(items[:half], 0) + edited(items[half:], 0)
            is_by_axis = name in _SPATIAL or (len(items) == old and name not in ("axes", "steps"))
            item = (
                size
                if name in ("shape", "sizes", "kernel_shape")
                else int(name != "output_padding")
            )
            return edited(items, type(items[0])(item)) if is_by_axis and items else items

        changed = {}
        for slot, x in call.given.items():
            role, name = call.operator.use(slot).role, call.operator.signature.input(slot).name
            if x.ndim == 1 and role in (Role.SIZE, Role.BOUND, Role.AXES):
                items = x.tolist() if call.op_type == "Slice" else relisted(name, x.tolist())
                changed[slot] = np.array(items, x.dtype)
            elif slot == min(call.given) or (x.ndim == old and (old > 1 or d.random() < 0.7)):
                changed[slot] = _reshaped(call, slot, edited(x.shape, size))
        lists = {k: relisted(k, v) for k, v in call.settings.items() if isinstance(v, list)}
        call = call.with_operands(changed).with_settings(**lists)
        if "axis" in call.settings and not -_rank(call) <= call.settings["axis"] < _rank(call):
            call = call.with_settings(axis=d.choice([0, -1]))
    return call


def _rank(call: Call) -> int:
    return next((x.ndim for x in call.given.values()), 0)


def _size(call: Call, d: random.Random) -> int:
    return d.choice([size for x in call.given.values() for size in x.shape] or [1])


def _reshaped(call: Call, slot: int, shape) -> np.ndarray:
    x = call.operands[slot]
    if tuple(shape) == x.shape or np.prod(shape) > LARGEST:
        return x
    return _filled(x, shape) if slot in call.data else np.resize(x, shape)


def _filled(like: np.ndarray, shape) -> np.ndarray:
    """Floats that differ, within the range of those given."""
    if like.size and like.dtype.kind != "f":
        return np.resize(like, shape)
    finite = like[np.isfinite(like)]
    low, high = (finite.min(), finite.max()) if len(set(finite.tolist())) > 1 else (0.1, 1.9)
    return np.asarray(np.random.default_rng(len(shape)).uniform(low, high, shape)).astype(
        like.dtype
    )
