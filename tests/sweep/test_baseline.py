"""A sweep first shows that the unpatched trace replays."""

import shutil
from pathlib import Path

import pytest

from support.harness import ROOT, clreplay, counted, counting, last_message, plain, record, sweep

SCALES = ["--vary=k.b=2,3", "--measure=last[0]"]


def refusal(*options):
    message = last_message(clreplay("sweep", "t.cltrace", "-o", "no.csv", *options, code=125))
    assert not Path("no.csv").exists()
    return message


def values(*options):
    return [float(row["last[0]"]) for row in sweep(*SCALES, *options)[1]]


@pytest.mark.parametrize("outputs", ["bytes", "hash"])
def test_a_trace_that_does_not_replay_gives_no_rows(outputs):
    record("tunable", "unseen_store", 21, options=["--outputs", outputs])
    for measure in ("last[0]", "sum(k@1.out)", "time"):
        message = refusal("--vary=k.b=2,3", f"--measure={measure}")
        assert "the unpatched trace does not replay" in message
        assert "--no-replay-check" in message
    assert values("--no-replay-check") == [2, 3]


def test_only_what_is_measured_must_replay_and_it_is_not_counted():
    record("tunable", "unseen_store", 21)
    options = ["--vary=k.b=2,3", "--measure=read0[0]", "--executor=plain"]
    unchecked = sweep(*options, "--no-replay-check", env=counting())[0]["launches"]
    before = counted()["k"]
    totals, rows = sweep(*options, env=counting())
    assert [row["read0[0]"] for row in rows] == ["2", "3"]
    assert (totals["launches"], counted()["k"]) == (unchecked, before + 1)


def test_a_tolerance_or_an_edit_lets_rounding_pass():
    record("tunable", "unseen_store", 1 + 2**-23)
    assert "--ulp" in refusal(*SCALES)
    assert values("--ulp=1") == [2, 3]
    clreplay("edit", "t.cltrace", "-o", "here.cltrace")
    Path("here.cltrace").rename("t.cltrace")
    assert values() == [2, 3]


def test_the_check_is_not_repeated_after_a_crash():
    """For a KERNEL.ARG, the check takes all outputs, and so runs a kernel that no point needs."""
    record("tunable", "fragile_and_aside")
    Path("far.bin").write_bytes(bytes([1] + [0] * 7))
    options = ["--vary=k.far=file:far.bin,zeros:8", "--measure=k.v[0]"]
    _, rows = sweep(*options, env=counting(), code=1)
    assert [row["k.v[0]"] for row in rows] == ["", "2"]
    assert counted()["aside"] == 1


def test_a_trace_that_builds_only_with_its_patches_is_checked_with_them():
    shutil.copy(ROOT / "traces/nvidia-filter.cltrace", "t.cltrace")
    port = "--set=text:weigh(const float=weigh(local const float"
    _, rows = sweep("--vary=filter.s.gain=1,2", "--measure=last[0]", port, "--rtol=1e-5")
    assert float(rows[1]["last[0]"]) == 2 * float(rows[0]["last[0]"]) != 0


def test_a_trace_that_lacks_a_call_gives_no_rows(driver):
    plain("tunable", "unrecorded")
    record("tunable", "unrecorded")
    assert "the program did: clSetContentSizeBufferPoCL" in refusal("--vary=k.a=2,3")
    _, rows = sweep("--vary=k.a=2,3", "--measure=last[0]", "--no-replay-check")
    assert [row["last[0]"] for row in rows] == ["2", "3"]
