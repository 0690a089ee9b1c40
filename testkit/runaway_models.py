"""Small models in which something doubles, squares or branches at every step."""

import numpy as np
from onnx import AttributeProto, TensorProto, helper, numpy_helper

FLOAT, INT64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL
node = helper.make_node
MODELS = {}


def info(name, shape=None, dtype=FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def untyped(*names):
    return [helper.make_empty_tensor_value_info(name) for name in names]


def model(nodes, shapes, functions=(), sparse=(), **constants):
    """`shapes` has each input's shape or value_info. The last node makes the output."""
    inputs = [s if hasattr(s, "type") else info(name, s) for name, s in shapes.items()]
    constants = {"zero": [0], "one": [1], "flat": [-1], "yes": True, **constants}
    tensors = [numpy_helper.from_array(np.array(v), name) for name, v in constants.items()]
    outputs = untyped(nodes[-1].output[0])
    graph = helper.make_graph(nodes, "g", inputs, outputs, tensors, sparse_initializer=sparse)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("l", 1)]
    return helper.make_model(graph, opset_imports=opsets, functions=functions, ir_version=10)


def runaway(function):
    MODELS[function.__name__] = function
    return function


def chain(count, step, first="x"):
    """`step(name)` gives nodes from `name("in")` to `name("out")`; `name` keeps others apart."""
    nodes = []
    for i in range(count):

        def name(stem, i=i):
            return {"in": f"{first}_{i}" if i else first, "out": f"{first}_{i + 1}"}.get(
                stem, f"{stem}{i}"
            )

        nodes += step(name)
    return nodes


def sums(count, prefix=""):
    return [f"{prefix}a{i} + {prefix}b{i} + {prefix}c{i}" for i in range(count)]


def _squared(n):
    return [
        node("Unsqueeze", [n("in"), "one"], [n("u")]),
        node("Mul", [n("u"), n("in")], [n("m")]),
        node("Reshape", [n("m"), "flat"], [n("out")]),
    ]


def _on_sums(op_type, *operands, **attributes):
    nodes = [node("Neg", ["x"], ["t"]), node(op_type, ["t", *operands], ["y"], **attributes)]
    return lambda: model(nodes, {"x": sums(16)})


MODELS |= {
    "flattened_sums": _on_sums("Flatten", axis=0),
    "reshaped_sums": _on_sums("Reshape", "flat"),
    "counted_sums": _on_sums("Size"),
    "searched_sums": _on_sums("NonZero"),
    "normalised_sums": _on_sums("LayerNormalization", "x", axis=0),
}


@runaway
def multiplied_contents():
    nodes = [node("Shape", ["x"], ["s"]), node("ReduceProd", ["s"], ["p"])]
    squares = chain(30, lambda n: [node("Mul", [n("in"), n("in")], [n("out")])], "p")
    return model([*nodes, *squares, node("ConstantOfShape", ["p_30"], ["y"])], {"x": sums(16)})


@runaway
def reshaped_to_other_sums():
    nodes = [node("Shape", ["z"], ["s"]), node("Concat", ["s", "flat"], ["t"], axis=0)]
    nodes.append(node("Reshape", ["x", "t"], ["y"]))
    return model(nodes, {"x": sums(16), "z": [*sums(8), *sums(8, "z")]})


@runaway
def reshaped_to_products():
    sizes = ["*".join(f"s{(i + j) % 40}" for j in range(8)) for i in range(40)]
    nodes = [node("Shape", ["z"], ["s"]), node("Reshape", ["x", "s"], ["y"])]
    return model(nodes, {"x": sizes[::-1], "z": sizes})


@runaway
def endless_division():
    nodes = [node("Shape", ["z"], ["s"]), node("Concat", ["s", "flat"], ["t"], axis=0)]
    nodes.append(node("Reshape", ["x", "t"], ["y"], allowzero=1))
    return model(nodes, {"x": ["a"] * 40, "z": ["+".join("abcdefghij")]})


@runaway
def disproved_product():
    product = "*".join(f"s{i}" for i in range(40))
    proto = model([node("Neg", ["x"], ["y"])], {"x": [product]})
    proto.graph.output[0].CopyFrom(info("y", [f"{product} + s0"]))
    return proto


