PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint bench lock

# AUDIO reaches the shell through the environment, so a folder's name is never run as a command.
unexport AUDIO
export ISOGLOSS_DEMO_AUDIO := $(value AUDIO)

demo: .venv/.product
	@if [ -n "$$ISOGLOSS_DEMO_AUDIO" ]; then $(BIN)/isogloss demo --audio "$$ISOGLOSS_DEMO_AUDIO"; \
	else $(BIN)/isogloss demo; fi

test: .venv/.development
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses 2 --dist loadfile

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench BENCH="tone acoustic"` runs others from benchmarks/.
BENCH ?= identify trained
bench: .venv/.development
	@for name in $(BENCH); do $(BIN)/python -m benchmarks.$$name || exit 1; done

lock:
	rm -rf .venv-lock && $(PYTHON) -m venv .venv-lock
	.venv-lock/bin/pip install --quiet torch==2.13.0 --editable '.[dev]'
	.venv-lock/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -viE '^(nvidia|triton|cuda)' > requirements.lock
	rm -rf .venv-lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "isogloss needs Python 3.11 or later: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing isogloss into .venv"
	@$(INSTALL) .
	@touch $@

.venv/.development: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing isogloss, PyTorch and the peers that it is tested against into .venv"
	@$(INSTALL) '.[dev]'
	@touch $@ .venv/.product
