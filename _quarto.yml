# Paths are relative to nbs/, where nbs/_quarto.yml links to this file.
project:
  type: website
  output-dir: _docs

filters: [site/book.lua, site/readme.lua]

format:
  html:
    # The site loads nothing from the web, so: no web fonts, and MathML in place of MathJax.
    theme: [default, site/site.scss]
    html-math-method: mathml
    toc: true
    code-copy: true
    highlight-style: a11y
    grid:
      sidebar-width: 230px
      body-width: 960px
      margin-width: 170px
      gutter-width: 1rem

website:
  title: lefa
  description: Multi-dimensional classification, as a book that runs.
  page-navigation: true
  search: true
  navbar:
    left:
      - { text: Course, href: contents.ipynb }
      - { text: Quickstart, href: guides/quickstart.ipynb }
      - { text: Results, href: reproduce/leaderboard.ipynb }
      - { text: API, href: reference/api.ipynb }
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - { text: What lefa is, href: index.ipynb }
      - contents.ipynb
      # `make export` writes the contents page, and each chapter's Previous and Next, from these two sections.
      - section: The course
        contents:
          - 1_foundations/00_introduction.ipynb
          - 1_foundations/01_notation.ipynb
          - 1_foundations/02_metrics.ipynb
          - 1_foundations/04_dependence.ipynb
          - 2_lefa/00_lefa_from_scratch.ipynb
          - 2_lefa/01_neighbors.ipynb
          - 2_lefa/02_c2an.ipynb
          - 2_lefa/06_why_lefa_fails.ipynb
          - 2_lefa/15_repairs.ipynb
          - 3_itid/00_itid_from_scratch.ipynb
          - 3_itid/01_correlation.ipynb
          - 3_itid/05_itid.ipynb
          - 4_classic/10_field_map.ipynb
          - 5_auto/04_chain.ipynb
          - 6_project/00_project.ipynb
      - section: Further reading
        contents:
          - section: Metrics
            contents:
              - 1_foundations/03_ordinal.ipynb
          - section: LEFA as published
            contents:
              - 2_lefa/03_training.ipynb
              - 2_lefa/04_augment.ipynb
              - 2_lefa/05_lefa.ipynb
          - section: The repaired LEFA
            contents:
              - 2_lefa/10_crossfit.ipynb
              - 2_lefa/11_denoising.ipynb
              - 2_lefa/12_encoders.ipynb
              - 2_lefa/13_contrast.ipynb
              - 2_lefa/14_scaling.ipynb
          - section: Feature ordering and ITID
            contents:
              - 3_itid/02_network.ipynb
              - 3_itid/03_rprop.ipynb
              - 3_itid/04_growth.ipynb
              - 3_itid/06_plots.ipynb
              - 3_itid/07_orderings.ipynb
              - 3_itid/08_two_papers.ipynb
          - section: The classic methods
            contents:
              - 4_classic/00_majority.ipynb
              - 4_classic/01_relevance.ipynb
              - 4_classic/02_powerset.ipynb
              - 4_classic/03_chains.ipynb
              - 4_classic/04_kram.ipynb
              - 4_classic/05_cplst.ipynb
              - 4_classic/06_c2ae.ipynb
              - 4_classic/07_chain_search.ipynb
              - 4_classic/08_superclass.ipynb
              - 4_classic/09_dcom.ipynb
          - section: AutoMDCClassifier
            contents:
              - 5_auto/00_overview.ipynb
              - 5_auto/02_members.ipynb
              - 5_auto/03_blend.ipynb
              - 5_auto/05_search.ipynb
              - 5_auto/06_allowed.ipynb
              - 5_auto/07_decisions.ipynb
              - 5_auto/08_precision.ipynb
              - 5_auto/09_explain.ipynb
              - 5_auto/10_drift.ipynb
              - 5_auto/11_photos.ipynb
      - section: Guides
        contents:
          - guides/quickstart.ipynb
          - guides/own_data.ipynb
          - guides/photos.ipynb
          - guides/gaps.ipynb
          - guides/choosing.ipynb
          - guides/papermill.ipynb
          - guides/new_method.ipynb
          - guides/scaling.ipynb
      - section: Results
        contents:
          - reproduce/case_study.ipynb
          - reproduce/rivals.ipynb
          - reproduce/leaderboard.ipynb
          - reproduce/members.ipynb
          - reproduce/drift.ipynb
          - reproduce/speed.ipynb
          - reproduce/benchmark.ipynb
          - reproduce/lefa_tables.ipynb
          - reproduce/latent_dim.ipynb
          - reproduce/ablation.ipynb
          - reproduce/ordering.ipynb
          - reproduce/dcom.ipynb
      - section: Reference
        contents:
          - reference/api.ipynb
          - reference/glossary.ipynb
          - reference/limits.ipynb
          - reference/departures.ipynb
          - reference/bibliography.ipynb
          - reference/modules.ipynb
          - reference/contributing.ipynb
          - section: Notebooks to run
            contents: run/*
      # How the library is built. These pages need no summary or exercises.
      - section: Internals
        contents:
          - section: Checks, arrays and labels
            contents: internals/core/*
          - section: Columns and features
            contents: internals/features/*
          - section: Base classes and splits
            contents: internals/base/*
          - section: Learners
            contents: internals/learners/*
          - section: Reading files
            contents: internals/io/*
          - section: Tables and data sets
            contents: internals/data/*
          - section: Saved models
            contents: internals/store/*
          - section: Comparing methods
            contents: internals/evaluation/*
          - section: The report and the command
            contents: internals/reporting/*
          - section: Parts of the metrics
            contents: 1_foundations/2*
          - section: Parts of LEFA
            contents: 2_lefa/2*
          - section: Parts of ITID
            contents: 3_itid/2*
          - section: Parts of the classic methods
            contents: 4_classic/2*
          - section: Parts of Auto
            contents: 5_auto/2*
          - section: Parts of the joint model
            contents: 5_auto/3*
