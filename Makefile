PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := .tools/lowest

CLAUDE_CODE := @anthropic-ai/claude-code@2.1.358

.PHONY: docs bench test-long test-lowest client model demo test lint snapshots released wheel

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev,meaning]'
	touch $@

demo: $(VENV)/ready
	$(BIN)/dossier demo

test: $(VENV)/ready
	$(BIN)/pytest -q -rs -n auto

# The tests on the lowest version of each dependency that pyproject.toml admits. Use the oldest Python.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip install --quiet --compile-bytecode --python $(LOWEST)/bin/python \
		--resolution lowest-direct --editable '.[dev,meaning]'
	$(LOWEST)/bin/pytest -q -rs -n auto

# The survival tests at length: 500 kills, and twenty times the examples for each property.
test-long: $(VENV)/ready
	DOSSIER_LONG_TESTS=1 $(BIN)/pytest -q -n auto tests/survival tests/model tests/store tests/claude/test_hooks.py \
		tests/sync/test_convergence.py

# ARGS="--sizes 50000", ARGS=--large; see docs/performance.md.
bench: $(VENV)/ready
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

lint: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The real client, for the end-to-end tests. They are skipped without it.
client:
	npm install --prefix .tools/claude --no-audit --no-fund --ignore-scripts $(CLAUDE_CODE)

# The real model, for the tests of search by meaning. They are skipped without it.
model: $(VENV)/ready
	$(BIN)/python -m tests.meaning

# Rewrites the key and command references and the screenshots.
docs: $(VENV)/ready
	$(BIN)/python -m tests.reference

# After a deliberate change to a screen.
snapshots: $(VENV)/ready
	$(BIN)/pytest -q tests/tui/test_snapshots.py --snapshot-update

# Before a release: records today's commands, tools and names in `__all__`, which a test then holds in place.
released: $(VENV)/ready
	$(BIN)/python -m tests.released

# The wheel, in dist/. Pushing the tag v<version> builds it and attaches it to a release.
wheel:
	$(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .
