"""Small models with known results, for finding out what a runtime runs rightly."""

import hashlib
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import onnx
from onnx import numpy_helper

import graphwright as gw
from graphwright._passes import targets
from graphwright._passes.targets.target import Target
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime, WorkerRunner
from graphwright._runtime.worker import encoded
from testkit.onnx_cases import all_cases
from testkit.single_calls import call_model
from testkit.support import judge, parse
from testkit.target_calls import feeds_at

SIZES = {"n": 2, "h": 3, "w": 5}
RANDOM = ("Random", "Bernoulli", "Multinomial")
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
    "Mish": f"{_X} | y = Mish(x)",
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
    steps: int = 0  # by which a quantized result may be off

    @property
    def node(self) -> onnx.NodeProto | None:
        op_type = self.operator.rpartition(".")[2]
        return next((node for node in self.model.graph.node if node.op_type == op_type), None)

    @property
    def fed(self) -> dict[str, np.ndarray]:
        """The feeds that have not become constants."""
        return {x.name: self.feeds[x.name] for x in self.model.graph.input if x.name in self.feeds}

    @cached_property
    def digest(self) -> str:
        feeds = repr(encoded(self.fed)).encode()
        return hashlib.sha256(self.model.SerializeToString() + feeds).hexdigest()[:24]

    def changed(self, change) -> "Probe | None":
        """After a function of its builder; None if that raises."""
        try:
            change(builder := gw.GraphBuilder(self.model))
            model = builder.to_onnx(annotate=False)
        except gw.GraphError:
            return None
        return replace(self, model=model)

    def with_least_ir(self) -> "Probe":
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        model.ir_version = max(onnx.helper.find_min_ir_version_for(model.opset_import, True), 4)
        return replace(self, model=model)

    def between_casts(self, types: Container[str]) -> "Probe":
        """Tensors of any other type go in and come out as float32."""
        model, feeds, expected = onnx.ModelProto(), dict(self.feeds), list(self.expected)
        model.CopyFrom(self.model)
        graph, cast = model.graph, partial(onnx.helper.make_node, "Cast")
        for slot, value in [*enumerate(graph.output), *((None, x) for x in graph.input)]:
            name, dtype = value.name, value.type.tensor_type.elem_type
            if not dtype or gw.DataType(dtype).label in (*types, "string"):
                continue
            value.name, value.type.tensor_type.elem_type = f"{name}_float", onnx.TensorProto.FLOAT
            if slot is None:
                graph.node.insert(0, cast([value.name], [name], to=dtype))
                feeds[value.name] = feeds.pop(name).astype(np.float32)
            else:
                graph.node.append(cast([name], [value.name], to=onnx.TensorProto.FLOAT))
                expected[slot] = expected[slot].astype(np.float32)
        return replace(self, model=model, feeds=feeds, expected=expected)

    def with_weights(self) -> "Probe":
        """All its inputs but the first are constants."""
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        for value in model.graph.input[1:]:
            model.graph.initializer.append(
                numpy_helper.from_array(self.feeds[value.name], value.name)
            )
        del model.graph.input[1:]
        model.graph.name += ", with weights"
        model.ir_version = max(model.ir_version, 4)
        return replace(self, model=model)

    def results(self, runtime: Runtime, folder: Path) -> list:
        onnx.save(self.model, path := folder / "probe.onnx")
        edges = SimpleNamespace(inputs=self.model.graph.input, outputs=self.model.graph.output)
        return [*WorkerRunner(runtime, edges, path).run(self.feeds).values()]

    def fault(self, runtime: Runtime, folder: Path) -> str:
        """Empty if the runtime gives the right results."""
        try:
            return self.mismatch(self.results(runtime, folder), self.expected)
        except RuntimeFailure as failure:
            return f"{failure.kind}: {failure.why}"

    def mismatch(self, found, expected) -> str:
        if isinstance(expected, list) or expected is None or found is None:
            if type(found) is not type(expected) or len(found or ()) != len(expected or ()):
                return "wrong kind of result"
            return next(filter(None, map(self.mismatch, found or (), expected or ())), "")
        found = np.asarray(found)
        # OpenCV has no scalars. Which integer type a runtime hands back is its own affair.
        if found.shape != expected.shape and not found.size == expected.size <= 1:
            return f"wrong shape: {found.shape}, not {expected.shape}"
        if {"O", "U"} & {found.dtype.kind, expected.dtype.kind}:
            return "" if found.tolist() == expected.tolist() else "wrong values"
        with np.errstate(all="ignore"):
            ours, right = (x.astype(np.float64).ravel() for x in (found, expected))
            close, scale = self.tolerance, np.abs(right[np.isfinite(right)]).max(initial=1)
            slack = self.steps if expected.dtype.kind in "iu" else 0
            is_right = close == np.inf or np.allclose(
                ours, right, close, max(close * scale / 50, slack), True
            )
        return "" if is_right else "wrong values"


