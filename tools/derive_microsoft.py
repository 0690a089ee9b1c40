"""Writes what the installed onnxruntime's own operators take and give, without their descriptions.

python -m tools.derive_microsoft, and then `make generate`.
"""

import json

from onnx import AttributeProto, helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from graphwright._schemas.onnxruntime import MICROSOFT, SCHEMAS


def formal(parameter):
    variable = parameter.typeStr if parameter.isHomogeneous and "(" not in parameter.typeStr else ""
    types = " ".join(sorted(parameter.types))
    return [parameter.name, variable, types, parameter.option.name.lower()]


def attribute(spec):
    default = AttributeProto.FromString(spec._default_value)
    is_plain = default.type in (AttributeProto.INT, AttributeProto.FLOAT, AttributeProto.STRING)
    value = helper.get_attribute_value(default) if is_plain else None
    return [spec.type.value, spec.required, value.decode() if isinstance(value, bytes) else value]


def line(schema):
    facts = {
        "inputs": list(map(formal, schema.inputs)),
        "outputs": list(map(formal, schema.outputs)),
        "attributes": {name: attribute(spec) for name, spec in sorted(schema.attributes.items())},
        "least": [schema.min_input, schema.min_output],
    }
    return f"{json.dumps(schema.name)}: {json.dumps(facts)}"


if __name__ == "__main__":
    schemas = [schema for schema in get_all_operator_schema() if schema.domain == MICROSOFT]
    SCHEMAS.write_text("{\n" + ",\n".join(sorted(map(line, schemas))) + "\n}\n", "utf-8")
