"""The public classes, put together from their groups of methods."""

from __future__ import annotations

import os
from collections.abc import Mapping

from onnx import GraphProto, ModelProto, defs, helper

from graphwright._builder.analysis import Analysis
from graphwright._builder.bounds import Bounds
from graphwright._builder.calls import Calls
from graphwright._builder.descriptions import Descriptions
from graphwright._builder.display import Display
from graphwright._builder.dynamic import DynamicShapes
from graphwright._builder.examples import ExampleValues
from graphwright._builder.exports import Exports
from graphwright._builder.lowering import Legalization
from graphwright._builder.marks import Marks
from graphwright._builder.optimization import Optimization
from graphwright._builder.padding import Padding
from graphwright._builder.precision import Precision
from graphwright._builder.structure import Structure
from graphwright._builder.weights import Constants
from graphwright._eager import Workspace
from graphwright._eager.workspace import DEFAULT_OPSET
from graphwright._errors import GraphError, SchemaError, warn
from graphwright._ir import Model, canonical_domain
from graphwright._schemas import first_use_version
from graphwright._serde import PathLike, load_model, read_model
from graphwright._serde.walks import nested_graphs


class Graph(Structure, Analysis, Display, Exports, Optimization, ExampleValues):
    """A finished graph, from `GraphBuilder.build_and_reset`.

    It has the builder's methods that read, analyze, optimize, save and run, such as `nodes`,
    `value`, `plan_memory`, `to_onnx` and `run`, but none that adds or edits a node.
    """

    def __init__(self) -> None:
        raise RuntimeError("A Graph comes from GraphBuilder.build_and_reset().")


class GraphBuilder(
    Structure,
    Descriptions,
    Constants,
    Calls,
    Bounds,
    Marks,
    Analysis,
    Display,
    Exports,
    Optimization,
    Legalization,
    Precision,
    DynamicShapes,
    Padding,
):
    """Writes a new graph, or opens a model. Every call is checked and typed on the spot.

    Args:
        name: The name of a new graph, or a `ModelProto` or `GraphProto` to open. The proto is not
            changed. `load` opens a file.
        opset: A number or `{domain: version}`. Another domain is imported at its first use. An
            opened model keeps its own opsets; a `GraphProto` has none, so give those that it was
            written for.
        strict: With False, a faulty node opens with a warning instead of an error.
    """

    def __init__(
        self,
        name: str | ModelProto | GraphProto = "graph",
        *,
        opset: int | Mapping[str, int] = DEFAULT_OPSET,
        strict: bool = True,
    ) -> None:
        if isinstance(name, ModelProto):
            model = read_model(name, strict=strict)
        elif isinstance(name, GraphProto):
            model = read_model(_model_around(name, _read_opsets(opset)), strict=strict)
        elif isinstance(name, str):
            if name.lower().endswith(".onnx") and os.path.isfile(name):
                warn(f"This is an empty graph named {name!r}. load(path) opens the file.")
            model = Model(name or "graph", _read_opsets(opset))
        else:
            raise TypeError(
                f"GraphBuilder takes a name, a ModelProto or a GraphProto, not {name!r:.80}. "
                "load(path) opens a file."
            )
        self._start(Workspace(model.graph))

    def build_and_reset(self) -> Graph:
        """Hands over the finished graph, and leaves the builder empty.

        Its earlier holders can be read, but setters and operators on them raise `RuntimeError`.
        """
        graph = object.__new__(Graph)
        if self._model.journal.log is not None and self._graph is not self._graph.draft:
            raise GraphError("A graph cannot be handed over in a transaction, a rule or a body.")
        if self._graph is self._graph.draft:
            self._hand_over_body(graph)
            return graph
        model = self._settled()
        self._space.close()
        graph._start(finished := Workspace(model.graph))
        finished.close()
        chosen = {d: v for d, v in model.opsets.items() if d not in model.floating_domains}
        self._start(Workspace(Model(model.graph.name, chosen).graph))
        return graph


def _read_opsets(opset: int | Mapping[str, int]) -> dict[str, int]:
    given = opset if isinstance(opset, Mapping) else {"": opset}
    opsets = {"": DEFAULT_OPSET} | {canonical_domain(d): version for d, version in given.items()}
    for domain, version in opsets.items():
        _, newest = defs.C.schema_version_map().get(domain, (1, 2**31))
        if not isinstance(version, int) or not 1 <= version <= newest:
            raise SchemaError(f"{domain or 'ai.onnx'} has opsets 1 to {newest}, not {version!r}.")
    return opsets


def _model_around(graph: GraphProto, opsets: dict[str, int]) -> ModelProto:
    """A domain that `opsets` lacks gets the version that calls of its operators would bring."""
    used: dict[str, int] = {}
    for node in (node for each in nested_graphs(graph) for node in each.node):
        domain = canonical_domain(node.domain)
        used[domain] = max(used.get(domain, 1), first_use_version(domain, node.op_type) or 1)
    imports = [helper.make_opsetid(*pair) for pair in (opsets | used | opsets).items()]
    # Before IR version 4, an initializer that is listed as an input is no default.
    ir_version = max(helper.find_min_ir_version_for(imports, ignore_unknown=True), 4)
    return ModelProto(
        ir_version=ir_version, producer_name="graphwright", opset_import=imports, graph=graph
    )


def builder_of(model: Model) -> GraphBuilder:
    builder = object.__new__(GraphBuilder)
    builder._start(Workspace(model.graph))
    return builder


def _builder_for(space: Workspace) -> GraphBuilder | Graph:
    """For a body, a function or a rule, which get one only when it is asked for."""
    if space.is_closed:
        (finished := object.__new__(Graph))._start(space)
        return finished
    (builder := object.__new__(GraphBuilder))._start(space)
    if (main := space.model.graph.space) is not None and isinstance(main.owner, GraphBuilder):
        builder._function_builders = main.owner._function_builders
    return builder


Workspace.make_builder = staticmethod(_builder_for)


def load(path: PathLike, *, strict: bool = True) -> GraphBuilder:
    """Opens a model file, with every shape inferred. Large weights stay on disk.

    Args:
        path: Its extension chooses the form: binary, JSON, protobuf text or ONNX's syntax.
        strict: With False, a faulty node opens with a warning instead of an error.
    """
    if not isinstance(path, str | os.PathLike):
        kind = type(path).__name__
        raise TypeError(f"load takes a path, not a {kind}. GraphBuilder(proto) opens a proto.")
    return builder_of(load_model(path, strict))


def infer_shapes(model: ModelProto) -> ModelProto:
    """A copy of the model with every type that can be inferred."""
    if isinstance(model, ModelProto):  # its weights are copied once, into the result
        return builder_of(read_model(model, borrows=True)).to_onnx(annotate=False)
    return GraphBuilder(model).to_onnx(annotate=False)
