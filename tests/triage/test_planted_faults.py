"""Plants seeded faults in a driver, through a layer. None that reaches an output may pass.

Whether one does is told by the program itself, which runs under the same fault. CLREPLAY_TEST_JOBS
may list shell scripts of real applications, with colons, in place of the programs here, and
CLREPLAY_TEST_ROUNDS says how many faults of each kind a job gets.
"""

import collections
import os
import random
from pathlib import Path

import pytest

from support import trace_file
from support.faults import FAULTY, LAYER, UNDER_THE_RECORDER
from support.harness import POCL, as_json, clreplay, execute, program

KINDS = ["drop", "flip", "skip", "refuse"]
ROUNDS = int(os.environ.get("CLREPLAY_TEST_ROUNDS", "1"))
SCRIPTS = [Path(path) for path in os.environ.get("CLREPLAY_TEST_JOBS", "").split(":") if path]
JOBS = {script.stem: ["sh", script.resolve()] for script in SCRIPTS} or {
    "pipeline": program("pipeline", "frames"),
    "pyopencl": program("with_pyopencl"),
    "clblast": program("manual", "clblast"),
}


def record(job, folder, **options):
    """The job's traces, by name."""
    Path(folder).mkdir()
    clreplay("record", "-o", f"{folder}/t.cltrace", "--", *job, **options)
    return {path.name: path for path in sorted(Path(folder).iterdir())}


def records(trace):
    return [record for frame in trace_file.load(trace)[1] for record in frame]


def what_the_host_got(trace):
    """Threads may finish their reads in any order."""
    return sorted(record["data"] for record in records(trace) if record["kind"] == "result")


def launches_by_name(trace):
    names, launches = {}, collections.Counter()
    for record in records(trace):
        if record["kind"] == "kernel":
            names[record["id"]] = record["name"]
        elif record["kind"] == "launch" and not record["status"]:
            launches[names[record["kernel"]]] += 1
    return launches


def with_fault(kind, trace, rng):
    kernel, count = rng.choice(sorted(launches_by_name(trace).items()))
    return os.environ | {
        "FAULT": f"{kind} {kernel} {rng.randrange(count)} {count} {rng.getrandbits(30)}",
        "FAULT_DRIVER": FAULTY,
        "OCL_ICD_VENDORS": FAULTY,
    }


def export(trace):
    folder = f"exported-{trace.name}"
    if not Path(folder).exists():
        clreplay("export", trace, "-o", folder)
        execute("cc", "main.c", "-lOpenCL", "-lm", "-o", "exported", cwd=folder)
        execute("./exported", cwd=folder)
    return folder


def exit_statuses(trace, env):
    sides = ["--candidate", FAULTY]
    options = {"env": env | {"OPENCL_LAYERS": str(LAYER)}, "code": None}
    done = {
        "run": clreplay("run", trace, **options),
        "compare": clreplay("compare", trace, *sides, **options),
        "compare with a baseline": clreplay(
            "compare", trace, "--baseline", POCL, *sides, **options
        ),
        "export": execute("./exported", cwd=export(trace), **options),
    }
    return {name: process.returncode for name, process in done.items()}


@pytest.mark.parametrize("name", JOBS)
def test_no_fault_that_reaches_an_output_passes(name, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("MALLOC_PERTURB_", "190")
    rng, tally = random.Random(name), collections.Counter()
    sound = record(JOBS[name], "sound")
    traces = [trace for trace in sound.values() if launches_by_name(trace)]
    assert {as_json("run", trace)["status"] for trace in traces} == {"match"}

    for number, kind in enumerate(KINDS * ROUNDS):
        trace = rng.choice(traces)
        env = with_fault(kind, trace, rng)
        faulty = record(
            UNDER_THE_RECORDER + JOBS[name], f"faulty-{number}", env=env, code=None
        ).get(trace.name)
        if not faulty:
            continue  # An earlier process of the job has a kernel of that name, and has ended it.
        reaches = kind == "refuse" or what_the_host_got(faulty) != what_the_host_got(trace)
        statuses = exit_statuses(trace, env)
        assert set(statuses.values()) == {int(reaches)}, f"{env['FAULT']}: {statuses}"
        tally[kind, reaches] += 1

    print(name, dict(tally))
    assert any(tally[kind, True] for kind in ("drop", "flip", "skip"))


def test_a_reduction_does_not_rest_on_what_its_worker_ran_before(monkeypatch):
    """A process skips each launch but its first, so one alone fails only in a warm worker."""
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    trace = record(program("regressions", "twice"), "twice")["t.cltrace"]
    fault = {"FAULT": "skip stir 1 0 0", "FAULT_DRIVER": FAULTY, "OPENCL_LAYERS": str(LAYER)}
    sides = ["--baseline", POCL, "--candidate", FAULTY]
    done = as_json("reduce", trace, *sides, "-o", "s.cltrace", env=os.environ | fault)
    assert (done["launches"], done["verdict"]["status"]) == (2, "differs")
    clreplay("compare", "s.cltrace", *sides, env=os.environ | fault, code=1)
