"""The layer under ThreadSanitizer, which finds data races and locks taken in two orders."""

import os
import shutil
import subprocess

import pytest

from support.harness import BUILD, TIMEOUT, execute, run, sweep

# The driver's own accesses are left out, since the sanitizer cannot see the order that it keeps.
# ignore_noninstrumented_modules would do that too, but it silences all reports about locks.
SANITIZER = "ignore_interceptors_accesses=1 detect_deadlocks=1 second_deadlock_stack=1"
PATCH = "--set=add.by=expr:recorded"


def record_threads(argument, *options, polling=False):
    return run_threads(argument, "record", "-o", "t.cltrace", *options, polling=polling)


def run_threads(argument, *words, polling=False):
    """With `polling`, callbacks run inside the recorder's own calls to the driver."""
    shutil.copytree(BUILD / "bin", "prefix/bin")
    shutil.copytree(BUILD / "lib", "prefix/lib", symlinks=True)
    shutil.copy(BUILD / "tests/libtsan_layer.so", "prefix/lib/clreplay/libclreplay-layer.so")
    below = f"{BUILD}/tests/libpolling_layer.so:" if polling else ""
    # The sanitizer needs fixed addresses.
    script = f"OPENCL_LAYERS={below}$OPENCL_LAYERS exec setarch -R {BUILD}/tests/threads {argument}"
    return subprocess.run(
        ["prefix/bin/clreplay", *words, "--keep-loader", "--", "sh", "-c", script],
        env=os.environ | {"TSAN_OPTIONS": SANITIZER},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


@pytest.mark.parametrize(
    ("options", "polling"), [([], False), ([PATCH], False), (["--outputs=hash", PATCH], True)]
)
def test_buffers(options, polling):
    done = record_threads("buffers", *options, polling=polling)
    assert done.returncode == 0, done.stderr
    result = run()
    assert (result["status"], result["launches"], result["outputs_checked"]) == ("match", 240, 480)


@pytest.mark.parametrize("polling", [False, True])
def test_fine_grained_memory(polling):
    done = record_threads("svm", polling=polling)
    assert done.returncode == 0, done.stderr
    result = run()
    assert (result["status"], result["launches"], result["unrecorded"]) == ("match", 360, [])


def test_a_window_with_a_patch():
    """One thread's user event may hold back what comes before the window; the trace says so."""
    done = record_threads("svm", "--launches=100-199", PATCH, polling=True)
    assert done.returncode == 0, done.stderr
    result = run(code=None)
    assert result["launches"] >= 100
    assert result["status"] == "match" or result["unrecorded"]


def test_blocks():
    layer = str(BUILD / "tests/libtsan_layer.so")
    env = os.environ | {"TSAN_OPTIONS": SANITIZER, "OPENCL_LAYERS": layer}
    execute("setarch", "-R", BUILD / "tests/threads", "blocks", layer, env=env)


def test_winners():
    record_threads("buffers")
    shutil.rmtree("prefix")
    patches = ["--vary=options+=-DTUNED", PATCH, "--open-loop"]
    sweep(*patches, "--minimize=time", "--repeats=1", "--best=tuned.json")
    done = run_threads("svm", "apply", "tuned.json")
    assert done.returncode == 0, done.stderr
    assert "tuned: add at global 64" in done.stderr
    assert "left alone" not in done.stderr


def test_the_sanitizer_sees_planted_faults():
    reports = record_threads("faults").stderr
    assert "ThreadSanitizer: data race" in reports
    assert "ThreadSanitizer: lock-order-inversion" in reports
