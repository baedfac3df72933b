PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-hosts demo

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

# Extra pytest arguments go in ARGS: make test-hosts ARGS='-k codex'
test-hosts: .venv/ready
	$(BIN)/python -m tests.hosts.install
	$(BIN)/python -m tests.hosts.namespace $(BIN)/pytest -n 2 tests/hosts $(ARGS)

demo: .venv/ready
	$(BIN)/python docs/demo.py

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
