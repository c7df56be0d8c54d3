"""`clreplay calls`, against what the recorded programs are known to do."""

import json
import re
from pathlib import Path

import msgpack
import pytest

from support import trace_file
from support.harness import ROOT, as_json, clreplay, driver_named, last_message, python, record


def log(*options, trace="t.cltrace"):
    return [json.loads(x) for x in clreplay("calls", trace, "--json", *options).stdout.splitlines()]


def launches(calls):
    return [call for call in calls if call["launch"] is not None]


def test_calls_have_names_values_and_launch_numbers(driver):
    record("numbered", "turns")
    calls = log()
    assert [call["record"] for call in calls] == sorted(call["record"] for call in calls)
    v, w = (call for call in calls if call["function"] == "clCreateBuffer")
    assert v["arguments"] | {"context": 0} == {
        "context": 0,
        "flags": "CL_MEM_COPY_HOST_PTR",
        "size": 32,
        "host_ptr": "host",
    }
    turn = [
        ("add", {"v": v["made"], "by": 1}),
        ("times", {"v": v["made"], "by": 2}),
        ("other", {"w": w["made"]}),
    ]
    found = launches(calls)
    assert [(call["kernel"], call["kernel_arguments"]) for call in found] == turn * 3
    assert [call["launch"] for call in found] == list(range(9))
    assert found[0]["arguments"]["local_work_size"] == [2]
    assert re.fullmatch(r"event#\d+", found[0]["results"]["event"])
    [failed] = log("--failed")
    assert (failed["status"], failed["launch"]) == ("CL_INVALID_WORK_GROUP_SIZE", None)
    sets = log("--function=clSetKernelArg", "--kernel=times")
    assert [(x["arguments"]["arg_name"], x["arguments"]["arg_value"]) for x in sets] == [
        ("v", v["made"]),
        ("by", 2),
    ]


def test_filters_text_and_python():
    record("numbered", "turns")
    assert [x["launch"] for x in launches(log("--kernel=t*", "--kernel=other"))] == [
        1,
        2,
        4,
        5,
        7,
        8,
    ]
    assert [x["launch"] for x in log("--launches=@4-5")] == [4, 5]
    assert log("--thread=1") == log()
    [line] = clreplay("calls", "t.cltrace", "--launches=4").stdout.splitlines()
    assert re.search(
        r"T1 clEnqueueNDRangeKernel\(command_queue=queue#2, kernel=kernel#\d+:times", line
    )
    assert re.search(
        r" = CL_SUCCESS .*\[launch 4: times\(v=buffer#\d+, by=2\)\] in \d+ us at ", line
    )
    for option, message in {
        "--launches=9": "there is no launch 9",
        "--launches=3-2": "--launches takes",
        "--kernel=absent": 'no kernel "absent"',
        "--thread=2": "no thread 2",
    }.items():
        assert message in last_message(clreplay("calls", "t.cltrace", option, code=2))
    script = """import clreplay
[call] = clreplay.open("t.cltrace").calls(launches=4, kernel=["times"])
print(call.launch, call.kernel_arguments["by"], call.site.file)"""
    assert python("-c", script).stdout.split() == ["4", "2", "cl.py"]


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3", "heat", "nvidia-filter"])
def test_earlier_traces_have_a_log_too(name):
    trace = ROOT / f"traces/{name}.cltrace"
    calls = log(trace=trace)
    numbers = [call["launch"] for call in launches(calls)]
    assert numbers == list(range(as_json("info", trace)["launches"]))
    assert {"clCreateContext", "clBuildProgram"} <= {call["function"] for call in calls}
    assert len(clreplay("calls", trace).stdout.splitlines()) == len(calls)


def test_every_kind_of_call_is_valid_json_with_named_parameters(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", driver_named("intel"))
    record("every_kind")
    calls = log()
    assert not [x for x in calls if any(re.fullmatch(r"argument\d+", k) for k in x["arguments"])]
    assert len(launches(calls)) == as_json("info", "t.cltrace")["launches"]
    records = [item for frame in trace_file.load("t.cltrace")[1] for item in frame]
    shown = {(call["record"], call["function"]) for call in calls}
    assert {(at, x["function"]) for at, x in enumerate(records) if x["kind"] == "call"} <= shown


def write_trace(*records):
    items = [[trace_file.NUMBERS[kind], *fields] for kind, *fields in [*records, ("end", 0)]]
    Path("t.cltrace").write_bytes(msgpack.packb({"clreplay": 4}) + trace_file.frame(0, 0, items))


@pytest.mark.parametrize("between", [2, 30000])
def test_a_call_that_others_overtake_gets_its_outcome(between):
    write_trace(
        ("thread", 0, 1),
        ("call", 2, "clFinish", [2]),
        ("thread", 0, 2),
        *[("call", 0, "clFlush", [3])] * between,
        ("call", 2, "clFinish", [3]),
        ("thread", 0, 1),
        ("returned", 0, -5, [], 0, 0, 8),
    )
    finishes = [
        (x["thread"], x["state"], x["status"]) for x in log() if x["function"] == "clFinish"
    ]
    lost, failed = (2, "never returned", None), "CL_OUT_OF_RESOURCES"
    if between == 2:
        assert finishes == [(1, "returned", failed), lost]
    else:
        assert finishes == [(1, "returns later", None), lost, (1, "returns", failed)]
    assert [call["duration"] for call in log("--failed", "--thread=1")] == [7e-6]


def test_names_from_a_trace_stay_text():
    evil = b'\x1b[2J"\\\xff\n'
    frames = [1, 0, evil, 1, evil, evil, 1, 1, 2, 2, b"", 0, b"circle", b"", 0, 1]
    write_trace(
        ("thread", 0, 1),
        ("call", 0, 'cl"\n', [], 1, 1, 1, frames),
        ("call", -30, "clCreateKernel", [1, evil, 0], 2),
    )
    first, second = log("--stack")
    assert (len(first["stack"]), second["stack"]) == (1, [])
    assert second["arguments"]["kernel_name"] == evil.decode(errors="replace")
    text = clreplay("calls", "t.cltrace").stdout
    assert (text.count("\n"), "\x1b" in text) == (2, False)
