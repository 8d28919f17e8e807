# Needs only Python 3.11 or later, and Node.js for the workbench's page. Python's packages go under .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test test-wheel lint page lint-page docs clean

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

run: install
	@$(BIN)/stepdown run $(FILE)

test: install
	$(BIN)/python -m pytest -n auto $(PYTEST_FLAGS)

# What users get: nothing is imported from src/, and the commands run in a temporary folder.
test-wheel:
	rm -rf dist
	$(PYTHON) -m venv dist/venv
	dist/venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir dist .
	dist/venv/bin/python -m pip install --quiet dist/*.whl pytest
	dist/venv/bin/python -m pytest tests/project/test_docs.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# `install` bundles the page too, where there is Node.js. These are for working on it.
frontend/node_modules: frontend/package-lock.json
	cd frontend && npm ci --ignore-scripts --no-audit --no-fund

page: frontend/node_modules
	cd frontend && npm run --silent build

lint-page: frontend/node_modules
	cd frontend && npm run --silent lint

docs: install
	$(BIN)/python scripts/reference.py

clean:
	rm -rf .venv dist .*_cache frontend/node_modules src/stepdown/web/static
