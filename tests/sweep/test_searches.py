"""The searches that learn, on a device."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

from support.changes import described, kernel, packed
from support.harness import POCL, clreplay, last_message, program, record, sweep

BOWL = {
    "text": kernel("v[i] = (x - 71) * (x - 71) + (y - 23) * (y - 23);", "int x, int y"),
    "arguments": [packed("i", 0)] * 2,
}
PLANE = ["--vary=k.x=0..99", "--vary=k.y=0..99", "--minimize=last[0]"]


@pytest.fixture(autouse=True)
def trace(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record(*described(BOWL))


def assert_right(rows):
    for row in rows:
        assert int(row["last[0]"]) == (int(row["k.x"]) - 71) ** 2 + (int(row["k.y"]) - 23) ** 2


@pytest.mark.parametrize(("search", "budget"), [("bayes", 40), ("cmaes", 200)])
def test_it_finds_the_bottom_and_resumes_to_the_same_file(search, budget):
    options = [*PLANE, f"--search={search}", f"--budget={budget}", "--where=x > y"]
    totals, rows = sweep(*options)
    assert (totals["best"]["set"], len(rows)) == (["k.x=71", "k.y=23"], budget)
    assert_right(rows)
    whole = Path("r.csv").read_text()
    Path("r.csv").write_text("".join(whole.splitlines(keepends=True)[::2]))
    assert sweep(*options, "--resume")[0]["launches"] == budget // 2
    assert Path("r.csv").read_text() == whole


def test_devices_share_a_generation():
    options = [*PLANE, "--search=cmaes", "--budget=120"]
    assert sweep(*options, "--device=0:0", "--device=0:0")[1] == sweep(*options)[1]
    options = [*PLANE, "--search=bayes", "--budget=41", "--device=0:0", "--device=0:0"]
    totals, rows = sweep(*options)
    assert (totals["best"]["value"], len(rows)) == (0, 41)
    assert sweep(*options)[1] == rows


def test_generations_run_in_batches():
    options = [*PLANE, "--search=cmaes", "--budget=1500"]
    totals, rows = sweep(*options, "--executor=batched")
    assert (totals["executor"], totals["best"]["value"]) == ("batched", 0)
    assert totals["launches"] < len(rows) / 2
    assert_right(rows)
    assert sweep(*options, "--executor=plain")[1] == rows


def test_bayes_maximizes_on_fine_axes():
    record(
        *described(
            {
                "text": kernel("v[i] = 1e6f * a * exp(-a / 0.37f);", "float a"),
                "arguments": [packed("f", 1)],
            }
        )
    )
    options = ["--vary=k.a=log:1e-3:1e3:100001", "--maximize=last[0]", "--search=bayes"]
    best = sweep(*options, "--budget=36")[0]["best"]
    assert best["value"] == pytest.approx(0.37e6 / math.e, abs=2)


def test_a_device_that_gives_up_ends_the_others():
    Path("no").write_text("a file, where a folder would have to be")
    options = [*PLANE, "--search=cmaes", "--device=0:0", "--device=0:0", "--save=last=no/{point}"]
    done = clreplay("sweep", "t.cltrace", *options, "-o", "r.csv", code=2)
    assert "no/" in last_message(done)


def test_jobs_share_a_generation():
    options = ["--rerun", "--vary=step_up.by=1..200", "--minimize=abs(sum(last) - 8000)"]
    options += ["--search=bayes", "--budget=11", "--jobs=3", "--json", "-o", "r.csv"]
    done = clreplay("sweep", *options, "--", *program("patchable", "steps", 1))
    with open("r.csv", newline="") as file:
        costs = {int(row[1]): float(row[2]) for row in list(csv.reader(file))[1:]}
    assert costs == {by: abs(4032 + 64 * by - 8000) for by in costs}
    assert (len(costs), json.loads(done.stdout)["best"]["set"]) == (11, ["step_up.by=62"])


def test_many_timed_variants_keep_their_own_outcomes():
    """With an empty kernel cache, further workers compile most of these."""
    text = "#define N 0\n" + kernel("v[i] = N == 7 ? *(volatile global int *)8 : N > 8;", "int x")
    record(*described({"text": text, "arguments": [packed("i", 0)]}))
    options = ["--vary=define:N=1..9,?,0", "--minimize=time", "--save=last=out.npy"]
    totals, rows = sweep(*options, code=1)
    outcomes = [row["status"].split()[0].strip(":") for row in rows]
    assert outcomes == ["ok"] * 6 + ["crashed", "ok", "rejected", "failed", "ok"]
    assert totals["best"]["point"] in {0, 1, 2, 3, 4, 5, 7, 10}
    assert [np.load(f"out.{point}.npy")[0] for point in (5, 7, 10)] == [0, 0, 0]
