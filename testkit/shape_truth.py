"""Judges the shapes written in a model against those that onnxruntime really computes."""

import re
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime

from graphwright._dims import parse

_FUNCTIONS = {"min", "max", "Min", "Max", "floor", "ceiling", "Mod"}


@dataclass
class Verdict:
    values: int = 0
    resolved: int = 0  # every dim is an int or an expression over the inputs' symbols
    ranked: int = 0
    invented: set[str] = field(default_factory=set)
    wrong: dict[str, str] = field(default_factory=dict)
    longest: str = ""


def without_declared_shapes(model):
    """A copy in which only the inputs of the main graph and of bodies have shapes."""
    bare = onnx.ModelProto()
    bare.CopyFrom(model)
    pending = [bare.graph]
    while pending:
        graph = pending.pop()
        del graph.value_info[:]
        for output in graph.output:
            if output.type.HasField("tensor_type"):
                output.type.tensor_type.ClearField("shape")
        pending += [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return bare


def real_shapes(model, runs):
    """For each dict of feeds, the shape of every tensor that the main graph takes or computes."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    listed = {output.name for output in probe.graph.output}
    for node in probe.graph.node:
        probe.graph.output.extend(
            onnx.ValueInfoProto(name=name) for name in node.output if name and name not in listed
        )
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        probe.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    names = [output.name for output in session.get_outputs()]
    return [
        {
            name: array.shape
            for name, array in [*zip(names, session.run(names, feeds), strict=True), *feeds.items()]
            if isinstance(array, np.ndarray)
        }
        for feeds in runs
    ]


def _written(infos):
    return {
        info.name: [
            dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None
            for dim in info.type.tensor_type.shape.dim
        ]
        for info in infos
        if info.type.tensor_type.HasField("shape")
    }


def _names(text):
    return set(re.findall(r"[A-Za-z_][\w.]*", text)) - _FUNCTIONS


def _bind(claims, real):
    """Each symbol's size in one run, from the first place where it stands alone."""
    sizes = {}
    for name, shape in claims.items():
        for dim, size in zip(shape, real.get(name, ()), strict=False):
            if isinstance(dim, str) and _names(dim) == {dim}:
                sizes.setdefault(dim, size)
    return sizes


def _holds(dim, size, sizes):
    if isinstance(dim, int):
        return dim == size
    if dim is None or not _names(dim) <= sizes.keys():
        return True
    return parse(dim, sizes.__getitem__) in (size, None)


def judge_shapes(inferred, truths):
    """`truths` come from `real_shapes`. An invented symbol must mean one size throughout a run."""
    graph = inferred.graph
    inputs = _written(graph.input)
    claims = inputs | _written([*graph.value_info, *graph.output])
    given = {n for shape in inputs.values() for d in shape if isinstance(d, str) for n in _names(d)}
    nodes = [node for node in graph.node if node.op_type != "Constant"]
    computed = [name for node in nodes for name in node.output if name]
    verdict = Verdict(values=len(computed))
    for shape in (claims[name] for name in computed if name in claims):
        texts = [dim for dim in shape if isinstance(dim, str)]
        invented = set().union(*map(_names, texts)) - given
        verdict.invented |= invented
        verdict.ranked += 1
        verdict.resolved += None not in shape and not invented
        verdict.longest = max([verdict.longest, *texts], key=len)
    for real in truths:
        sizes = _bind(claims, real)
        for name in computed:
            if name in claims and name in real:
                pairs = list(zip(claims[name], real[name], strict=False))
                same_rank = len(claims[name]) == len(real[name])
                if not same_rank or not all(_holds(*pair, sizes) for pair in pairs):
                    verdict.wrong[name] = f"{claims[name]} is really {real[name]}"
    return verdict


def assert_shapes_hold(model, inferred, *runs):
    verdict = judge_shapes(inferred, real_shapes(model, runs))
    assert not verdict.wrong
    return verdict
