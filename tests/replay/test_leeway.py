"""No alarm comes of what the standard leaves to a driver, or to the timing."""

import pytest

from support import trace_file
from support.harness import run
from support.scenarios import environment, record, verdict


def test_a_callback_that_comes_early_opens_no_gate():
    env = environment("", "pocl3")
    record("later_callback_opens_gate", env)
    assert run(env=env)["status"] == "match"


@pytest.mark.parametrize(("recorded", "replayed"), [("intel", "pocl3"), ("pocl3", "intel")])
def test_a_failed_build_with_a_callback_may_have_either_status(recorded, replayed):
    record("failed_build_with_callback", environment("", recorded))
    found = verdict(environment("", replayed))
    assert (found["status"], found["changed_calls"]) == ("same", [])


@pytest.mark.parametrize(("spoiled", "status"), [(0, "inconclusive"), (1, "differs")])
def test_only_a_read_that_raced_with_a_launch_is_in_doubt(spoiled, status):
    env = environment("", "pocl3")
    record("read_among_launches", env)
    results = []

    def spoil(one):
        if one["kind"] == "result":
            results.append(one)
            if len(results) == spoiled + 1:
                one["data"] = bytes(len(one["data"]))

    trace_file.change("t.cltrace", spoil)
    found = run(env=env, code=None)
    assert found["status"] == status
    assert ("another thread" in str(found["differences"])) == (status == "inconclusive")
