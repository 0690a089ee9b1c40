"""Two inputs, one operator, one output."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("plain_inputs")
    x = b.create_input(0, name="x", shape=[2, 3])
    y = b.create_input(1, name="y", shape=[3])
    b.set_output(op.Add(x, y), 0, name="sum")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {
        "x": np.arange(6, dtype=np.float32).reshape(2, 3),
        "y": np.array([10, 20, 30], np.float32),
    }


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    np.testing.assert_array_equal(results["sum"], given["x"] + given["y"])


if __name__ == "__main__":
    main()
