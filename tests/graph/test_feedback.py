"""The stop where a patched value reaches the host and the host then feeds the device."""

from pathlib import Path

import pytest

from support.harness import clreplay, plain, record, run, saved, sweep

VARY = ["--vary", "first.gain=3,4", "--measure", "sum(last)"]


@pytest.mark.parametrize(
    ("how", "cause"), [("argument", "read0"), ("upload", "read0"), ("map", "the map")]
)
def test_later_input_stops_a_run_and_a_sweep(how, cause):
    record("patchable", "reacts", how)
    for command in (
        ["run", "--set", "first.gain=3", "--save", "last=out"],
        ["sweep", *VARY, "-o", "out"],
    ):
        message = clreplay(command[0], "t.cltrace", *command[1:], code=2).stderr
        assert f"reaches the host in {cause}" in message
        assert "--open-loop" in message
        assert not Path("out").exists()


def test_open_loop_uses_the_recorded_input():
    record("patchable", "reacts", "argument")
    assert saved("--set", "first.gain=3", "--open-loop") == [3 * i + 2 for i in range(64)]
    _, rows = sweep(*VARY, "--open-loop")
    assert [int(row["sum(last)"]) for row in rows] == [gain * 2016 + 2 * 64 for gain in (3, 4)]


@pytest.mark.parametrize("how", ["elsewhere", "repeat"])
def test_no_stop_if_no_later_input_reaches_the_output(how):
    record("patchable", "reacts", how)
    expected = [plain("patchable", "reacts", how, gain) for gain in (3, 4)]
    assert saved("--set", "first.gain=3") == expected[0]
    assert [int(row["sum(last)"]) for row in sweep(*VARY)[1]] == [sum(one) for one in expected]


def test_no_stop_if_the_host_sees_no_change():
    record("patchable", "reacts", "argument")
    assert run("--set", "first.gain=2")["outputs_differing"] == 0
    assert saved("--set", "second.add=9") == [2 * i + 9 for i in range(64)]


def test_a_patched_value_flows_through_a_relayed_read():
    record("api", "gated")
    expected = [plain("api", "gated", by)[-1] for by in (4, 5)]
    assert saved("--set", "scale@0.by=4") == expected[0]
    _, rows = sweep("--vary", "scale@0.by=4,5", "--measure", "sum(last)")
    assert [int(row["sum(last)"]) for row in rows] == [sum(one) for one in expected]
