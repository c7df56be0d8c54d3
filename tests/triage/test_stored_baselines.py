"""A stored baseline names what a live one would, and says so where it cannot tell."""

import json
import shutil
from pathlib import Path

import pytest

from support import faults, scenarios
from support.harness import (
    POCL,
    ROOT,
    as_json,
    clreplay,
    counted,
    counting,
    driver_named,
    execute,
    last_message,
    python,
    record,
)
from support.wrong_drivers import recorded, verdict

STORED = "--baseline=t.clbase"
N = 256
WORD = 2**32


@pytest.fixture(autouse=True)
def pocl(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)


def store(*options):
    [made] = as_json("baseline", "t.cltrace", *options)["baselines"]
    assert made["bytes"] == Path("t.clbase").stat().st_size
    return made


def patched(patch, *options, code=1):
    return verdict(STORED, f"--candidate-set={patch}", *options, code=code)


def places(found):
    return [(one["launch"], one["kernel"]) for one in found["culprits"]]


def integers_after(stirs):
    """What `integers` has after so many launches of `stir`."""
    v = list(range(1, N + 1))
    for n in range(stirs):
        v = [(x * 3 + n) % WORD for x in v]
        v[n % N] += n < stirs - 1
    return v


def test_a_buried_launch_of_a_real_driver_is_named_reduced_and_exported():
    new = driver_named("7")
    record("regressions", "buried")
    made = store(f"--device={POCL}", "-o", "t.clbase")
    assert made["bytes"] < made["bytes_changed"] / 10 <= 5000 * 4 * N / 10
    report = as_json("compare", "t.cltrace", STORED, f"--candidate={new}", code=1)
    [found] = report["traces"]
    assert places(found) == [(3210, "turn")]
    assert (found["first"]["sampled"], found["commands_unjudged"]) == (False, 0)
    assert "3.1" in report["baseline"]
    assert "CL_DEVICE_EXTENSIONS" in [change["name"] for change in report["changes"]]

    small = as_json("reduce", "t.cltrace", STORED, f"--candidate={new}", "-o", "small.cltrace")
    assert (small["launches"], small["launches_before"]) == (1, 5000)
    assert small["verdict"]["first"]["baseline"] == found["first"]["baseline"]
    assert as_json("run", "small.cltrace")["status"] == "match"
    assert (
        as_json("export", "t.cltrace", STORED, f"--device={new}", "-o", "bug")["exit_status"] == 1
    )
    execute("make", "-s", "-C", "bug", "run")


def test_a_launch_without_values_is_named_by_its_samples_or_its_digest():
    record("long_runs", "integers", 80)
    assert store("--keep=0%")["launches_kept"] == 12
    assert verdict(STORED, "--every-launch")["status"] == "same"

    found = patched("stir@30.by=31")
    first, right = found["first"], integers_after(31)
    assert places(found) == [(60, "stir")]
    assert first["sampled"]
    assert int(first["baseline"]) == right[first["element"]] == int(first["candidate"]) - 1
    assert found["commands_unjudged"] > 0

    done = clreplay("compare", "t.cltrace", STORED, "--candidate-set=poke@30.at=99", code=1)
    assert "launch 61, kernel poke, argument v: at least 1 of 256" in done.stdout
    found = patched("poke@2.by=5")
    assert (found["first"]["sampled"], found["first"]["count"]) == (False, 1)


def test_a_fault_among_views_is_not_blamed_on_what_passes_it_on():
    record("long_runs", "views", 30)
    store("--keep=0%")
    assert places(patched("stir@22.by=0")) == [(44, "stir")]


def test_rounding_is_tolerated_and_a_fault_among_it_is_not():
    record("long_runs", "reals", 600)
    made = store()
    assert made["bytes"] < 600 * 4 * N / 8
    rounds = "define:NUDGE=1"
    found = patched(rounds, "--ulp=8", code=0)
    assert found["status"] == "same"
    assert 0 < found["commands_unjudged"] <= 600 - made["launches_kept"] + 50
    assert patched(rounds, "--ulp=8", "--every-launch", code=125)["status"] == "inconclusive"
    assert places(patched(rounds)) == [(0, "settle")]
    # Without other rounding, the inputs are the baseline's, and a sample is proof.
    assert places(patched("settle@590.by=3", "--ulp=8")) == [(590, "settle")]
    found = patched(rounds, "--candidate-set=settle@590.by=3", "--ulp=8", code=None)
    assert found["status"] in ("differs", "inconclusive")
    assert places(found) == [(590, "settle")]


def test_a_kernel_that_magnifies_earlier_rounding_is_never_called_wrong():
    record("long_runs", "reals", 30, "magnifies")
    store("--keep=0%")
    found = patched("define:NUDGE=1", "--ulp=8", code=125)
    assert "--keep all" in found["first"]["cause"]
    store("--keep=all")
    found = patched("define:NUDGE=1", "--ulp=8", code=0)
    assert (found["status"], found["commands_unjudged"]) == ("same", 0)


def test_other_nans_and_zeros_need_no_values():
    record("long_runs", "marks", 30)
    store("--keep=0%")
    assert patched("define:ODD=1", code=0)["status"] == "same"


