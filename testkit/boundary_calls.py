"""Known calls, taken to a version of their operator and pushed to what its schema allows."""

# ruff: noqa: E501  (a case to a line)
import random
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache

import ml_dtypes
import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

from graphwright._eager.ops.versions import as_attribute
from graphwright._inference.choices import choices_of
from graphwright._inference.descriptions import DESCRIPTIONS, UNDESCRIBED, Role, Trait
from graphwright._inference.operators import operator_at
from graphwright._ir import DataType
from graphwright._passes.lowering.expansions.experimental import EXPERIMENTAL
from graphwright._passes.lowering.validation import _FLAGS
from graphwright._passes.lowering.versions import version_at
from graphwright._schemas import MICROSOFT, runtime_signature
from testkit.described_calls import node_cases
from testkit.node_runs import is_native, type_of
from testkit.random_calls import LARGEST, ODD_CALLS, as_node, data, other_values, whole

X, IMAGE = data(2, 3, 4), data(2, 2, 5, 4)
SPARSE = helper.make_sparse_tensor(numpy_helper.from_array(data(2)), numpy_helper.from_array(whole(1, 4)), [2, 3])  # fmt: skip
BODY = onnx.parser.parse_graph("g (float[2] s, float[2] r) => (float[2] t, float[2] u) { t = Add(s, r) u = Identity(t) }")  # fmt: skip
TURN = onnx.parser.parse_graph("g (int64 i, bool c, float[2] s) => (bool d, float[2] t, float[2] u) { d = Identity(c) t = Add(s, s) u = Identity(t) }")  # fmt: skip
# What no other case has: operator, opset, operands, attributes.
MORE = [
    ("Affine", 8, [X], {"alpha": 2.0, "beta": 0.5}),
    ("Crop", 8, [IMAGE], {"border": [1, 2, 0, 1], "scale": [2, 2]}),
    ("DynamicSlice", 8, [X, whole(0, 1), whole(1, 2), whole(0, 2)], {}),
    ("ImageScaler", 8, [IMAGE], {"scale": 0.5, "bias": [1.0, 2.0]}),
    ("ParametricSoftplus", 8, [X], {"alpha": 2.0, "beta": 0.5}),
    ("ScaledTanh", 8, [X], {"alpha": 2.0, "beta": 0.5}),
    *(("Constant", 13, [], given) for given in ({"value_ints": [1, 2]}, {"value_float": 0.5}, {"value_strings": ["a"]}, {"sparse_value": SPARSE})),
    *(("Resize", 13, [data(1, 1, 2, size), None, None, whole(1, 1, 2, length)], {}) for size, length in ((6, 9), (20, 6), (7, 21), (10, 15), (26, 11))),
    *(("Resize", 13, [data(2, rows, 14, 14), None, None, whole(2, rows, 19, 19)], {}) for rows in range(1, 9)),  # a tie that float32 misses
    *(("Resize", 13, [IMAGE, None, np.float32([1, 1, *scales])], {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}) for scales in ((2, 3), (1.5, 1), (0.6, 1.7), (1.1, 0.3))),
    *(("Range", 11, [*map(np.float32, bounds)], {}) for bounds in ((0.1, 1.1, 0.1), (1, -0.2, -0.3), (3, 3, 1))),
    *(("Range", 11, [*map(np.int64, bounds)], {}) for bounds in ((2**60 + 1, 2**60 + 4, 1), (4 - 2**63, 2**63 - 4, 2**62 + 9))),
    ("GroupNormalization", 18, [data(2, 4, 3), data(2), data(2) + 1], {"num_groups": 2}),
    ("Tile", 13, [X, whole(1, 3, 1)], {}),
    ("Add", 13, [X, data(3, 1)], {}),
    ("Pad", 10, [X], {"pads": [0, 1, 2, 0, 0, 1], "value": 0.5}),
    ("Compress", 9, [X, np.array([True, False])], {"axis": 1}),
    ("ReduceMax", 20, [X > 0, whole(1)], {}),
    ("ReduceMin", 20, [X > 0, whole(1)], {}),
    ("ReduceMean", 13, [data(40, 40)], {}),
    *(("Loop", 11, [np.int64(count), np.array(True), data(2)], {"body": TURN}) for count in (0, 3)),
    ("Scan", 11, [data(2), data(2, 3)], {"body": BODY, "num_scan_inputs": 1, "scan_input_axes": [-1]}),
]  # fmt: skip

