"""Writes the typed `op` namespaces. `make generate` runs it."""

from __future__ import annotations

import keyword
import re
import textwrap
from pathlib import Path

from onnx import AttributeProto

from graphwright._codegen.catalogue import Entry, entries, summary
from graphwright._codegen.families import FAMILIES
from graphwright._ir.attributes import ITEM_OF

HEADER = "# Generated from onnx's schemas by `make generate`. Do not edit.\n# ruff: noqa\n"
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
_PRELUDE = '''# mypy: no-warn-return-any
"""The standard and ai.onnx.ml operators as typed methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

from onnx import GraphProto, SparseTensorProto, TensorProto, TypeProto

from graphwright._eager.holder import TensorHolder, TensorLike
from graphwright._eager.namespace import Namespace, Outputs
from graphwright._ir import DTypeLike

TensorAttribute: TypeAlias = "TensorProto | TensorLike"
GraphAttribute: TypeAlias = "Callable[..., Any] | GraphProto | object"
'''


def identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name)
    return f"{name}_" if keyword.iskeyword(name) or name in ("self", "name", "outputs") else name


def _parameters(entry: Entry) -> list[str]:
    found = ["self"]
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


def _docstring(entry: Entry) -> str:
    signature = entry.signature
    defaults = [
        f"{name}={spec.default:.6g}"
        if isinstance(spec.default, float)
        else f"{name}={spec.default!r}"
        for name, spec in entry.attributes.items()
        if isinstance(spec.default, int | float | str | tuple)
    ]
    facts = f"Since opset {entry.first_opset}."
    if defaults:
        facts += f" Defaults in opset {signature.since}: {', '.join(defaults)}."
    if len(signature.outputs) > 1:
        facts += f" Outputs: {', '.join(f.name + '?' * f.optional for f in signature.outputs)}."
    text = "\n\n".join(textwrap.fill(part, 88) for part in (summary(signature), facts))
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return textwrap.indent(f'"""{escaped}\n"""', " " * 8)


def method(entry: Entry) -> tuple[str, str]:
    """The class of the operator's outputs, if it needs one, and its method."""
    op_type, outputs = entry.signature.op_type, entry.signature.outputs
    operands = "".join(f"{'*' * f.variadic}{identifier(f.name)}, " for f in entry.inputs)
    pairs = ", ".join(f"{name!r}: {identifier(name)}" for name in entry.attributes)
    has_bodies = any(spec.kind == AttributeProto.GRAPH for spec in entry.attributes.values())
    call = "self._call_with_bodies" if has_bodies else "self._call"
    call += f"({op_type!r}, ({operands.rstrip()}), {f'{{{pairs}}}' if pairs else None}, name"

    def define(returns: str, *more: str) -> str:
        return f"    def {op_type}({', '.join([*_parameters(entry), *more])}) -> {returns}:"

    def body(arguments: str) -> str:
        return f"\n{_docstring(entry)}\n        return {call}{arguments})\n"

    if outputs[-1].variadic:
        head = define("tuple[TensorHolder, ...]", "outputs: int | None = None")
        return "", head + body(", outputs" if has_bodies else ", outputs, Outputs")
    if len(outputs) == 1:
        return "", define("TensorHolder") + body("")
    result = f"{op_type}Outputs"
    fields = "".join(f"    {identifier(formal.name)}: TensorHolder\n" for formal in outputs)
    declaration = f"class {result}(Outputs):\n    __slots__ = ()\n{fields}"
    required = sum(not formal.optional for formal in outputs)
    if required == len(outputs):
        return declaration, define(result) + body(f", {required}, {result}")
    if required > 1:
        return declaration, define(result, f"outputs: int = {required}") + body(
            f", outputs, {result}"
        )
    return declaration, (
        f"    @overload\n{define('TensorHolder')} ...\n"
        f"    @overload\n{define(result, 'outputs: int')} ...\n"
        + define(f"TensorHolder | {result}", "outputs: int | None = None")
        + body(f", 1 if outputs is None else outputs, None if outputs is None else {result}")
    )


def _operators_module(standard: list[Entry], ml: list[Entry]) -> str:
    parts = [HEADER + _PRELUDE]
    parts += [declaration for entry in [*standard, *ml] if (declaration := method(entry)[0])]
    parts.append(
        'class MlOperators(Namespace):\n    __slots__ = ()\n    _domain = "ai.onnx.ml"\n\n'
        + "\n".join(method(entry)[1] for entry in ml)
    )
    parts.append(
        "class Operators(Namespace):\n    __slots__ = ()\n\n"
        "    @property\n    def ml(self) -> MlOperators:\n"
        "        return MlOperators(self._space)\n\n"
        + "\n".join(method(entry)[1] for entry in standard)
    )
    return "\n\n".join(parts)


def _public_module(title: str, holder: str, found: list[Entry], children: list[str]) -> str:
    names = [entry.signature.op_type for entry in found]
    return "\n".join(
        [
            f'{HEADER}"""{title}, taking the builder from their operands."""\n',
            "import typing as _typing\n",
            "from graphwright._eager import namespace as _namespace, operators as _operators",
            *(f"from graphwright.op import {child} as {child}" for child in children),
            f"\n_unbound = _operators.{holder}()\n",
            *(f"{name} = _unbound.{name}" for name in names),
            f"\n__all__ = {[*names, *children]!r}\n",
            "if not _typing.TYPE_CHECKING:",
            "    def __getattr__(name):",
            "        raise _namespace.no_such_operator(name, globals().get('__all__', ()))\n",
        ]
    )


def _family_module(family: str, names: list[str]) -> str:
    imports = "".join(f"from graphwright.op import {name}\n" for name in names)
    return f'{HEADER}"""The {family} family of operators."""\n\n{imports}\n__all__ = {names!r}\n'


def generated_files() -> dict[Path, str]:
    package = Path(__file__).parents[1]
    standard, ml = entries(""), entries("ai.onnx.ml")
    return {
        package / "_eager/operators.py": _operators_module(standard, ml),
        package / "op/__init__.py": _public_module(
            "Standard operators", "Operators", standard, ["ml"]
        ),
        package / "op/ml.py": _public_module("ai.onnx.ml operators", "MlOperators", ml, []),
        **{
            package.parent / f"ge/es/{family}.py": _family_module(family, names)
            for family, names in FAMILIES.items()
        },
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
