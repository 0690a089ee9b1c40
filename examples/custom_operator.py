"""An operator of your own. Its body is saved with the model, which then runs anywhere.

This file is also a set of definitions. To use it as `from ge.es.demo import ScaledAdd`:

    graphwright generate examples/custom_operator.py --name demo -o out
    pip install out/whl/es_demo-1.0.0-py3-none-any.whl
"""

from typing import Any

import numpy as np
import numpy.typing as npt

import graphwright as gw


def same_shape(x: gw.TensorType, y: gw.TensorType) -> gw.TensorType:
    if x.rank != y.rank:
        raise gw.ShapeError(f"needs equal ranks, but x has {x.rank} and y has {y.rank}.")
    return x


ScaledAdd = gw.define_operator(
    "ScaledAdd",
    domain="com.example",
    inputs=["x", "y"],
    attributes={"alpha": 1.0},
    shape=same_shape,
    body=lambda x, y, alpha: x + alpha * y,
    doc="Computes x + alpha * y.",
)


def build() -> gw.Graph:
    b = gw.GraphBuilder("custom_operator")
    x = b.create_input(name="x", shape=[2, 3])
    y = b.create_input(name="y", shape=[2, 3])
    b.set_output(ScaledAdd(x, y, alpha=0.5), name="z")
    return b.build_and_reset()


def feeds() -> dict[str, npt.NDArray[Any]]:
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    return {"x": x, "y": x * x}


def main() -> None:
    graph, given = build(), feeds()
    print(graph)
    np.testing.assert_array_equal(graph.run(given)["z"], given["x"] + 0.5 * given["y"])


if __name__ == "__main__":
    main()
