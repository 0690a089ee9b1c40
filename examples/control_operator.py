"""Control flow from plain Python functions, which may use the values around them."""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw


def build() -> gw.Graph:
    b = gw.GraphBuilder("control_operator")
    x = b.create_input(name="x", shape=[2, 3])
    flag = b.create_input(name="flag", data_type=np.bool_)

    chosen = gw.cond(flag, lambda: x + 1, lambda: x * 2)
    _, power = gw.while_loop(lambda i, p: i < 3, lambda i, p: (i + 1, p * x), (0, x))
    _, sums = gw.scan(lambda total, row: (total + row, total + row), np.zeros(3, np.float32), x)

    b.set_output(chosen, name="chosen")
    b.set_output(power, name="power")
    b.set_output(sums, name="sums")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    return {"x": np.arange(6, dtype=np.float32).reshape(2, 3), "flag": np.array(True)}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    results, x = graph.run(given), given["x"]
    np.testing.assert_array_equal(results["chosen"], x + 1)
    np.testing.assert_array_equal(results["power"], x**4)
    np.testing.assert_array_equal(results["sums"], x.cumsum(axis=0))
    np.testing.assert_array_equal(graph.run(given | {"flag": np.array(False)})["chosen"], x * 2)


if __name__ == "__main__":
    main()
