"""Runs the CI job and the bisection of docs/driver-updates.md, on a real regression."""

import os
import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

from support.harness import BUILD, POCL, ROOT, driver_named, execute, record

PAGE = (ROOT / "docs/driver-updates.md").read_text()


def shell(script, **more):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    names = {"PATH": path, "OLD": POCL, "NEW": driver_named("7")}
    return execute("sh", "-ec", script, env=os.environ | names, **more)


def test_the_ci_job_fails_only_on_new_faults(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("regressions", "buried", 9, 3)
    Path("traces").mkdir()
    Path("t.cltrace").rename("traces/turn.cltrace")
    shutil.copy(ROOT / "traces/nvidia-null.cltrace", "traces")
    [job] = re.findall(r"script:\n +- (.*?)\n  artifacts", PAGE, re.DOTALL)
    Path("known.txt").write_text("")
    shell(" ".join(job.split()), code=1)
    assert ET.parse("report.xml").find("testsuite").get("failures") == "1"
    Path("known.txt").write_text("turn.cltrace turn\n")
    shell(" ".join(job.split()))
    assert "(known)" in Path("report.html").read_text()


def test_the_bisection_finds_the_first_bad_commit(monkeypatch):
    """Each commit "builds" one of the two drivers, but for one that does not build."""
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("regressions", "buried", 9, 3)
    Path("t.cltrace").rename("small.cltrace")
    Path("driver").mkdir()
    git = "git -c user.name=test -c user.email=test@localhost"
    shell("git init -q", cwd="driver")
    old, new = "mkdir vendors; cp $$OLD vendors", "cp -r $$NEW vendors"
    for n, recipe in enumerate([old, old, old, "false", old, new, new, new]):
        Path("driver/Makefile").write_text(f"all:\n\trm -rf vendors; {recipe} # {n}\n")
        shell(f"git add Makefile && {git} commit -qm 'change {n}' && git tag v{n}", cwd="driver")
    [script] = re.findall(r"```sh\n(git bisect.*?)```", PAGE, re.DOTALL)
    printed = shell(script.replace("BAD GOOD", "v7 v0"), cwd="driver").stdout
    assert re.search(r"is the first bad commit.*change 5\n", printed, re.DOTALL)
