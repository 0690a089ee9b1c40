PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint generate

demo: .venv/.runtime
	$(BIN)/graphwright demo

test: .venv/.dev
	$(BIN)/pytest -q -n 2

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
