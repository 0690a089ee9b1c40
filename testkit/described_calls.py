"""Single nodes with operands, on which what is claimed of each operator is tried."""

# ruff: noqa: E501  (a case to a line)
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

import graphwright as gw
from graphwright._inference.descriptions import Role
from graphwright._inference.operators import operator_of, use_of
from testkit.domain_calls import CLASSICAL, FUSED, in_domain
from testkit.onnx_cases import all_cases
from testkit.single_calls import call_model
from testkit.support import session_of
from testkit.target_calls import MICROSOFT, feeds_at, microsoft_model

SIZES = {"n": 2, "h": 3, "w": 4}
X, BYTES, Q = "float[n,h,8] x", "uint8[n,h,8] x", "float s = {0.05}, uint8 z = {9}"
IMAGE = "float[n,4,h,w] x, float[4] g, float[4] b"
STEPS = "float[h,n,2] x, float[1,{0},2] k, float[1,{0},1] r, int32[n] ends".format
PRODUCT = (
    f"{BYTES}, uint8[8,3] k, {Q}, float[3] t = {{0.01,0.02,0.03}}, uint8[3] u, float big = {{9}}"
)
# What the other cases leave out, with the opset.
STANDARD = [
    (11, f"{X} | y = Softmax<axis=1>(x)"),
    (11, f"{X} | y = ReduceSum<axes=[-2], keepdims=0>(x)"),
    (11, f"{X} | y = Clip(x)"),
    (13, f"{X}, float[8] g | y = SimplifiedLayerNormalization<axis=-1, epsilon=0.1>(x, g)"),
    (21, f"{X}, double like | y = CastLike(x, like)"),
    (21, f"{X} | y = Equal(x, x)"),
    (21, f"{X} | y = NonZero(x)"),
    (21, "float[n,4,4] x, int64[2] to = {5,5}, int64[2] by = {1,1} | y = Col2Im<strides=[3,3]>(x, to, by)"),
    (21, f"{X}, int64[3] more = {{1,2,1}} | y = Tile(x, more)"),
    (21, f"{X}, int64[6] pads = {{0,1,0,0,0,2}} | y = Pad(x, pads)"),
    (21, "float[n,1] x, int64[2] to = {1,3} | y = Expand(x, to)"),
    (21, "float[n,8,1] x, int64 count = {6} | y = DFT(x, count)"),
    (21, f"{BYTES}, uint8[8,3] k, uint8 z, uint8[3] u | y = MatMulInteger(x, k, z, u)"),
    (21, f"{PRODUCT} | y = QLinearMatMul(x, s, z, k, t, u, big, z)"),
    (21, f"uint8[n,1,h,w] x, uint8[2,1,2,2] k, {Q}, float big = {{9}} | y = QLinearConv(x, s, z, k, s, z, big, z)"),
    (21, f"{STEPS(1)} | y = RNN<hidden_size=1>(x, k, r, , ends)"),
    (21, f"{STEPS(3)} | y = GRU<hidden_size=1>(x, k, r, , ends)"),
    (21, f"{STEPS(4)} | y = LSTM<hidden_size=1>(x, k, r, , ends)"),
    (21, f"{IMAGE}, float[1,5] r = {{0,0,0,1,1}} | y = MaxRoiPool<pooled_shape=[2,2]>(x, r)"),
    (21, f"{IMAGE}, float[1,4] r = {{0,0,1,1}}, int64[1] i = {{0}} | y = RoiAlign(x, r, i)"),
    (21, "float[n,8] x | y = Multinomial<sample_size=30>(x)"),
    (21, f"{X} | y = RandomNormalLike(x)"),
    (21, f"{X} | y = RandomUniformLike(x)"),
    (21, "| y = RandomNormal<shape=[9]>()"),
    (21, "| y = RandomUniform<shape=[9]>()"),
    (21, f"{X} | y = Optional(x)"),
    (21, f"{X} | y = SequenceConstruct(x, x)"),
    (21, f"{X} | y = SequenceLength(items)"),
    (21, f"{X}, int64 i = {{0}} | y = SequenceAt(items, i)"),
    (21, f"{X}, int64 i = {{0}} | y = SequenceErase(items, i)"),
    (21, f"{X} | y = SequenceInsert(items, x)"),
    (21, f"{X} | y = ConcatFromSequence<axis=1>(items)"),
    (21, f"{X} | y = ConcatFromSequence<axis=-2, new_axis=1>(items)"),
    (21, "float[n,h] x | y = ai.onnx.ml.Imputer<imputed_value_floats=[1.0]>(x)"),
]  # fmt: skip
ROUTED = "float[h,32] x, float[h,2] routes"
SCALES = ", ".join(["s"] * 5 + ["z"] * 5)
OTHER = [
    f"{X}, float[3,8] k | y = TransposeMatMul<transB=1>(x, k)",
    "int16[n,h,8] x, int16[8,3] k | y = MatMulInteger16(x, k)",
    "float[n,h,16] x, uint8[24] k, float[3] most | y = MatMulBnb4<K=16, N=3, block_size=16, quant_type=1>(x, k, most)",
    f"uint8[n,8] x, uint8[8,3] k, {Q}, float big = {{9}} | y = QGemm(x, s, z, k, s, z, , big, z)",
    f"{BYTES}, {Q} | y = QLinearLeakyRelu<alpha=0.5>(x, s, z, s, z)",
    f"{BYTES}, {Q} | y = QLinearSigmoid(x, s, z, s, z)",
    f"{BYTES}, {Q}, float big = {{1}} | y = QLinearMul(x, s, z, x, s, z, big, z)",
    f"{BYTES}, {Q} | y = QLinearSoftmax<axis=1, opset=13>(x, s, z, s, z)",
    f"{BYTES}, {Q} | y = QLinearSoftmax<axis=1, opset=11>(x, s, z, s, z)",
    f"{BYTES}, {Q}, bool[n,h,8] c, uint8[8] o | y = QLinearWhere(c, x, s, z, o, s, z, s, z)",
    f"uint8[n,h,w,1] x, uint8[2,1,2,2] k, {Q}, float big = {{9}} | y = QLinearConv<channels_last=1>(x, s, z, k, s, z, big, z)",
    f"{BYTES}, uint8[8,24] k, float[24] b, float s = {{0.002}}, uint8 z = {{99}}, int32[n] ends | y = QAttention<num_heads=2>(x, k, b, s, s, ends, z, z)",
    "uint8[3,16] d, int64[n,h] i, float[3,1] s, uint8[3,1] z | y = GatherBlockQuantized<block_size=32>(d, i, s, z)",
    f"int32[n,h] i, int32[n,h] mask, uint8[3,8] e, uint8[8] g, {Q} | y, m = QEmbedLayerNormalization(i, i, e, e, e, g, g, mask, {SCALES})",
    "float[h,n,8] x, uint8[1,8,12] k, uint8[1,3,12] r, int32[n] ends, float[1] s = {0.002}, uint8[1] z = {99} | y, a, c = DynamicQuantizeLSTM<hidden_size=3>(x, k, r, , ends, , , , s, z, s, z)",
    f"{ROUTED}, float[2,32,32] k | y = MoE<k=1>(x, routes, k, , k)",
    f"{ROUTED}, uint8[2,64,16] k, float[2,64] s, uint8[2,32,16] l, float[2,32] t | y = QMoE"
    '<k=1, activation_type="swiglu", swiglu_fusion=1>(x, routes, k, s, , l, t)',
    "float[2,3,16] q, float[2,1,3,3] added, int32[2] last = {2,2}, int32 total = {3} | y, k, v = GroupQueryAttention<num_heads=1, kv_num_heads=1>(q, q, q, , , last, total, , , , added)",
    "float[2,1,16] q, float[2,1,4,16] p, float[9,8] c, int64[2,1] at, int32[2] last = {4,4}, int32 total = {5} | y, k, v = GroupQueryAttention<num_heads=1, kv_num_heads=1, do_rotary=1>(q, q, q, p, p, last, total, c, c, at)",
    f"{X}, float[8] b | y = BiasAdd(x, b, x)",
    f"{X}, float[8] b | y = BiasSplitGelu(x, b)",
    f"{X}, float[8,3] k, float[3] b | y = GemmFastGelu(x, k, b)",
    f"{IMAGE} | y = GroupNorm<groups=2, activation=0, channels_last=0>(x, g, b)",
    f"{IMAGE} | y, s = SkipGroupNorm<groups=2, activation=0, channels_last=0>(x, g, b, x)",
]


