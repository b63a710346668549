PYTHON ?= python3
BIN := .venv/bin

.DEFAULT_GOAL := help
.PHONY: help demo test oldest lint generate bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-9s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

demo: .venv/demo-installed ## Record an agent run to a log, then total it and draw it
	@$(BIN)/python docs/examples/demo.py

test: .venv/dev-installed ## Run the tests
	$(BIN)/python -m pytest -q

oldest: .venv/dev-installed ## Run the models' tests on the oldest supported pydantic and orjson
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-warn-conflicts \
		--upgrade --target .venv/oldest pydantic==2.13.3 orjson==3.11.8
	PYTHONPATH=.venv/oldest $(BIN)/python -m pytest -q tests/test_*.py tests/models tests/recording \
		tests/codegen/test_types.py

lint: .venv/dev-installed ## Run ruff and mypy, and check that the models match the schemas
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/python -m codegen --check

generate: .venv/dev-installed ## Regenerate the models from schemas/
	@$(BIN)/python -m codegen

bench: .venv/dev-installed ## Time the SDK beside its peers
	@$(BIN)/python -m tests.benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.PRECIOUS: .venv/%-installed
.venv/%-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
