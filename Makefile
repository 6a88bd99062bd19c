# Each target does its own set-up, in .venv. `make PYTHON=/path/to/python` picks the interpreter
# that .venv is made from; by default it is the oldest supported one that is installed.

SUPPORTED := $(sort $(basename $(notdir $(wildcard crates/mir/opcodes/*.txt))))
VERSIONS ?= $(SUPPORTED)
PYTHON ?= $(shell for version in $(SUPPORTED); do \
	tools/find-python $$version 2>/dev/null && break; done)
BIN := .venv/bin

export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# maturin refuses to choose between a Conda environment and ours.
unexport CONDA_PREFIX

# Rust tests that embed Python must find its shared library.
LIBDIR = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_config_var("LIBDIR"))')
CARGO_TEST = LD_LIBRARY_PATH="$(LIBDIR)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" cargo test --workspace
fail = { echo "$(1)" >&2; exit 1; }

.PHONY: build example test test-long test-cpython test-packages test-debug fuzz fuzz-planted
.PHONY: dist sdist wheels test-versions lint bench bench-numeric bench-advice bench-chart check-install
.PHONY: clean toolchain

build: .venv/build-tools
	$(BIN)/maturin develop --release

example: build
	@$(BIN)/python examples/speedup.py examples/mandelbrot.py

test: build .venv/check-tools
	$(CARGO_TEST)
	$(BIN)/pytest

test-long: build .venv/check-tools
	$(CARGO_TEST) --release -- --ignored
	$(BIN)/pytest tests/test_limits.py -k dead_functions --functions 100000 -rP
	$(BIN)/pytest tests/test_mir_stdlib.py --whole-stdlib -rP

test-cpython: build
	$(BIN)/python tests/suites/cpython.py $(ARGS)

test-packages: build
	$(BIN)/python tests/suites/packages.py $(ARGS)

# Debian's python3.11-dbg is such an interpreter.
test-debug: TESTS = tests/test_debug_interpreter.py
test-debug: test-version-3.11d

fuzz: build
	$(BIN)/python tests/fuzz/run.py $(ARGS)

fuzz-planted: .venv/pyvenv.cfg
	$(BIN)/python tests/fuzz/plant.py $(ARGS)

WHEEL = dist/pelamis-*-cp3??-cp$(subst .,,$*)-*.whl

# One version at a time: they share cargo's folder.
.NOTPARALLEL:

dist: sdist wheels

sdist: .venv/build-tools
	rm -f dist/pelamis-*.tar.gz
	$(BIN)/maturin sdist --out dist

wheels: $(VERSIONS:%=wheel-%)

test-versions: $(VERSIONS:%=test-version-%)

# maturin gives a wheel the oldest manylinux tag that its symbols allow. `pypi` makes it an error if
# there is none.
wheel-%: .venv/build-tools .versions/%/venv/pyvenv.cfg
	rm -f $(WHEEL)
	PYO3_PYTHON=$(CURDIR)/.versions/$*/venv/bin/python \
		$(BIN)/maturin build --release --compatibility pypi --out dist \
		--interpreter .versions/$*/venv/bin/python

test-version-%: wheel-%
	PYO3_PYTHON=$(CURDIR)/.versions/$*/venv/bin/python \
		cargo clippy --package pelamis-jit -- -D warnings
	.versions/$*/venv/bin/pip install --quiet --group check
	.versions/$*/venv/bin/pip install --quiet --force-reinstall $(WHEEL)
	.versions/$*/venv/bin/pytest $(TESTS)

lint: .venv/check-tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: build
	@$(BIN)/python benchmarks/run.py $(ARGS)

bench-numeric: build .venv/check-tools
	@$(BIN)/python benchmarks/numeric.py $(ARGS)

bench-advice: build
	@$(BIN)/python benchmarks/advice.py

# Apart from `bench`, so that a narrowed run does not replace the manual's chart.
bench-chart: RESULTS = target/bench/results.json
bench-chart: .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet 'matplotlib~=3.11'
	$(BIN)/python benchmarks/chart.py $(RESULTS) docs/performance.svg

check-install: .venv/build-tools
	tests/check-install.sh $(BIN)

clean:
	rm -rf .venv .versions dist target python/pelamis/*.so

toolchain:
	@cargo --version >/dev/null 2>&1 \
		|| $(call fail,cargo was not found: install Rust from https://rustup.rs)
	@cc --version >/dev/null 2>&1 \
		|| $(call fail,a C compiler was not found: install one (Debian: build-essential))

.venv/pyvenv.cfg: | toolchain
	@test -n "$(PYTHON)" || $(call fail,none of CPython $(SUPPORTED) with its headers and venv was found: \
		install one (Debian: python3-dev python3-venv) or name it with PYTHON=/path/to/python)
	@tools/find-python --check "$(PYTHON)" >/dev/null \
		|| $(call fail,$(PYTHON) is no release build of CPython with its headers and venv)
	"$(PYTHON)" -m venv .venv

.PRECIOUS: .versions/%/venv/pyvenv.cfg
.versions/%/venv/pyvenv.cfg: | toolchain
	python=$$(tools/find-python $* $(CURDIR)/.versions/$*/python) && "$$python" -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet 'pip>=25.1'

# Installs the dependency group of that name in pyproject.toml.
.PRECIOUS: .venv/%-tools
.venv/%-tools: pyproject.toml .venv/pyvenv.cfg | toolchain
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
