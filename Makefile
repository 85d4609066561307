# Each target sets up what it needs in .venv. All it takes is Python 3.11 to 3.13 and make.
# Only `frontend`, `frontend-check` and so `check` also need Node.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(SUPPORTED)' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
# Without cached bytecode, every start of the app compiles all its libraries again.
unexport PYTHONDONTWRITEBYTECODE

ifeq ($(shell command -v uv),)
INSTALL := $(BIN)/python -m ensurepip >/dev/null \
	&& $(BIN)/python -m pip install --quiet --disable-pip-version-check
else
INSTALL := uv pip install --quiet --python $(BIN)/python
endif
COMPILE := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: help demo test check lint frontend frontend-check lock soak bench screenshots

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: .venv/.runtime ## Run the app with the sample agent and a sign-in server (DEMO_ARGS)
	$(BIN)/frontdesk demo $(DEMO_ARGS)

test: .venv/.dev ## Run the tests (PYTEST_ARGS)
	$(BIN)/pytest -n 3 --dist loadgroup $(PYTEST_ARGS)

check: lint frontend-check test ## Run all that CI runs

lint: .venv/.dev ## Check style, types and the rules on imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

frontend: frontend/node_modules/.package-lock.json ## Rebuild public/generated (needs Node)
	npm --prefix frontend run --silent build

frontend-check: frontend/node_modules/.package-lock.json ## Check frontend/, and that public/generated matches it
	npm --prefix frontend run --silent check

soak: .venv/.dev ## Run the soak test
	$(BIN)/python -m tests.soak

bench: .venv/.dev ## Run the benchmarks
	$(BIN)/python -m benchmarks

screenshots: .venv/.dev ## Retake the screenshots in the docs
	$(BIN)/python -m tests.screenshots

lock: | .venv/pyvenv.cfg ## Pin the dependencies of pyproject.toml in the requirements files
	command -v uv >/dev/null || { $(INSTALL) uv; }
	PATH="$$PATH:$(BIN)" $(COMPILE) -o requirements.txt
	PATH="$$PATH:$(BIN)" $(COMPILE) --group dev -c requirements.txt -o requirements-dev.txt

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	npm --prefix frontend ci --no-audit --no-fund

.venv/pyvenv.cfg:
	$(or $(PYTHON),$(error Python 3.11, 3.12 or 3.13 is needed. Name it with PYTHON=/path/to/python)) -m venv .venv

.venv/.runtime: requirements.txt pyproject.toml | .venv/pyvenv.cfg
	@echo "Installing Frontdesk into .venv"
	@$(INSTALL) -r requirements.txt
	@$(INSTALL) --no-deps -e .
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.runtime
	@echo "Installing the development tools into .venv"
	@$(INSTALL) -r requirements-dev.txt
	@touch $@
