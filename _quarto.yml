# Paths are relative to nbs/, where nbs/_quarto.yml links to this file.
project:
  type: website
  output-dir: _docs

bibliography: references.bib
link-citations: true
filters: [readme.lua]

format:
  html:
    # The site loads nothing from the web, so: no web fonts, and MathML in place of MathJax.
    theme: [default, site.scss]
    html-math-method: mathml
    toc: true
    code-copy: true
    highlight-style: a11y
    grid:
      sidebar-width: 250px
      body-width: 900px
      margin-width: 180px

website:
  title: lefa
  description: Multi-dimensional classification, as a book that runs.
  page-navigation: true
  search: true
  navbar:
    left:
      - { text: Quickstart, href: guides/quickstart.ipynb }
      - { text: Results, href: reproduce/leaderboard.ipynb }
      - { text: API, href: reference/api.ipynb }
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - { text: What lefa is, href: index.ipynb }
      - guides/introduction.ipynb
      - guides/quickstart.ipynb
      - section: Guides
        contents:
          - guides/own_data.ipynb
          - guides/choosing.ipynb
          - guides/papermill.ipynb
          - guides/scaling.ipynb
      - section: LEFA
        contents:
          - auto: mdc/1*.ipynb
      - section: Feature ordering and ITID
        contents:
          - auto: ial/*.ipynb
          - guides/two_papers.ipynb
      - section: The other classifiers
        contents:
          - auto: [mdc/0*.ipynb, mdc/2*.ipynb, mdc/3*.ipynb]
      - section: Results
        contents:
          - reproduce/leaderboard.ipynb
          - reproduce/benchmark.ipynb
          - reproduce/lefa_tables.ipynb
          - reproduce/latent_dim.ipynb
          - reproduce/ablation.ipynb
          - reproduce/ordering.ipynb
          - reproduce/speed.ipynb
      - section: Reference
        contents:
          - reference/api.ipynb
          - reference/limits.ipynb
          - reference/departures.ipynb
          - reference/modules.ipynb
          - reference/contributing.ipynb
          - section: Foundations
            contents: core/*
          - section: Files and saved models
            contents: data/*
          - section: Comparing and reporting
            contents: evaluation/*
          - section: Notebooks to run
            contents: run/*
