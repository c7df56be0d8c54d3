"""The rows of two sweeps are never mixed, and a row of unlike devices says which it ran on."""

import csv
import os
import shutil
from pathlib import Path

import pytest

from support.harness import (
    BUILD,
    POCL,
    ROOT,
    as_json,
    clreplay,
    driver_named,
    execute,
    last_message,
    program,
    record,
    sweep,
)

OWN = ["--vary=step_up.by=1..6", "--measure=sum(last)"]
SUMS = [str(4032 + 64 * by) for by in range(1, 7)]
SOURCE = """#include HEADER
kernel void step_up(global uint *v, uint by) { v[get_global_id(0)] = v[get_global_id(0)] * N + by; }
"""


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def keep_rows(path, count):
    Path(path).write_text("".join(Path(path).read_text().splitlines(True)[: 1 + count]))


def refused_resume(*options, trace=("t.cltrace",), **more):
    before = Path("r.csv").read_bytes()
    done = clreplay("sweep", *trace, "-o", "r.csv", "--resume", *options, code=2, **more)
    assert Path("r.csv").read_bytes() == before
    return last_message(done)


def shard(index, *options):
    clreplay("sweep", "t.cltrace", *OWN, *options, f"--shard={index}/2", "-o", f"{index}.csv")


def refused_merge(*options):
    done = clreplay("merge", "-o", "all.csv", "0.csv", "1.csv", *options, code=2)
    assert not Path("all.csv").exists()
    return done.stderr


def title(driver):
    [device] = as_json("devices", "--device", driver)["devices"]
    return f"{device['name']} ({device['platform']} {device['driver']})"


