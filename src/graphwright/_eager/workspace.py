"""The one path that adds a node: resolve the operator, check, name, infer, link."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from graphwright._errors import GraphError, SchemaError, did_you_mean
from graphwright._inference import Operator, explain, find_operator, infer_call
from graphwright._inference.editing import editing
from graphwright._inference.engine import Result
from graphwright._inference.formats import ND, result_format, store_format
from graphwright._inference.operators import operator_at
from graphwright._inference.registry import SHAPE_RULES, resolved
from graphwright._inference.rules.constants import constant_tensor
from graphwright._ir import NO_ATTRIBUTES, ArrayTensor, Format, Graph, Node, Tensor, Value
from graphwright._ir.nodes import caller
from graphwright._ir.order import pull_producer
from graphwright._ir.reachability import reachable
from graphwright._journal import Journal
from graphwright._schemas import (
    Signature,
    convert_attribute,
    first_use_version,
    missing_operator,
    signature_at,
)

# Fixed rather than onnx's newest, which runtimes take a while to accept.
DEFAULT_OPSET = 23


class Workspace:
    """Where new nodes go. Holders point here, and through `owner` keep their builder alive."""

    __slots__ = ("graph", "inner", "is_closed", "is_public", "literals", "model", "owner")

    is_for_rules = False
    make_builder: ClassVar[Callable[[Workspace], Any]]  # set by the layer that has the builders

    def __init__(self, graph: Graph, owner: Any = None) -> None:
        self.graph = graph
        self.model = graph.model
        self.owner = owner
        self.is_closed = False
        self.is_public = not self.is_for_rules  # whether its holders give their dims to a user
        # So that a repeated literal is stored once. The tensor tells whether it has been changed.
        self.literals: dict[object, tuple[Value, Tensor | None]] = {}
        self.inner: list[Workspace] = []  # of the bodies and functions that have been looked into

    def close(self) -> None:
        self.is_closed = True
        self.literals.clear()
        for space in self.inner:
            space.close()

    def builder(self) -> Any:
        return Workspace.make_builder(self) if self.owner is None else self.owner

    def of(self, graph: Graph) -> Workspace:
        """Where calls on the values of that graph go."""
        if graph.space is None:
            if graph.parent is not None and graph.owner is None:
                return self  # it is being traced, so all calls go there anyway
            graph.space = BodySpace(graph, self.of(graph.parent or graph.model.graph))
        space: Workspace = graph.space
        return space

    def lineage(self) -> list[Workspace]:
        """This workspace, and those of the builders around it."""
        return [self]

    @contextmanager
    def inside(self, body: Graph) -> Iterator[None]:
        """Sends new nodes to the body, also those whose operands are all outer values."""
        moved = [(each, each.graph) for each in self.lineage()]
        for each, _ in moved:
            each.graph = body
        try:
            yield
        finally:
            for each, graph in moved:
                each.graph = graph

    def operator(self, domain: str, op_type: str, overload: str = "") -> Operator:
        """The operator as a call here would get it. Nothing is imported yet."""
        graph = self.graph
        known: Operator | None = resolved.get((domain, op_type, graph.opsets.get(domain)))
        if known and not (domain or self.model.functions or known.signature.is_partial):
            return known
        if domain and (domain, op_type, overload) not in self.model.functions:
            return operator_at(domain, op_type, self.version_for(domain, op_type))
        if not domain and domain not in graph.opsets:  # an opened model of ai.onnx.ml alone
            operator = operator_at(domain, op_type, DEFAULT_OPSET)
        else:
            operator = find_operator(graph, domain, op_type, overload)
        if operator.signature.is_partial:  # understood in an opened model, but not valid ONNX
            raise missing_operator(domain, op_type, operator.opset)
        return operator

    def version_for(self, domain: str, op_type: str) -> int | None:
        current = self.graph.opsets.get(domain)
        wanted = first_use_version(domain, op_type) or SHAPE_RULES.first_version(domain, op_type)
        if current is None:
            return wanted
        if wanted is None or wanted <= current or domain not in self.model.floating_domains:
            return current
        # The user chose no version, so it may rise as long as no earlier node changes meaning.
        used = {n.op_type for g in self.model.graphs() for n in g.nodes if n.domain == domain}
        same = all(
            signature_at(domain, t, current) is signature_at(domain, t, wanted) for t in used
        )
        return wanted if same else current

    def add_node(
        self,
        operator: Operator,
        inputs: list[Value | None],
        attributes: Mapping[str, Any] | None = None,
        outputs: int | Sequence[str | None] = 1,
        name: str = "",
        depth: int = 1,
    ) -> Node:
        """Adds a call, or raises and changes nothing.

        `outputs` is a count, or names: "" to have one chosen, None to leave that output out.
        An input that is a constant of no graph becomes an initializer here.
        The search for the user's line skips `depth` callers, which are known to be ours.
        """
        graph, model, signature = self.graph, self.model, operator.signature
        loose = noted = False
        for value in inputs:
            if value is not None and (value.graph is not graph or value.notes is not None):
                loose |= self.check_visible(value)
                noted |= value.notes is not None
        if attributes:
            try:
                attributes = converted(signature, attributes)
            except GraphError as error:
                raise explain(error, operator, inputs) from None
        else:
            attributes = NO_ATTRIBUTES
        if noted:
            format_ = self._result_format(operator, inputs, attributes)
        if name:
            self._check_node_name(name := self.scoped(name))
        if isinstance(outputs, int):
            result = infer_call(graph, operator, inputs, attributes, outputs)
        else:
            self._check_output_names(operator, outputs)
            result = infer_call(graph, operator, inputs, attributes, len(outputs))

        if loose:
            for value in inputs:
                if value is not None and value.graph is None:
                    self.adopt(value)
        op_type, domain, block = signature.op_type, signature.domain, model.block
        node = Node(op_type, inputs, attributes, domain, name)
        if name:
            if (namesake := model.node_names.get(name)) is not None:
                self._give_way(namesake)
            stem = name if name not in model.names else model.unique_name(name)
            model.journal.put(model.node_names, name, None)
        else:
            stem = node.name = model.unique_name(block.prefix + op_type if block else op_type, node)
        if outputs == 1:
            ((type_, content),) = result
            made: Sequence[Value | None] = (Value(stem, type_, content),)
        else:
            names = [""] * outputs if isinstance(outputs, int) else outputs
            made = self._outputs(names, stem, result)
        node.code, node.offset = caller(depth + 2)
        graph.link(node, made)
        if block and not self.is_for_rules:  # a rewrite is not part of the block
            block.apply(node)
        if noted and made[0] is not None:
            store_format(made[0], format_)
        if domain or domain not in graph.opsets:
            model.import_domain(graph.opsets, domain, operator.opset)
        if op_type == "Constant" and not domain:
            node.output.set_tensor(constant_tensor(attributes))
        if operator.function is not None:
            node.overload = operator.function.overload
        return node

    def _give_way(self, node: Node) -> None:
        """Frees a name that we chose."""
        if node.graph is not None:
            node.graph.rename_node(node, self.model.unique_name(node.name, node))

    def scoped(self, name: str) -> str:
        """The name within the open scopes."""
        if not isinstance(name, str):
            raise TypeError(f"A name is a string, not {name!r:.80}.")
        block = self.model.block
        return name if block is None else f"{block.prefix}{name}"

    def _result_format(
        self, operator: Operator, inputs: list[Value | None], attributes: Mapping[str, Any]
    ) -> Format:
        signature = operator.signature
        try:
            return ND if signature.domain else result_format(signature.op_type, inputs, attributes)
        except GraphError as error:
            if self.is_for_rules:  # formats guard the user's calls, and never stop a rewrite
                return ND
            raise explain(error, operator, inputs) from None

    def _outputs(
        self, names: Sequence[str | None], stem: str, result: Result
    ) -> list[Value | None]:
        model = self.model
        if len(names) == 1 and names[0]:
            return [Value(names[0], *result[0])]
        for given in filter(None, names):
            model.journal.put(model.names, given, True)
        made: list[Value | None] = []
        for slot, (name, typed) in enumerate(zip(names, result, strict=True)):
            if name is not None and not name:
                is_alone = len(names) == 1 and not model.names.get(stem)
                name = stem if is_alone else model.free_name(f"{stem}_{slot}")
            made.append(None if name is None else Value(name, *typed))
        return made

    def check_visible(self, value: Value) -> bool:
        """Returns whether the value is a new constant, still to be put in the graph."""
        if value.graph is None:
            if value.name:
                raise GraphError(f"The value {value.name!r} has been removed from the graph.")
            return True
        require_visible(self.graph, value)
        return False

    def _check_node_name(self, name: str) -> None:
        """A name that was chosen for another node gives way, unless a value has it too."""
        model = self.model
        if name in model.node_names and (model.node_names[name] is None or model.names.get(name)):
            raise GraphError(f"There is already a node named {name!r}.")

    def _check_output_names(self, operator: Operator, names: Sequence[str | None]) -> None:
        seen = set()
        for slot, name in enumerate(names):
            if name is None and not operator.signature.output(slot).optional:
                raise SchemaError(f"{operator.title} cannot leave out its output {slot}.")
            if name:
                if name in seen:
                    raise GraphError(f"{operator.title} has two outputs named {name!r}.")
                self.check_new_name(name)
                seen.add(name)

    def check_new_name(self, name: str, is_interface: bool = False) -> None:
        """An input or output may take a name that was given up, since callers know it."""
        if not isinstance(name, str) or not name:
            raise GraphError(f"A name must be a string that is not empty, not {name!r}.")
        if self.model.names.get(name) and not (is_interface and self._is_given_up(name)):
            raise GraphError(
                f"The name {name!r} is already used, and a name is never used twice.",
                hint=f"unique_name({name!r}) gives a free one.",
            )

    def _is_given_up(self, name: str) -> bool:
        return not (self.graph.find(name) or any(name in g.values for g in self.model.graph.walk()))

    def find(self, name: str) -> Value:
        value = self.graph.values.get(name) or self.graph.find(name)
        if value is None:
            for graph in self.model.graphs():
                if name in graph.values and graph is not self.model.graph:
                    kind = "subgraph" if graph.parent else "body of the function"
                    raise GraphError(
                        f"The value {name!r} is inside the {kind} {graph.name!r}, and cannot be "
                        "reached from outside it.",
                        hint="node.subgraphs and functions give the builder of a body.",
                    )
            offer = did_you_mean(str(name), list(self.graph.values)[-2000:])
            raise GraphError(f"There is no value named {name!r}.{offer}")
        return value

    def adopt(self, constant: Value, name: str | None = None) -> Value:
        """Makes an initializer of a constant that is in no graph yet."""
        if name is not None:
            self.check_new_name(name)
        constant.name = name or self.model.unique_name(self.scoped("const"))
        return self.graph.add_initializer(constant)

    def add_constant(self, tensor: Tensor, name: str | None = None) -> Value:
        return self.adopt(Value.constant(tensor), name)

    def transaction(self) -> Journal:
        """For a call that adds several nodes: if the block raises, all are taken back."""
        return self.model.journal.transaction()


class BodySpace(Workspace):
    """Adds to a body that has its node already, or to a function of the model."""

    __slots__ = ("outer",)

    def __init__(self, body: Graph, outer: Workspace) -> None:
        super().__init__(body)
        self.outer, self.is_closed = outer, outer.is_closed
        outer.inner.append(self)

    def lineage(self) -> list[Workspace]:
        return (
            [self]
            if self.graph.root is not self.outer.graph.root
            else [self, *self.outer.lineage()]
        )

    def add_node(self, operator: Operator, *arguments: Any, **keywords: Any) -> Node:
        graph = self.graph
        if (owner := graph.owner) and (owner.graph is None or graph not in owner.bodies):
            raise GraphError(f"The body {graph.name!r} has been removed from the graph.")
        if operator.function and graph.root in reachable([operator.function.body], _callees):
            raise GraphError(f"The function {graph.root.name!r} cannot call itself.")
        # A function is typed by its calls, so even a node that nothing reads must suit them all.
        is_called = graph.root is not self.model.graph and graph.space is self
        action = f"add a {operator.signature.op_type} to the function {graph.root.name!r}"
        with editing(self.model, action) if is_called else self.transaction():
            node = super().add_node(operator, *arguments, **keywords)
            for value in node.reads():
                pull_producer(value, node)  # an outer one may come after the body's node so far
            if node.domain not in self.model.opsets:  # runtimes look there for a function's too
                self.model.import_domain(self.model.opsets, node.domain, operator.opset)
        return node


def require_visible(graph: Graph, value: Value) -> None:
    if value.graph is not None and not graph.sees(value.graph):
        where = "the body" if value.graph is not graph.model.graph else "the main graph"
        raise GraphError(
            f"The value {value.name!r} belongs to {where} {value.graph.name!r} and cannot be "
            "used outside it.",
            hint="return it from the body." if value.graph.parent else "",
        )


def _callees(body: Graph) -> list[Graph]:
    called = (body.model.function_of(node) for graph in body.walk() for node in graph.nodes)
    return [function.body for function in called if function is not None]


def _as_vector(setting: Any) -> Any:
    """Runtimes refuse a scalar where the specification asks for one element."""
    is_scalar = isinstance(setting, Tensor) and not setting.shape
    return ArrayTensor(setting.numpy().reshape(1)) if is_scalar else setting


def converted(signature: Signature, attributes: Mapping[str, Any]) -> dict[str, Any]:
    settings = {}
    for key, given in attributes.items():
        settings[key] = convert_attribute(key, signature.attribute(key).kind, given)
        if key == "value" and signature.op_type == "ConstantOfShape" and not signature.domain:
            settings[key] = _as_vector(settings[key])
    return settings
