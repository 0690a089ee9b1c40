"""Reads the annotations of a saved model as another program would: with onnx and onnxruntime."""

import json

import onnx
import onnxruntime


def annotation(proto, key: str, default: str | None = None) -> str | None:
    return next((e.value for e in proto.metadata_props if e.key == f"graphwright.{key}"), default)


def listed(proto, key: str) -> list:
    return json.loads(annotation(proto, key, "[]"))


def written_peak(graph: onnx.GraphProto, sizes: dict[str, int]) -> int:
    """The expression is meant to be Python, so Python is the judge of it."""
    functions = {"__builtins__": {}, "min": min, "max": max}
    return eval(annotation(graph, "peak_memory"), functions, sizes)


def session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def real_bytes(model: onnx.ModelProto, feeds: dict) -> dict[str, int]:
    """The size of every computed value of the main graph, as onnxruntime computes it."""
    names = [o for n in model.graph.node if n.op_type != "Constant" for o in n.output if o]
    opened = onnx.ModelProto()
    opened.CopyFrom(model)
    del opened.graph.output[:], opened.graph.value_info[:]
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    arrays = session(opened).run(names, feeds)
    return {name: array.nbytes for name, array in zip(names, arrays, strict=True)}


def replayed_profile(graph: onnx.GraphProto, nbytes: dict[str, int]) -> list[int]:
    """The bytes alive during each step, by the release lists and the in-place pairs."""
    alive: dict[str, int] = {}
    profile = []
    for node in graph.node:
        alive |= {name: nbytes[name] for name in node.output if name in nbytes}
        shared = sum(nbytes[node.input[slot]] for _, slot in listed(node, "inplace"))
        profile.append(sum(alive.values()) - shared)
        for name in listed(node, "release_after"):
            del alive[name]
    return profile


def sizes_of(model: onnx.ModelProto, feeds: dict) -> dict[str, int]:
    return {
        dim.dim_param: size
        for info in model.graph.input
        for dim, size in zip(info.type.tensor_type.shape.dim, feeds[info.name].shape, strict=True)
        if dim.dim_param.isidentifier()
    }
