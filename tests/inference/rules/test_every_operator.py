"""What holds for all rules: none is missing, and none breaks on a call that makes no sense."""

import contextlib
import random

import numpy as np
import onnx
import pytest
from onnxruntime.capi._pybind_state import get_all_operator_schema

import graphwright as gw
from graphwright._inference.axes import axes_of
from graphwright._inference.descriptions import DESCRIPTIONS
from graphwright._inference.operators import NEWEST_KNOWN_OPSET, operator_at
from graphwright._ir.types import UnknownRank
from graphwright._schemas.onnxruntime import MICROSOFT, runtime_operators, runtime_signature

KIND = onnx.AttributeProto
SHAPES = [None, [], [0], [1], [2], ["n"], [2, 2], ["n", 4], [1, 2, 4], ["n", "h", 2]]
SHAPES += [[1, 2, 2, 2], ["n", 2, "h", "w"], [2, 0, 1, 4], [1, 2, 2, 2, 2]]
NUMBERS = [-5, -1, 0, 1, 1, 1, 2, 2, 3, 4]
CALLS_PER_OPERATOR = 20


RULED = [name for name in runtime_operators(MICROSOFT) if operator_at(MICROSOFT, name, 1).rule]


def _versions():
    """Domain, name and opset of each operator version that is in force from opset 7 on."""
    found = set()
    for schema in onnx.defs.get_all_schemas_with_history():
        opset = schema.since_version if schema.domain else max(schema.since_version, 7)
        current = onnx.defs.get_schema(schema.name, opset, schema.domain)
        if not current.deprecated and opset <= NEWEST_KNOWN_OPSET:
            found.add((schema.domain, schema.name, opset))
    return sorted(found)


def test_no_operator_version_lacks_a_rule():
    versions = [*_versions(), *[(*key, 1) for key in DESCRIPTIONS if key[0] == MICROSOFT]]
    assert [version for version in versions if operator_at(*version).rule is None] == []


def _formal_names():
    """Of the inputs of each operator, over all its versions."""
    names = {}
    for schema in onnx.defs.get_all_schemas_with_history():
        if schema.since_version <= NEWEST_KNOWN_OPSET:
            names.setdefault((schema.domain, schema.name), set()).update(
                i.name for i in schema.inputs
            )
    for key in [
        *((MICROSOFT, name) for name in RULED),
        *(("", name) for name in runtime_operators("")),
    ]:
        names.setdefault(key, set()).update(i.name for i in runtime_signature(*key).inputs)
    return names


def test_every_schema_is_described_in_its_own_words():
    names = _formal_names()
    assert names.keys() - DESCRIPTIONS.keys() == set()
    for key, own in names.items():
        roles = DESCRIPTIONS[key].roles
        assert {*roles, *(use.operand for use in roles.values() if use.operand)} <= own, key


def test_microsoft_signatures_ask_no_more_than_onnxruntime_does():
    schemas = {s.name: s for s in get_all_operator_schema() if s.domain == MICROSOFT}
    for name in RULED:
        variables = {}
        for ours, theirs in zip(
            runtime_signature(MICROSOFT, name).inputs[:-1], schemas[name].inputs, strict=False
        ):
            assert ours.optional or theirs.option != theirs.option.Optional, name
            if ours.variable:
                assert variables.setdefault(ours.variable, theirs.typeStr) == theirs.typeStr, name


def _attribute(chance, spec):
    numbers = chance.choices(NUMBERS, k=chance.choice([1, 2, 2, 4]))
    return {
        KIND.INT: numbers[0],
        KIND.INTS: numbers,
        KIND.FLOAT: 0.5,
        KIND.FLOATS: [float(number) for number in numbers],
        KIND.STRING: spec.default or chance.choice(["", "ij,j", "...", "TF", "LEFT"]),
        KIND.STRINGS: ["a", "b"],
    }.get(spec.kind)


def _operand(chance, graph, name, dtype, shape):
    if dtype in (KIND.UNDEFINED, None) or chance.random() < 0.04:
        graph.input.add(name=name)
    elif dtype.label in ("int64", "int32", "float32") and chance.random() < 0.35:
        numbers = NUMBERS + [np.nan, np.inf, 0.3] * (dtype.label == "float32")
        size = chance.choice([(), (), (0,), (1,), (2,), (4,)])
        array = np.reshape(chance.choices(numbers, k=int(np.prod(size))), size).astype(dtype.numpy)
        graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    else:
        graph.input.append(onnx.helper.make_tensor_value_info(name, dtype, shape))


def _random_call(chance, domain, op_type, opset):
    signature = operator_at(domain, op_type, opset).signature
    opsets = [onnx.helper.make_opsetid(*pair) for pair in {"": 21, domain: opset}.items()]
    model = onnx.ModelProto(ir_version=10, opset_import=opsets)
    node = model.graph.node.add(op_type=op_type, domain=domain)
    common = chance.choice(SHAPES)
    most = len(signature.inputs) + 2 * any(formal.variadic for formal in signature.inputs)
    for slot in range(chance.randint(signature.min_inputs, most)):
        formal = signature.input(slot)
        node.input.append("" if formal.optional and chance.random() < 0.4 else f"x{slot}")
        if node.input[-1]:
            shape = common if chance.random() < 0.6 else chance.choice(SHAPES)
            _operand(chance, model.graph, f"x{slot}", next(iter(formal.dtypes), None), shape)
    count = chance.randint(1, len(signature.outputs) + signature.outputs[-1].variadic)
    node.output.extend(f"y{slot}" for slot in range(max(count, signature.min_outputs)))
    for name, spec in sorted(signature.attributes.items()):
        value = _attribute(chance, spec)
        if value is not None and (spec.required or chance.random() < 0.25):
            node.attribute.append(onnx.helper.make_attribute(name, value))
    return model


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_a_senseless_call_raises_nothing_but_a_graph_error():
    chance, broken = random.Random(0), {}
    for version in [*_versions(), *[(MICROSOFT, name, 1) for name in RULED]]:
        for _ in range(CALLS_PER_OPERATOR):
            model = _random_call(chance, *version)
            try:
                with contextlib.suppress(gw.GraphError, UnknownRank):
                    (builder := gw.GraphBuilder(model)).costs()
                    if not builder._graph.faults:
                        axes_of(builder.nodes[0]._node, shared_scale=True)
            except Exception as error:
                broken[version[1], repr(error)] = onnx.printer.to_text(model.graph)
    assert broken == {}
