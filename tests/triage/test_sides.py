"""One driver against itself: each side has its own patches and variables."""

import os
import shlex
import struct
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support.harness import (
    BUILD,
    POCL,
    as_json,
    clreplay,
    counted,
    counting,
    driver_named,
    execute,
    record,
)
from support.wrong_drivers import verdict

BAD = "options+=-DBAD=1"
# This keeps PoCL 7.1 from loading a value again after a barrier.
REMEDY = "POCL_PREGION_VALUE_REMAT=0"


@pytest.fixture
def steps(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("two_sides", "steps")


def values(culprit):
    return culprit["kernel"], int(culprit["baseline"]), int(culprit["candidate"])


def make(target, code):
    """Make exits with 2 if the program fails."""
    return execute("make", "-s", "-C", "bug", target, code=code)


def test_options_for_either_side(driver):
    record("two_sides", "steps")
    assert values(verdict(f"--candidate-set={BAD}", code=1)["first"]) == ("walk", 5, 6)
    assert values(verdict(f"--baseline-set={BAD}", code=1)["first"]) == ("walk", 6, 5)
    assert verdict(f"--baseline-set={BAD}", f"--candidate-set={BAD}")["status"] == "same"


@pytest.mark.usefixtures("steps")
def test_a_layer_on_one_side_sees_the_programs_calls_with_that_sides_options():
    layer = f"--candidate-env=OPENCL_LAYERS={BUILD / 'tests/liblogging_layer.so'}"
    log = Path("calls.log").resolve()
    log.touch()
    options = [layer, f"--candidate-env=CALL_LOG={log}", "--candidate-set=options+=-DBAD=0"]
    assert f"give --allow {log}" in clreplay("compare", "t.cltrace", *options, code=None).stderr
    assert not log.read_text()
    assert "--allow" not in clreplay("compare", "t.cltrace", *options, "--allow", log).stderr
    assert log.read_text().count("clRetainKernel") == 1


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_no_cache_gives_one_side_the_code_of_the_other(flags, monkeypatch):
    """PoCL leaves that variable out of the keys of its cache."""
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("regressions", "buried", 5, 3)
    monkeypatch.setenv("OCL_ICD_VENDORS", driver_named("7"))
    clreplay("run", "t.cltrace", *flags, code=1)
    clreplay("run", "t.cltrace", "--env", REMEDY, *flags)
    first = verdict(f"--baseline-env={REMEDY}", *flags, code=1)["first"]
    assert (first["launch"], first["kernel"], first["count"]) == (3, "turn", 128)


def test_a_real_fault_is_reduced_and_exported_on_one_driver(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", driver_named("7"))
    record("regressions", "buried", 5, 3)
    side = f"--baseline-env={REMEDY}"
    assert (
        as_json("reduce", "t.cltrace", side, "--keep-kernels", "-o", "small.cltrace")["launches"]
        == 1
    )
    done = as_json("export", "small.cltrace", side, "-o", "bug")
    assert (done["exit_status"], done["baseline_passes"]) == (1, True)
    assert "elements are wrong" in make("run", 2).stdout
    make("run-baseline", 0)
    assert "elements are wrong" in make("run", 2).stdout


@pytest.mark.usefixtures("steps")
def test_reports_name_the_sides_without_paths():
    secret = Path("private/inc").resolve()
    sides = [f"--baseline-set=options+=-I{secret}/x.h", "--candidate-env=NOTE=<b>&"]
    sides += ["--candidate-env=POCL_EXTRA_BUILD_FLAGS=-DBAD=1"]
    done = as_json("compare", "t.cltrace", *sides, "--html=r.html", "--junit=r.xml", code=1)
    assert done["baseline"] == done["candidate"]
    assert done["sides"] == {
        "baseline": {"set": ["options+=-Ix.h"], "env": []},
        "candidate": {"set": [], "env": ["NOTE=<b>&", "POCL_EXTRA_BUILD_FLAGS=-DBAD=1"]},
    }
    named = {one.get("name"): one.get("value") for one in ET.parse("r.xml").iter("property")}
    assert named["baseline"] == f"{done['baseline']}, patched with options+=-Ix.h"
    assert "'NOTE=<b>&' POCL_EXTRA_BUILD_FLAGS=-DBAD=1" in named["candidate"]
    page = Path("r.html").read_text()
    assert "NOTE=&lt;b&gt;&amp;" in page
    assert "private" not in page + Path("r.xml").read_text()


@pytest.mark.usefixtures("steps")
@pytest.mark.parametrize(
    ("command", "option", "message"),
    [
        ("compare", "--baseline-env=NAME", "write NAME=VALUE"),
        ("reduce -o out", "--candidate-env=A B=1", "write NAME=VALUE"),
        ("export -o out", "--candidate-env=OCL_ICD_VENDORS=x", "give its path with"),
        ("reduce -o out", "--baseline-set=walk", "--baseline-set walk: it has no ="),
        ("compare", "--baseline-set=stop.by=1", "--baseline-set stop.by=1: the trace launches no"),
        ("reduce -o out", "--candidate-set=stop.by=1", 'launches no kernel "stop"'),
        ("export -o out", "--baseline-set=stop.by=1", 'launches no kernel "stop"'),
    ],
)
def test_mistakes(command, option, message):
    done = clreplay(*command.split(), "t.cltrace", option, code=2)
    assert message in done.stdout + done.stderr
    assert not Path("out").exists()


def test_options_leave_bisection_at_work(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("crowds", "large_buffer", 600)
    sides = ["--baseline-set=options+=-cl-mad-enable", "--candidate-set=global-size:odd=8"]
    first = verdict(*sides, env=counting(), code=1)["first"]
    assert (first["launch"], first["count"]) == (200, 8)
    assert 0 < counted()["large_map"] < 8 * 600 / 5


@pytest.mark.usefixtures("steps")
@pytest.mark.parametrize(
    ("given", "left", "expected"),
    [
        (["--candidate-set=@9.by=9"], "--candidate-set walk.by=9", (35, 40)),
        (["--candidate-set=2/" + BAD], "--candidate-set 0/" + BAD, (11, 12)),
        (["--candidate-set=fill:uint@1=7"], "--candidate-set fill:uint=7", (5, 7)),
        (["--candidate-set=write1=file:ones"], "--candidate-set write0=file:ones", (5, 6)),
        (
            # The snapshot is the patched baseline's, and the decoy's patches go with the decoy.
            [
                *(f"--{side}-set=define:SPARE=2" for side in ("baseline", "candidate")),
                *(f"--{side}-set=walk@0.by=100" for side in ("baseline", "candidate")),
                "--candidate-set=2/walk@0.by=2",
            ],
            "small.cltrace --candidate-set walk.by=2",
            (111, 112),
        ),
    ],
)
def test_patches_follow_their_targets_through_a_reduction(given, left, expected):
    Path("ones").write_bytes(struct.pack("64I", *range(1, 65)))
    done = as_json("reduce", "t.cltrace", *given, "--keep-kernels", "-o", "small.cltrace")
    assert done["launches"] <= 1
    assert done["command"].endswith(left)
    [again] = as_json(*shlex.split(done["command"])[1:], code=1)["traces"]
    assert values(again["first"])[1:] == values(done["verdict"]["first"])[1:] == expected


@pytest.mark.usefixtures("steps")
@pytest.mark.parametrize(
    ("sides", "wrong", "right", "has_calls"),
    [
        ([f"--baseline-set={BAD}"], 45, 51, True),
        ([f"--candidate-set=2/{BAD}", "--baseline-set=walk@5.by=105"], 48, 145, False),
    ],
)
def test_an_export_has_both_sides(sides, wrong, right, has_calls):
    assert as_json("export", "t.cltrace", *sides, "-o", "bug")["baseline_passes"]
    assert f"element 0 is {wrong}, and should be {right}" in make("run", 2).stdout
    assert not make("run-baseline", 0).stderr.count("warning: unused")
    assert ("clRetainKernel" in Path("bug/main.c").read_text()) == has_calls
    assert "make run-baseline" in Path("bug/REPORT.md").read_text()


@pytest.mark.usefixtures("steps")
def test_an_exports_variables_stay_text_and_its_paths_stay_here():
    text = "$(shell touch made) `touch made` '\"\\ # ??/ */ %s"
    sides = [f"--candidate-env=NOTE={text}", f"--candidate-env=DUMPS={Path.cwd()}/private/dumps"]
    sides += ["--candidate-env=POCL_EXTRA_BUILD_FLAGS=-DBAD=1"]
    sides += [f"--baseline-set=options+=-I {Path.cwd()}/private"]
    assert as_json("export", "t.cltrace", *sides, "-o", "bug")["exit_status"] == 1
    assert not [path for path in Path("bug").glob("*.*") if "private" in path.read_text()]
    assert "private" not in Path("bug/Makefile").read_text()
    assert f"\n    NOTE={text}\n" in Path("bug/REPORT.md").read_text()
    make("main", 0)
    assert "is 51, and should be 45" in execute("./main", cwd="bug", code=1).stdout
    Path("bug/main").write_text('#!/bin/sh\nprintf %s "$NOTE"\n')
    assert make("run", 0).stdout == text
    assert not Path("bug/made").exists()


def test_the_builds_of_both_sides_are_kept(driver):
    record("two_sides", "steps")
    verdict(f"--candidate-set=1/{BAD}", "--keep-builds=kept", code=1)
    right, wrong = (Path("kept", side, "t.cltrace") for side in ("baseline", "candidate"))
    assert sorted(os.listdir(wrong)) == ["program0", "program1", "program2"]
    assert "kernel void walk" in (wrong / "program1/source.cl").read_text()
    assert "-DBAD=1" in (wrong / "program1/options.txt").read_text()
    assert "this side is bad" in (wrong / "program1/log.txt").read_text()
    assert "this side is bad" not in (right / "program1/log.txt").read_text()
    assert len({(side / "program1/binary.bin").read_bytes() for side in (right, wrong)}) == 2
    refusal = clreplay("compare", "t.cltrace", "--keep-builds=kept", code=2)
    assert "give a new or empty folder" in refusal.stderr


@pytest.mark.usefixtures("steps")
def test_builds_are_kept_after_a_failure_or_a_crash():
    flags = "POCL_EXTRA_BUILD_FLAGS=-DBAD="
    found = verdict(f"--candidate-env={flags}2", "--keep-builds=kept", code=1)
    assert found["status"] == "build-failed"
    failed = Path("kept/candidate/t.cltrace/program2")
    assert sorted(os.listdir(failed)) == ["failure.txt", "log.txt", "options.txt", "source.cl"]
    assert "source.cl:6:2: this side does not build" in (failed / "log.txt").read_text()
    assert Path("kept/baseline/t.cltrace/program2/binary.bin").stat().st_size
    crash = clreplay("run", "t.cltrace", f"--env={flags}3", "--keep-builds=one", code=1)
    assert "crashed" in crash.stdout + crash.stderr
    assert Path("one/program1/binary.bin").stat().st_size
