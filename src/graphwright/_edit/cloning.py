"""An independent copy of a model that shares its weights, unread."""

from __future__ import annotations

import warnings

from onnx import TensorProto

from graphwright._errors import GraphWarning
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
    return made
