PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
TRAINING := build_circles_model train_fashion_model build_regression_model train_heart_model build_logistic_model train_classifier

.PHONY: install demo test lint sweep benchmark

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/grader grade essentials examples/class --out grades

test: $(INSTALLED)
	$(BIN)/python -m pytest -rfEs --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

sweep: $(INSTALLED)
	$(BIN)/grader verify --seeds 50 --no-mutants $(addprefix --exercise ,$(TRAINING))

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks.throughput
	$(BIN)/python -m benchmarks.selfcheck