@runaway
def squared_symbol():
    return model(chain(40, _squared), {"x": ["n + 1"]})


@runaway
def squared_bounds():
    proto = model(chain(40, _squared), {"x": ["n"]})
    proto.metadata_props.add(key="graphwright.dim_bounds", value='{"n": [2, 9]}')
    return proto


@runaway
def squared_number():
    return model(chain(16, _squared), {"x": [3]})


@runaway
def doubled_size():
    step = lambda n: [node("Concat", [n("in"), n("in")], [n("out")], axis=0)]  # noqa: E731
    return model(chain(1200, step), {"x": ["n"]})


@runaway
def doubled_rank():
    def step(n):
        cast = node("Cast", [n("in")], [n("i")], to=INT64)
        return [cast, node("Gather", [n("in"), n("i")], [n("out")])]

    return model(chain(30, step), {"x": [1, 1]})


@runaway
def doubled_rank_of_a_constant():
    step = lambda n: [node("Gather", [n("in"), n("in")], [n("out")])]  # noqa: E731
    nodes = [*chain(5, step, "c"), node("Add", ["c_5", "c_5"], ["d"]), *chain(5, step, "d")]
    return model(nodes, {}, c=[[0]])


@runaway
def doubled_constant():
    step = lambda n: [node("Concat", [n("in"), n("in")], [n("out")], axis=0)]  # noqa: E731
    return model(chain(50, step, "c"), {}, c=[1.0])


@runaway
def doubled_string():
    step = lambda n: [node("StringConcat", [n("in"), n("in")], [n("out")])]  # noqa: E731
    return model(chain(50, step, "c"), {}, c=np.array(["ab"], object))


@runaway
def expanded_string():
    return model([node("Expand", ["c", "s"], ["y"])], {}, c=np.array(["ab"], object), s=[2**36])


@runaway
def long_float_range():
    return model([node("Range", [*"abc"], ["y"])], {}, a=0.1, b=1e11, c=0.7)


@runaway
def padded_window():
    far = {"pads": [0, 2**36], "strides": [2**36]}
    return model([node("Conv", ["c", "c"], ["y"], **far)], {}, c=np.ones((1, 1, 1), np.float32))


@runaway
def enormous_and_empty():
    nodes = [node("Expand", ["one", "s"], ["t"]), node("Tile", ["c", "r"], ["u"])]
    nodes += [node("Add", ["t", "t"], ["v"]), node("Mul", ["v", "u"], ["y"])]
    return model(nodes, {}, s=[2**40, 0, 2**40], c=[[[1]]], r=[2**40, 0, 1])


@runaway
def enormous_constant():
    return model([node("ConstantOfShape", ["s"], ["y"])], {}, s=[2**62] * 20)


@runaway
def enormous_beside_a_symbol():
    nodes = [node("Shape", ["x"], ["n"]), node("Concat", ["n", "s"], ["t"], axis=0)]
    nodes += [node("ConstantOfShape", ["t"], ["u"]), node("Neg", ["u"], ["v"])]
    return model([*nodes, node("NonZero", ["v"], ["y"])], {"x": ["n"]}, s=[2**62] * 60)


@runaway
def long_operands():
    nodes = [node(op_type, ["x", "s"], [op_type]) for op_type in ("Reshape", "Expand", "Unsqueeze")]
    nodes += [node("ConstantOfShape", ["s"], ["c"]), node("SplitToSequence", ["x", "s"], ["y"])]
    return model(nodes, {"x": ["n"], "s": info("s", [60_000], INT64)})


@runaway
def chained_equalities():
    """Each MatMul proves that a symbol is the fourth power of the next."""
    shapes = {f"a{i}": [1, f"s{i}"] for i in range(20)}
    shapes |= {f"b{i}": [f"(s{i + 1} + 1) ** 4", 1] for i in range(20)}
    nodes = [node("MatMul", [f"a{i}", f"b{i}"], [f"m{i}"]) for i in range(20)]
    return model([*nodes, node("Sum", [*(f"m{i}" for i in range(20)), "a0"], ["y"])], shapes)


