PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
BENCH := .venv-bench/$(notdir $(BIN))
PARALLEL := -n auto --dist worksteal
SEEDS := tests/release/test_numbers.py

.PHONY: report gallery check test test-seeds test-slow test-oldest test-windows fuzz lint docs lab bench

report: $(VENV)/.product
	$(BIN)/fairgame report analysis/prince_pawn_con.toml analysis/pyramid_dash.toml --out reports --summary

# Reports on every game, and fails if a figure that a written conclusion rests on has moved.
gallery: $(VENV)/.product
	$(BIN)/fairgame report analysis/*.toml --out reports --summary
	$(BIN)/fairgame check analysis/conclusions

check: $(VENV)/.product
	$(BIN)/fairgame check analysis

test test-slow: export FAIRGAME_CACHE := $(CURDIR)/.pytest_cache/compiled

test: $(VENV)/.dev
	$(MAKE) --no-print-directory -j2 test-seeds lint
	$(BIN)/pytest $(PARALLEL) -m "not slow" --ignore $(SEEDS)

# These play every bundled game. Run first, beside the linters, they compile each once for all the later tests.
test-seeds: $(VENV)/.dev
	$(BIN)/pytest -q $(PARALLEL) $(SEEDS)

test-slow: $(VENV)/.dev
	$(MAKE) --no-print-directory check
	$(BIN)/pytest $(PARALLEL) -m slow

# For other programs, use: make fuzz ARGS="--first 2000 --programs 10000"
fuzz: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -X faulthandler -m fuzz $(ARGS)

# Needs uv. For another Python, use: make test PYTHON=python3.15 VENV=.venv-3.15
test-oldest:
	uv venv --quiet --clear --python 3.11 .venv-oldest
	uv pip install --quiet --python .venv-oldest -e ".[dev]"
	uv pip install --quiet --python .venv-oldest --upgrade --resolution lowest-direct -e ".[cluster,tune]"
	.venv-oldest/$(notdir $(BIN))/pytest $(PARALLEL) $(ONLY)

# Needs x86 Linux with Wine. For other tests, use: make test-windows ONLY=tests/exact
test-windows:
	PYTHON=$(PYTHON) tests/wine.sh $(or $(ONLY),@tests/windows.txt)

docs: $(VENV)/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

lint: $(VENV)/.dev docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: $(VENV)/.notebooks
	$(BIN)/jupyter-lab notebooks $(ARGS)

bench: .venv-bench/.peers
	$(BENCH)/python -m benchmarks $(ONLY) $(ARGS)

.venv-bench/.peers: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	$(BENCH)/python -m pip install --quiet --disable-pip-version-check -e . -r benchmarks/requirements.txt
	@touch $@

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 16) else "fairgame needs Python 3.11 to 3.15. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

$(VENV)/.notebooks: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[notebooks]"
	@touch $@ $(VENV)/.product

$(VENV)/.dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	@touch $@ $(VENV)/.product
