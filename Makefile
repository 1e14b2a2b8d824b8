PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

# Notebooks and tests run side by side, one to a core.
export OMP_NUM_THREADS ?= 1
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: book test lint clean

book: $(READY)
	$(BIN)/jupyter-book build . --warningiserror --keep-going
	@echo "Open file://$(CURDIR)/_build/html/book/index.html"

test: $(READY)
	$(BIN)/pytest --nbval --numprocesses auto --dist loadscope tests book

lint: $(READY)-dev
	$(BIN)/ruff check .
	$(BIN)/mypy

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

$(READY)-dev: $(READY)
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@
