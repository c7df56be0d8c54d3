"""What the tests of backtraces and of debugging share."""

import os
from pathlib import Path

from support.harness import ROOT, execute

LAYER_SOURCE = ROOT / "tests/programs/crashing.c"
# The fixed `read` of undefined.py then stores far outside its buffer, in launches 1 and 2.
WILD_STORE = "--set=text:out[i] \\= in[i + FAULT]=out[i + (1L << 44)] = 1"


def crashing(way):
    """An environment with the layer of crashing.c, which is built with its lines."""
    info = ROOT / "tests/support/layer_info.c"
    flags = ["-g", "-shared", "-fPIC", "-DCL_TARGET_OPENCL_VERSION=300", "-pthread"]
    execute("cc", *flags, "-o", "libcrashing.so", LAYER_SOURCE, info)
    return os.environ | {"OPENCL_LAYERS": str(Path("libcrashing.so").resolve()), "CRASH": way}


def line_of(comment):
    lines = LAYER_SOURCE.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"/* {comment} */"))
