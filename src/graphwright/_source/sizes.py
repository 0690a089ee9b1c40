"""Tensors that are proven to hold sizes of the inputs. They are written as dims, not as nodes."""

import re

from graphwright._dims import Dim, Size, as_symbol, is_invented
from graphwright._inference.declared import leans_on_declarations
from graphwright._ir import Graph, Node
from graphwright._ir.dtypes import INT64
from graphwright._ir.order import walk_nodes
from graphwright._source.calls import Calls, takes_literals
from graphwright._source.statements import NEVER_NESTED, Statement, hole

_NAME = re.compile(r"\b[^\W\d]\w*")


class Sizes:
    def __init__(self, calls: Calls, graph: Graph) -> None:
        self._calls, self._dims = calls, dict[Size, str]()
        self._axes: dict[Size, str] = {}
        for value in graph.inputs:
            for axis, size in enumerate(value.shape or ()):
                self._axes.setdefault(size, f"{calls.holder(value)}.shape[{axis}]")
        self._alone = {symbol.text: size for size in self._axes if (symbol := as_symbol(size))}
        self.statements: list[Statement] = []
        self.unwritten: set[Node] = set()
        # A default need not have the sizes of what is fed.
        is_fed = calls.is_typed and graph.initializers.keys().isdisjoint(graph.inputs)
        if is_fed and graph.opsets[""] >= 10 and not leans_on_declarations(graph.model):
            for node in reversed(list(walk_nodes(graph))):
                self._visit(node)

    def _visit(self, node: Node) -> None:
        value = node.outputs[0] if len(node.outputs) == 1 and not node.bodies else None
        if value is None or not value.content or not value.uses or value.is_output:
            return
        readers = [user for user in value.users if user not in self.unwritten]
        sizes = [size for size in value.content if not isinstance(size, float)]
        dims = [size for size in sizes if isinstance(size, Dim)]
        is_size = value.dtype is INT64 and value.shape in ((), (len(sizes),)) and dims
        # Pow would give a dim its base's element type.
        is_taken = all(takes_literals(user) and user.op_type != "Pow" for user in readers)
        if readers and is_size and is_taken and all(map(self._can_write, dims)):
            self._calls.sizes[value] = list(map(self._code, sizes))
        if value in self._calls.sizes or not readers:
            self.unwritten.add(node)

    def _can_write(self, size: Dim) -> bool:
        """Python's `min` and `max` do not take dims."""
        is_plain = self._alone.keys() >= set(_NAME.findall(str(size))) and not as_symbol(size)
        return size in self._axes or (is_plain and not is_invented(size))

    def _code(self, size: Size) -> str:
        text = str(size)
        if isinstance(size, Dim) and size not in self._dims:
            code = self._axes.get(size) or _NAME.sub(lambda n: self._code(self._alone[n[0]]), text)
            variable = self._calls.program.variable(text.replace("+", "plus"))
            self._dims[size] = hole("v", variable)
            self.statements.append(Statement(code, [variable], NEVER_NESTED))
        return self._dims.get(size, text)