BYTES, GRID, COLUMNS = IMAGE.astype(np.uint8), [np.float32(0.1), np.uint8(9)], [np.float32([0.1, 0.2, 0.01]), np.uint8([1, 0, 99])]  # fmt: skip
OWN = [
    *(("Attention", [data(2, 3, 4) / 4, data(4, 12) / 4, data(12), np.int32([[0, 1, 1], [0, 0, 1]])], {"num_heads": heads, "unidirectional": 1, "mask_filter_value": float(np.finfo(np.float32).min)}) for heads in (1, 2)),
    *(("QGemm", [BYTES[0, 0], *GRID, data(*shape, dtype=np.uint8), *COLUMNS, data(3, dtype=np.int32) * 99, *last], {"alpha": 0.5, "transB": flag}) for flag, shape in enumerate([(4, 3), (3, 4)]) for last in ([], GRID)),
    ("QLinearConv", [BYTES, *GRID, data(3, 2, 2, 2, dtype=np.uint8), COLUMNS[0], GRID[1], *GRID, data(3, dtype=np.int32) * 99], {"pads": [1, 0, 0, 1]}),
    ("QLinearAveragePool", [BYTES, *GRID, *GRID], {"kernel_shape": [3, 2], "strides": [2, 2], "pads": [1, 1, 1, 0], "ceil_mode": 1, "count_include_pad": 1, "auto_pad": "NOTSET"}),
    ("QLinearGlobalAveragePool", [BYTES, *GRID, *GRID], {}),
]  # fmt: skip


@dataclass(frozen=True)
class Call:
    domain: str
    op_type: str
    opset: int
    operands: list  # None where one is left out
    attributes: dict
    outputs: list  # whether each is asked for
    types: dict = field(default_factory=dict)  # of the operands that are no tensors, by slot

    @property
    def signature(self):
        standard = not self.domain and version_at(self.op_type, self.opset)
        return standard or EXPERIMENTAL.get(self.op_type) or runtime_signature(self.domain, self.op_type)  # fmt: skip

    @property
    def description(self):
        operator_at(self.domain, "Gelu", 20)  # which loads the descriptions
        return DESCRIPTIONS.get((self.domain, self.op_type), UNDESCRIBED)

    def has(self, traits):
        return bool(self.description.traits & traits)

    def role(self, slot):
        name = self.signature.input(slot).name
        if name in self.description.roles:
            return self.description.roles[name].role
        if not self.domain:
            return Role.DATA
        dtype = self.operands[slot].dtype  # onnxruntime's later operands have no names here
        if dtype.kind == "i" and dtype.itemsize > 2:
            return Role.SETTING
        return Role.SCALE if self.is_quantized and dtype.kind == "f" else Role.DATA

    @property
    def is_quantized(self):
        return self.op_type.startswith(("QLinear", "QGemm", "QEmbed"))

    @property
    def tensors(self):
        return {s: x for s, x in enumerate(self.operands) if x is not None and s not in self.types}

    def with_operands(self, changes):
        return replace(self, operands=[changes.get(s, x) for s, x in enumerate(self.operands)])

    def model(self, constants=(), symbolic=False):
        """With its feeds. Sizes that are equal get one symbol."""
        inputs = ["" if x is None else f"x{slot}" for slot, x in enumerate(self.operands)]
        outputs = [f"y{slot}" * is_given for slot, is_given in enumerate(self.outputs)]
        node = helper.make_node(self.op_type, _trimmed(inputs), _trimmed(outputs), domain=self.domain)  # fmt: skip
        for name, setting in self.attributes.items():
            kind = AttributeProto.INTS if setting == [] else None
            node.attribute.append(helper.make_attribute(name, setting, attr_type=kind))
        graph, feeds = helper.make_graph([node], "g", [], []), {}
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs if name)
        for slot, (name, x) in enumerate(zip(inputs, self.operands, strict=True)):
            if name and slot in constants:
                graph.initializer.append(numpy_helper.from_array(x, name))
            elif name:
                feeds[name] = x
                is_open = (
                    symbolic
                    and "body" not in self.attributes
                    and self.role(slot) in (Role.DATA, Role.INDEX, Role.MASK)
                )
                shape = [] if slot in self.types else [f"d{n}" if is_open else n for n in x.shape]
                type_ = self.types.get(slot) or helper.make_tensor_type_proto(type_of(x).tensor_type.elem_type, shape)  # fmt: skip
                graph.input.add(name=name, type=type_)
        opsets = [helper.make_opsetid(d, 1 if d else self.opset) for d in sorted({"", self.domain})]
        return helper.make_model(graph, opset_imports=opsets, ir_version=13), feeds


