"""A sweep of the live program, whose host reacts to the patched values."""

import csv
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support.harness import (
    CLREPLAY,
    POCL,
    TIMEOUT,
    as_json,
    clreplay,
    last_message,
    plain,
    program,
    record,
)

SUM = "--measure=sum(last)"


def model(gain=2, steps=3, cells=8):
    """The cells of flags.py after that many steps."""
    values = np.arange(1, cells + 1)
    for _ in range(steps):
        values = values * gain + 1
    return values


def column(rows, name):
    return [row[name] for row in rows]


def rerun(options, *command, table="r.csv", **more):
    done = clreplay("sweep", "--rerun", "-o", "r.csv", *options, "--", *program(*command), **more)
    if done.returncode >= 2:
        return last_message(done)
    with open(table, newline="") as file:
        return list(csv.DictReader(file))


def test_each_point_equals_the_program_with_that_value(driver):
    options = ["--vary=first.gain=3,5", "--measure=sum(last)", "--save=last=out.npy"]
    rows = rerun(options, "patchable", "reacts", "argument")
    expected = [plain("patchable", "reacts", "argument", gain) for gain in (3, 5)]
    assert [int(row["sum(last)"]) for row in rows] == [sum(one) for one in expected]
    assert np.load("out.1.npy").tolist() == expected[1]
    command = ["--", *program("patchable", "reacts", "argument")]
    done = clreplay("sweep", "--rerun", "--json", "--resume", "-o", "r.csv", *options, *command)
    assert '"resumed": 2' in done.stdout


def test_a_crashed_or_hung_run_costs_only_its_point():
    options = ["--vary=risky.mode=13,1,17,2", "--measure=last[0]", "--timeout=8"]
    rows = rerun(options, "patchable", "faults", code=1)
    assert [row["status"].split()[0] for row in rows] == ["crashed", "ok", "hung", "ok"]
    assert [row["last[0]"] for row in rows] == ["", "7", "", "8"]


def test_mistakes_end_the_sweep_at_its_first_point():
    command = ["patchable", "steps", 1]
    assert 'no argument "bx"' in rerun(["--vary=step_up.bx=1..99"], *command, code=2)
    late = ["--vary=step_up.by=1..99", "--jobs=3", "--measure=sum(read9)"]
    assert 'there is no output "read9"' in rerun(late, *command, code=2)
    timed = ["--vary=step_up.by=1..99", "--measure=time(other)"]
    assert 'no kernel "other"' in rerun(timed, *command, code=2)
    done = clreplay("sweep", "--rerun", "-o", "r.csv", *timed, "--", "false", code=125)
    assert 'launches no kernel "step_up"' in last_message(done)


def test_jobs_run_at_once_and_rows_keep_their_order():
    """The first point waits for a file that only the last one writes."""
    Path("ready").touch()
    Path("p.csv").write_text("g,f\n1,3.mark\n2,ready\n3,ready\n4,ready\n")
    words = ["gain={g}", "await={f}", "mark={point}.mark"]
    rows = rerun(["--points=p.csv", "--jobs=2", SUM], "flags", *words)
    assert column(rows, "sum(last)") == [str(model(gain).sum()) for gain in (1, 2, 3, 4)]


def test_a_search_that_learns_is_the_same_with_jobs():
    options = ["--vary=g=1..50", "--search=anneal", "--budget=3", "--minimize=sum(last)"]
    assert rerun([*options, "--jobs=3"], "flags", "gain={g}") == rerun(options, "flags", "gain={g}")


def test_a_signal_ends_all_programs_and_resume_goes_on():
    Path("ready").touch()
    options = ["--vary=f=ready,later", "--vary=g=3,4", "--jobs=2", SUM]
    words = ["flags", "gain={g}", "await={f}", "mark={point}.mark"]
    command = [CLREPLAY, "sweep", "--rerun", "-o", "r.csv", *options, "--", *program(*words)]
    with subprocess.Popen(command) as process:
        while not (Path("2.mark").exists() and Path("3.mark").exists()):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
    assert len(Path("r.csv").read_text().splitlines()) == 3
    Path("0.mark").unlink()
    Path("later").touch()
    rows = rerun([*options, "--resume"], *words)
    assert column(rows, "sum(last)") == [str(model(gain).sum()) for gain in (3, 4, 3, 4)]
    assert not Path("0.mark").exists()


def test_times_and_buffers_come_from_a_replay_of_each_run(driver):
    options = ["--vary=n=2,4", "--set=advance.gain=expr:recorded+1", "--jobs=2"]
    options += ["--measure=sum(advance@0.cells)", "--measure=time", SUM, "--measure=spread(adv*)"]
    options += ["--save=advance.previous=before-{point}.npy", "--save=last=last.npy"]
    rows = rerun(options, "flags", "steps={n}")
    assert column(rows, "sum(advance@0.cells)") == [str(model(3, 1).sum())] * 2
    assert column(rows, "sum(last)") == [str(model(3, steps).sum()) for steps in (2, 4)]
    assert all(float(row["time"]) > 0 and float(row["spread(adv*)"]) >= 0 for row in rows)
    assert np.load("before-1.npy").tolist() == model(3, 3).tolist()
    assert np.load("last.1.npy").tolist() == model(3, 4).tolist()


