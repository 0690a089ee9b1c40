"""The statements of a graph for the builder `b`: its interface, nodes, bodies and declarations."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterator

from onnx import TypeProto

from graphwright._dims import is_invented
from graphwright._dims.table import is_placeholder
from graphwright._eager.subgraphs.loop_types import needed_types
from graphwright._inference.operators import operator_of
from graphwright._ir import DataType, Graph, Model, Node, SparseTensor, Value, sorted_nodes
from graphwright._ir.type_protos import type_to_proto
from graphwright._ir.types import sizes_in
from graphwright._serde.safetensors import NAMES
from graphwright._serde.written_types import declared_proto, merged_proto
from graphwright._source.calls import Calls
from graphwright._source.control import PlainLoop, plain_loop
from graphwright._source.loops import Loops
from graphwright._source.names import stem_of
from graphwright._source.order import writing_order
from graphwright._source.program import Program, dtype_of
from graphwright._source.sizes import Sizes
from graphwright._source.statements import NEVER_NESTED, Statement, call, hole, listed, quote
from graphwright._source.verbatim import proto_code


class GraphWriter(Calls):
    def __init__(self, program: Program, graph: Graph) -> None:
        super().__init__(program, is_typed=graph is graph.model.graph)
        self._declared: list[TypeProto] = []
        opening = [*self._inputs(graph), *self._odd_tensors(graph)]
        self._sizes = Sizes(self, graph)
        block = list(self._block(graph))
        if self.is_typed:
            opening += _reservation(graph.model, self._declared, program)
            opening[:0] = _dim_declarations(graph.model)
        self.statements = Loops(opening + self._sizes.statements + block, program).rolled()

    def _bind(self, value: Value | None) -> int:
        if value is None:
            return self.program.variable("unused")
        self.holders[value] = hole("v", variable := self.program.variable(stem_of(value)))
        return variable

    def _inputs(self, graph: Graph) -> Iterator[Statement]:
        """Those that are numbered go by their names, which a loop can count through."""
        families = Counter(re.sub(r"\d+", "0", value.name) for value in graph.inputs)
        for value in graph.inputs:
            name = self.program.text(value.name)
            proto = declared_proto(value) if self.is_typed else TypeProto()
            if families[re.sub(r"\d+", "0", value.name)] > (1 if "." in value.name else 3):
                self.holders[value] = f"b.value({name})"
            dtype, *shape = _type_arguments(self.program, proto)
            code = f"b.value(b.make_input({name}, {dtype}))"
            if shape:
                given = None if dtype == "np.float32" else dtype
                code = call("b.create_input", name=name, data_type=given, shape=shape[0])
            targets = [] if value in self.holders else [self._bind(value)]
            yield Statement(code, targets, NEVER_NESTED)

    def _odd_tensors(self, root: Graph) -> Iterator[Statement]:
        """The defaults of inputs, and the constants that safetensors cannot hold."""
        for value in (value for graph in root.walk() for value in graph.values.values()):
            tensor = value.tensor or root.initializers.get(value)
            is_weight = value.tensor and value.dtype in NAMES
            if tensor and (isinstance(tensor, SparseTensor) or not is_weight):
                name = self.program.claim(value.name) if value.tensor else value.name
                self.holders.setdefault(value, f"b.value({self.program.text(name)})")
                yield Statement(f"b.make_initializer({self.proto(tensor, name)})")

    def _block(self, graph: Graph, unwritten: Container[Node | None] = ()) -> Iterator[Statement]:
        places = {value: place for place, value in enumerate(graph.outputs) if not graph.parent}

        def output(value: Value) -> Statement:
            index = [hole("n", places[value])] * (len(places) > 1)
            name = self.program.text(value.name) if self.is_typed else None
            return Statement(call("b.set_output", self.holder(value), *index, name=name))

        for value in graph.values.values():
            if value.tensor and not (value.uses or value.is_output or value in self.holders):
                yield Statement(self.holder(value), [self.program.variable("unused")])
        nodes = [n for n in sorted_nodes(graph) if not any(v and v.tensor for v in n.outputs)]
        nodes = [n for n in nodes if n not in self._sizes.unwritten and n not in unwritten]
        for node in writing_order(nodes):
            bodies, loop = {}, plain_loop(node) if self.is_typed else None
            for key, body in node.attributes.items():
                if isinstance(body, Graph):
                    bodies[key] = hole("v", self.program.variable(key))
                    yield self._definition(bodies[key], body, loop)
            made = list(filter(None, node.outputs))
            statement = self._loop(loop, bodies["body"]) if loop else self.expression(node, bodies)
            statement.targets = list(map(self._bind, loop.outputs if loop else made))
            yield statement
            for value in made:
                if self.is_typed and (proto := _type_to_declare(value)) is not None:
                    self._declared.append(proto)
                    arguments = _type_arguments(self.program, proto)
                    yield Statement(call("b.declare_type", self.holder(value), *arguments))
            yield from (output(value) for value in made if value in places)
        yield from (output(value) for value in places if not value.producer or value.tensor)

    def _definition(self, name: str, body: Graph, loop: PlainLoop | None) -> Statement:
        parameters, results = (
            (loop.parameters, loop.results) if loop else (body.inputs, body.outputs)
        )
        head = call(name, *(hole("v", self._bind(value)) for value in parameters))
        handed_on = [value.producer for value in body.outputs[:1] if value not in results]
        block = list(self._block(body, handed_on))
        block.append(Statement(f"return {', '.join(map(self.operand, results))}"))
        return Statement(f"def {head}:", body=block)

    def _loop(self, loop: PlainLoop, body: str) -> Statement:
        # A list of sizes would be read as a state of several parts.
        operands = [
            f"b.op.Identity({self.operand(v)})" if v in self.sizes and v.shape else self.operand(v)
            for v in loop.operands
        ]
        if loop.function == "scan":
            given = [body, *operands]
        elif loop.function == "while_loop":
            given = ["lambda state: state[0]", body, call("", *operands)]
        else:
            limit, state = self.operand(loop.operands[0], is_bare=True), operands[1:]
            given = ["0", limit, body, call("", *state) if state[1:] else state[0]]
        has_holder = any(v and self.literal(v) is None for v in loop.operands)
        return Statement(call(f"gw.{loop.function}", *given, builder=None if has_holder else "b"))


def _type_arguments(program: Program, proto: TypeProto) -> list[str]:
    """An element type and a shape, or else a `TypeProto`."""
    tensor, sizes = proto.tensor_type, []
    is_odd = proto.denotation or not 0 < tensor.elem_type <= max(DataType)
    for dim in tensor.shape.dim:
        label = dim.dim_param
        is_no_name = label and (is_placeholder(label) or label.strip(" -").isdigit())
        is_odd = is_odd or is_no_name or dim.denotation or dim.dim_value < 0
        sizes.append(program.literal(dim.dim_value if dim.HasField("dim_value") else label or None))
    if is_odd:
        return [proto_code(program, proto)]
    shape = listed(sizes) if tensor.HasField("shape") else "None"
    return [dtype_of(DataType(tensor.elem_type)), shape]


def _dim_declarations(model: Model) -> Iterator[Statement]:
    """An exporter's label, such as `past + 1`, may read like a formula and be only a name."""
    for symbol in model.symbols.of_inputs():
        settings = {"min": symbol.low, "max": symbol.high, "is_label": symbol.name != symbol.text}
        if codes := {key: str(x) for key, x in settings.items() if x and x != math.inf}:
            yield Statement(call("b.declare_dim", quote(symbol.name), **codes))


