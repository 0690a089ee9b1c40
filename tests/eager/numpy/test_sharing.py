"""The tables of views and layouts, held against what NumPy does with every program of the cases."""

import re
import warnings

import numpy as np
import pytest

import graphwright as gw
from graphwright._eager import aliases
from graphwright._eager.numpy import sharing
from testkit.numpy_differences import OPERANDS, PROGRAMS, elements, evaluate


def results_of(program, is_reversed):
    """The operands and the results, as arrays and as holders. Nothing if NumPy has no result."""
    random, b = np.random.default_rng(0), gw.GraphBuilder()
    arrays, holders = {}, {}
    for name, (shape, dtype) in OPERANDS.items():
        if re.search(rf"(?<![.\w'\"]){name}\b(?![='\"])", program):
            shape = [4 if size == "n" else size for size in shape]
            array = elements(random, name, np.dtype(dtype or np.float32), shape, 0)
            arrays[name] = np.asfortranarray(array) if is_reversed and shape else array
            holders[name] = b.create_input(name=name, data_type=array.dtype, shape=shape)
            holders[name]._layout = sharing.layout_of(None, [arrays[name]])
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            wanted = evaluate(program, {**arrays, "n": 4})
    except (IndexError, TypeError, ValueError):
        return arrays, holders, []
    return arrays, holders, zip(wanted, evaluate(program, {**holders, "n": 4}), strict=True)


def faults(program, is_reversed):
    arrays, holders, results = results_of(program, is_reversed)
    for array, holder in results:
        if not isinstance(holder, gw.TensorHolder):
            continue
        if aliases.is_scalar(holder) == isinstance(array, np.ndarray):
            yield f"is a {type(array).__name__}"
        if not isinstance(array, np.ndarray) or not array.size:
            continue
        if holder._layout == sharing.DENSE and not array.flags.c_contiguous:
            yield "is not dense"
        if holder._layout == sharing.STRIDED and not np.copy(array).flags.c_contiguous:
            yield "has its axes in another order"
        for name, operand in holders.items():
            may = any(x is operand for x in aliases.sharers(holder))
            must = may and holder._link.memory is operand._link.memory
            if not must <= np.shares_memory(array, arrays[name]) <= may:
                yield f"is {'no' if must else 'a'} view of {name}"


@pytest.mark.parametrize("is_reversed", [False, True])
def test_views_layouts_and_scalars_are_numpy_s(is_reversed):
    found = [f"{p} {fault}" for p in PROGRAMS for fault in set(faults(p, is_reversed))]
    assert not found, "\n".join(["Mend the tables in sharing.py:", *found])
