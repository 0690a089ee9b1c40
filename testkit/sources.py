"""Models through `to_python` and back."""

import runpy
import warnings

import numpy as np

import graphwright as gw
from graphwright._dims import is_invented
from graphwright._serde import Skeleton


def rebuilt(builder, folder, **options):
    """The source, and what its `build()` gives."""
    builder.to_python(folder / "model.py", **options)
    return built_from(folder / "model.py")


def built_from(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gw.GraphWarning)  # of faults that the model has
        return path.read_text("ascii"), runpy.run_path(str(path))["build"]()


def is_verbatim(source):
    return "# Field by field" in source


def description(builder):
    """All that a model says of itself, less its nodes and weights."""
    model = Skeleton(builder._model).proto
    graph = model.graph

    def notes(proto):
        return proto.doc_string, {entry.key: entry.value for entry in proto.metadata_props}

    return {
        "opsets": builder.opsets,
        "model": (
            notes(model),
            model.domain,
            model.model_version,
            model.producer_name or "graphwright",
        ),
        "graph": (notes(graph), graph.name),
        "functions": sorted((function.domain, function.name) for function in model.functions),
        "inputs": [(x.value_name, repr(x._value.type)) for x in builder.inputs],
        "defaults": [
            x.value_name for x in builder.inputs if x._value in builder._graph.initializers
        ],
        "notes": [notes(v) for v in (*graph.input, *graph.output) if any(notes(v))],
        "outputs": [(y.value_name, y._value.type.constraint) for y in builder.outputs],
    }


def assert_same_description(before, after):
    """An output's size that depends on data may have another name."""
    assert description(after) == description(before)
    for old, new in zip(before._graph.outputs, after._graph.outputs, strict=True):
        for axis, size in enumerate(old.shape or ()):
            assert is_invented(size) or str(new.shape[axis]) == str(size), (old, new)


def assert_same_bits(expected, found):
    assert type(found) is type(expected)
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_same_bits(list(expected.values()), list(found.values()))
    elif isinstance(expected, list):
        for old, new in zip(expected, found, strict=True):
            assert_same_bits(old, new)
    elif isinstance(expected, np.ndarray):
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        is_text = expected.dtype.kind == "O"
        assert (
            found.tolist() == expected.tolist()
            if is_text
            else found.tobytes() == expected.tobytes()
        )
    else:
        assert found == expected
