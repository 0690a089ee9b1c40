"""Small models with known results, for finding out what a runtime runs rightly."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

import graphwright as gw
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from testkit.onnx_cases import prepare, tensor_cases
from testkit.single_calls import call_model
from testkit.support import judge, parse
from testkit.target_calls import MICROSOFT, feeds_at, microsoft_model

SIZES = {"n": 2, "h": 3, "w": 5}
PLAIN = ("float32", "int32", "int64", "bool", "uint8", "int8", "object")
_RANDOM = ("Random", "Bernoulli", "Multinomial")
_X = "float[2,3] x"
_SEQUENCE = f"{_X}, int64 i = {{1}} | s = SequenceConstruct(x, x)"
_LAST = "y = ConcatFromSequence<axis=0>(t)"
# For operators whose cases in onnx are missing, odd, random, or have a sequence as input or output.
_FURTHER = {
    "SequenceConstruct SequenceAt": f"{_SEQUENCE} y = SequenceAt(s, i)",
    "SequenceLength": f"{_SEQUENCE} y = SequenceLength(s)",
    "SequenceErase": f"{_SEQUENCE} t = SequenceErase(s, i) {_LAST}",
    "SequenceEmpty SequenceInsert": f"{_X} | s = SequenceEmpty() t = SequenceInsert(s, x) {_LAST}",
    "SequenceMap": f"{_SEQUENCE} t = SequenceMap<body = f (float[2,3] a) => (float[2,3] b) "
    f"{{ b = Neg(a) }}>(s) {_LAST}",
    "SplitToSequence ConcatFromSequence": f"{_X} | t = SplitToSequence<axis=1>(x) {_LAST}",
    "Loop": f"{_X}, int64 n = {{3}}, bool go = {{1}} | y = Loop(n, go, x) "
    "<body = f (int64 i, bool c, float[2,3] a) => (bool d, float[2,3] b) "
    "{ d = Identity(c) b = Add(a, x) }>",
    "Optional OptionalGetElement": f"{_X} | s = Optional(x) y = OptionalGetElement(s)",
    "OptionalHasElement": f"{_X} | s = Optional(x) y = OptionalHasElement(s)",
    "RandomNormal": f"{_X} | s = RandomNormal<shape=[2,3]>() y = Add(x, s)",
    "RandomUniform": f"{_X} | s = RandomUniform<shape=[2,3]>() y = Add(x, s)",
    "RandomNormalLike": f"{_X} | y = RandomNormalLike(x)",
    "RandomUniformLike": f"{_X} | y = RandomUniformLike(x)",
    "Bernoulli": f"{_X} | s = Sigmoid(x) y = Bernoulli(s)",
    "Multinomial": f"{_X} | y = Multinomial<sample_size=4>(x)",
    "Cast": f"{_X} | y = Cast<to=1>(x)",
    "CastLike": f"{_X}, int32[2] i | y = CastLike(i, x)",
    "StringNormalizer": 'int32[2] i | s = Cast<to=8>(i) y = StringNormalizer<locale="C">(s)',
    "ConvInteger": "uint8[1,1,3,3] x, uint8[2,1,2,2] w, uint8 a = {1}, uint8 b = {2} | "
    "y = ConvInteger(x, w, a, b)",
    "ConstantOfShape": f"{_X} | s = Shape(x) c = ConstantOfShape(s) y = Add(x, c)",
    "GlobalLpPool": "float[1,2,3,3] x | y = GlobalLpPool(x)",
    "MeanVarianceNormalization": "float[2,2,3,3] x | y = MeanVarianceNormalization(x)",
    "DequantizeLinear": "uint8[2,3] x, float s | y = DequantizeLinear(x, s)",
    "OneHot": "int32[3] i, int32 depth = {4}, float[2] v | y = OneHot(i, depth, v)",
    "MaxRoiPool": "float[1,2,4,4] x, float[1,5] r = {0,0,0,3,3} | y = MaxRoiPool"
    "<pooled_shape=[2,2]>(x, r)",
    "SimplifiedLayerNormalization": f"{_X}, float[3] s | y = SimplifiedLayerNormalization(x, s)",
}
_CLASSICAL = [
    "Scaler<offset=[1.0], scale=[2.0]>",
    "Binarizer<threshold=0.5>",
    'Normalizer<norm="L2">',
    "LinearRegressor<coefficients=[1.0,2.0,3.0], intercepts=[0.5]>",
]
# The inferred shape of `r` is a formula, since a computed 0 would copy the 3.
COMPUTED_SHAPE = """float[n,3,w,4] x) => (y) <int64[1] rest = {-1}> {
    s = Shape<start=2>(x) t = Concat<axis=0>(rest, s) r = Reshape(x, t)
    y = ReduceMax<axes=[1]>(r)"""
# Forms that some runtime mishandles, by the rule that takes them away.
FORMS = {
    "halve_gelu_last": """float[2,3] x) => (y) <float r = {1.4142135}, float one = {1},
        float half = {0.5}> { a = Div(x, r) b = Erf(a) c = Add(b, one) d = Mul(half, c)
        y = Mul(x, d)""",
    "spell_out_reshape": """float[n,2,h,4] a, float[n,2,w,4] b) => (y) <int64[1] rest = {-1}> {
        x = Concat<axis=2>(a, b) s = Shape<start=2>(x) t = Concat<axis=0>(rest, s)
        y = Reshape(x, t)""",
    "hide_size_factor": """float[n,w] x) => (y) <int64 zero = {0}, int64 one = {1},
        int64[1] rest = {-1}> { s = Shape(x) rows = Gather(s, zero) width = Gather(s, one)
        r = Range(zero, rows, one) starts = Mul(r, width) flat = Reshape(x, rest)
        y = Gather(flat, starts)""",
    "shield_resize": """float[1,5,5,2] x) => (y) <int64[4] sizes = {1,2,3,3}> {
        a = Transpose<perm=[0,3,1,2]>(x) b = Resize<mode="cubic">(a, , , sizes)
        y = Transpose<perm=[0,2,3,1]>(b)""",
}


@dataclass(frozen=True, eq=False)
class Probe:
    operator: str  # the one that it tries, with its domain if it has one
    model: onnx.ModelProto
    feeds: dict[str, np.ndarray]
    expected: list[np.ndarray]
    tolerance: float = 1e-3  # infinite where the results are random

    @property
    def node(self) -> onnx.NodeProto | None:
        op_type = self.operator.rpartition(".")[2]
        return next((node for node in self.model.graph.node if node.op_type == op_type), None)

    @property
    def fed(self) -> dict[str, np.ndarray]:
        """The feeds that have not become constants."""
        return {value.name: self.feeds[value.name] for value in self.model.graph.input}

    @cached_property
    def digest(self) -> str:
        feeds = b"".join(repr(feed.tolist()).encode() for feed in self.feeds.values())
        return hashlib.sha256(self.model.SerializeToString() + feeds).hexdigest()

    @cached_property
    def dtypes(self) -> list[list[str | None]]:
        """Of its node's inputs, and of its outputs."""
        node = gw.GraphBuilder(self.model).node(next(filter(None, self.node.output)))
        return [
            [None if x is None or x.dtype is None else x.dtype.name for x in values]
            for values in (node.inputs, node.outputs)
        ]

    @cached_property
    def is_plain(self) -> bool:
        stored = map(numpy_helper.to_array, self.model.graph.initializer)
        return all(x.dtype.name in PLAIN for x in (*self.feeds.values(), *stored, *self.expected))

    def changed(self, change) -> "Probe | None":
        """After a function of its builder; None if that raises."""
        try:
            change(builder := gw.GraphBuilder(self.model))
            model = builder.to_onnx(annotate=False)
        except gw.GraphError:
            return None
        return replace(self, model=model)

    @cache  # noqa: B019
    def at(self, opset: int) -> "Probe | None":
        """None if it has no node of its operator there."""
        is_standard = onnx.defs.has(self.operator)
        moved = self.changed(lambda builder: is_standard and builder.convert_opset(opset))
        if moved is None or moved.node is None:
            return None
        standard = [o for o in moved.model.opset_import if not o.domain]
        moved.model.ir_version = max(onnx.helper.find_min_ir_version_for(standard, True), 4)
        return moved

    def with_weights(self) -> "Probe":
        """All its inputs but the first are constants."""
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        for value in model.graph.input[1:]:
            model.graph.initializer.append(
                numpy_helper.from_array(self.feeds[value.name], value.name)
            )
        del model.graph.input[1:]
        return replace(self, model=model)

    def fault(self, runtime: Runtime, folder: Path) -> str:
        """Empty if the runtime gives the right results."""
        onnx.save(self.model, path := folder / "probe.onnx")
        try:
            return self.mismatch(runtime.run(path, self.feeds).values())
        except RuntimeFailure as failure:
            return f"{failure.kind}: {failure.why}"

    def mismatch(self, results) -> str:
        for found, expected in zip(results, self.expected, strict=True):
            found = np.asarray(found)
            # OpenCV has no scalars. Which integer type a runtime hands back is its own affair.
            if found.shape != expected.shape and not found.size == expected.size <= 1:
                return f"wrong shape: {found.shape}, not {expected.shape}"
            if "O" in (found.dtype.kind, expected.dtype.kind):
                is_right = found.tolist() == expected.tolist()
            else:
                ours, right = (x.astype(np.float64).ravel() for x in (found, expected))
                close, scale = self.tolerance, np.abs(right[np.isfinite(right)]).max(initial=1)
                is_right = close == np.inf or np.allclose(
                    ours, right, close, close * scale / 50, True
                )
            if not is_right:
                return "wrong values"
        return ""


def results_of(model: onnx.ModelProto, feeds: dict[str, np.ndarray]) -> list[np.ndarray] | None:
    """By the installed onnxruntime, or else by onnx's reference evaluator."""
    with suppress(Exception):  # the two raise errors of many kinds for what they lack
        return list(judge(model, feeds).values())
    with suppress(Exception), np.errstate(all="ignore"):
        return [np.asarray(x) for x in ReferenceEvaluator(model).run(None, feeds)]
    return None


def _of_model(operator: str, model: onnx.ModelProto) -> Probe:
    used = {node.domain for node in model.graph.node} | {""}
    imports = [(o.domain, o.version) for o in model.opset_import if o.domain in used]
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*pair) for pair in imports)
    feeds = feeds_at(model, SIZES)
    tolerance = np.inf if operator.startswith(_RANDOM) else 1e-3
    return Probe(operator, model, feeds, list(judge(model, feeds).values()), tolerance)


