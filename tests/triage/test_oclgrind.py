"""What Oclgrind finds inside kernels becomes findings, and is never hidden."""

import os

import pytest

from support.harness import POCL, as_json, clreplay, record
from support.scenarios import vendors

# A kernel, then the rule, argument, line and a part of the message of its one finding.
FAULTS = {
    "read": ("invalid-access", "in", 4, "read of size 4 at global memory, at byte 32 of its 32"),
    "write": ("invalid-access", "out", 4, "at byte -4 of its 32, in work-item (0,0,0)"),
    "local": ("invalid-access", "tile", 4, "invalid write of size 4 at local memory"),
    "race": ("data-race", "out", 4, "write-write data race at global memory"),
    "equal_race": ("data-race", "out", 4, "write-write data race at global memory"),
    "local_race": ("data-race", "tile", 4, "read-write data race at local memory"),
    "private": ("uninitialized-value", "out", 5, "uninitialized value written"),
    "tile": ("uninitialized-value", None, 5, "depends on uninitialized value"),
    "barrier": ("divergent-barrier", None, 4, "only 2 out of 4 work-items"),
}


@pytest.fixture(autouse=True)
def oclgrind(scratch, monkeypatch):
    """The programs are recorded there, since a driver may well crash on them."""
    monkeypatch.setenv("OCL_ICD_VENDORS", vendors("oclgrind"))


def check(*options, code):
    return as_json("check", "t.cltrace", *options, code=code)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_finding_and_its_twin_none(name):
    record("undefined", name, "faulty")
    [found] = check(code=1)["findings"]
    assert (found["rule"], found["argument"], found["line"]) == FAULTS[name][:3]
    assert (found["kernel"], found["launch"], found["program"]) == ("k", 1, 0)
    assert FAULTS[name][3] in found["message"]
    assert found["fix"]

    record("undefined", name, "fixed")
    result = check(code=0)
    assert (result["findings"], result["simulated"]) == ([], True)


def test_the_false_alarms_of_oclgrind_are_no_findings():
    record("undefined", "sound")
    assert check(code=0)["findings"] == []


def test_the_text_quotes_an_included_file_and_nothing_scrolls_past():
    record("undefined", "header", "faulty")
    done = clreplay("check", "t.cltrace", code=1)
    assert "invalid-access: program 0, kernel k, launch 1, argument in, line 2 of " in done.stdout
    assert "fetch.h\n" in done.stdout
    assert "\n    out[i] = in[i + FAULT];\n" in done.stdout
    assert len(done.stderr.splitlines()) == 1


def test_a_thousand_errors_in_one_place_hide_no_other():
    record("undefined", "flood", "faulty")
    assert [(f["argument"], f["line"]) for f in check(code=1)["findings"]] == [
        ("in", 4),
        ("out", 5),
    ]


def test_another_device_names_oclgrind_and_also_finds_it_by_name(monkeypatch):
    record("undefined", "local_race", "faulty")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    assert clreplay("check", "t.cltrace").stderr.endswith("kernels: give --also oclgrind\n")
    assert check(code=0)["simulated"] is False
    [found] = check("--also", "oclgrind", code=1)["findings"]
    assert found["detail"] == "tile[l] = i;\nand line 6: if (l == 3) out[i] = tile[0];"

    without = os.environ | {"CLREPLAY_OCLGRIND": "/nowhere"}
    assert "install it" in clreplay("check", "t.cltrace", env=without).stderr
    done = clreplay("check", "t.cltrace", "--also", "oclgrind", env=without, code=125)
    assert 'no device matches "oclgrind"' in done.stderr


@pytest.mark.parametrize(
    "command", ["run", "run --portable", "compare --baseline oclgrind --candidate oclgrind"]
)
def test_a_replay_that_matches_names_check(command):
    record("undefined", "read", "faulty")
    done = clreplay(*command.split(), "t.cltrace")
    assert "Oclgrind finds a fault in kernel k, line 4" in done.stderr
    assert "`clreplay check" in done.stderr
    assert "Entity" not in done.stderr

    record("undefined", "read", "fixed")
    assert "fault" not in clreplay(*command.split(), "t.cltrace").stderr


def test_a_timeout_that_is_given_holds():
    record("undefined", "read", "fixed")
    endless = "--set=text:out[i] \\= in[i + FAULT]=while (in[0]) out[i] = 0"
    assert as_json("run", "t.cltrace", endless, "--timeout=0.3", code=1)["status"] == "hung"
