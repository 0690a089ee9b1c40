"""Seeded one-node models on constants: known calls at other opsets, types, values and settings."""

# ruff: noqa: E501  (a case to a line)
import random
from collections import defaultdict
from functools import cache

import numpy as np
import onnx
from onnx import helper

from graphwright._evaluate import has_kernel
from testkit.onnx_cases import tensor_cases
from testkit.support import NEWEST_RUNNABLE

NUMBERS = ["float", "double", "float16", "bool", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]  # fmt: skip
LARGEST = 2000  # elements


def data(*shape, dtype=np.float32):
    return np.asarray(np.random.default_rng(shape).integers(-4, 5, shape), dtype)


def whole(*numbers):
    return np.array(numbers, np.int64)


IMAGE = data(2, 4, 5, 6)
# What onnx's cases leave out: operator, inputs, attributes.
ODD_CALLS = [
    *(("Conv", [IMAGE, data(4, 2, 2, 3)], {"group": 2, "strides": [2, 3], "auto_pad": mode}) for mode in ("SAME_UPPER", "SAME_LOWER", "VALID")),
    ("Conv", [IMAGE, data(4, 1, 2, 2), data(4)], {"group": 4, "dilations": [2, 1], "pads": [0, 1, 2, 0]}),
    ("Conv", [IMAGE, data(1, 4, 1, 1), data(1)], {"strides": [3, 3], "auto_pad": "SAME_UPPER"}),
    ("ConvInteger", [IMAGE.astype(np.uint8), data(2, 4, 2, 2, dtype=np.uint8), np.uint8(3)], {"pads": [1, 0, 0, 1]}),
    *(("Pad", [IMAGE, pads], {"mode": mode}) for mode in ("constant", "edge", "reflect", "wrap") for pads in (whole(0, 0, -1, 2, 0, 0, 2, -2), whole(0, 1, 2, 0, 0, 0, 1, 3))),
    *((name, [data(3, 4, dtype=np.int32), whole(1)], {}) for name in ("ReduceMean", "ReduceL2", "ReduceProd", "ReduceLogSumExp")),
    *((name, [IMAGE, whole()], {"noop_with_empty_axes": 1}) for name in ("ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceLogSum", "ReduceLogSumExp")),
    ("ReduceMax", [np.full((2, 3), -np.inf, np.float32), whole(0)], {}),
    ("ReduceMin", [np.full((2, 3), np.inf, np.float32), whole(1)], {}),
    ("ReduceSum", [np.ones((4000, 2), np.float16), whole(0)], {}),
    ("ReduceMean", [np.full((4000, 2), 60, np.float16), whole(0)], {}),
    *(("TopK", [IMAGE.astype(dtype), whole(3)], {"axis": 1, "largest": largest}) for largest in (0, 1) for dtype in (np.float32, np.int64)),
    *(("Unique", [data(7, 2) // 3], {"sorted": order} | axis) for order in (0, 1) for axis in ({}, {"axis": 0}, {"axis": -1})),
    *(("Mod", [data(9, dtype=np.int64) + 2**60, whole(-7)], {"fmod": fmod}) for fmod in (0, 1)),
    *(("LpNormalization", [IMAGE], {"p": p, "axis": 1}) for p in (1, 2)),
    ("GlobalLpPool", [IMAGE], {"p": 3}),
    ("GlobalMaxPool", [data(2, 3, 4)], {}),
    ("GlobalMaxPool", [data(2, 3, 4, 2, 2)], {}),
    ("GlobalAveragePool", [data(2, 3, 4)], {}),
    ("PRelu", [data(3, 3, 3), data(3)], {}),
    ("PRelu", [data(2, 3, 3), data(3, 1)], {}),
    ("Mean", [data(3), data(2, 1), data(1)], {}),
    ("Gemm", [data(2, 3), data(3, 2), np.full(2, np.inf, np.float32)], {"beta": 0.0}),
    ("GatherND", [IMAGE, whole(-1, 0, 2, -3).reshape(2, 2, 1)], {"batch_dims": 1}),
    ("GatherElements", [data(3, 4), whole(-1, 0, 2, 1).reshape(2, 2)], {"axis": 1}),
    ("ScatterElements", [data(3, 4), whole(-1, 0, 2, 1).reshape(2, 2), data(2, 2)], {"axis": 1}),
    ("Compress", [data(3, 4), np.array([True, False])], {"axis": 1}),
    ("CumSum", [IMAGE, np.int64(-2)], {"exclusive": 1, "reverse": 1}),
    ("OneHot", [whole(-9, -1, 3, 9), np.int64(4), whole(2, 5)], {"axis": 0}),
    ("ReverseSequence", [data(3, 4), whole(0, 4, 2)], {"batch_axis": 0, "time_axis": 1}),
    ("Einsum", [data(2, 3), data(3, 4)], {"equation": "ca,ab"}),
    ("LayerNormalization", [IMAGE, data(5, 1), data(6)], {"axis": 2}),
    ("BatchNormalization", [data(3, 2), *[abs(data(2)) + 1] * 4], {"momentum": 0.5}),
    ("QuantizeLinear", [data(9) * 1e10, np.float32(2), np.int8(1)], {}),
    ("DynamicQuantizeLinear", [np.zeros(3, np.float32)], {}),
    ("Clip", [data(9), np.float32(2), np.float32(-2)], {}),
    ("Pow", [data(9, dtype=np.int64), np.float32(0.5)], {}),
    ("Pow", [abs(data(9, dtype=np.int64)) + 1, np.int64(-1)], {}),
    ("Softplus", [data(9) * 100], {}),
    ("Mish", [data(9) * 100], {}),
    ("Cast", [data(9, dtype=np.int64) * 100], {"to": np.int8}),
    ("Cast", [data(9) / 3], {"to": np.int32}),
    *(("AffineGrid", [data(2, 2, 3), whole(2, 1, *sizes)], {"align_corners": corners}) for corners in (0, 1) for sizes in ((1, 3), (4, 1), (7, 11))),
    *(("AffineGrid", [data(1, 3, 4), whole(1, 1, *sizes)], {"align_corners": corners}) for corners in (0, 1) for sizes in ((1, 3, 2), (3, 2, 49))),
    *(("DFT", [data(2, 6, parts), np.int64(length), np.int64(1)], {"inverse": inverse, "onesided": onesided}) for parts, inverse, onesided in ((1, 0, 0), (1, 0, 1), (2, 0, 0), (1, 1, 0), (2, 1, 0), (2, 1, 1)) for length in (4, 5, 6, 8, 11)),
    *(("TfIdfVectorizer", [abs(data(*shape, dtype=np.int64)) % 3], {"mode": mode, "min_gram_length": 1, "max_gram_length": 2, "max_skip_count": skip, "ngram_counts": [0, 2], "ngram_indexes": indexes, "pool_int64s": [0, 1, 1, 2, 0, 0], "weights": [0.5, 2.0, 3.0, 4.0]}) for shape in ([9], [2, 7]) for mode in ("TF", "IDF", "TFIDF") for skip, indexes in ((0, [0, 1, 2, 3]), (2, [3, 0, 2, 1]))),
    ("QLinearMatMul", [abs(data(5, 4)).astype(np.uint8), np.float32(0.5), np.uint8(1), abs(data(4, 6)).astype(np.uint8), np.float32(0.1), np.uint8(2), np.float32(0.1), np.uint8(101)], {}),
    ("QLinearConv", [abs(IMAGE).astype(np.uint8), np.float32(0.5), np.uint8(1), abs(data(2, 4, 2, 2)).astype(np.uint8), np.float32(0.1), np.uint8(2), np.float32(0.1), np.uint8(101)], {"pads": [1, 0, 0, 1]}),
    ("Unique", [np.array(["b", "é", "B", "b", ""], object)], {"sorted": 1}),
    ("Unique", [np.float32([0, -0.0, 1, -0.0])], {"sorted": 0}),
    ("Unique", [data(2, 7, 2) // 4], {"sorted": 0, "axis": 1}),
    *(("RegexFullMatch", [np.array(["café", "tea", "٣", "3", "a\n", "\x0b"], object)], {"pattern": pattern}) for pattern in (r"\w+", r"\d", r"\s", "[[:alpha:]]+", "a$\n", r"\pL+", "....")),
    *(("StringSplit", [np.array([" a  b ", "", "a\tb\u00a0c", "a,,b,"], object)], settings) for settings in ({}, {"maxsplit": 1}, {"delimiter": ","}, {"delimiter": ",", "maxsplit": 0}, {"delimiter": ""})),
    ("StringConcat", [np.array(["a\0", " é ", ""], object), np.array(["\0"], object)], {}),
    ("Equal", [np.array(["a\0", "a ", "a"], object), np.array(["a"], object)], {}),
    ("CumSum", [np.ones(3000, np.float16), np.int64(0)], {}),
    ("ScatterND", [data(4, 2), whole(1, 3, 1).reshape(3, 1), data(3, 2)], {}),
    ("MelWeightMatrix", [np.int64(10), np.int64(64), np.int64(16000), np.float32(20), np.float32(7600)], {}),
    ("QuantizeLinear", [np.arange(-40, 40, dtype=np.float32) * np.float32(0.05), np.float32(0.1), np.uint8(101)], {}),
    ("DynamicQuantizeLinear", [np.arange(-51, 52, dtype=np.float32) / 10], {}),
    ("Conv", [data(1, 2, 7), data(3, 2, 3)], {"dilations": [2], "strides": [2], "pads": [3, 0]}),
    ("ReduceL2", [np.int32([60_000, 80_000])], {}),
    ("ReduceMean", [np.int32([2**31 - 1] * 2)], {}),
    ("TopK", [data(2, 9), whole(4)], {"sorted": 0}),
    ("MatMulInteger", [np.full((2, 4), 255, np.uint8), np.full((4, 2), 127, np.int8)], {}),
    ("Det", [data(2, 4, 4)], {}),
    ("Slice", [data(5), whole(-9), whole(-9), whole(0), whole(-1)], {}),
    ("Slice", [data(5), whole(3), whole(2**63 - 1), whole(0), whole(-1)], {}),
    ("Range", [np.float32(0), np.float32(0.9), np.float32(0.3)], {}),
    ("Range", [np.float32(1), np.float32(1.3), np.float32(0.1)], {}),
]  # fmt: skip


def as_node(name, arrays, attributes):
    schema = onnx.defs.get_schema(name, 21)
    outputs = [f"y{i}" for i in range(4 if name == "Unique" else schema.min_output)]
    settings = {k: helper.np_dtype_to_tensor_dtype(np.dtype(v)) if k == "to" else v for k, v in attributes.items()}  # fmt: skip
    return helper.make_node(name, [f"x{i}" for i in range(len(arrays))], outputs, **settings)


@cache
def known_calls():
    """By operator that can fold: nodes, each with its operands by name."""
    calls = defaultdict(list)
    for case in tensor_cases():
        node, *others = case.model.graph.node
        is_small = sum(array.size for array in case.inputs) <= LARGEST
        is_too_new = node.op_type.startswith("Scatter") and any(a.s == b"mean" for a in node.attribute)  # fmt: skip
        if is_small and not is_too_new and not others and not node.domain:
            calls[node.op_type].append((node, case.feeds))
    for name, arrays, attributes in ODD_CALLS:
        node = as_node(name, arrays, attributes)
        calls[name].append((node, dict(zip(node.input, map(np.asarray, arrays), strict=True))))
    return {name: found for name, found in sorted(calls.items()) if has_kernel(name, NEWEST_RUNNABLE) and versions()[name]}  # fmt: skip


@cache
def versions():
    found = defaultdict(set)
    for schema in onnx.defs.get_all_schemas_with_history():
        if not schema.domain and schema.since_version <= NEWEST_RUNNABLE:
            found[schema.name].add(max(schema.since_version, 7))
    return found


def other_floats(d, rng, shape):
    return d.choice(
        [
            lambda: rng.normal(size=shape),
            lambda: rng.uniform(size=shape),
            lambda: rng.integers(-6, 7, shape) / 2,
            lambda: rng.integers(-3, 4, shape) * 40.0,
            lambda: rng.choice([0.0, -0.0, 1, -1], shape),
            lambda: np.full(shape, d.choice([0.0, 3.0])),
            lambda: rng.choice([np.nan, np.inf, -np.inf, 0, 1, -1, 90, -90], shape),
            lambda: rng.choice([np.inf, -np.inf, 0, 2], shape),
        ]
    )()


def other_values(d, dtype, shape):
    rng = np.random.default_rng(d.getrandbits(32))
    if dtype.kind == "f":
        return np.asarray(other_floats(d, rng, shape), dtype)
    if dtype.kind == "b":
        return np.asarray(rng.integers(0, 2, shape), dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if d.random() < 0.2:
        return np.asarray(rng.choice(np.array([low, high, 0, 1, max(low, -1)], dtype), shape))
    reach = d.choice([3, 3, 40, 70_000, high])
    return np.asarray(rng.integers(max(low, -reach), min(high, reach), shape, dtype, endpoint=True))


def other_sizes(d, operands):
    """One size becomes another, in the shapes and in the lists of sizes."""
    old = d.choice([size for array in operands.values() for size in array.shape] or [0])
    new = d.choice([1, 1, 2, 3, 5, 8, 17])

    def resized(name, array):
        if array.dtype == np.int64 and array.ndim <= 1 and array.size <= 5 and "seqlen" not in name:
            return np.where(array == old, new, array)
        return np.resize(array, [new if size == old else size for size in array.shape])

    changed = {name: resized(name, array) for name, array in operands.items()}
    return changed if sum(array.size for array in changed.values()) < 5 * LARGEST else operands


def other_operands(d, schema, node, operands):
    """Indices and sizes keep their numbers, but may count from the end."""
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    names = {key: [n for n in NUMBERS if f"tensor({n})" in types] for key, types in allowed.items()}
    dtypes = {key: d.choice(found) for key, found in names.items() if found and d.random() < 0.6}
    changed, is_emptied = {}, d.random() < 0.06
    for slot, name in enumerate(node.input):
        if not name or not schema.inputs:
            continue
        formal, array = schema.inputs[min(slot, len(schema.inputs) - 1)], operands[name]
        if formal.type_str in dtypes and array.dtype.kind not in "OU":
            wanted = dtypes[formal.type_str]
            array = array.astype({"float": "float32"}.get(wanted, wanted))
        is_index = not {"float", "uint8", "bool"} & set(names.get(formal.type_str, ())) and formal.type_str != "tensor(float)"  # fmt: skip
        if is_index or formal.name in SIZES or (slot == 0 and node.op_type == "OneHot"):
            if d.random() < 0.2 and array.dtype.kind == "i":
                array = np.asarray(array + d.choice([-1, -2, 1]))
        elif array.dtype.kind in "fiub" and array.dtype.isbuiltin == 1 and d.random() < (0.4 if slot else 0.8):  # fmt: skip
            array = other_values(d, array.dtype, array.shape)
        changed[name] = array[:0] if is_emptied and not slot and array.ndim else array
    return changed


SIZES = ("depth", "start", "limit", "delta", "sample_rate", "lower_edge_hertz", "upper_edge_hertz")
LOSSES = ["none", "sum", "mean"]
SCATTERS = ["none", "add", "mul", "max", "min"]
WORDS = {
    **{(name, "auto_pad"): ["SAME_UPPER", "SAME_LOWER", "VALID"] for name in ("Conv", "ConvInteger")},
    **{(name, "reduction"): SCATTERS for name in ("ScatterElements", "ScatterND")},
    **{(name, "reduction"): LOSSES for name in ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")},
    ("Pad", "mode"): ["constant", "reflect", "edge", "wrap"],
    ("DepthToSpace", "mode"): ["DCR", "CRD"],
    ("BitShift", "direction"): ["LEFT", "RIGHT"],
    ("Gelu", "approximate"): ["none", "tanh"],
}  # fmt: skip
FIRST_OPSET = {"wrap": 19, "max": 18, "min": 18}


def other_attributes(d, schema, node):
    settings = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    for name, spec in sorted(schema.attributes.items()):
        if d.random() > 1 / (len(schema.attributes) + 1):
            continue
        if (node.op_type, name) in WORDS:
            settings[name] = d.choice(WORDS[node.op_type, name]).encode()
        elif name in ("stash_type", "batch_axis", "time_axis"):
            continue  # onnxruntime does not check these
        elif name in ("to", "dtype", "output_datatype"):
            settings[name] = getattr(onnx.TensorProto, d.choice(NUMBERS).upper())
        elif spec.type == schema.AttrType.INT:
            settings[name] = d.choice([-2, -1, 0, 1, 2] if "axis" in name else [0, 1])
        elif spec.type == schema.AttrType.FLOAT:
            settings[name] = d.choice([0.0, 0.5, 2.0, -1.5])
    return settings


def model_of(node, operands, opset):
    constants = [onnx.numpy_helper.from_array(array, name) for name, array in operands.items()]
    outputs = map(helper.make_empty_tensor_value_info, filter(None, node.output))
    graph = helper.make_graph([node], "g", [], list(outputs), constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=11)


def random_call(name, seed):
    """It may well be invalid, but not in the ways that onnxruntime overlooks."""
    d = random.Random(f"{name} {seed}")
    node, operands = d.choice(known_calls()[name])
    opsets = sorted(versions()[name])
    opset = d.choice([*opsets, *opsets[-1:] * len(opsets)])
    schema = onnx.defs.get_schema(name, opset)
    with np.errstate(all="ignore"):
        operands = (
            other_sizes(d, operands) if d.random() < 0.4 and name != "AffineGrid" else operands
        )
        operands = other_operands(d, schema, node, operands)
    made = helper.make_node(name, node.input, node.output)
    for key, value in other_attributes(d, schema, node).items():
        if isinstance(value, bytes):
            opset = max(opset, FIRST_OPSET.get(value.decode(), 0))
        made.attribute.append(helper.make_attribute(key, value, attr_type=onnx.AttributeProto.INTS if value == [] else None))  # fmt: skip
    if name == "QuantizeLinear" and operands[node.input[1]].ndim:
        opset = max(opset, 13)
    if any(a.name == "to" and a.i >= onnx.TensorProto.BFLOAT16 for a in made.attribute):
        opset = opsets[-1]
    return model_of(made, operands, opset)
