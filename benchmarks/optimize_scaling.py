"""How the optimiser's time grows with the graph: `python -m benchmarks.optimize_scaling [SIZE]`.

Each shape of graph is optimised at a tenth of the size and at the whole. Linear growth gives 10.
"""

import gc
import sys
from functools import reduce
from time import process_time

import numpy as np

import graphwright as gw
from graphwright import op

END = 2**63 - 1
ONES = np.ones((4, 4, 1), np.float32)


def chain(link):
    return lambda x, count: [reduce(link, range(count), x)]


def fan(make):
    return lambda x, count: [op.Concat(*(make(x, i) for i in range(count)), axis=0)]


def ones(x, *shape):
    return x.get_owner_builder().create_const(np.ones(shape, np.float32))


def standardize(x, _):
    centred = x - op.ReduceMean(x, [-1])
    return centred / op.Sqrt(op.ReduceMean(centred * centred, [-1]) + 1e-5) * ONES[0, :, 0]


def known_if(x, taken):
    return x.get_owner_builder().op.If(True, then_branch=taken, else_branch=lambda: -x)[0]


def shared_product(x, count):
    product = op.Conv(x, ONES)
    return [op.Sum(*(product + float(i + 1) for i in range(count)))]


def outputs(x, count):
    return [op.Identity(x) if i % 2 else op.Exp(x) for i in range(count)]


def many_slices_of_one_concat(x, count):
    joined = op.Concat(*(x + float(i) for i in range(count)), axis=1)
    return [op.Sum(*(op.Slice(joined, [4 * i], [4 * i + 4], [1]) for i in range(count)))]


def nested(x, count):
    def body(y, depth):
        y = reduce(lambda z, _: op.Neg(op.Sin(z) * 1), range(count // 100), y)
        if depth == 29:
            return y
        if depth % 2:
            return op.Loop(2, True, y, body=lambda _, go, state: (go, body(state, depth + 1)))[0]
        return known_if(y, lambda: body(y, depth + 1))

    return [body(x, 0)]


GRAPHS = {
    "Identity chain": chain(lambda x, _: op.Identity(x)),
    "Neg chain": chain(lambda x, _: -x),
    "Transpose chain": chain(lambda x, _: op.Transpose(x, perm=[0, 2, 1])),
    "Transposes and Relus": chain(lambda x, _: op.Relu(op.Transpose(x, perm=[0, 2, 1]))),
    "residual Transposes": chain(lambda x, _: x + op.Sin(x.transpose(0, 2, 1)).transpose(0, 2, 1)),
    "view chain": chain(lambda x, i: op.Reshape(x, [-1, 2, 8] if i % 2 else [-1, 16])),
    "computed Reshapes": chain(lambda x, _: op.Reshape(op.Sin(x), op.Shape(x))),
    "Cast chain": chain(lambda x, i: op.Cast(x, to=np.float32 if i % 2 else np.float64)),
    "constant terms": chain(lambda x, _: x + 1),
    "added zeros": chain(lambda x, _: x + 0),
    "Clip chain": chain(lambda x, i: op.Clip(x, -i, 9)),
    "Slice chain": chain(lambda x, _: op.Slice(x, [1], [END], [0])),
    "Pad chain": chain(lambda x, _: op.Pad(x, [1, 0, 0, 0, 0, 0])),
    "Gather chain": chain(lambda x, _: op.Gather(x, [1, 2, 3, 0], axis=1)),
    "Concat chain": lambda x, count: chain(lambda y, _: op.Concat(y, x, axis=0))(x, count),
    "biases after a Conv": lambda x, count: chain(lambda y, _: y - 1)(op.Conv(x, ONES), count),
    "normalisations": lambda x, count: chain(standardize)(x, count // 8),
    "known Ifs": lambda x, count: chain(lambda y, _: known_if(y, lambda: op.Sin(y)))(x, count // 3),
    "folding chain": lambda x, count: [x + chain(lambda y, _: op.Sin(y))(ones(x), count)[0]],
    "equal users": fan(lambda x, _: op.Exp(x)),
    "different users": fan(lambda x, i: x * float(i)),
    "Identity users": fan(lambda x, _: op.Identity(x)),
    "equal constants": fan(lambda x, _: ones(x, 9, 4, 4)),
    "users of a Conv": shared_product,
    "Slices of a Concat": many_slices_of_one_concat,
    "outputs": outputs,
    "bodies 30 deep": nested,
}  # fmt: skip


def seconds(graph, count):
    builder = gw.GraphBuilder()
    for output in graph(builder.create_input(shape=["n", 4, 4]), count):
        builder.set_output(output)
    gc.collect()
    start = process_time()
    builder.optimize()
    return process_time() - start


def main(size=20_000):
    print(f"{'graph':24}{size // 10:>9}{size:>9}{'ratio':>7}")
    for name, graph in GRAPHS.items():
        small, large = seconds(graph, size // 10), seconds(graph, size)
        print(f"{name:24}{small:8.2f}s{large:8.2f}s{large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
