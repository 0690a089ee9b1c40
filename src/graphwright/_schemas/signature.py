"""One version of one operator: what it takes and gives, and the checks of a call against that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from onnx.defs import OpSchema

from graphwright._errors import DTypeError, SchemaError, did_you_mean, tolerated
from graphwright._ir import DataType, MapType, OptionalType, SequenceType, TensorType, Type
from graphwright._ir.attributes import kind_name, kind_of, read_attribute
from graphwright._ir.dtypes import UNDEFINED

UNLIMITED = 2**31 - 1
_LARGEST_REMEMBERED = 32  # inputs, outputs and attributes of a call
_DTYPES = {TensorType(dtype, None).constraint: dtype for dtype in DataType if dtype}


_CONTAINERS: dict[type, str] = {SequenceType: "seq", OptionalType: "optional", MapType: "map"}


@dataclass(frozen=True, slots=True)
class Formal:
    """An input or output. Those with the same `variable` have the same type."""

    name: str
    variable: str = ""
    allowed: frozenset[str] | None = None  # as `Type.constraint` spells them; None allows any
    optional: bool = False
    variadic: bool = False

    @property
    def dtypes(self) -> list[DataType]:
        """The tensor element types that it allows."""
        return [t for name, t in _DTYPES.items() if self.allowed is None or name in self.allowed]

    def may_take(self, type_: Type) -> bool:
        """A container whose items are not known is still no tensor."""
        if self.allowed is None:
            return True
        if type_.constraint is not None:
            return type_.constraint in self.allowed
        return any(name.startswith(_CONTAINERS.get(type(type_), "")) for name in self.allowed)

    def describe_allowed(self) -> str:
        others = sorted({name.partition("(")[0] for name in self.allowed or ()} - {"tensor"})
        return ", ".join([*(t.label for t in self.dtypes), *(f"{kind}(...)" for kind in others)])


@dataclass(frozen=True, slots=True)
class AttributeSpec:
    kind: int  # an `AttributeProto` type; 0 allows any
    required: bool = False
    default: Any = None


_ANYTHING = (Formal("input", optional=True, variadic=True),)


@dataclass(eq=False, slots=True)
class Signature:
    """The defaults describe an operator of which nothing is known, and accept any call."""

    domain: str
    op_type: str
    since: int = 1
    inputs: tuple[Formal, ...] = _ANYTHING
    outputs: tuple[Formal, ...] = _ANYTHING
    attributes: Mapping[str, AttributeSpec] | None = None
    min_inputs: int = 0
    min_outputs: int = 1
    deterministic: bool = False  # as the operator's description says
    deprecated: bool = False
    is_partial: bool = False  # a runtime's own operator, which may have attributes beyond these
    schema: OpSchema | None = field(default=None, repr=False)
    doc: str = ""  # of an operator that has no schema
    _accepted: dict[Any, list[DataType]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_schema(cls, schema: OpSchema) -> Signature:
        def formal(parameter: OpSchema.FormalParameter) -> Formal:
            option = parameter.option
            return Formal(
                parameter.name,
                parameter.type_str if parameter.is_homogeneous else "",
                frozenset(parameter.types),
                option == OpSchema.FormalParameterOption.Optional,
                option == OpSchema.FormalParameterOption.Variadic,
            )

        def attribute(spec: OpSchema.Attribute) -> AttributeSpec:
            default = spec.default_value
            value = read_attribute(default) if default.type else None
            return AttributeSpec(int(spec.type.value), spec.required, value)  # type: ignore[attr-defined]

        return cls(
            schema.domain,
            schema.name,
            schema.since_version,
            tuple(map(formal, schema.inputs)),
            tuple(map(formal, schema.outputs)),
            {name: attribute(spec) for name, spec in schema.attributes.items()},
            schema.min_input,
            schema.min_output,
            deprecated=schema.deprecated,
            schema=schema,
        )

    def input(self, slot: int) -> Formal:
        return self.inputs[slot if slot < len(self.inputs) else -1]

    def output(self, slot: int) -> Formal:
        return self.outputs[slot if slot < len(self.outputs) else -1]

    def input_name(self, slot: int) -> str:
        if slot >= _most(self.inputs):
            return f"input {slot}"
        formal = self.input(slot)
        return f"{formal.name}[{slot - len(self.inputs) + 1}]" if formal.variadic else formal.name

    def check_call(
        self, types: Sequence[Type | None], attributes: Mapping[str, Any], output_count: int
    ) -> list[DataType]:
        """Checks all but shapes. Returns the outputs' element types, as far as they are fixed."""
        key: list[object] = [output_count]
        for type_ in types:
            key.append(type_ and (type_.constraint or type(type_)))
        for name in attributes:
            key.append((name, kind_of(attributes[name])))
        dtypes = self._accepted.get(kinds := tuple(key))
        if dtypes is None:
            self.check_counts(types, output_count)
            self.check_attributes(attributes)
            bound = self.bind_types(types)
            dtypes = [self.output_dtype(slot, bound) for slot in range(output_count)]
            if len(key) + output_count <= _LARGEST_REMEMBERED:
                self._accepted[kinds] = dtypes
        return dtypes

    def check_counts(self, inputs: Sequence[object | None], output_count: int) -> None:
        _check_count("input", len(inputs), self.min_inputs, self.inputs)
        _check_count("output", output_count, self.min_outputs, self.outputs)
        for slot, given in enumerate(inputs):
            if given is None and not self.input(slot).optional:
                raise SchemaError(f"needs its input {self.input_name(slot)}, which was left out.")

    def attribute(self, name: str) -> AttributeSpec:
        if self.attributes is None or (self.is_partial and name not in self.attributes):
            return AttributeSpec(0)
        if name not in self.attributes:
            known = ", ".join(sorted(self.attributes)) or "none"
            offer = did_you_mean(name, self.attributes) or f" It has: {known}."
            if any(formal.name == name for formal in self.inputs):
                offer = " At this opset it is an input."
            with tolerated(self.op_type in ("Constant", "LayerNormalization")):
                raise SchemaError(f"has no attribute {name!r}.{offer}")
        return self.attributes[name]

    def check_attributes(self, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            if name.startswith("__"):  # reserved by ONNX for runtimes' own use
                continue
            wanted, given = self.attribute(name).kind, kind_of(value)
            if wanted and given != wanted:
                raise SchemaError(
                    f"needs {kind_name(wanted)} for the attribute {name!r}, not {kind_name(given)}."
                )
        for name, spec in (self.attributes or {}).items():
            if spec.required and name not in attributes:
                raise SchemaError(f"needs the attribute {name!r} ({kind_name(spec.kind)}).")

    def bind_types(self, types: Sequence[Type | None]) -> dict[str, Type]:
        """Checks the operands' types, and returns what each type variable stands for."""
        bound: dict[str, Type] = {}
        for slot, type_ in enumerate(types):
            if type_ is None:
                continue
            formal, constraint = self.input(slot), type_.constraint
            if not formal.may_take(type_):
                is_tensor = (constraint or "").startswith("tensor")
                raise DTypeError(
                    f"needs {self.input_name(slot)} to be one of {formal.describe_allowed()}, "
                    f"but it is {_element_label(type_)}.",
                    hint="`astype` or Cast converts it." if is_tensor and formal.dtypes else "",
                )
            if constraint is None:
                continue
            first = bound.setdefault(formal.variable, type_) if formal.variable else type_
            if first is not type_ and first.constraint != constraint:
                names = self.input_name(types.index(first)), self.input_name(slot)
                raise DTypeError(
                    f"needs {names[0]} and {names[1]} to have one element type, but {names[0]} is "
                    f"{_element_label(first)} and {names[1]} is {_element_label(type_)}.",
                    hint="convert one of them, with `astype` or Cast.",
                )
        return bound

    def output_dtype(self, slot: int, bound: Mapping[str, Type]) -> DataType:
        """The element type that the schema alone fixes, or the unknown type."""
        formal = self.output(slot)
        if isinstance(twin := bound.get(formal.variable), TensorType):
            return twin.dtype
        if formal.allowed is not None and len(formal.allowed) == 1:
            return _DTYPES.get(next(iter(formal.allowed)), UNDEFINED)
        return UNDEFINED

    def check_output(self, slot: int, type_: Type) -> None:
        formal, constraint = self.output(slot), type_.constraint
        if formal.allowed is not None and constraint and constraint not in formal.allowed:
            raise DTypeError(
                f"cannot give {_element_label(type_)}: {formal.name} is one of "
                f"{formal.describe_allowed()}."
            )


def _most(formals: tuple[Formal, ...]) -> int:
    return UNLIMITED if formals and formals[-1].variadic else len(formals)


def _check_count(noun: str, given: int, least: int, formals: tuple[Formal, ...]) -> None:
    most = _most(formals)
    if not least <= given <= most:
        wanted = f"{least} to {most}" if least < most else str(most)
        wanted = f"at least {least}" if most == UNLIMITED else wanted
        names = f" ({', '.join(formal.name for formal in formals)})" if formals else ""
        raise SchemaError(f"needs {wanted} {noun}{'s' * (most != 1)}{names}, but got {given}.")


def _element_label(type_: Type) -> str:
    return type_.dtype.label if isinstance(type_, TensorType) else str(type_)
