"""`trim` and `reduce` keep what matters, and `export` hands it on."""

import json
import os
import signal
import struct
import subprocess
import time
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
    assert left < 256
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
    done = as_json("reduce", "t.cltrace", "--timeout=1", "-o", "s.cltrace")
    assert (done["launches"], done["verdict"]["status"]) == (1, "hung")
    assert done["verdict"]["first"]["kernel"] == "risky"


def test_a_build_failure_is_kept():
    trace = ROOT / "traces/nvidia-filter.cltrace"
    done = as_json("reduce", trace, "--keep-kernels", "-o", "s.cltrace")
    assert (done["launches"], done["verdict"]["status"]) == (0, "build-failed")
    assert "address space" in done["verdict"]["log"]


def test_a_users_test_is_kept():
    record("regressions", "buried", 40, 17)
    test = f'{CLREPLAY} info --json "$1" | grep -q \'"turn"\''
    assert as_json("reduce", "t.cltrace", "--test", test, "-o", "s.cltrace")["launches"] == 1
    assert json.loads(clreplay("run", "s.cltrace", "--json").stdout)["status"] == "match"
    assert "no failure to keep" in as_json("reduce", "t.cltrace", "-o", "s", code=2)["error"]


@pytest.fixture
def drivers(monkeypatch):
    """The options for a fault of PoCL 7.1, in a trace that PoCL 3.1 records."""
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    return [f"--baseline={POCL}", f"--candidate={driver_named('7')}"]


def arguments(path):
    """The first contents of the buffers of the only launch."""
    contents = {one["memory"]: one["data"] for one in records(path, "contents")}
    [launch] = records(path, "launch")
    return [contents[memory] for memory in launch["args"][2::3]]


@pytest.mark.parametrize(
    ("use", "right"),
    [
        ("out[0] += in[1023]", 6),
        # No value of that load changes the result, and its index comes from data.
        ("out[0] += ((volatile global const float *)in)[at[0] * 1024 - 1025] > 1e9f && !in[0]", 1),
    ],
    ids=["added", "unused"],
)
def test_no_step_sends_a_kernel_out_of_bounds(use, right, drivers):
    record("reproducers", "far_read", use)
    first = as_json("reduce", "t.cltrace", *drivers, "-o", "s.cltrace")["verdict"]["first"]
    assert (first["baseline"], first["candidate"]) == (str(right), str(right + 1))
    given, out, at = arguments("s.cltrace")
    assert (len(given), len(out), len(at)) == (4096, 128, 128)
    assert at[0] == (2 if "at[0]" in use else 0)
    assert records("s.cltrace", "result")[0]["data"][:4] == struct.pack("f", right)


def test_a_small_difference_does_not_become_another(drivers):
    record("reproducers", "rounding")
    first = as_json("reduce", "t.cltrace", *drivers, "-o", "s.cltrace")["verdict"]["first"]
    assert (first["ulp"], first["baseline"]) == (3, "1")
    assert arguments("s.cltrace")[0] == struct.pack("64f", *range(1, 65))


def test_an_image_keeps_the_rows_that_are_as_they_were(drivers):
    pixels = json.loads(record("reproducers", "picture").stdout)
    clreplay("reduce", "t.cltrace", *drivers, "-o", "s.cltrace")
    [load], [result] = records("s.cltrace", "load"), records("s.cltrace", "result")
    assert load["extent"] == [8, 2, 1]
    assert result["data"] == struct.pack("64I", *pixels[:64])
    clreplay("run", "s.cltrace", "--device", driver_named("7"), code=1)


def test_a_crash_keeps_its_cause_and_expects_nothing_false(drivers):
    record("reproducers", "wild_store")
    done = as_json("reduce", "t.cltrace", drivers[1], "-o", "s.cltrace")
    assert done["verdict"]["status"] == "crashed"
    assert as_json("run", "s.cltrace")["status"] == "match"
    assert arguments("s.cltrace")[1] == struct.pack("2Q", 1, 1 << 45)


@pytest.mark.parametrize("fault", ["race", "refuse"])
def test_a_fault_is_kept_beside_a_race_or_as_a_refusal(fault, drivers):
    record("reproducers", "wrong", fault)
    verdict = as_json("reduce", "t.cltrace", *drivers, "-o", "s.cltrace")["verdict"]
    assert (verdict["status"], verdict["first"]["kernel"]) == ("differs", fault)
    assert as_json("run", "s.cltrace")["status"] == "match"
    clreplay("run", "s.cltrace", "--device", driver_named("7"), code=1)


# It passes at once for the recording, and never ends for any other trace.
STALLING = 'test "$1" = t.cltrace || { touch stalled; sleep 1000; }'


def check_best_so_far():
    header, frames = trace_file.load("s.cltrace")
    assert header["program"] == []
    assert "private" not in repr(frames)
    assert as_json("run", "s.cltrace")["status"] == "match"


def test_the_time_limit_ends_a_try():
    record("reproducers", "slow")
    options = ["--test", STALLING, "--timeout=0", "--time-limit=5"]
    assert as_json("reduce", "t.cltrace", *options, "-o", "s.cltrace")["out_of_time"]
    check_best_so_far()


def test_the_time_limit_ends_the_first_replay():
    record("reproducers", "slow")
    trace_file.change("t.cltrace", make_endless)
    options = ["--timeout=0", "--time-limit=3", "-o", "s.cltrace"]
    done = clreplay("reduce", "t.cltrace", *options, code=125)
    assert "the time was up before the failure was confirmed" in last_message(done)


def make_endless(one):
    if one["kind"] == "source":
        one["data"] = one["data"].replace(b"i < turns", b"turns")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_best_trace_outlasts_a_signal(number):
    record("reproducers", "slow")
    command = [CLREPLAY, "reduce", "t.cltrace", "--test", STALLING, "-o", "s.cltrace"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not Path("stalled").exists():
            time.sleep(0.05)
        process.send_signal(number)
    assert process.returncode in (-number, 128 + number)
    check_best_so_far()
