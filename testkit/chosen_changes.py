"""Which changes are tried on a call: some for every operator, and then random ones."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import graphwright as gw
from graphwright._inference.operators import operator_at
from testkit.changes import (
    at_opset,
    with_broadcast,
    with_operand,
    with_outputs,
    with_rank,
    with_setting,
    with_size,
    with_source,
    with_symbols,
    with_type,
    with_weights,
)
from testkit.support import NEWEST_RUNNABLE
from testkit.variants import LARGEST, Call, enumerated, opsets_of

Change = Callable[..., Call | None]  # of a call, with the dice as `d`


def type_changes(call: Call) -> Iterator[tuple[str, gw.DataType, Change]]:
    signature = call.operator.signature
    formals = {f.variable: f for f in (*signature.outputs[:1], *signature.inputs[::-1])}
    for variable, formal in formals.items():
        dtypes = [dtype for dtype in formal.dtypes if "complex" not in dtype.label]
        if call.domain:  # onnxruntime's own state no types
            dtypes = [gw.DataType.DT_FLOAT, gw.DataType.DT_FLOAT16]
        for dtype in dtypes if len(dtypes) > 1 else ():
            yield variable, dtype, partial(with_type, variable=variable, dtype=dtype)


def aimed_changes(call: Call) -> Iterator[tuple[str, str, Change]]:
    """Those that are tried for every operator, each with the feature and value that it is for."""
    signature = call.operator.signature
    for opset in opsets_of(call):
        since = operator_at("", call.op_type, opset).signature.since
        yield "version", str(since), partial(at_opset, opset=opset)
    if not call.given:
        return
    first = signature.input(min(call.given)).name
    for rank in range(7):
        yield f"{first}.rank", str(rank), partial(with_rank, rank=rank)
    yield f"{first}.sizes", "empty", partial(with_size, new=0)
    yield f"{first}.sizes", "symbolic", partial(with_symbols, symbols="all")
    for slot, formal in enumerate(signature.inputs):
        yield f"{formal.name}.source", "", partial(with_operand, slot=slot)
        for source in ("fed", "constant", "folded"):
            value = source.replace("fed", "variable")
            yield f"{formal.name}.source", value, partial(with_source, slot=slot, source=source)
    for name, choices in enumerated(signature).items():
        for choice in choices if name != "activations" else ():
            yield name, str(choice) or "empty", partial(with_setting, name=name, choice=choice)
    for name in signature.attributes or ():
        yield name, "absent", lambda call, d, name=name: call.with_settings(**{name: None})
        yield from [(name, "", partial(with_setting, name=name))] * 3


def random_change(call: Call, d: random.Random) -> Change:
    signature = call.operator.signature
    slots = range(len(signature.inputs) + 2 * any(f.variadic for f in signature.inputs))
    opsets = [opset for opset in opsets_of(call) if opset <= NEWEST_RUNNABLE]
    common = [each for _, dtype, each in type_changes(call) if dtype.numpy.kind in "fiub"]
    sources = product(slots, ("fed", "constant", "constant", "folded"))
    weighted = [
        (1, [partial(at_opset, opset=opset) for opset in opsets]),
        (1.2, common),
        (
            1,
            [partial(with_source, slot=slot, source=source) for slot, source in sources][
                4 * (len(slots) < 2) :
            ],
        ),
        (0.4, [with_weights] * (len(slots) > 1)),
        (0.6, [partial(with_symbols, symbols=symbols) for symbols in ("", "first", "all")]),
        (1.2, [partial(with_rank, rank=rank) for rank in (0, 1, 2, 2, 3, 3, 4, 4, 5, 6)]),
        (1.5, [with_size] * 14 + [partial(with_size, new=0)]),
        (min(len(slots) - 0.7, 2), [with_broadcast]),
        (len(slots) - 1, [partial(with_operand, slot=slot) for slot in slots]),
        (
            len(signature.attributes or ()),
            [partial(with_setting, name=n) for n in sorted(signature.attributes or ())],
        ),
        (len(signature.outputs) - 1 + signature.outputs[-1].variadic, [with_outputs]),
    ]
    weighted = [(weight, changes) for weight, changes in weighted if changes and weight > 0]
    return d.choice(d.choices(weighted, [weight for weight, _ in weighted])[0][1])


def changed(call: Call, change: Change, d: random.Random) -> Call | None:
    """None also where the change does not fit the call."""
    with np.errstate(all="ignore"):
        try:
            made = change(call, d=d)
        except (ValueError, IndexError, KeyError, TypeError, ArithmeticError, gw.GraphError):
            return None
    return made if made and sum(x.size for x in made.given.values()) <= 2 * LARGEST else None
