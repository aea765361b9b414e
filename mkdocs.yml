# The site that scripts/docs builds. Paths in `nav` count from the repository's root.
site_name: coref_components
site_description: Coreference resolution for Python
site_dir: build/site
use_directory_urls: false
hooks: [scripts/site_hooks.py]
watch: [README.md, CONTRIBUTING.md, coref_components]

# A broken link, or a page that `nav` lacks, fails the build.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the theme's fonts would come from another host
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
extra_css: [docs/site.css]

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search:
      # Dots part words too, so that "link_threshold" finds `model.link_threshold`.
      separator: '[\s\-.,:()\[\]"`/=]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_options: { warn_missing_types: false }
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Home: README.md
  - Tutorials:
      - Resolved chunks: docs/tutorials/chunks.md
      - A fine-tuned model: docs/tutorials/fine_tuning.md
      - A plugin and its test: docs/tutorials/plugin.md
  - Using a model:
      - docs/python.md
      - docs/resolved_text.md
      - docs/entities.md
      - docs/markup.md
      - docs/retrieval.md
      - docs/frameworks.md
      - docs/prediction.md
      - docs/long_texts.md
      - docs/scaling.md
      - docs/model_card.md
      - docs/multilingual.md
  - Training and research:
      - docs/data.md
      - docs/training.md
      - docs/recipes.md
      - docs/scoring.md
      - docs/analysis.md
      - docs/plugins.md
      - docs/importing.md
      - docs/methods.md
      - docs/results.md
  - Reference:
      - docs/glossary.md
      - docs/reference.md
      - docs/configuration.md
      - docs/performance.md
      - docs/architecture.md
      - CONTRIBUTING.md
