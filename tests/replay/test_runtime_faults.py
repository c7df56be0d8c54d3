"""Faults of drivers' runtimes show in a replay, which names the call.

The first tests use real faults. The others plant those that no driver here shows on demand.
"""

import contextlib
import functools
import os
import signal
from typing import NamedTuple

import pytest

from support.faults import FAULTY, LAYER, UNDER_THE_RECORDER
from support.harness import POCL, SANITIZED, execute, run
from support.scenarios import CALLS, environment, record, vendors, verdict

# The kernel is in PoCL's cache by the time that anything waits for this long.
HANG = "2"
USES_AFTER_FREE = ("sub_device_released_early", "event_released_in_callback")


class Fault(NamedTuple):
    scenario: str
    right: str
    wrong: str
    status: str
    calls: str
    """The verdict names one of these. With none, it is an output that differs."""


FAULTS = [
    Fault("read_beside_gate", "intel", "pocl3", "hung", "clEnqueueReadBuffer"),
    Fault("cancelled_launch", "rusticl", "pocl3", "hung", "clEnqueueNDRangeKernel clWaitForEvents"),
    Fault(
        "cancelled_launch", "intel", "pocl7", "differs", "clEnqueueNDRangeKernel clWaitForEvents"
    ),
    Fault("stored_arguments", "pocl7", "pocl3", "differs", ""),
    Fault("event_released_in_callback", "intel", "pocl3", "crashed", "clSetUserEventStatus"),
    Fault(
        "sub_device_released_early",
        "pocl7",
        "pocl3",
        "crashed",
        "clCreateBuffer clEnqueueNDRangeKernel",
    ),
    Fault("sub_group_count", "intel", "pocl7", "differs", "clGetKernelSubGroupInfo"),
    Fault("binaries_of_two_devices", "pocl7", "pocl3", "differs", "clGetProgramInfo"),
    Fault("callback_of_failure", "intel", "pocl3", "hung", "clSetEventCallback"),
    Fault("host_pointer_of_part", "pocl3", "intel", "differs", "clGetMemObjectInfo"),
    Fault("nested_maps", "pocl3", "intel", "differs", "clEnqueueUnmapMemObject"),
    Fault("printed_vectors", "pocl7", "pocl3", "differs", "clEnqueueNDRangeKernel"),
    Fault("pointer_list_at_page_end", "intel", "pocl7", "crashed", "clSetKernelExecInfo"),
    Fault("intensity_image", "oclgrind", "pocl3", "differs", "clCreateImage2D"),
    Fault("intensity_image", "oclgrind", "rusticl", "differs", "clCreateImage2D"),
    Fault("two_busy_queues", "pocl3", "oclgrind", "crashed", "clFinish"),
]
each_fault = pytest.mark.parametrize("fault", FAULTS, ids=lambda one: f"{one.scenario}-{one.wrong}")


def repeated_for_a_race(test):
    """Now and then a process escapes a fault that is a race in the driver."""

    @functools.wraps(test)
    def repeat(fault):
        for _ in range(5 if fault.scenario in ("nested_maps", "two_busy_queues") else 0):
            with contextlib.suppress(AssertionError):
                return test(fault)
        return test(fault)

    return repeat


def named_call(found):
    return ((found["first"] or {}).get("call") or "").partition("(")[0]


def limit(fault):
    if fault.status != "hung":
        return []
    execute(CALLS, "one_launch", env=environment("one_launch", fault.wrong))
    return ["--timeout", HANG]


@each_fault
@repeated_for_a_race
def test_compare_names_the_call(fault):
    right, wrong = (environment(fault.scenario, name) for name in (fault.right, fault.wrong))
    record(fault.scenario, right)
    assert run(env=right)["status"] == "match"
    for options in ([], ["--baseline", vendors(fault.right)]):
        found = verdict(wrong, *limit(fault), *options)
        assert (found["status"], found["on_baseline"]) == (fault.status, False), found
        assert not fault.calls or named_call(found) in fault.calls.split(), found


