"""The ranks and element counts of operands that steer an operator: axes, sizes, scales and so on.

Where onnxruntime takes more than the specification, such as a vector of one for a scalar, so do
these. They are checked before the shape rule, which may know too little to get that far.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from graphwright._dims import Size, equal
from graphwright._errors import ShapeError
from graphwright._inference.call import Call, conflict
from graphwright._inference.checks import show_shape
from graphwright._ir import Shape, TensorType, Type
from graphwright._schemas import Signature


class Form(NamedTuple):
    wording: str
    least_rank: int
    most_rank: float
    ones: slice = slice(0)  # the axes that have size 1

    def misfit(self, shape: Shape) -> Sequence[Size] | None:
        """None if the shape may fit; otherwise the sizes that the proof rests on."""
        if not self.least_rank <= len(shape) <= self.most_rank:
            return ()
        return next(([size] for size in shape[self.ones] if equal(size, 1) is False), None)


SCALAR = Form("a scalar", 0, 0)
VECTOR = Form("a vector", 1, 1)
SINGLE = Form("a scalar", 0, 1, slice(None))
_ONE_ELEMENT = Form("one element", 0, math.inf, slice(None))
_VECTOR_OF_ONE = Form("a vector of one element", 1, 1, slice(None))
VECTOR_OR_SCALAR = Form("a vector", 0, 1)
_VECTOR_OR_ROW = Form("a vector", 1, 2, slice(-1))


def _is_constant(call: Call, slot: int) -> bool:
    call.read_constants = True
    value = call.inputs[slot]
    if value is None or value.tensor is not None:
        return value is not None
    # A function's input has the content of the constant that was passed for it.
    return value.producer is None and set(map(type, value.content or [None])) <= {int, float}


def _has_ranked_data(call: Call) -> bool:
    return call.inputs[0] is not None and call.inputs[0].shape is not None


def _always(call: Call, slot: int) -> bool:
    return True


def _if_constant(call: Call, slot: int) -> bool:
    return _has_ranked_data(call) and _is_constant(call, slot)


def _if_computed(call: Call, slot: int) -> bool:
    is_tolerated = call.version >= 13 or call.op_type == "Resize"
    return _has_ranked_data(call) and not (is_tolerated and _is_constant(call, slot))


def _if_all_constant(call: Call, _: int) -> bool:
    return all(_is_constant(call, slot) for slot in range(len(call.inputs)))


def _if_sizes_constant(call: Call, _: int) -> bool:
    return _is_constant(call, 0) and _is_constant(call, 1)


class _Row(NamedTuple):
    """No run gets past these operands in another form.

    With `unloadable` the kernel would take more, but under that condition onnxruntime does not load
    the model. It goes by the shapes that it knows: all that we save, but fewer in another file.
    """

    op_types: str
    operands: str
    form: Form
    unloadable: Callable[[Call, int], bool] | None = None


def _scales(tensors: str) -> str:
    return " ".join(f"{tensor}_scale {tensor}_zero_point" for tensor in tensors)


_REDUCTIONS = """ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin
    ReduceProd ReduceSum ReduceSumSquare"""
_TABLE = [
    _Row(f"Pad Slice Squeeze {_REDUCTIONS}", "axes", VECTOR),
    _Row("AffineGrid Col2Im MaxUnpool", "size image_shape block_shape output_shape", VECTOR),
    _Row("ConstantOfShape Reshape", "input shape", VECTOR),
    _Row("ReverseSequence TensorScatter", "sequence_lens write_indices", VECTOR),
    _Row("Slice Split", "starts ends steps split", VECTOR),
    _Row("CenterCropPad Expand Unsqueeze", "shape axes", VECTOR_OR_SCALAR),
    _Row("Pad", "pads", _VECTOR_OR_ROW),
    _Row("TopK", "K", _VECTOR_OF_ONE),
    _Row("MelWeightMatrix", "sample_rate lower_edge_hertz upper_edge_hertz", _ONE_ELEMENT),
    _Row("If Loop Pad", "cond M constant_value", _ONE_ELEMENT),
    _Row("Clip Dropout Range", "min max ratio training_mode start limit delta", SINGLE),
    _Row("CumProd CumSum OneHot Trilu", "axis depth k", SINGLE),
    _Row("DFT GroupQueryAttention", "dft_length total_sequence_length", SINGLE),
    _Row("ConvInteger QLinearConv", _scales("xy"), SINGLE),
    _Row("QLinearAveragePool QLinearGlobalAveragePool", _scales("xy"), SINGLE),
    _Row("QLinearAdd QLinearLeakyRelu QLinearMul QLinearSigmoid", _scales("ABCXY"), SINGLE),
    _Row("BlackmanWindow HammingWindow HannWindow", "size", SCALAR, _is_constant),
    _Row("CenterCropPad Pad", "shape pads", VECTOR, _if_constant),
    _Row("DFT STFT", "dft_length axis frame_length", SCALAR, _if_constant),
    _Row("Dropout", "ratio training_mode", SCALAR, _always),
    _Row("Expand Resize", "shape sizes", VECTOR, _if_computed),
    _Row("MelWeightMatrix", "num_mel_bins dft_length", SCALAR, _if_sizes_constant),
    _Row("QLinearAdd QLinearAveragePool QLinearMul", _scales("ABCxy"), SCALAR, _always),
    _Row("Range", "start limit delta", SCALAR, _if_all_constant),
]


@cache
def forms_of(signature: Signature) -> list[tuple[int, _Row]]:
    """The rows of an operator that onnx or onnxruntime defines, each with its operand's slot."""
    rows = [row for row in _TABLE if signature.op_type in row.op_types.split()]
    names = enumerate(formal.name for formal in signature.inputs)
    return [(slot, row) for slot, name in names for row in rows if name in row.operands.split()]


def check_forms(call: Call, types: Sequence[Type | None]) -> None:
    for slot, (_, _, form, unloadable) in forms_of(call.operator.signature):
        type_ = types[slot] if slot < len(types) else None
        shape = type_.shape if isinstance(type_, TensorType) else None
        if shape is None or (sizes := form.misfit(shape)) is None:
            continue
        if unloadable is None or unloadable(call, slot):
            error = _refusal(call.name(slot), form, shape, sizes)
            error._rests_on_symbols |= bool(unloadable)  # so that a model which hides it opens
            error._is_tolerated = call.op_type in ("ConstantOfShape", "Expand")
            raise error


def require_form(operand: TensorType | None, name: str, form: Form) -> None:
    shape = None if operand is None else operand.shape
    if shape is not None and (sizes := form.misfit(shape)) is not None:
        raise _refusal(name, form, shape, sizes)


def _refusal(name: str, form: Form, shape: Shape, sizes: Sequence[Size]) -> ShapeError:
    hint = ""
    if form.least_rank == 1 and not shape:
        hint = "write it as a list of one, or make a vector of it with `reshape(1)`."
    elif form.wording == SCALAR.wording and set(shape) == {1}:
        hint = "write it as a number, or make a scalar of it with `reshape(())`."
    message = f"needs {name} to be {form.wording}, but it has shape {show_shape(shape)}."
    return conflict(message, *sizes, hint=hint)