def _trimmed(names):
    return names if not names or names[-1] else _trimmed(names[:-1])


def _settings(node):
    found = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {name: x.decode() if isinstance(x, bytes) else x for name, x in found.items()}


@cache
def known_calls():
    """By domain and operator."""
    calls = [Call("", name, opset, [x if x is None else np.asarray(x) for x in operands], settings, [True] * (1 + (name in ("Loop", "Scan")))) for name, opset, operands, settings in MORE]  # fmt: skip
    for name, arrays, settings in ODD_CALLS:
        node = as_node(name, arrays, settings)
        calls.append(Call("", name, 21, [*map(np.asarray, arrays)], _settings(node), [True] * len(node.output)))  # fmt: skip
    for name, operands, settings in OWN:
        calls.append(Call(MICROSOFT, name, 13, [*map(np.asarray, operands)], settings, [True]))
    for case in node_cases():
        (node,), inputs = case.model.graph.node, case.model.graph.input
        opset = next((each.version for each in case.model.opset_import if not each.domain), 1)
        operands = [case.operands.get(slot) for slot in range(len(node.input))]
        types = {int(v.name[1:]): v.type for v in inputs if not v.type.HasField("tensor_type")}
        calls.append(Call(node.domain, node.op_type, opset, operands, _settings(node), [*map(bool, node.output)], types))  # fmt: skip
    found = defaultdict(list)
    for call in calls:
        if sum(x.size for x in call.tensors.values()) <= 2 * LARGEST:
            found[call.domain, call.op_type].append(call)
    return found


def spelt_at(call, opset):
    """Operands and attributes keep their names, and what that version lacks is left out."""
    old, moved = call.signature, replace(call, opset=opset)
    if (new := moved.signature) is old:
        return moved
    names = [as_attribute(old.input(slot).name) for slot in range(len(call.operands))]
    named, operands = dict(zip(names, call.operands, strict=True)) | call.attributes, []
    known = {as_attribute(formal.name) for formal in new.inputs} | set(new.attributes)
    for slot, formal in enumerate(new.inputs):
        if formal.variadic:
            operands += call.operands[slot:]
        elif (name := as_attribute(formal.name)) in call.attributes:
            operands.append(np.asarray(named[name], "i8" if DataType.DT_INT64 in formal.dtypes else "f4"))  # fmt: skip
        else:
            is_renamed = slot < len(names) and names[slot] not in known
            x = named.get(name, call.operands[slot] if is_renamed else None)
            operands.append(np.zeros(0, np.float32) if x is None and not formal.optional else x)
    attributes = {}
    for name, spec in new.attributes.items():
        if isinstance(setting := named.get(name), np.ndarray):
            is_list = spec.kind in (AttributeProto.INTS, AttributeProto.FLOATS)
            numbers = setting.astype(float if spec.kind in (AttributeProto.FLOAT, AttributeProto.FLOATS) else int).ravel().tolist()  # fmt: skip
            setting = numbers if is_list else numbers[0]
        if setting is not None:
            attributes[name] = setting
    outputs = call.outputs[: None if new.outputs[-1].variadic else len(new.outputs)]
    return replace(moved, operands=operands, attributes=attributes, outputs=outputs)


class Dice(random.Random):
    def __init__(self, subject, index):
        super().__init__(f"{subject} {index}")
        self.subject, self.index = subject, index
        self.numpy = np.random.default_rng(self.getrandbits(32))

    def in_turn(self, key, options):
        """Over the cases of one subject, each option comes once before any comes again."""
        turn, place = divmod(self.index, len(options))
        return random.Random(f"{self.subject} {key} {turn}").sample(list(options), len(options))[place]  # fmt: skip

    def chance(self, share):
        return self.random() < share


