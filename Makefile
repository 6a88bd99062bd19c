# Each target does its own set-up, in .venv. `make PYTHON=/path/to/python3.11` picks the
# interpreter that .venv is made from.

PYTHON ?= $(shell for name in python3.11 python3 /usr/bin/python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' 2>/dev/null \
	&& echo $$name && break; done)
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

.PHONY: build example test test-long lint bench check-install clean toolchain

build: .venv/build-tools
	$(BIN)/maturin develop --release

example: build
	@$(BIN)/python examples/speedup.py examples/mandelbrot.py

test: build .venv/check-tools
	$(CARGO_TEST)
	$(BIN)/pytest

test-long: build .venv/check-tools
	$(CARGO_TEST) --release -- --ignored
	$(BIN)/pytest tests/test_random_programs.py --seeds 500
	$(BIN)/pytest tests/test_mir_stdlib.py --whole-stdlib -rP

lint: .venv/check-tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: build
	@$(BIN)/python benchmarks/run.py $(ARGS)

check-install: .venv/build-tools
	tests/check-install.sh $(BIN)

clean:
	rm -rf .venv dist target python/pelamis/*.so

toolchain:
	@cargo --version >/dev/null 2>&1 \
		|| $(call fail,cargo was not found: install Rust from https://rustup.rs)
	@cc --version >/dev/null 2>&1 \
		|| $(call fail,a C compiler was not found: install one (Debian: build-essential))

.venv/pyvenv.cfg: | toolchain
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' 2>/dev/null \
		|| $(call fail,CPython 3.11 was not found: install it or name it with PYTHON=/path/to/python3.11)
	@test -f "$$("$(PYTHON)" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" \
		|| $(call fail,the headers of $(PYTHON) are missing: install them (Debian: python3.11-dev))
	@"$(PYTHON)" -c 'import ensurepip' 2>/dev/null \
		|| $(call fail,$(PYTHON) cannot make virtual environments (Debian: install python3.11-venv))
	"$(PYTHON)" -m venv .venv

# Installs the dependency group of that name in pyproject.toml.
.venv/%-tools: pyproject.toml .venv/pyvenv.cfg | toolchain
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
