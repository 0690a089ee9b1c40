"""onnx's own operator cases, prepared for shape inference. Collected once per process."""

import warnings
from functools import cache
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper

LONGEST_CONSTANT = 10


class Case(NamedTuple):
    name: str
    model: onnx.ModelProto  # shared: copy it before changing it
    inputs: list
    outputs: list

    @property
    def feeds(self):
        return {i.name: x for i, x in zip(self.model.graph.input, self.inputs, strict=True)}


@cache
def all_cases():
    """Every case with its first data set. Tensors are NumPy arrays."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # the cases overflow on purpose
        collected = collect_testcases()
    return [
        Case(case.name, case.model, *([*map(_as_array, part)] for part in case.data_sets[0]))
        for case in collected
    ]


def _as_array(value):
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic | int | float) else value


@cache
def tensor_cases():
    """The cases whose inputs and outputs are all tensors."""
    return [
        case
        for case in all_cases()
        if all(
            value.type.HasField("tensor_type")
            for value in (*case.model.graph.input, *case.model.graph.output)
        )
    ]


def prepare(case, symbolic=False):
    """The model to infer, and the size that each of its symbols stands for.

    Output types are removed. Scalars and short vectors, the first input aside, become constants.
    With `symbolic`, each size above 1 of the remaining inputs becomes a symbol of its own.
    """
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph, sizes = model.graph, {}
    del graph.value_info[:], graph.input[:]
    for output in graph.output:
        output.ClearField("type")
    for slot, (given, array) in enumerate(zip(case.model.graph.input, case.inputs, strict=True)):
        if slot and array.ndim <= 1 and array.size <= LONGEST_CONSTANT:
            graph.initializer.append(numpy_helper.from_array(array, given.name))
            continue
        shape = list(array.shape)
        for axis, size in enumerate(array.shape):
            if symbolic and size > 1:
                shape[axis] = f"d{slot}_{axis}"
                sizes[shape[axis]] = size
        dtype = given.type.tensor_type.elem_type
        graph.input.append(onnx.helper.make_tensor_value_info(given.name, dtype, shape))
    return model, sizes
