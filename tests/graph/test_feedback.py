"""The stop where a patched value reaches the host and the host then feeds the device."""

from pathlib import Path

import pytest

from support.harness import clreplay, plain, program, record, run, saved, sweep

VARY = ["--vary", "first.gain=3,4", "--measure", "sum(last)"]


@pytest.mark.parametrize(
    ("how", "cause"),
    [("argument", "read0"), ("upload", "read0"), ("repeat", "read0"), ("map", "the map")],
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


def test_open_loop_with_reads_vouches_for_those_only():
    record("flags", "monitor=1")
    patch = ["--set=advance.gain=3", "--save=last=out.bin"]
    expected = [27 * cell + 13 for cell in range(1, 9)]
    vary = ["--vary=advance.gain=3,4", "--measure=sum(last)"]
    for reads in (["read0-2"], ["read0,1", "read2-last"]):
        vouched = [f"--open-loop={one}" for one in reads]
        assert saved(patch[0], *vouched) == expected
        assert int(sweep(*vary, *vouched)[1][0]["sum(last)"]) == sum(expected)
    for reads, message in {
        "read0,read2": "reaches the host in read1",
        "read1-3": "reaches the host in read0",
        "read4": "the trace has 4 reads",
        "read2-1": "it takes reads",
        "": "it takes reads",
    }.items():
        for command in (["run", *patch], ["sweep", *vary, "-o", "r.csv"]):
            done = clreplay(command[0], f"--open-loop={reads}", "t.cltrace", *command[1:], code=2)
            assert message in done.stderr


def test_a_loop_test_beside_vouched_reads_still_stops():
    record("flags", "monitor=1", "until=100")
    options = ["--set=advance.gain=3", "--save=last=out", "--open-loop=read0-2"]
    assert "reaches the host in read3" in clreplay("run", "t.cltrace", *options, code=2).stderr


def test_no_stop_if_no_later_input_reaches_the_output():
    record("patchable", "reacts", "elsewhere")
    expected = [plain("patchable", "reacts", "elsewhere", gain) for gain in (3, 4)]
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


STEPS = ["--vary=advance.by=3,20", "--measure=last[0]"]
REACTIONS = ["loop", "same", "branch", "copy", "fill", "part", "clamp"]
REACTIONS += ["clamp_in_a_map_for_writing", "host_array", "fine_grained"]


def stops(command, *options):
    done = clreplay(command, "t.cltrace", *options, code=2)
    return "a patched value reaches the host" in done.stderr and not Path("out").exists()


def measured(*options):
    return [int(row["last[0]"]) for row in sweep(*STEPS, *options)[1]]


@pytest.mark.parametrize("how", REACTIONS)
def test_any_command_after_a_patched_read_stops(how):
    plain("reacting", how)
    record("reacting", how)
    assert stops("sweep", *STEPS, "-o", "out")
    assert stops("run", "--set=advance.by=20", "--save=last=out")
    assert stops("edit", "--set=advance.by=20", "-o", "out")


def test_digests_stop_as_bytes_do():
    record("reacting", "branch", options=["--outputs", "hash"])
    assert stops("sweep", *STEPS, "-o", "out")
    assert stops("run", "--set=advance.by=20", "--save=last=out")
    assert saved("--set=advance.by=4") == plain("reacting", "branch", 4)


def test_a_stop_if_only_the_last_test_of_a_loop_changes():
    record("reacting", "loop")
    assert plain("reacting", "loop", 2) == [12, 7]
    assert stops("run", "--set=advance.by=2", "--save=last=out")
    assert stops("sweep", "--vary=advance@3.by=1,3", "--measure=last[0]", "-o", "out")
    _, rows = sweep("--vary=advance@3.by=1,3", "--measure=read3[0]")
    assert [row["read3[0]"] for row in rows] == ["1", "0"]


def test_the_ways_on_give_the_results_of_a_loop():
    steps = ["--vary=advance.by=5,20", "--measure=last[0]", "-o", "r.csv"]
    clreplay("sweep", "--rerun", *steps, "--", *program("reacting", "loop"))
    assert Path("r.csv").read_text().splitlines()[1:] == ["0,5,15,ok", "1,20,20,ok"]
    record("reacting", "loop")
    _, rows = sweep("--vary=advance.by=5,20", "--measure=read0[0]")
    assert [row["read0[0]"] for row in rows] == ["1", "0"]


def test_the_time_of_later_launches_stops_unless_the_outputs_are_verified():
    record("reacting", "branch")
    assert stops("sweep", "--vary=advance.by=3,20", "--measure=time", "-o", "out")
    sweep("--vary=advance.by=3,20", "--measure=time(advance)")
    _, rows = sweep("--vary=advance.by=3,20", "--measure=time", "--verify", code=1)
    assert [row["status"][:8] for row in rows] == ["ok", "rejected"]


@pytest.mark.parametrize("how", ["two_reads", "unfinished_read", "mapped_host_array"])
def test_no_stop_where_the_host_cannot_have_shaped_the_output(how):
    record("reacting", how)
    assert measured() == [plain("reacting", how, by)[0] for by in (3, 20)]
    assert saved("--set=advance.by=20") == plain("reacting", how, 20)


def test_a_map_that_only_looks_keeps_the_patched_bytes():
    record("reacting", "look")
    assert stops("sweep", *STEPS, "-o", "out")
    advice = clreplay("sweep", "t.cltrace", *STEPS, "-o", "out", code=2).stderr
    assert "store over patched bytes in a map" in advice
    assert measured("--open-loop") == [6, 40]
