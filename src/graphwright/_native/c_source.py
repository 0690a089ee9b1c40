"""Writes the C99 headers and sources: the enums, and a function for each operator."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

from onnx import AttributeProto

from graphwright._ir import DataType, Format
from graphwright._native.parameters import Function, header, literal, once, signature_lines
from graphwright._native.protocol import MOST_DIMS, MOST_OUTPUTS, Kind, Status

# For a kind of attribute: its parameters, and how they become an EsValue.
_ATTRIBUTES: dict[int, tuple[str, str]] = {
    AttributeProto.INT: ("int64_t {0}", "EsIntOrDefault({0})"),
    AttributeProto.FLOAT: ("float {0}", "EsFloatOrDefault({0})"),
    AttributeProto.STRING: ("const char *{0}", "EsStringValue({0})"),
    AttributeProto.TENSOR: ("const EsTensor *{0}", "EsTensorValue({0})"),
    AttributeProto.GRAPH: ("EsCGraphBuilder *{0}", "EsBuilderValue({0})"),
    AttributeProto.INTS: ("const int64_t *{0}, int64_t {0}_num", "EsIntsValue({0}, {0}_num)"),
    AttributeProto.FLOATS: ("const float *{0}, int64_t {0}_num", "EsFloatsValue({0}, {0}_num)"),
    AttributeProto.STRINGS: (
        "const char *const *{0}, int64_t {0}_num",
        "EsStringsValue({0}, {0}_num)",
    ),
}
_ANY_ATTRIBUTE = ("EsValue {0}", "{0}")


def types_header() -> str:
    def enum(name: str, prefix: str, members: Iterable[IntEnum], last: str) -> str:
        lines = "".join(f"    {prefix}{member.name} = {member.value},\n" for member in members)
        return f"typedef enum {name} {{\n{lines}    {prefix}{last} = 0x7fffffff\n}} {name};\n"

    def constants(name: str, members: Iterable[IntEnum]) -> str:
        lines = (f"constexpr {name} {member.name} = C_{member.name};\n" for member in members)
        return f"using {name} = C_{name};\n{''.join(lines)}"

    sizes = "".join(
        f"    case C_{dtype.name}: return {dtype.numpy.itemsize};\n" for dtype in DataType if dtype
    )
    body = [
        f"#define ES_MOST_DIMS {MOST_DIMS}\n#define ES_MOST_OUTPUTS {MOST_OUTPUTS}\n",
        "/* Each enum's last member only makes it as wide as an int. */\n",
        enum("C_DataType", "C_", DataType, "DT_MAX"),
        enum("C_Format", "C_", Format, "FORMAT_MAX"),
        enum("EsStatus", "ES_", Status, "ERROR_MAX"),
        enum("EsValueKind", "ES_VALUE_", (kind for kind in Kind if kind < Kind.GRAPH), "MAX"),
        "/* The bytes of one element in an EsTensor; 0 for what is not an element type. */",
        "static inline size_t EsElementSize(C_DataType data_type) {",
        f"    switch ((int)data_type) {{\n{sizes}    default: return 0;\n    }}\n}}\n",
        "#ifdef __cplusplus\nnamespace ge {",
        constants("DataType", DataType),
        constants("Format", Format) + "}  // namespace ge\n#endif\n",
        "/* The builder's functions come with this header, unless it is they that include it. */",
        '#ifndef GRAPHWRIGHT_ES_VALUES_H\n#include "ge/esb_funcs.h"\n#endif',
    ]
    return header("c_types.h", "Element types, formats and statuses.", ["<stddef.h>"], body)


def settings_header(texts: dict[str, str]) -> str:
    """What the runtime is compiled with, and programs do not see."""
    kinds = {kind.name: kind.value for kind in Kind if kind >= Kind.GRAPH}
    body = [f"#define ES_VALUE_{name} ((EsValueKind){number})" for name, number in kinds.items()]
    body += [f"#define ES_VALUE_KIND_COUNT {max(Kind) + 1}"]
    body += [f"#define {name} {literal(text)}" for name, text in texts.items()]
    return header("settings.h", "Private to the runtime.", [], body)


def c_files(family: str, functions: list[Function], definitions: str | None) -> tuple[str, str]:
    """The header es_FAMILY_ops_c.h, and the source of its library."""
    name = f"es_{family}_ops_c.h"
    declarations, source = [], [f'#include "{name}"\n']
    if definitions is not None:
        declarations.append("/* The Python file that defines these operators. */")
        declarations.append(f"extern const char es_{family}_definitions[];\n")
        source.append(f"const char es_{family}_definitions[] = {literal(definitions)};\n")
    for function in functions:
        lines = []
        if len(function.outputs) > 1 and not function.is_variadic:
            fields = "".join(f"    EsCTensorHolder *{output};\n" for output in function.outputs)
            lines.append(f"typedef struct {{\n{fields}}} Es{function.name}Outputs;\n")
        lines += function.comment
        for head, parameters, body in _variants(function):
            lines.append(signature_lines(head, parameters, ";"))
            source += [signature_lines(head, parameters, " {"), *(f"    {x}" for x in body), "}\n"]
        declarations.append(once(function, "C", lines))
    body = [
        '#ifdef __cplusplus\nextern "C" {\n#endif\n',
        *declarations,
        "#ifdef __cplusplus\n}\n#endif",
    ]
    purpose = f"The {family} operators for C99, in libes_{family}."
    return header(name, purpose, ['"ge/esb_funcs.h"'], body, functions), "\n".join(source)


def _variants(function: Function) -> list[tuple[str, list[str], list[str]]]:
    """The head, parameters and statements of each C function for an operator."""
    name, outputs, required = f"Es{function.name}", function.outputs, function.required_outputs
    parameters = _parameters(function)
    if function.is_variadic:
        more = ["EsCTensorHolder **outputs", "int64_t output_num"]
        body = [*_call(function, "output_num"), "return EsCallOperatorInto(&call, outputs);"]
        return [(f"int {name}", parameters + more, body)]

    def several(count: str) -> list[str]:
        fields = ", ".join(f"made[{slot}]" for slot in range(len(outputs)))
        return [
            *_call(function, count),
            f"EsCTensorHolder *made[{len(outputs)}] = {{EsCallOperator(&call)}};",
            f"for (int slot = 1; made[0] && slot < {len(outputs)}; ++slot)",
            "    if (slot < call.output_num) made[slot] = EsGetNodeOutput(made[0], slot);",
            f"return ({name}Outputs){{{fields}}};",
        ]

    if required == 1:
        body = [*_call(function, "1"), "return EsCallOperator(&call);"]
        variants = [(f"EsCTensorHolder *{name}", parameters, body)]
    else:
        variants = [(f"{name}Outputs {name}", parameters, several(str(required)))]
    if required < len(outputs):
        head = f"{name}Outputs {name}WithOutputs"
        variants.append((head, [*parameters, "int64_t output_num"], several("output_num")))
    return variants


def _parameters(function: Function) -> list[str]:
    found = ["EsCGraphBuilder *builder"] if function.needs_builder else []
    for name, formal in function.inputs.items():
        many = f"EsCTensorHolder *const *{name}, int64_t {name}_num"
        found.append(many if formal.variadic else f"EsCTensorHolder *{name}")
    return found + [
        _ATTRIBUTES.get(spec.kind, _ANY_ATTRIBUTE)[0].format(name)
        for name, (_, spec) in function.attributes.items()
    ]


def _call(function: Function, output_count: str) -> list[str]:
    operands = []
    for name, formal in function.inputs.items():
        value = f"EsOptionalHolderValue({name})" if formal.optional else f"EsHolderValue({name})"
        value = f"EsHoldersValue({name}, {name}_num)" if formal.variadic else value
        operands.append(f'EsNamed("{name}", {value})')
    settings = []
    for name, (attribute, spec) in function.attributes.items():
        value = _ATTRIBUTES.get(spec.kind, _ANY_ATTRIBUTE)[1].format(name)
        if spec.kind == AttributeProto.GRAPH and not spec.required:
            value = f"{name} ? {value} : EsNoValue()"
        settings.append(f"EsNamed({literal(attribute)}, {value})")
    signature = function.entry.signature
    arrays = {"operands": operands, "settings": settings}
    fields = [
        "EsBuilderValue(builder)" if function.needs_builder else "EsNoValue()",
        literal(signature.domain),
        literal(signature.op_type),
        *(f"{name if items else 'NULL'}, {len(items)}" for name, items in arrays.items()),
        output_count,
        "NULL",
        function.definitions,
    ]
    return [
        *(f"EsValue {name}[] = {{{', '.join(items)}}};" for name, items in arrays.items() if items),
        f"EsOperatorCall call = {{{', '.join(fields)}}};",
    ]
