PYTHON ?= python3
BIN := .venv/bin

.PHONY: quickstart test lint

quickstart: .venv/installed
	$(BIN)/neuraltag benchmark configs/quickstart.yaml
	$(BIN)/neuraltag tag runs/quickstart/best --text "Ingrid Solberg left Oslo to join Halden Robotics in Nairobi."

test: .venv/installed
	$(BIN)/pytest $(PYTEST_FLAGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
