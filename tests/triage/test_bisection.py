"""In a large buffer, `compare` names the culprits that lockstep does, with fewer looks at it."""

import pytest

from support import faults
from support.harness import POCL, counted, counting, record
from support.wrong_drivers import verdict

LAUNCHES = 600
ODD, OTHER = LAUNCHES // 3, 2 * LAUNCHES // 3


@pytest.fixture(autouse=True)
def trace(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("crowds", "large_buffer", LAUNCHES)


def compare(fault, *options):
    """Returns the culprits, and how often a worker has looked at the large buffer."""
    env = counting(FAULT=fault, FAULT_DRIVER=faults.FAULTY)
    env["OPENCL_LAYERS"] += f":{faults.LAYER}"
    found = verdict(f"--baseline={POCL}", f"--candidate={faults.FAULTY}", *options, env=env, code=1)
    assert found["status"] == "differs"
    culprits = [(one["launch"], one["kernel"], one["count"]) for one in found["culprits"]]
    return culprits, counted()["large_map"]


def test_one_wrong_launch():
    culprits, looks = compare("skip odd 0 0 1")
    assert culprits == [(ODD, "odd", 16)]
    # Lockstep looks after each launch, on both sides of four replays.
    assert 0 < looks < 8 * LAUNCHES / 5


def test_a_difference_that_moves_on_is_blamed_where_it_began():
    """By the end of any stretch, the memory that `other` has written is equal again."""
    culprits, _ = compare("skip other 0 0 1")
    assert culprits == [(OTHER, "other", 16)]


def test_a_wrong_launch_that_is_right_when_it_runs_again():
    """The layer spoils the first and the third run of that launch in a process."""
    culprits, _ = compare("skip odd 0 2 1")
    assert culprits == [(ODD, "odd", 16)]


def test_a_program_with_variables_runs_each_launch_once():
    record("crowds", "counting_in_a_variable", 150)
    culprits, _ = compare("skip odd 0 0 1")
    assert culprits == [(50, "odd", 1)]
    # Each side replays five times, and the baseline once more up to the launch that it examines.
    assert counted()["tick"] == 10 * 149 + 50


def test_every_launch_looks_after_each():
    culprits, looks = compare("skip odd 0 0 1", "--every-launch")
    assert culprits == [(ODD, "odd", 16)]
    assert looks >= 8 * (LAUNCHES - 1)
