"""Seeded damage to valid models: to fields, sizes, names, functions, external data and bytes."""

import random
from contextlib import suppress
from functools import cache

import numpy as np
import onnx
from google.protobuf.message import DecodeError, Message
from onnx import AttributeProto, NodeProto, TensorProto, helper, numpy_helper

from testkit.onnx_cases import all_cases, prepare, tensor_cases
from testkit.random_graphs import random_model
from testkit.support import TRAPS, parse, trap

QUICK = 200  # the seeds below it do without onnx's operator cases, which are slow to collect

INTEGERS = [0, 1, -1, 2, 3, -2, 5, 7, 16, 17, 64, 65, 99, -99, 1000, 2**20, 2**31 - 1, -(2**31)]
INTEGERS += [2**31, 2**32, 2**40, 2**62, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, -1.0, 0.5, 1e-30, 1e9, 3e38, float("inf"), float("-inf"), float("nan")]
TEXTS = [
    "",
    " ",
    "é名",
    "a\nb",
    "\x1b[31m",
    "\0",
    "[/b]<i>$\\{x}",
    "x" * 5000,
    "ai.onnx",
    "²",
    "-1",
]
TEXTS += [
    "ai.onnx.ml",
    "com.microsoft",
    "../m.onnx",
    ".",
    "m.onnx",
    "9" * 5000,
    "[[",
    '{"n": [2, 1]}',
]
LABELS = ["n", "n + 1", "n - 5", "n // 0", "n % 0", "-n", "n ** 99", "9 ** 9 ** 9", "2 * n * m"]
LABELS += ["max(n)", "(" * 300, "floor(n / 2)", "1e999", "n" + " + n" * 3000, "?", "0 * n", "n.m"]
KEYS = [f"graphwright.{key}" for key in ("after", "dim_bounds", "tag", "release_after")]

_FULL = """
<ir_version: 11, opset_import: ["": 21, "f": 1, "ai.onnx.ml": 3, "com.microsoft": 1],
 producer_name: "maker", producer_version: "1", domain: "home", doc_string: "all fields">
g (float[n,4] x, bool c, seq(float[4]) items, optional(float[4]) maybe, float[4] default)
  => (float[n,4] y, float[k,4] rows, int64[2] ids, bool has)
<float[4] default = {1, 2, 3, 4}, int64 trips = {2}, float scale = {0.5}, float[n,4] a,
 string[2] words = {"a", "b"}, int64[2] pads = {0, 0}>
{
    [first] a = Add(x, default)
    [call] b = f.Outer:v2 <slope = 0.25> (a, c)
    d = com.microsoft.Gelu(b)
    e = Mul(d, sparse)
    y, rows = Loop(trips, "", e) <body = step (int64 i, bool go, float[n,4] s)
        => (bool on, float[n,4] t, float[4] row)
        { on = Identity(go)  t = Add(s, a)  row = SequenceAt(items, zero) }>
    zero = Constant <value = int64 {0}> ()
    ids = ai.onnx.ml.LabelEncoder <keys_strings = ["a"], values_int64s = [1]> (words)
    has = OptionalHasElement(maybe)
}
<domain: "f", overload: "v2", opset_import: ["": 21, "f": 1]>
Outer <slope> (i, k) => (o) <float[n,4] h> {
    h = f.Inner <alpha: float = @slope> (i)
    o = If(k) <then_branch = yes () => (p) { p = f.Inner(h) },
               else_branch = no () => (q) { q = Neg(h) }>
}
<domain: "f", opset_import: ["": 21]>
Inner <alpha: float = 0.5> (i) => (o) { o = LeakyRelu <alpha: float = @alpha> (i) }
"""
_LAYERS = """
g (int64[batch,seq] ids, float[batch,3,8,8] image) => (float[batch,seq,16] y, z) {
    e = Gather(table, ids)  h = MatMul(e, w)  n = LayerNormalization(h, gain)
    s = Shape(n)  r = Reshape(n, s)  y = Softmax(r)
    c = Conv <pads = [1, 1, 1, 1]> (image, kernel)  p = MaxPool <kernel_shape = [2, 2]> (c)
    z = Flatten(p)
}"""


