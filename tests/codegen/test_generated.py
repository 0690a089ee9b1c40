import onnx

from graphwright import op
from tools.generate_namespaces import generated_files


def test_the_committed_namespaces_are_what_the_generator_writes():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, f"run `make generate`: {path.name}"


def test_every_operator_has_a_function():
    for schema in onnx.defs.get_all_schemas():
        if schema.domain in ("", "ai.onnx.ml"):
            assert getattr(op.ml if schema.domain else op, schema.name).__doc__
