site_name: somics
site_description: Self-organizing maps and their relatives for omics data
site_dir: build/site
theme: readthedocs
extra_css: [manual.css]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            # The types are in the docstrings, and `**options` stands for several keywords.
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            docstring_section_style: list
            filters: ["!^_"]
            merge_init_into_class: true
            show_root_heading: true
            show_source: false
            separate_signature: true
            show_bases: false
markdown_extensions: [pymdownx.superfences, pymdownx.highlight]
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Walk-throughs:
      - cluster-samples.md
      - map-genes.md
      - map-cells.md
      - map-genomes.md
      - classify-compounds.md
      - public-data.md
  - Use:
      - command-line.md
      - python.md
      - viewer.md
      - input-files.md
      - cytometry-files.md
      - output-files.md
      - large-data.md
  - Methods:
      - methods/preprocessing.md
      - methods/expression.md
      - methods/batch-som.md
      - methods/online-som.md
      - methods/populations.md
      - methods/binning.md
      - methods/portraits.md
      - methods/somgcl.md
      - methods/neighborly-som.md
      - methods/mlmvn.md
      - methods/cross-validation.md
      - methods/evaluation.md
      - methods/enrichment.md
      - methods/domain.md
  - Benchmarks:
      - benchmarks/README.md
      - benchmarks/maps.md
      - benchmarks/online.md
      - benchmarks/clustering.md
      - benchmarks/cytometry.md
      - benchmarks/binning.md
      - benchmarks/compounds.md
      - benchmarks/neighborly-som.md
      - benchmarks/mlmvn.md
      - benchmarks/commands.md
      - benchmarks/reading.md
      - benchmarks/viewer.md
  - API reference:
      - api/workflows.md
      - api/files.md
      - api/estimators.md
      - api/preprocessing.md
      - api/evaluation.md
      - api/plot.md
  - Development:
      - development.md