def full_model():
    """Nearly every field of the format is set."""
    model = parse(_FULL)
    graph = model.graph
    graph.node.insert(0, graph.node.pop(5))
    values, indices = np.float32([1, 2]), np.int64([0, 2])
    graph.sparse_initializer.append(
        helper.make_sparse_tensor(
            numpy_helper.from_array(values, "sparse"), numpy_helper.from_array(indices, "at"), [4]
        )
    )
    annotation = graph.quantization_annotation.add(tensor_name="a")
    annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    training = model.training_info.add(update_binding=[{"key": "scale", "value": "next"}])
    training.algorithm.node.append(helper.make_node("Neg", ["scale"], ["next"]))
    model.configuration.add(name="two", num_devices=2, device=["left", "right"])
    devices = graph.node[1].device_configurations.add(configuration_id="two")
    spec = devices.sharding_spec.add(tensor_name="a", device=[0, 1])
    spec.sharded_dim.add(axis=0).simple_sharding.add(dim_param="n", num_shards=2)
    parts = [model, graph, model.functions[0], graph.node[1], graph.input[0], graph.initializer[0]]
    for part in parts:
        part.doc_string = "about it"
        part.metadata_props.add(key="key", value="value")
    graph.node[2].attribute[0].doc_string = "the slope"
    graph.input[0].type.denotation = "TENSOR"
    graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    return model


def _layers():
    model, rng = parse(_LAYERS), np.random.default_rng(0)
    for name, shape in {
        "table": [30, 16],
        "w": [16, 16],
        "gain": [16],
        "kernel": [12, 3, 3, 3],
    }.items():
        model.graph.initializer.append(numpy_helper.from_array(rng.random(shape, np.float32), name))
    return model


@cache
def _traps():
    return sorted(path.stem for path in TRAPS.glob("*.onnxtxt"))


def _valid_model(dice, seed):
    kind = dice.randrange(5 if seed < QUICK else 9)
    if kind < 5:
        makers = [full_model, full_model, _layers, lambda: trap(dice.choice(_traps()))]
        return [*makers, lambda: random_model(seed)][kind]()
    if kind < 8:
        model, _ = prepare(dice.choice(tensor_cases()), dice.choice([False, True]))
    else:
        model = onnx.ModelProto.FromString(dice.choice(all_cases()).model.SerializeToString())
    return model if model.ByteSize() < 50_000 else full_model()


