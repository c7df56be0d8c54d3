"""The layer under ThreadSanitizer."""

import os
import shutil
import subprocess

import pytest

from support.harness import BUILD, TIMEOUT, run


def record_threads(options=(), arguments=()):
    shutil.copytree(BUILD / "bin", "prefix/bin")
    shutil.copytree(BUILD / "lib/clreplay", "prefix/lib/clreplay")
    shutil.copy(BUILD / "tests/libtsan_layer.so", "prefix/lib/clreplay/libclreplay-layer.so")
    command = ["prefix/bin/clreplay", "record", "--keep-loader", "-o", "t.cltrace", *options, "--"]
    # The sanitizer needs fixed addresses, and cannot see the order that the driver keeps inside.
    command += ["setarch", "-R", BUILD / "tests/threads", *arguments]
    more = {"TSAN_OPTIONS": "ignore_noninstrumented_modules=1 detect_deadlocks=0"}
    return subprocess.run(
        command, env=os.environ | more, capture_output=True, text=True, timeout=TIMEOUT
    )


@pytest.mark.parametrize("options", [[], ["--outputs=hash"], ["--set=add.by=expr:recorded"]])
def test_no_race(options):
    done = record_threads(options)
    assert done.returncode == 0, done.stderr
    result = run()
    assert (result["status"], result["launches"], result["outputs_checked"]) == ("match", 240, 480)


def test_the_sanitizer_sees_a_planted_race():
    assert "ThreadSanitizer: data race" in record_threads(arguments=["race"]).stderr
