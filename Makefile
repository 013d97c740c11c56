# Each target sets up what it needs in .venv; nothing but Python, pip and make is assumed.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PAGE := $(wildcard page/*.js page/*.json page/mathjax/* page/player/* page/player/*/* page/src/* page/src/*/*)

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/kine render examples/explainer.kine -o demo.mp4

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(abspath $(BIN)):$$PATH" npm --prefix page run check

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(PAGE) | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml $(PAGE) | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