@pytest.fixture(autouse=True)
def trace(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("patchable", "steps", 1)


def test_resume_names_the_setting_that_changed():
    sweep(*OWN)
    keep_rows("r.csv", 2)
    assert "--repeats is 3, and was 5" in refused_resume(*OWN, "--repeats=3")
    assert "--warmup is 0, and was 1" in refused_resume(*OWN, "--warmup=0")
    assert "--ulp is 2, and was not given" in refused_resume(*OWN, "--verify", "--ulp=2")
    totals, rows = sweep(*OWN, "--resume", "--repeats=5", "--device=pocl", "--device=0:0")
    assert (totals["resumed"], [row["sum(last)"] for row in rows]) == (2, SUMS)
    assert "device" not in rows[0]


def test_resume_refuses_another_device():
    other = driver_named("7")
    sweep(*OWN)
    keep_rows("r.csv", 2)
    change = f"the device is {title(other)}, and was {title(POCL)}"
    assert change in refused_resume(*OWN, f"--device={other}")
    assert change in refused_resume(*OWN, env=os.environ | {"OCL_ICD_VENDORS": other})


def test_a_rerun_is_resumed_only_on_its_device():
    options = ["--rerun", "--vary=step_up.by=1,2", "--", *program("patchable", "steps", 1)]
    clreplay("sweep", "-o", "r.csv", *options)
    whole = Path("r.csv").read_text()
    keep_rows("r.csv", 1)
    env = os.environ | {"OCL_ICD_VENDORS": driver_named("7")}
    done = clreplay("sweep", "-o", "r.csv", "--resume", *options, env=env, code=2)
    assert f"and was {title(POCL)}" in done.stderr
    clreplay("sweep", "-o", "r.csv", "--resume", *options)
    assert Path("r.csv").read_text() == whole


@pytest.mark.parametrize("by_macro", [False, True])
def test_resume_refuses_a_changed_header(by_macro):
    Path("src/inc").mkdir(parents=True)
    Path("src/k.cl").write_text(SOURCE if by_macro else SOURCE.replace("HEADER", '"inc/outer.h"'))
    Path("src/inc/outer.h").write_text('#include "../n.h"\n')
    Path("src/n.h").write_text("#define N 2\n")
    options = [*OWN, "--set=source:0=file:src/k.cl", *['-DHEADER="n.h"'] * by_macro]
    assert [row["sum(last)"] for row in sweep(*options)[1]] == SUMS
    keep_rows("r.csv", 2)
    Path("src/n.h").write_text("#define N 3\n")
    assert "a header of a source: file has changed" in refused_resume(*options)


def test_rows_without_their_label_are_not_taken():
    sweep(*OWN)
    keep_rows("r.csv", 2)
    Path("r.csv.json").unlink()
    assert "r.csv.json is missing" in refused_resume(*OWN, "--set=global-size:step_up=32")
    shard(0)
    shard(1, "--set=global-size:step_up=32")
    Path("1.csv.json").unlink()
    assert "1.csv.json is missing" in refused_merge()


def test_merge_refuses_shards_with_other_settings():
    shard(0)
    shard(1, "--repeats=3")
    assert "--repeats is 3, and was 5" in refused_merge()


def test_merge_ranks_only_verified_rows_by_time():
    shard(0, "--measure=time")
    shard(1, "--measure=time")
    assert "0.csv were not verified" in refused_merge("--minimize=time")
    assert as_json("merge", "-o", "all.csv", "0.csv", "1.csv", "--minimize=time", "--no-verify")[
        "best"
    ]


def test_rows_that_a_spreadsheet_has_changed():
    shard(0)
    shard(1)
    text = Path("1.csv").read_text()
    Path("1.csv").write_text(text.replace(SUMS[-1], '"4,416"'))
    assert 'point 5 has "4,416" for sum(last)' in refused_merge()
    Path("1.csv").write_text(text.replace("ok", "OK"))
    result = as_json("merge", "-o", "all.csv", "0.csv", "1.csv", "--maximize=sum(last)")
    assert (result["failed"], result["best"]["point"]) == (0, 5)


def test_rows_of_unlike_devices_say_which():
    other = driver_named("7")
    options = [
        *OWN,
        f"--device={POCL}",
        f"--device={other}",
        "--maximize=sum(last)",
        "--html=r.html",
    ]
    for resumed in (0, 2):
        totals, rows = sweep(*options, "--resume")
        assert list(rows[0]) == ["point", "step_up.by", "sum(last)", "device", "status"]
        assert [row["sum(last)"] for row in rows] == SUMS
        assert {row["device"] for row in rows} <= {title(POCL), title(other)}
        assert (totals["resumed"], totals["best"]["flags"]) == (resumed, "--set step_up.by=6")
        assert "<th>device</th>" in Path("r.html").read_text()
        keep_rows("r.csv", 2)
    shutil.copy("r.csv", "p.csv")
    assert [row["sum(last)"] for row in sweep("--points=p.csv", OWN[1])[1]] == SUMS[:2]


def test_merged_shards_of_unlike_devices_say_which():
    other = driver_named("7")
    shard(0)
    shard(1, f"--device={other}")
    clreplay("merge", "-o", "all.csv", "1.csv", "0.csv")
    assert [row["device"] for row in rows_of("all.csv")] == [title(POCL)] * 3 + [title(other)] * 3
    shard(1, f"--device={other}", f"--device={POCL}")
    clreplay("merge", "-o", "all.csv", "0.csv", "1.csv")
    assert [row["device"] for row in rows_of("all.csv")[:3]] == [title(POCL)] * 3
    assert rows_of("all.csv")[3:] == rows_of("1.csv")


def test_the_files_of_the_first_release_resume_and_merge():
    """That release wrote the folder's files, with the options below. They must stay as they are."""
    shutil.copytree(ROOT / "tests/sweep/release-0.1.0", ".", dirs_exist_ok=True)
    rates = ["0", "0.125", "0.25", "0.5"]
    options = [f"--vary=diffuse.rate={','.join(rates)}", "--measure=max(last)", "--shard=1/2"]
    clreplay("merge", "-o", "before.csv", "0.csv", "1.csv")
    keep_rows("1.csv", 1)
    assert as_json("sweep", "t.cltrace", *options, "--resume", "-o", "1.csv")["resumed"] == 1
    clreplay("merge", "-o", "after.csv", "0.csv", "1.csv")
    assert Path("after.csv").read_text() == Path("before.csv").read_text()
    assert [float(row["max(last)"]) for row in rows_of("after.csv")] == [
        pytest.approx(float(execute(BUILD / "examples/heat", rate).stdout.split()[-1]))
        for rate in rates
    ]
