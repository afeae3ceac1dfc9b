# The web edition: make site. hooks.py supplies the pages, and their order.
site_name: Await in C
site_description: A course that teaches async I/O by building it, from blocking sockets to coroutines.
docs_dir: static
use_directory_urls: false
hooks: [hooks.py]
extra_css: [site.css, player.css]
extra_javascript: [player.js]
extra:
  generator: false

theme:
  name: material
  custom_dir: theme
  font: false # The theme would fetch its fonts from the network.
  favicon: icon.svg
  logo: icon.svg
  features: [navigation.footer]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light}
