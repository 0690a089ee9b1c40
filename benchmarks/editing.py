"""What one edit costs as the graph grows. None of these changes a type."""

import statistics
import time

import numpy as np

import graphwright as gw
from graphwright import op

SIZES = (1_000, 10_000)
EDITS_EACH = 100
REPEATS = 5


def opened(count):
    """Layers of MatMul, Add, LeakyRelu and a residual Add, as a file would give them."""
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", "s", 8])
    for layer in range(count // 4):
        w = b.create_const(np.eye(8, dtype=np.float32), name=f"w{layer}")
        x = x + op.LeakyRelu(x @ w + 1, name=f"act{layer}")
    b.set_output(x, name="y")
    return gw.GraphBuilder(b.to_onnx(annotate=False))


def in_a_transaction(b, layer):
    with b.transaction():
        b.node(f"act{layer}").set_attribute("alpha", 0.5)


def insert(b, layer):
    node = b.node(f"act{layer}")
    node.set_input(0, op.Tanh(node.inputs[0]))


def replace_node(b, layer):
    node = b.node(f"act{layer}")
    b.replace_node(node, op.Tanh(node.inputs[0]))


EDITS = {
    "replace_value": lambda b, i: b.replace_value(f"act{i}", op.Tanh(b.value(f"act{i}"))),
    "replace_node": replace_node,
    "remove_node": lambda b, i: b.remove_node(f"act{i}"),
    "set_input": insert,
    "set_attribute": lambda b, i: b.node(f"act{i}").set_attribute("alpha", 0.5),
    "set_constant": lambda b, i: b.value(f"w{i}").set_constant(np.ones((8, 8), np.float32)),
    "set_attribute in a transaction": in_a_transaction,
}


def microseconds(edit, count):
    """The mean over edits that are spread along the graph, the first one included."""
    b, layers = opened(count), count // 4
    start = time.process_time()
    for layer in range(0, layers, layers // EDITS_EACH)[:EDITS_EACH]:
        edit(b, layer)
    return (time.process_time() - start) / EDITS_EACH * 1e6


def main():
    print(f"| µs an edit | {' | '.join(f'{count:,} nodes' for count in SIZES)} | Ratio |")
    print("|---" * (len(SIZES) + 2) + "|")
    for name, edit in EDITS.items():
        runs = [[microseconds(edit, count) for count in SIZES] for _ in range(REPEATS)]
        small, large = map(statistics.median, zip(*runs, strict=True))
        print(f"| `{name}` | {small:.0f} | {large:.0f} | {large / small:.2f} |", flush=True)


if __name__ == "__main__":
    main()
