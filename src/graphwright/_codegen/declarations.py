"""An operator's typed Python declaration, for the `op` namespaces and for packages' stubs."""

from __future__ import annotations

from onnx import AttributeProto

from graphwright._codegen.catalogue import Entry, identifier
from graphwright._ir.attributes import ITEM_OF
from graphwright._schemas import MICROSOFT

_ANNOTATIONS: dict[int, str] = {
    AttributeProto.INT: "int",
    AttributeProto.FLOAT: "float",
    AttributeProto.STRING: "str",
    AttributeProto.TENSOR: "TensorAttribute",
    AttributeProto.GRAPH: "GraphAttribute",
    AttributeProto.SPARSE_TENSOR: "SparseTensorProto",
    AttributeProto.TYPE_PROTO: "TypeProto",
}
_ELEMENT_TYPES = ("to", "dtype", "output_dtype", "output_datatype")


def parameters(entry: Entry) -> list[str]:
    found: list[str] = []
    variadic = bool(entry.inputs) and entry.inputs[-1].variadic
    for slot, formal in enumerate(entry.inputs):
        name = identifier(formal.name)
        if formal.variadic:
            found.append(f"*{name}: TensorLike")
        elif not formal.optional:
            found.append(f"{name}: TensorLike")
        else:
            last = not variadic and all(later.optional for later in entry.inputs[slot:])
            found.append(f"{name}: TensorLike | None{' = None' if last else ''}")
    found += [] if variadic else ["*"]
    for name, spec in entry.attributes.items():
        annotation = _ANNOTATIONS[ITEM_OF.get(spec.kind, spec.kind)]
        annotation = f"Sequence[{annotation}]" if spec.kind in ITEM_OF else annotation
        annotation = "DTypeLike" if name in _ELEMENT_TYPES and annotation == "int" else annotation
        found.append(f"{identifier(name)}: {annotation}{'' if spec.required else ' | None = None'}")
    return [*found, 'name: str = ""']


def outputs_fields(entry: Entry) -> str:
    """The body of the class of the operator's outputs, or "" if it needs none."""
    outputs = entry.signature.outputs
    if len(outputs) == 1 or outputs[-1].variadic:
        return ""
    return "".join(f"    {identifier(formal.name)}: TensorHolder\n" for formal in outputs)


def result_name(entry: Entry) -> str:
    prefix = "Ms" * (entry.signature.domain == MICROSOFT)  # it has namesakes of standard operators
    return f"{prefix}{entry.signature.op_type}Outputs"


def call_forms(entry: Entry) -> list[tuple[str, list[str]]]:
    """For each overload, what it returns and the parameters that it has after `parameters`."""
    outputs, result = entry.signature.outputs, result_name(entry)
    required = sum(not formal.optional for formal in outputs)
    if outputs[-1].variadic:
        return [("tuple[TensorHolder, ...]", ["outputs: int | None = None"])]
    if required == len(outputs):
        return [("TensorHolder" if required == 1 else result, [])]
    if required > 1:
        return [(result, [f"outputs: int = {required}"])]
    return [("TensorHolder", [])] + [(result, ["outputs: int"])] * (len(outputs) > 1)
