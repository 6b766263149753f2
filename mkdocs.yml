site_name: somics
site_description: Self-organizing maps and their relatives for omics data
site_dir: build/site
theme:
  name: material
  font: false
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
markdown_extensions: [pymdownx.superfences, pymdownx.highlight]
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
