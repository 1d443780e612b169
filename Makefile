PYTHON ?= python3
BIN := .venv/bin

CLAUDE_CODE := @anthropic-ai/claude-code@2.1.358

.PHONY: docs bench test-long client demo test lint snapshots released

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: .venv/ready
	$(BIN)/dossier demo

test: .venv/ready
	$(BIN)/pytest -q -rs -n auto

# The survival tests at length: 500 kills, and twenty times the examples for each property.
test-long: .venv/ready
	DOSSIER_LONG_TESTS=1 $(BIN)/pytest -q -n auto tests/survival tests/model tests/store tests/claude/test_hooks.py

# ARGS="--sizes 50000", ARGS=--large; see docs/performance.md.
bench: .venv/ready
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The real client, for the end-to-end tests. They are skipped without it.
client:
	npm install --prefix .tools/claude --no-audit --no-fund --ignore-scripts $(CLAUDE_CODE)

# Rewrites the key and command references and the screenshots.
docs: .venv/ready
	$(BIN)/python -m tests.reference

# After a deliberate change to a screen.
snapshots: .venv/ready
	$(BIN)/pytest -q tests/tui/test_snapshots.py --snapshot-update

# Before a release: records today's commands, tools and public names, which a test then holds in place.
released: .venv/ready
	$(BIN)/python -m tests.released
