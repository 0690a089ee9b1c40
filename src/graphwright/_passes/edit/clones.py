"""An independent copy of a model that shares its weights, unread."""

from __future__ import annotations

import warnings

from onnx import TensorProto

from graphwright._dims import VARIES
from graphwright._errors import GraphWarning
from graphwright._inference import infer_model
from graphwright._ir import Model, ProtoTensor, Tensor
from graphwright._serde import Writer, read_model

_WITHHELD = "graphwright.withheld"


class _Withholder(Writer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._withheld: list[Tensor] = []

    def write_tensor(self, tensor: Tensor, proto: TensorProto) -> None:
        proto.external_data.add(key=_WITHHELD, value=str(len(self._withheld)))
        self._withheld.append(tensor)

    def hand_back(self, proto: TensorProto) -> Tensor:
        places = [int(entry.value) for entry in proto.external_data if entry.key == _WITHHELD]
        return self._withheld[places[0]] if places else ProtoTensor(proto)


def clone(model: Model) -> Model:
    writer = _Withholder(model)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GraphWarning)  # given when the original was opened
        made = read_model(writer.model(), writer.hand_back, strict=False)
    made.source, made.data_files = model.source, list(model.data_files)
    made.names = model.names | made.names
    made.floating_domains = set(model.floating_domains)
    if not model.ir_version:  # still a new graph, whose version follows from its content
        made.ir_version, made.graph.layout = 0, None
    for symbol in model.symbols.of_inputs():
        if made.symbols.get(symbol.name) is None:  # declared before the input that has it
            made.symbols.define(symbol.name, symbol.low, symbol.high)
    _assert_again(model, made)
    return made


def _assert_again(model: Model, made: Model) -> None:
    """A proto does not tell the types that the user declared from those that were inferred."""
    copies = {value.name: value for graph in made.graph.walk() for value in graph.values.values()}
    asserted = {
        copies[value.name]: value.notes.asserted
        for graph in model.graph.walk()
        for value in graph.values.values()
        if value.notes is not None and value.notes.asserted is not None
    }
    for value, type_ in asserted.items():
        value.noted().asserted = type_.map_sizes(
            lambda size: size if size is VARIES else made.symbols.adopt(size)
        )
    if asserted:
        infer_model(made)
