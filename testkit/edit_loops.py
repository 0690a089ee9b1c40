"""Loops that edit each layer of a graph once. No edit changes a type, so each should cost the same.

`GRAPHS` build `count` layers of a Mul by a weight and a LeakyRelu; `EDITS` take one LeakyRelu.
"""

import numpy as np

import graphwright as gw
from graphwright import op

ROW = np.ones((1, 4), np.float32)


def layer(x, number=0):
    return op.LeakyRelu(x * np.full(4, 1 + number / 2**20, np.float32))


def chain(x, count):
    for number in range(count):
        x = layer(x, number)
    return -x


def wide(x, count):
    return op.Concat([layer(x, number) for number in range(count)], axis=1)


def outputs(x, count):
    for number in range(count):
        x.get_owner_builder().set_output(x := layer(x, number))
    return -x


def after_proofs(x, count):
    """Each Concat proves that two sizes are equal."""
    b = x.get_owner_builder()
    for number in range(count // 4):
        rows = b.create_input(shape=[f"rows{number}", 4], example=ROW)
        x = x + op.Concat(x, rows, axis=1)[:, :4]
    return chain(x, count)


def unknown_operators(x, count):
    """Their shapes are only declared."""
    b = x.get_owner_builder()
    for number in range(count):
        (name,) = b.make_node("Secret", [layer(x, number)], domain="edit_loops")
        x = b.value(name).set_data_type(gw.DataType.DT_FLOAT).set_shape([1, 4])
    return x


def branch(x, count):
    return gw.cond(x.sum() > 0, lambda: chain(x, count), lambda: -x)


def branches(x, count):
    flag = x.sum() > 0
    for number in range(count):
        x = gw.cond(flag, lambda x=x, number=number: -layer(x, number), lambda x=x: -x)
    return x


def loop(x, count, step=lambda h: h):
    start = np.int64(0), x
    return gw.while_loop(lambda i, h: i < 2, lambda i, h: (i + 1, step(chain(h, count))), start)[1]


def growing_loop(x, count):
    return loop(x, count, lambda h: op.Concat(h, h, axis=0))


def function(x, count):
    return gw.function(lambda h: chain(h, count))(x)


GRAPHS = {
    "A chain": chain,
    "Before a wide Concat": wide,
    "Each an output": outputs,
    "After many proofs": after_proofs,
    "Between unknown operators": unknown_operators,
    "A branch": branch,
    "Many branches": branches,
    "A Loop": loop,
    "A Loop whose state grows": growing_loop,
    "A function": function,
}


def opened(write, count):
    """As a file gives it, and its LeakyRelu nodes."""
    b = gw.GraphBuilder(opset={"": 23, "edit_loops": 1})
    b.set_output(write(b.create_input(name="x", shape=["n", 4]), count), name="y")
    b = gw.GraphBuilder(b.to_onnx())
    nodes = [node for scope in (b, *b.functions.values()) for node in scope.walk()]
    return b, [node for node in nodes if node.op_type == "LeakyRelu"]


def set_input(b, node):
    """The reader's slot is looked up inside, since its `inputs` are as many as it is wide."""
    for _, slot in list(node.output._value.uses)[:1]:
        node.output.consumers[0].set_input(slot, op.Tanh(node.output))


def in_a_transaction(b, node):
    with b.transaction():
        b.replace_node(node, op.Tanh(node.inputs[0]))


def rename(b, node):
    node.output.get_owner_builder().rename({node.output.value_name: f"{node.name}_renamed"})


def example(b, node):
    if b._model.examples is None:
        b.set_examples({x.name: ROW for x in b.inputs})
    return node.set_attribute("alpha", 0.5).output.example


def weight(node):
    return node.inputs[0].producer.inputs[1]


EDITS = {
    "replace_value": lambda b, node: b.replace_value(node.output, op.Tanh(node.output)),
    "replace_node": lambda b, node: b.replace_node(node, op.Tanh(node.inputs[0])),
    "replace_node in a transaction": in_a_transaction,
    "remove_node": lambda b, node: b.remove_node(node),
    "set_input": set_input,
    "set_attribute": lambda b, node: node.set_attribute("alpha", 0.5),
    "set_constant": lambda b, node: weight(node).set_constant(-ROW[0]),
    "set_shape": lambda b, node: node.output.set_shape([-1, 4]),
    "after": lambda b, node: node.output.after(node.inputs[0]),
    "rename": rename,
    "expose": lambda b, node: b.expose(node.output),
    "set_attribute, then example": example,
}


def applies(graph, edit):
    """A body's values are no outputs, and what cannot be run alone has no example."""
    in_body = graph in (branch, branches, loop, growing_loop, function)
    if edit is example:
        return graph not in (function, unknown_operators)
    if edit is EDITS["set_shape"]:  # which does change a type there
        return graph is not function
    return not (in_body and edit is EDITS["expose"])
