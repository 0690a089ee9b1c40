import numpy as np

import graphwright as gw
from testkit.support import parse


def sharded(devices=2):
    model = parse("""<ir_version: 11, opset_import: ["": 21]>
        g (float[2] x, float top) => (float[2] y)
        { a = Identity(x)  [clip] b = Clip(a, "", top)  y = Neg(b) }""")
    model.configuration.add(name="c", num_devices=devices)
    specs = [{"tensor_name": name, "device": [0, 1]} for name in ("a", "top", "b")]
    model.graph.node[1].device_configurations.add(configuration_id="c", sharding_spec=specs)
    return gw.GraphBuilder(model)


def names(node):
    return [spec.tensor_name for spec in node.device_configurations[0].sharding_spec]


def clips(b):
    return [node for node in b.to_onnx(annotate=False).graph.node if node.op_type == "Clip"]


def test_specs_follow_their_operands():
    b = sharded()
    b.rename({"a": "b", "b": "a"})
    assert names(*clips(b)) == ["b", "top", "a"]
    b.optimize()
    assert names(*clips(b)) == ["x", "top", "a"]
    b.node("clip").set_input(2, None)
    assert names(*clips(b.copy())) == ["x", "a"]


def test_a_called_model_brings_its_configurations():
    b = gw.GraphBuilder(opset=21)
    y = b.create_input(shape=[2])
    for devices in (2, 4, 2):
        (y,) = b.call_model(sharded(devices), [y, b.create_const(np.float32(1))], inline=True)
    b.set_output(y)
    model = b.to_onnx()
    counts = {c.name: c.num_devices for c in model.configuration}
    used = [counts[node.device_configurations[0].configuration_id] for node in clips(b)]
    assert (used, len(counts), model.ir_version) == ([2, 4, 2], 2, 11)
    assert all(names(n) == [n.input[0], n.input[2], n.output[0]] for n in clips(b))
