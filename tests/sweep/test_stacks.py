"""--stack: row N of the array is the output of row N of the result file."""

import csv
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support.harness import CLREPLAY, clreplay, last_message, program, record, sweep

STACK = "--stack=last=all.npy"


def stepped(values):
    """What `patchable steps` reads for each value of step_up.by."""
    return np.arange(64) * 2 + np.array([int(value) for value in values])[:, None]


def check(rows):
    assert np.array_equal(np.load("all.npy"), stepped(row["step_up.by"] for row in rows))
    assert sorted(path.name for path in Path().glob("all.npy*")) == ["all.npy"]


@pytest.mark.parametrize(
    "options",
    [
        ["--executor=batched"],
        ["--vary=local-size:step_up=8,16", "--executor=plain", "--device=0:0", "--device=0:0"],
        ["--search=anneal", "--budget=20", "--minimize=sum(last)"],
    ],
)
def test_rows_are_in_the_order_of_the_result_file(options):
    record("patchable", "steps", 1)
    shaped = "--stack=step_up.v:ushort[8,-1]=other.npy"
    _, rows = sweep("--vary=step_up.by=300..1:-1", STACK, shaped, *options)
    check(rows)
    assert np.array_equal(np.load("other.npy"), np.load("all.npy").view("u2").reshape(-1, 8, 16))


def test_a_failed_point_has_nan_or_zeros():
    record("uploads", "in_place")
    stacks = ["--stack=read1=all.npy", "--stack=read0:int=bits.npy", "--open-loop"]
    _, rows = sweep("--vary=global-size:halve=28,24,32", *stacks, code=1)
    assert [row["status"] == "ok" for row in rows] == [False, True, False]
    part = np.arange(24).reshape(4, 6)[:3, :2] / 2
    assert np.array_equal(np.load("all.npy"), [part * np.nan, part, part * np.nan], equal_nan=True)
    assert np.load("bits.npy").any(axis=1).tolist() == [False, True, False]

    sweep("--vary=global-size:halve=28,32", *stacks, code=1)
    assert np.load("all.npy").shape == (2, 0)


def test_a_killed_sweep_loses_no_output():
    record("patchable", "steps", 1)
    options = ["--vary=step_up.by=1..4000", "--executor=plain"]
    command = [CLREPLAY, "sweep", "t.cltrace", "-o", "r.csv", *options]
    with subprocess.Popen([*command, STACK]) as process:
        while process.poll() is None and not Path("all.npy.keys").exists():
            time.sleep(0.002)
        time.sleep(0.06)
        process.send_signal(signal.SIGKILL)
    for _ in range(2):
        totals, rows = sweep(*options, STACK, "--resume")
        check(rows)
    assert totals["resumed"] == len(rows) == 4000

    Path("all.npy").unlink()
    done = clreplay(*command[1:], STACK, "--resume", code=2)
    assert "all.npy does not hold the outputs of the rows that are done" in last_message(done)
    assert "--stack differs" in last_message(clreplay(*command[1:], "--resume", code=2))


def test_a_grown_sweep_keeps_the_outputs_of_its_rows():
    record("patchable", "steps", 1)
    sweep("--vary=step_up.by=4,2,7", STACK)
    totals, rows = sweep("--vary=step_up.by=1..5", STACK, "--resume")
    assert totals["resumed"] == 2
    check(rows)
    assert np.array_equal(np.load("all.old1.npy"), stepped([4, 2, 7]))


def test_a_stopped_sweep_goes_on_from_its_partial_array():
    """Points of another size end the sweep after its first rows, at the same place each time."""
    record("patchable", "buffers")
    options = ["--vary=add.v=zeros:256,zeros:512", "--vary=add.gain=1..3", "--stack=add.v=all.npy"]
    for more in ([], ["--resume"]):
        done = clreplay("sweep", "t.cltrace", "-o", "r.csv", *options, *more, code=2)
        assert "point 3 gives 512 bytes of uint, and earlier ones 256" in last_message(done)
        assert Path("all.npy.keys").stat().st_size == 3 * 8


def test_merge_joins_the_arrays_of_shards():
    record("patchable", "steps", 1)
    for shard in range(3):
        options = ["--vary=step_up.by=1..100", "--budget=2", f"--shard={shard}/3", STACK]
        clreplay("sweep", "t.cltrace", *options, "-o", f"{shard}.csv")
    merge = ["merge", STACK, "-o", "r.csv", "2.csv", "0.csv", "1.csv"]
    clreplay(*merge)
    with open("r.csv", newline="") as file:
        check(list(csv.DictReader(file)))

    Path("all.shard1.npy").unlink()
    assert "cannot read all.shard1.npy" in last_message(clreplay(*merge, code=2))


def test_reruns_are_stacked():
    options = ["--rerun", "--jobs=2", "--vary=by=5,1,3", STACK, "--stack=step_up.v=v.npy"]
    clreplay("sweep", *options, "-o", "r.csv", "--", *program("patchable", "steps", "{by}"))
    assert np.array_equal(np.load("all.npy"), stepped([5, 1, 3]))
    assert np.array_equal(np.load("v.npy"), stepped([5, 1, 3]))


def test_a_stack_is_a_numpy_file():
    record("patchable", "steps", 1)
    options = ["--vary=step_up.by=1,2", "--stack=last=all.bin", "-o", "r.csv"]
    assert "OUTPUT=FILE.npy" in last_message(clreplay("sweep", "t.cltrace", *options, code=2))
