"""versions.py PACKAGE...: print the version of each and of Python, or fail if one is absent."""

import sys
from importlib.metadata import version

print(", ".join(f"{name} {version(name)}" for name in sys.argv[1:]),
      "on Python", sys.version.split()[0])
