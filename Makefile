PYTHON ?= python3
TEST_ENV := .venv/test
DEMO_ENV := .venv/demo
QUICK_TESTS := $(addprefix tests/,text translate tags memory lm cli/test_main.py)

.PHONY: test quick demo

test: $(TEST_ENV)/installed
	$(TEST_ENV)/bin/ruff check .
	$(TEST_ENV)/bin/ruff format --check .
	$(TEST_ENV)/bin/mypy
	$(TEST_ENV)/bin/lint-imports
	$(TEST_ENV)/bin/pytest --numprocesses auto --maxprocesses 4

quick: $(TEST_ENV)/installed
	$(TEST_ENV)/bin/ruff check .
	$(TEST_ENV)/bin/pytest --numprocesses auto --maxprocesses 4 $(QUICK_TESTS)

demo: $(DEMO_ENV)/installed
	$(DEMO_ENV)/bin/diglot demo -o demo-output

$(TEST_ENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(TEST_ENV)
	$(TEST_ENV)/bin/pip install --quiet --editable ".[dev]"
	touch $@

$(DEMO_ENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(DEMO_ENV)
	$(DEMO_ENV)/bin/pip install --quiet --editable ".[demo]"
	touch $@
