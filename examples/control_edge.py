"""Control edges order nodes that share no data, and are saved with the model."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("control_edge")
    x = b.create_input(name="x", shape=[2, 3])
    negated = op.Neg(x, name="negated")
    squared = op.Mul(x, x, name="squared")
    negated.after(squared)  # written first, but runs second
    with b.after(negated):
        doubled = op.Add(x, x, name="doubled")
    for value in (negated, squared, doubled):
        b.set_output(value)
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {"x": np.arange(6, dtype=np.float32).reshape(2, 3)}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    np.testing.assert_array_equal(results["negated"], -given["x"])
    np.testing.assert_array_equal(results["squared"], given["x"] ** 2)
    np.testing.assert_array_equal(results["doubled"], given["x"] * 2)

    model = graph.to_onnx()
    assert [node.name for node in model.graph.node] == ["squared", "negated", "doubled"]
    assert gw.GraphBuilder(model).value("doubled").runs_after == ["negated"]


if __name__ == "__main__":
    main()
