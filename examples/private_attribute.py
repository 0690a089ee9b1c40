"""Typed notes on a graph, a node and a value. The model stays valid, and they come back."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("private_attribute")
    b.set_private_attribute("revision", 3)
    x = b.create_input(name="x", shape=[2, 3]).set_private_attribute("range", [-3.0, 2.0])
    with b.node_attributes(device="cpu"):
        y = op.Relu(x).set_node_attribute("fusible", True)
    b.set_output(y, name="y")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {"x": np.arange(6, dtype=np.float32).reshape(2, 3) - 3}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    np.testing.assert_array_equal(results["y"], np.maximum(given["x"], 0))

    opened = gw.GraphBuilder(graph.to_onnx())
    assert opened.private_attributes == {"revision": 3}
    assert opened.value("x").private_attributes == {"range": [-3.0, 2.0]}
    assert opened.value("y").node_attributes == {"device": "cpu", "fusible": True}


if __name__ == "__main__":
    main()
