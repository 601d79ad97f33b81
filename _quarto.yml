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
          - mdc/10_neighbors.ipynb
          - mdc/11_ridge.ipynb
          - mdc/12_c2an.ipynb
          - mdc/13_training.ipynb
          - mdc/14_crossfit.ipynb
          - mdc/15_encoders.ipynb
          - mdc/16_denoising.ipynb
          - mdc/17_augment.ipynb
          - mdc/18_lefa.ipynb
      - section: Feature ordering and ITID
        contents:
          - ial/00_correlation.ipynb
          - ial/01_network.ipynb
          - ial/02_rprop.ipynb
          - ial/03_growth.ipynb
          - ial/04_orderings.ipynb
          - ial/05_itid.ipynb
          - ial/06_plots.ipynb
          - ial/07_published.ipynb
          - guides/two_papers.ipynb
      - section: The other classifiers
        contents:
          - mdc/00_majority.ipynb
          - mdc/01_kernel.ipynb
          - mdc/02_relevance.ipynb
          - mdc/03_chains.ipynb
          - mdc/04_powerset.ipynb
          - mdc/05_nystroem.ipynb
          - mdc/20_kram.ipynb
          - mdc/21_cplst.ipynb
          - mdc/22_c2ae.ipynb
      - section: AutoMDCClassifier
        contents:
          - mdc/30_joint.ipynb
          - mdc/31_forest.ipynb
          - mdc/32_blend.ipynb
          - mdc/33_members.ipynb
          - mdc/34_auto.ipynb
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
