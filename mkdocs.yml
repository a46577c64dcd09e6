site_name: tourism-nlp
theme:
  name: readthedocs
hooks: [docs/hooks.py]
exclude_docs: "*.py"
markdown_extensions:
  - pymdownx.superfences
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Start:
      - index.md
      - tutorials/quick-start-en.md
      - 快速入门: tutorials/quick-start-zh.md
      - Inicio rápido: tutorials/quick-start-es.md
  - Tutorials:
      - tutorials/analyst.md
      - tutorials/researcher.md
      - tutorials/plugin-author.md
  - How to:
      - how-to/models.md
      - how-to/fine-tuning.md
      - how-to/integrations.md
      - how-to/files.md
      - how-to/languages.md
      - how-to/aspects.md
      - how-to/report.md
      - how-to/preprocessing.md
      - how-to/transformers.md
      - how-to/baselines.md
      - how-to/mutual-information.md
      - how-to/feature-words.md
      - how-to/experiments.md
      - how-to/benchmarking.md
      - how-to/scaling.md
  - Results:
      - results/model-cards.md
      - results/benchmarks.md
      - results/transformers.md
      - results/baselines.md
      - results/data.md
  - Reference:
      - reference/api.md
      - reference/plugin-api.md
      - reference/cli.md
      - reference/saved-format.md
      - reference/limits.md
      - reference/architecture.md
      - reference/papers.md
      - reference/glossary.md
  - contributing.md
