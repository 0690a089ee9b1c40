"""An operator with any number of inputs takes them spread out."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("dynamic_input")
    parts = [b.create_input(name=f"x{i}", shape=[f"n{i}", 3]) for i in range(3)]
    joined = op.Concat(*parts, axis=0)
    assert str(joined.shape) == "(n0 + n1 + n2, 3)"
    b.set_output(joined, name="joined")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {f"x{i}": np.full((i + 1, 3), i, np.float32) for i in range(3)}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    np.testing.assert_array_equal(results["joined"], np.concatenate(list(given.values())))


if __name__ == "__main__":
    main()
