"""The steps from one version of an operator to the next, and a node that is taking one."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from onnx import AttributeProto

from graphwright._eager import TensorHolder, hold
from graphwright._eager.ops.operands import takes_vector
from graphwright._eager.ops.versions import as_attribute
from graphwright._errors import Refusal
from graphwright._families import load_families
from graphwright._inference.call import Call
from graphwright._inference.operators import NEWEST_KNOWN_OPSET, Operator
from graphwright._ir import AttributeRef, DataType, Node, Tensor
from graphwright._ir.attributes import ITEM_OF
from graphwright._passes.lowering.space import LoweringSpace, call_at
from graphwright._schemas import Signature, history

StepRule = Callable[["Transition"], Any]
_R = TypeVar("_R", bound=StepRule)

_OLDEST_WRITTEN = 7  # no runtime takes an earlier one
# By operator, the opset that has the later version, and whether the step is towards it.
_RULES: dict[tuple[str, int, bool], StepRule] = {}


def _step(since: int, op_types: str, is_up: bool) -> Callable[[_R], _R]:
    def register(rule: _R) -> _R:
        for op_type in op_types.split():
            assert _RULES.setdefault((op_type, since, is_up), rule) is rule, (op_type, since)
        return rule

    return register


def up(since: int, op_types: str) -> Callable[[_R], _R]:
    """Registers the rule for the step to the version that this opset brought.

    It changes its site's inputs and attributes, or returns a replacement as a lowering does. If
    it raises `Refusal`, the operator's lowerings are tried.
    """
    return _step(since, op_types, True)


def down(since: int, op_types: str) -> Callable[[_R], _R]:
    """As `up`, for the step back. What the older version lacks must then be at its default."""
    return _step(since, op_types, False)


def idle(since: int, op_types: str, name: str) -> None:
    """This version's new attribute bears only on what the earlier one refuses anyway."""

    @down(since, op_types)
    def drop(site: Transition) -> None:
        site.take(name)


def implied(since: int, op_types: str, **settings: Any) -> None:
    """The version before this one works as this one does with these attributes."""

    @up(since, op_types)
    def state(site: Transition) -> None:
        site.attributes = settings | site.attributes

    @down(since, op_types)
    def require(site: Transition) -> None:
        for name, setting in settings.items():
            if (stated := site.take(name)) != setting:
                raise site.needs_later(f"its {name}={stated!r}")


def new_choices(since: int, op_types: str, name: str, *choices: str) -> None:
    """This version only adds these values of an attribute."""

    @down(since, op_types)
    def refuse(site: Transition) -> None:
        if (setting := site.attribute(name)) in choices:
            raise site.needs_later(f"its {name}={setting!r}")


@dataclass(frozen=True)
class Step:
    here: Signature
    there: Signature
    rule: StepRule | None


@cache
def version_at(op_type: str, opset: int) -> Signature | None:
    """How a node of that opset is read. One that has been withdrawn is read as it last was."""
    known = [s for s in history("", op_type) if s.since <= opset]
    return next((s for s in reversed(known) if not s.deprecated), known[-1] if known else None)


@cache
def route(op_type: str, source: int, target: int) -> tuple[Step, ...]:
    """The steps on the way that may have something to do.

    A version with no rule for this direction only adds, or has an attribute as an input.
    """
    load_families(f"{__package__}.steps")
    versions, start = history("", op_type), version_at(op_type, source)
    if start is None:
        raise Refusal(f"opset {source} does not define it, so its meaning is not known")
    end = next((s for s in reversed(versions) if s.since <= target), None)
    if end is None or (end.deprecated and end.since < start.since):
        raise Refusal(f"opset {target} lacks it")
    first, last = versions.index(start), versions.index(end)
    way = versions[first : last + 1] if first <= last else versions[last : first + 1][::-1]
    steps = []
    for here, there in pairwise(way):
        since = max(here.since, there.since)
        if since > NEWEST_KNOWN_OPSET:
            raise Refusal(f"what opset {since} changed in it is not known to this release")
        if there.since < since <= _OLDEST_WRITTEN and (op_type, since, True) in _RULES:
            raise Refusal(f"its spelling before opset {since} is read, but not written")
        rule = _RULES.get((op_type, since, there.since == since))
        if rule is not None or _form(here) != _form(there):
            steps.append(Step(here, there, rule))
    return tuple(steps)


def _form(signature: Signature) -> object:
    defaults = {name: spec.default for name, spec in (signature.attributes or {}).items()}
    return len(signature.inputs), len(signature.outputs), defaults