def of_model(operator: str, model: onnx.ModelProto) -> Probe:
    used = {node.domain for node in model.graph.node} | {""}
    imports = [(o.domain, o.version) for o in model.opset_import if o.domain in used]
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*pair) for pair in imports)
    feeds = feeds_at(model, SIZES)
    tolerance = np.inf if operator.startswith(RANDOM) else 1e-3
    return Probe(operator, model, feeds, list(judge(model, feeds).values()), tolerance)


def from_text(operator: str, text: str) -> Probe:
    return of_model(operator, parse(f"g ({text} }}".replace("(y)", "(float[] y)"), 17))


def edge_probes(opset: int) -> Iterator[tuple[str, Probe]]:
    """For each type, models that take it and give it."""
    for dtype in (t for t in gw.DataType if t and "complex" not in t.label):
        ones = np.ones(4, np.float32)
        held = np.array(["1"] * 4, object) if dtype.label == "string" else ones.astype(dtype.numpy)
        for x, y in ((held, ones), (ones, held)):
            builder = gw.GraphBuilder(opset=opset)
            with suppress(gw.GraphError):  # the opset has no such Cast
                given = builder.create_input(name="x", shape=[4], data_type=x.dtype)
                builder.set_output(gw.op.Cast(given, to=y.dtype))
                yield dtype.label, Probe("Cast", builder.to_onnx(), {"x": x}, [y])
    for kind, feed in (("seq", [ones, ones]), ("optional", ones)):
        text = f"g ({kind}(float[4]) x) => ({kind}(float[4]) y) {{ y = Identity(x) }}"
        yield kind, Probe("Identity", parse(text, 16), {"x": feed}, [feed]).with_least_ir()
    text = "g (float[4] x) => (float[4] y, float[2,0] e) <float[2,0] e = {}> { y = Neg(x) }"
    yield "empty", Probe("Neg", parse(text, 13), {"x": ones}, [-ones, np.zeros((2, 0), np.float32)])


def classical_probes(version: int) -> list[Probe]:
    probes = [
        of_model(call, call_model(f"{_X} | y = ai.onnx.ml.{call}(x)", 13)) for call in _CLASSICAL
    ]
    for probe in probes:
        probe.model.opset_import[1].version, probe.model.ir_version = version, 7
    return probes


def further_probes() -> list[Probe]:
    """For the operators that onnx's cases of one node miss."""
    pairs = ((name, text) for names, text in _FURTHER.items() for name in names.split())
    return [of_model(name, call_model(text, 18)) for name, text in pairs]


def case_probes() -> Iterator[Probe]:
    """All of onnx's operator cases, as they are and with all inputs but the first constant."""
    for case in all_cases():
        model = onnx.ModelProto()
        model.CopyFrom(case.model)
        model.graph.name, nodes = case.name, model.graph.node
        if nodes[0].op_type == "StringNormalizer":  # the default one may not be installed
            nodes[0].attribute.append(onnx.helper.make_attribute("locale", "C"))
        operator = f"{nodes[0].domain}.{nodes[0].op_type}".lstrip(".") if len(nodes) == 1 else ""
        is_random = any(n.op_type.startswith(RANDOM) for n in nodes) or "training_drop" in case.name
        tolerance = np.inf if is_random else tolerance_for(case.outputs)
        yield (probe := Probe(operator, model, case.feeds, case.outputs, tolerance))
        if operator and {type(x) for x in case.inputs[1:]} == {np.ndarray}:
            yield probe.with_weights()


def lowered(probe: Probe, target: Target) -> Probe | None:
    """None if it is refused."""

    def change(builder: gw.GraphBuilder) -> None:
        with builder.transaction():
            targets.lower(builder._settled(), (), target)

    return probe.changed(change)


def tolerance_for(arrays) -> float:
    is_coarse = (getattr(x, "dtype", None) in (np.float16, ml_dtypes.bfloat16) for x in arrays)
    return 0.05 if any(is_coarse) else 1e-3
