"""Inputs, constants, nodes and outputs, in the eager spelling and by name."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice
from typing import Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from onnx import AttributeProto, TypeProto

from graphwright._builder.bodies import Bodies
from graphwright._builder.examples import ExampleValues
from graphwright._builder.state import Slots
from graphwright._dims import VARIES, Dim, Size
from graphwright._eager import Operators, TensorHolder, TensorLike, hold
from graphwright._eager.aliases import as_array
from graphwright._eager.handle import Holders
from graphwright._eager.holder import held
from graphwright._eager.numpy.sharing import layout_of
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import LITERALS, gather
from graphwright._eager.ops.literals import hold_exactly, is_array, natural_dtype, read_literal
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.sizes import emit_operands
from graphwright._eager.ops.spellings import diagnosed, of_create_input
from graphwright._eager.subgraphs.bodies import add_call
from graphwright._errors import DTypeError, GraphError, OperandTypeError, ShapeError
from graphwright._inference.declared import sharpen
from graphwright._inference.formats import check_format, store_format
from graphwright._inference.graphs import type_input
from graphwright._inference.inputs import name_open_sizes, require_default_fits
from graphwright._ir import (
    ArrayTensor,
    DataType,
    DTypeLike,
    Format,
    Shape,
    TensorType,
    Type,
    Value,
    as_data_type,
    canonical_domain,
)
from graphwright._ir.attributes import read_attribute
from graphwright._ir.snapshots import snapshot
from graphwright._ir.type_protos import type_from_proto

ShapeLike: TypeAlias = Sequence[int | str | Dim | None] | None


class _ConstCreator(Protocol):
    def __call__(self, value: TensorLike, *, name: str | None = None) -> TensorHolder: ...


def _const_creator(dtype: DataType) -> _ConstCreator:
    def method(self: Calls, value: TensorLike, *, name: str | None = None) -> TensorHolder:
        return self.create_const(value, dtype, name=name)

    method.__name__ = method.__qualname__ = f"create_const_{dtype.name[3:].lower()}"
    method.__doc__ = f"`create_const` with the element type {dtype.label}."
    return cast("_ConstCreator", method)


class Calls(Bodies, ExampleValues):
    @property
    def op(self) -> Operators:
        """The operators, bound to this builder: for calls in which no operand is a holder."""
        return Operators(self._space)

    def has_name(self, name: str) -> bool:
        """Whether the name has been handed out, even if its value has been removed since."""
        return name in self._model.names

    def unique_name(self, prefix: str = "value") -> str:
        """Reserves a name that has never been used, for one later input, constant or output."""
        return self._model.unique_name(prefix)

    @diagnosed(of_create_input)
    def create_input(
        self,
        index: int | None = None,
        *,
        name: str | None = None,
        data_type: DTypeLike = DataType.DT_FLOAT,
        format: Format = Format.FORMAT_ND,
        shape: ShapeLike = (),
        example: ArrayLike | None = None,
    ) -> TensorHolder:
        """Adds an input of the model, and gives its holder.

        Args:
            index: Its place among the inputs; by default the next free one.
            name: By default `input_{index}`.
            data_type: A `DataType`, a NumPy dtype or a `TensorProto` number.
            format: What the axes mean, such as `Format.FORMAT_NCHW`.
            shape: Each size is an int, a name, an expression such as `"2 * n"`, a `Dim`, or None or
                -1 for an unknown one. With no shape the input is a scalar; `shape=None` leaves its
                rank unknown.
            example: An array that fits the type, from which each holder's `example` is computed.
        """
        self._check_own_interface("input")
        index = _free_index(self._inputs, index)
        name = f"input_{index}" if name is None else name
        self._space.check_new_name(name, is_interface=True)
        check_format(format)
        with self._space.transaction():
            type_ = TensorType(as_data_type(data_type), self._read_shape(shape))
            value = self._add_input(Value(name), type_, index)
            store_format(value, format)
            if example is not None:
                self.set_examples({name: example})
        return as_array(hold(self._space, value))

    def create_inputs(self, n: int) -> list[TensorHolder]:
        """`n` inputs with the defaults of `create_input`."""
        if operator.index(n) < 0:
            raise GraphError(f"The number of inputs is from 0 up, but this is {n}.")
        free = (index for index in count(self._inputs.first_free()) if not self._inputs.at(index))
        for index in islice(free, n):
            self._space.check_new_name(f"input_{index}")
        return Holders([self.create_input() for _ in range(n)])

    def _read_shape(self, shape: ShapeLike) -> Shape | None:
        if isinstance(shape, (str, bytes, int, Dim)):
            raise TypeError(f"A shape is a list of sizes, such as [{shape!r}], not {shape!r}.")
        return None if shape is None else tuple(map(self._read_size, shape))

    def _read_size(self, size: int | str | Dim | None) -> Size:
        if isinstance(size, str) and size.strip().removeprefix("-").isdecimal():
            size = int(size)
        if isinstance(size, (str, Dim)):
            symbols = self._model.symbols
            return symbols.read(size) if isinstance(size, str) else symbols.adopt(size)
        number = -1 if size is None else operator.index(size)
        if not -1 <= number < 2**63:
            raise ShapeError(f"A size is from 0 up, or -1 for an unknown one, but this is {size}.")
        return VARIES if number == -1 else number

    def create_const(
        self, value: TensorLike, data_type: DTypeLike | None = None, *, name: str | None = None
    ) -> TensorHolder:
        """Adds a constant (an initializer) from a scalar, a nested list or an array.

        An array is copied, unless it is read-only. It may have any element type: strings, and
        `ml_dtypes` arrays for bfloat16, float8 and the sub-byte types. Another `data_type`
        converts it, and refuses overflow and fractions as integers.
        """
        is_typed = is_array(value)
        array = np.asarray(value) if is_typed else read_literal(value)
        own = as_data_type(array.dtype) if is_typed else natural_dtype(array)
        try:
            dtype = own if data_type is None else as_data_type(data_type)
        except DTypeError as error:
            hint = "a constant's elements come first, and its name last: create_const(w, name='w')."
            raise OperandTypeError(error.message[:160], hint=hint) from None
        if not is_typed or dtype is not own:
            array = hold_exactly(array, dtype, may_vanish=is_typed, what="A constant")
        else:
            array = snapshot(value, shares=False)
        made = self._space.add_constant(ArrayTensor(array), name and self._space.scoped(name))
        if not isinstance(value, np.ndarray) or (value.ndim and value.flags.c_contiguous):
            return hold(self._space, made)
        return as_array(hold(self._space, made, layout_of(made, [value])))

    create_const_float = _const_creator(DataType.DT_FLOAT)
    create_const_float16 = _const_creator(DataType.DT_FLOAT16)
    create_const_double = _const_creator(DataType.DT_DOUBLE)
    create_const_bool = _const_creator(DataType.DT_BOOL)
    create_const_string = _const_creator(DataType.DT_STRING)
    create_const_int8 = _const_creator(DataType.DT_INT8)
    create_const_int16 = _const_creator(DataType.DT_INT16)
    create_const_int32 = _const_creator(DataType.DT_INT32)
    create_const_int64 = _const_creator(DataType.DT_INT64)
    create_const_uint8 = _const_creator(DataType.DT_UINT8)
    create_const_uint16 = _const_creator(DataType.DT_UINT16)
    create_const_uint32 = _const_creator(DataType.DT_UINT32)
    create_const_uint64 = _const_creator(DataType.DT_UINT64)

    def set_output(
        self, value: TensorHolder, index: int | None = None, *, name: str | None = None
    ) -> None:
        """Makes the value an output, at the next free index by default.

        A repeated index is an error at once, and a gap in the indices is one at export.
        """
        self._check_own_interface("output")
        if isinstance(index, (str, TensorHolder)) or isinstance(value, (list, tuple)):
            raise TypeError("Each output has a call of its own, such as set_output(y, name='y').")
        index = _free_index(self._outputs, index)
        with self._space.transaction():  # a comparison's nodes go again if the name is refused
            self._add_output(self._value_of(value), index, name)

    def _add_output(self, output: Value, index: int, name: str | None) -> None:
        name = None if name == output.name else name
        if name is not None:
            self._space.check_new_name(name, is_interface=True)
        # A name that callers or other code may already rely on is kept, behind an Identity.
        keeps_name = name and not _is_named_after_its_node(output)
        if output.is_output or output.graph is not self._graph or keeps_name:
            identity = self._space.operator("", "Identity")
            output = self._space.add_node(identity, [output], None, [""]).output
        if name:
            self._graph.rename(output, name)
        self._graph.add_output(output, self._outputs.claim(index))

    def make_input(self, name: str, dtype: DTypeLike | TypeProto, shape: ShapeLike = None) -> str:
        """Adds an input, and returns its name. Without a shape, its rank is unknown.

        A `TypeProto`, in place of type and shape, gives a sequence, an optional or a map. An
        initializer of that name that nothing reads yet becomes the input's default.
        """
        default = self._graph.values.get(name)
        if default is not None and default in self._graph.initializers and not default.uses:
            return self._make_overridable(default, self._read_type(dtype, shape))
        if not isinstance(dtype, TypeProto):
            return self.create_input(name=name, data_type=dtype, shape=shape).value_name
        self._check_own_interface("input")
        self._space.check_new_name(name, is_interface=True)
        value, type_ = Value(name), self._read_type(dtype, shape)
        notes = value.noted()
        notes.declared, notes.declared_proto = type_, dtype.SerializeToString()
        return self._add_input(value, type_).name

    def _make_overridable(self, value: Value, type_: Type) -> str:
        self._check_own_interface("input")
        if value.tensor is None:
            self._space.check_new_name(value.name)  # it is an input already
        require_default_fits(value.name, type_, self._graph.initializers[value])
        value.set_tensor(None)
        return self._add_input(value, type_).name

    def _add_input(self, value: Value, type_: Type, index: int | None = None) -> Value:
        slot = self._inputs.claim(self._inputs.first_free() if index is None else index)
        self._graph.add_input(value, slot)
        type_input(self._graph, value, name_open_sizes(value, type_))
        return value

    def _read_type(self, dtype: DTypeLike | TypeProto, shape: ShapeLike) -> Type:
        with self._space.transaction():
            if not isinstance(dtype, TypeProto):
                return TensorType(as_data_type(dtype), self._read_shape(shape))
            if shape is not None:
                raise TypeError("A TypeProto has its shape within it.")
            return type_from_proto(dtype, self._model.symbols.read)

    def make_node(
        self,
        op_type: str,
        inputs: Sequence[TensorLike | None],
        outputs: Sequence[str | None] | str | int | None = None,
        domain: str = "",
        name: str = "",
        attributes: Mapping[str, Any] | Iterable[AttributeProto] | None = None,
    ) -> list[str]:
        """Adds a node as it is given, in the builder's opset, and returns its outputs' names.

        Args:
            op_type: The operator, or the name of a local function.
            inputs: Names, holders, or what an operator function takes: an array, a number, a list
                or a dim. `""` skips an optional input.
            outputs: A count, or names. `""` has one chosen, None skips an optional one, and `[]`
                has all chosen.
            domain: Empty for the standard operators.
            name: The node's name.
            attributes: Values by name, or `AttributeProto` objects.
        """
        if isinstance(inputs, str):
            raise TypeError(f"inputs is a list of names, not {inputs!r}.")
        space, domain = self._space, canonical_domain(domain)
        found = self._operator_in(domain, op_type) if domain else space.operator("", op_type)
        values: list[Any] = []
        all_named = True
        for given in inputs:
            if isinstance(given, str):
                values.append(space.find(given) if given else None)
            else:
                values.append(given)
                all_named = False
        if not all_named:
            _, values, others = gather(space, held(space, values))
            if others > LITERALS:
                with space.transaction():
                    operands = held(space, emit_operands(Emitter(space), found, values))
                    return self.make_node(op_type, operands, outputs, domain, name, attributes)
            values = operand_values(space, found, values) if others else values
        if attributes is not None and not isinstance(attributes, (dict, Mapping)):
            attributes = {p.name: read_attribute(p, read_graph=lambda g: g) for p in attributes}
        outputs = [outputs] if isinstance(outputs, str) else outputs
        if not outputs and isinstance(outputs, Sequence):
            outputs = None
        if domain:
            node = self._add_nested(domain, op_type, values, attributes or {}, outputs, name)
        elif attributes or outputs is None:
            node = add_call(space, found, values, attributes or {}, outputs, name)
        else:
            node = space.add_node(found, values, None, outputs, name)
        return ["" if value is None else value.name for value in node.outputs]

    def make_output(
        self,
        name: str | TensorHolder,
        dtype: DTypeLike | TypeProto | None = None,
        shape: ShapeLike = None,
    ) -> None:
        """Makes a value the next output. A declared type may sharpen the inferred one, but not
        contradict it.
        """
        value = self._value_of(name)
        if dtype is None and shape is None:
            self.set_output(hold(self._space, value))
            return
        with self._space.transaction():
            asserted = self._read_type(DataType.DT_UNDEFINED if dtype is None else dtype, shape)
            sharpened = sharpen(self._graph.facts, value, value.type, asserted)
            self.set_output(hold(self._space, value))
        if value.producer is not None:
            value.set_type(sharpened, value.content)
            value.noted().asserted = asserted


def _free_index(slots: Slots, index: int | None) -> int:
    if index is None:
        return slots.first_free()
    if operator.index(index) < 0:
        raise GraphError(f"An {slots.noun}'s index is from 0 up, but this is {index}.")
    if (taken := slots.at(index)) is not None:
        raise GraphError(f"The {slots.noun} {index} is already {taken.name!r}.")
    return operator.index(index)


def _is_named_after_its_node(value: Value) -> bool:
    """`Add_3`, or `Split_4_0` for one of several results."""
    node = value.producer
    if node is None:
        return False
    stem, _, slot = value.name.rpartition("_")
    return value.name == node.name or (
        len(node.outputs) > 1 and stem == node.name and slot.isdecimal()
    )
