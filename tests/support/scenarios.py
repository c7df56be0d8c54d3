"""Runs the scenarios of tests/programs/calls on drivers that are known by name.

Oclgrind and rusticl join the test drivers here. They are too slow, and lack too much, for the other
tests. A sanitizer would report their own faults, so they stay out of such a build.
"""

import os
from pathlib import Path

import pytest

from support.harness import BUILD, CLREPLAY, POCL, SANITIZED, as_json, driver_named, execute

CALLS = BUILD / "tests/calls"
LACKS_FEATURE = 77
DEBIAN_DRIVERS = {
    "oclgrind": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "rusticl": "/etc/OpenCL/vendors/rusticl.icd",
}


def vendors(name):
    """What selects the driver. It skips the test if the driver is not at hand."""
    if name not in DEBIAN_DRIVERS:
        return POCL if name == "pocl3" else driver_named(name.removeprefix("pocl"))
    if SANITIZED or not Path(DEBIAN_DRIVERS[name]).exists():
        pytest.skip(f"it needs the driver {name}")
    return DEBIAN_DRIVERS[name]


def environment(scenario, driver):
    more = {"OCL_ICD_VENDORS": vendors(driver), "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}
    # PoCL makes as many sub-devices as it has threads, which is otherwise one for each core.
    more |= {"POCL_MAX_PTHREAD_COUNT": "2"}
    if scenario.endswith("two_devices"):
        more["POCL_DEVICES"] = "basic basic"
    return os.environ | more


def logging_to(name):
    """What to add to an environment for logging_layer.c. It goes above the recorder."""
    Path(name).write_text("")
    layer = str(BUILD / "tests/liblogging_layer.so")
    return {"OPENCL_LAYERS": layer, "CALL_LOG": name, "CLREPLAY_ALLOW": name}


def record(scenario, env, trace="t.cltrace", before=(), code=0):
    """Records one or more scenarios, with the words `before` in front of the command."""
    command = [CLREPLAY, "record", "-o", trace, "--", *before, CALLS, *scenario.split()]
    done = execute(*command, env=env, code=None)
    if done.returncode == LACKS_FEATURE:
        pytest.skip("the driver lacks the feature")
    assert code in (None, done.returncode), done.stderr
    return done


def verdict(env, *options, trace="t.cltrace"):
    [found] = as_json("compare", trace, *options, env=env, code=None)["traces"]
    print(found)  # A test that fails shows this.
    return found
