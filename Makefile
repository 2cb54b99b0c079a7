# Each target sets up what it needs: Python packages in .venv, two MicroPython interpreters in .tools.
PYTHON ?= python3
CONDA ?= micromamba
BIN = .venv/bin
UNIX_MICROPYTHON = .tools/micropython/bin/micropython
WASM_MICROPYTHON = .tools/wasm/node_modules/@micropython/micropython-webassembly-pyscript/micropython.mjs

.PHONY: demo test lint bench fuzz mutate models tools

demo: .venv/has-product
	$(BIN)/drivestyle demo

test: .venv/has-dev .venv/has-simulate tools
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

tools: $(UNIX_MICROPYTHON) $(WASM_MICROPYTHON)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

$(UNIX_MICROPYTHON):
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/.tools/micropython --channel conda-forge micropython=1.29

$(WASM_MICROPYTHON):
	npm install --silent --prefix .tools/wasm @micropython/micropython-webassembly-pyscript@1.29.0-6