def test_a_race_is_unstable_and_hides_no_fault_beside_it():
    recorded("one_launch", "EACH v[i] = i < 32 ? noise() + i : BAD && i == 40;")
    assert store()["varying"] == ["k"]
    assert verdict(STORED)["status"] == "unstable"
    first = patched("define:BAD=1")["first"]
    assert (first["element"], first["unstable"]) == (40, False)


def test_a_large_buffer_is_bisected():
    record("crowds", "large_buffer", 300)
    store()
    env = counting(FAULT="skip odd 0 0 1", FAULT_DRIVER=faults.FAULTY)
    env["OPENCL_LAYERS"] += f":{faults.LAYER}"
    found = verdict(STORED, f"--candidate={faults.FAULTY}", env=env, code=1)
    assert places(found) == [(100, "odd")]
    assert 0 < counted()["large_map"] < 300


def test_a_launch_without_values_is_cut_out_up_to_the_next_that_has_some():
    new = f"--candidate={driver_named('7')}"
    record("long_runs", "fickle_launch", 600)
    store()
    first = verdict(STORED, new, code=1)["first"]
    assert (first["launch"], first["sampled"]) == (407, True)
    assert 1 < as_json("reduce", "t.cltrace", STORED, new, "-o", "s.cltrace")["launches"] < 150
    assert as_json("run", "s.cltrace")["status"] == "match"


def test_printed_text_and_answers_are_stored():
    """The first recording has the wrong answer, so only the stored one can show that."""
    env = scenarios.environment("sub_group_count", "pocl7")
    scenarios.record("sub_group_count", env, code=1)
    store(f"--device={driver_named('intel')}")
    first = verdict(STORED, f"--candidate={driver_named('7')}", code=1)["first"]
    assert (first["call"], first["aspect"]) == ("clGetKernelSubGroupInfo", "answer")

    scenarios.record("printed_vectors", env)
    store(f"--device={driver_named('7')}")
    assert verdict(STORED, f"--candidate={POCL}", code=1)["status"] == "differs"


def test_folders_and_the_tie_to_the_trace():
    Path("traces/deep").mkdir(parents=True)
    for start, path in ((1, "traces/a.cltrace"), (2, "traces/deep/a.cltrace")):
        record("long_runs", "integers", 4, start)
        shutil.move("t.cltrace", path)
    Path("traces/bad.cltrace").write_text("no trace")
    made = as_json("baseline", "traces", "-o", "kept", code=2)["baselines"]
    assert [one.get("output") for one in made] == ["kept/a.clbase", None, "kept/deep/a.clbase"]
    assert str(Path.cwd()).encode() not in Path("kept/a.clbase").read_bytes()

    Path("traces/bad.cltrace").unlink()
    clreplay("pack", "traces/a.cltrace", "-o", "traces/packed.cltrace")
    found = as_json("compare", "traces", "--baseline=kept")["traces"]
    assert [one["status"] for one in found] == ["same"] * 3
    done = clreplay("compare", "traces/deep/a.cltrace", "--baseline=kept/a.clbase", code=2)
    assert "was made from another trace" in done.stdout


@pytest.fixture
def frozen():
    """traces/README.md says how it was made."""
    shutil.copy(ROOT / "traces/heat.cltrace", "t.cltrace")
    shutil.copy(ROOT / "traces/heat.clbase", "t.clbase")
    return Path("t.clbase").read_bytes()


def test_the_frozen_baseline_serves_on_each_driver(frozen, driver):
    assert verdict(STORED, "--every-launch", "--rtol=1e-5", "--atol=1e-30")["status"] == "same"
    first = patched("diffuse@150.rate=0.2", "--rtol=1e-5", "--atol=1e-30")["first"]
    assert (first["launch"], first["sampled"]) == (150, False)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: b"", "damaged or cut off"),
        (lambda data: data[:10], "damaged or cut off"),
        (lambda data: data[:-1], "damaged or cut off"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged or cut off"),
        (lambda data: data[:19] + b"\2" + data[20:], "has version 2"),
        (lambda data: b"some text", "is not a stored baseline"),
    ],
)
def test_a_file_that_cannot_be_read(frozen, change, words):
    Path("t.clbase").write_bytes(change(frozen))
    assert words in verdict(STORED, code=2)["error"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compare", STORED, "--slower-than=2"], "needs a driver as the --baseline"),
        (["compare", STORED, "--html=t.clbase"], "would replace the input"),
        (["run", "--device=t.clbase"], "can run nothing"),
        (["reduce", STORED, "--test=true", "-o", "s.cltrace"], "give a driver"),
        (["baseline", "-o", "t.cltrace"], "would replace the input"),
        (["baseline", "-o", "-"], "cannot go to standard output"),
        (["baseline", "--keep=5"], "such as 25%"),
        (["baseline", "t.cltrace", "-o", "two.clbase"], "give a folder"),
    ],
)
def test_refusals(frozen, words, message):
    assert message in last_message(clreplay(*words, "t.cltrace", code=2))
    assert Path("t.clbase").read_bytes() == frozen


def test_from_python():
    record("long_runs", "integers", 4)
    script = """import clreplay, json
trace = clreplay.open("t.cltrace")
made = trace.baseline(keep="all")
found = trace.compare(baseline="t.clbase", candidate_set={"stir@1.by": 9})
print(json.dumps([made.status, found.details["traces"][0]["first"]["launch"]]))"""
    assert json.loads(python("-c", script).stdout) == ["written", 2]
