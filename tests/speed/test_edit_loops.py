"""An edit does the same work in a graph of any size. benchmarks/editing.py has the times."""

import sys
from functools import partial

import pytest

from graphwright import op
from testkit.edit_loops import EDITS, GRAPHS, applies, chain, opened


def lines_run(work):
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += 1
        return note

    earlier = sys.gettrace()
    sys.settrace(note)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return count


def work_of_each_edit(write, count):
    """The first edit of each kind may look at the whole graph."""
    b, nodes = opened(write, count)
    costs, last_first = {}, reversed(nodes[:-1])
    for name, edit in EDITS.items():
        if applies(write, edit):
            edit(b, next(last_first))
            costs[name] = lines_run(partial(edit, b, next(last_first)))
    return costs


@pytest.mark.parametrize("write", GRAPHS.values(), ids=GRAPHS)
def test_an_edit_does_no_more_work_in_a_larger_graph(write):
    small, large = work_of_each_edit(write, 30), work_of_each_edit(write, 120)
    assert {name: (small[name], n) for name, n in large.items() if n > 1.05 * small[name]} == {}


def test_a_chain_grows_before_a_node_at_a_steady_cost():
    b, (node,) = opened(chain, 1)

    def insert():
        node.set_input(0, op.Tanh(node.inputs[0]))

    costs = [lines_run(insert) for _ in range(20)]
    assert costs[-1] == costs[3]
    assert [n.op_type for n in b.nodes] == ["Mul", *["Tanh"] * 20, "LeakyRelu", "Neg"]
