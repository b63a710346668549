PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
PYTEST := -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile
CORE_TESTS := -m 'not slow' tests/test_public_api.py tests/billing tests/models tests/runtime
QUICK_TESTS := $(CORE_TESTS) tests/cli tests/codegen tests/docs

# Without a Python 3.14 on the path, micromamba fetches one.
NEWEST_PYTHON ?= $(shell python3.14 -c 'print("python3.14")' 2>/dev/null || echo .venv/3.14/bin/python)

.DEFAULT_GOAL := help
.PHONY: help demo test test-all oldest newest lint generate bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-9s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

demo: .venv/demo-installed ## Record an agent run to a log, then total it and draw it
	@$(BIN)/python docs/examples/demo.py

test: .venv/test-installed ## Test the generator, the models, the runtime, the commands and the README
	@$(BIN)/python -m compileall -q src codegen  # for the many tests that start a process
	$(BIN)/python $(PYTEST) $(QUICK_TESTS)

test-all: .venv/dev-installed ## Also the vendors' libraries, every guide and four type checkers
	$(BIN)/python $(PYTEST)

oldest: .venv/test-installed ## Run the core's tests on the oldest supported pydantic and orjson
	$(BIN)/python $(PIP) --no-warn-conflicts --upgrade --target .venv/oldest \
		pydantic==2.13.3 orjson==3.11.8
	PYTHONPATH=.venv/oldest $(BIN)/python $(PYTEST) $(CORE_TESTS) tests/codegen/test_types.py

newest: $(filter .venv/%,$(NEWEST_PYTHON)) ## Run them on Python 3.14 and pydantic's newest pre-release
	$(NEWEST_PYTHON) -m venv .venv/newest
	.venv/newest/bin/python $(PIP) --editable '.[test]'
	.venv/newest/bin/python $(PIP) --no-warn-conflicts --upgrade --pre pydantic
	@.venv/newest/bin/python -c 'import pydantic, sys; print("pydantic", pydantic.VERSION, "on", sys.version)'
	.venv/newest/bin/python $(PYTEST) $(CORE_TESTS) tests/codegen/test_types.py

lint: .venv/dev-installed ## Run ruff and mypy, and check that the models match the schemas
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/agent-events generate --check

generate: .venv/codegen-installed ## Regenerate the models from schemas/
	@$(BIN)/agent-events generate

bench: .venv/dev-installed ## Time the SDK beside its peers
	@$(BIN)/python -m tests.benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/3.14/bin/python:
	@command -v micromamba >/dev/null || { echo "Install Python 3.14 or micromamba, or set NEWEST_PYTHON."; exit 1; }
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/3.14 --channel conda-forge python=3.14

.PRECIOUS: .venv/%-installed
.venv/%-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable '.[$*]'
	@touch $@