def from_text(operator: str, text: str) -> Probe:
    return _of_model(operator, parse(f"g ({text} }}".replace("(y)", "(float[] y)"), 17))


def round_trip(dtype: gw.DataType, opset: int) -> Probe | None:
    """Casts to that type and back; None if the opset has no such Cast."""
    builder, ones = gw.GraphBuilder(opset=opset), np.ones(4, np.float32)
    x = builder.create_input(name="x", shape=[4])
    try:
        builder.set_output(gw.op.Cast(gw.op.Cast(x, to=dtype), to=np.float32))
    except gw.GraphError:
        return None
    return Probe("Cast", builder.to_onnx(), {"x": ones}, [ones])


def classical_probes(version: int) -> list[Probe]:
    probes = [
        _of_model(call, call_model(f"{_X} | y = ai.onnx.ml.{call}(x)", 13)) for call in _CLASSICAL
    ]
    for probe in probes:
        probe.model.opset_import[1].version, probe.model.ir_version = version, 7
    return probes


@cache
def operator_probes(symbolic: bool = False) -> list[Probe]:
    """onnx's cases of one node and, unless `symbolic`, ours for the operators that those miss."""
    probes = []
    for case in tensor_cases():
        nodes = case.model.graph.node
        if len(nodes) > 1 or nodes[0].domain or nodes[0].op_type.startswith(_RANDOM):
            continue
        if "training_dropout" not in case.name and "expanded" not in case.name:
            model, sizes = prepare(case, symbolic)
            if nodes[0].op_type == "StringNormalizer":  # the default one may not be installed
                model.graph.node[0].attribute.append(onnx.helper.make_attribute("locale", "C"))
            feeds = {value.name: case.feeds[value.name] for value in model.graph.input}
            if sizes or not symbolic:
                probes.append(_in_float32(Probe(nodes[0].op_type, model, feeds, case.outputs)))
    if not symbolic:
        for names, text in _FURTHER.items():
            probes += [_of_model(name, call_model(text, 18)) for name in names.split()]
        for model in map(microsoft_model, MICROSOFT):
            probes.append(_of_model(f"com.microsoft.{model.graph.node[0].op_type}", model))
    return probes


