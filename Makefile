PYTHON ?= python3
BIN := .venv/bin
# pip compiles what it installs, but not an editable project.
COMPILE := $(BIN)/python -m compileall -q bot storage
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4

.PHONY: demo run test test-slow check bench faults lock

demo: .venv/installed
	$(BIN)/byline demo

run: .venv/installed
	$(BIN)/byline run

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

# The sweeps of real data, the tests of real processes, and everything on PostgreSQL.
test-slow: .venv/installed-dev
	$(PYTEST) -m slow

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q tests/test_registry.py -k handler

bench: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py

faults: .venv/installed-dev
	$(BIN)/python benchmarks/faults.py --faults 10000
	$(BIN)/python benchmarks/faults_workspaces.py

# Needs uv.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) --all-extras -o requirements-dev.lock
	$(LOCK) --extra postgres -c requirements-dev.lock -o requirements.lock

.venv/installed: requirements.lock pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements.lock -e .
	$(COMPILE)
	touch $@

.venv/installed-dev: requirements-dev.lock pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements-dev.lock -e .
	$(COMPILE)
	touch .venv/installed $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Byline needs Python 3.11 or later: make PYTHON=python3.12 …")'
	$(PYTHON) -m venv .venv
