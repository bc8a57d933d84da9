PYTHON ?= python3
BIN := .venv/bin
export DATA

.PHONY: setup demo test test-install lint docs bench

setup: .venv/.product

demo: setup
	@$(BIN)/kg demo $${DATA:+"$$DATA"}

test: lint
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

test-install:
	$(PYTHON) tests/installed.py $(or $(FROM),wheel)

docs: .venv/.dev
	$(BIN)/python -m docs.reference
	$(BIN)/python -m docs.illustration

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Predigraph needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.product
