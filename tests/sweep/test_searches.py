"""The searches that learn, on a device."""

import math
from pathlib import Path

import pytest

from support.changes import described, kernel, packed
from support.harness import POCL, clreplay, last_message, record, sweep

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
