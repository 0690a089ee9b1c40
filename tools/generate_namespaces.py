"""Writes the typed `op` namespaces and the package's stub. `make generate` runs it."""

from __future__ import annotations

import textwrap
from importlib import import_module
from itertools import chain
from pathlib import Path

from graphwright._codegen.catalogue import Entry, entries, entry, identifier
from graphwright._codegen.declarations import call_forms, outputs_fields, parameters, result_name
from graphwright._codegen.docstrings import docstring
from graphwright._codegen.families import FAMILIES
from graphwright._schemas import MICROSOFT
from graphwright._schemas.onnxruntime import runtime_operators

HEADER = "# Generated from onnx's schemas by `make generate`. Do not edit.\n# ruff: noqa\n"
_PRELUDE = '''# mypy: no-warn-return-any
"""The standard, ai.onnx.ml and com.microsoft operators as typed methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

from onnx import GraphProto, SparseTensorProto, TensorProto, TypeProto

from graphwright._eager.holder import TensorHolder, TensorLike
from graphwright._eager.ops.namespace import Namespace, Outputs
from graphwright._ir import DTypeLike

TensorAttribute: TypeAlias = "TensorProto | TensorLike"
GraphAttribute: TypeAlias = "Callable[..., Any] | GraphProto | object"
'''


def method(entry: Entry) -> tuple[str, str]:
    """The class of the operator's outputs, if it needs one, and its method."""
    op_type, outputs = entry.signature.op_type, entry.signature.outputs
    result, forms, fields = result_name(entry), call_forms(entry), outputs_fields(entry)
    operands = "".join(f"{'*' * f.variadic}{identifier(f.name)}, " for f in entry.inputs)
    pairs = ", ".join(f"{name!r}: {identifier(name)}" for name in entry.attributes)
    arguments = f"{op_type!r}, ({operands.rstrip()}), {f'{{{pairs}}}' if pairs else None}, name"

    def define(returns: str, more: list[str]) -> str:
        return f"    def {op_type}({', '.join(['self', *parameters(entry), *more])}) -> {returns}:"

    head = define(*forms[0])
    if outputs[-1].variadic:
        arguments += ", outputs, Outputs"
    elif len(forms) > 1:
        head = "".join(f"    @overload\n{define(*form)} ...\n" for form in forms)
        head += define(f"TensorHolder | {result}", ["outputs: int | None = None"])
        arguments += f", 1 if outputs is None else outputs, None if outputs is None else {result}"
    elif fields:
        arguments += f", {'outputs' if forms[0][1] else len(outputs)}, {result}"
    body = textwrap.indent(f"{docstring(entry)}\nreturn self._call({arguments})", " " * 8)
    return fields and f"class {result}(Outputs):\n    __slots__ = ()\n{fields}", f"{head}\n{body}\n"


def _operators_module(standard: list[Entry], others: dict[str, list[Entry]]) -> str:
    parts, children = [HEADER + _PRELUDE], ""
    parts += [
        declared for entry in chain(standard, *others.values()) if (declared := method(entry)[0])
    ]
    for child, found in others.items():
        name, domain = f"{child.title()}Operators", found[0].signature.domain
        parts.append(
            f'class {name}(Namespace):\n    __slots__ = ()\n    _domain = "{domain}"\n\n'
            + "\n".join(method(entry)[1] for entry in found)
        )
        children += f"    @property\n    def {child}(self) -> {name}:\n"
        children += f"        return {name}(self._space)\n\n"
    parts.append(
        f"class Operators(Namespace):\n    __slots__ = ()\n\n{children}"
        + "\n".join(method(entry)[1] for entry in standard)
    )
    return "\n\n".join(parts)


def _public_module(title: str, holder: str, found: list[Entry], children: list[str]) -> str:
    names = [entry.signature.op_type for entry in found]
    return "\n".join(
        [
            f'{HEADER}"""{title}, taking the builder from their operands."""\n',
            "import typing as _typing\n",
            "from graphwright._eager.ops import namespace as _namespace, operators as _operators",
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


def _package_stub() -> str:
    """The `if` keeps mypy's order of modules that of the layers, which import the package too."""
    imports = "".join(
        f"    from {home.removesuffix(f'.{name}')} import {name} as {name}\n"
        for name, home in import_module("graphwright")._HOMES.items()
    )
    return f"{HEADER}import typing\n\n__version__: str\n\nif typing.TYPE_CHECKING:\n{imports}"


def generated_files() -> dict[Path, str]:
    package = Path(__file__).parents[1] / "src/graphwright"
    standard, ml = entries(""), entries("ai.onnx.ml")
    ms = [entry(MICROSOFT, name) for name in runtime_operators(MICROSOFT)]
    return {
        package / "__init__.pyi": _package_stub(),
        package / "_eager/ops/operators.py": _operators_module(standard, {"ml": ml, "ms": ms}),
        package / "op/__init__.py": _public_module(
            "Standard operators", "Operators", standard, ["ml", "ms"]
        ),
        package / "op/ml.py": _public_module("ai.onnx.ml operators", "MlOperators", ml, []),
        package / "op/ms.py": _public_module("com.microsoft operators", "MsOperators", ms, []),
        **{
            package.parent / f"ge/es/{family}.py": _family_module(family, names)
            for family, names in FAMILIES.items()
        },
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
