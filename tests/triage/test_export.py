"""An exported program compiles without warnings, and checks what the trace expects."""

import os
from pathlib import Path

import pytest

from support.changes import NESTED, described, nested
from support.harness import (
    POCL,
    ROOT,
    as_json,
    clreplay,
    driver_named,
    execute,
    last_message,
    plain,
    read_words,
    record,
)

STRICT = "CFLAGS=-std=c11 -Wall -Wextra -Wpedantic -Werror"


def export_and_run(trace="t.cltrace", *options):
    done = as_json("export", trace, "-o", "bug", *options)
    assert "as expected" in execute("make", "-C", "bug", STRICT, "run").stdout
    assert (done["exit_status"], done["verdict"]["status"]) == (0, "same")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_kind_of_record(driver, version):
    export_and_run(ROOT / f"traces/format-{version}.cltrace")
    # The later traces have a read whose result the program never saw.
    assert Path("bug/REPORT.md").read_text().count("not checked") == (version > 1)


@pytest.mark.parametrize(
    "program",
    [
        [
            "patchable",
            "every_type",
            "float_1=cdcccc3d",
            "long_1=0000000000000080",
            "double_1=000000000000f07f",
        ],
        described({"text": NESTED, "options": '-DQUOTE="??/"'} | nested()),
        ["kernel_chains", 1],
        ["faulty", "unwritten", "half", "faulty"],
        ["faulty", "race", "barrier", "fixed"],
        ["regressions", "buried", 1000, 1000],
    ],
    ids=lambda program: "-".join(map(str, program[:2])),
)
def test_programs(program):
    record(*program)
    export_and_run()


def test_a_wrong_output_is_shown_with_both_values():
    expected = plain("patchable", "steps", 5)
    record("patchable", "steps", 5)
    export_and_run()
    main = Path("bug/main.c")
    assert "SET(step_up_" in main.read_text()
    main.write_text(main.read_text().replace("cl_uint, 5)", "cl_uint, 6)"))
    execute("make", "-C", "bug")
    printed = execute("./main", cwd="bug", code=1).stdout
    assert f"64 of 64 elements are wrong; element 0 is 6, and should be {expected[0]}" in printed
    assert "give a new or empty folder" in last_message(
        clreplay("export", "t.cltrace", "-o", "bug", code=2)
    )


def exit_status(driver, *options):
    """Of the exported program, which its report must have too."""
    done = as_json("export", "t.cltrace", "-o", "bug", "--device", driver, *options)
    execute("make", "-C", "bug", STRICT)
    ran = execute("./main", cwd="bug", env=os.environ | {"OCL_ICD_VENDORS": driver}, code=None)
    assert f"It exited with {ran.returncode}," in Path("bug/REPORT.md").read_text()
    assert done["exit_status"] == ran.returncode
    return ran.returncode, ran.stdout


@pytest.mark.parametrize("fault", ["skip", "race", "refuse"])
def test_a_wrong_driver_fails(fault, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("reproducers", "wrong", fault)
    assert exit_status(driver_named("7"))[0] == 1
    assert "**differs**" in Path("bug/REPORT.md").read_text()


@pytest.mark.parametrize(
    ("option", "reason"), [("--exact", "uninitialised"), ("--outputs=hash", "only a digest")]
)
def test_what_cannot_be_judged_is_not_as_expected(option, reason, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("reproducers", "wrong", "skip", options=[option])
    status, printed = exit_status(driver_named("7"))
    assert (status, printed.splitlines()[-1]) == (125, "inconclusive")
    assert reason in printed
    assert "**inconclusive**" in Path("bug/REPORT.md").read_text()


@pytest.mark.parametrize("options", [[], ["--exact"]], ids=["zeroed", "exact"])
def test_dirty_memory_that_is_mapped_after_a_read(options, monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "190")
    record("reproducers", "staging", options=options)
    export_and_run()


def test_a_digest_is_checked_if_the_device_matches_it():
    record("patchable", "steps", 5, options=["--outputs=hash"])
    export_and_run()
    assert read_words("bug/data/expected_read0.bin") == plain("patchable", "steps", 5)


def test_the_report_is_of_the_program_and_not_of_a_replay():
    record("patchable", "steps", 5)
    Path("die.h").write_text("#include <stdio.h>\n#define puts(text) raise(SIGKILL)\n")
    crashing = os.environ | {"CPPFLAGS": f"-include {Path('die.h').resolve()}"}
    done = as_json("export", "t.cltrace", "-o", "bug", env=crashing)
    assert (done["exit_status"], done["verdict"]["status"]) == (137, "crashed")
    assert "**crashed**" in Path("bug/REPORT.md").read_text()


@pytest.mark.parametrize(
    ("variable", "lack"), [("CC", "no C compiler"), ("OCL_ICD_VENDORS", "no OpenCL device")]
)
def test_a_program_that_was_not_run_has_no_verdict(variable, lack):
    record("patchable", "steps", 5)
    Path("none").mkdir()
    without = {variable: "none" if variable != "CC" else "no-such-compiler"}
    done = as_json("export", "t.cltrace", "-o", "bug", env=os.environ | without)
    assert (done["verdict"], done["exit_status"]) == (None, None)
    report = Path("bug/REPORT.md").read_text()
    assert lack in done["not_run"]
    assert "was not run" in report
    assert "**" not in report


def test_the_program_runs_in_the_sandbox():
    record("patchable", "steps", 5)
    assert as_json("export", "t.cltrace", "-o", "bug", "--sandbox")["exit_status"] == 0
