"""Restrictions, timings, verification and searches."""

import itertools
import shlex
from pathlib import Path

import pytest

from support.changes import TILED, described, kernel, packed
from support.harness import clreplay, counted, counting, last_message, plain, record, saved, sweep

BOWL = {
    "text": kernel("v[i] = (x - 71) * (x - 71) + (y - 23) * (y - 23);", "int x, int y"),
    "arguments": [packed("i", 0)] * 2,
}
PLANE = ["--vary=k.x=0..99", "--vary=k.y=0..99", "--minimize=last[0]"]


def test_where_keeps_some_points_and_numbers_them():
    record(*described(TILED))
    options = ["--vary=k.gain=1..9", "--vary=local-size:k=2,4,8", "--set=k.tile=local:64"]
    rules = ["--where=k.gain * local_size <= k.tile // 4", "--where=gain != 2"]
    _, rows = sweep(*options, *rules, "--measure=sum(last)")
    kept = [(g, n) for g, n in itertools.product(range(1, 10), (2, 4, 8)) if g * n <= 16 and g != 2]
    assert [[int(cell) for cell in list(row.values())[:3]] for row in rows] == [
        [point, *values] for point, values in enumerate(kept)
    ]
    last = TILED | {"local": 2, "arguments": [64, None, packed("I", 8)]}
    assert int(rows[-1]["sum(last)"]) == sum(plain(*described(last)))


def test_each_point_is_warmed_up_and_repeated(driver):
    record("patchable", "stages")
    names = ["time", "time(gather)", "spread(gather)"]
    measures = [f"--measure={name}" for name in (*names, "sum(last)")]
    _, rows = sweep(
        "--vary=gather.gain=1,2",
        *measures,
        "--warmup=2",
        "--repeats=1",
        "--no-replay-check",
        env=counting(),
    )
    assert [counted()[name] for name in ("prepare", "gather", "aside")] == [2 * 3 * 3] * 3
    for gain, row in enumerate(rows, 1):
        whole, part, spread = (float(row[name]) for name in names)
        assert whole > part > spread == 0
        assert int(row["sum(last)"]) == 2016 + gain * 3 * (3 * 2016 + 3 * 64)
    sweep("--vary=gather.gain=1", "--measure=time(prep*)", "--no-replay-check", env=counting())
    assert [counted()[name] for name in ("prepare", "gather", "aside")] == [6 * 3, 0, 0]


@pytest.mark.parametrize("executor", ["plain", "batched"])
def test_verify_rejects_points_outside_the_tolerance(executor):
    record("patchable", "typedefs")
    options = ["--vary=k.gain=1.9,1.99999,2,2.00001,3", "--verify", f"--executor={executor}"]
    totals, rows = sweep(*options, "--rtol=1e-4", "--maximize=sum(last)", code=1)
    assert [row["status"] == "ok" for row in rows] == [False, True, True, True, False]
    assert rows[4]["status"] == "rejected: float 1 of read0 is 7 and was 6"
    assert totals["best"]["set"] == ["k.gain=2.00001"]
    assert sweep(*options, code=1)[0]["failed"] == 4


def test_verify_leaves_out_bytes_that_nothing_wrote():
    record("faulty", "unwritten", "dirty", "faulty", options=["--exact"])
    options = ["--vary=put.at=0,1", "--verify"]
    refused = clreplay("sweep", "t.cltrace", "-o", "r.csv", *options, code=125)
    assert "memory that nothing wrote" in last_message(refused)
    _, rows = sweep(*options, "--no-replay-check", code=1)
    assert [row["status"][:8] for row in rows] == ["ok", "rejected"]


def test_the_best_point_prints_as_flags():
    record(*described(BOWL))
    options = ["--vary=k.x=60..80", "--set=k.y=expr:x - 48", "--minimize=last[0]", "-o", "r.csv"]
    flags = shlex.split(clreplay("sweep", "t.cltrace", *options).stdout)
    assert flags == ["--set", "k.y=expr:x - 48", "--set", "k.x=71"]
    assert saved(*flags)[0] == 0


