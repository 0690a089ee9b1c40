"""The whole source file, and the weights beside it."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from onnx import ModelProto

from graphwright._files import PathLike, Stage, naming, taking_turns
from graphwright._ir import Function, Model, Notes
from graphwright._ir.order import topological, walk_nodes
from graphwright._serde import mode_for, require_other_file
from graphwright._serde.safetensors import safetensors_chunks
from graphwright._serde.saving import require_replaceable
from graphwright._source.graphs import GraphWriter
from graphwright._source.layout import Layout, wrapped
from graphwright._source.program import Program
from graphwright._source.statements import STRING, Statement, call, quote
from graphwright._source.verbatim import oddities, verbatim_statements

# Each line is written if the code has that name.
_IMPORTS = [
    {"json": "import json", "WEIGHTS": "from pathlib import Path"},
    {"np": "import numpy as np", "onnx": "import onnx"},
    {"gw": "import graphwright as gw", "op": "from graphwright import op"},
]
_STORED = "stored = gw.GraphBuilder().load_safetensors(WEIGHTS)  # notes and other bytes"


def write_source(model: Model, given: PathLike, verbatim: bool) -> None:
    weights = (path := Path(given)).with_name(f"{path.stem}.weights.safetensors")
    for file in path, weights:
        require_replaceable(file)
        require_other_file(model, file)
    program = Program([*model.graph.inputs, *model.graph.outputs])
    if reason := "verbatim=True" if verbatim else next(oddities(model), ""):
        remark = f"# Field by field, because of {reason}."
        code = _definition("build()", [remark], verbatim_statements(model, program), program)
    else:
        code = "\n\n\n".join(_definitions(model, program))
    used = _names_in(code)
    groups = ["\n".join(line for name, line in group.items() if name in used) for group in _IMPORTS]
    # ruff sorts graphwright by where it is installed, unless it is told to leave it here.
    groups[2] = "# isort: split\n" * bool(groups[1]) + groups[2]
    groups.append(f"WEIGHTS = Path(__file__).with_name({quote(weights.name)})" * bool(program.file))
    head = "\n\n".join(filter(None, ['"""An ONNX model. `build()` gives its builder."""', *groups]))
    with naming(path), closing(Stage(mode_for(model))) as stage:
        if program.file:
            stage.write(weights, safetensors_chunks(program.file, program.as_bytes), part_of=path)
        stage.write(path, [f"{head}\n\n\n{code}\n".encode()])
        with taking_turns(path.parent):
            stage.commit(*stage.targets)


def _definitions(model: Model, program: Program) -> Iterator[str]:
    def callees(function: Function) -> Iterator[Function]:
        return filter(None, map(model.function_of, walk_nodes(function.body)))

    block = []
    for number, function in enumerate(topological(model.functions.values(), callees)):
        name = f"define_{re.sub('[^a-z0-9]+', '_', function.name.lower())[:40]}_{number}"
        yield _definition(f"{name}(b)", [], GraphWriter(program, function.body).statements, program)
        builder = call("b.make_local_function", quote(function.name), quote(function.domain))
        block.append(Statement(call(name, builder)))
    block += [*GraphWriter(program, model.graph).statements, *_descriptions(model, program)]
    opsets = program.literal(model.opsets if len(model.opsets) > 1 else model.opsets[""])
    opening = call("b = gw.GraphBuilder", program.literal(model.graph.name), opset=opsets)
    yield _definition("build()", [opening], [*block, Statement("return b")], program)


def _descriptions(model: Model, program: Program) -> Iterator[Statement]:
    def said(notes: Notes | None) -> dict[str, object]:
        pairs = {"doc": notes.doc, "metadata": notes.metadata} if notes else {}
        return {key: given for key, given in pairs.items() if given}

    fields = ModelProto.FromString(model.notes.extra if model.notes else b"").ListFields()
    whole = said(model.notes) | {f.name: x for f, x in fields if x and not f.message_type}
    for kind, settings in ("model", whole), ("graph", said(model.graph.notes)):
        if codes := {key: program.literal(x, f"{kind}_{key}") for key, x in settings.items()}:
            yield Statement(call(f"b.describe_{kind}", **codes))
    interface = [*model.graph.inputs, *model.graph.outputs]
    if described := {value.name: said(value.notes) for value in interface if said(value.notes)}:
        yield Statement(f"notes = {program.literal(described, 'notes')}")
        step = Statement("b.describe_value(name, **notes[name])")
        yield Statement("for name in notes:", body=[step])


def _definition(head: str, opening: list[str], block: list[Statement], program: Program) -> str:
    lines = Layout(program, block).lines
    used = _names_in("\n".join(opening + lines))
    opening = [_STORED] * ("stored" in used) + opening
    opening += ["w = b.load_safetensors(WEIGHTS)"] * ("w" in used)
    text = "\n".join([f"def {head}:", *(x for line in opening for x in wrapped(line, 1)), *lines])
    return re.sub(r"\n{3,}", "\n\n", text).replace(":\n\n", ":\n").rstrip()


def _names_in(code: str) -> set[str]:
    return set(re.findall(r"(?<![\w.])(\w+)[.[)]", STRING.sub("", code)))
