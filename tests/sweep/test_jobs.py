"""What a batch job needs: rows as they finish, resuming, several devices, progress, saved files."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support.harness import CLREPLAY, DRIVERS, clreplay, last_message, plain, record, sweep

SUM = "--measure=sum(last)"


def interrupt(watched, how, *options):
    """Stops the sweep once it has written some rows."""
    with subprocess.Popen([CLREPLAY, "sweep", "t.cltrace", "-o", "r.csv", *options]) as process:
        while not (watched.exists() and watched.stat().st_size > 1000):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(how)
    return process.returncode


@pytest.mark.parametrize("more", [[], ["--vary=add.bias=null,zeros:256"]])
def test_a_killed_sweep_resumes_to_the_file_of_an_undisturbed_one(more):
    record("patchable", "buffers")
    options = ["--vary=add.gain=1..30000", *more, SUM, "--executor=plain"]
    assert interrupt(Path("r.csv"), signal.SIGKILL, *options) == -signal.SIGKILL
    with open("r.csv", "a") as file:
        file.write("77777,1")
    totals, rows = sweep(*options, "--resume")
    assert 0 < totals["resumed"] < totals["points"] == len(rows)
    assert totals["launches"] == 2 * (totals["points"] - totals["resumed"])
    clreplay("sweep", "t.cltrace", *options[:-1], "-o", "calm.csv")
    assert Path("r.csv").read_text() == Path("calm.csv").read_text()
    assert sweep(*options, "--resume")[0]["launches"] == 0


def test_old_results_stay_until_the_new_ones_are_whole():
    record("patchable", "steps", 1)
    Path("r.csv").write_text("old")
    options = ["--vary=step_up.by=1..50000", SUM, "--executor=plain"]
    assert interrupt(Path("r.csv.partial"), signal.SIGINT, *options) == 130
    assert Path("r.csv").read_text() == "old"
    totals, rows = sweep(*options, "--resume")
    assert totals["resumed"]
    assert [int(row["sum(last)"]) for row in rows] == [4032 + 64 * by for by in range(1, 50001)]
    assert sorted(path.name for path in Path().glob("r.*")) == ["r.csv", "r.csv.json"]


def test_resume_refuses_the_file_of_another_sweep():
    record("patchable", "steps", 1, 1)
    own = ["--vary=step_up@0.by=1..9", SUM]
    sweep(*own)
    before = Path("r.csv").read_text()

    def refused(*options):
        done = clreplay("sweep", "t.cltrace", "-o", "r.csv", "--resume", *options, code=2)
        return "another sweep's file" in last_message(done)

    assert refused(own[0])
    assert refused(*own, "--set=step_up@1.by=2")
    assert refused(*own, "--shard=0/2")
    record("patchable", "steps", 1, 2)
    assert refused(*own)
    assert refused("--vary=step_up@0.by=2..10", SUM)
    assert Path("r.csv").read_text() == before


def test_devices_share_the_points():
    record("patchable", "steps", 1)
    devices = [f"--device={driver}" for driver in (DRIVERS * 2)[:2]]
    totals, rows = sweep("--vary=step_up.by=1..5000", SUM, *devices, "--executor=plain")
    assert [int(row["sum(last)"]) for row in rows] == [4032 + 64 * by for by in range(1, 5001)]
    assert totals["launches"] == 5000
    assert totals["messages"].count("clreplay: on ") == 2
    clreplay("run", "t.cltrace", devices[0], "--device=0:0", code=2)


def test_a_crash_inside_a_batch_costs_only_its_point(driver):
    record("patchable", "faults")
    totals, rows = sweep("--vary=risky.mode=100..3000,13,20..30", SUM, "--executor=batched", code=1)
    assert [row["risky.mode"] for row in rows if row["status"] != "ok"] == ["13"]
    assert all(
        int(row["sum(last)"]) == 2016 + 64 * (6 + int(row["risky.mode"]))
        for row in rows
        if row["status"] == "ok"
    )
    assert totals["points"] == len(rows) == 2913


def test_progress_shows_on_a_terminal_only():
    record("patchable", "steps", 1)
    options = ["--vary=step_up.by=1..100000", "--executor=plain"]
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([CLREPLAY, "sweep", "t.cltrace", "-o", "r.csv", *options], stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert re.search(rb"\[#+ *\] \d+/100000, \d+ points/s, 0:\d\d:\d\d left", shown)
    assert "points/s" not in sweep(*options)[0]["messages"]


@pytest.mark.parametrize("executor", ["plain", "batched"])
def test_outputs_are_saved_for_each_point(executor):
    record("patchable", "steps", 1, 1)
    saves = ["--save=last=out/{point}.npy", "--save=step_up@0.v=first.bin"]
    sweep("--vary=step_up.by=3..7", *saves, f"--executor={executor}")
    for point, by in enumerate(range(3, 8)):
        assert np.load(f"out/{point}.npy").tolist() == plain("patchable", "steps", by, by)
        assert np.fromfile(f"first.{point}.bin", "u4").tolist() == plain("patchable", "steps", by)


def test_results_can_go_to_a_pipe():
    record("patchable", "buffers")
    options = ["--vary=add.gain=1..3", "--vary=add.bias=null,zeros:256"]
    sweep(*options)
    piped = clreplay("sweep", "t.cltrace", *options, "-o", "/dev/stdout").stdout
    assert piped == Path("r.csv").read_text()