def _gelu(x):
    return x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3))) / 2


def _group_norm(x, gamma, beta, groups, **_):
    parts = x.reshape(len(x), groups, -1)
    normal = (parts - parts.mean(2, keepdims=True)) / parts.std(2, keepdims=True)
    return normal.reshape(x.shape) * gamma[:, None, None] + beta[:, None, None]


def _split_gelu(x, bias):
    left, right = np.split(x + bias, 2, -1)
    return [left * _gelu(right)]


# onnxruntime has these only for GPUs, so they are computed as its schemas describe them.
_FORMULAS = {
    "BiasAdd": lambda x, bias, skip: [x + bias + skip],
    "BiasSplitGelu": _split_gelu,
    "GemmFastGelu": lambda x, w, bias: [_gelu(x @ w + bias)],
    "GroupNorm": lambda *operands, **settings: [_group_norm(*operands, **settings)],
    "SkipGroupNorm": lambda x, g, b, skip, **rest: [_group_norm(x + skip, g, b, **rest), x + skip],
}
_KERNELS = [
    type(
        name,
        (OpRun,),
        {"op_domain": "com.microsoft", "_run": lambda _, *a, f=f, **k: (*f(*a, **k),)},
    )
    for name, f in _FORMULAS.items()
]


@dataclass(frozen=True)
class NodeCase:
    name: str
    model: onnx.ModelProto  # of one node, whose inputs are named by slot and have no shapes
    operands: dict  # by slot
    by_reference: bool = False  # as it is anyway where onnxruntime has no kernel

    @cached_property
    def _runner(self):
        if not self.by_reference:
            with suppress(Exception):  # onnxruntime's errors share no other base class
                (session := session_of(self.model)).run(None, self._feeds(self.operands))
                return session
        return ReferenceEvaluator(self.model, new_ops=_KERNELS)

    @staticmethod
    def _feeds(operands):
        return {
            f"x{s}": x if isinstance(x, list) else np.array(x, order="C")
            for s, x in operands.items()
        }

    def run(self, changes=()):
        """The results by slot, with other operands in some slots."""
        slots = [slot for slot, name in enumerate(self.model.graph.node[0].output) if name]
        with np.errstate(all="ignore"):
            results = self._runner.run(None, self._feeds(self.operands | dict(changes)))
        return dict(zip(slots, results, strict=True))

    @cached_property
    def results(self):
        return self.run()

    @property
    def is_for_onnxruntime(self):
        return not isinstance(self._runner, ReferenceEvaluator)

    @cached_property
    def node(self):
        return gw.GraphBuilder(self.typed_model).nodes[0]._node

    @cached_property
    def typed_model(self):
        """With all shapes, and with sizes and axes as constants."""
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        untyped = gw.GraphBuilder(model).nodes[0]._node
        for value, (slot, x) in zip(list(model.graph.input), self.operands.items(), strict=True):
            if use_of(untyped, slot).role in (Role.SIZE, Role.BOUND, Role.AXES):
                model.graph.input.remove(value)
                model.graph.initializer.append(onnx.numpy_helper.from_array(x, value.name))
                continue
            shapes = [item.shape for item in (x if isinstance(x, list) else [x])]
            if len(set(map(len, shapes))) == 1:
                (shape := _tensor_type(value.type).shape).Clear()
                for sizes in zip(*shapes, strict=True):
                    shape.dim.add(dim_value=sizes[0] if len(set(sizes)) == 1 else None)
        return model

    def with_settings(self, settings, operands):
        """Each setting is an operand if the operator has one of that name, or else an attribute."""
        model, operands = onnx.ModelProto(), dict(operands)
        model.CopyFrom(self.model)
        proto = model.graph.node[0]
        for name, value in settings.items():
            if (slot := self.slot_of(name)) is not None:
                operands[slot] = np.array(value, operands[slot].dtype)
            else:
                kept = [each for each in proto.attribute if each.name != name]
                del proto.attribute[:]
                proto.attribute.extend([*kept, onnx.helper.make_attribute(name, value)])
        return replace(self, model=model, operands=operands)

    def slot_of(self, name):
        names = [formal.name for formal in operator_of(self.node).signature.inputs]
        return names.index(name) if name in names else None


