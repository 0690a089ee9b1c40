"""One call of an operator, held so that it is easy to vary."""

import re
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

import graphwright as gw
from graphwright._inference.choices import choices_of
from graphwright._inference.descriptions import Role
from graphwright._inference.operators import operator_at
from graphwright._schemas import history

OLDEST = 7
LARGEST = 6000  # elements, of all operands together
_COUNTS = re.compile("axis|group|_dim|size|height|width|ratio$|heads|type|start|^k$|^p$")


@dataclass(frozen=True, eq=False)
class Call:
    """One node with its operands. A source is "fed", "constant" or "folded"."""

    domain: str
    op_type: str
    opset: int  # the standard one
    settings: dict[str, Any]
    operands: tuple[np.ndarray | None, ...]
    sources: tuple[str, ...]
    outputs: tuple[bool, ...]
    symbols: str = ""  # "first" or "all": which of the fed operands' sizes are symbolic

    @property
    def name(self) -> str:
        return f"{self.domain}.{self.op_type}".lstrip(".")

    @property
    def operator(self):
        return operator_at(self.domain, self.op_type, 1 if self.domain else self.opset)

    @property
    def given(self) -> dict[int, np.ndarray]:
        return {slot: x for slot, x in enumerate(self.operands) if x is not None}

    @property
    def data(self) -> dict[int, np.ndarray]:
        use = self.operator.use
        return {slot: x for slot, x in self.given.items() if use(slot).role is Role.DATA}

    @property
    def feeds(self) -> dict[str, np.ndarray]:
        return {f"x{slot}": x for slot, x in self.given.items() if self.sources[slot] == "fed"}

    def with_operands(self, changed: dict[int, np.ndarray | None]) -> "Call":
        slots = range(max([len(self.operands) - 1, *changed]) + 1)
        arrays = [(self.given | changed).get(slot) for slot in slots]
        arrays = [x if x is None else np.array(x, order="C") for x in arrays]
        while arrays and arrays[-1] is None:
            arrays.pop()
        sources = (*self.sources, *["constant"] * len(arrays))[: len(arrays)]
        return replace(self, operands=tuple(arrays), sources=sources)

    def with_settings(self, **changed: Any) -> "Call":
        settings = {k: v for k, v in (self.settings | changed).items() if v is not None}
        return replace(self, settings=settings)

    def model(self) -> onnx.ModelProto:
        """Its outputs have no types."""
        graph = onnx.GraphProto(name="g")
        for slot, x in self.given.items():
            name = f"x{slot}"
            if self.sources[slot] == "fed":
                dtype = helper.np_dtype_to_tensor_dtype(x.dtype)
                graph.input.append(helper.make_tensor_value_info(name, dtype, self._shape(slot)))
            elif self.sources[slot] == "constant":
                graph.initializer.append(numpy_helper.from_array(x, name))
            else:
                graph.initializer.append(numpy_helper.from_array(x.ravel(), f"c{slot}"))
                graph.initializer.append(numpy_helper.from_array(np.int64(x.shape), f"s{slot}"))
                graph.node.append(helper.make_node("Reshape", [f"c{slot}", f"s{slot}"], [name]))
        inputs = [f"x{slot}" * (x is not None) for slot, x in enumerate(self.operands)]
        outputs = [f"y{slot}" * is_given for slot, is_given in enumerate(self.outputs)]
        node = helper.make_node(self.op_type, inputs, outputs, domain=self.domain)
        for name, value in sorted(self.settings.items()):
            kind = AttributeProto.INTS if isinstance(value, list) and not value else None
            node.attribute.append(helper.make_attribute(name, value, attr_type=kind))
        graph.node.append(node)
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs if name)
        imports = [helper.make_opsetid("", self.opset)]
        version = max(4, helper.find_min_ir_version_for(imports, True))
        imports += [helper.make_opsetid(self.domain, 1)] * bool(self.domain)
        return helper.make_model(graph, opset_imports=imports, ir_version=version)

    def _shape(self, slot: int) -> list[int | str]:
        shape, first = self.operands[slot].shape, self.operands[min(self.given)].shape
        if not self.symbols or self.operator.use(slot).role in (Role.SIZE, Role.BOUND, Role.AXES):
            return list(shape)
        if self.symbols == "first":
            return [f"d{n}" if (not at and (n,) == first[:1]) else n for at, n in enumerate(shape)]
        return [f"d{size}" if size > 1 else size for size in shape]


def call_of(node: onnx.NodeProto, opset: int, arrays: dict, constants=()) -> Call:
    settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    operands = tuple(np.asarray(arrays[name]) if name else None for name in node.input)
    sources = tuple("constant" if name in constants else "fed" for name in node.input)
    outputs = tuple(map(bool, node.output))
    return Call(node.domain, node.op_type, opset, settings, operands, sources, outputs)


def opened(model: onnx.ModelProto) -> gw.GraphBuilder | None:
    """None if it has a fault."""
    with warnings.catch_warnings(action="error", category=gw.GraphWarning):
        try:
            return gw.GraphBuilder(model)
        except (gw.GraphError, gw.GraphWarning):
            return None


def opsets_of(call: Call) -> list[int]:
    """One for each version of its operator."""
    versions = [] if call.domain else history("", call.op_type)
    return sorted({max(each.since, OLDEST) for each in versions if not each.deprecated})


def enumerated(signature) -> dict[str, list]:
    """The attributes that take one of a few values: words and flags."""
    found = {
        name: [0, 1]
        for name, spec in (signature.attributes or {}).items()
        if type(spec.default) is int and spec.default in (0, 1) and not _COUNTS.search(name)
    }
    found |= {k: [*v] for k, v in choices_of(signature.op_type, signature.since).items()}
    if "auto_pad" in found:
        found["auto_pad"].append("")  # as old exporters write it
    return {name: choices for name, choices in found.items() if name in signature.attributes}
