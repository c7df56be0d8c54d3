"""These tests import the package of the build tree, and so does each Python that they start."""

import gc
import os
import sys

import pytest

from support.harness import CLREPLAY, DRIVERS, PACKAGES, execute, program

sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = str(PACKAGES)
# The sanitizer's runtime is for this process and for `python`, and not for recorded programs.
os.environ.pop("LD_PRELOAD", None)


@pytest.fixture(autouse=True)
def collected(scratch):
    """An object that only a cycle holds, as through a traceback, still has its temporary files."""
    yield
    gc.collect()


@pytest.fixture(scope="session")
def model_traces(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture
def model(model_traces):
    """The trace of tests/programs/model.py on the present driver, which is recorded only once."""
    import clreplay

    path = model_traces / f"{DRIVERS.index(os.environ['OCL_ICD_VENDORS'])}.cltrace"
    if not path.exists():
        execute(CLREPLAY, "record", "-o", path, "--", *program("model", "model"))
    with clreplay.open(path) as trace:
        yield trace
