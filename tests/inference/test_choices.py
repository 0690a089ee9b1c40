import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference.choices import choices_of
from testkit.single_calls import call_model

FREE_TEXT = {"default_string", "delimiter", "equation", "locale", "pattern", "value_string", "y"}
CHECKED_ELSEWHERE = {("Cast", "to"), ("DequantizePacked", "format")}


def test_every_word_has_its_choices_and_every_default_is_one():
    for schema in onnx.defs.get_all_schemas_with_history():
        table = choices_of(schema.name, schema.since_version)
        for name, spec in schema.attributes.items():
            if spec.type == spec.type.STRING and name not in FREE_TEXT:
                assert name in table or (schema.name, name) in CHECKED_ELSEWHERE, (
                    schema.name,
                    name,
                )
            if name in table and spec.default_value.type in (spec.type.STRING, spec.type.INT):
                default = spec.default_value.s.decode() or spec.default_value.i
                # GRU 1 misspells its own.
                assert default in (*table[name], "foward"), (schema.name, name)


@pytest.mark.parametrize("opset", [16, 18, 29])
def test_a_call_is_refused_though_no_rank_is_known(opset):
    b = gw.GraphBuilder(opset=opset)
    x, i = b.create_input(name="x"), b.create_input(name="i", data_type=np.int64)
    with pytest.raises(gw.SchemaError, match=r"reduction to be one of 'none', .* but it is 'sum'"):
        op.ScatterND(x, i, x, reduction="sum")


def test_gates_are_named_in_any_case():
    text = 'float[1,1,1] x | y = RNN<hidden_size=1, activations=["{}"]>(x, x, x)'.format
    assert gw.GraphBuilder(call_model(text("relu"))).value("y").shape == (1, 1, 1, 1)
    with pytest.raises(gw.SchemaError, match="but it is 'Swish'"):
        gw.GraphBuilder(call_model(text("Swish")))
