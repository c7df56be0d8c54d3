"""Prints the folder under a prefix where this Python looks for packages, if there is one.

The package finds the library four folders above itself, so no other depth will do.
Usage: install_folder.py PREFIX
"""

import site
import sys
from pathlib import Path

prefix = Path(sys.argv[1]).resolve()
for name in (*site.getsitepackages(), site.getusersitepackages()):
    folder = Path(name).resolve()
    if prefix in folder.parents[2:3]:
        print(folder.relative_to(prefix), end="")
        break
