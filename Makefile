PYTHON ?= python3
BIN := .venv/bin
FOLDERS := app agents streams infra schemas
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint bench chaos system compiled

demo: .venv/run.stamp
	@$(BIN)/deskstream demo

test: system lint compiled
	$(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples
	PYTHONPATH=.venv/namespace $(BIN)/lint-imports --no-cache

bench: system compiled
	$(BIN)/python -m bench.pipeline
	$(BIN)/python -m bench.classification
	$(BIN)/python -m bench.model_cost
	$(BIN)/python -m bench.actions
	$(BIN)/python -m bench.team
	$(BIN)/python -m bench.views
	$(BIN)/python -m bench.revisits
	for part in quality words vectors; do $(BIN)/python -m bench.search $$part; done
	$(BIN)/python -m bench.reading
	$(BIN)/python -m bench.capture
	$(BIN)/python -m bench.redaction
	$(BIN)/python -m bench.windowing
	$(BIN)/python -m bench.workers
	$(BIN)/python -m bench.commands

chaos: system compiled
	$(BIN)/python -m tests.chaos

# Where Python may not write bytecode, each of many hundred commands would compile the source anew.
compiled: .venv/dev.stamp
	@$(BIN)/python -m compileall -q $(FOLDERS)

system:
	@sh .ci/system-packages

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "deskstream needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

# mypy and the import linter cannot follow setuptools' package-dir, so they get links.
.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@mkdir -p .venv/namespace/deskstream
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder .venv/namespace/deskstream/$$folder; done
	@touch $@ .venv/run.stamp