@each_fault
@repeated_for_a_race
def test_recording_hides_no_fault(fault):
    if SANITIZED and fault.scenario in USES_AFTER_FREE:
        pytest.skip("the sanitizer's allocator leaves freed memory as it is")
    env = environment(fault.scenario, fault.wrong)
    before = ["timeout", HANG] if limit(fault) else []
    alone = execute(*before, CALLS, fault.scenario, env=env, code=None)
    as_shell_gives = alone.returncode if alone.returncode >= 0 else 128 - alone.returncode
    recorded = record(fault.scenario, env, before=before, code=as_shell_gives)
    if fault.scenario == "printed_vectors":
        assert "3,4,5,6,7" not in alone.stdout + recorded.stdout
    else:
        assert alone.returncode != 0
    # A callback that never came is not in the trace, and nor is the program's wait for it.
    if fault.status != "differs" and fault.scenario != "callback_of_failure":
        found = verdict(env, *limit(fault))
        assert found["status"] == fault.status, found
        assert named_call(found) in fault.calls.split(), found


# A portable replay still needs the format, and its kernels still print.
@pytest.mark.parametrize(
    "fault",
    [fault for fault in FAULTS if fault.scenario not in ("intensity_image", "printed_vectors")],
    ids=lambda one: f"{one.scenario}-{one.wrong}",
)
def test_a_portable_replay_avoids_the_fault(fault):
    wrong = environment(fault.scenario, fault.wrong)
    record(fault.scenario, environment(fault.scenario, fault.right))
    assert run("--portable", "--timeout", "20", env=wrong)["status"] == "match"


def planted(function, driver):
    fault = {"FAULT": function, "FAULT_DRIVER": FAULTY, "OCL_ICD_VENDORS": driver}
    return os.environ | fault


def with_layer(function):
    return planted(function, FAULTY) | {"OPENCL_LAYERS": str(LAYER)}


@pytest.mark.parametrize(
    ("function", "right", "wrong"),
    [
        ("clRetainCommandQueue", "CL_SUCCESS", "CL_OUT_OF_HOST_MEMORY"),
        ("clGetMemObjectInfo", "0", "48"),
    ],
)
def test_a_wrong_status_or_answer_is_named_with_both_values(function, right, wrong):
    record("one_launch", planted(function, POCL))
    env = with_layer(function)
    for options in ([], ["--baseline", POCL]):
        found = verdict(env, *options)
        assert (found["status"], named_call(found)) == ("differs", function), found
        assert right in found["first"]["baseline"]
        assert wrong in found["first"]["candidate"]
    assert run(env=env, code=1)["status"] == "differs"
    assert run("--portable", env=env)["status"] == "match"


@pytest.mark.parametrize("function", ["clCreateKernel", "clSetKernelArg", "clReleaseKernel"])
def test_a_recording_that_ended_in_a_call_replays_to_that_call(function):
    env = planted(function, FAULTY)
    record("one_launch", env, before=UNDER_THE_RECORDER, code=128 + signal.SIGABRT)
    found = verdict(with_layer(function))
    assert (found["status"], named_call(found)) == ("crashed", function), found
    found = verdict(env)
    assert found["status"] == "inconclusive", found
    assert function in found["reason"]
    assert run(env=env, code=125)["status"] == "inconclusive"


def test_a_cancelled_launch_may_be_refused_or_fail_later():
    taking = environment("cancelled_launch", "intel")
    refusing = taking | {"FAULT": "refuse append 0 0 1", "FAULT_DRIVER": vendors("intel")}
    record("cancelled_launch", taking)
    assert run(env=refusing | {"OPENCL_LAYERS": str(LAYER)})["status"] == "match"
    record("cancelled_launch", refusing, before=UNDER_THE_RECORDER)
    assert run(env=taking)["status"] == "match"
