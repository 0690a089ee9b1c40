"""Near misses: small random changes to a model, after which a rule may no longer hold.

A mutation changes the main graph in place, or raises `Unfit`. The result need not be valid.
"""

import math

import numpy as np
import onnx
from onnx import AttributeProto, TensorProto, helper, numpy_helper

from testkit.motifs import END, Unfit, need
from testkit.random_graphs import OPSETS, Dice

FLOATS = [TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE]
TYPES = [*FLOATS, *(getattr(TensorProto, t) for t in "INT64 INT32 INT8 UINT8 UINT32 BOOL".split())]  # noqa: SIM905
KIN = [
    names.split()
    for names in (
        "Add Sub Mul Div Pow Max Min Sum Mean Mod PRelu",
        "And Or Xor",
        "Greater GreaterOrEqual Less LessOrEqual Equal",
        "Neg Abs Relu Exp Log Sqrt Reciprocal Tanh Sigmoid Erf Softplus Sin Cos Floor Ceil",
        "ReduceSum ReduceMean ReduceMax ReduceMin ReduceL1 ReduceProd",
        "Softmax LogSoftmax Hardmax",
        "Conv ConvTranspose",
        "AveragePool MaxPool LpPool",
        "MatMul Gemm",
        "Reshape Expand Tile",
        "Squeeze Unsqueeze",
        "Gather GatherElements",
        "LayerNormalization RMSNormalization",
        "IsNaN IsInf",
    )
]
WORDS = {
    "auto_pad": "NOTSET VALID SAME_UPPER SAME_LOWER",
    "mode": "constant edge reflect wrap nearest linear cubic",
    "approximate": "none tanh",
    "nearest_mode": "floor ceil round_prefer_floor round_prefer_ceil",
    "keep_aspect_ratio_policy": "stretch not_larger not_smaller",
    "coordinate_transformation_mode": "half_pixel half_pixel_symmetric pytorch_half_pixel "
    "asymmetric align_corners",
}
AXES = ("axis", "axes", "perm")
MUTATIONS = []


class Mutant:
    """A copy of a model, with what mutations ask of it."""

    def __init__(self, model, dice: Dice):
        self.model, self.d = onnx.ModelProto(), dice
        self.model.CopyFrom(model)
        self.graph = self.model.graph
        self.opset = next(entry for entry in self.model.opset_import if not entry.domain)
        self.constants = {tensor.name: tensor for tensor in self.graph.initializer}
        self._names = {*self.constants, *(n for node in self.graph.node for n in node.output)}
        self._names |= {value.name for value in self.graph.input}

    def pick(self, items):
        need(items := list(items))
        return self.d.choice(items)

    def reads(self):
        """Each operand, as its node and slot."""
        return [(n, slot) for n in self.graph.node for slot, name in enumerate(n.input) if name]

    def tensor_types(self):
        graph = onnx.shape_inference.infer_shapes(self.model).graph
        types = {
            v.name: v.type.tensor_type for v in (*graph.value_info, *graph.output, *graph.input)
        }
        for name, tensor in self.constants.items():
            types[name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims).tensor_type
        return types

    def schema(self, node):
        need(not node.domain and onnx.defs.has(node.op_type, self.opset.version))
        return onnx.defs.get_schema(node.op_type, self.opset.version)

    def producer(self, name):
        return next((node for node in self.graph.node if name in node.output), None)

    def name(self):
        name = next(f"m{n}" for n in range(len(self._names) + 1) if f"m{n}" not in self._names)
        self._names.add(name)
        return name

    def array(self, name):
        return numpy_helper.to_array(self.constants[name]).copy()

    def constant(self, array):
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(array), self.name()))
        tensor = self.graph.initializer[-1]
        self.constants[tensor.name] = tensor
        return tensor.name

    def place(self, node):
        return next(i for i, other in enumerate(self.graph.node) if other.output == node.output)

    def insert(self, before, node):
        self.graph.node.insert(place := self.place(before), node)
        return self.graph.node[place]

    def call(self, before, op_type, *inputs, axes=None, **attributes):
        """Adds a node, and gives its result. `axes` go where the opset has them."""
        node = helper.make_node(op_type, inputs, [self.name()], **attributes)
        if axes is not None and "axes" in self.schema(node).attributes:
            set_attribute(node, "axes", axes)
        elif axes is not None:
            node.input.append(self.constant(np.int64(axes)))
        return self.insert(before, node).output[0]


def mutation(weight):
    def register(function):
        MUTATIONS.extend([function] * weight)
        return function

    return register


