"""Each steering operand of each operator, in each small shape: refused where onnxruntime fails."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnxruntime.capi._pybind_state import get_all_opkernel_def
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op
from graphwright._cli import load_commands
from testkit.single_calls import call_model, is_refused, runs
from testkit.support import dims, open_text


def ints(name, *values):
    return f"int64[{len(values)}] {name} = {{{','.join(map(str, values))}}}"


def one(name, value, dtype="int64"):
    return f"{dtype} {name} = {{{value}}}"


def scales(*names):
    return ", ".join(f"{one(name, 1, 'float')}, {one(name + 'z', 0, 'uint8')}" for name in names)


X, IMAGE, BYTES = "float[2,3] x", "float[1,1,4,4] x", "uint8[1,1,4,4] x"
PAIR, ZERO, POSITION = ints("a", 1, 1), ints("a", 0), one("a", 0)
FACTORS = "uint8[4,5] x, uint8[5,3] w"
PER_AXIS = "float[3] s = {1,1,1}, uint8[3] z = {0,0,0}"
CROP = 'coordinate_transformation_mode="tf_crop_and_resize"'
REDUCTIONS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")

# Calls that run. Each constant in them is given other shapes.
CALLS = [
    *[f"{X}, {ZERO} | y = Reduce{kind}(x, a)" for kind in REDUCTIONS],
    *[f"{one('a', 4)} | y = {kind}Window(a)" for kind in ("Blackman", "Hamming", "Hann")],
    *[f"{X}, {POSITION} | y = {name}(x, a)" for name in ("CumProd", "CumSum", "Trilu")],
    *[
        f"{X}, {POSITION} | q = SequenceConstruct(x, x) y = Sequence{call}"
        for call in ("At(q, a)", "Erase(q, a)", "Insert(q, x, a)")
    ],
    *[
        f"float[3,2,1] x, float[1,{gates},1] w, int32[2] a = {{1,1}}"
        f'| y = {name}<hidden_size=1>(x, w, w, "", a)'
        for name, gates in (("RNN", 1), ("GRU", 3), ("LSTM", 4))
    ],
    f"float[1,2,3] x, {ints('a', 1, 1, 2, 2)} | y = AffineGrid(x, a)",
    f'float[2,1,2,2] x, {PAIR} | y = Attention(x, x, x, "", "", "", a)',
    f"{X}, {PAIR} | y = CenterCropPad(x, a)",
    f"{X}, {one('a', 0, 'float')}, {one('b', 1, 'float')} | y = Clip(x, a, b)",
    f"float[1,1,4] x, {ints('b', 2, 2)}, {PAIR} | y = Col2Im(x, b, a)",
    f"{X}, bool[2] a = {{1,0}} | y = Compress<axis=0>(x, a)",
    f"{PAIR} | y = ConstantOfShape(a)",
    f"float[1,4,1] x, {one('a', 4)} | y = DFT(x, a)",
    f'float[1,4,1] x, {one("b", 1)} | y = DFT(x, "", b)',
    f"{X}, {one('a', 0.5, 'float')}, {one('b', 1, 'bool')} | y = Dropout(x, a, b)",
    f"float[1,1] x, {ints('a', 2, 2)} | y = Expand(x, a)",
    f"{X}, {PAIR} | y = Gather(x, a)",
    f"{X}, int64[2,3] a = {{0,0,0,0,0,0}} | y = GatherElements(x, a)",
    f"{X}, {PAIR} | y = GatherND(x, a)",
    f"float[1,1,2,2] x, int64[1,1,2,2] i, {ints('a', 1, 1, 4, 4)}"
    "| y = MaxUnpool<kernel_shape=[2,2], strides=[2,2]>(x, i, a)",
    f"{one('a', 2)}, {one('b', 16)}, {one('c', 8192)}, {one('d', 0, 'float')}, "
    f"{one('e', 4000, 'float')} | y = MelWeightMatrix(a, b, c, d, e)",
    f"float[1,2,4] x, float[1,1,2] v, {one('a', 2)}, {one('b', 0.5, 'float')}"
    "| y = NonMaxSuppression(x, v, a, b)",
    f"int64[2] x, {one('a', 3)}, float[2] b = {{0,1}} | y = OneHot(x, a, b)",
    f"{X}, {ints('a', 1, 1, 1, 1)}, {one('b', 0, 'float')} | y = Pad(x, a, b)",
    f'{X}, {PAIR}, {ints("c", 0)} | y = Pad(x, a, "", c)',
    f"{POSITION}, {one('b', 4)}, {one('c', 1)} | y = Range(a, b, c)",
    f"float[1,1] x, {ints('a', 1)} | y = Reshape(x, a)",
    f'{IMAGE}, float[2] a = {{2,2}} | y = Resize<axes=[2,3]>(x, "", a)',
    f'{IMAGE}, {ints("b", 1, 1, 2, 2)} | y = Resize(x, "", "", b)',
    f'{IMAGE}, float[4] r = {{0,0,1,1}}, {PAIR} | y = Resize<axes=[2,3], {CROP}>(x, r, "", a)',
    f"{X}, {ints('a', 1, 1, 1)} | y = ReverseSequence(x, a)",
    f"{IMAGE}, float[1,4] r, {ZERO} | y = RoiAlign(x, r, a)",
    "float[2,1,3,2] x, float[4,1] c, int64[2,3] a = {0,0,0,0,0,0}| y = RotaryEmbedding(x, c, c, a)",
    f"{X}, int64[1,3] a = {{0,0,0}}, float[1,3] u | y = ScatterElements(x, a, u)",
    f"{X}, int64[1,1] a = {{0}}, float[1,3] u | y = ScatterND(x, a, u)",
    f"{X}, {ZERO}, {ints('b', 1)}, {ints('c', 0)}, {ints('d', 1)} | y = Slice(x, a, b, c, d)",
    f"{X}, {PAIR} | y, z = Split(x, a)",
    f"{X}, {PAIR} | y = SplitToSequence(x, a)",
    f"float[1,1,1,1] x, {ZERO} | y = Squeeze(x, a)",
    f'float[1,8,1] x, {one("a", 2)}, {one("b", 4)} | y = STFT(x, a, "", b)',
    f"float[2,4,2] x, float[2,1,2] u, {PAIR} | y = TensorScatter(x, u, a)",
    f"{X}, {PAIR} | y = Tile(x, a)",
    f"{X}, {ints('a', 2)} | y, z = TopK(x, a)",
    f"{X}, {ZERO} | y = Unsqueeze(x, a)",
    f"{X}, {scales('s')} | y = QuantizeLinear(x, s, sz)",
    f"{X}, {PER_AXIS} | y = QuantizeLinear(x, s, z)",
    f"uint8[2,3] x, {scales('s')} | y = DequantizeLinear(x, s, sz)",
    f"{FACTORS}, uint8 a = {{0}}, uint8 b = {{0}} | y = MatMulInteger(x, w, a, b)",
    f"{FACTORS}, {scales(*'abc')} | y = QLinearMatMul(x, a, az, w, b, bz, c, cz)",
    f"{BYTES}, uint8[5,1,1,1] w, uint8 a = {{0}}, uint8 b = {{0}} | y = ConvInteger(x, w, a, b)",
    f"{BYTES}, uint8[5,1,1,1] w, {scales(*'abc')} | y = QLinearConv(x, a, az, w, b, bz, c, cz)",
    *[
        f"{BYTES}, {scales(*'abc')} | y = com.microsoft.QLinear{name}(x, a, az, x, b, bz, c, cz)"
        for name in ("Add", "Mul")
    ],
    *[
        f"{BYTES}, {scales(*'ab')} | y = com.microsoft.QLinear{name}(x, a, az, b, bz)"
        for name in ("LeakyRelu", "Sigmoid", "GlobalAveragePool", "AveragePool<kernel_shape=[2,2]>")
    ],
    "float[2,3,32] x, float[2,3,16] k, float[2,2,3,8] p, int32[2] l = {2,2}, int32 t = {3}"
    "| y, a, b = com.microsoft.GroupQueryAttention<num_heads=4, kv_num_heads=2>"
    "(x, k, k, p, p, l, t)",
    "float[2,3,8] x, int64[2,3] p = {0,0,0,0,0,0}, float[30,2] c"
    "| y = com.microsoft.RotaryEmbedding(x, p, c, c)",
]

# The specification forbids these shapes. onnxruntime ignores what is too much and reads past the
# end of what is too little, which may crash it, so it is not asked.
FORBIDDEN = {
    ("Attention", "a"): lambda shape: shape != (2,),
    ("Compress", "a"): lambda shape: len(shape) != 1,
    ("ConstantOfShape", "a"): lambda shape: len(shape) != 1,
    ("DFT", "b"): lambda shape: np.prod(shape) != 1,
    ("Expand", "a"): lambda shape: len(shape) > 1,
    ("SequenceAt", "a"): lambda shape: np.prod(shape) != 1,
    ("SequenceErase", "a"): lambda shape: np.prod(shape) != 1,
    ("SequenceInsert", "a"): lambda shape: np.prod(shape) != 1,
    ("SplitToSequence", "a"): lambda shape: len(shape) > 1 or shape == (0,),
    ("CenterCropPad", "a"): lambda shape: np.prod(shape) == 1,
}
# These fail for their elements, which are not known when they are fed, or are allowed by the
# specification and missing from onnxruntime.
NOT_PROVEN = {
    **{("NonMaxSuppression", name): [(0,)] for name in "ab"},  # may stand for one left out
    ("Split", "a"): [(0,)],
    ("SplitToSequence", "a"): [(1,), (3,)],
    ("Unsqueeze", "a"): [(2,)],
    **{("MatMulInteger", name): [(1, 1)] for name in "ab"},
    **{("QLinearMatMul", name): [(1, 1)] for name in ("a", "az", "b", "bz", "c", "cz")},
}


def _opsets(text):
    """The first and last at which the call runs."""
    node = call_model(text).graph.node[-1]
    schemas = [s for s in onnx.defs.get_all_schemas_with_history() if s.name == node.op_type]
    first = 13 if PER_AXIS in text else 7  # onnxruntime allows it earlier than the specification
    versions = [21] if node.domain else sorted({max(s.since_version, first) for s in schemas})
    return sorted(
        {
            next(opset for opset in order if runs(call_model(text, opset)))
            for order in (versions, versions[::-1])
        }
    )


def _with_operand(model, name, array, is_fed):
    changed = onnx.ModelProto()
    changed.CopyFrom(model)
    (tensor,) = (tensor for tensor in changed.graph.initializer if tensor.name == name)
    if is_fed:
        changed.graph.input.append(
            helper.make_tensor_value_info(name, tensor.data_type, array.shape)
        )
        changed.graph.initializer.remove(tensor)
    else:
        tensor.CopyFrom(numpy_helper.from_array(array, name))
    del changed.graph.value_info[:]
    return changed


def _variants(model):
    for tensor in model.graph.initializer:
        array = numpy_helper.to_array(tensor)
        count = array.size
        for shape in sorted({(), (0,), (1,), (count + 1,), (1, count), (count, 1)} - {array.shape}):
            for is_fed in (False, True):
                yield tensor.name, np.resize(array, shape), is_fed


@pytest.mark.parametrize("text", CALLS, ids=lambda text: call_model(text).graph.node[-1].op_type)
def test_an_operand_is_refused_exactly_where_onnxruntime_fails(text):
    wrong = []
    for opset in _opsets(text):
        model = call_model(text, opset)
        op_type = model.graph.node[-1].op_type
        assert not is_refused(model)
        for name, array, is_fed in _variants(model):
            changed = _with_operand(model, name, array, is_fed)
            if array.shape in NOT_PROVEN.get((op_type, name), ()):
                continue
            is_forbidden = FORBIDDEN.get((op_type, name), lambda _: False)(array.shape)
            fails = is_forbidden or not runs(changed, {name: array} if is_fed else {})
            if is_refused(changed) != fails:
                wrong.append((opset, name, array.shape, "fed" * is_fed, "fails" * fails))
    assert wrong == []


def test_every_integer_operand_that_onnxruntime_reads_is_tried():
    tried = set()
    for model in map(call_model, CALLS):
        node, constants = model.graph.node[-1], {t.name for t in model.graph.initializer}
        tried |= {(node.op_type, i) for i, name in enumerate(node.input) if name in constants}
    kernels = {kernel.op_name for kernel in get_all_opkernel_def()}
    untried = {
        (schema.name, formal.name)
        for schema in onnx.defs.get_all_schemas()
        for slot, formal in enumerate(schema.inputs)
        if not schema.domain and not schema.deprecated and schema.name in kernels
        if formal.types <= {"tensor(int32)", "tensor(int64)"} and (schema.name, slot) not in tried
    }
    assert untried == {("Loop", "M"), ("MaxUnpool", "I"), ("QLinearConv", "B")}  # checked elsewhere


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: op.Pad(x, np.ones((2, 2), np.int64)), r"pads to be a vector.*\[2, 2\]"),
        (lambda x: op.ReduceSum(x, np.int64(0)), "axes to be a vector(?s:.*)list of one"),
        (lambda x: op.Slice(x, [[0]], [[1]]), "starts to be a vector"),
        (lambda x: op.Slice(x, [0, 0], [1]), "starts has 2, ends has 1"),
        (lambda x: op.TopK(x, np.int64(1)), "K to be a vector of one element"),
        (lambda x: op.Expand(x, op.Size(x)), "shape to be a vector"),
        (lambda x: op.Dropout(x, [0.5]), "ratio to be a scalar(?s:.*)as a number"),
    ],
)
@pytest.mark.parametrize("shape", [["n", 1], None])
def test_the_call_is_refused_and_leaves_no_node(call, message, shape):
    builder = gw.GraphBuilder()
    x = builder.create_input(shape=shape)
    if shape is None and message.startswith("shape"):
        call(x)  # onnxruntime loads it if it does not know the rank
        return
    with pytest.raises(gw.ShapeError, match=message):
        call(x)
    assert {node.op_type for node in builder.nodes} <= {"Size"}


def test_a_symbolic_count_may_be_right():
    builder = gw.GraphBuilder()
    x, k = builder.create_input(shape=[2, 3]), builder.create_input(shape=["n"], data_type=np.int64)
    assert dims(op.TopK(x, k)[0])[0] == 2
    assert len(op.Slice(x, k, [1]).shape) == 2


def test_a_constant_stays_one_inside_a_function():
    builder = open_text("""<ir_version: 10, opset_import: ["": 21, "l": 1]>
        g (float[1] x) => (y) <int64 n = {3}> { y = l.f(x, n) }
        <domain: "l", opset_import: ["": 21]> f (a, n) => (b) { b = Expand(a, n) }""")
    assert dims(builder.value("y")) == (3,)


def test_a_model_that_runs_only_because_it_hides_a_shape_still_opens():
    model = call_model(
        f"{X}, float[1,1] r = {{0.5}}, {ZERO} | b = Abs(a) s = Squeeze(r, b) y = Dropout(x, s)"
    )
    assert runs(model)
    with pytest.warns(gw.GraphWarning, match="ratio to be a scalar"):
        gw.GraphBuilder(model)


def test_check_finds_them(tmp_path):
    for text in (
        f"{X}, int64 a = {{0}} | y = ReduceSum(x, a)",
        f"{X}, float[1] r | y = Dropout(x, r)",
    ):
        onnx.save(call_model(text), tmp_path / "m.onnx")
        result = CliRunner().invoke(load_commands(), ["check", str(tmp_path / "m.onnx")])
        assert result.exit_code == 1
        assert "but it has shape" in result.output