def test_series_files_and_formulas_are_measured():
    np.save("seen.npy", model(3, 2).astype(np.uint32))
    measures = ["max(advance@*.cells)", "max(read*)", "rmse(last,file:seen.npy)"]
    measures += ["rmse(advance.cells,file:seen.npy)", "sum(last[0:2])/g", "g*advance@0.cells[1]"]
    options = ["--vary=g=2,3", "--vary=n=2", *(f"--measure={text}" for text in measures)]
    rows = rerun(options, "flags", "gain={g}", "steps={n}", "monitor=1")
    for row, gain in zip(rows, (2, 3), strict=True):
        first, cells = model(gain, 1), model(gain, 2)
        error = np.sqrt(np.mean((cells - model(3, 2)) ** 2))
        assert row[measures[0]].split() == [str(first.max()), str(cells.max())]
        assert row[measures[1]].split() == [str(one.max()) for one in (first, cells, cells)]
        expected = [error, error, cells[:2].sum() / gain, gain * first[1]]
        assert [float(row[text]) for text in measures[2:]] == pytest.approx(expected)
    mixed = ["--vary=g=2", "--measure=time*maxerr(last)"]
    assert "a measure of its own" in rerun(mixed, "flags", "gain={g}", code=2)


def test_points_are_compared_with_an_unpatched_run_of_their_command():
    options = ["--vary=advance.gain=2,3", "--vary=n=4,8", "-j2", "--measure=maxerr(last)"]
    rows = rerun([*options, "--minimize=time"], "flags", "cells={n}", code=1)
    errors = [(model(gain, 3, n) - model(2, 3, n)).max() for gain in (2, 3) for n in (4, 8)]
    assert [float(text) for text in column(rows, "maxerr(last)")] == errors
    rejected = "rejected: uint 0 of read0 is 40 and was 15"
    assert column(rows, "status") == ["ok", "ok", rejected, rejected]


def test_without_patches_points_are_compared_with_the_first():
    options = ["--vary=s=1,1.0001,2", "--verify", "--rtol=1e-3", "--measure=maxerr(last)"]
    rows = rerun(options, "flags", "real=1", "scale={s}", code=1)
    assert [status.split()[0] for status in column(rows, "status")] == ["ok", "ok", "rejected:"]
    assert [float(text) for text in column(rows, "maxerr(last)")] == pytest.approx(
        [0, 71e-4, 71], rel=1e-2
    )


def test_a_grown_sweep_keeps_no_row_that_was_compared_with_another_point():
    words = ["flags", "gain={g}"]
    compared = ["--measure=maxerr(last)", "--resume"]
    rerun(["--vary=g=2", *compared], *words)
    assert "point 0, which" in rerun(["--vary=g=1,2", *compared], *words, code=2)
    rows = rerun(["--vary=g=2,1", *compared], *words)
    assert [float(text) for text in column(rows, "maxerr(last)")] == [
        0,
        (model(2) - model(1)).max(),
    ]


def test_a_value_that_fails_both_runs_costs_only_its_point():
    options = ["--vary=g=-1,2", "--set=local-size:advance=4", "--verify"]
    statuses = column(rerun(options, "flags", "gain={g}", code=1), "status")
    assert statuses == ["failed: the program exited with 1: the gain is negative", "ok"]


def test_a_given_trace_is_what_points_are_compared_with():
    record("flags", "steps=1", "until=20")
    options = ["t.cltrace", "--vary=goal=10,20", "--verify", "--measure=maxerr(last)"]
    rows = rerun(options, "flags", "steps=1", "until={goal}", code=1)
    assert column(rows, "status") == ["rejected: the program makes 4 reads and made 5", "ok"]
    assert float(rows[0]["maxerr(last)"]) == (model(2, 4) - model(2, 3)).max()
    record("flags", options=["--outputs=hash"])
    rows = rerun(["t.cltrace", "--vary=g=2,3", "--verify"], "flags", "gain={g}", code=1)
    assert [status.split()[0] for status in column(rows, "status")] == ["ok", "rejected:"]


def test_the_program_sees_only_the_chosen_device():
    """PoCL offers two unlike devices here, and the program takes the first that it finds."""
    env = os.environ | {"POCL_DEVICES": "basic pthread", "OCL_ICD_VENDORS": POCL}
    names = [device["name"] for device in as_json("devices", env=env)["devices"]]
    Path("ready").touch()
    options = ["--vary=f=1.mark,ready", "--device=0:1", "--device=0:0", "--measure=time", SUM]
    words = ["await={f}", "mark={point}.mark", "device={point}.device"]
    rows = rerun(options, "flags", *words, env=env)
    used = [Path(f"{point}.device").read_text() for point in (0, 1)]
    assert sorted(used) == sorted(names)
    assert all(row["device"].startswith(name) for row, name in zip(rows, used, strict=True))
    assert column(rows, "sum(last)") == [str(model().sum())] * 2


def test_a_drivers_path_takes_the_place_of_the_installed_ones(driver):
    name = as_json("devices")["devices"][0]["name"]
    env = os.environ | {"OCL_ICD_VENDORS": "/nowhere"}
    rerun(["--vary=g=3", f"--device={driver}"], "flags", "gain={g}", "device=used", env=env)
    assert Path("used").read_text() == name


def test_shards_merge_into_the_whole_sweep():
    options = ["--vary=g=1..3", "--env=FLAGS_gain={g}", SUM]
    for index in range(2):
        rerun([*options, f"--shard={index}/2", "-o", f"{index}.csv"], "flags", table=f"{index}.csv")
    clreplay("merge", "-o", "all.csv", "0.csv", "1.csv")
    rows = Path("all.csv").read_text().split()[1:]
    assert rows == [f"{gain - 1},{gain},{model(gain).sum()},ok" for gain in (1, 2, 3)]
    other = ["--vary=g=1..3", "--env=FLAGS_steps={g}", SUM, "--shard=0/2", "--resume"]
    assert "--env is" in rerun([*other, "-o", "0.csv"], "flags", code=2)
