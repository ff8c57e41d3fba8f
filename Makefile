PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test lint

run: .venv/.app
	$(BIN)/stocktui $(ARGS)

demo: .venv/.app
	$(BIN)/stocktui --demo

# One BLAS thread each, as the command has, or the two workers' threads spin against each other.
test: .venv/.dev
	$(BIN)/python -m compileall -q stocktui
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("stocktui needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev,web,cluster]'
	@touch $@ .venv/.app
