# Each target sets up .venv by itself. `make help` lists them.

PYTHON ?= python3
PORT ?= 8000
PY := .venv/bin/python
export PATH := $(CURDIR)/.venv/bin:$(PATH)

# Tests run as two processes, so each keeps to one thread.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
LOWEST := tests/release/test_install.py::test_the_lowest_versions_run_the_quickstart_and_the_report
REPRODUCTIONS := $(basename $(notdir $(wildcard nbs/reproduce/*.ipynb)))

.PHONY: help setup report predict lab data export lint check test docs serve readme test-release test-lowest reproduce reproduce-rivals

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z%-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

setup: ## Install lefa and its tools into .venv
	@$(PYTHON) .ci/bootstrap.py

# `make predict TOP_K=3` is `lefa predict --top-k=3`. A value goes exactly as typed: quoted for the shell,
# and never expanded by make. Variables that are meant for the environment are left to it.
GIVEN := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
GIVEN := $(filter-out PYTHON LEFA_% %_NUM_THREADS,$(GIVEN))
ifneq ($(filter report predict,$(MAKECMDGOALS)),)
unexport GIVEN $(GIVEN)
endif
option = '--$(shell echo $1 | tr A-Z_ a-z-)=$(subst ','\'',$2)'
unless_given = $(if $(strip $(foreach name,$(filter $1 $2,$(GIVEN)),$(value $(name)))),,--$2=$3)
OPTIONS = $(foreach name,$(GIVEN),$(if $(value $(name)),$(call option,$(name),$(value $(name)))))

report: setup ## Compare methods and save the best: DATA=my.csv TARGETS=a,b, or else the penguins
	@$(PY) -m lefa report $(OPTIONS) $(call unless_given,DATA,data,penguins)

predict: setup ## Label a file with a saved model: MODEL=out/latest DATA=new.csv
	@$(PY) -m lefa predict $(OPTIONS) $(call unless_given,DATA,data,penguins) $(call unless_given,MODEL,model,none)

lab: setup ## Open the course in JupyterLab
	$(PY) -m jupyterlab --LabApp.default_url=/lab/tree/contents.ipynb $(LAB_OPTIONS) nbs

data: setup ## Download every benchmark file, for offline use
	@$(PY) -c "from lefa.data.datasets import fetch_datasets; print('The benchmark files are in', fetch_datasets())"

export: setup ## Format and dress the notebooks, and write lefa/ from them
	$(PY) -m ruff format --quiet
	$(PY) .ci/pages.py
	.venv/bin/nbdev-clean --fname nbs
	.venv/bin/nbdev-export

lint: setup ## Run ruff and mypy
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy

# The notebooks that differ from the commit SINCE, less those that are run by papermill.
SINCE ?= HEAD
CHANGED = $(filter-out nbs/reproduce/% nbs/run/%,$(filter nbs/%.ipynb,\
	$(shell git diff --name-only --diff-filter=d $(SINCE); git ls-files --others --exclude-standard)))
QUICK_TESTS := $(addprefix tests/,test_book.py test_docs.py test_public_api.py test_repository.py core metrics classic)

check: lint ## In about a minute: lint, the export, the notebooks that you changed, and the quick tests
	$(if $(CHANGED),echo $(CHANGED) | $(ONE_THREAD) xargs -n 1 -P 2 .venv/bin/nbdev-test)
	$(ONE_THREAD) $(PY) -m pytest -q -n 2 --dist worksteal $(QUICK_TESTS)

# pytest runs the numbered folders, with their solutions.
test: lint ## Lint, run the component and guide notebooks, and run pytest
	$(ONE_THREAD) .venv/bin/nbdev-test nbs --n-workers 2 --skip-folder-re '^([_.0-9].*|reproduce|run)$$'
	$(ONE_THREAD) $(PY) -m pytest -n 2 --dist worksteal

docs: setup ## Build the site into _docs/
	@sh .ci/with-quarto .venv/bin/nbdev-docs --n-workers 0
	@$(PY) .ci/offline_site.py
	@$(PY) .ci/site_search.py

_docs/search.json: _quarto.yml $(wildcard nbs/*.ipynb nbs/*/*.ipynb nbs/site/*)
	@$(MAKE) docs

serve: _docs/search.json ## Show the site at http://127.0.0.1:8000, building it if it is out of date
	@$(PY) -u -m http.server --bind 127.0.0.1 --directory _docs $(PORT)

readme: docs ## Write README.md from nbs/index.ipynb
	@sh .ci/with-quarto .venv/bin/nbdev-readme

test-release: docs ## Test the site in Chromium, and the installed packages
	$(ONE_THREAD) $(PY) -m pytest tests/release --deselect $(LOWEST)

test-lowest: setup ## Test the wheel with the lowest versions that settings.ini allows; downloads them
	$(ONE_THREAD) $(PY) -m pytest $(LOWEST)

# `make reproduce` says how long it takes before it starts.
ifneq ($(filter reproduce,$(MAKECMDGOALS)),)
$(info From cold this takes about six CPU hours. You can stop it, and it will carry on where it was.)
endif

reproduce: $(REPRODUCTIONS:%=reproduce-%) ## Rerun all of nbs/reproduce/ into out/, in about six CPU hours

reproduce-%: setup ## Rerun one of them, such as reproduce-ablation
	@mkdir -p out/reproduce
	$(PY) -m papermill nbs/reproduce/$*.ipynb out/reproduce/$*.ipynb $(PARAMETERS)

# AutoGluon needs an older pandas, so its page runs in a second environment. Only torch is pinned there.
.venv-rivals/.ready: settings.ini
	$(PYTHON) -m venv --clear .venv-rivals
	.venv-rivals/bin/python -m pip install --quiet $$(grep '^torch==' constraints.txt) -e '.[notebooks,rivals]'
	@touch $@

reproduce-rivals: .venv-rivals/.ready ## Run Auto against CatBoost and AutoGluon, in .venv-rivals
	@mkdir -p out/reproduce
	.venv-rivals/bin/python -m papermill nbs/reproduce/rivals.ipynb out/reproduce/rivals.ipynb $(PARAMETERS)
