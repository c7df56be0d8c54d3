"""Runs the commands that the manual shows, page by page."""

import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.harness import BUILD, POCL, ROOT, clreplay, driver_named, execute, program

COMMAND = re.compile(r"^    ((?:clreplay|make) (?:.*\\\n)*.*)", re.MULTILINE)
PAGES = [
    path
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if COMMAND.search(path.read_text())
]
# These need a cluster or a killed recording, which test_shards.py and test_processes.py have.
ELSEWHERE = ("--slurm", "recover")
# The trace has a kernel that the new driver gets wrong.
FAILING = {"clreplay compare": 1, "make": 2}


def set_the_scene():
    for name in ("app", "solver"):
        Path(name).write_text(f"#!/bin/sh\nexec {shlex.join(map(str, program('manual', name)))}")
        Path(name).chmod(0o755)
    for folder in ("old/vendors", "both", "traces"):
        Path(folder).mkdir(parents=True)
    shutil.copy(POCL, "old/vendors")
    shutil.copytree(driver_named("7"), "new/vendors")
    shutil.copy(POCL, "both/1.icd")
    shutil.copy(next(Path(driver_named("intel")).glob("*.icd")), "both/2.icd")
    np.save("w.npy", np.ones(4, "f4"))
    np.save("delta.npy", np.ones(4, "f4"))
    clreplay("record", "-o", "app.cltrace", "--", "./app")
    shutil.copy("app.cltrace", "traces")


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.stem)
def test_the_commands_of(page, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("PATH", f"{BUILD / 'bin'}:{os.environ['PATH']}")
    set_the_scene()
    if page.stem == "tuning":
        clreplay("record", "-o", "clblast.cltrace", "--", *program("manual", "clblast"))
    for command in COMMAND.findall(page.read_text()):
        if any(word in command for word in ELSEWHERE):
            continue
        drivers = "both" if "--device" in command else "new/vendors" if "make" in command else POCL
        code = next((code for start, code in FAILING.items() if command.startswith(start)), 0)
        env = os.environ | {"OCL_ICD_VENDORS": str(Path(drivers).resolve())}
        # Which tiles --verify rejects depends on what CLBlast picks for this processor.
        tunes = "--verify" in command
        done = execute(
            "sh", "-c", command.replace("H100", "intel"), code=None if tunes else code, env=env
        )
        if tunes:
            assert "--set define:WGD=" in done.stdout, done.stderr
            assert done.returncode == ("rejected" in Path("tune.csv").read_text()), done.stderr