@runaway
def many_broadcasts():
    shapes = {f"x{i}": [f"s{i} - t{i}"] for i in range(40)}
    return model([node("Sum", list(shapes), ["y"])], shapes)


@runaway
def wide_extremes():
    groups = [", ".join(f"{c}{i}" for i in range(15)) for c in "abcd"]
    size = "max({}) - min({}) + max({}) - min({})".format(*groups)
    wide = f"max({', '.join(f's{i}' for i in range(1000))})"
    return model([node("Add", ["x", "z"], ["y"])], {"x": [size, wide], "z": [wide, size]})


@runaway
def deep_extremes():
    size = "n"
    for i in range(20):
        size = f"min(max({size}, a{i}) // 16, b{i})"
    return model([node("Add", ["x", "z"], ["y"])], {"x": [size], "z": ["m"]})


@runaway
def deep_texts():
    ratios = "n"
    for _ in range(40):
        ratios = f"floor(a / ({ratios}) + b / c)"
    texts = [ratios, "n" + " // a % b" * 200, "n" + " * 99999999999999999999" * 300]
    return model(
        [node("Relu", ["x"], ["y"])], {"x": [*texts, "*".join(f"({s})" for s in sums(40))]}
    )


@runaway
def repeated_slices():
    def step(n):
        return [
            node("Shape", [n("in")], [n("s")]),
            node("Sub", ["k", n("s")], [n("a")]),
            node("Mod", [n("s"), "k"], [n("b")]),
            node("Slice", [n("in"), n("a"), n("b")], [n("out")]),
        ]

    return model([node("Shape", ["z"], ["k"]), *chain(40, step)], {"x": ["n"], "z": ["m"]})


def _loop(body, trips, state, result, tag):
    inputs = [info(f"i{tag}", [], INT64), info(f"c{tag}", [], BOOL), *untyped(f"v{tag}")]
    outputs = untyped(f"d{tag}", body[-1].output[0])
    body = [node("Identity", [f"c{tag}"], [f"d{tag}"]), *body]
    graph = helper.make_graph(body, f"body{tag}", inputs, outputs)
    return node("Loop", [trips, "yes", state], [result], body=graph)


@runaway
def nested_loops():
    body = [node("Concat", ["v0", "v0"], ["w0"], axis=0)]
    for i in range(25):
        inner = _loop(body, "many", f"v{i + 1}", f"r{i + 1}", i)
        body = [inner, node("Concat", [f"r{i + 1}"] * 2, [f"w{i + 1}"], axis=0)]
    return model([_loop(body, "many", "x", "y", 25)], {"x": ["n"]}, many=2**62)


@runaway
def nested_loops_of_many_trips():
    body = [node("Neg", ["v0"], ["w0"])]
    for i in range(25):
        body = [_loop(body, "many", f"v{i + 1}", f"w{i + 1}", i)]
    return model([_loop(body, "many", "x", "y", 25)], {"x": [3]}, many=2**62)


@runaway
def squared_sequence():
    """Each pair of loops adds the square of the length to it."""

    def step(n):
        outer, inner = n("o"), n("p")
        grow = [node("SequenceInsert", [f"v{inner}", "x"], [n("w")])]
        body = [_loop(grow, n("l"), f"v{outer}", n("r"), inner)]
        return [
            node("SequenceLength", [n("in")], [n("l")]),
            _loop(body, n("l"), n("in"), n("out"), outer),
        ]

    return model([node("SequenceConstruct", ["x", "x"], ["q"]), *chain(20, step, "q")], {"x": [1]})


@runaway
def nested_branches():
    nodes = [node("Neg", ["x"], ["r0"])]
    for i in range(25):
        nodes = [node("Relu", ["x"], [f"unused{i}"]), *nodes]
        branches = {
            "then_branch": helper.make_graph(nodes, "t", [], untyped(f"r{i}")),
            "else_branch": helper.make_graph(
                [node("Abs", ["x"], [f"e{i}"])], "e", [], untyped(f"e{i}")
            ),
        }
        nodes = [node("If", ["c"], [f"r{i + 1}"], **branches)]
    return model(nodes, {"x": sums(16), "c": info("c", [], BOOL)})


