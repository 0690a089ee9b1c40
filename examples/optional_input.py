"""An optional input is left off at the end, or skipped with None."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw
from graphwright import op


def build() -> gw.Graph:
    b = gw.GraphBuilder("optional_input")
    x = b.create_input(name="x", shape=[2, 3])
    b.set_output(op.Clip(x, 1), name="at_least")
    b.set_output(op.Clip(x, None, 4), name="at_most")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {"x": np.arange(6, dtype=np.float32).reshape(2, 3)}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results = graph.run(given)
    np.testing.assert_array_equal(results["at_least"], np.maximum(given["x"], 1))
    np.testing.assert_array_equal(results["at_most"], np.minimum(given["x"], 4))


if __name__ == "__main__":
    main()
