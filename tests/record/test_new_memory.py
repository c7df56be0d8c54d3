"""New memory starts as zeros while recording, and the program sees no other change."""

import json
import os

import pytest

from support import trace_file
from support.harness import SANITIZED, as_json, plain, record, run

# With this, glibc fills each block that it hands out.
DIRTY = {"MALLOC_PERTURB_": "165"}
# A driver has all of a group or none of it.
KINDS = ["memory_objects", "allocations coarse fine", "allocations Host Device Shared"]


def recorded(*arguments, **options):
    done = record("new_memory", *arguments, env=os.environ | DIRTY, code=None, **options)
    if done.returncode == 77:
        pytest.skip("the driver lacks the feature")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("kind", KINDS)
def test_new_memory_holds_zeros(driver, kind):
    assert set(recorded(*kind.split())) == {0}
    result = run()
    assert (result["status"], result["unrecorded"]) == ("match", [])
    assert trace_file.load("t.cltrace")[0]["zeroed"] == 1
    assert as_json("info", "t.cltrace")["zeroed"] is True


def test_exact_leaves_new_memory_and_builds_alone():
    assert min(recorded("buffers", options=["--exact"])) > 0
    header, frames = trace_file.load("t.cltrace")
    assert header["zeroed"] == 0
    assert [item["added_options"] for item in frames[0] if item["kind"] == "build"] == [""]
    assert as_json("info", "t.cltrace")["zeroed"] is False


def test_queries_and_errors_stay_the_same(driver):
    """Not with a dirty heap: glibc would then write all of the largest buffer, which is refused."""
    assert json.loads(record("new_memory", "answers").stdout) == plain("new_memory", "answers")


@pytest.mark.skipif(SANITIZED, reason="ASan has its own allocator")
def test_unused_memory_takes_no_ram(driver):
    taken = json.loads(record("new_memory", "mostly_unused").stdout)
    assert taken < plain("new_memory", "mostly_unused") + 100