class Transition:
    """A node between two versions. A rule changes `inputs` and `attributes`; the node follows."""

    def __init__(self, space: LoweringSpace, node: Node, step: Step, needed: Sequence[bool]):
        self.space, self.node, self.op_type = space, node, node.op_type
        self.here, self.there = step.here, step.there
        self.inputs: list[Any] = [value and hold(space, value) for value in node.inputs]
        self.attributes = dict(node.attributes)
        self.outputs = [value and hold(space, value) for value in node.outputs]
        self.needed = needed  # for each output, whether anything reads it

    @property
    def x(self) -> TensorHolder:
        first: TensorHolder = self.inputs[0]
        return first

    def input(self, slot: int) -> Any:
        return self.inputs[slot] if slot < len(self.inputs) else None

    def attribute(self, name: str) -> Any:
        """As set, else the default of the version that it is leaving, else None."""
        spec = (self.here.attributes or {}).get(name)
        setting = self.attributes.get(name, spec and spec.default)
        if isinstance(setting, AttributeRef):
            raise Refusal(f"its {name} comes from its function's caller")
        return setting

    def take(self, name: str) -> Any:
        """The attribute, which it then no longer has."""
        setting = self.attribute(name)
        self.attributes.pop(name, None)
        return setting

    def known(self, slot: int) -> tuple[Any, ...] | None:
        """An input's elements as numbers and dims, if they are known and few."""
        if (given := self.input(slot)) is None:
            return None
        if given.shape == (0,):
            return ()
        operator = Operator(self.here, self.here.since)
        return Call(self.space.graph, operator, [given._value], {}, 1).elements(0)

    def numbers(self, slot: int) -> tuple[Any, ...] | None:
        """The elements of an input that must be known before the run; None if it is left out."""
        if self.input(slot) is None:
            return None
        known = self.known(slot)
        if known is None or not all(isinstance(x, int | float) for x in known):
            raise Refusal(
                f"its input {self.here.input_name(slot)} is computed at run time, which needs "
                f"opset {self.here.since}"
            )
        return known

    def again(self, inputs: Sequence[Any], **changes: Any) -> tuple[TensorHolder, ...]:
        """The outputs of a node like this one, which will take the same step. None unsets."""
        settings = {k: v for k, v in (self.attributes | changes).items() if v is not None}
        for name in settings:
            self.attribute(name)
        count = len(self.outputs)
        return call_at(self.space, self.here.since, self.op_type, inputs, settings, count)

    def needs_later(self, what: str) -> Refusal:
        return Refusal(f"{what} needs opset {self.here.since}")

    def fit(self) -> None:
        """Leaves out what the next version lacks, which must be idle, and states old defaults."""
        ours, theirs = self.here.attributes or {}, self.there.attributes or {}
        self._move_operands(self.attributes.keys() - theirs.keys(), theirs.keys() - ours.keys())
        for name in [name for name in self.attributes if name in ours and name not in theirs]:
            setting = self.take(name)
            if name != "consumed_inputs" and setting != ours[name].default:
                shown = "..." if isinstance(setting, Tensor) else f"{setting!r:.40}"
                raise self.needs_later(f"its {name}={shown}")
        for name in ours.keys() & theirs.keys() - self.attributes.keys():
            if ours[name].default not in (None, theirs[name].default):
                self.attributes[name] = ours[name].default
        while self.inputs and self.inputs[-1] is None and not self.there.inputs[-1].variadic:
            self.inputs.pop()
        if self.there.inputs and not self.there.inputs[-1].variadic:
            for slot in range(len(self.there.inputs), len(self.inputs)):
                raise self.needs_later(f"its input {self.here.input_name(slot)}")
        if not self.there.outputs[-1].variadic:
            for slot in range(len(self.there.outputs), len(self.outputs)):
                if self.needed[slot]:
                    name = self.here.output(slot).name
                    raise Refusal(f"opset {self.there.since} lacks its output {name}")
            del self.outputs[len(self.there.outputs) :]

    def _move_operands(self, lost: Container[str], gained: Container[str]) -> None:
        """An attribute of one version may be the other's input. Empty is left out."""
        for slot, formal in enumerate(self.there.inputs):
            setting = self.take(name) if (name := as_attribute(formal.name)) in lost else None
            if setting is not None and (setting != () or not formal.optional):
                dtype = np.int64 if DataType.DT_INT64 in formal.dtypes else np.float32
                self.inputs += [None] * (slot + 1 - len(self.inputs))
                self.inputs[slot] = np.array(setting, dtype, ndmin=takes_vector(self.there, slot))
        for slot, name in enumerate(as_attribute(formal.name) for formal in self.here.inputs):
            if name in gained and (numbers := self.numbers(slot)) is not None:
                self.inputs[slot], kind = None, self.there.attribute(name).kind
                if kind == AttributeProto.FLOAT:
                    numbers = tuple(map(as_float_attribute, numbers))
                if numbers or not self.here.inputs[slot].optional:
                    self.attributes[name] = numbers if kind in ITEM_OF else numbers[0]


def as_float_attribute(number: float) -> float:
    with np.errstate(over="ignore"):
        if float(np.float32(number)) != number and not np.isnan(number):
            raise Refusal(f"a float attribute cannot hold {number}")
    return float(number)
