PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
DEMO_VENV ?= .venv-demo
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)

.PHONY: demo test lint docs browser

demo: $(DEMO_VENV)/installed
	$(DEMO_VENV)/$(SCRIPTS)/tourism-nlp predict examples/reviews.csv -o build/demo/scored.csv
	$(DEMO_VENV)/$(SCRIPTS)/tourism-nlp report examples/reviews.csv -o build/demo/report.html

test: lint browser $(DEMO_VENV)/installed
	$(DEMO_VENV)/$(SCRIPTS)/python tests/project/light_install.py
	$(BIN)/python -m pytest

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The report's tests drive Chromium. Without it they are skipped, except in CI, where they fail.
browser: $(VENV)/installed
	command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| ([ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y chromium) \
	|| $(BIN)/python -m playwright install --no-shell chromium || [ -z "$$CI" ]

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py
	$(BIN)/mkdocs build --strict

# The light install that users get: no torch.
$(DEMO_VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(DEMO_VENV)
	$(DEMO_VENV)/$(SCRIPTS)/python -m pip install --quiet -e .
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt plugins/example/pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[train,ray,dev]" -e plugins/example
	touch $@
