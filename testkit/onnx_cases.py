"""onnx's own operator cases, prepared for shape inference. Collected once per process."""

import warnings
from enum import Enum
from functools import cache
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper

import graphwright as gw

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

    Output types are removed. Scalars become constants, and so do short vectors other than the
    first input. With `symbolic`, each size above 1 of the remaining inputs becomes a symbol: one
    for each number or, with "apart", one for each axis.
    """
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph, sizes = model.graph, {}
    del graph.value_info[:], graph.input[:]
    for output in graph.output:
        output.ClearField("type")
    for slot, (given, array) in enumerate(zip(case.model.graph.input, case.inputs, strict=True)):
        if array.ndim == 0 or (slot and array.ndim == 1 and array.size <= LONGEST_CONSTANT):
            graph.initializer.append(numpy_helper.from_array(array, given.name))
            continue
        shape = list(array.shape)
        for axis, size in enumerate(array.shape):
            if symbolic and size > 1:
                shape[axis] = f"d{slot}_{axis}" if symbolic == "apart" else f"d{size}"
                sizes[shape[axis]] = size
        dtype = given.type.tensor_type.elem_type
        graph.input.append(onnx.helper.make_tensor_value_info(given.name, dtype, shape))
    return model, sizes


class Verdict(Enum):
    EXACT = "exact"
    UNKNOWN = "unknown"
    WRONG = "wrong"
    RAISES = "raises"


def _size(dim, sizes):
    """A written dim at these sizes; None if it has an invented symbol or no text."""
    if dim.HasField("dim_value"):
        return dim.dim_value
    try:  # Python, not our own parser, says what the text of a dim means
        return eval(dim.dim_param or "None", {"__builtins__": {"min": min, "max": max}}, sizes)
    except NameError:
        return None


def judge_type(type_proto, array, sizes):
    """How an inferred type compares with the array that it describes."""
    tensor = type_proto.tensor_type
    dtype = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
    if tensor.elem_type not in (0, dtype):
        return Verdict.WRONG
    if not tensor.HasField("shape"):
        return Verdict.UNKNOWN
    shape = [_size(dim, sizes) for dim in tensor.shape.dim]
    if len(shape) != array.ndim:
        return Verdict.WRONG
    if any(ours not in (None, real) for ours, real in zip(shape, array.shape, strict=True)):
        return Verdict.WRONG
    return Verdict.UNKNOWN if None in shape or not tensor.elem_type else Verdict.EXACT


def survey(symbolic, infer=gw.infer_shapes):
    """The names of the cases under each verdict. A case is as good as its worst output."""
    names = {verdict: [] for verdict in Verdict}
    for case in tensor_cases():
        model, sizes = prepare(case, symbolic)
        try:
            outputs = infer(model).graph.output
        except Exception as error:
            names[Verdict.RAISES].append(f"{case.name}: {error!r}")
            continue
        pairs = zip(outputs, case.outputs, strict=True)
        verdicts = [judge_type(output.type, array, sizes) for output, array in pairs]
        names[max(verdicts, key=list(Verdict).index)].append(case.name)
    return names
