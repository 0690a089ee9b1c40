"""The ranks and element counts of operands that steer an operator: axes, sizes, scales and so on.

Where onnxruntime takes more than the specification, such as a vector of one for a scalar, so do
these. They are checked before the shape rule, which may know too little to get that far.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from graphwright._dims import Size, equal
from graphwright._errors import ShapeError
from graphwright._inference.call import Call, conflict
from graphwright._inference.checks import show_shape
from graphwright._ir import Shape, TensorType, Type
from graphwright._schemas import MICROSOFT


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

_REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"


def _each(form: Form, names: str) -> dict[str, Form]:
    return dict.fromkeys(names.split(), form)


def _per_tensor(*tensors: str, form: Form = SINGLE) -> dict[str, Form]:
    return {f"{tensor}_{part}": form for tensor in tensors for part in ("scale", "zero_point")}


# No run gets past an operand of another form.
_STANDARD: dict[str, dict[str, Form]] = {
    **{f"Reduce{kind}": {"axes": VECTOR} for kind in _REDUCTIONS.split()},
    **{name: {"axis": SINGLE} for name in ("CumProd", "CumSum")},
    "AffineGrid": {"size": VECTOR},
    "CenterCropPad": {"shape": VECTOR_OR_SCALAR},
    "Col2Im": _each(VECTOR, "image_shape block_shape"),
    "ConvInteger": {"x_zero_point": SINGLE},
    "DFT": {"dft_length": SINGLE},
    "MaxUnpool": {"output_shape": VECTOR},
    "MelWeightMatrix": _each(_ONE_ELEMENT, "sample_rate lower_edge_hertz upper_edge_hertz"),
    "OneHot": {"depth": SINGLE},
    "Pad": {"pads": _VECTOR_OR_ROW, "constant_value": _ONE_ELEMENT, "axes": VECTOR},
    "QLinearConv": _per_tensor("x", "y"),
    "Range": _each(SINGLE, "start limit delta"),
    "ReverseSequence": {"sequence_lens": VECTOR},
    "Slice": _each(VECTOR, "starts ends axes steps"),
    "Split": {"split": VECTOR},
    "Squeeze": {"axes": VECTOR},
    "TensorScatter": {"write_indices": VECTOR},
    "TopK": {"K": _VECTOR_OF_ONE},
    "Unsqueeze": {"axes": VECTOR_OR_SCALAR},
}
_MICROSOFT: dict[str, dict[str, Form]] = {
    **{name: _per_tensor("A", "B", "C") for name in ("QLinearAdd", "QLinearMul")},
    **{name: _per_tensor("X", "Y") for name in ("QLinearLeakyRelu", "QLinearSigmoid")},
    **{f"QLinear{kind}AveragePool": _per_tensor("x", "y") for kind in ("", "Global")},
    "GroupQueryAttention": {"total_sequence_length": SINGLE},
    "QLinearConv": _per_tensor("x", "y"),
}
_FORMS = {"": _STANDARD, MICROSOFT: _MICROSOFT}


def _is_constant(call: Call, slot: int) -> bool:
    call.read_constants = True
    value = call.inputs[slot]
    if value is None or value.tensor is not None:
        return value is not None
    # A function's input has the content of the constant that was passed for it.
    return value.producer is None and set(map(type, value.content or [None])) <= {int, float}


def _has_ranked_data(call: Call) -> bool:
    data = call.inputs[0]
    return data is not None and data.shape is not None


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


# The kernel would take more, but onnxruntime does not load the model, under the given condition.
# It goes by the shapes that it knows, which are all that we save but may be fewer in another file.
_Conditional: TypeAlias = dict[str, tuple[dict[str, Form], Callable[[Call, int], bool]]]
_STANDARD_AT_LOADING: _Conditional = {
    **{f"{w}Window": ({"size": SCALAR}, _is_constant) for w in ("Blackman", "Hamming", "Hann")},
    "CenterCropPad": ({"shape": VECTOR}, _if_constant),
    "DFT": (_each(SCALAR, "dft_length axis"), _if_constant),
    "Dropout": (_each(SCALAR, "ratio training_mode"), _always),
    "Expand": ({"shape": VECTOR}, _if_computed),
    "MelWeightMatrix": (_each(SCALAR, "num_mel_bins dft_length"), _if_sizes_constant),
    "Pad": ({"pads": VECTOR}, _if_constant),
    "Range": (_each(SCALAR, "start limit delta"), _if_all_constant),
    "Resize": ({"sizes": VECTOR}, _if_computed),
    "STFT": ({"frame_length": SCALAR}, _if_constant),
}
_MICROSOFT_AT_LOADING: _Conditional = {
    **{f"QLinear{name}": (_per_tensor(*"ABC", form=SCALAR), _always) for name in ("Add", "Mul")},
    "QLinearAveragePool": (_per_tensor("x", "y", form=SCALAR), _always),
}
_AT_LOADING = {"": _STANDARD_AT_LOADING, MICROSOFT: _MICROSOFT_AT_LOADING}
STEERED = frozenset([*_STANDARD, *_MICROSOFT, *_STANDARD_AT_LOADING, *_MICROSOFT_AT_LOADING])


def check_forms(call: Call, types: Sequence[Type | None]) -> None:
    signature = call.operator.signature
    forms = _FORMS.get(signature.domain, {}).get(signature.op_type)
    at_loading = _AT_LOADING.get(signature.domain, {}).get(signature.op_type)
    if call.operator.function is not None:
        return
    for slot, (formal, type_) in enumerate(zip(signature.inputs, types, strict=False)):
        if not isinstance(type_, TensorType) or (shape := type_.shape) is None:
            continue
        if forms is not None and formal.name in forms:
            require_form(type_, formal.name, forms[formal.name])
        form = at_loading and at_loading[0].get(formal.name)
        if at_loading and form and form.misfit(shape) is not None and at_loading[1](call, slot):
            error = _refusal(formal.name, form, shape, ())
            error._rests_on_symbols = True  # so that a model which hides the shape still opens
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