def set_attribute(node, name, value):
    kept = [attribute for attribute in node.attribute if attribute.name != name]
    kept += [] if value is None else [helper.make_attribute(name, value)]
    node.ClearField("attribute")
    node.attribute.extend(kept)


def get_attribute(node, name):
    return next((helper.get_attribute_value(a) for a in node.attribute if a.name == name), None)


def shared_read(m, is_computed=False):
    reads = [(n, slot) for n, slot in m.reads() if not is_computed or m.producer(n.input[slot])]
    names = [node.input[slot] for node, slot in reads]
    return m.pick((node, slot) for node, slot in reads if names.count(node.input[slot]) > 1)


def disturb(m, node, slot):
    x = node.input[slot]
    call = m.d.choice([("Sin", x), ("Add", x, x), ("Neg", x), ("Not", x)])
    node.input[slot] = m.call(node, *call)


@mutation(3)
def unshare(m):
    """One reader of a shared value gets other numbers in the same shape."""
    disturb(m, *shared_read(m))


@mutation(2)
def insert_node(m):
    disturb(m, *m.pick(m.reads()))


@mutation(4)
def unshare_producer(m):
    """One reader of a shared value gets it from a node of its own, which differs a little."""
    node, slot = shared_read(m, is_computed=True)
    source = m.producer(node.input[slot])
    twin = m.insert(node, source)
    twin.name, place = "", list(source.output).index(node.input[slot])
    twin.output[:] = [name and m.name() for name in source.output]
    node.input[slot] = twin.output[place]
    m.d.choice([skip_node, m.d.choice(ON_A_NODE)])(m, twin)


@mutation(1)
def skip_node(m, node=None):
    """An operand is taken from one node further up."""
    node = node or m.pick(m.graph.node)
    slot = m.pick(slot for slot, name in enumerate(node.input) if name and m.producer(name))
    source = m.producer(node.input[slot])
    node.input[slot] = m.pick(source.input[: m.d.choice([1, 2])])


@mutation(2)
def read_another(m, node=None):
    node = node or m.pick(m.graph.node)
    slot, types = m.pick(range(len(node.input))), m.tensor_types()
    earlier = [name for other in m.graph.node[: m.place(node)] for name in other.output]
    earlier += [*m.constants, *(value.name for value in m.graph.input)]
    need(own := types.get(node.input[slot]))
    alike = [name for name in earlier if name in types and types[name].elem_type == own.elem_type]
    node.input[slot] = m.pick(n for n in alike if len(types[n].shape.dim) == len(own.shape.dim))


@mutation(2)
def swap_operands(m, node=None):
    node = node or m.pick(other for other in m.graph.node if len(other.input) > 1)
    need(len(node.input) > 1)
    a, b = m.d.sample(range(len(node.input)), 2)
    node.input[a], node.input[b] = node.input[b], node.input[a]


@mutation(2)
def change_operator(m, node=None):
    node = node or m.pick(m.graph.node)
    node.op_type = m.pick(name for kin in KIN if node.op_type in kin for name in kin)


@mutation(3)
def move_axis(m, node=None):
    def axes_of(node):
        schema = m.schema(node)
        return [n for n in (*schema.attributes, *(x.name for x in schema.inputs)) if n in AXES]

    node = node or m.pick(other for other in m.graph.node if not other.domain and axes_of(other))
    name, schema, d = m.pick(axes_of(node)), m.schema(node), m.d
    need(x := m.tensor_types().get(node.input[0]))
    need(rank := len(x.shape.dim) + (node.op_type == "Unsqueeze"))
    slot = next((slot for slot, x in enumerate(schema.inputs) if x.name == name), None)
    given = "" if slot is None or slot >= len(node.input) else node.input[slot]
    old = m.array(given) if given in m.constants else np.array(get_attribute(node, name) or 0)
    count = rank if name == "perm" else min(rank, d.near(old.size, d.randint(1, rank)))
    axes = d.sample(range(rank), count)
    axes = [axis - rank * (name != "perm" and d.coin(0.3)) for axis in axes]
    need(axes)
    if slot is None:
        set_attribute(node, name, axes[0] if name == "axis" else axes)
    else:
        node.input.extend([""] * (slot + 1 - len(node.input)))
        node.input[slot] = m.constant(np.int64(axes[0] if name == "axis" else axes))


