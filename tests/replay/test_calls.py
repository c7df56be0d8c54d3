"""A replay makes the program's own calls, as a separate layer sees them, and raises no alarm."""

import re
from pathlib import Path

import pytest

from support import harness, same_calls
from support.harness import ROOT, run
from support.scenarios import environment, logging_to, record, verdict

FULL = ["pocl3", "pocl7", "intel"]
ALL = [*FULL, "rusticl", "oclgrind"]
# The drivers that have the features of each scenario, and run it rightly.
SOUND = {
    "buffers": ALL,
    "images": ALL,
    "events": ALL,
    "callbacks": ALL,
    "programs": ALL,
    "contexts": ALL,
    "rejected_calls": ALL,
    "threads": [*FULL, "rusticl"],
    "host_function": [*FULL, "oclgrind"],
    "sub_devices": FULL,
    "svm": FULL,
    "usm": ["pocl7", "intel"],
    "command_buffers": FULL,
    "updated_commands": ["intel"],
    "rare_calls": ["intel"],
    "binaries": ALL,
}
IN_OTHER_PROGRAMS = {
    "clCommandSVMMemFillKHR",
    "clCommandSVMMemcpyKHR",
    "clCreatePipe",
    "clCreateProgramWithIL",
    "clCreateProgramWithILKHR",
    "clSetProgramSpecializationConstant",
}
UNTRIED = {
    "clCreateBufferNV",
    "clCreateBufferWithPropertiesINTEL",
    "clCreateCommandQueueWithPropertiesKHR",
    "clCreateProgramWithBuiltInKernels",
    "clGetKernelSubGroupInfoKHR",
}


def sound_on(*names):
    """The scenarios go into one process, since starting a driver costs more than they do."""
    found = [scenario for scenario in SOUND if set(names) <= set(SOUND[scenario])]
    # A binary is for one driver.
    return " ".join(one for one in found if len(names) == 1 or one != "binaries")


def expect_same_calls(env):
    result = run(env=env | logging_to("replay.log"))
    assert (result["status"], result["unrecorded"]) == ("match", [])
    logs = ("program.log", "replay.log")
    assert same_calls.differences(*logs, skips_idle_programs=True, allows_timing=True) == []


@pytest.mark.parametrize(
    ("name", "scenario"),
    [
        *(("pocl3", scenario) for scenario in sound_on("pocl3").split()),
        *(pytest.param(name, sound_on(name), id=name) for name in ALL[1:]),
        ("pocl3", "two_devices"),
        ("pocl7", "two_devices"),
    ],
)
def test_a_replay_makes_the_same_calls(scenario, name):
    env = environment(scenario, name)
    record(scenario, env | logging_to("program.log"))
    expect_same_calls(env)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("pocl7", "builds spirv"),
        ("intel", "builds spirv CreateProgramWithILKHR"),
        ("intel", "devices pipes"),
        ("pocl7", "devices command_buffer_with_svm"),
        ("pocl3", "with_pyopencl"),
    ],
)
def test_other_programs_get_the_same_calls_too(name, command):
    env = environment(command, name)
    harness.record(*command.split(), env=env | logging_to("program.log"))
    expect_same_calls(env)


@pytest.mark.parametrize(
    ("recorded", "other"),
    [*(("pocl3", name) for name in ALL[1:]), ("intel", "pocl7"), ("oclgrind", "pocl3")],
)
def test_a_sound_program_is_the_same_on_another_driver(recorded, other):
    scenarios = sound_on(recorded, other)
    there = environment(scenarios, other)
    record(scenarios, environment(scenarios, recorded))
    found = verdict(there)
    assert found["status"] == "same", found


@pytest.mark.parametrize("other", ["pocl7", "intel"])
def test_two_devices_are_the_same_on_another_driver_even_if_it_has_one(other):
    there = environment("two_devices", other)
    record("two_devices", environment("two_devices", "pocl3"))
    found = verdict(there)
    assert found["status"] == "same", found


@pytest.mark.parametrize("scenario", ["programs", "rejected_calls"])
def test_compare_also_builds_what_is_never_launched(scenario):
    env = environment(scenario, "pocl3")
    record(scenario, env | logging_to("program.log"))
    assert verdict(env | logging_to("replay.log"))["status"] == "same"
    assert same_calls.differences("program.log", "replay.log") == []


def test_the_scenarios_and_the_logging_layer_keep_up_with_the_table_of_functions():
    def names(*paths):
        return {name for path in paths for name in re.findall(r"\bcl[A-Z]\w+", path.read_text())}

    table = names(ROOT / "src/trace/codec/functions.c")
    scenarios = [*Path(ROOT, "tests/programs/calls").iterdir(), ROOT / "bench/opencl.c"]
    assert table - names(ROOT / "tests/support/logged_functions.h") == {"clCreateBufferNV"}
    assert table - names(*scenarios) == IN_OTHER_PROGRAMS | UNTRIED
