PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SOURCES = $(shell find asmview -name '*.py')

.PHONY: demo test lint test-live bench fuzz docs snapshots

demo: $(VENV)/compiled
	$(BIN)/asmview diff samples/hotspot.txt samples/graal.txt

test: $(VENV)/with-test $(VENV)/compiled
	$(BIN)/pytest

lint: $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-live: $(VENV)/with-test $(VENV)/compiled
	mvn --batch-mode --quiet --file samples/jmh/pom.xml package
	$(BIN)/pytest -m live -rs

bench: $(VENV)/compiled
	$(BIN)/python tests/benchmarks/run.py

fuzz: $(VENV)/with-fuzz
	mkdir -p build/corpus
	printf '\0' > build/corpus/saved-files
	$(BIN)/python tests/fuzz/fuzz.py build/corpus tests/data -max_total_time=1800 -max_len=6000 -timeout=15 -artifact_prefix=build/

docs: $(VENV)/with-test
	REWRITE=1 $(BIN)/pytest tests/test_docs.py

snapshots: $(VENV)/with-test
	REWRITE=1 $(BIN)/pytest tests/test_snapshots.py

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/with-%: $(VENV)/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@

# Unlike a normal install, an editable one leaves the bytecode to Python, which may be told not to write it.
$(VENV)/compiled: $(VENV)/installed $(SOURCES)
	$(BIN)/python -m compileall -q asmview
	touch $@
