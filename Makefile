PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-postgres test-page test-hosts bench bench-hub demo demo-team docs

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --package benchmarks
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

# The hub's tests again, on a throwaway PostgreSQL. tests/hub/postgres.py says where it looks for one.
test-postgres: .venv/ready
	$(BIN)/python -m tests.hub.postgres $(BIN)/pytest tests/hub -n 2 $(ARGS)

# The page in Chromium: the one that CHROMIUM names or that is on PATH. Without one, root gets Debian's.
test-page: .venv/ready
	$(BIN)/pip install --quiet playwright
	command -v "$${CHROMIUM:-chromium}" || { apt-get update && apt-get install -y --no-install-recommends chromium fonts-inter; }
	$(BIN)/python -m tests.hosts.namespace $(BIN)/pytest tests/page/in_chromium.py $(ARGS)

# Extra pytest arguments go in ARGS: make test-hosts ARGS='-k codex'
# Nothing is run again but for the races of the hosts themselves, which tests/hosts/races.py names.
test-hosts: .venv/ready
	$(BIN)/python -m tests.hosts.install
	$(BIN)/python -m tests.hosts.namespace $(BIN)/pytest tests/hosts -n 2 $(ARGS)

# Options go in ARGS: make bench ARGS=--help. Silent, so that the output is only the report.
bench: .venv/ready
	@$(BIN)/python -m benchmarks $(ARGS)

bench-hub: .venv/ready
	@$(BIN)/python -m benchmarks.hub $(ARGS)

docs: .venv/ready
	$(BIN)/python -m docs.generate_commands
	$(BIN)/python -m docs.generate_hosts
	$(BIN)/python -m tests.released.scenario

demo: .venv/ready
	$(BIN)/python docs/demo.py

# Real hosts from npm and a scripted model, in a throwaway home with only loopback.
demo-team: .venv/ready
	$(BIN)/python -m tests.hosts.install
	$(BIN)/python -m tests.hosts.namespace $(BIN)/python -m docs.demo_team

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
