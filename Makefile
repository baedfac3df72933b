PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-hosts bench demo docs

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --package benchmarks
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

# Extra pytest arguments go in ARGS: make test-hosts ARGS='-k codex'
test-hosts: .venv/ready
	$(BIN)/python -m tests.hosts.install
	$(BIN)/python -m tests.hosts.namespace $(BIN)/pytest -n 2 tests/hosts $(ARGS)

# Options go in ARGS: make bench ARGS=--help. Silent, so that the output is only the report.
bench: .venv/ready
	@$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/ready
	$(BIN)/python -m docs.generate_commands
	$(BIN)/python -m docs.generate_hosts

demo: .venv/ready
	$(BIN)/python docs/demo.py

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
