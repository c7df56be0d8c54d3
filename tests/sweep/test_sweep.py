"""Rows, measures and faults, and the work that a sweep saves."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import chains
from support.harness import (
    clreplay,
    counted,
    counting,
    execute,
    last_message,
    plain,
    record,
    sweep,
)

SUM = ["--measure", "sum(last)"]


def sums(rows):
    return [int(row["sum(last)"]) for row in rows]


@pytest.mark.parametrize("seed", range(8))
def test_random_chains_equal_their_model(driver, seed):
    record("chains", seed)
    values = range(seed, seed + 5)
    expected = [chains.model(seed, p) for p in values]
    measured = sorted({0, len(expected[0]) // 2, len(expected[0]) - 1})
    names = [name for n in measured for name in (f"sum(read{n}:uint)", f"read{n}:uint[0]")]
    wanted = [[x for n in measured for x in (sum(reads[n]), reads[n][0])] for reads in expected]
    for executor in ("plain", "batched"):
        options = [
            f"--vary=vary.p={values[0]}..{values[-1]}",
            "--open-loop",
            "--executor",
            executor,
        ]
        totals, rows = sweep(*options, *(f"--measure={name}" for name in names), env=counting())
        assert [[int(row[name]) for name in names] for row in rows] == wanted
        assert (totals["executor"], counted()["redundant"]) == (executor, 0)
    # Two spellings of one size give two plans, with work in common.
    sizes = f"--vary=local-size:{'sneak' if seed % 2 else 'vary'}=1,0x1"
    _, rows = sweep(sizes, *options[:2], "--executor=plain", *(f"--measure={n}" for n in names))
    assert [[int(row[name]) for name in names] for row in rows] == 2 * wanted


def test_each_piece_of_work_runs_as_rarely_as_it_can(driver):
    record("patchable", "stages")
    options = ["--executor=plain", "--no-replay-check"]
    totals, rows = sweep("--vary", "gather.gain=1..100", *SUM, *options, env=counting())
    assert sums(rows) == [2016 + gain * 3 * (3 * 2016 + 3 * 64) for gain in range(1, 101)]
    calls = counted()
    assert [calls[name] for name in ("build", "upload", "prepare", "aside")] == [1, 3, 3, 0]
    assert (calls["gather"], totals["launches"]) == (300, 303)
    assert (calls["set"], calls["redundant"]) == (totals["set_arg_calls"], 0)
    log = Path("calls.log").read_text().split()
    assert log[log.index("gather") :].index("wait") > 100, "points must queue without waits"


def test_the_result_file():
    record("patchable", "steps", 1, 1)
    sweep(
        "--vary",
        "step_up@0.by= 1, 10..30:10",
        "--vary",
        "step_up@1.by=2..1:-1",
        "--measure",
        "last[1]",
    )
    pairs = itertools.product([1, 10, 20, 30], [2, 1])
    assert Path("r.csv").read_text().splitlines() == [
        "point,step_up@0.by,step_up@1.by,last[1],status",
        *(f"{n},{a},{b},{(2 + a) * 2 + b},ok" for n, (a, b) in enumerate(pairs)),
    ]


def test_every_measure_against_numpy(driver):
    def floats(*arguments):
        return np.array(plain("patchable", "typedefs", *arguments), np.uint32).view(np.float32)

    record("patchable", "typedefs")
    names = [f"{name}(last)" for name in ("sum", "min", "max", "mean", "l2", "maxerr")] + [
        "last[7]"
    ]
    _, rows = sweep("--vary", "k.gain=lin:-0.3:0.6:4", *(f"--measure={name}" for name in names))
    assert [row["k.gain"] for row in rows] == ["-0.3", "0", "0.3", "0.6"]
    recorded = floats().astype(float)
    for row in rows:
        v = floats(row["k.gain"]).astype(float)
        exact = [v.sum(), v.min(), v.max(), v.mean(), pytest.approx(np.linalg.norm(v), rel=1e-15)]
        assert [float(row[name]) for name in names] == [*exact, abs(v - recorded).max(), v[7]]


def test_the_default_measure_is_xxh3_and_vectors_are_quoted():
    record("patchable", "typedefs")
    _, rows = sweep("--vary", "k.p=(0,1),(0,2),(5,1),(0,9)", "--executor", "batched")
    assert [row["k.p"] for row in rows] == ["(0,1)", "(0,2)", "(5,1)", "(0,9)"]
    np.array(plain("patchable", "typedefs", 2, 9), np.uint32).tofile("nine")
    assert rows[3]["hash(last)"] in execute("xxhsum", "-H3", "nine").stdout
    assert rows[0]["hash(last)"] == rows[2]["hash(last)"] != rows[1]["hash(last)"]


def test_buffers_as_the_fastest_axis():
    record("patchable", "buffers")
    np.arange(50, 114, dtype=np.uint32).tofile("fifty")
    varies = ["--vary", "add.gain=3..4", "--vary", "add.bias=null,file:fifty,zeros:256"]
    _, rows = sweep(*varies, *SUM, env=counting())
    points = itertools.product([3, 4], ["null", 50, "zeros"])
    assert sums(rows) == [
        sum(plain("patchable", "buffers", bias, 0, gain)) for gain, bias in points
    ]
    assert (counted()["build"], counted()["redundant"]) == (1, 0)


@pytest.mark.parametrize("executor", ["plain", "batched"])
def test_images_are_reset_between_points(driver, executor):
    record("api", "images")
    measures = ("--measure=sum(last:uint)", "--measure=sum(read0:uint)")
    _, rows = sweep("--vary=slide.shift=-2..2", *measures, f"--executor={executor}")
    for shift, row in zip(range(-2, 3), rows, strict=True):
        got = [int(row["sum(read0:uint)"]), int(row["sum(last:uint)"])]
        assert got == [sum(output) for output in plain("api", "images", shift)]


@pytest.mark.parametrize("executor", ["auto", "plain"])
def test_a_crashed_or_hung_point_costs_only_itself(executor):
    record("patchable", "faults")
    sweep("--vary", "risky.mode=1..9", "--executor", executor)
    totals, rows = sweep(
        "--vary=risky.mode=8..21", *SUM, "--timeout=3", "--executor", executor, code=1
    )
    failed = {int(row["risky.mode"]): row["status"] for row in rows if row["status"] != "ok"}
    assert (totals["points"], totals["failed"], sorted(failed)) == (14, 2, [13, 17])
    assert failed[13].startswith("crashed")
    assert failed[17].startswith("hung")
    assert all("kernel risky" in status for status in failed.values())
    good = [mode for mode in range(8, 22) if mode not in failed]
    assert sums(row for row in rows if row["status"] == "ok") == [2016 + 64 * (6 + m) for m in good]


def test_a_point_that_the_device_cannot_run(driver):
    record("patchable", "buffers")
    _, rows = sweep("--vary", "add.tile=local:32,local:1000000000,local:64..96:32", *SUM, code=1)
    assert [row["sum(last)"] for row in rows].count(str(sum(plain("patchable", "buffers")))) == 3
    assert "local memory" in rows[1]["status"]


def test_mistakes_leave_the_old_results():
    record("patchable", "steps", 1)
    Path("r.csv").write_text("old")
    for options, message in {
        "--vary=step_up.by=1,2,-3": "out of range for uint",
        "--vary=step_up.by=4294967290..4294967296": "out of range for uint",
        "--vary=step_up.by=lin:0:1:3": "no value for uint",
        "--vary=step_up.bx=1": "no argument",
        "--vary=step_up.by=1 --vary=step_up.by=2": "varied twice",
        "--vary=step_up.by=1..99999 --vary=step_up@0.by=1..99999": "at most 1000000000 points",
        "--vary=step_up.by=1 --measure=median(last)": "measures hash(OUT)",
        "--vary=step_up.by=1 --measure=last[64]": "elements 0 to 63",
        "--vary=step_up.by=1 --executor=fast": "auto, plain or batched",
        "--vary=step_up.by=1..9999 -o /dev/full": "No space left on device",
        "--vary=step_up.by=1 -o t.cltrace": "would replace the input",
        "--measure=sum(last)": "--vary TARGET=VALUES is missing",
    }.items():
        done = clreplay("sweep", "t.cltrace", "-o", "r.csv", *options.split(), code=2)
        assert message in last_message(done), options
    assert Path("r.csv").read_text() == "old"
