"""Shards and their merge, by hand and through a real Slurm."""

import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.harness import ROOT, TIMEOUT, as_json, clreplay, execute, program, record, sweep

SWEEP = ["--vary=add.gain=1..50", "--vary=add.bias=null,zeros:256", "--measure=sum(last)"]


def shard(index, count, *options, name=None):
    name = name or f"{index}.csv"
    clreplay("sweep", "t.cltrace", *options, f"--shard={index}/{count}", "-o", name)
    return name


@pytest.mark.parametrize("more", [[], ["--where=gain % 3 > 0"], ["--budget=17"], ["--budget=2"]])
def test_merged_shards_are_the_whole_sweep(more):
    record("patchable", "buffers")
    totals, _ = sweep(*SWEEP, *more)
    shards = [shard(index, 3, *SWEEP, *more) for index in (2, 0, 1)]
    assert as_json("merge", "-o", "merged.csv", *shards)["points"] == totals["points"]
    assert Path("merged.csv").read_text() == Path("r.csv").read_text()


def test_missing_doubled_and_foreign_points_are_named():
    record("patchable", "buffers")
    first, second, third, last = (shard(index, 4, *SWEEP) for index in range(4))
    patched = shard(3, 4, *SWEEP, "--set=add.tile=local:64", name="patched.csv")
    other = shard(3, 4, *SWEEP[:2], name="other.csv")
    Path("merged.csv").write_text("old")
    for shards, message in [
        ([first, third], "missing points: 25-49, 75-99"),
        ([first, second, second, third, last], "doubled points: 25-49"),
        ([first, second, third, patched], "foreign points: 75-99, in patched.csv"),
        ([first, second, third, other], "other.csv: its points are foreign"),
        ([first, "t.cltrace"], "t.cltrace holds NUL bytes"),
    ]:
        assert message in clreplay("merge", "-o", "merged.csv", *shards, code=2).stderr
    Path(last).write_text(Path(last).read_text()[:-3])
    done = clreplay("merge", "-o", "merged.csv", first, second, third, last, code=2)
    assert "missing points: 99;" in done.stderr
    assert Path("merged.csv").read_text() == "old"


@pytest.fixture
def slurm(monkeypatch):
    """A socket's path must be short."""
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        subprocess.Popen([ROOT / "scripts/slurm-node", folder], stdout=subprocess.PIPE) as node,
    ):
        try:
            assert node.stdout.readline() == b"ready\n"
            monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
            yield
        finally:
            node.terminate()


@pytest.mark.parametrize(
    ("given", "array", "common"),
    [
        (["--array=5-9%2", "--dependency=afterok:7", "--time=5"], "0-2%2", ["--time=5"]),
        (["-a", "0-99", "-d", "afterok:7", "-A", "lab"], "0-2", ["-A", "lab"]),
        (["-Ha%1", "--dep", "afterok:7", "--deadline=now"], "0-2%1", ["-H", "--deadline=now"]),
        (["--arr 1", "-dafterok:7", "-pdata"], "0-2", ["-pdata"]),
    ],
)
def test_the_users_array_and_dependency_replace_no_own_option(given, array, common, monkeypatch):
    stand_in = Path("sbatch")
    stand_in.write_text('#!/bin/sh\necho "$@" $SBATCH_ARRAY_INX >>submitted\necho 41\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
    monkeypatch.setenv("SBATCH_ARRAY_INX", "1-2")
    options = ["--rerun", "--vary=n=1..9", "--slurm=3", *(f"--sbatch={word}" for word in given)]
    clreplay("sweep", *options, "-o", "r.csv", "--", "echo", "{n}")
    shards, merge = (line.split()[4:-1] for line in Path("submitted").read_text().splitlines())
    assert shards == ["--array", array, "--dependency", "afterok:7", *common]
    assert merge == ["--dependency", "afterany:41", *common]


def test_a_sweep_through_slurm_gives_the_file_of_one_run(slurm):
    record("patchable", "buffers")
    sweep(*SWEEP)
    name = "100% 'odd' $(name).csv"
    page = '=$(touch pwned);`touch pwned`\n#SBATCH --hold\n<script>".html'
    options = [*SWEEP, "--maximize=sum(last)", f"--html=tmp/../{page}", "-o", name]
    jobs = as_json("sweep", "t.cltrace", *options, "--slurm=3", "--sbatch=--time=5")
    assert (jobs["points"], jobs["shards"]) == (100, 3)
    live = ["--rerun", "--vary=g=1..4", "--env=FLAGS_gain={g}", "--jobs=2", "--measure=last[0]"]
    live += ["--sbatch=-a0%1", f"--sbatch=--dependency=afterany:{jobs['merge_job']}"]
    clreplay("sweep", *live, "--slurm=2", "-o", "live.csv", "--", *program("flags", "steps=1"))
    deadline = time.monotonic() + TIMEOUT
    while execute("squeue", "--noheader").stdout:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert Path(name).read_text() == Path("r.csv").read_text()
    assert "--set add.gain=50 --set add.bias=null" in Path(f"{name}.shards/merge.log").read_text()
    assert not Path("pwned").exists()
    assert Path("live.csv").read_text().split()[1:] == [f"{n},{n + 1},{n + 2},ok" for n in range(4)]
    assert "100 points" in Path(page).read_text()
    done = clreplay("sweep", "t.cltrace", *options, "--slurm=3", "--sbatch=-pnone", code=125)
    assert "invalid partition" in done.stderr
