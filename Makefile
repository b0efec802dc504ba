# Each target builds the environment that it needs. Choose the interpreter with PYTHON=python3.13.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint lab bench spacy-models

demo: $(VENV)/.base
	$(BIN)/rouge-lab demo --report report.html

test: $(VENV)/.dev
	ROUGE_LAB_SPACY_MODELS=$(VENV)/spacy-models $(BIN)/python -m pytest -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The notebook on BillSum and DebateSum needs the word lists of the extra "perl".
lab: $(VENV)/.notebooks $(VENV)/.perl
	$(BIN)/jupyter lab notebooks

bench: $(VENV)/.bench
	$(BIN)/python -m tests.benchmarks.speed

# Optional, and needs micromamba: without them, the tests of real spaCy models are skipped.
spacy-models: $(VENV)/spacy-models

$(VENV)/spacy-models: | $(BIN)/pip
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge --no-deps \
		spacy-model-de_core_news_sm=3.8.0 spacy-model-en_core_web_sm=3.8.0

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev $(VENV)/.notebooks $(VENV)/.perl $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
