"""These tests import the package of the build tree, and so does each Python that they start."""

import gc
import os
import sys

import pytest

from support.harness import PACKAGES

sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = str(PACKAGES)
# The sanitizer's runtime is for this process and for `python`, and not for recorded programs.
os.environ.pop("LD_PRELOAD", None)


@pytest.fixture(autouse=True)
def collected(scratch):
    """An object that only a cycle holds, as through a traceback, still has its temporary files."""
    yield
    gc.collect()
