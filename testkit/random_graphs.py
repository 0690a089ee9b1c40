"""Seeded random models made of `motifs`, with all that a rewrite has to respect."""

import random
import re
from contextlib import contextmanager, suppress

import numpy as np
import onnx

import graphwright as gw
from graphwright import op
from testkit.debris_motifs import DEBRIS
from testkit.motifs import MOTIFS, TYPES, Unfit, need
from testkit.rare_motifs import RARE

OPSETS = [9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 22, 23, 23, 23, 24, 24]
SIZES = ["n", "n", "m", "k", 1, 2, 3, 4, 4, 6]
DEEPEST = 3
HIGHEST_RANK = 5


class Dice(random.Random):
    """Random choices, and the values that a motif may use."""

    def start(self, builder):
        self.builder, self.pool, self.depth, self.motifs = builder, [], 0, MOTIFS

    def coin(self, chance=0.5):
        return self.random() < chance

    def near(self, usual, miss):
        return miss if self.coin(0.1) else usual

    def shuffled(self, items):
        items = list(items)
        return self.sample(items, len(items))

    def either_way(self, axis, x):
        return axis - x.rank if self.opset >= 11 and self.coin(0.3) else axis

    def axis(self, x):
        need(x.rank)
        return self.either_way(self.randrange(x.rank), x)

    def numbers(self, shape, dtype):
        rng = np.random.default_rng(self.randrange(4))  # few seeds, so that constants repeat
        is_float = np.dtype(dtype).kind == "f"
        return np.asarray(rng.normal(size=shape) if is_float else rng.integers(0, 3, shape), dtype)

    def held(self, value):
        return value if isinstance(value, gw.TensorHolder) else self.builder.create_const(value)

    def beside(self, x):
        """A shape that broadcasts with `x`, and now and then widens it."""
        own = [s if isinstance(s, int) and self.coin(0.7) else 1 for s in x.shape or ()]
        return self.choice([[], [], own[-1:], own, self.near(own[1:], [2, *own])])

    def like(self, x):
        """A value of the same type and shape."""
        twins = [y for y in self.pool if y._value.type is x._value.type and y.shape]
        return self.choice([x, *twins])

    @contextmanager
    def only(self, *values):
        outer, self.pool = self.pool, list(values)
        try:
            yield
        finally:
            self.pool = outer

    def grow(self, x):
        """A motif on `x`. Those that do not fit leave dead nodes behind."""
        self.depth += 1
        try:
            for _ in range(6 if self.depth <= DEEPEST else 0):
                with suppress(gw.GraphError, Unfit):
                    y = self.choice(self.motifs)(self, x)
                    need(y.dtype is not None and (y.rank or 0) <= HIGHEST_RANK)
                    self.pool.append(y)
                    return y
            return x
        finally:
            self.depth -= 1


def random_builder(seed, rare=False, debris=False):
    """With `rare`, it has those motifs too, and two inputs for their sizes, bounds and axes."""
    d = Dice(seed)
    d.opset = d.choice(OPSETS)
    builder = gw.GraphBuilder(opset=d.opset)
    d.start(builder)
    dtype, sizes = np.dtype(d.choice(TYPES[:-2])), SIZES[4:] if d.coin(0.2) else SIZES
    shape = d.choices(sizes, k=d.choice([1, 2, 2, 2, 3, 3, 4, 4]))
    for _ in range(d.randint(1, 3)):
        shape = [d.near(size, d.choice(sizes)) for size in shape]
        d.pool.append(builder.create_input(shape=shape, data_type=dtype))
    if rare:
        d.knobs = [builder.create_input(shape=[1], data_type=np.int64) for _ in range(2)]
        d.motifs = [*MOTIFS, *RARE]
    if debris:
        d.motifs = [*d.motifs, *DEBRIS * 4]
    for _ in range(d.randint(1, 6)):
        last = d.grow(d.pool[-1] if d.coin(0.7) else d.choice(d.pool))
    _add_output(builder, op.Identity(last) if d.coin(0.2) else last)
    names = [name for node in builder.to_onnx().graph.node for name in node.output]
    values = [x for x in map(builder.value, names) if x.dtype is not None and x.rank is not None]
    for x in d.sample(values, min(len(values), d.choice([0, 0, 1, 3]))):
        _add_output(builder, x)
    for _ in range(d.choice([0, 0, 0, 1, 4]) if values else 0):
        x = d.choice(values)
        with suppress(gw.GraphError):  # an edge may close a cycle
            d.choice(
                [
                    lambda x=x: x.after(d.choice(values)),
                    lambda x=x: x.set_node_attribute("stream", d.randint(0, 1)),
                    lambda x=x: x.set_private_attribute("range", d.randint(0, 1)),
                ]
            )()
    return builder


def _add_output(builder, x):
    builder.set_output(x if x.rank is not None else op.Reshape(x, [-1]))


def random_model(seed, rare=False, debris=False):
    """As another tool might have saved it."""
    d = Dice(seed)
    model = random_builder(seed, rare, debris).to_onnx(annotate=False)
    graph = model.graph
    model.doc_string, graph.doc_string = "the model", "the graph"
    model.metadata_props.add(key="author", value="dice")
    if d.coin(0.7):
        del graph.value_info[:]
    is_old = model.opset_import[0].version <= 10 and not model.functions and d.coin(0.3)
    for tensor in list(graph.initializer):
        if (is_old and d.coin(0.5)) or (not is_old and d.coin(0.1)):
            nodes = [onnx.helper.make_node("Constant", [], [tensor.name], value=tensor)]
            nodes += graph.node
            graph.ClearField("node")
            graph.node.extend(nodes)
            graph.initializer.remove(tensor)
        elif is_old or (tensor.data_type == onnx.TensorProto.FLOAT and d.coin(0.05)):
            graph.input.append(
                onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
            )
    if is_old and not any(a.HasField("g") for node in graph.node for a in node.attribute):
        model.ir_version = 3
    elif graph.node and d.coin(0.1):
        graph.initializer.append(onnx.numpy_helper.from_array(np.float32(0.5), "scale"))
        note = graph.quantization_annotation.add(tensor_name=d.choice(graph.node).output[0])
        note.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    return model


def misdeclare(d, model):
    """Declares sizes that hold for one run at best, as an exporter that traces does."""
    guesses = {}

    def guess(info):
        for dim in info.type.tensor_type.shape.dim:
            if set(re.findall(r"[a-z]\w*", dim.dim_param)) - {"n", "m", "k", "min", "max"}:
                size = guesses.setdefault(dim.dim_param, d.choice([1, 1, 2, 3, 4, 6, *"nmk", "r"]))
                setattr(dim, "dim_param" if isinstance(size, str) else "dim_value", size)

    pending = [model.graph]
    for graph in pending:
        pending += [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
        for info in [*graph.value_info, *(graph.output if graph is model.graph else ())]:
            guess(info)

    types = {info.name: info.type for info in (*model.graph.input, *model.graph.value_info)}
    functions = {f.name: f for f in model.functions if f.domain != "unknown" and not f.value_info}
    for node in model.graph.node:
        if (function := functions.pop(node.op_type, None)) is not None:
            names = zip(
                [*function.input, *function.output], [*node.input, *node.output], strict=True
            )
            of_this_call = {inner: types[outer] for inner, outer in names if outer in types}
            if function.node[-1].op_type == "Identity" and function.output[0] in of_this_call:
                of_this_call[function.node[-1].input[0]] = of_this_call.pop(function.output[0])
            for name, type_ in of_this_call.items():
                function.value_info.add(name=name, type=type_)
            model.ir_version = max(model.ir_version, 10)
