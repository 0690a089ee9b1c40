"""Holders take Python's operators and NumPy's indexing, with NumPy's results."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw


def build() -> gw.Graph:
    b = gw.GraphBuilder("operator_overloading")
    x = b.create_input(name="x", shape=["n", 3])
    y = b.create_input(name="y", shape=[3])
    b.set_output((x + y) * (x - 1) / 2, name="arithmetic")
    b.set_output(x[::-1, 1:] % -4, name="indexed")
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
    x, y = given["x"], given["y"]
    np.testing.assert_allclose(results["arithmetic"], (x + y) * (x - 1) / 2)
    np.testing.assert_allclose(results["indexed"], x[::-1, 1:] % -4)


if __name__ == "__main__":
    main()
