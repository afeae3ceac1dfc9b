# The web edition: make site. hooks.py supplies the pages, and their order.
site_name: Await in C
site_description: A course that teaches async I/O by building it, from blocking sockets to coroutines.
site_url: !ENV [SITE_URL, ""]
docs_dir: static
use_directory_urls: false
hooks: [hooks.py]
plugins: [] # search.py takes the place of the search plugin, which cannot find --resume.
extra_css: [fonts.css, book.css, text.css, code.css]
extra:
  repository: !ENV [REPOSITORY, ""]
  tarball: !ENV [TARBALL, ""]

theme:
  name: material
  custom_dir: theme
  font: false # The theme would fetch its fonts from the network.
  favicon: icon.svg
  palette: {scheme: default}
  static_templates: [404.html]
