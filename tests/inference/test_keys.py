"""The keys that value numbering, CSE, compare and diff share."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference.keys import TensorKey, attributes_key, setting_key
from graphwright._ir import ArrayTensor, ProtoTensor, TensorType


def key(array):
    return TensorKey(ArrayTensor(np.array(array)))


def test_a_key_is_found_again_when_no_value_has_its_type():
    table = {key(np.ones((3, 1, 7), np.uint16)): "found"}
    others = [TensorType(np.uint16, (size, 1, 7)) for size in range(4, 50)]
    assert others and table[key(np.ones((3, 1, 7), np.uint16))] == "found"


def test_tensors_differ_by_any_bit_and_not_by_how_they_are_stored():
    zeros = np.zeros(1000, np.float32)
    stored = onnx.helper.make_tensor("named", onnx.TensorProto.FLOAT, [1000], zeros)
    assert key(zeros) == TensorKey(ProtoTensor(stored))
    unlike = [zeros, np.append(zeros[1:], -zeros[0]), zeros.view(np.int32), zeros.reshape(2, -1)]
    assert len(set(map(key, [*unlike, ["a", "bc"], ["ab", "c"]]))) == 6


@pytest.mark.parametrize(
    ("a", "b", "are_equal"),
    [
        (0.0, -0.0, False),
        (1, 1.0, False),
        ((1.0, float("nan")), (1.0, float("nan")), True),
        (0.1, float(np.float32(0.1)), True),
        ("é", "é".encode(), True),
    ],
)
def test_settings_count_as_a_file_holds_them(a, b, are_equal):
    assert (setting_key(a) == setting_key(b)) is are_equal


def test_a_default_may_be_spelt_out():
    x = gw.GraphBuilder().create_input(shape=[2, 3])
    plain, last, first = (op.Softmax(x, axis=axis)._value.producer for axis in (None, -1, 0))
    assert attributes_key(plain) == attributes_key(last) != attributes_key(first)
