"""Shards and their merge, by hand and through a real Slurm."""

import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.harness import ROOT, TIMEOUT, as_json, clreplay, execute, record, sweep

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


def test_a_sweep_through_slurm_gives_the_file_of_one_run(slurm):
    record("patchable", "buffers")
    sweep(*SWEEP)
    name = "100% 'odd' $(name).csv"
    page = '=$(touch pwned);`touch pwned`\n#SBATCH --hold\n<script>".html'
    options = [*SWEEP, "--maximize=sum(last)", f"--html=tmp/../{page}", "-o", name]
    jobs = as_json("sweep", "t.cltrace", *options, "--slurm=3", "--sbatch=--time=5")
    assert (jobs["points"], jobs["shards"]) == (100, 3)
    deadline = time.monotonic() + TIMEOUT
    while execute("squeue", "--noheader").stdout:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert Path(name).read_text() == Path("r.csv").read_text()
    assert "--set add.gain=50 --set add.bias=null" in Path(f"{name}.shards/merge.log").read_text()
    assert not Path("pwned").exists()
    assert "100 points" in Path(page).read_text()
    done = clreplay("sweep", "t.cltrace", *options, "--slurm=3", "--sbatch=-pnone", code=125)
    assert "invalid partition" in done.stderr
