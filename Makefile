PYTHON ?= python3
BIN = .venv/bin
SOURCES = $(shell find asmview -name '*.py')

.PHONY: demo test lint test-live bench fuzz docs snapshots

demo: .venv/compiled
	$(BIN)/asmview diff samples/hotspot.txt samples/graal.txt

test: .venv/with-test .venv/compiled
	$(BIN)/pytest

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-live: .venv/with-test .venv/compiled
	mvn --batch-mode --quiet --file samples/jmh/pom.xml package
	$(BIN)/pytest -m live -rs

bench: .venv/compiled
	$(BIN)/python tests/benchmarks/run.py

fuzz: .venv/with-fuzz
	mkdir -p build/corpus
	printf '\0' > build/corpus/saved-files
	$(BIN)/python tests/fuzz/fuzz.py build/corpus tests/data -max_total_time=1800 -max_len=6000 -timeout=15 -artifact_prefix=build/

docs: .venv/with-test
	REWRITE=1 $(BIN)/pytest tests/test_docs.py

snapshots: .venv/with-test
	REWRITE=1 $(BIN)/pytest tests/test_snapshots.py

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/with-%: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@

# Unlike a normal install, an editable one leaves the bytecode to Python, which may be told not to write it.
.venv/compiled: .venv/installed $(SOURCES)
	$(BIN)/python -m compileall -q asmview
	touch $@
