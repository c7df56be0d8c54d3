"""An exported program makes the recorded program's own calls, and so shows a runtime's faults."""

import signal
import subprocess
from pathlib import Path

import pytest

from support.faults import FAULTY, LAYER, UNDER_THE_RECORDER
from support.harness import as_json, clreplay, execute, last_message
from support.scenarios import LACKS_FEATURE, environment, record, vendors

STRICT = "CFLAGS=-std=c11 -Wall -Wextra -Wpedantic -Werror"


def export(env, *options):
    done = as_json("export", "t.cltrace", "-o", "bug", *options, env=env)
    execute("make", "-C", "bug", STRICT)
    return done


def run_on(scenario, driver, code):
    done = execute("./main", cwd="bug", env=environment(scenario, driver), code=code)
    return done.stdout + done.stderr


def record_and_export(scenario, driver, *options, code=0):
    env = environment(scenario, driver)
    record(scenario, env, code=code)
    return export(env, *options)


@pytest.mark.parametrize(
    ("scenario", "driver", "calls"),
    [
        ("buffers", "pocl3", "clEnqueueMapBuffer clEnqueueReadBufferRect CL_MEM_USE_HOST_PTR"),
        ("images", "pocl3", "clEnqueueMapImage"),
        ("programs", "pocl3", "clLinkProgram"),
        ("events", "pocl3", "clSetUserEventStatus"),
        ("callbacks", "pocl3", "clSetEventCallback run_callback_1"),
        ("threads", "pocl3", "start_thread overlap"),
        ("sub_devices", "pocl3", "clCreateSubDevices"),
        ("rejected_calls", "pocl3", "EXPECT(CL_INVALID_"),
        ("svm", "pocl3", "clSVMAlloc"),
        ("command_buffers", "pocl3", "clCommandCopyBufferKHR"),
        ("updated_commands", "intel", "clUpdateMutableCommandsKHR"),
    ],
)
def test_sound_calls_pass(scenario, driver, calls):
    done = record_and_export(scenario, driver)
    assert (done["exit_status"], done["in_doubt"]) == (0, 0)
    main = Path("bug/main.c").read_text()
    assert [call for call in calls.split() if call not in main] == []
    assert Path("bug/turns.h").exists() or scenario not in ("callbacks", "threads")
    assert "as expected" in run_on(scenario, "intel", 0)


@pytest.mark.parametrize(
    ("scenario", "right", "wrong", "code", "words"),
    [
        ("stored_arguments", "pocl7", "pocl3", 1, "and should be"),
        ("cancelled_launch", "intel", "pocl7", 1, "gives CL_SUCCESS (0), and should give CL_"),
        ("host_pointer_of_part", "pocl3", "intel", 1, "CL_MEM_HOST_PTR"),
        ("sub_group_count", "intel", "pocl7", 1, "CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"),
        ("binaries_of_two_devices", "pocl7", "pocl3", 1, "the size 8, and should give 16"),
        ("printed_vectors", "pocl7", "pocl3", 1, "do not print the expected line"),
        ("intensity_image", "oclgrind", "pocl3", 1, "CL_INTENSITY"),
        ("event_released_in_callback", "intel", "pocl3", -signal.SIGABRT, "clSetUserEventStatus"),
        ("sub_device_released_early", "pocl7", "pocl3", None, "signal"),
        ("pointer_list_at_page_end", "intel", "pocl7", -signal.SIGSEGV, "clSetKernelExecInfo"),
    ],
)
def test_a_real_fault_shows(scenario, right, wrong, code, words):
    vendors(wrong)
    assert record_and_export(scenario, right)["exit_status"] == 0
    assert words in run_on(scenario, wrong, code)


def test_a_refused_unmap_shows_whichever_driver_it_was_recorded_on():
    """The fault is a race inside Intel's driver, which the program escapes now and then."""
    env = environment("nested_maps", "intel")
    assert any(record("nested_maps", env, code=None).returncode for _ in range(10))
    export(env, "--baseline", vendors("pocl3"))
    assert "as expected" in run_on("nested_maps", "pocl3", 0)
    refusal = "gives CL_INVALID_VALUE (-30), and should give CL_SUCCESS"
    assert any(refusal in run_on("nested_maps", "intel", None) for _ in range(10))


