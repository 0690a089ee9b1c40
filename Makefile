PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv-peers
BENCH ?= building scaling editing release shapes operator_cases opsets opsets_trained targets debugging verifying optimizing trained_exports dynamic halving quantizing held_out padding decoders checkpoints optimize_scaling fourier memory large_models sources native

.PHONY: demo test test-models test-lowest lint docs bench runtimes node-packages generate

demo: .venv/.runtime
	$(BIN)/graphwright demo

test: .venv/.dev node-packages
	HF_HUB_OFFLINE=1 $(BIN)/pytest -q -n 2 -m "not models"

# The tests on real models, which are downloaded once.
test-models: .venv/.dev
	$(BIN)/pytest -q -n 2 -m models

# Both kinds of tests on the oldest dependencies that pyproject.toml allows.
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

# The manual, with the API and command references. A warning or a broken link fails it.
docs: .venv/.docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "Open build/docs/index.html"

# Prints every table; `make bench BENCH=building` prints one. A table that fails stops no other.
bench: $(PEERS)/.installed $(if $(filter targets,$(BENCH)),runtimes)
	@failed=; for name in $(BENCH); do \
		printf '\n## %s\n\n' $$name; \
		PYTHONPATH=$(CURDIR)/src $(PEERS)/bin/python -m benchmarks.$$name || failed="$$failed $$name"; \
	done; test -z "$$failed" || { echo "Failed:$$failed" >&2; exit 1; }

# The project is installed for its dependencies: what is measured is src/, as it is now.
$(PEERS)/.installed: benchmarks/requirements.txt pyproject.toml
	test -x $(PEERS)/bin/python || $(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement benchmarks/requirements.txt ".[sdk]"
	touch $@

# The runtimes of the shipped targets. Without its dependencies, OpenVINO has no telemetry.
runtimes: .venv-runtimes/.installed .venv-onnxruntime-1.15/.installed

.venv-runtimes/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet numpy packaging opencv-python-headless tract
	$(@D)/bin/python -m pip install --quiet --no-deps openvino
	touch $@

# It has wheels up to Python 3.11. Without it, that target is not measured.
.venv-onnxruntime-1.15/.installed:
	$(PYTHON) -m venv $(@D)
	-$(@D)/bin/python -m pip install --quiet "onnxruntime==1.15.*" "numpy<2" && touch $@

# The real transformers.js, for the tests of `ship`. Without npm those are skipped.
node-packages: $(if $(shell command -v npm),.venv-node/.installed)

.venv-node/.installed:
	npm install --silent --ignore-scripts --prefix $(@D) @huggingface/transformers@4
	touch $@

# Rewrites the operator namespaces from the installed onnx's schemas.
generate: .venv/.dev
	$(BIN)/python -m tools.generate_namespaces

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp per extra, so that the demo does not wait for the test tools.
.venv/.runtime .venv/.dev .venv/.docs: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