def test_a_random_search_follows_its_seed():
    record(*described(BOWL))
    first, again, other = (sweep(*PLANE, "--budget=50", f"--seed={seed}") for seed in (1, 1, 2))
    assert first[1] == again[1] != other[1]
    points = [int(row["point"]) for row in first[1]]
    assert (len(set(points)), sorted(points)) == (50, points)
    values = [(point // 100 - 71) ** 2 + (point % 100 - 23) ** 2 for point in points]
    assert [int(row["last[0]"]) for row in first[1]] == values
    assert first[0]["best"]["value"] == min(values)


@pytest.mark.parametrize("seed", range(4))
def test_annealing_finds_the_bottom_with_a_fiftieth_of_the_points(seed):
    record(*described(BOWL))
    options = [*PLANE, "--search=anneal", "--budget=200", f"--seed={seed}"]
    totals, rows = sweep(*options)
    assert (totals["best"]["set"], len(rows)) == (["k.x=71", "k.y=23"], 200)
    whole = Path("r.csv").read_text()
    Path("r.csv").write_text("".join(whole.splitlines(keepends=True)[::2]))
    assert sweep(*options, "--resume")[0]["launches"] == 100
    assert Path("r.csv").read_text() == whole


def test_options_that_do_not_fit():
    record(*described(BOWL))
    for options, message in {
        "--where=z>1": '"z" is no target that the sweep varies or sets; it has k.x',
        "--where=x>9": "leaves none of the 3 points",
        "--search=anneal": "needs --minimize or --maximize",
        "--search=best": "grid, random, anneal, bayes or cmaes",
        "--budget=0": "a whole number from 1",
        "--minimize=hash(last)": "has no order",
        "--measure=time(j)": 'no kernel "j"; it has k',
        "--shard=2/2": "with I from 0 to N-1",
        "--rerun": "needs the program",
        "--html=r.csv": "name one file",
    }.items():
        done = clreplay("sweep", "t.cltrace", "--vary=k.x=1..3", "-o", "r.csv", options, code=2)
        assert message in last_message(done), options


SHARES = ["--vary=define:WPT=1,2,3,4", "--set=global-size:tuned=expr:recorded//define:WPT"]


def verdicts(*options):
    return [row["status"].split(":")[0] for row in sweep(*options, code=1)[1]]


@pytest.mark.parametrize("how", ["reference", "zero"])
def test_verify_sees_a_missing_store_of_a_value_that_was_there(driver, how):
    record("tunable", "tuned", how)
    _, rows = sweep(*SHARES, "--verify", code=1)
    assert [row["status"] for row in rows if row["define:WPT"] != "3"] == ["ok"] * 3
    assert rows[2]["status"].startswith("rejected: float 63 of read")
    assert "marks a missing store" in rows[2]["status"]


def test_verify_sees_a_missing_store_behind_a_value_within_the_tolerance():
    record("tunable", "tuned", "near reference")
    assert verdicts(*SHARES, "--verify", "--rtol=1e-4") == ["ok", "ok", "rejected", "ok"]


def test_verify_sees_a_missing_store_to_an_image():
    plain("tunable", "tuned_image")
    record("tunable", "tuned_image")
    assert verdicts("--vary=draw.rows=3,4,5", "--verify") == ["rejected", "ok", "ok"]


@pytest.mark.parametrize("how", ["accumulates", "in place"])
def test_verify_passes_kernels_that_read_what_they_write(how):
    record("tunable", "tuned", how)
    _, rows = sweep("--vary=define:WPT=1,2,4", SHARES[1], "--verify", "--measure=sum(last)")
    assert [float(row["sum(last)"]) for row in rows] == [sum(plain("tunable", "tuned", how))] * 3


def test_verify_goes_on_if_other_contents_crash_a_kernel():
    record("tunable", "fragile")
    totals, rows = sweep("--vary=k.n=4,5,6", "--verify", code=1)
    assert [row["status"][:8] for row in rows] == ["ok", "ok", "rejected"]
    assert "k.far cannot be given other contents" in totals["messages"]


@pytest.mark.parametrize("outputs", ["bytes", "hash"])
def test_a_goal_that_is_a_time_is_verified(outputs):
    record("tunable", "tuned", "reference", options=["--outputs", outputs])
    for goal in (["--minimize=time"], ["--maximize=spread(tuned)", "--ulp=2"]):
        assert verdicts(*SHARES, *goal) == ["ok", "ok", "rejected", "ok"]
    assert sweep(*SHARES, "--minimize=time", "--no-verify", "--open-loop")[0]["failed"] == 0


def test_expressions_have_the_truth_and_the_integers_of_c():
    record("tunable", "two_arguments")
    for rule, kept in {"a % 2 && a > 0": [1, 3], "not a": [0], "!(a & 1) || 0": [-2, 0, 2]}.items():
        _, rows = sweep("--vary=k.a=-2..3", f"--where={rule}")
        assert [int(row["k.a"]) for row in rows] == kept
    for formula, value in {"recorded%1000": 485, "recorded+1": 0x9E3779B97F4A7C16}.items():
        assert saved(f"--set=k.seed=expr:{formula}")[2:] == [value % 2**32, value >> 32]
    for formula, cause in {"recorded*2": "out of range", "recorded/3000": "would round"}.items():
        done = clreplay("run", "t.cltrace", f"--set=k.seed=expr:{formula}", code=2)
        assert cause in last_message(done)


def test_a_point_stops_if_the_host_may_act_on_a_change_within_the_tolerance():
    record("tunable", "tuned", "near reference")
    options = ["--vary=text:1.000001f=1.000001f,1.000002f", "--verify", "--rtol=1e-4"]
    assert verdicts(*options) == ["ok", "stopped"]
    assert sweep(*options, "--measure=time")[0]["failed"] == 0
    assert sweep(*options, "--open-loop")[0]["failed"] == 0