def is_float(dtype):
    return "float" in dtype.name


def other_types(d, call):
    """Each variable takes each type in turn, and float32 or its own as often as all others."""
    changes = {}
    for slot, x in call.tensors.items():
        formal = call.signature.input(slot)
        if call.signature.schema is None and call.op_type not in EXPERIMENTAL:
            kinds = {
                "float32": ["float32", "float32", "float16"][: 3 - call.is_quantized],
                "uint8": ["uint8", "int8"],
            }
            dtype = d.in_turn(x.dtype.name, kinds.get(x.dtype.name, [x.dtype]))
        elif formal.variable and x.dtype.kind != "O":
            allowed = [t.numpy for t in formal.dtypes if t.numpy.kind not in "cOT"]
            dtype = d.in_turn(formal.variable, [*allowed, *[None] * (len(allowed) // 2)] or [None])
        else:
            continue
        changes[slot] = x if dtype is None else x.astype(dtype if is_native(np.dtype(dtype)) else "f4").astype(dtype)  # fmt: skip
    return call.with_operands(changes)


def other_shapes(d, call):
    """One size becomes another, which may be 0, in the shapes and in the lists of sizes."""
    shaped = {s: x for s, x in call.tensors.items() if call.role(s) not in (Role.SIZE, Role.BOUND, Role.AXES)}  # fmt: skip
    old = d.choice([size for x in shaped.values() for size in x.shape] or [0])
    new = d.choice([0, 0, 1, 1, 2, 3, 7])
    changes = {
        s: np.resize(x, [new if n == old else n for n in x.shape]) for s, x in shaped.items()
    }
    for slot, x in call.tensors.items():
        if call.role(slot) in (Role.SIZE, Role.BOUND) and x.dtype.kind == "i":
            changes[slot] = np.where(x == old, new, x).astype(x.dtype)
    return call.with_operands(changes)


def extremes(call, dtype):
    """A sum that overflows has no one value, so for a sum they stop short of that."""
    if not is_float(dtype):
        limits = ml_dtypes.iinfo(dtype)
        return [limits.min, limits.max, limits.min + 1, limits.max - 1, limits.max // 2 + 1, 0, 1, max(limits.min, -1)]  # fmt: skip
    limits, is_each = ml_dtypes.finfo(dtype), call.has(Trait.ELEMENTWISE | Trait.MOVES | Trait.COMPARES)  # fmt: skip
    most, least = float(limits.max), float(limits.tiny)
    if not is_each and most > 1e9:
        most, least = 1e9, 1e-9
    sizes = [0.0, least, 1e-4, 1, 20, 100, 1000, most]
    sizes += [np.inf] * (is_each or (call.has(Trait.REDUCTION) and "Norm" not in call.op_type))
    return [*sizes, *(-size for size in sizes), *[np.nan] * call.has(Trait.ELEMENTWISE)]


def boundary_values(d, call, x):
    dtype, shape, rng = x.dtype, x.shape, d.numpy
    if dtype.kind == "b":
        return other_values(d, dtype, shape)
    plain = dtype if is_native(dtype) else np.dtype(np.float32)
    edges = np.array(extremes(call, dtype), plain)
    ties = rng.integers(-6 * (edges.min() < 0), 7, shape) / (2 if is_float(dtype) else 1)
    spread = rng.normal(size=shape) if is_float(dtype) else other_values(d, plain, shape) if plain == dtype else ties  # fmt: skip
    edges = edges if d.chance(0.5) else edges[np.isfinite(edges)]
    options = [rng.choice(edges, shape), rng.choice(rng.choice(edges, 2), shape), ties, spread]
    return np.asarray(d.choice(options)).astype(dtype)


def masked(d, x):
    """Some rows of a mask hide every key."""
    if x.dtype.kind == "i" and x.ndim == 1:  # lengths
        return d.numpy.integers(0, x.max(initial=0) + 1, x.shape).astype(x.dtype)
    is_seen = (d.numpy.random(x.shape) < 0.6) & (d.numpy.random((*x.shape[:-1], 1)[: x.ndim]) < 0.7)
    if not is_float(x.dtype):
        return np.asarray(is_seen).astype(x.dtype)
    low = d.choice([-np.inf, float(ml_dtypes.finfo(x.dtype).min), -1e4])
    return np.where(is_seen, 0, low).astype(x.dtype)


def other_operand(d, call, slot, x):
    role, rng, rank = call.role(slot), d.numpy, np.ndim(call.tensors.get(0, 0))
    if x.dtype.kind in "OU":
        return x
    if role is Role.SCALE and (
        "scale" in call.signature.input(slot).name or (call.domain and is_float(x.dtype))
    ):
        return rng.choice([0.5, 0.25, 2, 0.1, 0.003, 1 / 256], x.shape).astype(x.dtype)
    if role in (Role.DATA, Role.LIMIT, Role.CONDITION, Role.SCALE):
        return boundary_values(d, call, x)
    if role in (Role.MASK, Role.LENGTH):
        return masked(d, x)
    if x.dtype.kind != "i" or d.chance(0.5):
        return x
    if role is Role.AXES:
        return x[:0] if x.ndim and d.chance(0.3) else x + rank * np.where(x < 0, 1, -1).astype(x.dtype)  # fmt: skip
    if role is Role.INDEX:
        return d.choice([-1 - x, x * 0])
    if "Slice" in call.op_type or call.op_type == "Trilu":
        return rng.choice(np.array([*extremes(call, x.dtype), 2, -2, 3, -3], x.dtype), x.shape)
    if call.op_type == "Range":
        return x + d.choice([0, 0, -3, 2])
    return x if call.domain else x + rng.integers(-1, 2, x.shape).astype(x.dtype)


FLAGS = _FLAGS | {"count_include_pad", "do_rotary", "linear_before_reset", "rotary_interleaved", "saturate", "spatial", "storage_order", "transA", "transB", "unidirectional"}  # fmt: skip
SETTINGS = {
    "epsilon": [1e-12, 1e-5, 0.5],
    "mask_filter_value": [-1e4, -2.0, float(np.finfo(np.float32).min)],
    "p": [1, 2, 3],
    "softcap": [0.0, 0.5, 30.0],
    "ratio": [0.0, 0.5],
    "k": [-2, 0, 1, 9],
    **{name: [1, 3, 6, 7, 9, 10, 11] for name in ("to", "dtype", "output_datatype")},
    **{name: [-1, 0, 1, 3] for name in ("left_window_size", "right_window_size")},
}
# onnxruntime's own schemas are not ours to read, so these are varied beside those that a call has.
OWN_ATTRIBUTES = {"Attention": "mask_filter_value unidirectional", "MultiHeadAttention": "mask_filter_value unidirectional"}  # fmt: skip


def options_for(call, name, spec):
    signature, rank = call.signature, np.ndim(call.tensors.get(0, 0))
    if choices := choices_of(call.op_type, signature.since).get(name):
        return [] if name == "activations" else [x for x in choices if x or "precision" not in name]
    if name in FLAGS:
        return [0, 1]
    if name in SETTINGS:
        return SETTINGS[name]
    if name == "axis":
        return list(range(-rank * (call.opset >= 11), rank))
    if name in ("strides", "dilations", "pads") and "Pool" in call.op_type:
        count, first = (rank - 2) * (1 + (name == "pads")), int(name != "pads")
        return [[first + a * (i % 2) + b for i in range(count)] for a in (0, 1) for b in (0, 1)]
    is_float_ = isinstance(call.attributes.get(name), float) or (spec and spec.kind == AttributeProto.FLOAT)  # fmt: skip
    return [0.0, 0.5, 2.0, -1.5] if is_float_ and not call.has(Trait.RANDOM) else []


def other_attributes(d, call):
    specs, settings = call.signature.attributes, dict(call.attributes)
    names = {*settings, *OWN_ATTRIBUTES.get(call.op_type, "").split()} if call.signature.is_partial else specs  # fmt: skip
    for name in sorted(names):
        if name in ("consumed_inputs", "seed", "value_float"):
            continue
        if (options := options_for(call, name, specs.get(name))) and d.chance(max(0.3, 1 / len(names)) * 0.8):  # fmt: skip
            settings[name] = d.in_turn(name, options)
        elif d.chance(0.1) and not (name in specs and specs[name].required):
            settings.pop(name, None)
    if settings.get("auto_pad", "NOTSET") != "NOTSET":  # the two may not be given together
        settings.pop("pads", None)
    return replace(call, attributes=settings)


def with_omissions(d, call):
    if call.op_type in ("Loop", "QLinearConcat"):  # one might never end, and the other crashes
        return call
    optional = [s for s in call.tensors if call.signature.input(s).optional and d.chance(0.15)]
    outputs = [is_given and not (slot and call.signature.output(slot).optional and d.chance(0.2)) for slot, is_given in enumerate(call.outputs)]  # fmt: skip
    return replace(call.with_operands(dict.fromkeys(optional)), outputs=outputs)


def boundary_call(d, domain, op_type, opset):
    """It may well be invalid."""
    with np.errstate(all="ignore"):
        call = spelt_at(d.in_turn("call", known_calls()[domain, op_type]), opset)
        call = other_attributes(d, with_omissions(d, call))
        call = other_types(
            d, other_shapes(d, call) if d.chance(0.35) and "body" not in call.attributes else call
        )
        changes = {s: np.asarray(other_operand(d, call, s, x)) for s, x in call.tensors.items() if d.chance(0.6 if s else 0.9)}  # fmt: skip
        return call.with_operands(changes)


def as_of_old(call, opset):
    """The same call of opset 7 in an earlier one's words, or None. No runtime reads those."""
    old, x = spelt_at(call, opset), call.operands[0] if call.operands else None
    words, given, ours = old.signature.attributes, call.attributes, dict(old.attributes)
    kept = {*ours, *(as_attribute(formal.name) for formal in old.signature.inputs)}
    lost = {name for name in given.keys() - kept if given[name] != call.signature.attributes[name].default}  # fmt: skip
    for name in sorted(words.keys() & call.signature.attributes.keys() - given.keys()):
        if (default := call.signature.attributes[name].default) not in (None, words[name].default):
            ours[name] = default
    if "broadcast" in words:
        ours["broadcast"] = 1
    if "broadcast" in words and "axis" in words:
        if np.broadcast_shapes(x.shape, (b := call.operands[1]).shape) != x.shape:
            return None
        shape, start = list(b.shape), x.ndim - b.ndim
        while shape[-1:] == [1]:
            shape.pop()
        old, ours["axis"] = old.with_operands({1: b.reshape(shape)}), start % max(x.ndim, 1)
    if "consumed_inputs" in words:
        ours["consumed_inputs"] = [0] * len(old.operands)
    if "is_test" in words:
        ours["is_test"] = int(sum(call.outputs) == 1 or call.op_type == "Dropout")
    match call.op_type, old.signature.since:
        case "Cast", 1:
            ours["to"] = onnx.TensorProto.DataType.Name(given["to"])
        case "Concat", 1 if given["axis"] == 1:
            del ours["axis"]
        case "GlobalLpPool" | "LpPool", 1:
            ours["p"] = float(given.get("p", 2))
        case "Pad", 1:
            ours["paddings"] = given[lost.discard("pads") or "pads"]
        case "PRelu", _ if (slope := call.operands[1]).size != 1:
            if slope.shape != (*x.shape[1:2], *[1] * (x.ndim - 2)):
                return None
            old = old.with_operands({1: slope.ravel()})
        case "Split", 1:
            old = replace(old, operands=[x], attributes=ours.setdefault("axis", 0) and ours)
        case "Tile", 1:
            if len(axes := np.flatnonzero(call.operands[1] != 1)) != 1:
                return None
            old = replace(old, operands=[x, *(np.array(n, x.dtype) for n in (call.operands[1][axes[0]], axes[0]))])  # fmt: skip
        case "Upsample", 1:
            *_, ours["height_scale"], ours["width_scale"] = given[
                lost.discard("scales") or "scales"
            ]
            ours["mode"] = given.get("mode", "nearest").replace("linear", "bilinear")
    return None if lost else replace(old, attributes=ours)


def constant_slots(d, call):
    """Mostly those that models have as constants. One operand is fed, or it would just fold."""
    shares = dict.fromkeys([Role.SIZE, Role.BOUND, Role.AXES, Role.LIMIT, Role.SETTING], 0.85)
    return [s for s in call.tensors if s and d.chance(shares.get(call.role(s), 0.4))]