@runaway
def many_calls_of_doubling_functions():
    """No two calls have the same shape, so none is remembered."""

    def function(index, nodes):
        return helper.make_function(
            "l", f"f{index}", ["a"], ["b"], nodes, model([node("Neg", [], ["y"])], {}).opset_import
        )

    functions = [function(0, [node("Concat", ["a", "u"], ["b"], axis=0)])]
    functions[0].node.insert(0, node("Constant", [], ["u"], value_floats=[1.0]))
    for i in range(1, 21):
        calls = [node(f"f{i - 1}", [a], [b], domain="l") for a, b in ("at", "tb")]
        functions.append(function(i, calls))
    nodes = [node("f20", [f"x{i}"], [f"y{i}"], domain="l") for i in range(20)]
    return model(nodes, {f"x{i}": [f"n{i}"] for i in range(20)}, functions)


MODELS["fewer_graph_attributes"] = lambda: doubling_graph_attributes(20)


def _sparse(name, shape, value=np.float32(1)):  # noqa: B008
    values = numpy_helper.from_array(np.array([value]), name)
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.array([2**20 + 5])), shape)


@runaway
def sparse_operands():
    side = 2**19
    nodes = [
        node("Add", ["x", "s"], ["a"]),
        node("Mul", ["a", "t"], ["b"]),
        node("MatMul", ["b", "s"], ["c"]),
        node("Transpose", ["t"], ["d"]),
        node("MatMul", ["c", "d"], ["e"]),
        node("Mul", ["e", "half"], ["f"]),
        node("Constant", [], ["g"], sparse_value=_sparse("g", [side, side])),
        node("Constant", [], ["h"], sparse_value=_sparse("h", [side, side])),
        node("Sum", ["f", "g", "h"], ["i"]),
        node("Add", ["i", "z"], ["y"]),
    ]
    sparse = [_sparse(name, [side, side]) for name in "st"] + [
        _sparse("z", [side, side], np.float32(0))
    ]
    return model(nodes, {"x": [side, side]}, sparse=sparse, half=np.float32(0.5))


@runaway
def sparse_filters():
    nodes = [node("Conv", ["x", "w"], ["a"]), node("Mul", ["a", "half"], ["b"])]
    nodes.append(node("BatchNormalization", ["b", *"pppp"], ["y"]))
    sparse = [_sparse("w", [2**13, 2**14, 1])]
    constants = {"half": np.float32(0.5), "p": np.ones(2**13, np.float32)}
    return model(nodes, {"x": [1, 2**14, 1]}, sparse=sparse, **constants)


@runaway
def sparse_strings():
    values = helper.make_tensor("s", TensorProto.STRING, [1], [b"a"])
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array([5])), [2**39])
    return model([node("Identity", ["s"], ["y"])], {}, sparse=[sparse])


@runaway
def summed_outer_product():
    einsum = node("Einsum", ["c"] * 8, ["y"], equation="a,b,c,d,e,f,g,h->")
    return model([einsum], {}, c=np.ones(50, np.float32))


@runaway
def padded_image():
    far = {"pads": [0, 0, 2**14, 2**14], "strides": [2**15] * 2}
    return model([node("Conv", ["c", "c"], ["y"], **far)], {}, c=np.ones([1] * 4, np.float32))


@runaway
def empty_batches():
    nodes = [node("Expand", ["c", "s"], ["t"]), node("Hardmax", ["t"], ["y"], axis=0)]
    return model(nodes, {}, c=np.ones(1, np.float32), s=[2**39, 2**9, 0])


@runaway
def deep_scopes():
    return model([node("Neg", ["x"], ["y"], name="a/" * 50_000)], {"x": [1]})


@runaway
def alike_names():
    shapes = {f"x{i}": [chr(0x4E00 + i) + "?"] for i in range(3000)}
    return model([node("Neg", ["x0"], ["y"])], shapes)


