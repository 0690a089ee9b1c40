PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest lint generate

demo: .venv/.runtime
	$(BIN)/graphwright demo

test: .venv/.dev
	$(BIN)/pytest -q -n 2

# The same tests on the oldest dependencies that pyproject.toml allows.
test-lowest: .venv/.dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip compile --quiet --python .venv-lowest --resolution lowest-direct --extra all \
		pyproject.toml --output-file .venv-lowest/versions.txt
	$(BIN)/uv pip install --quiet --python .venv-lowest --constraints .venv-lowest/versions.txt \
		--editable ".[dev]" pip
	.venv-lowest/bin/pytest -q -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the operator namespaces from the installed onnx's schemas.
generate: .venv/.dev
	$(BIN)/python -m graphwright._codegen.namespace

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp per extra, so that the demo does not wait for the test tools.
.venv/.runtime .venv/.dev: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
