"""A node as an expression: Python's own spelling where that means the same, or else a call."""

import inspect
from copy import copy
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from onnx import TensorProto

from graphwright._eager.numpy.arithmetic import FLOATING, WIDE
from graphwright._eager.ops.namespace import MODULES
from graphwright._eager.ops.operands import literal_dtype, takes_vector
from graphwright._eager.ops.versions import input_names, newest
from graphwright._inference.keys import defaults_of
from graphwright._inference.operators import operator_of
from graphwright._ir import DataType, Node, SparseTensor, Tensor, Type, Value
from graphwright._ir.dtypes import BOOL, INT64
from graphwright._ir.type_protos import type_to_proto
from graphwright._schemas.onnxruntime import exact_signature
from graphwright._source.names import weight_name
from graphwright._source.program import Program, dtype_of, elements
from graphwright._source.statements import ATOM, Statement, call, listed, mapping, quote
from graphwright._source.verbatim import proto_code

# The symbol, how tightly it binds, and the element types for which it is just this operator.
_OPERATORS = {
    "Less": ("<", 1, WIDE),
    "LessOrEqual": ("<=", 1, WIDE),
    "Greater": (">", 1, WIDE),
    "GreaterOrEqual": (">=", 1, WIDE),
    "Or": ("|", 2, {BOOL}),
    "And": ("&", 3, {BOOL}),
    "Add": ("+", 4, WIDE),
    "Sub": ("-", 4, WIDE),
    "Mul": ("*", 5, WIDE),
    "Div": ("/", 5, FLOATING),
    "MatMul": ("@", 5, WIDE),
    "Neg": ("-", 6, WIDE),
    "Not": ("~", 6, {BOOL}),
    "Pow": ("**", 7, FLOATING),
}
_NAMESPACES = {key: (name, import_module(f"graphwright.{name}")) for key, name in MODULES.items()}
_NEUTRAL = {"dilations": {1}, "strides": {1}, "pads": {0}}
_parameters = cache(inspect.signature)


