PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
TRANSLATIONS := $(wildcard rejoinder/locale/*/LC_MESSAGES/*.po)

.PHONY: run install test test-postgres lint messages

# For example: make run ARGS="--port 8080"
run: install
	@exec $(BIN)/rejoinder serve $(ARGS)

install: .venv/installed

test: .venv/dev-installed
	$(PYTEST) $(ARGS)

test-postgres: .venv/dev-installed
	$(PYTEST) --ds tests.postgres_settings $(or $(ARGS),tests/web)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	REJOINDER_HOME=.venv/lint-home $(BIN)/mypy
	$(BIN)/lint-imports

# Updates the translation catalogue from the source. Needs GNU gettext.
messages: install
	REJOINDER_HOME=.venv/lint-home $(BIN)/rejoinder makemessages --locale zh_Hans --no-location \
		--no-obsolete --no-wrap --ignore tests

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Rejoinder needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml $(TRANSLATIONS) | $(BIN)/pip
	$(BIN)/pip install -r requirements.txt -e .
	@touch $@

.venv/dev-installed: requirements-dev.txt | .venv/installed
	$(BIN)/pip install -r requirements-dev.txt
	@touch $@