def _type_to_declare(value: Value) -> TypeProto | None:
    graph, node, notes = value.graph, value.producer, value.notes
    if graph is None or node is None or notes is None or not (notes.declared or notes.asserted):
        return None
    is_output = value.is_output and graph.parent is None
    inferred = type_to_proto(value.type)
    written = merged_proto(value, is_output, True) if notes.declared else inferred
    if is_output or (value.is_output and graph.owner and value in needed_types(graph.owner)):
        is_other = written != inferred and notes.declared != value.type  # not only in spelling
        if is_other or any(map(is_invented, sizes_in(value.type))):
            return written
    proofs = graph.root.proofs
    is_opaque = node.domain and (proofs.trusts_declared or operator_of(node).rule is None)
    return written if is_opaque or notes.asserted or value in proofs.by_data else None


def _reservation(model: Model, declared: list[TypeProto], program: Program) -> Iterator[Statement]:
    """The builder numbers what it names, and must not hit on a name that is needed later."""
    stems = ".*" if len(model.opsets) > 1 else r"([A-Z]\w*|const|state|item|iteration|condition)"
    values = [v.name for v in model.graph.outputs if re.fullmatch(rf"{stems}_\d+", v.name)]
    labels = [dim.dim_param for proto in declared for dim in proto.tensor_type.shape.dim]
    sizes = [name for label in labels for name in re.findall(r"\b[a-z0-9_]+_[0-9]+\b", label)]
    sizes += [s for s in labels if not s.isidentifier() and model.symbols.get(s) is not None]
    wanted = {"values": values, "sizes": sorted(set(sizes))}
    if codes := {kind: program.literal(names) for kind, names in wanted.items() if names}:
        yield Statement(call("b.reserve_names", **codes))
