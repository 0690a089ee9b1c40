"""Writes the C++17 headers: an inline function for each operator."""

from __future__ import annotations

from onnx import AttributeProto

from graphwright._native.parameters import Function, header, literal, once, signature_lines

# For a kind of attribute: its type where it is required, and where it is not.
_ATTRIBUTES: dict[int, tuple[str, str]] = {
    AttributeProto.INT: ("int64_t ", "std::optional<int64_t> "),
    AttributeProto.FLOAT: ("float ", "std::optional<float> "),
    AttributeProto.STRING: ("const std::string &", "const std::optional<std::string> &"),
    AttributeProto.GRAPH: ("const EsGraphBuilder &", "const EsTensorLike &"),
    AttributeProto.INTS: ("const std::vector<int64_t> &",) * 2,
    AttributeProto.FLOATS: ("const std::vector<float> &",) * 2,
    AttributeProto.STRINGS: ("const EsStrings &",) * 2,
}
_LISTS = (AttributeProto.INTS, AttributeProto.FLOATS, AttributeProto.STRINGS)
_ANY_ATTRIBUTE = ("const EsTensorLike &",) * 2


def cpp_header(family: str, functions: list[Function]) -> str:
    body = ["namespace ge::es {\n"]
    for function in functions:
        body.append(once(function, "CPP", _definitions(function)))
    body.append("}  // namespace ge::es")
    includes = [f'"es_{family}_ops_c.h"', '"ge/es_graph_builder.h"']
    purpose = f"The {family} operators for C++17."
    return header(f"es_{family}_ops.h", purpose, includes, body, functions)


def _definitions(function: Function) -> list[str]:
    name, outputs, required = function.name, function.outputs, function.required_outputs

    def define(head: str, parameters: list[str], result: str) -> str:
        return f"{signature_lines(f'inline {head}', parameters, ' {')}\n    {result};\n}}"

    def several(count: str) -> str:
        fields = ", ".join(f"made[{slot}]" for slot in range(len(outputs)))
        return (
            f"auto made = {_call(function, count)}.GetNodeOutputs();\n"
            f"    made.resize({len(outputs)});\n    return {{{fields}}}"
        )

    parameters = _parameters(function)
    if function.is_variadic:
        result = f"return {_call(function, 'output_num')}.GetNodeOutputs()"
        head = f"std::vector<EsTensorHolder> {name}"
        return [*function.comment, define(head, [*parameters, "int64_t output_num = 0"], result)]
    fields = "".join(f"    EsTensorHolder {output};\n" for output in outputs)
    lines = [f"struct {name}Outputs {{\n{fields}}};\n"] if len(outputs) > 1 else []
    lines += function.comment
    if required == 1:
        lines.append(define(f"EsTensorHolder {name}", parameters, f"return {_call(function, '1')}"))
    else:
        lines.append(define(f"{name}Outputs {name}", parameters, several(str(required))))
    if required < len(outputs):
        lines.append(f"template <int64_t output_num = {len(outputs)}>")
        lines.append(define(f"{name}Outputs {name}WithOutputs", parameters, several("output_num")))
    return lines


def _parameters(function: Function) -> list[str]:
    found = [("EsGraphBuilder &builder", False)] if function.needs_builder else []
    for name, formal in function.inputs.items():
        type_ = "EsOperands" if formal.variadic else "EsTensorLike"
        found.append((f"const {type_} &{name}", formal.optional))
    for name, (_, spec) in function.attributes.items():
        type_ = _ATTRIBUTES.get(spec.kind, _ANY_ATTRIBUTE)[not spec.required]
        found.append((type_ + name, not spec.required))
    return [
        f"{text} = {{}}" if all(optional for _, optional in found[position:]) else text
        for position, (text, _) in enumerate(found)
    ]


def _call(function: Function, output_count: str) -> str:
    signature = function.entry.signature
    fixed = ", ".join(name for name, formal in function.inputs.items() if not formal.variadic)
    rest = [name for name, formal in function.inputs.items() if formal.variadic]
    attributes = ", ".join(
        f"{{{literal(attribute)}, "
        + (f"detail::UnlessEmpty({name})" if spec.kind in _LISTS and not spec.required else name)
        + "}"
        for name, (attribute, spec) in function.attributes.items()
    )
    arguments = [
        "builder.GetCBuilder()" if function.needs_builder else "nullptr",
        literal(signature.domain),
        literal(signature.op_type),
        f"EsOperands({{{fixed}}}, {rest[0]})" if rest else f"{{{fixed}}}",
        f"{{{attributes}}}",
        output_count,
        function.definitions,
    ]
    return f"detail::Call({', '.join(arguments)})"
