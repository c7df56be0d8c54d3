"""`trim` and `reduce` keep what matters, and `export` hands it on."""

import json
import os
from pathlib import Path

import pytest

from support import trace_file
from support.harness import (
    CLREPLAY,
    POCL,
    ROOT,
    as_json,
    clreplay,
    driver_named,
    execute,
    last_message,
    plain,
    program,
    read_words,
    record,
)


def records(path, kind):
    return [one for frame in trace_file.load(path)[1] for one in frame if one["kind"] == kind]


def test_trim_starts_from_the_memory_of_that_moment(driver):
    record("patchable", "steps", 1, 2, 3, 4, 5)
    for launches, count, last in [("1-3", 3, 4), ("4", 1, 5), ("2-", 3, 5)]:
        clreplay("trim", "t.cltrace", "--launches", launches, "-o", "part.cltrace")
        result = as_json("run", "part.cltrace", "--save=last=out.bin")
        assert (result["status"], result["launches"]) == ("match", count)
        assert read_words("out.bin") == plain("patchable", "steps", *range(1, last + 1))
    done = clreplay("trim", "t.cltrace", "--launches=3-5", "-o", "part.cltrace", code=2)
    assert "the trace has 5 launches" in last_message(done)


@pytest.mark.parametrize("launches", ["0-", "3-12", "10-25", "29"])
def test_trim_takes_every_kind_of_record(launches):
    clreplay("trim", ROOT / "traces/format-3.cltrace", "--launches", launches, "-o", "part.cltrace")
    result = as_json("run", "part.cltrace")
    assert result["status"] == "match"
    assert result["outputs_checked"]


def test_a_real_fault_goes_from_5000_launches_to_a_c_program(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("regressions", "buried")
    done = as_json(
        "reduce", "t.cltrace", f"--baseline={POCL}", f"--candidate={new}", "-o", "small.cltrace"
    )
    assert (done["launches"], done["verdict"]["first"]["kernel"]) == (1, "turn")
    assert Path("small.cltrace").stat().st_size == done["bytes"] < 2000
    [source], [buffer] = records("small.cltrace", "source"), records("small.cltrace", "buffer")
    assert b"turn" in source["data"]
    assert not any(word in source["data"] for word in (b"stir", b"never_called", b"remark"))
    assert buffer["size"] == 256
    left = sum(map(bool, records("small.cltrace", "contents")[0]["data"]))
    assert left <= 64
    assert f"{left} bytes that are not zero, of the 256 given to turn.v" in done["remains"]
    assert trace_file.load("small.cltrace")[0]["program"] == []

    clreplay("export", "small.cltrace", "--device", new, "-o", "bug")
    report = Path("bug/REPORT.md").read_text()
    assert all(words in report for words in ("3.1", "7.1", "**differs**", "and should be"))
    execute("make", "-C", "bug", "run")
    wrong = execute("./main", cwd="bug", env=os.environ | {"OCL_ICD_VENDORS": new}, code=1)
    assert "elements are wrong" in wrong.stdout


def test_a_crash_is_kept(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", new)
    record("regressions", "long_name")
    done = as_json(
        "reduce", "t.cltrace", f"--baseline={new}", f"--candidate={POCL}", "-o", "s.cltrace"
    )
    assert (done["launches"], done["verdict"]["status"]) == (1, "crashed")
    assert as_json("run", "s.cltrace")["status"] == "match"


def test_a_hang_is_kept_without_a_baseline():
    command = [
        "record",
        "-o",
        "t.cltrace",
        "--set=risky.mode=17",
        "--",
        *program("patchable", "faults"),
    ]
    execute("timeout", "5", CLREPLAY, *command, code=124)
    done = as_json("reduce", "t.cltrace", "--timeout=1", "--time-limit=8", "-o", "s.cltrace")
    assert (done["launches"], done["verdict"]["status"]) == (1, "hung")
    assert done["verdict"]["first"]["kernel"] == "risky"


def test_a_build_failure_is_kept():
    done = as_json("reduce", ROOT / "traces/nvidia-filter.cltrace", "-o", "s.cltrace")
    assert (done["launches"], done["verdict"]["status"]) == (0, "build-failed")
    assert "address space" in done["verdict"]["log"]


def test_a_users_test_is_kept():
    record("regressions", "buried", 40, 17)
    test = f'{CLREPLAY} info --json "$1" | grep -q \'"turn"\''
    assert as_json("reduce", "t.cltrace", "--test", test, "-o", "s.cltrace")["launches"] == 1
    assert json.loads(clreplay("run", "s.cltrace", "--json").stdout)["status"] == "match"
    assert "no failure to keep" in as_json("reduce", "t.cltrace", "-o", "s", code=2)["error"]
