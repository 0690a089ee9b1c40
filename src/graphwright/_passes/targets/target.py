"""A target: the opsets, operators, element types and IR version that a runtime takes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from graphwright._errors import Refusal
from graphwright._inference.call import call_of
from graphwright._inference.operators import operator_of
from graphwright._ir import AttributeRef, DataType, Node, Value
from graphwright._passes.targets.forms import form_of
from graphwright._rewrite import Rule
from graphwright._schemas import MICROSOFT, Formal, Signature, signature_at
from graphwright._targets import Condition

Types: TypeAlias = frozenset[DataType]

# Without these no value could leave a type that the target lacks, or tell its sizes.
_ANY_TYPE = frozenset(["Cast", "Shape"])


@dataclass(frozen=True)
class Support:
    """The limits of one operator."""

    types: Types | None = None  # for each operand that has a choice
    operands: Mapping[str, Types] = field(default_factory=dict)  # none: it must be left out
    attributes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    until: int | None = None  # the last opset at which it runs
    never: tuple[tuple[Condition, ...], ...] = ()  # it fails where all of any one hold


_UNLIMITED = Support()


@dataclass(frozen=True)
class Exclusions:
    """Operators by name, of any domain or of one, and whole domains."""

    names: frozenset[str] = frozenset()

    def has(self, domain: str, op_type: str) -> bool:
        return not self.names.isdisjoint((op_type, f"{domain or 'ai.onnx'}.{op_type}", domain))

    def objection(self, node: Node) -> str:
        # onnxruntime writes some operators of its own into the standard domain.
        is_foreign = MICROSOFT in self.names and not node.domain and _signature(node) is None
        return "it is excluded" if is_foreign or self.has(node.domain, node.op_type) else ""


@dataclass(frozen=True)
class Target:
    """The defaults take any model. A domain with no operator listed is taken whole."""

    name: str = "the target"
    ir_version: int | None = None
    opsets: Mapping[str, range] | None = None
    operators: Mapping[str, Mapping[str, Support]] = field(default_factory=dict)  # by domain
    types: Types | None = None
    without: Exclusions = Exclusions()
    functions: bool = True
    inner_shapes: bool = True
    rules: tuple[Rule, ...] = ()
    interface: frozenset[str] | None = None  # the types of a model's inputs and outputs

    def support(self, node: Node) -> Support | None:
        if self.opsets is not None and node.domain not in self.opsets:
            return None
        if (listed := self.operators.get(node.domain)) is not None:
            return listed.get(node.op_type)
        is_unknown = self.opsets is not None and not node.domain and _signature(node) is None
        return None if is_unknown else _UNLIMITED

    def allowed(self, node: Node, formal: Formal) -> Types | None:
        """None where any that the schema allows will do."""
        support = self.support(node) or _UNLIMITED
        if formal.name in support.operands:
            return support.operands[formal.name]
        if formal.allowed is not None and len(formal.allowed) == 1:
            return None
        if support.types is not None:
            return support.types
        return None if node.op_type in _ANY_TYPE else self.types

    def objections(self, node: Node) -> Iterator[str]:
        """Why it cannot run the node. `Refusal` if that depends on a function's caller."""
        assert node.graph is not None
        if node.op_type == "Constant" and not node.domain:
            return
        if self.without.objection(node):
            yield f"{self.name} needs it written out"
            return
        if (support := self.support(node)) is None:
            yield f"{self.name} lacks it"
            return
        opset = node.graph.opsets.get(node.domain, 1)
        if support.until is not None and opset > support.until:
            yield f"{self.name} has it only up to opset {support.until}"
        if node.domain and self.opsets and opset not in (versions := self.opsets[node.domain]):
            there = signature_at(node.domain, node.op_type, nearest(opset, versions))
            if there is None or there is not _signature(node):
                yield f"{self.name} lacks opset {opset} of {node.domain}"
        if node not in node.graph.faults:
            yield from self._of_operands(node)
            yield from self._of_attributes(node, support)
            form = form_of(node) if support.never else {}
            for conditions in support.never:
                if all(each.holds(form) for each in conditions):
                    where = " and ".join(f"{c.feature} is {form[c.feature]}" for c in conditions)
                    yield f"{self.name} fails on it where {where}"
                    break

    def _of_operands(self, node: Node) -> Iterator[str]:
        assert node.graph is not None
        seen = set()
        for formal, value in operands(node):
            allowed, dtype = self.allowed(node, formal), value.dtype
            if allowed is None or dtype in allowed or (formal.variable, dtype) in seen:
                continue
            if not allowed:
                yield f"{self.name} lacks its operand {formal.name}"
            elif dtype:
                seen.add((formal.variable, dtype))
                yield f"{self.name} lacks it for {dtype.label} {formal.name}"
            elif value.type.constraint is None and node.graph.root is not node.graph.model.graph:
                raise Refusal("its element types come from its function's caller")

    def _of_attributes(self, node: Node, support: Support) -> Iterator[str]:
        for name, choices in support.attributes.items():
            setting = call_of(node).attribute(name)
            if isinstance(setting, AttributeRef):
                raise Refusal(f"its {name} comes from its function's caller")
            if setting is not None and setting not in choices:
                yield f"{self.name} lacks its {name}={setting!r:.40}"


def _signature(node: Node) -> Signature | None:
    assert node.graph is not None
    return signature_at(node.domain, node.op_type, node.graph.opsets.get(node.domain, 1))


def operands(node: Node) -> Iterator[tuple[Formal, Value]]:
    """The inputs, and then the outputs."""
    signature = operator_of(node).signature
    for formal_at, values in ((signature.input, node.inputs), (signature.output, node.outputs)):
        yield from ((formal_at(slot), value) for slot, value in enumerate(values) if value)


def nearest(version: int, versions: range) -> int:
    return max(versions[0], min(version, versions[-1]))
