"""Attributes are keywords, checked against the operator's schema at the call."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("ordinary_attributes")
    x = b.create_input(name="x", shape=[2, 3])
    w = b.create_input(name="w", shape=[4, 3])
    product = op.Gemm(x, w, alpha=0.5, transB=1)
    b.set_output(op.Transpose(op.LeakyRelu(product, alpha=0.25), perm=[1, 0]), name="y")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {
        "x": np.arange(6, dtype=np.float32).reshape(2, 3),
        "w": np.arange(-6, 6, dtype=np.float32).reshape(4, 3),
    }


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    product = 0.5 * given["x"] @ given["w"].T
    np.testing.assert_allclose(results["y"], np.where(product < 0, product / 4, product).T)


if __name__ == "__main__":
    main()
