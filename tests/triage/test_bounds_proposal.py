"""`clreplay bounds` allows what is legal, and nothing else. See tests/programs/bounded.py."""

import json
import os
import re
from pathlib import Path

import pytest

from support.faults import FAULTY, LAYER
from support.harness import POCL, as_json, clreplay, driver_named, python, record, run
from support.wrong_drivers import change_data, verdict

BOUNDS = ["--bounds", "bounds.txt"]


@pytest.fixture(autouse=True)
def on_pocl(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)


def proposal(*devices, **options):
    words = [f"--device={device}" for device in devices]
    return as_json("bounds", "t.cltrace", *words, "-o", "bounds.txt", **options)


def rules_in_file():
    lines = Path("bounds.txt").read_text().splitlines()
    return [" ".join(line.split()) for line in lines if line and not line.startswith("#")]


def with_fault(fault):
    return os.environ | {"FAULT": fault, "FAULT_DRIVER": FAULTY, "OPENCL_LAYERS": str(LAYER)}


def test_the_proposal_serves_compare_and_run_and_hides_no_fault():
    intel = driver_named("intel")
    record("bounded", "between_drivers")
    result = proposal(POCL, intel)
    assert (result["status"], result["wrong"], result["unbounded"]) == ("written", [], [])
    assert [rule["rule"] for rule in result["rules"]] == rules_in_file()
    rules = {(rule["kernel"], rule["outputs"]): rule for rule in result["rules"]}
    assert rules["append", False]["rule"] == "append.list unordered"
    assert rules["append", False]["kinds"] == ["order"]
    assert re.fullmatch(r"sum.total type=long distance=\d{4}", rules["sum", False]["rule"])
    assert rules["shrink", False]["rule"].startswith("shrink.point lanes=x ")
    assert rules["shrink", True]["rule"].startswith("shrink.point outputs lanes=x ")
    assert "\n# order: the same elements" in Path("bounds.txt").read_text()

    assert verdict("--baseline", intel, "--candidate", POCL, *BOUNDS)["status"] == "same"
    assert run("--device", intel, *BOUNDS)["status"] == "match"
    change_data("source", lambda text: text.replace(b"FAULT 0\n", b"FAULT OTHER\n"))
    culprits = verdict("--baseline", POCL, "--candidate", intel, *BOUNDS, code=1)["culprits"]
    assert [(at["kernel"], at["kind"]) for at in culprits] == [
        ("shrink", "wrong"),
        ("append", "wrong"),
    ]


def test_what_is_wrong_gets_no_bound_and_neither_do_the_outputs():
    intel = driver_named("intel")
    record("bounded", "between_drivers")
    change_data("source", lambda text: text.replace(b"FAULT 0\n", b"FAULT OTHER\n"))
    result = proposal(POCL, intel, code=1)
    assert (result["status"], result["odd_one_out"]) == ("differs", [])
    assert [(at["kernel"], at["argument"]) for at in result["wrong"]] == [
        ("shrink", "point"),
        ("append", "list"),
    ]
    assert [rule.split()[:2] for rule in rules_in_file()] == [["sum.total", "type=long"]]


@pytest.mark.parametrize("fault", ["skip move 0 1 0", "clSetKernelArg"])
def test_the_odd_one_out_is_named(fault):
    record("bounded", "all_kinds")
    result = proposal(POCL, FAULTY, POCL, env=with_fault(fault), code=1)
    (odd,) = result["odd_one_out"]
    assert (odd["device"], result["rules"]) == (FAULTY, [])
    assert "the odd one out is device 2, " in Path("bounds.txt").read_text()
    if fault.startswith("skip"):
        assert (odd["kernel"], len(result["wrong"])) == ("move", 2)
    else:
        assert [(one["device"], one["status"]) for one in result["faults"]] == [(FAULTY, "crashed")]


def test_python_proposes_and_takes_the_file():
    record("bounded", "all_kinds")
    script = f"""import clreplay, json
report = clreplay.bounds("t.cltrace", devices=[{POCL!r}] * 2, output="bounds.txt", margin=2)
again = clreplay.compare("t.cltrace", bounds="bounds.txt", rule="sum.total distance=1")
print(json.dumps([report.status, report.details["margin"], again.status]))"""
    assert json.loads(python("-c", script).stdout) == ["written", 2, "same"]
    assert rules_in_file() == []


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["-d", POCL, "-o", "bounds.txt"], 2, "two or more drivers"),
        (["-d", POCL, "-d", POCL, "-o", "t.cltrace"], 2, "t.cltrace"),
        (["-d", POCL, "-d", POCL, "-o", "bounds.txt", "absent.cltrace"], 2, "absent.cltrace"),
        (["-d", POCL, "-d", POCL, "-d", "no such", "-o", "bounds.txt"], 125, "no such"),
    ],
)
def test_bad_input_costs_no_file(words, code, message):
    record("bounded", "all_kinds")
    Path("bounds.txt").write_text("mine")
    trace = Path("t.cltrace").read_bytes()
    assert message in clreplay("bounds", "t.cltrace", *words, code=code).stderr
    assert (Path("bounds.txt").read_text(), Path("t.cltrace").read_bytes()) == ("mine", trace)
