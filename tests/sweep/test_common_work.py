"""A sweep over buffers or ranges runs the work that its values share only once."""

import itertools
import struct
from pathlib import Path

import pytest

from support.harness import counted, counting, plain, record, sweep


def sums(*options, code=0):
    _, rows = sweep(*options, "--measure=sum(last)", "--no-replay-check", env=counting(), code=code)
    return [row["sum(last)"] and int(row["sum(last)"]) for row in rows]


def rerun(**values):
    return sum(plain("patchable", "pipeline", *(f"{key}={n}" for key, n in values.items())))


def write_inputs(starts):
    for start in starts:
        Path(f"{start}.bin").write_bytes(struct.pack("64I", *range(start, start + 64)))
    return "--vary=blend.input=" + ",".join(f"file:{start}.bin" for start in starts)


def test_ranges(driver):
    record("patchable", "pipeline")
    assert sums("--vary=global-size:blend=16,64,32") == [rerun(size=n) for n in (16, 64, 32)]
    assert (counted()["prepare"], counted()["build"]) == (2, 1)


# A trace that frees this much is not kept in memory for a plain replay.
@pytest.mark.parametrize("freed", [1, 24 << 20])
def test_uploads_and_arguments(freed):
    record("patchable", "pipeline", f"scratch={freed}")
    found = sums(write_inputs((5, 900, 77)), "--vary=finish.gain=2,3", "--executor=plain")
    assert found == [rerun(start=s, gain=g) for s, g in itertools.product((5, 900, 77), (2, 3))]
    assert (counted()["prepare"], counted()["blend"], counted()["finish"]) == (2, 3, 6)


def test_a_store_out_of_bounds_has_the_shared_work_run_again():
    record("patchable", "pipeline")
    found = sums("--vary=global-size:blend=16,80,32,64", code=1)
    assert found == [rerun(size=16), "", rerun(size=32), rerun(size=64)]
    assert counted()["prepare"] == 4
