"""Runs clreplay and the programs under tests/programs, as a user would."""

import collections
import csv
import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLREPLAY_BUILD", ROOT / "build")).resolve()
CLREPLAY = BUILD / "bin/clreplay"
PACKAGES = BUILD / "lib/python3/dist-packages"
SANITIZED = "libasan" in CLREPLAY.read_text("latin1") if CLREPLAY.exists() else False
KERNEL_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "clreplay-tests"
TIMEOUT = 120
POCL = "/etc/OpenCL/vendors/pocl.icd"
DRIVERS = os.environ.get("CLREPLAY_TEST_DRIVERS", POCL).split(":")


def driver_named(part):
    """One of the test drivers: "intel", or "7" for PoCL 7.1."""
    found = [driver for driver in DRIVERS if re.search(rf"/[-a-z]*{part}[.\d]*/etc/", driver)]
    if not found:
        pytest.skip(f"it needs the driver {part}")
    return found[0]


def execute(*command, code=0, **options):
    """`code` is the exit status to expect, or None for any."""
    words = [str(word) for word in command]
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("timeout", TIMEOUT)
    done = subprocess.run(words, stderr=subprocess.PIPE, errors="replace", check=False, **options)
    for alarm in ("Sanitizer", "runtime error", "GLib-"):
        assert alarm not in done.stderr, done.stderr
    assert code in (None, done.returncode), f"{words} gave {done.returncode}:\n{done.stderr}"
    return done


def clreplay(*arguments, **options):
    return execute(CLREPLAY, *arguments, **options)


def python_environment():
    """For a Python that imports clreplay: a sanitized library needs its runtime loaded first."""
    env = os.environ | {"PYTHONPATH": str(PACKAGES)}
    if SANITIZED:
        runtime = execute("cc", "-print-file-name=libasan.so").stdout.strip()
        env["LD_PRELOAD"] = f"{runtime}:libstdc++.so.6"
        env["ASAN_OPTIONS"] += ":detect_leaks=0"
    return env


def python(*arguments, env=None, **options):
    """Runs such a Python. `env` has what to add to its environment."""
    return execute(sys.executable, *arguments, env=python_environment() | (env or {}), **options)


def as_json(*arguments, **options):
    return json.loads(clreplay(*arguments, "--json", **options).stdout)


def program(name, *arguments):
    return [sys.executable, ROOT / "tests/programs" / f"{name}.py", *arguments]


def plain(*arguments, more_options="-cl-kernel-arg-info"):
    """What a program prints without clreplay.

    It builds with the option that a recording adds, so that both find one entry in PoCL's cache.
    """
    env = os.environ | {"TEST_BUILD_OPTIONS": more_options}
    done = execute(*program(*arguments), code=None, env=env)
    if done.returncode == 77:
        pytest.skip("the driver lacks the feature")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def record(*arguments, options=(), **more):
    """Records into t.cltrace."""
    return clreplay("record", "-o", "t.cltrace", *options, "--", *program(*arguments), **more)


def run(*arguments, **options):
    return as_json("run", "t.cltrace", *arguments, **options)


def saved(*arguments):
    """The last output of a replay, as uints."""
    run("--save", "last=out.bin", *arguments)
    return read_words("out.bin")


def replayed_outputs(count, *arguments):
    """All outputs, as uints, of a replay that matches with nothing left out."""
    result = run(*(f"--save=read{n}=out{n}" for n in range(count)), *arguments)
    assert (result["status"], result["outputs_checked"]) == ("match", count)
    assert (result["bytes_masked"], result["unrecorded"]) == (0, [])
    return [read_words(f"out{n}") for n in range(count)]


def round_trip(*arguments):
    """The program prints the same under `record`, and a replay gives just that."""
    expected = plain(*arguments)
    assert json.loads(record(*arguments).stdout) == expected
    assert replayed_outputs(len(expected)) == expected
    return expected


def read_words(path):
    data = Path(path).read_bytes()
    return list(struct.unpack(f"{len(data) // 4}I", data))


def sweep(*arguments, **options):
    """Returns the JSON totals with the messages added, and the rows."""
    done = clreplay("sweep", "t.cltrace", "-o", "r.csv", "--json", *arguments, **options)
    with open("r.csv", newline="") as file:
        return json.loads(done.stdout) | {"messages": done.stderr}, list(csv.DictReader(file))


def counting(**more):
    """An environment with the counting layer in it."""
    Path("calls.log").write_text("")
    layer = str(BUILD / "tests/libcounting_layer.so")
    log = {"COUNTING_LOG": "calls.log", "CLREPLAY_ALLOW": "calls.log"}
    return os.environ | {"OPENCL_LAYERS": layer} | log | more


def counted():
    return collections.Counter(Path("calls.log").read_text().split())


def last_message(done):
    return done.stderr.splitlines()[-1]
