- id: lecture-audit-check
  name: lecture-audit check
  description: Compare a text with its ledger. Needs lecture-audit on PATH.
  entry: lecture-audit check --skip-unrelated
  language: system
  files: \.(md|markdown|txt|qmd|Rmd|rmd|myst)$
  always_run: true
  require_serial: true
