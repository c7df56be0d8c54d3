"""Verdicts on real faults of real drivers, and on patches that stand in for others."""

import json
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support.browser import survey
from support.harness import DRIVERS, POCL, ROOT, as_json, clreplay, driver_named, plain, record
from support.wrong_drivers import verdict

SELF = [f"--baseline={DRIVERS[0]}", f"--candidate={DRIVERS[0]}"]


def place(culprit):
    return culprit["launch"], culprit["kernel"], culprit["argument"]


def test_a_real_fault_among_5000_launches(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("regressions", "buried")
    found = verdict(f"--baseline={POCL}", f"--candidate={new}", code=1)
    assert (found["status"], len(found["culprits"])) == ("differs", 1)
    assert place(found["first"]) == (3210, "turn", "v")
    assert found["first"]["count"] == 128
    assert verdict(f"--candidate={new}", code=1)["first"]["kernel"] == "blend"
    assert verdict(f"--candidate={POCL}")["status"] == "same"


def test_each_guilty_kernel_is_listed_once(driver):
    expected = plain("regressions", "reals")
    assert expected[1:] == [0x3F800000] * 3
    record("regressions", "reals")
    patches = ["--candidate-set=rough.by=1.5", "--candidate-set=fine.by=1.0000002"]
    patches += ["--candidate-set=odd@0.bits=0x7fc00001", "--candidate-set=odd@1.bits=0x80000000"]
    drivers = [f"--baseline={driver}", f"--candidate={driver}"]
    rough, fine = verdict(*drivers, *patches, code=1)["culprits"]
    assert (place(rough), place(fine)) == ((0, "rough", "v"), (1, "fine", "v"))
    assert [rough[key] for key in ("element", "baseline", "candidate", "count")] == [
        0,
        "1",
        "1.5",
        4,
    ]
    assert (rough["ulp"], fine["ulp"]) == (2**22, 2)
    assert len(verdict(*drivers, *patches, "--ulp=fine=2", "--ulp=1", code=1)["culprits"]) == 1
    assert len(verdict(*drivers, *patches, "--ulp=rough=2", code=1)["culprits"]) == 2
    found = verdict(*drivers, *patches, "--rtol=0.5")
    assert (found["status"], found["elements_tolerated"]) == ("same", 10)


def test_an_image_with_gaps_between_its_rows(driver):
    plain("images", "on_a_buffer_with_a_pitch")
    record("images", "on_a_buffer_with_a_pitch")
    drivers = [f"--baseline={driver}", f"--candidate={driver}"]
    first = verdict(*drivers, "--candidate-set=paint.by=4", code=1)["first"]
    assert (place(first), first["count"]) == ((0, "paint", "it"), 50 * 4)


def test_a_difference_that_no_output_shows():
    record("regressions", "reals")
    assert verdict(*SELF, "--candidate-set=odd@0.bits=1")["status"] == "same"
    found = verdict(*SELF, "--candidate-set=odd@0.bits=1", "--every-launch", code=1)
    assert place(found["first"]) == (2, "odd", "v")


@pytest.mark.parametrize("drivers", [SELF, []])
def test_a_kernel_that_differs_between_runs_is_unstable(drivers):
    record("regressions", "unstable")
    found = verdict(*drivers)
    assert (found["status"], found["first"]["kernel"]) == ("unstable", "where")


@pytest.mark.parametrize(
    "program", ["faulty unwritten half faulty", "shared_memory linked_list", "api images"]
)
def test_memory_that_is_unwritten_shared_or_an_image(program):
    record(*program.split())
    drivers = [f"--baseline={DRIVERS[0]}", f"--candidate={DRIVERS[-1]}"]
    assert verdict(*drivers, "--every-launch")["status"] == "same"


def test_a_real_crash_names_its_kernel(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", new)
    record("regressions", "long_name")
    for baseline, candidate in [(new, POCL), (POCL, new)]:
        found = verdict(f"--baseline={baseline}", f"--candidate={candidate}", code=1)
        assert (found["status"], found["on_baseline"]) == ("crashed", baseline == POCL)
        assert place(found["first"]) == (1, "k" * 300, None)
        assert found["log"]


def test_faults_are_results_and_the_other_traces_still_run():
    record("patchable", "faults")
    found = verdict(*SELF, "--candidate-set=risky.mode=17", "--timeout=2", code=1)
    assert (found["status"], place(found["first"])) == ("hung", (1, "risky", None))
    found = verdict(*SELF, "--candidate-set=risky.mode=13", code=1)
    assert (found["status"], place(found["first"])) == ("crashed", (1, "risky", None))

    Path("all/more").mkdir(parents=True)
    shutil.copy(ROOT / "traces/nvidia-filter.cltrace", "all/a<&>.cltrace")
    shutil.copy(ROOT / "traces/heat.cltrace", "all/more/heat.cltrace")
    build, heat = as_json("compare", "all", *SELF, "--junit=j.xml", code=1)["traces"]
    assert (build["status"], heat["status"]) == ("build-failed", "same")
    assert "address space" in build["log"]
    suite = ET.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite.find("testcase[failure]").get("name") == "all/a<&>.cltrace"

    Path("known").write_bytes(b"\xef\xbb\xbf# ours\r\n\r\n'a<&>.cltrace'\r\n")
    assert as_json("compare", "all", *SELF, "--known=known", "--junit=j.xml")["traces"][0]["known"]
    assert ET.parse("j.xml").find("testsuite").get("skipped") == "1"
    Path("all/bad.cltrace").write_text("no trace")
    traces = as_json("compare", "all", *SELF, "--known=known", code=2)["traces"]
    assert [one["status"] for one in traces] == ["build-failed", "error", "same"]


def test_a_known_kernel_does_not_excuse_a_new_one():
    record("regressions", "reals")
    Path("known").write_text("t.cltrace rou*\n")
    options = [*SELF, "--known=known", "--candidate-set=rough.by=2"]
    assert verdict(*options)["known"]
    assert not verdict(*options, "--candidate-set=fine.by=2", code=1)["known"]


def test_the_page_has_verdicts_timings_and_the_source():
    record("regressions", "buried", 4, 9)
    options = [
        *SELF,
        "--candidate-set=global-size:stir=64",
        "--slower-than=1000",
        "--html=page.html",
    ]
    timings = verdict(*options, code=1)["timings"]
    assert [(one["name"], one["build"]) for one in timings] == [
        ("program 0", True),
        ("blend", False),
        ("stir", False),
    ]
    assert all(0 < one["low"] <= one["ratio"] <= one["high"] for one in timings)
    page = survey("page.html", cells=".verdicts td", source=".source", rows=".speeds g")
    assert [cell["text"] for cell in page["cells"]] == ["t.cltrace", "differs", "stir", "wrong"]
    assert page["source"][0]["text"].startswith("kernel void stir(")
    assert len(page["rows"]) == 3


def test_profile_and_timeline(driver):
    record("regressions", "buried", 2000, 5)
    profile = as_json("run", "t.cltrace", "--profile", "--timeline=time.json")["profile"]
    counts = {one["name"]: one["count"] for one in profile}
    assert counts == {"program 0": 1, "blend": 1000, "stir": 999, "turn": 1}
    events = [e for e in json.loads(Path("time.json").read_text())["traceEvents"] if e["ph"] == "X"]
    assert [event["name"] for event in events[4:7]] == ["blend", "turn", "blend"]
    assert (len(events), events[-1]["name"]) == (2001, "a read")
    assert [event["ts"] for event in events] == sorted(event["ts"] for event in events)
    total = sum(event["dur"] for event in events if event["name"] == "stir")
    assert total == pytest.approx(1e6 * profile[2]["seconds"])
    assert " turn\n" in clreplay("run", "t.cltrace", "--profile").stdout
