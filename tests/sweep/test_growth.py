"""--resume keeps the rows that still apply when a sweep grows."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.changes import described, kernel, packed
from support.harness import (
    CLREPLAY,
    POCL,
    ROOT,
    clreplay,
    execute,
    last_message,
    program,
    record,
    sweep,
)

LINE = {
    "text": kernel("v[i] = 1000 * x + y;", "float x, int y"),
    "arguments": [packed("f", 0), packed("i", 0)],
}
FIRST = "--measure=last[0]"
SAVE = "--save=last=out/{point}/v.npy"


@pytest.fixture(autouse=True)
def trace(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record(*described(LINE))


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(*options):
    before = files()
    done = clreplay("sweep", "t.cltrace", "-o", "r.csv", "--resume", *options, code=2)
    assert files() == before
    return last_message(done)


def value_of(row):
    return int(1000 * float(row["k.x"]) + int(row.get("k.y", 0)))


def grow(*options):
    """Returns the rows, and how many of them were kept. No kept row has run again."""
    totals, rows = sweep(*options, FIRST, "--executor=plain", "--resume")
    assert totals["launches"] == len(rows) - totals["resumed"]
    assert [int(row["last[0]"]) for row in rows] == [value_of(row) for row in rows]
    return rows, totals["resumed"]


def assert_saved(rows, prefix=""):
    for row in rows:
        assert np.load(f"out/{prefix}{row['point']}/v.npy")[0] == value_of(row)


def test_axes_grow_at_both_ends_and_between():
    grow("--vary=k.x=lin:1:2:3", "--vary=k.y=5,7", SAVE)
    options = ["--vary=k.x=lin:0.5:2.5:9", "--vary=k.y=9..4:-1"]
    rows, kept = grow(*options, SAVE)
    assert (len(rows), kept) == (54, 6)
    assert_saved(rows)
    grown = Path("r.csv").read_text()
    assert not list(Path().rglob("*moving")) + list(Path().glob("r.old*"))
    sweep(*options, FIRST)
    assert Path("r.csv").read_text() == grown


def test_a_looser_condition_and_repeated_values():
    grow("--vary=k.x=1,1,2", "--vary=k.y=1..4", "--where=y > 2")
    rows, kept = grow("--vary=k.x=2,1,1,1", "--vary=k.y=1..4", "--where=y > 1")
    assert ([int(row["point"]) for row in rows], kept) == (list(range(12)), 6)


def test_a_points_file_gains_rows():
    Path("p.csv").write_text("k.x,k.y\n1,2\n3,4\n")
    grow("--points=p.csv")
    Path("p.csv").write_text("k.x,k.y\n3,2\n3,4\n1,4\n1,2\n")
    assert grow("--points=p.csv")[1] == 2


def test_rows_that_fall_out_are_set_aside():
    old, _ = grow("--vary=k.x=lin:0:3:5", SAVE)
    before = Path("r.csv").read_text()
    rows, kept = grow("--vary=k.x=lin:0:3:7", SAVE)
    assert (kept, Path("r.old1.csv").read_text()) == (3, before)
    assert_saved(rows)
    assert_saved(old[1::2], "old1.")


@pytest.mark.parametrize("search", ["random", "anneal", "bayes", "cmaes"])
def test_a_search_gets_more_points_and_a_larger_budget(search):
    goal = [f"--search={search}", "--maximize=last[0]"]
    old, _ = grow("--vary=k.x=1..9", "--vary=k.y=1..50", *goal, "--budget=12")
    options = ["--vary=k.x=0..99", "--vary=k.y=9000000..0:-1", *goal, "--budget=30"]
    rows, kept = grow(*options)
    assert (len({row["point"] for row in rows}), kept) == (30, 12)
    assert {value_of(row) for row in old} <= {value_of(row) for row in rows}
    whole = Path("r.csv").read_text()
    inherited = json.loads(Path("r.csv.json").read_text())["inherited"]
    header, *lines = whole.splitlines(keepends=True)
    left = [line for i, line in enumerate(lines) if i % 2 or int(line.split(",")[0]) in inherited]
    Path("r.csv").write_text("".join([header, *left]))
    assert grow(*options) == (rows, len(left))
    assert "it has 30 rows" in refused(*options, FIRST, "--budget=29")


def test_a_search_grows_into_the_whole_grid():
    grow("--vary=k.x=1..20", "--budget=5", "--seed=3")
    assert "--seed is 4, and was 3" in refused("--vary=k.x=1..20", FIRST, "--budget=9", "--seed=4")
    assert grow("--vary=k.x=1..20")[1] == 5


def test_no_row_is_kept_if_more_than_the_points_differs():
    grow("--vary=k.x=1..3", SAVE)
    grown = ["--vary=k.x=0..4", FIRST, SAVE]
    assert "--set differ" in refused(*grown, "--set=k.y=1")
    assert "measures differ" in refused(*grown, "--measure=sum(last)")
    assert "--repeats is 2" in refused(*grown, "--repeats=2")
    assert "other columns" in refused(*grown, "--vary=k.y=0")
    assert "shards cannot grow" in refused(*grown, "--shard=0/2")
    assert "out/0/v.npy would keep its old one" in refused(*grown[:-1])
    assert "its point 0 is not among" in refused("--vary=k.x=2,3", FIRST, SAVE)
    assert "its point 0 is not among" in refused("--vary=k.x=4..9", FIRST, SAVE)
    record(*described(LINE | {"arguments": [packed("f", 0), packed("i", 1)]}))
    assert "the trace differs" in refused(*grown)


def test_files_join_an_axis_but_none_may_change():
    record("patchable", "buffers")
    for name, value in zip("abc", (1, 2, 3), strict=True):
        np.full(64, value, np.uint32).tofile(f"{name}.bin")
    sweep("--vary=add.bias=file:b.bin,file:c.bin", FIRST)
    options = ["--vary=add.bias=file:a.bin,file:b.bin,file:c.bin", FIRST]
    shutil.move("c.bin", "kept.bin")
    shutil.copy("a.bin", "c.bin")
    assert "c.bin has changed" in refused(*options)
    shutil.move("kept.bin", "c.bin")
    totals, rows = sweep(*options, "--resume")
    assert (totals["resumed"], rows) == (2, sweep(*options)[1])


def test_a_label_of_the_first_release_grows_after_one_resume():
    shutil.copytree(ROOT / "tests/sweep/release-0.1.0", ".", dirs_exist_ok=True)
    clreplay("merge", "-o", "r.csv", "0.csv", "1.csv")
    options = ["--measure=max(last)", "--vary=diffuse.rate=0,0.125,0.25,0.5"]
    grown = [options[0], "--vary=diffuse.rate=lin:0:0.5:5"]
    assert "earlier release" in refused(*grown)
    sweep(*options, "--resume")
    assert sweep(*grown, "--resume")[0]["resumed"] == 4


def test_a_program_that_takes_the_number_keeps_it():
    def rerun(values, **more):
        options = ["--rerun", "--resume", f"--vary=step_up.by={values}", "--env=N={point}"]
        command = program("patchable", "steps", 1)
        return clreplay("sweep", *options, "--json", "-o", "r.csv", "--", *command, **more)

    rerun("2")
    assert "{point}" in last_message(rerun("1,2", code=2))
    assert json.loads(rerun("2,1").stdout)["resumed"] == 1


def test_a_kill_at_any_rename_loses_nothing():
    grow("--vary=k.x=1,2,2.5", SAVE)
    start = files()
    options = ["--vary=k.x=0..3", FIRST, SAVE, "--executor=plain", "--resume"]
    calls = "rename,renameat,renameat2"
    for count in range(1, 14):
        for name in files().keys() - start.keys():
            Path(name).unlink()
        for name, data in start.items():
            Path(name).write_bytes(data)
        killer = ["strace", f"--trace={calls}", f"--inject={calls}:signal=KILL:when={count}"]
        done = execute(*killer, CLREPLAY, "sweep", "t.cltrace", "-o", "r.csv", *options, code=None)
        assert "killed by SIGKILL" in done.stderr
        for unfinished in Path().glob(".clreplay-*"):
            unfinished.unlink()
        totals, rows = sweep(*options)
        assert (totals["resumed"], [row["k.x"] for row in rows]) == (2, ["0", "1", "2", "3"])
        assert_saved(rows)
        with open(max(Path().glob("r.old?.csv")), newline="") as file:
            assert [row["k.x"] for row in csv.DictReader(file)] == ["1", "2", "2.5"]
        assert [np.load(path)[0] for path in Path("out").glob("old*/v.npy")] == [2500]


def test_observations_may_not_change():
    np.save("seen.npy", np.zeros(1, np.int32))
    measure = "--measure=rmse(last[0:1],file:seen.npy)"
    sweep("--vary=k.x=1,2", measure)
    assert sweep("--vary=k.x=0..2", measure, "--resume")[0]["resumed"] == 2
    np.save("seen.npy", np.ones(1, np.int32))
    assert "seen.npy has changed" in refused("--vary=k.x=0..3", measure)


def test_a_folder_of_inputs_and_its_stack_grow():
    record("patchable", "buffers")
    Path("in").mkdir()
    options = ["--vary=add.bias=glob:in/*.bin", "--stack=last=all.npy"]
    for value in (5, 7, 6, 4):
        np.full(64, value, np.uint32).tofile(f"in/{value}.bin")
        totals, rows = sweep(*options, "--resume")
        assert totals["resumed"] == len(rows) - 1
    grown = np.load("all.npy")
    assert sweep(*options)[1] == rows
    assert np.array_equal(np.load("all.npy"), grown)
    assert len({row.tobytes() for row in grown}) == 4
    shutil.copy("in/4.bin", "in/5.bin")
    shutil.copy("in/4.bin", "in/8.bin")
    assert "in/5.bin has changed" in refused(*options)
