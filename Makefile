PYTHON ?= python3
BIN := .venv/bin

.PHONY: quickstart test lint

quickstart: .venv/installed
	$(BIN)/neuraltag benchmark configs/quickstart.yaml
	$(BIN)/neuraltag tag runs/quickstart/best --text "Ingrid Solberg left Oslo to join Halden Robotics in Nairobi."

# Each worker takes a run of neighbouring tests, which share their kernels and trained models.
# It has two threads, as some code runs only with several, and an idle one must not spin.
test: .venv/installed
	OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive $(BIN)/pytest \
		--numprocesses logical --maxprocesses 4 --dist worksteal $(PYTEST_FLAGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]" $(PIP_FLAGS)
	touch $@
