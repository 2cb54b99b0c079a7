# Each target sets up what it needs: Python packages in .venv, two MicroPython interpreters in .tools.
PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint bench fuzz mutate models tools

demo: .venv/has-product
	$(BIN)/drivestyle demo

# Tests that need what could not be set up skip, and say how to get it.
test: .venv/has-dev
	-$(MAKE) --no-print-directory --keep-going .venv/has-simulate tools
	$(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

lint: .venv/has-dev .venv/has-simulate
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-dev .venv/has-bench .venv/has-simulate tools
	$(BIN)/python -m tests.bench $(ARGS)

fuzz: .venv/has-dev .venv/has-fuzz
	$(BIN)/python -m tests.fuzz $(ARGS)

mutate: .venv/has-dev
	$(BIN)/python -m tests.mutation $(ARGS)

models: .venv/has-simulate
	$(BIN)/python -m drivestyle_tools.training.bundled

tools: .venv/has-dev
	$(BIN)/python -m tests.tools

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
