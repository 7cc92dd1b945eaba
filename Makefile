PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
TRAINING := build_circles_model train_fashion_model build_regression_model train_heart_model build_logistic_model train_classifier
OTHERS := tensors losses metrics plots training heart fashion text
PEER_SIZE ?= 16

.PHONY: install demo test lint sweep seeds unseen benchmark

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
	$(BIN)/lint-imports --no-cache --no-logo

sweep: $(INSTALLED)
	$(BIN)/python -m pytest --full -rP tests/test_containment.py tests/test_downloads.py tests/test_faults.py tests/test_fuzzing.py tests/test_random_terms.py tests/test_stored_results.py

seeds: $(INSTALLED)
	$(BIN)/grader verify --seeds 50 --no-mutants $(addprefix --exercise ,$(TRAINING))

unseen: $(INSTALLED)
	$(BIN)/python -m benchmarks.unseen tests/unseen/*.txt

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks.throughput --peer-size $(PEER_SIZE)
	$(BIN)/python -m benchmarks.throughput --peer nbgrader --peer-size 5 $(addprefix --assignment ,$(OTHERS))
	$(BIN)/python -m benchmarks.worksheet
	$(BIN)/python -m benchmarks.split --size 40
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.records
	$(BIN)/python -m benchmarks.cluster
	$(BIN)/python -m benchmarks.selfcheck
