# Needs only Python 3.11 or later. Everything is installed under .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: install test lint docs clean

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

test: install
	$(BIN)/python -m pytest -n auto $(PYTEST_FLAGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python scripts/reference.py

clean:
	rm -rf .venv dist .*_cache
