"""Runs the recipes of the manual, and checks their results against NumPy."""

import csv
import json
import os
import re
import shlex
from pathlib import Path

import numpy as np

from support.harness import BUILD, POCL, ROOT, execute, program, record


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
            # The device and the size of a trace depend on the driver.
            text = re.sub(r"^\.\.\.$|(?<=^clreplay: on ).*|[\d.]+ kB$", "", line)
            assert text in done.stdout + done.stderr
    assert np.array_equal(np.load("doubled.npy"), model(scale=2))
    assert np.array_equal(np.load("raw.npy"), model(high=np.inf))
    assert np.array_equal(np.load("quiet.npy"), model(gain=0.5, high=10))
    assert np.array_equal(np.load("ported.npy"), model())
    assert column("groups.csv") == [model(group)[0] for group in (8, 32, 64)]
    assert column("taps.csv") == [model(tap=tap)[0] for tap in (lambda j: 0 * j, lambda j: j // 2)]


def test_the_tuning_recipe_serves_for_another_size(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("PATH", f"{BUILD / 'bin'}:{os.environ['PATH']}")
    page = (ROOT / "docs/tuning.md").read_text()
    command = re.findall(r"^    (clreplay sweep (?:.*\\\n)*.*)", page, re.MULTILINE)[0]
    execute("clreplay", "record", "-o", "clblast.cltrace", "--", *program("product", 128, 128))
    # Each point costs a build, and test_manual.py runs them all.
    one_point = "--where 'WGD == 32 && MDIMCD == 8 && NDIMCD == 8'"
    flags = shlex.split(execute("sh", "-c", f"{command} {one_point}").stdout)
    rows, columns = 200, 136
    product = json.loads(record("product", rows, columns, options=flags).stdout)
    left = (np.arange(rows * 128) % 7).reshape(rows, 128)
    right = (np.arange(128 * columns) % 7).reshape(128, columns)
    assert product == (left @ right).ravel().tolist()
