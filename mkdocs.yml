# The manual as a site: `mkdocs serve`, or `mkdocs build --strict` to write it to build/manual.
# The navigation comes from the README's table of pages, and the API pages from what is exported.
site_name: tilewright
site_description: The tile-map engine for Python
site_dir: build/manual
exclude_docs: files/
extra_css: [manual.css]
hooks: [tools/manual/hooks.py]
watch: [README.md, CHANGELOG.md, examples/README.md, src]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # Web fonts would come from another site.
  icon:
    logo: material/view-grid
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: deep purple
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: deep purple

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search:
      separator: '[\s\-.,:()\[\]=]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [dataclasses, tools/manual/api.py]
            filters: []
            inherited_members: true
            group_by_category: false
            merge_init_into_class: true
            overloads_only: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
            line_length: 80
