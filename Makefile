PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/ready
	$(BIN)/coursewise demo

test: .venv/ready
	$(BIN)/pytest

lint: .venv/ready
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,neural,postgres,dask]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/ready .venv-peers/ready
	$(BIN)/python benchmarks/next_course.py "$(or $(DATA),$(error Name the data: make benchmark DATA=folder))" \
		--peers .venv-peers/bin/python

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[test]"
	touch $@

.venv-peers/ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet irspack==0.5.2 implicit==0.7.3 pandas
	touch $@
