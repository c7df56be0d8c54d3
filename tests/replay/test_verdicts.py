"""Each way in which a replay can end."""

import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support.harness import CLREPLAY, clreplay, counted, counting, record, run
from support.wrong_drivers import change_data


def test_a_difference_is_located():
    record("patchable", "steps", 5)
    change_data("result", lambda data: data[:40] + struct.pack("I", 99) + data[44:])
    done = clreplay("run", "t.cltrace", code=1)
    assert done.stdout.startswith("differs")
    assert "kernel step_up" in done.stderr
    assert "uint 10, which is 25 and was 99" in done.stderr


@pytest.mark.parametrize("store", [b"= 0;", b"+= 0;"])
def test_a_kernel_that_writes_zeros_or_nothing_is_not_masked(store):
    record("api", "half_written")
    change_data("result", lambda data: data[:256] + bytes(256))
    change_data("source", lambda text: text.replace(b"= 7;", store))
    assert run(code=1)["status"] == "differs"


def test_a_difference_that_no_patch_explains():
    record("patchable", "reacts", "elsewhere")
    change_data("source", lambda text: text.replace(b"+= add", b"-= add"))
    assert run("--set", "first.gain=3", "--open-loop", code=1)["status"] == "differs"


def test_a_failed_build_gives_the_log():
    record("patchable", "steps", 5)
    change_data("source", lambda text: text + b" nonsense_here x;")
    result = run(code=125)
    assert result["status"] == "unsupported"
    assert "nonsense_here" in result["error"]


@pytest.mark.parametrize(("mode", "status"), [(13, "crashed"), (17, "hung")])
def test_the_guilty_launch_is_named(driver, mode, status):
    record("patchable", "faults")
    run()
    Path("out.bin").write_text("old")
    result = run("--set", f"risky.mode={mode}", "--timeout", 3, "--save", "last=out.bin", code=1)
    assert result["status"] == status
    assert "launch 1 (kernel risky" in result["error"]
    assert Path("out.bin").read_text() == "old"


def test_a_failure_that_shows_only_in_an_event():
    record("patchable", "steps", 5, 6)
    result = run("--portable", env=counting(COUNTING_FAIL_EVENTS="1"), code=1)
    assert result["status"] == "crashed"
    assert "CL_OUT_OF_RESOURCES (-5) in launch 0" in result["error"]


def test_commands_in_flight_are_bounded_without_a_wait_for_each():
    record("api", "repeats", 10000)
    run("--portable", env=counting())
    assert 10000 // 1024 <= counted()["wait"] <= 50


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_supervisor(number):
    record("patchable", "faults")
    command = [CLREPLAY, "run", "t.cltrace", "--set", "risky.mode=17"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=counting()) as supervisor:
        while not (Path("calls.log").exists() and counted()["risky"]):
            assert supervisor.poll() is None
            time.sleep(0.05)
        supervisor.send_signal(number)
        # The pipe ends only when the worker, which shares it, is gone too.
        supervisor.communicate(timeout=30)
    assert supervisor.returncode in (128 + number, -number)
