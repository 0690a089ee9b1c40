"""An operator's parameters, in the order and under the names that C and C++ share."""

from __future__ import annotations

import re
import textwrap
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from onnx import AttributeProto

from graphwright._codegen.catalogue import Entry, default_text, summary
from graphwright._errors import GraphError, printable
from graphwright._schemas import AttributeSpec, Formal, history

# Keywords, common macros, and the names that the generated functions use themselves.
_TAKEN = """
    alignas alignof and and_eq asm assert auto bitand bitor bool break builder call case catch char
    char8_t char16_t char32_t class co_await co_return co_yield compl complex concept const
    const_cast consteval constexpr constinit continue decltype default delete detail do double
    dynamic_cast else enum errno explicit export extern false float for friend goto if imaginary
    inline int int64_t linux long made mutable namespace new noexcept not not_eq NULL nullptr
    operands operator or or_eq output_num outputs private protected public register
    reinterpret_cast requires restrict return settings short signed sizeof slot static static_assert
    static_cast std stderr stdin stdout struct switch template this thread_local throw true try
    typedef typeid typename typeof union unix unsigned using virtual void volatile wchar_t while
    xor xor_eq I
"""
_RESERVED = frozenset(_TAKEN.split())


@dataclass(frozen=True)
class Function:
    """`name` is C++'s, and C's has Es before it. The mappings are by identifier."""

    name: str
    entry: Entry
    inputs: dict[str, Formal]
    attributes: dict[str, tuple[str, AttributeSpec]]
    outputs: dict[str, Formal]
    definitions: str  # the C expression for `EsOperatorCall.definitions`

    @property
    def needs_builder(self) -> bool:
        """Whether a call might have neither a holder nor a subgraph to say where it goes."""
        has_body = any(spec.kind == AttributeProto.GRAPH for _, spec in self.attributes.values())
        return not has_body and all(formal.optional for formal in self.inputs.values())

    @property
    def is_variadic(self) -> bool:
        return self.entry.signature.outputs[-1].variadic

    @property
    def required_outputs(self) -> int:
        return max(sum(not formal.optional for formal in self.outputs.values()), 1)

    @property
    def comment(self) -> list[str]:
        facts = [summary(self.entry.signature)]
        texts = {name: default_text(spec) for name, (_, spec) in self.attributes.items()}
        if defaults := [f"{name}={text}" for name, text in texts.items() if text]:
            facts.append(f"Defaults: {', '.join(defaults)}.")
        if optional := [name for name, formal in self.inputs.items() if formal.optional]:
            facts.append(f"Optional inputs: {', '.join(optional)}.")
        # Nothing may end the comment, open another, or join two lines.
        text = printable(" ".join(facts)).encode("ascii", "replace").decode()
        text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)|\\", " ", text)
        return ["/* " + "\n * ".join(textwrap.wrap(text, 94)) + " */"]


def function_of(entry: Entry, name: str = "", definitions: str = "NULL") -> Function:
    signature = entry.signature
    name = name or signature.op_type
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise GraphError(f"{name!r} cannot be the name of a C function.")
    versions = history(signature.domain, signature.op_type)

    def place(attribute: str) -> tuple[bool, bool, int, bool]:
        """Those that a later opset adds or drops go last, so that they move no others."""
        since = min((v.since for v in versions if attribute in (v.attributes or ())), default=0)
        is_dropped = attribute not in (signature.attributes or ())
        is_optional = not entry.attributes[attribute].required
        return is_optional, is_dropped, since, attribute == "else_branch"

    taken = {name}
    inputs = {_identifier(formal.name, taken): formal for formal in entry.inputs}
    ordered = sorted(entry.attributes, key=place)
    attributes = {_identifier(key, taken): (key, entry.attributes[key]) for key in ordered}
    fields: set[str] = set()
    outputs = {_identifier(formal.name, fields): formal for formal in signature.outputs}
    return Function(name, entry, inputs, attributes, outputs, definitions)


def _identifier(name: str, taken: set[str]) -> str:
    """It also reserves its name with _num after it, which is C's for the length of a list."""
    name = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
    while name in _RESERVED or not taken.isdisjoint((name, f"{name}_num")):
        name += "_"
    taken |= {name, f"{name}_num"}
    return name


def literal(text: str) -> str:
    """A C string literal with the bytes of any text or path."""
    raw = text.encode(errors="surrogateescape")
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in raw)
    return f'"{"".join(plain)}"'


def signature_lines(head: str, parameters: list[str], end: str) -> str:
    whole = f"{head}({', '.join(parameters)}){end}"
    return whole if len(whole) <= 100 else f"{head}(\n    " + ",\n    ".join(parameters) + f"){end}"


def once(function: Function, language: str, lines: list[str]) -> str:
    """A standard operator may also be in a generated package, whose header is included too."""
    if function.definitions != "NULL":
        return "\n".join([*lines, ""])
    guard = f"ES_HAS_{language}_{function.name}"
    return "\n".join([f"#ifndef {guard}", f"#define {guard}", *lines, "#endif\n"])


def header(
    name: str,
    purpose: str,
    includes: list[str],
    body: list[str],
    functions: Iterable[Function] = (),
) -> str:
    """The guard depends on the functions: a package `math` may be included beside the SDK's."""
    guard = "GRAPHWRIGHT_" + re.sub(r"\W", "_", name).upper()
    if names := " ".join(function.name for function in functions):
        guard += f"_{zlib.crc32(names.encode()):08X}"
    return "\n".join(
        [
            f"/* {purpose} Generated by Graphwright: do not edit. */",
            f"#ifndef {guard}\n#define {guard}\n",
            *(f"#include {include}" for include in includes),
            "",
            *body,
            "#endif\n",
        ]
    )