def test_a_race_between_two_threads_shows():
    env = environment("two_busy_queues", "oclgrind")
    assert record_and_export("two_busy_queues", "pocl3")["exit_status"] == 0
    runs = (execute("./main", cwd="bug", env=env, code=None) for _ in range(10))
    assert any(done.returncode == -signal.SIGABRT and "clFinish" in done.stderr for done in runs)


def test_a_hang_shows():
    assert record_and_export("read_beside_gate", "intel")["exit_status"] == 0
    env = environment("read_beside_gate", "pocl3")
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run("./main", cwd="bug", env=env, timeout=3, check=False)


@pytest.mark.parametrize(
    ("scenario", "has", "lacks", "named"),
    [("two_devices", "pocl3", "intel", "devices"), ("usm", "intel", "pocl3", "INTEL")],
)
def test_what_the_platform_lacks_is_named(scenario, has, lacks, named):
    assert record_and_export(scenario, has)["exit_status"] == 0
    assert named in run_on(scenario, lacks, LACKS_FEATURE).splitlines()[-1]


def test_a_portable_program_has_none_of_these_calls():
    assert record_and_export("threads", "pocl3", "--portable")["exit_status"] == 0
    assert "thread" not in Path("bug/main.c").read_text().replace("pthread-", "")


def test_a_value_that_its_own_driver_contradicts_is_not_expected():
    done = record_and_export("stored_arguments", "pocl3", code=1)
    assert (done["exit_status"], done["in_doubt"]) == (125, 1)
    assert "--baseline" in Path("bug/REPORT.md").read_text()
    assert "--baseline" in run_on("stored_arguments", "pocl7", 125)


@pytest.mark.parametrize(
    ("scenario", "right", "wrong"),
    [
        ("stored_arguments", "pocl7", "pocl3"),
        ("sub_group_count", "intel", "pocl7"),
        ("printed_vectors", "pocl7", "pocl3"),
    ],
)
def test_the_baseline_gives_what_is_expected(scenario, right, wrong):
    done = record_and_export(scenario, wrong, "--baseline", vendors(right), code=None)
    assert (done["exit_status"], done["in_doubt"]) == (1, 0)
    assert "as expected" in run_on(scenario, right, 0)


def test_the_baseline_gives_a_portable_program_its_outputs():
    record_and_export("stored_arguments", "pocl3", "--portable", "--baseline=0:0", code=1)
    assert "as expected" in run_on("stored_arguments", "pocl3", 0)


def record_with_fault(function):
    env = environment("one_launch", "pocl3")
    faulty = env | {"FAULT": function, "FAULT_DRIVER": FAULTY, "OCL_ICD_VENDORS": FAULTY}
    record("one_launch", faulty, before=UNDER_THE_RECORDER, code=None)
    return env, faulty | {"OPENCL_LAYERS": str(LAYER)}


@pytest.mark.parametrize("function", ["clRetainCommandQueue", "clGetMemObjectInfo"])
def test_a_status_or_answer_that_does_not_recur_is_in_doubt(function):
    sound, _ = record_with_fault(function)
    done = export(sound)
    assert (done["exit_status"], done["in_doubt"]) == (125, 1)
    assert function in Path("bug/REPORT.md").read_text()


def test_the_program_ends_with_the_call_that_the_recording_ended_in():
    sound, faulty = record_with_fault("clCreateKernel")
    assert export(sound)["exit_status"] == 125
    crashed = execute("./main", cwd="bug", env=faulty, code=-signal.SIGABRT)
    assert "clCreateKernel" in crashed.stderr
    assert "in the recording it never did" in run_on("one_launch", "pocl7", 0)


def test_a_baseline_that_cannot_run_the_calls_gives_no_program():
    env = environment("usm", "intel")
    record("usm", env)
    words = ["export", "t.cltrace", "-o", "bug", "--baseline", vendors("pocl3")]
    assert "no expected values" in last_message(clreplay(*words, env=env, code=125))
    assert not Path("bug").exists()


def test_a_driver_that_refuses_a_cancelled_launch_is_not_wrong():
    record_and_export("cancelled_launch", "intel")
    run_on("cancelled_launch", "intel", 0)
    fault = {"FAULT": "refuse append 0 0 1", "FAULT_DRIVER": vendors("intel")}
    env = environment("cancelled_launch", "intel") | fault | {"OPENCL_LAYERS": str(LAYER)}
    done = execute("./main", cwd="bug", env=env, code=LACKS_FEATURE)
    assert "after a failed event" in done.stdout
