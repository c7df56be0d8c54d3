"""--launches, --kernel and --outputs hash, against a model of the program in Python."""

import json
from pathlib import Path

import pytest

from support import trace_file
from support.harness import POCL, as_json, clreplay, plain, record, replayed_outputs, run, saved

N, MASK = 64, 2**32 - 1


def states(count):
    """The two buffers of `steps` in tests/programs/processes.py, after each launch."""
    one, other = list(range(N)), [0] * 2048
    for launch in range(count):
        if launch % 2:
            other[1024 : 1024 + N] = [
                (a + b) & MASK for a, b in zip(one, other[1024:], strict=False)
            ]
        else:
            other[1024] = launch
            one = [(value * (launch + 3) + i) & MASK for i, value in enumerate(one)]
        yield list(one), list(other)


STATES = list(states(20))


def record_window(*options):
    assert json.loads(record("processes", "steps", 20, options=options).stdout) == STATES[-1][1]
    assert Path("t.cltrace").stat().st_size < 10_000
    return as_json("info", "t.cltrace")


def test_a_range_starts_from_a_snapshot_and_ends_in_outputs(driver):
    info = record_window("--launches", "6-11")
    assert (info["launches"], info["window"]) == (6, {"kernel": None, "first": 6, "last": 11})
    assert replayed_outputs(2) == list(STATES[11])


def test_a_single_launch_and_an_open_end():
    assert record_window("--launches", "7")["launches"] == 1
    assert replayed_outputs(1) == [STATES[7][1]]
    assert record_window("--launches", "17-")["launches"] == 3
    assert replayed_outputs(1) == [STATES[19][1]]


def test_each_launch_of_one_kernel(driver):
    info = record_window("--kernel", "add")
    assert [(kernel["name"], kernel["launches"]) for kernel in info["kernels"]] == [("add", 10)]
    assert replayed_outputs(10) == [other for _, other in STATES[1::2]]


def test_both_count_the_kernels_own_launches():
    record_window("--kernel", "scale", "--launches", "2-3")
    assert replayed_outputs(2) == [STATES[4][0], STATES[6][0]]
    assert saved("--set", "scale@1.by=0") == list(range(N))


@pytest.mark.parametrize(
    ("arguments", "launch"),
    [
        (("api", "images"), 0),
        (("api", "maps"), 0),
        (("api", "out_of_order"), 1),
        (("shared_memory", "coarse"), 1),
        (("shared_memory", "linked_list"), 1),
        (("shared_memory", "fine"), 1),
        (("shared_memory", "usm"), 0),
        (("shared_memory", "host_array"), 2),
        (("devices", "command_buffer"), 2),
        (("devices", "native_kernel"), 1),
    ],
    ids=str,
)
def test_a_window_on_each_kind_of_memory(driver, arguments, launch):
    expected = plain(*arguments)
    assert json.loads(record(*arguments, options=["--launches", launch]).stdout) == expected
    result = run()
    assert (result["status"], result["unrecorded"], result["bytes_masked"]) == ("match", [], 0)
    assert result["launches"] > 0 < result["outputs_checked"]


def test_a_window_behind_a_user_event_is_named():
    assert (
        "user event or callback holds back"
        in record("api", "gated", options=["--launches=0"]).stderr
    )


def test_a_callback_on_the_drivers_only_thread_does_not_deadlock_a_snapshot(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("POCL_MAX_PTHREAD_COUNT", "1")
    done = record("api", "enqueue_in_callback", options=["--launches=1"])
    assert json.loads(done.stdout) == plain("api", "enqueue_in_callback")
    assert "memory that the driver would not read" in done.stderr


def test_program_scope_variables_are_named(driver):
    assert plain("builds", "counter") == [[3]]
    assert "program-scope variables" in record("builds", "counter", options=["--launches=1"]).stderr


def test_an_empty_window_says_so():
    assert (
        "no launch was in the window"
        in record("processes", "steps", 2, options=["--kernel", "typo"]).stderr
    )


@pytest.mark.parametrize("text", ["5-2", "a-b", "-3", "1-2-3", ""])
def test_a_bad_range_is_refused_before_the_program_runs(text):
    done = clreplay("record", "-o", "t", f"--launches={text}", "touch", "ran", code=2)
    assert "--launches" in done.stderr
    assert not Path("ran").exists()


def test_digests_stand_in_for_outputs():
    def spoil(record):
        if record["kind"] == "digest":
            record["data"] = bytes(16)

    record("processes", "steps", 20, options=["--outputs", "hash"])
    kinds = [record["kind"] for record in trace_file.load("t.cltrace")[1][0]]
    assert (kinds.count("digest"), kinds.count("result")) == (1, 0)
    assert replayed_outputs(1) == [STATES[-1][1]]
    assert run("--set", "scale.by=1")["outputs_differing"] == 1
    trace_file.change("t.cltrace", spoil)
    assert "differs from its digest" in clreplay("run", "t.cltrace", code=1).stderr


def test_digests_of_padded_rows(driver):
    expected = json.loads(record("api", "rectangles", options=["--outputs", "hash"]).stdout)
    assert replayed_outputs(2) == expected


def test_a_large_upload_is_stored_once_and_replayed_in_parts():
    printed = json.loads(record("processes", "large", 40, 3, options=["--outputs=hash"]).stdout)
    assert Path("t.cltrace").stat().st_size < 40.1 * 2**20
    last = saved()
    assert [last[0], last[1], last[-1]] == printed