def other_number(d, number):
    if isinstance(number, bool):
        return not number
    if isinstance(number, int):
        return d.choice([number + 1, number - 1, -number, 2 * number, 0, 1, -1, 2, 3])
    usual = [-number, number * 1.01, number + 1, 2 * number, 0.0, -0.0, 1.0, -1.0, 0.5, 2.0]
    return d.choice([*usual, *usual, math.inf, -math.inf, math.nan, 1e-4, 1e4])


def other_numbers(d, array):
    """One element is changed, or all are, or they change places."""
    need(array.size and array.dtype.kind in "biuf")
    flat = array.ravel().copy()
    if flat.size > 1 and d.coin(0.15):
        return np.reshape(np.array(d.shuffled(flat), array.dtype), array.shape)
    place = d.randrange(flat.size)
    number = other_number(d, flat[place].item())
    if array.dtype.kind in "iu":
        number = max(min(number, np.iinfo(array.dtype).max), np.iinfo(array.dtype).min)
    with np.errstate(over="ignore"):
        flat[place if d.coin(0.75) else slice(None)] = number
    return flat.reshape(array.shape)


def constant_read(m, node):
    reads = [(node, slot) for slot in range(len(node.input))] if node else m.reads()
    return m.pick((node, slot) for node, slot in reads if node.input[slot] in m.constants)


@mutation(5)
def change_constant(m, node=None):
    node, slot = constant_read(m, node)
    array = other_numbers(m.d, m.array(node.input[slot]))
    if node.op_type == "Slice" and slot in (1, 2) and array.dtype == np.int64 and m.d.coin(0.3):
        array.flat[0] = m.d.choice([END, -END])
    node.input[slot] = m.constant(array)


@mutation(1)
def feed_constant(m):
    """It becomes the default of an input."""
    node, slot = constant_read(m, None)
    need(m.model.ir_version > 3)
    tensor = m.constants[m.constant(m.array(node.input[slot]))]
    m.graph.input.append(helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
    node.input[slot] = tensor.name


@mutation(5)
def change_attribute(m, node=None):
    """Any that the schema has, set or not."""
    node = node or m.pick(n for n in m.graph.node if not n.domain and m.schema(n).attributes)
    name, spec = m.pick(sorted(m.schema(node).attributes.items()))
    d, old = m.d, get_attribute(node, name)
    if old is not None and d.coin(0.15):
        new = None
    elif name in ("to", "stash_type", "softmax_precision"):
        new = d.choice(TYPES if name == "to" else FLOATS)
    elif spec.type == AttributeProto.INT:
        # With another `saturate`, onnxruntime leaves the result unwritten.
        new = d.choice([0, 1, 1, *[d.choice([-1, 2, 3])] * (name != "saturate")])
    elif spec.type == AttributeProto.FLOAT:
        new = other_number(d, spec.default_value.f if old is None else old)
    elif spec.type == AttributeProto.STRING:
        new = m.pick(WORDS.get(name, "").split())
    elif spec.type == AttributeProto.TENSOR and old is not None:
        new = numpy_helper.from_array(other_numbers(d, numpy_helper.to_array(old)))
    elif spec.type == AttributeProto.INTS:
        need(x := m.tensor_types().get(node.input[0]))
        least = 0 if "pad" in name else 1
        new = old or [least] * (len(x.shape.dim) - 2) * (2 if name == "pads" else 1)
        new[m.pick(range(len(new)))] = least + d.randint(0, 2)
    else:
        raise Unfit
    set_attribute(node, name, new)


@mutation(2)
def change_optional(m, node=None):
    """An optional operand comes or goes, or an optional result is read."""
    node = node or m.pick(m.graph.node)
    schema, d = m.schema(node), m.d
    if len(node.output) < len(schema.outputs) and d.coin():
        for _ in range(d.randint(1, len(schema.outputs) - len(node.output))):
            node.output.append(m.name())
            m.graph.output.add(name=node.output[-1])
        return
    if schema.max_input > len(schema.inputs):
        node.input.append(m.pick(node.input))
        return
    slot = m.pick(range(schema.min_input, len(schema.inputs)))
    node.input.extend([""] * (slot + 1 - len(node.input)))
    if node.input[slot]:
        node.input[slot] = ""
        return
    need(x := m.tensor_types().get(node.input[0]))
    need(x.elem_type)
    is_like_first = schema.inputs[slot].type_str == schema.inputs[0].type_str
    dtype = helper.tensor_dtype_to_np_dtype(x.elem_type) if is_like_first else d.choice("q?f")
    shape = d.choice([[], [1], *([dim.dim_value or 1] for dim in x.shape.dim)])
    node.input[slot] = m.constant(d.numbers(shape, dtype))


@mutation(2)
def change_element_type(m):
    """One type becomes another throughout."""
    old, new = m.pick(m.graph.input).type.tensor_type.elem_type, m.d.choice(TYPES)

    def convert(tensor):
        if tensor.data_type == old:
            with np.errstate(all="ignore"):
                array = numpy_helper.to_array(tensor).astype(helper.tensor_dtype_to_np_dtype(new))
            tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))

    for value in m.graph.input:
        if value.type.tensor_type.elem_type == old:
            value.type.tensor_type.elem_type = new
    for tensor in m.graph.initializer:
        convert(tensor)
    for attribute in (attribute for node in m.graph.node for attribute in node.attribute):
        convert(attribute.t)
        if attribute.name == "to" and attribute.i == old:
            attribute.i = new


