site_name: fairgame
site_dir: build/manual
strict: true
use_directory_urls: false # so that the pages open from a folder, with no server

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

extra_css: [manual.css]

markdown_extensions:
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc: { permalink: true }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - Overview: index.md
      - install.md
      - Tutorial: tutorial.md
      - recipes.md
      - playing.md
      - testing.md
      - notebooks.md
  - Understand:
      - report.md
      - statistics.md
      - strategy.md
      - luck.md
      - cards.md
      - price.md
      - playtests.md
  - Change:
      - changes.md
      - tuning.md
      - ci.md
  - Reference:
      - rule-file.md
      - commands.md
      - formats.md
      - players.md
      - exact.md
      - speed.md
      - clusters.md
      - architecture.md
