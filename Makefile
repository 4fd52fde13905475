PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint format bundle messages

run: .venv/run.stamp
	$(BIN)/satzwerk serve $(ARGS)

test: .venv/test.stamp
	$(BIN)/pytest $(ARGS)

lint: .venv/lint.stamp node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djlint templates --check
	! grep -rnE '.{161}' templates
	npm run --silent lint
	@before=$$(cksum static/built/editor.js); npm run --silent bundle; \
	  [ "$$before" = "$$(cksum static/built/editor.js)" ] || { echo "The editor's bundle was stale: commit it."; false; }

format: .venv/lint.stamp node_modules/.package-lock.json
	$(BIN)/ruff format .
	$(BIN)/djlint templates --reformat --quiet --warn
	npm run --silent format

bundle: node_modules/.package-lock.json
	npm run --silent bundle

messages: .venv/test.stamp
	$(BIN)/python -m tests.catalogue

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Satzwerk needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
