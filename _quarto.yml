# Paths are relative to nbs/, where nbs/_quarto.yml links to this file.
project:
  type: website
  output-dir: _docs

bibliography: references.bib
link-citations: true

format:
  html:
    # The site loads nothing from the web, so: no web fonts, and MathML in place of MathJax.
    theme: [default, site.scss]
    html-math-method: mathml
    toc: true
    code-copy: true
    highlight-style: a11y
    grid:
      sidebar-width: 270px
      body-width: 900px
      margin-width: 200px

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
      - index.ipynb
      - section: Foundations
        contents: core/*
      - section: mdc
        contents: mdc/*
