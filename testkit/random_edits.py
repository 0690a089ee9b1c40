"""Seeded random edits through the public graph. Many of them are wrong, and must be refused.

Each function builds what its edit needs, and gives the edit itself as a function.
"""

from functools import partial

import numpy as np

import graphwright as gw
from graphwright import op, pattern as p
from testkit.motifs import Unfit, need

EDITS = []


class Abandoned(Exception):
    """What a user's own code might raise."""


def edit(weight):
    def register(function):
        EDITS.extend([function] * weight)
        return function

    return register


def scopes(builder):
    """Each graph's builder, with the builders whose values it can read."""
    found = [(root, [root]) for root in (builder, *builder.functions.values())]
    for scope, around in found:
        found += [
            (body, [body, *around]) for node in scope.nodes for body in node.subgraphs.values()
        ]
    return found


def values_of(scope):
    made = [x for node in scope.nodes for x in node.outputs if x is not None]
    return [*scope.inputs, *scope.initializers, *made]


def pick_node(d, builder):
    """A node, its graph's builder, and the values that are visible there."""
    choices = [(node, scope, around) for scope, around in scopes(builder) for node in scope.nodes]
    need(choices)
    node, scope, around = d.choice(choices)
    return node, scope, [x for each in around for x in values_of(each)]


def similar(d, x, visible):
    """Mostly one that fits."""
    alike = [y for y in visible if x is not None and y.dtype == x.dtype and y.rank == x.rank]
    return d.choice(alike if alike and d.coin(0.85) else visible)


def grown(d, scope, x):
    need(x is not None and x.dtype is not None)
    d.builder = scope
    with d.only(x):
        return d.grow(x)


@edit(6)
def set_input(d, builder):
    node, _, visible = pick_node(d, builder)
    need(node.inputs)
    slot = d.randrange(len(node.inputs) + d.coin(0.1))
    old = [*node.inputs, None][slot]
    return partial(
        node.set_input, slot, d.choice([None, 1]) if d.coin(0.1) else similar(d, old, visible)
    )


@edit(3)
def insert_before(d, builder):
    node, scope, _ = pick_node(d, builder)
    need(node.inputs)
    slot = d.randrange(len(node.inputs))
    return partial(node.set_input, slot, grown(d, scope, node.inputs[slot]))


@edit(4)
def set_attribute(d, builder):
    with_settings = [n for scope, _ in scopes(builder) for n in scope.nodes if n.attributes]
    need(with_settings)
    node = d.choice(with_settings)
    name, old = d.choice(sorted(node.attributes.items()))
    if name in ("then_branch", "else_branch"):
        new = d.choice([*node.subgraphs.values(), lambda: [op.Abs(x) for x in node.inputs]])
    elif isinstance(old, tuple):
        new = d.shuffled(old)
    elif isinstance(old, np.ndarray):
        new = old + np.ones((), old.dtype)
    else:
        new = d.choice([None, 0, 1, -1, 7, old])
    return partial(node.set_attribute, name, new)


@edit(4)
def set_constant(d, builder):
    constants = [x for s, _ in scopes(builder) for x in values_of(s) if x.constant is not None]
    need(constants)
    x = d.choice(constants)
    old = x.constant
    new = [
        old + np.ones((), old.dtype),
        np.flip(old),
        np.zeros_like(old),
        np.concatenate([np.atleast_1d(old)] * 2),
        old.astype("f8"),
    ]
    return partial(x.set_constant, np.asarray(d.choice(new)))


@edit(4)
def replace_value(d, builder):
    node, scope, visible = pick_node(d, builder)
    old = d.choice([x for x in (*node.outputs, *node.inputs) if x is not None])
    return partial(
        scope.replace_value, old, grown(d, scope, old) if d.coin() else similar(d, old, visible)
    )


@edit(3)
def replace_node(d, builder):
    node, scope, _ = pick_node(d, builder)
    need(node.inputs)
    new = node.copy_with() if d.coin() else [grown(d, scope, node.inputs[0])]
    return partial(builder.replace_node, node, new)


@edit(3)
def remove_node(d, builder):
    return partial(builder.remove_node, pick_node(d, builder)[0])


@edit(2)
def retype_input(d, builder):
    need(builder.inputs)
    x = d.choice(builder.inputs)
    if d.coin(0.3):
        return partial(x.set_data_type, d.choice([gw.DataType.DT_FLOAT, gw.DataType.DT_DOUBLE]))
    return partial(
        x.set_shape, [s if isinstance(s, int) else d.choice([-1, 1, 3]) for s in x.shape or ()]
    )


@edit(2)
def change_interface(d, builder):
    x = d.choice(values_of(builder))
    name, later = builder.unique_name(), grown(d, builder, x) if d.coin(0.2) else x
    return d.choice(
        [
            lambda: builder.expose(x),
            lambda: builder.rename({x.value_name: name}),
            lambda: builder.cut(outputs=x),
            lambda: builder.cut(inputs=x),
            lambda: builder.set_output(later),
            lambda: builder.fix_dims({d.choice("nmk"): d.randint(1, 4)}),
            lambda: builder.rename_dims({d.choice("nmk"): d.choice("nmk")}),
            lambda: builder.declare_dim(d.choice("nmk"), min=1, max=4),
        ]
    )


@edit(1)
def mark(d, builder):
    node, _, visible = pick_node(d, builder)
    return partial(
        node.output.set_node_attribute("seen", 1).after, *d.choices(visible, k=2 - d.coin())
    )


@edit(2)
def change_model(d, builder):
    def convert():
        builder.convert_opset(min(max(builder.opsets[""] + d.choice([-14, -1, 1, 4]), 7), 24))

    return d.choice([builder.optimize, builder.inline_functions, convert])


@edit(1)
def optimize_with_a_rule_that_raises(d, builder):
    visits = iter(range(d.randint(0, 12)))

    @gw.rewrite(p.any_node())
    def impatient(root):
        root.output.get_owner_builder().create_const(1.0)
        if next(visits, None) is None:
            raise Abandoned

    return partial(builder.optimize, extra=[impatient])


@edit(1)
def cond_that_fails(d, builder):
    x = d.choice(values_of(builder))

    def then():
        set_constant(d, builder)()
        return grown(d, builder, x)

    def otherwise():
        raise Abandoned

    return partial(gw.cond, True, then, otherwise, builder=builder)


REFUSALS = (gw.GraphError, Abandoned, Unfit)
