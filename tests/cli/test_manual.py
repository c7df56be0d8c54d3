"""Runs the commands that the manual shows, page by page."""

import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.harness import BUILD, POCL, ROOT, clreplay, driver_named, execute, program
from support.scenarios import environment, record

# A command after a prompt has its output below it. Others are run for their exit status.
CONTINUED = r"(?:.*\\\n)*.*"
EXAMPLE = re.compile(
    rf"^    \$ (?P<prompted>{CONTINUED})\n(?P<output>(?:\n*    (?!\$ ).*\n)*)"
    rf"|^    (?P<bare>(?:clreplay|make) {CONTINUED})",
    re.MULTILINE,
)
PAGES = [
    path
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if EXAMPLE.search(path.read_text())
]
# What differs between machines: figures with their units, and a line from a device's name on.
FIGURE = r"-?\d[\da-f.,+-]*(?: (?:bytes|[kMG]i?B|[mun]?s)\b)?"
DEVICE = r"(?:pthread-|cpu-|Intel\(R\) Xeon|AMD EPYC).*"
# Whether batches gain depends on the machine's speed and load.
NO_GAIN = re.compile(r"clreplay: not batched: it (?:would|does) not gain.*\n(.*)\(plain executor")
# These need the checkout, a cluster (see test_shards.py) or a killed recording (test_processes.py).
ELSEWHERE = ("--slurm", "recover", "scripts/", "bench/")
# The trace has a kernel that the new driver gets wrong.
FAILING = {"clreplay compare": 1, "make": 2}
# These traces are of a scenario in tests/programs/calls, on a driver that gets it right.
SCENARIOS = {
    "groups.cltrace": ("sub_group_count", "intel"),
    "show.cltrace": ("printed_vectors", "pocl7"),
}


def make_what_the_manual_speaks_of():
    for name in ("app", "solver"):
        Path(name).write_text(f"#!/bin/sh\nexec {shlex.join(map(str, program('manual', name)))}")
        Path(name).chmod(0o755)
    for name in ("heat", "mirror", "pond"):
        Path(name).symlink_to(BUILD / "examples" / name)
    for folder in ("old/vendors", "both", "traces"):
        Path(folder).mkdir(parents=True)
    shutil.copy(POCL, "old/vendors")
    shutil.copytree(driver_named("7"), "new/vendors")
    shutil.copytree(driver_named("intel"), "intel/vendors")
    shutil.copy(POCL, "both/1.icd")
    shutil.copy(next(Path(driver_named("intel")).glob("*.icd")), "both/2.icd")
    shutil.copy(ROOT / "traces/nvidia-null.cltrace", ".")
    np.save("w.npy", np.ones(4, "f4"))
    np.save("delta.npy", np.ones(4, "f4"))
    clreplay("record", "-o", "heat.cltrace", "--", "./heat")
    clreplay("record", "-o", "app.cltrace", "--", "./app")
    shutil.copy("app.cltrace", "traces")


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def pattern_of(line):
    """A line of three dots stands for any lines."""
    if line == "...":
        return r"(?:.*\n)*?"
    start, *device = re.split(DEVICE, line)
    figures = FIGURE.join(map(re.escape, re.split(FIGURE, start)))
    return figures + (".*" if device else "") + r"\n"


def shell(command, **options):
    drivers = "both" if "--device" in command else "new/vendors" if "make" in command else POCL
    env = os.environ | {"OCL_ICD_VENDORS": str(Path(drivers).resolve())}
    return execute("sh", "-c", command.replace("H100", "intel"), env=env, timeout=600, **options)


def check_output(command, shown):
    printed = shell(f"exec 2>&1; {command}", code=None).stdout
    printed = NO_GAIN.sub(r"\1(batched executor", printed)
    pattern = "".join(map(pattern_of, lines_of(shown)))
    plain_lines = "".join(f"{line}\n" for line in lines_of(printed))
    assert re.fullmatch(pattern, plain_lines), f"$ {command}\n{printed}"


def check_status(command):
    if "--verify" not in command:
        codes = (code for start, code in FAILING.items() if command.startswith(start))
        shell(command, code=next(codes, 0))
        return
    # Which tiles are rejected depends on what CLBlast picks for this processor.
    done = shell(command, code=None)
    assert "--set define:WGD=" in done.stdout, done.stderr
    assert done.returncode == ("rejected" in Path("tune.csv").read_text()), done.stderr


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.stem)
def test_the_commands_of(page, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("PATH", f"{BUILD / 'bin'}:{os.environ['PATH']}")
    make_what_the_manual_speaks_of()
    for name in ("clblast", "particles"):
        if f"{name}.cltrace" in page.read_text():
            clreplay("record", "-o", f"{name}.cltrace", "--", *program("manual", name))
    if "legal.cltrace" in page.read_text():
        clreplay("record", "-o", "legal.cltrace", "--", *program("bounded", "between_drivers"))
    for trace, (scenario, driver) in SCENARIOS.items():
        if trace in page.read_text():
            record(scenario, environment(scenario, driver), trace)
    for example in EXAMPLE.finditer(page.read_text()):
        command = example["prompted"] or example["bare"]
        if any(word in command for word in ELSEWHERE):
            continue
        if example["prompted"]:
            check_output(command, example["output"])
        else:
            check_status(command)
