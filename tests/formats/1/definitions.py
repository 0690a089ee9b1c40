"""Operator definitions as users wrote them for format version 1. This file never changes."""

import numpy as np

import graphwright as gw

Scaled = gw.define_operator(
    "Scaled",
    domain="stored.one",
    inputs=["x", "bias?"],
    attributes={"factor": 2.0},
    types={"T": [np.float32, np.float64]},
    body=lambda x, bias, *, factor: x * factor if bias is None else x * factor + bias,
    doc="x * factor + bias",
)
Repeated = gw.define_operator(
    "Repeated",
    domain="stored.one",
    inputs={"x": "T"},
    outputs={"y": "T", "count": np.int64},
    attributes={"times": int},
    shape=lambda x, *, times: [(x.shape[0] * times, *x.shape[1:]), ()],
    version=2,
)
