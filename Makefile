PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit survey test lint bench gpu mutate falsify docs

audit: .venv/installed
	$(BIN)/pytest -n auto --dist=worksteal --assert=plain claims/ $(ARGS)

survey: .venv/installed
	$(BIN)/pytest -q -n auto claims/ --survey $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist=worksteal tests/ $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/pytest -q benchmarks/ --benchmark-quiet $(ARGS)

# This installs nothing, so it needs no network. Without a .venv it uses the packages that PYTHON has.
gpu:
	PYTHONPATH=src$${PYTHONPATH:+:$$PYTHONPATH} $(or $(wildcard $(BIN)/python),$(PYTHON)) -m benchmarks.gpu $(ARGS)

mutate: falsify .venv/installed-dev
	$(BIN)/python -m tests.mutation.faults

falsify: .venv/installed
	$(BIN)/pytest -q claims/ --ignore=claims/exhibits -p tests.mutation.falsify --no-report

docs: audit
	$(BIN)/python -m report.manual build/report docs

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) .ci/install.py
	touch $@

.venv/installed-dev: .venv/installed
	$(PYTHON) .ci/install.py --dev
	touch $@