def _in_float32(probe: Probe) -> Probe:
    """Some operators have all their cases in float64."""
    if not probe.operator.startswith(("Einsum", "Reduce", "Cum")):
        return probe

    def single(x: np.ndarray) -> np.ndarray:
        return x.astype(np.float32) if x.dtype == np.float64 else x

    for value in probe.model.graph.input:
        if value.type.tensor_type.elem_type == onnx.TensorProto.DOUBLE:
            value.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    for tensor in probe.model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(single(numpy_helper.to_array(tensor)), tensor.name))
    feeds = {name: single(feed) for name, feed in probe.feeds.items()}
    return replace(probe, feeds=feeds, expected=[*map(single, probe.expected)])


@cache
def portable(probe: Probe) -> Probe | None:
    """With constants and casts, so that only types which any runtime can be fed cross its edge."""

    def change(builder: gw.GraphBuilder) -> None:
        for x in builder.inputs:
            if x.dtype.name not in PLAIN:
                builder.replace_value(x, builder.create_const(probe.feeds[x.value_name]))
        builder.cut(
            outputs=[y if y.dtype.name in PLAIN else y.astype("f") for y in builder.outputs]
        )

    expected = [y if y.dtype.name in PLAIN else y.astype(np.float32) for y in probe.expected]
    return replace(probe, expected=expected, tolerance=0.05).changed(change)


