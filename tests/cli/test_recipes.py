"""Runs the commands of docs/recipes.md, and checks their files against NumPy."""

import csv
import os
import re
from pathlib import Path

import numpy as np

from support.harness import BUILD, ROOT, execute


def model(group=16, gain=1, high=50, scale=1, tap=lambda j: j % 80):
    i = np.arange(256)
    j = group - 1 - i % group
    delta = (np.sqrt(1 / 8) * np.exp(-tap(j) / 80)).astype(np.float32) * np.float32(scale)
    return np.clip(np.float32(gain) * ((i - i % group + j).astype(np.float32) * delta), 0, high)


def column(path):
    with open(path, newline="") as file:
        return [float(row["last[0]"]) for row in csv.DictReader(file)]


def test_the_recipes(driver):
    Path("traces").symlink_to(ROOT / "traces")
    path = f"{BUILD / 'bin'}:{BUILD / 'examples'}:{os.environ['PATH']}"
    page = (ROOT / "docs/recipes.md").read_text()
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$`].*\n)+)", page, re.MULTILINE):
        code = 1 if command.startswith("clreplay check") else 0
        done = execute("sh", "-c", command, code=code, env=os.environ | {"PATH": path})
        for line in shown.splitlines():
            assert line in done.stdout + done.stderr
    assert np.array_equal(np.load("doubled.npy"), model(scale=2))
    assert np.array_equal(np.load("raw.npy"), model(high=np.inf))
    assert np.array_equal(np.load("quiet.npy"), model(gain=0.5, high=10))
    assert np.array_equal(np.load("ported.npy"), model())
    assert column("groups.csv") == [model(group)[0] for group in (8, 32, 64)]
    assert column("taps.csv") == [model(tap=tap)[0] for tap in (lambda j: 0 * j, lambda j: j // 2)]
