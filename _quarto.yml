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
      - reproduce/case_study.ipynb
      - section: Foundations
        contents:
          - guides/notation.ipynb
          - core/06_metrics.ipynb
          - core/21_ordinal.ipynb
          - guides/dependence.ipynb
      - section: The classic methods
        contents:
          - mdc/00_majority.ipynb
          - mdc/01_relevance.ipynb
          - mdc/02_powerset.ipynb
          - mdc/03_chains.ipynb
          - mdc/04_kram.ipynb
          - mdc/05_cplst.ipynb
          - mdc/06_c2ae.ipynb
          - mdc/07_chain_search.ipynb
          - mdc/08_superclass.ipynb
          - mdc/09_dcom.ipynb
          - guides/field_map.ipynb
      - section: LEFA as published
        contents:
          - guides/lefa_from_scratch.ipynb
          - mdc/10_neighbors.ipynb
          - mdc/11_c2an.ipynb
          - mdc/12_training.ipynb
          - mdc/13_augment.ipynb
          - mdc/14_lefa.ipynb
          - guides/why_lefa_fails.ipynb
      - section: Our repairs to LEFA
        contents:
          - learners/02_ridge.ipynb
          - mdc/20_crossfit.ipynb
          - mdc/21_denoising.ipynb
          - mdc/22_encoders.ipynb
          - mdc/23_contrast.ipynb
          - mdc/24_scaling.ipynb
          - mdc/25_repairs.ipynb
      - section: Feature ordering and ITID
        contents:
          - guides/itid_from_scratch.ipynb
          - ial/00_correlation.ipynb
          - ial/01_network.ipynb
          - ial/02_rprop.ipynb
          - ial/03_growth.ipynb
          - ial/05_itid.ipynb
          - ial/06_plots.ipynb
          - ial/07_orderings.ipynb
          - guides/two_papers.ipynb
      - section: AutoMDCClassifier
        contents:
          - auto/00_overview.ipynb
          - auto/01_views.ipynb
          - auto/02_members.ipynb
          - auto/03_blend.ipynb
          - auto/04_joint.ipynb
          - auto/05_pairwise.ipynb
          - auto/06_allowed.ipynb
          - auto/07_decisions.ipynb
          - auto/08_precision.ipynb
          - auto/09_explain.ipynb
      - section: Results
        contents:
          - reproduce/leaderboard.ipynb
          - reproduce/rivals.ipynb
          - reproduce/benchmark.ipynb
          - reproduce/lefa_tables.ipynb
          - reproduce/latent_dim.ipynb
          - reproduce/ablation.ipynb
          - reproduce/ordering.ipynb
          - reproduce/dcom.ipynb
          - reproduce/speed.ipynb
      - section: Guides
        contents:
          - guides/own_data.ipynb
          - guides/choosing.ipynb
          - guides/papermill.ipynb
          - guides/new_method.ipynb
          - guides/scaling.ipynb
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
          - section: Tables, labels and checks
            contents:
              - core/00_style.ipynb
              - core/01_limits.ipynb
              - core/02_targets.ipynb
              - core/03_tables.ipynb
              - core/04_columns.ipynb
              - core/05_features.ipynb
              - core/07_base.ipynb
              - core/08_splits.ipynb
              - core/09_inner.ipynb
              - core/10_devices.ipynb
              - core/11_files.ipynb
              - core/12_checks.ipynb
              - core/13_arrays.ipynb
              - core/14_sampling.ipynb
              - core/15_threads.ipynb
              - core/16_dates.ipynb
              - core/17_encoders.ipynb
              - core/17_frames.ipynb
              - core/18_text.ipynb
              - core/19_robust.ipynb
              - core/20_pairs.ipynb
              - core/22_holdout.ipynb
              - core/22_weighted.ipynb
              - core/23_separate.ipynb
          - section: Files and saved models
            contents: data/*
          - section: Parts of the methods
            contents:
              - learners/00_kernel.ipynb
              - learners/01_nystroem.ipynb
              - learners/10_links.ipynb
              - learners/11_nearest.ipynb
              - learners/03_forest.ipynb
              - learners/04_boosting.ipynb
              - learners/05_linear.ipynb
              - learners/06_landmarks.ipynb
              - mdc/15_pooling.ipynb
              - mdc/16_optimizers.ipynb
              - ial/08_published.ipynb
              - ial/10_moments.ipynb
              - ial/11_columns.ipynb
              - ial/12_arrivals.ipynb
          - section: Auto's internals
            contents:
              - auto/20_text_model.ipynb
              - auto/21_schedule.ipynb
              - auto/22_fitted.ipynb
              - auto/23_dependence.ipynb
              - auto/24_memory.ipynb
              - auto/25_arguments.ipynb
              - auto/26_classifier.ipynb
          - section: Comparing methods
            contents: evaluation/*
          - section: The report
            contents: reporting/*
