# Every target installs its Python packages into $(VENV). .ci/run lists the system packages.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SLOW_TESTS := test-slow test-cluster test-browser test-deploy

.PHONY: run test lint benchmark $(SLOW_TESTS)

run: $(VENV)/.run
	$(BIN)/giveortake serve

test: $(VENV)/.dev
	$(BIN)/pytest -n 2

$(SLOW_TESTS): test-%: $(VENV)/.dev
	$(BIN)/pytest tests/$*

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.dev
	$(BIN)/python -m benchmarks.speed "$${PUBLIC_DATA:?name the folder of public data sets}"

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[cluster,dev]'
	touch $@ $(VENV)/.run
