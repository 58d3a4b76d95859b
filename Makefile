# Each target sets up what it needs in .venv. PYTHON may name any Python from 3.11 on.

PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-browser test-deployed test-webforms lint
.SECONDARY:

demo: .venv/installed
	"$(BIN)/hwcrawl" demo

# Compiled first, or under PYTHONDONTWRITEBYTECODE each command that a test runs would do it anew.
test: .venv/extra-test
	"$(BIN)/python" -m compileall -q hwcrawl spiders pipelines
	"$(BIN)/pytest" -q -n 2 -m "not deployed and not browser and not webforms"

# Needs Chromium and npm. The tests of Splash run if SPLASH_URL names one.
test-browser: .venv/extra-test .venv/extra-test-browser
	"$(BIN)/pytest" -q -n 2 -m browser

test-deployed: .venv/extra-test .venv/extra-deploy .venv/extra-lint
	"$(BIN)/pytest" -q -n 2 -m deployed

# Needs Mono: Debian's mono-devel.
test-webforms: .venv/extra-test
	"$(BIN)/pytest" -q tests/webforms

# import-linter reads folders, so it gets a copy that is laid out like the installed package.
lint: .venv/extra-lint .venv/extra-test .venv/extra-playwright
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	rm -rf build/layout && mkdir -p build/layout
	cp -R hwcrawl .importlinter build/layout && cp -R spiders pipelines build/layout/hwcrawl
	cd build/layout && "$(BIN)/lint-imports" --no-cache

.venv/bin/pip:
	$(or $(PYTHON),$(error hwcrawl needs Python 3.11 or later; try make PYTHON=/path/to/python)) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/pip
	$(PIP) --editable .
	touch $@

.venv/extra-%: pyproject.toml | .venv/bin/pip
	$(PIP) --editable ".[$*]"
	touch $@ .venv/installed
