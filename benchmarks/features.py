"""A model that nothing was tuned on, and a call of every public function and command on it.

`benchmarks.scaling` runs them. Each is a statement that sees the names of `namespace`.
"""

import inspect
import re
from pathlib import Path

import numpy as np
import onnx  # noqa: F401  # for the statements
from safetensors.numpy import save_file

import graphwright as gw
from graphwright import nn, op, pattern as p
from graphwright._cli import load_commands

SIZES = {"batch": 2, "seq": 6}
HEADS = 2


@gw.function
def swish(x):
    return x * op.Sigmoid(x)


def norm(x, scale):
    centred = x - x.mean(-1, keepdims=True)
    return centred / op.Sqrt((centred * centred).mean(-1, keepdims=True) + 1e-5) * scale


def layer(x, bias, shift, flag, weight):
    """Attention, a convolution, a call and a branch, with an exporter's arithmetic on shapes."""
    width = x.shape[2]
    h = norm(x, 1 + weight(width))
    sizes = op.Shape(h, end=2)
    q, k, v = (
        op.Reshape(h @ weight(width, width), op.Concat(sizes, [HEADS, width // HEADS], axis=0))
        for _ in range(3)
    )
    scores = q.transpose(0, 2, 1, 3) @ k.transpose(0, 2, 3, 1) * (HEADS / width) ** 0.5 + bias
    mixed = (op.Softmax(scores) @ v.transpose(0, 2, 1, 3)).transpose(0, 2, 1, 3)
    x = x + op.Reshape(mixed, op.Shape(x)) @ weight(width, width)
    h = op.Conv(x.mT, weight(width, 1, 3), group=width, pads=[1, 1]).mT
    h = op.LeakyRelu(op.Identity(h) @ weight(width, width) + shift, alpha=0.2)
    h = gw.cond(flag, lambda: op.Tanh(h), lambda: op.Softsign(h))
    return x + swish(h) @ weight(width, width) * 0.1


def build(layers, width):
    """Each layer has an input and an output, reads one mask, and is read by one wide Concat."""
    rng = np.random.default_rng(0)

    def weight(*shape):
        return rng.standard_normal(shape, np.float32) / np.float32(2 * shape[0] ** 0.5)

    b = gw.GraphBuilder("corners", opset=20)
    x = b.create_input(name="x", shape=["batch", "seq", width])
    mask = b.create_input(name="attention_mask", data_type=np.int64, shape=["batch", "seq"])
    flag = b.create_input(name="flag", data_type=bool)
    bias = (1 - mask[:, None, None, :].astype(np.float32)) * -1e4
    pooled = []
    for number in range(layers):
        with b.scope(f"layer{number}"):
            shift = b.create_input(name=f"shift{number}", shape=[width])
            x = layer(x, bias, shift, flag, weight)
            b.set_output(x.mean(1), name=f"state{number}")
            pooled.append(x[:, 0])
    b.set_output(op.Concat(*pooled, axis=1), name="y")
    return b


FAULTY = Path(__file__).parents[1] / "testkit" / "faulty_runtime.py"
DEFINITIONS = """import graphwright as gw
Twice = gw.define_operator("Twice", domain="corners", inputs=["x"], body=lambda x: x + x)"""


def write_files(layers, width):
    """Into the working folder. Gives the numbers of nodes and of bytes."""
    b = build(layers, width)
    b.save("model.onnx", annotate=False, all_types=False)
    arrays = {f"layer.{i}.weight": w.constant for i, w in enumerate(b.initializers)}
    save_file(arrays, "model.safetensors")
    rng, lengths = np.random.default_rng(1), tuple(SIZES.values())
    feeds = {f"shift{n}": rng.standard_normal(width, np.float32) for n in range(layers)}
    feeds |= {"x": rng.standard_normal((*lengths, width), np.float32), "flag": np.array(True)}
    np.savez("feeds.npz", **feeds, attention_mask=np.ones(lengths, np.int64))
    (frozen := b.copy()).fix_dims({"batch": 1})
    frozen.inline_functions()
    frozen.optimize()
    frozen.save("frozen.onnx")
    (optimised := b.copy()).optimize()
    optimised.save("optimised.onnx")
    (changed := b.copy()).find(p.LeakyRelu("x"))[-1].root.set_attribute("alpha", 0.3)
    changed.save("changed.onnx")
    encoder = b.extract(outputs="y")  # without what could read padding
    for node in [node for node in encoder.nodes if node.op_type == "Conv"]:
        encoder.replace_value(node.output, node.inputs[0])
    encoder.replace_value("flag", encoder.create_const(True))
    encoder.inline_functions()
    encoder.optimize(target="onnxruntime")
    encoder.save("encoder.onnx")
    Path("definitions.py").write_text(DEFINITIONS)
    return len(list(b.walk())), sum(array.nbytes for array in arrays.values())


@gw.rewrite(p.LeakyRelu("x"))
def relu(x):
    return op.Relu(x)


def gates(width, count):
    return dict.fromkeys(["weight_ih_l0", "weight_hh_l0"], np.ones((count * width, width), "f"))


def namespace(layers, width):
    """With a builder that has just been opened. `places` has a layer's names for each layer."""
    b = gw.load("model.onnx")
    activations = [node for node in b.nodes if node.op_type == "LeakyRelu"]
    products = [node.inputs[0].producer.inputs[0].producer for node in activations]
    places = [
        {"i": i, "node": node, "x": node.output, "w": product.inputs[1], "name": f"new{i}"}
        for i, (node, product) in enumerate(zip(activations, products, strict=True))
    ]
    norms = dict.fromkeys(["weight", "running_mean", "running_var"], np.ones(width, np.float32))
    own = {"b": b, "norms": norms, "places": places, "feeds": dict(np.load("feeds.npz"))}
    return globals() | own | {"layers": layers, "width": width}


WHOLE = """
build(layers, width)
gw.trace(lambda x: [x := op.Tanh(x) + x for _ in range(20 * layers)][-1], {"x": (float, ["n"])})
gw.load("model.onnx")
gw.infer_shapes(onnx.load("model.onnx"))
b.load_safetensors("model.safetensors").layers("layer")
nn.KVCache.from_inputs(b, layers, ["batch", HEADS, "past", 8]).set_outputs()
b.save("out")
b.to_onnx()
b.to_python("out.py")
b.copy()
b.build_and_reset()
b.nodes, b.inputs, b.outputs, b.initializers, b.functions, b.opsets, list(b.walk())
b.find(p.Add(p.MatMul("x", "w"), "y"))
b.cut(outputs="y")
b.extract(outputs=f"state{layers // 2}")
b.call_model("model.onnx", b.inputs, inline=True)
b.inline_functions()
b.add_training_info(onnx.TrainingInfoProto())
b.apply(relu)
b.why_not(relu, places[0]["x"])
b.fix_dims(SIZES)
b.rename_dims({"seq": "length"})
b.declare_dim("seq", min=1, max=512)
b.free_dim("x", 2, "width")
gw.load("frozen.onnx").make_dynamic({"x": {0: "batch"}, "attention_mask": {0: "batch"}})
b.optimize()
b.optimize(verify=True)
b.optimize(target="onnxruntime")
b.optimize(gw.builtin_rules()[:1], extra=[relu])
b.convert_opset(13)
b.convert_opset(23)
b.check()
b.lower(target="tract")
gw.load("encoder.onnx").skip_padding()
b.convert_precision("float16", feeds=feeds, tolerance=0.1)
b.convert_precision("int8", feeds=feeds, tolerance=0.5)
gw.ship(b, "out", feeds=feeds)
b.run(feeds)
b.runner()
b.set_examples(feeds), b.value("y").example
b.find_nonfinite(feeds)
b.profile(feeds)
gw.compare("model.onnx", "optimised.onnx")
gw.compare("model.onnx", "changed.onnx")
gw.compare_runtimes(b, "onnxruntime")
gw.reduce(b, f"{FAULTY}:refuse,Concat").save("out")
gw.reduce(b, f"{FAULTY}:1.5,LeakyRelu")
gw.diff("model.onnx", "optimised.onnx")
b.peak_memory()
b.plan_memory(SIZES)
b.largest_size("seq", 2**32, {"batch": 2})
b.reorder_for_memory(SIZES)
b.costs()
b.weight_statistics()
b.listing(tags=True, releases=True, inplace=True)
b.report("out", SIZES)
"""

# Once for each layer, so that ten times the calls meet ten times the nodes.
EACH = """
b.create_input(name=name, shape=[gw.dim(name, max=9)]), b.create_inputs(2)
b.make_input(name, np.float32, [2]), b.make_output(b.make_node("Neg", [name])[0])
b.make_initializer(onnx.numpy_helper.from_array(w.constant, name))
b.create_const(w.constant), b.create_sparse_const([1.0], [0], [width])
[getattr(b, key)(["1" if "string" in key else 1]) for key in dir(b) if "create_const_" in key]
b.set_output(b.op.Neg(x), name=name)
b.has_name(name), b.unique_name(), b.value(x.value_name), b.node(node.name), gw.same(x, w)
b.describe_model(doc=name), b.describe_graph(doc=name)
b.describe_node(node, doc=name), b.describe_value(x, doc=name), b.set_quantization(x, w)
b.set_private_attribute("layer", i), b.private_attributes
with b.scope(name), b.after(x), b.node_attributes(layer=i), b.transaction(): -x
f = b.make_local_function(name, attributes={"a": 0.1}); f.make_input("x", np.float32); f.attribute_ref("a")
f = b.make_subgraph(); f.set_output(f.op.Neg(x)); op.If(b.value("flag"), then_branch=f, else_branch=f)
gw.cond(x.sum() > 0, lambda: -x, lambda: x), gw.switch(x.argmax(), [op.Neg, op.Abs], x)
gw.while_loop(lambda y: y.sum() > 0, op.Neg, x), gw.fori_loop(0, 3, lambda _, y: -y, x)
gw.scan(lambda total, row: (total + row, row), x[0], x)
gw.function(op.Neg, name=name)(x)
gw.define_operator(name, domain="corners", inputs=["x"], body=op.Neg)(x)
gw.shape_rule(name, domain="rules")(lambda x: x.shape), gw.rewrite(p.Neg("x"))(lambda x: x)
b.replace_value(x, op.Relu(node.inputs[0]))
b.replace_node(node, [op.Relu(node.inputs[0])])
b.remove_node(node)
b.rename({x.value_name: name})
b.expose(x)
b.declare_type(-x, np.float32, ["batch", "seq", width]), b.reserve_names(values=[name])
b.set_default(f"shift{i}", np.zeros(width, np.float32))
node.set_attribute("alpha", 0.3), node.set_input(0, -node.inputs[0]), node.copy_with(alpha=0.1)
node.attribute("alpha"), node.attributes, node.ints("axes"), node.domain, node.op_type, node.opset
node.function, node.subgraphs, node.output, node.outputs, node.predecessors, node.successors
w.set_constant(2 * w.constant)
y = b.create_input(); y.set_shape([1, 2, 3, 4]); y.set_data_type(gw.DataType.DT_INT32); y.set_format(gw.Format.FORMAT_NCHW); y.to_format(gw.Format.FORMAT_NHWC)
x.set_private_attribute("layer", i), x.set_node_attribute("layer", i), x.after(b.value("x").sum())
x.private_attributes, x.node_attributes, x.runs_after, x.producer, x.consumers, x.get_owner_builder()
x.name, x.dtype, x.shape, x.rank, x.ndim, x.size, x.format, x.to_device(x.device)
x.add(x), x.sub(x), x.mul(x), x.div(x), x.dot(w), x.clip(0, 1), x.round(), x.conj(), x.real, x.imag
x.sum(), x.mean(), x.prod(), x.min(), x.max(), x.std(), x.var(), x.all(), x.any(), x.argmin(), x.trace()
x.T, x.mT, x.transpose(), x.swapaxes(0, 1), x.reshape(-1), x.ravel(), x.flatten(), w[None].squeeze()
x.cumsum(), x.cumprod(), x.take([0]), x.repeat(2), x.diagonal(), x.nonzero(), x.astype(int), x.copy().fill(0)
x.argsort(), x.argpartition(1), x.copy().sort(), x[0, 0].searchsorted(x)
np.linalg.norm(x), np.einsum("bsw,btw->bst", x, x), np.pad(x, 1), np.fft.rfft(x).real, np.stack([x, x])
nn.linear(x, {"weight": w}), nn.embedding(b.value("attention_mask"), {"weight": w})
nn.conv(x.mT, {"weight": w[..., None]}), nn.conv_transpose(x.mT, {"weight": w[..., None]})
nn.layer_norm(x, norms), nn.rms_norm(x, norms), nn.group_norm(x.mT, norms, 2), nn.batch_norm(x.mT, norms)
nn.lstm(x, gates(width, 4)), nn.gru(x, gates(width, 3))
nn.attention(nn.rotary(x, b.value("attention_mask"), heads=HEADS), x, x, heads=HEADS, is_causal=True)
op.ms.BiasGelu(x, w[0])
"""  # noqa: E501

COMMANDS = """
check model.onnx
compare model.onnx optimised.onnx
convert model.onnx -o out --to float16 --feed feeds.npz --tolerance 0.1
cut model.onnx -o out --to y
demo -o out
diff model.onnx changed.onnx
edit model.onnx -o out --inline --opset 21 --rename y=z
generate definitions.py --name corners -o out
infer model.onnx -o out
inspect model.onnx --fit seq=4GiB
join model.onnx changed.onnx -o out
lower model.onnx -o out --target opencv
optimize model.onnx -o out
profile model.onnx
python model.onnx -o out.py
reduce model.onnx -o out --runtime {FAULTY}:refuse,Softmax
report model.onnx -o out
run model.onnx
sdk out
ship model.onnx -o out
show model.onnx
"""
TAKE_NO_MODEL = ("demo", "generate", "sdk")


def lacking():
    """The public functions, methods, properties and commands that no line above has."""
    owners = {
        "gw": gw,
        "nn": nn,
        "[bf]": gw.GraphBuilder,
        "node": gw.Node,
        "[xyw]": gw.TensorHolder,
    }
    missing = [
        f"{prefix}.{name}"
        for prefix, owner in owners.items()
        for name in getattr(owner, "__all__", dir(owner))
        if not name.startswith(("_", "create_const_"))
        if inspect.isclass(owner) or inspect.isfunction(getattr(owner, name))
        if not re.search(rf"(\b{prefix}|[\])])\.{name}\b", WHOLE + EACH)
    ]
    commands = (command.callback.__name__ for command in load_commands().registered_commands)
    return missing + [name for name in commands if f"\n{name} " not in COMMANDS]
