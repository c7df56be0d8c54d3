"""Seeded programs that mix all kinds of memory replay to their own model's result."""

import json
import os
import random

import pytest

from support.harness import DRIVERS, read_words, record, run

SEEDS = range(int(os.environ.get("CLREPLAY_TEST_SEEDS", "2")))


@pytest.mark.parametrize("seed", SEEDS)
def test_whole(driver, seed):
    expected = json.loads(record("mixtures", "mix", seed).stdout)
    result = run("--device", DRIVERS[seed % len(DRIVERS)], "--save", "last=out.bin")
    assert (result["status"], result["unrecorded"]) == ("match", [])
    assert result["outputs_checked"] > 10
    assert read_words("out.bin") == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_window(driver, seed):
    first = random.Random(seed).randrange(20)
    only = ["--kernel=add"] * (seed % 2)
    record("mixtures", "mix", seed, options=[f"--launches={first}-{first + 8}", *only])
    result = run()
    assert (result["status"], result["unrecorded"], result["launches"]) == ("match", [], 9)
    assert result["outputs_checked"] > 0