@mutation(4)
def broadcast_operand(m):
    """It gains an axis, loses one, or has one of another size."""
    (node, slot), d, types = m.pick(m.reads()), m.d, m.tensor_types()
    name = node.input[slot]
    need(name in types)
    rank = len(types[name].shape.dim)
    if name in m.constants:
        array = m.array(name)
        sizes = [
            dim.dim_value
            for other in node.input
            if other in types
            for dim in types[other].shape.dim
        ]
        shape = list(array.shape)
        for _ in range(d.choice([1, 1, 2, 4])):
            size, place = (
                d.choice([1, 1, d.choice([2, *filter(None, sizes)])]),
                d.randint(0, len(shape)),
            )
            shape[place : place + d.coin()] = [size] * d.coin(0.85)
        need(array.size and math.prod(shape) < 4096)
        array = np.resize(array, shape)
        node.input[slot] = m.constant(other_numbers(d, array) if d.coin(0.3) else array)
    elif d.coin(0.4):
        node.input[slot] = m.call(node, "Unsqueeze", name, axes=[d.choice([0, d.randint(0, rank)])])
    elif d.coin(0.7):
        axes = [m.pick(range(rank))]
        node.input[slot] = m.call(node, "ReduceSum", name, axes=axes, keepdims=int(d.coin(0.7)))
    else:
        target = np.int64([2, *[1] * d.randint(0, rank)])
        node.input[slot] = m.call(node, "Expand", name, m.constant(target))


@mutation(4)
def change_sizes(m):
    """An input gains or loses an axis, or its sizes become 1, dynamic, or equal by chance."""
    d, fed = m.d, [v.type.tensor_type.shape.dim for v in m.graph.input if v.name not in m.constants]
    every = [dim for dims in fed for dim in dims]
    dims, old = m.pick(fed), m.pick(every).SerializeToString()
    size = d.choice([1, 1, "free", "free", 0, 2, *(x.dim_param or x.dim_value for x in every)])
    new = onnx.TensorShapeProto.Dimension(
        **{"dim_param" if isinstance(size, str) else "dim_value": size}
    )
    if d.coin(0.15):
        dims.insert(d.choice([0, len(dims)]), new)
    elif d.coin(0.15):
        del dims[m.pick(range(len(dims)))]
    else:
        alike = [dim for dim in every if dim.SerializeToString() == old]
        for dim in d.choice([[m.pick(alike)], alike, alike, every]):
            dim.CopyFrom(new)


@mutation(2)
def add_reader(m):
    """An inner value is an output too, or is read by another node, early or late."""
    outputs = {value.name for value in m.graph.output}
    node, slot = m.pick((n, slot) for n, slot in m.reads() if n.input[slot] not in outputs)
    name = node.input[slot]
    if m.d.coin(0.6) or not m.producer(name):
        before = m.d.choice([node, m.graph.node[-1]])
        name = m.call(before, m.d.choice(["Abs", "Reciprocal", "Shape", "Identity"]), name)
    m.graph.output.add(name=name)


@mutation(1)
def change_opset(m):
    need(not m.model.functions)
    m.opset.version = m.d.choice(OPSETS)


ON_A_NODE = [
    *(read_another, swap_operands, change_operator, move_axis),
    *(change_constant, change_attribute, change_optional),
]


def mutated(model, first, dice):
    """A copy after that mutation and up to two more, and their names. Raises `Unfit`."""
    changes = [first, *dice.choices(MUTATIONS, k=dice.choice([0, 0, 0, 1, 1, 2]))]
    for change in changes:
        change(mutant := Mutant(model, dice))
        model = mutant.model
    return model, [change.__name__ for change in changes]
