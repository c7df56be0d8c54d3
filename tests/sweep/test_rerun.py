"""A sweep of the live program, whose host reacts to the patched values."""

import csv

import numpy as np

from support.harness import clreplay, last_message, plain, program


def rerun(options, *command, **more):
    done = clreplay("sweep", "--rerun", "-o", "r.csv", *options, "--", *program(*command), **more)
    if done.returncode == 2:
        return last_message(done)
    with open("r.csv", newline="") as file:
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
    assert "no recording" in rerun(["--vary=step_up.by=1", "--measure=time"], *command, code=2)
