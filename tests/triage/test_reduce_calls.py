"""`reduce` keeps a fault of a driver's runtime, which shows only in the program's own calls."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from support import trace_file
from support.harness import CLREPLAY, POCL, as_json, clreplay, driver_named, read_words, record

CALL_KINDS = {"thread", "call", "returned", "callback", "leave", "seen_device", "printed"}


def records(path):
    return [one for frame in trace_file.load(path)[1] for one in frame]


def calls(path):
    return Counter(one["function"] for one in records(path) if one["kind"] == "call")


def status(path, device, *options):
    done = clreplay("compare", path, f"--candidate={device}", "--json", *options, code=None)
    return json.loads(done.stdout)["traces"][0]["status"]


def reduce(name, right, wrong, monkeypatch, *options, recorded_on=None):
    monkeypatch.setenv("OCL_ICD_VENDORS", recorded_on or right)
    record("runtime_faults", name)
    sides = f"--baseline={right}", f"--candidate={wrong}"
    done = as_json("reduce", "t.cltrace", *sides, *options, "-o", "small.cltrace")
    assert done["calls"] < done["calls_before"] / 2
    assert "UNRELATED" not in repr(records("small.cltrace"))
    assert status("small.cltrace", right) == "same"
    assert status("small.cltrace", wrong, *options) == done["verdict"]["status"]
    return done


def test_wrong_values_stay_without_the_threads_maps_and_devices_around_them(monkeypatch):
    done = reduce("stored_arguments", driver_named("7"), POCL, monkeypatch)
    assert done["verdict"]["status"] == "differs"
    assert done["matters"] == {"threads": False, "maps": False, "devices": False}
    left = calls("small.cltrace")
    assert left["clCommandNDRangeKernelKHR"] == 2
    assert not left.keys() & {"clCreateSubDevices", "clEnqueueMapBuffer", "clGetDeviceIDs"}
    assert sum(one["kind"] == "thread" for one in records("small.cltrace")) == 1
    wrong = clreplay("run", "small.cltrace", "--device", POCL, code=1)
    assert all(value in wrong.stdout + wrong.stderr for value in ("712", "722"))


@pytest.fixture
def uninterrupted():
    """Intel refuses the unmap only if its own threads have not run since the first one."""
    cores, policy = os.sched_getaffinity(0), os.sched_getscheduler(0)
    os.sched_setaffinity(0, {min(cores)})
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    yield
    os.sched_setscheduler(0, policy, os.sched_param(0))
    os.sched_setaffinity(0, cores)


def test_a_refused_unmap_needs_its_maps_and_no_kernel(monkeypatch, uninterrupted):
    done = reduce("shared_pointer", POCL, driver_named("intel"), monkeypatch)
    assert (done["launches"], done["verdict"]["first"]["call"]) == (0, "clEnqueueUnmapMemObject")
    assert done["matters"] == {"threads": False, "maps": True, "devices": False}
    left = calls("small.cltrace")
    assert left["clEnqueueMapBuffer"] == left["clEnqueueUnmapMemObject"] >= 2


def test_printed_text_goes_with_its_launch(monkeypatch):
    done = reduce("printed", driver_named("7"), POCL, monkeypatch)
    assert (done["launches"], done["verdict"]["first"]["kernel"]) == (1, "show")


def test_a_trace_from_the_wrong_driver_gets_the_right_values(monkeypatch):
    right = driver_named("7")
    reduce("stored_arguments", right, POCL, monkeypatch, recorded_on=POCL)
    assert (
        as_json("run", "small.cltrace", "--device", right, "--save=last=out.bin")["status"]
        == "match"
    )
    assert read_words("out.bin") == [712]


def test_a_hang_keeps_the_call_that_sets_its_user_event(monkeypatch):
    done = reduce("gated", driver_named("intel"), POCL, monkeypatch, "--timeout=1")
    assert (done["launches"], done["verdict"]["status"]) == (1, "hung")
    assert calls("small.cltrace")["clSetUserEventStatus"] == 1


def test_a_user_s_test_keeps_what_its_call_needs():
    record("runtime_faults", "shared_pointer")
    test = f'"{CLREPLAY}" dump "$1" | grep -q clReleaseMemObject'
    done = clreplay("reduce", "t.cltrace", "--test", test, "-o", "small.cltrace")
    assert "Threads, maps and devices do not matter." in done.stdout
    assert calls("small.cltrace") == Counter(
        ["clCreateContext", "clCreateBuffer", "clRetainMemObject", "clReleaseMemObject"]
    )


@pytest.mark.parametrize(("name", "total"), [("padded_calls", 3), ("padded_fills", 6)])
def test_pack_keeps_the_calls_and_clears_their_padding(name, total):
    record("runtime_faults", name, options=["--keep-padding"])
    assert "EFTOVER" in repr([one for one in records("t.cltrace") if one["kind"] == "call"])
    assert as_json("pack", "t.cltrace", "-o", "new.cltrace")["kept"] == []
    assert "EFTOVER" not in repr(records("new.cltrace"))
    assert calls("new.cltrace") == calls("t.cltrace")
    assert as_json("run", "new.cltrace", "--save=last=out.bin")["status"] == "match"
    assert Path("out.bin").read_bytes()[0] == total


def test_record_clears_the_padding_in_calls():
    record("runtime_faults", "padded_calls")
    assert calls("t.cltrace")["clSetKernelArg"]
    assert "EFTOVER" not in repr(records("t.cltrace"))


@pytest.mark.parametrize(
    "command",
    [
        ["edit", "--set=append@0.digit=1", "--open-loop"],
        ["trim", "--launches=0"],
        ["reduce", "--test=true"],
    ],
)
def test_a_changed_trace_has_no_calls(command):
    record("runtime_faults", "shared_pointer")
    clreplay(command[0], "t.cltrace", *command[1:], "-o", "new.cltrace")
    for one in records("new.cltrace"):
        assert one["kind"] not in CALL_KINDS
        assert not any(one.get(field) for field in ("object", "sets", "has_offset"))
