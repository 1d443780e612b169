PYTHON ?= python3
BIN := .venv/bin

CLAUDE_CODE := @anthropic-ai/claude-code@2.1.358

.PHONY: client demo test lint snapshots

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: .venv/ready
	$(BIN)/dossier demo

test: .venv/ready
	$(BIN)/pytest -q -rs -n auto

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The real client, for the end-to-end tests. They are skipped without it.
client:
	npm install --prefix .tools/claude --no-audit --no-fund --ignore-scripts $(CLAUDE_CODE)

# After a deliberate change to a screen.
snapshots: .venv/ready
	$(BIN)/pytest -q tests/tui/test_snapshots.py --snapshot-update
