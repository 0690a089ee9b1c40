"""Bytes that are not UTF-8: refused where they are interpreted, and kept where they are not."""

import warnings

import pytest

import graphwright as gw
from testkit.damaged_files import full_model, messages, set_bytes

PLACES = {
    field.full_name: (index, field)
    for index, message in reversed(list(enumerate(messages(full_model()))))
    for field in message.DESCRIPTOR.fields
    if field.type == field.TYPE_STRING
}


@pytest.mark.parametrize("place", PLACES)
def test_in_any_string_field(place, tmp_path):
    index, field = PLACES[place]
    set_bytes(list(messages(model := full_model()))[index], field, b"caf\xe9")
    (path := tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    try:
        with warnings.catch_warnings(action="ignore", category=gw.GraphWarning):
            b = gw.load(path)
    except gw.GraphError as error:
        assert str(error).startswith(str(path)) and "not UTF-8" in str(error)
        return
    assert "Loop" in str(b)
    b.save(path)
    assert b"caf\xe9" in path.read_bytes()
    with pytest.raises(gw.GraphError, match="not UTF-8"):
        b.save(tmp_path / "m.json")