@cache
def retyped(probe: Probe, slots: tuple[int, ...], dtype: np.dtype) -> Probe | None:
    """With those inputs of its node in another type, if that is valid and the results are known.

    For a Cast, no slots stand for its output.
    """
    feeds = dict(probe.feeds)

    def change(builder: gw.GraphBuilder) -> None:
        node = builder.node(probe.node.output[0])
        inputs = node.inputs
        for slot in slots:
            x = inputs[slot]
            if x.value_name in feeds:
                feeds[x.value_name] = _fitting(feeds[x.value_name], dtype)
                inputs[slot] = x.astype(dtype)
            elif x.constant is not None and "O" not in (dtype.kind, x.dtype.kind):
                inputs[slot] = builder.create_const(_fitting(x.constant, dtype).astype(dtype))
            else:
                inputs[slot] = x.astype(dtype)
        if not slots:
            feeds.update((name, _fitting(feed, dtype)) for name, feed in probe.feeds.items())
        results = node.copy_with(inputs, **({} if slots else {"to": dtype}))
        olds = [y for y in node.outputs if y is not None]
        pairs = zip(results, olds, strict=True)
        builder.replace_node(
            node, [y if y.dtype == x.dtype else y.astype(x.dtype) for y, x in pairs]
        )

    if (made := probe.changed(change)) and (expected := results_of(made.model, feeds)) is not None:
        tolerance = max(probe.tolerance, 0.1 if dtype.name.endswith("float16") else 0)
        return Probe(probe.operator, made.model, feeds, expected, tolerance)
    return None


def _fitting(array: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Numbers that the type holds, in the array's own type."""
    if array.dtype.kind in "bO" or "float" in dtype.name:
        return array
    if array.dtype.kind in "iu" and dtype.kind in "iu" and (array.astype(dtype) == array).all():
        return array
    small = np.round(np.abs(np.nan_to_num(array.astype(np.float64))) * 2) % 5 + 1
    return np.asarray(small > 2 if dtype.kind == "b" else small).astype(array.dtype)


@cache
def lowered(probe: Probe, without: str) -> Probe | None:
    return probe.changed(lambda builder: builder.lower(without=without))
