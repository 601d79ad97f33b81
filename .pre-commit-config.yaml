# The hooks run the pinned tools in .venv, so they agree with `make test`.
repos:
  - repo: local
    hooks:
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        files: \.(py|ipynb)$
      - id: pages
        name: feet, folds and answer cells
        entry: .venv/bin/python .ci/pages.py
        language: system
        files: ^(nbs/.*\.ipynb|_quarto\.yml)$
        pass_filenames: false
      - id: nbdev-clean
        name: nbdev-clean
        entry: .venv/bin/nbdev-clean --fname nbs
        language: system
        files: ^nbs/.*\.ipynb$
        pass_filenames: false
      - id: nbdev-export
        name: nbdev-export
        entry: .venv/bin/nbdev-export
        language: system
        files: ^(nbs|lefa)/
        pass_filenames: false
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --force-exclude
        language: system
        files: \.(py|ipynb)$