@runaway
def nested_maps_and_scans():
    body = [node("Concat", ["v0", "v0"], ["w0"], axis=0)]
    for i in range(12):
        graph = helper.make_graph(body, "each", untyped(f"v{i}"), untyped(f"w{i}"))
        mapped = [
            node("SplitToSequence", [f"u{i}"], [f"q{i}"]),
            node("SequenceMap", [f"q{i}"], [f"p{i}"], body=graph),
            node("ConcatFromSequence", [f"p{i}"], [f"r{i}"], axis=0),
            node("Identity", [f"row{i}"], [f"same{i}"]),
        ]
        graph = helper.make_graph(
            mapped, "step", untyped(f"u{i}", f"row{i}"), untyped(f"r{i}", f"same{i}")
        )
        body = [
            node(
                "Scan", [f"v{i + 1}", "x"], [f"w{i + 1}", f"rows{i}"], body=graph, num_scan_inputs=1
            )
        ]
    return model(body, {"v12": ["n", 2], "x": ["m", 2]})


@runaway
def rewritten_calls():
    """What the optimiser does before each call has it inferred again."""
    proto = many_calls_of_doubling_functions()
    calls = list(proto.graph.node)
    del proto.graph.node[:]
    for i, call in enumerate(calls):
        call.input[0] = f"c{i}"
        proto.graph.node.extend(
            [node("Neg", [f"x{i}"], [f"b{i}"]), node("Neg", [f"b{i}"], [f"c{i}"]), call]
        )
    proto.graph.output.extend(untyped(*(f"y{i}" for i in range(19))))
    return proto


@runaway
def rewritten_nested_loops():
    body = [node("Concat", ["v0", "v0"], ["w0"], axis=0)]
    for i in range(25):
        twice = [node("Neg", [f"v{i + 1}"], [f"a{i}"]), node("Neg", [f"a{i}"], [f"b{i}"])]
        body = [*twice, _loop(body, "many", f"b{i}", f"w{i + 1}", i)]
    return model([_loop(body, "many", "x", "y", 25)], {"x": ["n"]}, many=3)


@runaway
def nested_constant_branches():
    nodes = [node("Neg", ["x"], ["r0"])]
    for i in range(28):
        other = helper.make_graph([node("Abs", ["x"], [f"e{i}"])], "e", [], untyped(f"e{i}"))
        then = helper.make_graph(nodes, "t", [], untyped(f"r{i}"))
        nodes = [node("If", ["yes"], [f"r{i + 1}"], then_branch=then, else_branch=other)]
    return model(nodes, {"x": ["n"]})


@runaway
def doubling_graph_attributes(count=30):
    """Each function runs the graph that it is given twice, in a graph that it passes on."""
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("l", 1)]

    def twice(result):
        branch = node("If", ["k"], [result])
        for name in ("then_branch", "else_branch"):
            branch.attribute.add(name=name, ref_attr_name="g", type=AttributeProto.GRAPH)
        return [node("Constant", [], ["k"], value=numpy_helper.from_array(np.array(True))), branch]

    functions = [helper.make_function("l", "f0", [], ["b"], twice("b"), opsets, ["g"])]
    for i in range(1, count):
        graph = helper.make_graph(twice("r"), "both", [], untyped("r"))
        call = node(f"f{i - 1}", [], ["b"], domain="l", g=graph)
        functions.append(helper.make_function("l", f"f{i}", [], ["b"], [call], opsets, ["g"]))
    leaf = helper.make_graph([node("Neg", ["x"], ["z"])], "leaf", [], untyped("z"))
    return model([node(f"f{count - 1}", [], ["y"], domain="l", g=leaf)], {"x": [1]}, functions)


@runaway
def deepest_calls():
    """Functions and loops within each other, as deep as they may be."""
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("l", 1)]
    inner, functions = node("Neg", ["v0"], ["w0"]), []
    for i in range(4):
        for j in range(15 * i, 15 * i + 15):
            inner = _loop([inner], "", f"v{j + 1}", f"w{j + 1}", j)
        yes = node("Constant", [], ["yes"], value=numpy_helper.from_array(np.array(True)))
        ends = [f"v{j + 1}"], [f"w{j + 1}"]
        functions.append(helper.make_function("l", f"f{i}", *ends, [yes, inner], opsets))
        inner = node(f"f{i}", *ends, domain="l")
    return model([inner], {"v60": ["n"]}, functions)