class Calls:
    def __init__(self, program: Program, is_typed: bool) -> None:
        self.program = program
        self.holders: dict[Value, str] = {}
        self.sizes: dict[Value, list[str]] = {}  # the elements of what is written in dims
        self.is_typed = is_typed  # in a function, what is known may hold for one call only

    def holder(self, value: Value, binding: int = 0) -> str:
        code = self.holders.get(value) or self.program.constant(value)
        return code.replace(" 0\0", f" {binding}\0") if code.startswith("\0v") else code

    def literal(self, value: Value) -> str | None:
        if value in self.sizes:
            return listed(self.sizes[value]) if value.shape else self.sizes[value][0]
        return None if value in self.holders or value.tensor is None else elements(value.tensor)

    def operand(self, value: Value | None, is_bare: bool = False, binding: int = 0) -> str:
        """A literal has its element type with it, unless it `is_bare`."""
        if value is None or not (literal := self.literal(value)) or value.tensor is None:
            return "None" if value is None else literal or self.holder(value, binding)
        return self.program.constant(value, literal if is_bare else _typed(value.tensor, literal))

    def expression(self, node: Node, bodies: dict[str, str]) -> Statement:
        for slot, value in enumerate(node.inputs):
            if value is not None and value.tensor is not None:
                self.program.wishes.setdefault(value, weight_name(value, node, slot))
        settings = {key: x for key, x in node.attributes.items() if not _is_default(node, key)}
        if self.is_typed and not node.domain and (x := node.input(0)):
            if node.op_type in _OPERATORS and (infix := self._operator(node)):
                return infix
            if self.literal(x) is None:
                if method := self._method(node, settings) or self._index(node, x):
                    return Statement(self.holder(x, ATOM) + method)
                if node.op_type == "If" and x.shape == ():
                    branches = bodies["then_branch"], bodies["else_branch"]
                    return Statement(call("gw.cond", self.holder(x), *branches))
        codes = {key: bodies.get(key) or self._setting(key, x) for key, x in settings.items()}
        return self._function(node, codes) or self._make_node(node, codes)

    def _operator(self, node: Node) -> Statement | None:
        """Holders promote, so it takes one element type, and no list: that would have its own."""
        symbol, binding, dtypes = _OPERATORS[node.op_type]
        *first, last = operands = list(filter(None, node.inputs))
        literals = [value for value in operands if self.literal(value) is not None]
        if last.dtype not in dtypes or operands[0].dtype is not last.dtype or literals == operands:
            return None
        is_turned = operands[0] in literals and symbol not in "+-*/"
        is_by_vector = symbol == "@" and len(last.shape or ()) < 2
        if is_turned or is_by_vector or any(v.shape or v.dtype is BOOL for v in literals):
            return None
        if not first:
            return Statement(symbol + self.holder(last, ATOM), [], binding)
        if symbol == "**":  # which ruff writes without spaces between plain operands
            return Statement("**".join(self.operand(v, True, 9) for v in operands), [], binding)
        # Comparisons would chain, and `a * b @ c` is misread.
        left = self.operand(first[0], True, binding + (symbol not in "+-*/&|"))
        return Statement(f"{left} {symbol} {self.operand(last, True, binding + 1)}", [], binding)

    def _method(self, node: Node, settings: dict[str, Any]) -> str | None:
        match node.op_type, settings:
            case "Cast", {"to": to} if len(settings) == 1 and to in WIDE | {BOOL}:
                return f".astype({dtype_of(DataType(to))})"
            case "Transpose", {"perm": perm} if list(perm) != sorted(perm):
                return ".T" if len(perm) == 2 else call(".transpose", *map(str, perm))
            case "Reshape", _ if sizes := self._integers(node.input(1)):
                # Without `allowzero`, a size that turns out to be 0 copies the operand's.
                is_plain = all(size.lstrip("-").isdecimal() and size != "0" for size in sizes)
                return call(".reshape", *sizes) if is_plain or "allowzero" in settings else None
        return None

    def _index(self, node: Node, x: Value) -> str | None:
        if node.op_type not in ("Gather", "Unsqueeze", "Slice") or operator_of(node).opset < 11:
            return None
        rank, second, items = len(x.shape or ()), node.input(1), {}
        match node.op_type, [self._integers(value) for value in node.inputs[1:] if value]:
            case "Gather", _ if rank and second and second.dtype is INT64:
                items = {node.attributes.get("axis", 0) % rank: self.operand(second, True)}
            case "Unsqueeze", [[*axes]] if rank and second and second.tensor:
                items = {int(axis) % (rank + len(axes)): "None" for axis in axes}
            case "Slice", [[*starts], [*ends], [*axes], *rest] if rank and node.input(3):
                steps = rest[0] if rest else ["1"] * len(axes)
                if not steps or not "".join(steps + [a.lstrip("-") for a in axes]).isdecimal():
                    return None  # going backwards, ONNX and Python clamp differently
                for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
                    bounds = [start * (start != "0"), end * (end != str(2**63 - 1))]
                    items[int(axis) % rank] = ":".join(bounds + [step] * (step != "1"))
        return listed(items.get(axis, ":") for axis in range(max(items) + 1)) if items else None

    def _integers(self, value: Value | None) -> list[str] | None:
        if not value or value.dtype is not INT64 or not value.shape or not self.literal(value):
            return None
        return self.sizes.get(value) or list(map(str, value.content or ()))

    def _function(self, node: Node, settings: dict[str, str]) -> Statement | None:
        """One of `op`. It takes the operands of the newest opset, and some attributes as those."""
        own, count = operator_of(node).signature, len(node.outputs)
        prefix, namespace = _NAMESPACES.get(node.domain, ("", None))
        function = node.op_type[:1].isupper() and getattr(namespace, node.op_type, None)
        own = exact_signature(node.op_type) if function and own.is_partial else own
        latest, names = newest(own), input_names(own)
        is_variadic = latest.outputs[-1].variadic
        fits = None not in node.outputs and (is_variadic or count <= len(latest.outputs))
        fits &= all(own.input(at).may_take(v.type) for at, v in enumerate(node.inputs) if v)
        is_ordered = names == input_names(latest)[: len(names)]
        if not (function and fits and is_ordered) or "name" in settings:
            return None
        usual = 0 if is_variadic else max(1, sum(not formal.optional for formal in latest.outputs))
        if count != usual and not node.bodies and "num_outputs" not in settings:
            settings = settings | {"outputs": str(count)}
        try:
            _parameters(function).bind(*node.inputs, **settings)
        except TypeError:
            return None
        literals = {at: v for at, v in enumerate(node.inputs) if v and self.literal(v)}
        arrays = {at: np.ones(int(v.shape != (0,)), v.dtype.numpy) for at, v in literals.items()}
        holders = [None if at in arrays else v for at, v in enumerate(node.inputs)]
        taken = (literal_dtype(own, at, holders, arrays).numpy for at in arrays)
        dtypes = [array.dtype for array in arrays.values()]
        is_bare = self.is_typed and takes_literals(node) and list(taken) == dtypes
        operands = [self.operand(value, is_bare) for value in node.inputs]
        code = call(f"{'b.' * (not any(holders))}{prefix}.{node.op_type}", *operands, **settings)
        return Statement(code, is_tuple=is_variadic or "outputs" in settings)

    def _make_node(self, node: Node, settings: dict[str, str]) -> Statement:
        outputs = listed('""' if value else "None" for value in node.outputs)
        outputs = outputs if None in node.outputs else str(len(node.outputs))
        given = [quote(node.op_type), listed(map(self.operand, node.inputs)), outputs]
        given += [quote(node.domain)] * bool(node.domain)
        code = call("b.make_node", *given, attributes=mapping(settings) if settings else None)
        if len(node.outputs) == 1:
            return Statement(f"b.value({code}[0])")
        code = f"filter(None, {code})" if None in node.outputs else code
        return Statement(f"map(b.value, {code})", is_tuple=True)

    def _setting(self, key: str, given: Any) -> str:
        if isinstance(given, Tensor):
            literal = given.shape and not isinstance(given, SparseTensor) and elements(given)
            return _typed(given, literal) if literal else self.proto(given)
        if isinstance(given, Type):
            return proto_code(self.program, type_to_proto(given))
        return self.program.literal(given, key)

    def proto(self, tensor: Tensor, name: str = "") -> str:
        """For what safetensors cannot hold."""
        if isinstance(tensor, SparseTensor):
            (sparse := copy(tensor.proto)).values.name = name
            return self.program.literal(sparse, name)
        self.program.write_tensor(tensor, proto := TensorProto())
        proto.name = name
        is_long = len(proto.string_data) > 8
        return self.program.literal(proto, name) if is_long else proto_code(self.program, proto)


def _typed(tensor: Tensor, literal: str) -> str:
    dtype = dtype_of(tensor.dtype)
    return call("np.array", literal, dtype) if tensor.shape else call(dtype, literal)


def _is_default(node: Node, key: str) -> bool:
    given = node.attributes[key]
    if node.op_type in ("Conv", "MaxPool") and key in _NEUTRAL and not node.domain:
        return set(given) == _NEUTRAL[key]
    if (node.domain, node.op_type, key) == ("", "Conv", "kernel_shape"):
        return (filters := node.inputs[1]) is not None and filters.tensor is not None
    return not node.domain and repr(given) == repr(defaults_of(node).get(key))


def takes_literals(node: Node) -> bool:
    """Whether a bare number or list among the operands keeps its shape, and has a type to go by."""
    signature = operator_of(node).signature
    is_spread = len(node.inputs) == len(signature.inputs) > 0 and signature.inputs[-1].variadic
    operands = [(slot, value) for slot, value in enumerate(node.inputs) if value is not None]
    is_kept = all(v.dtype and (v.shape or not takes_vector(signature, s)) for s, v in operands)
    return is_kept and not is_spread and not node.domain
