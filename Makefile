# make run                 the main job on the made-up sample corpus
# make run DATA=DIR        the same on real data, downloading what DIR lacks
# make run TRAIN="..."     with more flags for `python -m model train`
PYTHON ?= python3
VENV ?= .venv
DATA ?=
ARTIFACTS ?= artifacts
RUN ?= runs/$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)
TRAIN ?=
# An index to take torch from, which decides between its CPU and CUDA builds. See README.md.
TORCH_INDEX ?=

BIN = $(VENV)/bin

.PHONY: setup run test lint

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install --quiet -c constraints.txt torch $(if $(TORCH_INDEX),--index-url "$(TORCH_INDEX)")
	"$(BIN)/pip" install --quiet -c constraints.txt -e ".[dev]"
	touch "$@"

run: setup
	"$(BIN)/luigi" --module pipeline PairingDataset --paths-artifacts "$(ARTIFACTS)" $(if $(DATA),--paths-data "$(DATA)")
	"$(BIN)/python" -m model train --artifacts "$(ARTIFACTS)" --artifact latest --out "$(RUN)" $(TRAIN)
	"$(BIN)/python" -m model evaluate "$(RUN)" --split test

test: setup
	"$(BIN)/pytest"

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache
