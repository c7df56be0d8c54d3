"""Holds each row of a sweep against a real run at that value: equal, failed or stopped.

CLREPLAY_TEST_ROUNDS multiplies the number of seeds.
"""

import collections
import csv
import os
from pathlib import Path

import pytest

from support.harness import clreplay, plain, record

SEEDS = range(4 * int(os.environ.get("CLREPLAY_TEST_ROUNDS", "1")))
MEASURES = ["sum(last)", "max(last)", "last[0]", "last[36]"]
STOP = "--open-loop"


def measures_of(words):
    return [sum(words), max(words), words[0], words[36]]


def sweep(count, *options):
    """The rows, or None after the stop for host feedback."""
    values = f"*.p=0..{count - 1}"
    Path("r.csv").unlink(missing_ok=True)
    measures = (f"--measure={measure}" for measure in MEASURES)
    done = clreplay(
        "sweep", "t.cltrace", "--vary", values, *measures, "-o", "r.csv", *options, code=None
    )
    if done.returncode == 2 and STOP in done.stderr:
        return None
    assert done.returncode in (0, 1), done.stderr
    with open("r.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert done.returncode == any(row["status"] != "ok" for row in rows), done.stderr
    return rows


def outcomes(traits, *options):
    """Counts the rows that are equal, failed and stopped. Any other fails the test."""
    tally = collections.Counter()
    for seed in SEEDS:
        truths = plain("random_programs", "truth", seed, traits)
        record("random_programs", "play", seed, traits)
        for executor in ("plain", "batched"):
            rows = sweep(len(truths), "--executor", executor, *options)
            if rows is None:
                tally["stopped"] += len(truths)
                continue
            for row, truth in zip(rows, truths, strict=True):
                where = f"seed {seed}, {executor}: {row}"
                if row["status"] == "ok":
                    got = [int(row[measure]) for measure in MEASURES]
                    assert got == measures_of(truth["last"]), where
                else:
                    assert truth["strayed"], where
                    assert "out of bounds" in row["status"], where
                tally["equal" if row["status"] == "ok" else "failed"] += 1
    print(traits, dict(tally))
    return tally


@pytest.mark.usefixtures("driver")
def test_a_stray_store_fails_its_own_point_and_changes_no_other():
    assert outcomes("strays").keys() == {"equal", "failed"}


@pytest.mark.usefixtures("driver")
def test_images_linked_programs_and_launches_that_loop_give_no_wrong_row():
    assert outcomes("obstacles,strays").keys() == {"equal", "failed"}


def test_a_host_that_reacts_gives_no_wrong_row():
    assert outcomes("reacts")["stopped"]


def test_a_host_that_only_looks_gives_true_rows_under_open_loop():
    assert outcomes("looks,strays", STOP).keys() == {"equal", "failed"}


def test_all_of_it_together_gives_no_wrong_row():
    assert outcomes("looks,strays,reacts").total()