def _tensor_type(type_):
    while (kind := type_.WhichOneof("value")) != "tensor_type":
        type_ = getattr(type_, kind).elem_type
    return type_.tensor_type


def _is_plain(x):
    if isinstance(x, list):
        return all(map(_is_plain, x))
    return isinstance(x, np.ndarray) and x.dtype.isbuiltin != 2 and 0 < x.size < 50_000


def _node_case(name, source, arrays):
    (proto,) = source.graph.node
    types = {value.name: value.type for value in source.graph.input}
    for tensor in source.graph.initializer:
        arrays[tensor.name] = onnx.numpy_helper.to_array(tensor)
        types[tensor.name] = onnx.helper.make_tensor_type_proto(tensor.data_type, None)
    if "items" in proto.input:  # a sequence of tensors like x
        arrays["items"] = [arrays["x"], arrays["x"] * 2, -arrays["x"]]
        types["items"] = onnx.helper.make_sequence_type_proto(types["x"])
    model = onnx.ModelProto(ir_version=10, opset_import=source.opset_import)
    model.graph.name = "g"
    (node := model.graph.node.add()).CopyFrom(proto)
    operands = {slot: arrays[given] for slot, given in enumerate(proto.input) if given}
    for slot in operands:
        node.input[slot] = f"x{slot}"
        value = model.graph.input.add(name=f"x{slot}", type=types[proto.input[slot]])
        if (proto.op_type, slot) != ("MatMulNBits", 5):  # whose bias is checked on loading
            _tensor_type(value.type).ClearField("shape")
    model.graph.output.extend(onnx.ValueInfoProto(name=made) for made in proto.output if made)
    return NodeCase(name, model, operands)


@cache
def node_cases():
    """onnx's own cases of one node on NumPy's element types, and calls in text."""
    found = [
        _node_case(case.name, case.model, case.feeds)
        for case in all_cases()
        if len(case.model.graph.node) == 1 and not case.name.endswith("_expanded")
        if all(map(_is_plain, [*case.inputs, *case.outputs]))
    ]
    models = [(text, call_model(text, opset)) for opset, text in STANDARD]
    models += [(text, call_model(in_domain("ai.onnx.ml", text))) for text in CLASSICAL]
    models += [(text, microsoft_model(text)) for text in (*MICROSOFT, *FUSED, *OTHER)]
    return found + [_node_case(text, model, feeds_at(model, SIZES)) for text, model in models]
