PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit test lint bench mutate falsify docs

audit: .venv/installed
	$(BIN)/pytest -n auto claims/ $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist=worksteal tests/ $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/pytest -q benchmarks/ --benchmark-quiet $(ARGS)

mutate: falsify
	$(BIN)/python -m tests.mutation.faults

falsify: .venv/installed
	$(BIN)/pytest -q claims/ --ignore=claims/exhibits -p tests.mutation.falsify --report-dir=build/falsified

docs: audit
	$(BIN)/python -m report.manual build/report docs

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