def messages(message):
    """It, and all within it."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if isinstance(value, Message) else value:
                yield from messages(inner)


def _is_list(message, field):
    return not isinstance(getattr(message, field.name), Message | str | bytes | int | float)


def set_bytes(message, field, data):
    """Protobuf sets a string that is not UTF-8 only by parsing it. To a list it is added."""
    tag = field.number << 3 | 2
    head = [tag] if tag < 128 else [tag & 127 | 128, tag >> 7]
    message.MergeFromString(bytes([*head, len(data)]) + data)


class Damage(random.Random):
    """Each method whose name starts with `to_` does one harm to the model."""

    def pick(self, model, *kinds):
        return self.choice([m for m in messages(model) if not kinds or isinstance(m, kinds)])

    def scalar(self, model, field):
        if field.type == field.TYPE_STRING:
            held = [v for m in messages(model) for _, v in m.ListFields() if type(v) is str]
            return self.choice(self.choice([TEXTS, held]))
        if field.type == field.TYPE_BYTES:
            return self.choice([b"", b"\xff\xfe", self.randbytes(self.randrange(17)), b"a,b->c"])
        if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE):
            return self.choice(FLOATS)
        return self.choice(self.choice([INTEGERS, range(30)]))

    def to_field(self, model):
        message = self.pick(model)
        fields = [field for field, _ in message.ListFields()]
        field = self.choice(fields if self.random() < 0.7 else message.DESCRIPTOR.fields)
        held = getattr(message, field.name)
        if self.random() < 0.2:
            message.ClearField(field.name)
        elif _is_list(message, field) and held and self.random() < 0.6:
            index = self.randrange(len(held))
            self.choice([held.reverse, lambda: held.pop(index), lambda: held.append(held[index])])()
        elif field.message_type is not None:
            inner = held.add() if _is_list(message, field) else held
            inner.SetInParent()
            inner.MergeFromString(self.pick(model, type(inner)).SerializeToString())
        elif _is_list(message, field):
            index = self.randrange(len(held) + 1)
            held[index : index + 1] = [self.scalar(model, field)]
        else:
            setattr(message, field.name, self.scalar(model, field))

    def to_encoding(self, model):
        message = self.pick(model)
        fields = [field for field in message.DESCRIPTOR.fields if field.type == field.TYPE_STRING]
        set_bytes(message, self.choice(fields), b"caf\xe9")

    def to_name(self, model):
        """The same odd name everywhere, so that the model stays whole."""
        old, new = self.choice(self.pick(model, NodeProto).output), self.choice(TEXTS)
        for message in messages(model):
            if isinstance(message, NodeProto | onnx.FunctionProto):
                for names in (message.input, message.output):
                    names[:] = [new if name == old else name for name in names]
            elif getattr(message, "name", None) == old:
                message.name = new

    def to_size(self, model):
        dim = self.pick(model, onnx.TensorShapeProto.Dimension)
        if self.random() < 0.5:
            dim.dim_value = self.choice(INTEGERS)
        else:
            dim.dim_param = self.choice(LABELS)

    def to_rank(self, model):
        dims = self.pick(model, onnx.TensorShapeProto).dim
        del dims[self.randrange(len(dims) + 1) :]
        for _ in range(self.choice([0, 0, 1, 1, 2, 33, 70])):
            dims.add(dim_value=1)

    def to_constant(self, model):
        """Other elements, in a tensor that is well formed."""
        tensor = self.pick(model, TensorProto)
        array = numpy_helper.to_array(tensor).copy()
        if self.random() < 0.3:
            array = np.resize(array, self.choice([(), (0,), (1,), (3,), (1, 2), (70,), (2, 0)]))
        if array.size and array.dtype.kind in "iuf":
            number = self.choice(FLOATS if array.dtype.kind == "f" else INTEGERS)
            with np.errstate(all="ignore"):
                where = self.choice([slice(None), self.randrange(array.size)])
                array.flat[where] = np.array(number).astype(array.dtype)
        tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))

    def to_attribute(self, model):
        node = self.pick(model, NodeProto)
        name, declared = self.choice(
            sorted(onnx.defs.get_schema(node.op_type, node.domain).attributes.items())
        )
        number = self.choice(self.choice([INTEGERS, range(-3, 5)]))
        setting = {
            AttributeProto.INTS: [number] * self.randint(1, 4),
            AttributeProto.FLOAT: self.choice(FLOATS),
            AttributeProto.FLOATS: [self.choice(FLOATS)],
            AttributeProto.STRING: self.choice([*TEXTS, b"\xff"]),
            AttributeProto.STRINGS: [self.choice([*TEXTS, b"\xff"])],
        }.get(int(declared.type), number)
        kept = [attribute for attribute in node.attribute if attribute.name != name]
        del node.attribute[:]
        node.attribute.extend([*kept, helper.make_attribute(name, setting)])

    def to_operator(self, model):
        names = sorted({schema.name for schema in onnx.defs.get_all_schemas()})
        self.pick(model, NodeProto).op_type = self.choice(names)

    def to_wiring(self, model):
        names = self.choice([(node := self.pick(model, NodeProto)).input, node.input, node.output])
        other, index = self.pick(model, NodeProto), self.randrange(len(names) + 1)
        names[index : index + 1] = [self.choice(["", "new", *other.input, *other.output])]

    def to_opset(self, model):
        self.pick(model, onnx.OperatorSetIdProto).version = self.randrange(1, 32)

    def to_metadata(self, model):
        text = self.choice([*TEXTS, f'["{self.choice(self.pick(model, NodeProto).output)}"]'])
        owner = self.choice([model, self.pick(model, NodeProto)])
        owner.metadata_props.add(key=self.choice(KEYS), value=text)

    def to_function(self, model):
        """Makes the graph a function if there is none, and harms a function or a call."""
        if not model.functions:
            _call_as_function(model)
        function = self.choice(model.functions)
        node = self.choice(function.node)
        if (way := self.randrange(6)) == 0:
            node.op_type, node.domain = function.name, function.domain
        elif way == 1:
            attribute = self.choice(node.attribute)
            attribute.ref_attr_name = self.choice([*function.attribute, "absent"])
        elif way == 2:
            function.output[self.randrange(len(function.output))] = self.choice(function.input)
        elif way == 3:
            model.graph.node.append(node)
        elif way == 4:
            self.to_field(function)

    def to_bytes(self, data):
        data, at = bytearray(data), self.randrange(len(data) + 1)
        span = slice(at, at + self.choice([1, 1, 1, 2, 8]))
        if (way := self.randrange(6)) == 0:
            return data[:at]
        flipped = [byte ^ 1 << self.randrange(8) for byte in data[span]]
        data[span] = [b"", data[span] * 2, self.randbytes(len(data[span])), flipped, flipped][
            way - 1
        ]
        return data

    def externally(self, model, folder):
        """Moves tensors to a data file, and may harm the file or the references to it."""
        data = b""
        for tensor in messages(model):
            if isinstance(tensor, TensorProto) and tensor.raw_data:
                entries = {"location": "w.bin", "offset": len(data), "length": len(tensor.raw_data)}
                if self.random() < 0.15:
                    entries[self.choice([*entries, "checksum"])] = self.choice(TEXTS + INTEGERS)
                data += tensor.raw_data
                tensor.ClearField("raw_data")
                tensor.data_location = TensorProto.EXTERNAL
                for key, value in entries.items():
                    tensor.external_data.add(key=key, value=str(value))
        if self.random() < 0.95:
            (folder / "w.bin").write_bytes(self.to_bytes(data) if self.random() < 0.3 else data)


def _call_as_function(model):
    graph = model.graph
    inputs = list(dict.fromkeys(part.name for part in (*graph.input, *graph.initializer)))
    outputs = [output.name for output in graph.output]
    model.functions.append(
        helper.make_function("f", "All", inputs, outputs, graph.node, model.opset_import)
    )
    del graph.node[:], graph.value_info[:]
    graph.node.append(helper.make_node("All", inputs, outputs, domain="f"))
    model.opset_import.add(domain="f", version=1)
    model.ir_version = max(model.ir_version, 8)


_HARMS = ["field"] * 6 + ["size", "constant", "attribute", "function"] * 2
_HARMS += ["encoding", "name", "rank", "operator", "wiring", "opset", "metadata"]
# A harm that does not suit this model, or a number that does not suit its field.
_UNSUITED = (IndexError, KeyError, TypeError, ValueError, DecodeError, onnx.defs.SchemaError)


@cache
def _ballast():
    """A weight that makes a file large enough to be opened lazily. Protobuf merges the two."""
    weight = numpy_helper.from_array(np.zeros(1 << 19), "ballast")
    return onnx.ModelProto(graph={"initializer": [weight]}).SerializeToString()


def write_case(seed, folder):
    """Writes a valid model as valid.onnx, and returns the path of its damaged copy."""
    dice = Damage(seed)
    model = _valid_model(dice, seed)
    valid = model.SerializeToString()
    (folder / "valid.onnx").write_bytes(valid)
    is_garbled, is_external = dice.random() < 0.12, dice.random() < 0.12
    harms = dice.choice([0, 0, 1] if is_garbled or is_external else [1, 1, 1, 2, 3])
    while harms:
        with suppress(*_UNSUITED):
            getattr(dice, f"to_{dice.choice(_HARMS)}")(model)
        harms -= model.SerializeToString() != valid
    if is_external:
        dice.externally(model, folder)
    path, data = folder / "m.onnx", model.SerializeToString()
    if dice.random() < 0.08:
        suffix = dice.choice([".json", ".textproto", ".onnxtxt"])
        forms = onnx.serialization.registry
        with suppress(Exception):  # onnx cannot print all that is damaged
            data = forms.get(forms.get_format_from_file_extension(suffix)).serialize_proto(model)
            path = path.with_suffix(suffix)
    data = dice.to_bytes(data) if is_garbled else data
    path.write_bytes(_ballast() + data if path.suffix == ".onnx" and dice.random() < 0.02 else data)
    return path
