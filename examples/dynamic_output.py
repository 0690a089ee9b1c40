"""An operator with any number of outputs gives a tuple."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("dynamic_output")
    x = b.create_input(name="x", shape=["n", 6])
    for i, part in enumerate(op.Split(x, axis=1, num_outputs=3)):
        b.set_output(part, name=f"part{i}")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {"x": np.arange(12, dtype=np.float32).reshape(2, 6)}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    for i, part in enumerate(np.split(given["x"], 3, axis=1)):
        np.testing.assert_array_equal(results[f"part{i}"], part)


if __name__ == "__main__":
    main()
