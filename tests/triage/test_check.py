"""Each rule finds its fault, and nothing in the same program once that is fixed."""

import json

import pytest

from support.harness import POCL, ROOT, as_json, clreplay, driver_named, plain, read_words, record

# A program, then the rule, kernel, argument or line, and a part of the message of its finding.
FAULTS = {
    "null_size 0": ("null-arg-size", "add", "bias", "(0, NULL)"),
    "null_size 400": ("null-arg-size", "add", "bias", "(400, NULL)"),
    "stale": ("stale-arg", "add", "by", "runs with the previous value"),
    "unset": ("unset-arg", "add", "by", "never set"),
    "released": ("released-arg", "add", "bias", "has released"),
    "struct_size": ("arg-size", "k", "b", "16 bytes for a body, which has 32"),
    "unwritten sum": ("uninitialized-read", "add", "v", "of read0, from kernel add, depend on"),
    "unwritten half": ("uninitialized-read", "put", "v", "128 of the 256 bytes"),
    "race upload": ("unsynchronized", "put", "from", "an upload (record"),
    "race read": ("unsynchronized", "put", "v", "a read (record"),
    "race writes": ("unsynchronized", "put", "v", "read0 changes"),
    "race sums": ("unsynchronized", "add", "v", "one writes bytes that the other uses"),
    "race barrier": ("unsynchronized", "put", "from", "read0 changes"),
    "race callback": ("unsynchronized", "put", "from", "read0 changes"),
    "race poll": ("unsynchronized", "put", "from", "read0 changes"),
    "limit constant": ("limits", "k", "c0", "is 65540"),
    "limit table": ("limits", None, "table", "is 65540"),
    "limit count": ("limits", "k", None, "__constant arguments is 9"),
    "limit local": ("limits", "k", None, "local memory"),
    "limit group": ("limits", "k", None, "work-group size is 2048"),
    "source pointer": ("build", "k", 4, "a __local pointer is passed to a plain one"),
    "source global": ("build", None, 4, "a program-scope __global variable"),
    "source copy": ("build", "k", 4, "async_work_group_copy takes only numbers"),
    "source include": ("build", None, 4, "an #include names a file"),
}
# The driver's refusal of a set is a second fault.
ALSO = {"null_size 0": {"stale-arg"}, "stale": {"arg-size"}, "struct_size": {"unset-arg"}}


def check(*arguments, trace="t.cltrace", **options):
    return as_json("check", trace, *arguments, **options)


def facts(finding):
    return finding["rule"], finding["kernel"], finding["argument"] or finding["line"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_and_its_twin(driver, fault):
    plain("faulty", *fault.split(), "fixed")
    record("faulty", *fault.split(), "faulty")
    found = [f for f in check(code=1)["findings"] if f["rule"] not in ALSO.get(fault, ())]
    assert [facts(finding) for finding in found] == [FAULTS[fault][:3]]
    assert FAULTS[fault][3] in found[0]["message"]
    assert found[0]["fix"]

    record("faulty", *fault.split(), "fixed")
    assert check()["findings"] == []


def test_the_layout_is_printed():
    record("faulty", "struct_size", "faulty")
    printed = [line.split() for line in clreplay("check", "t.cltrace", code=1).stdout.splitlines()]
    for row in (["0", "1", "char", "on"], ["1", "15", "(padding)"], ["16", "16", "float3", "at"]):
        assert row in printed


def test_padding_is_no_unwritten_memory(driver):
    record("faulty", "padding", "fixed")
    assert check()["findings"] == []


def test_a_crash_on_dirty_memory_is_a_finding():
    record("faulty", "unwritten", "index", "faulty")
    [finding] = check(code=1)["findings"]
    assert facts(finding) == ("uninitialized-read", "k", None)
    assert "not if it is 0x7f" in finding["message"]


def test_builds_are_tried_on_each_driver(monkeypatch):
    intel = driver_named("intel")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("faulty", "source", "vendor", "faulty")
    assert check()["findings"] == []
    [finding] = check("--also", intel, code=1)["findings"]
    assert facts(finding) == ("build", "k", 4)
    assert "on Intel" in finding["message"]
    monkeypatch.setenv("OCL_ICD_VENDORS", intel)
    assert check("--device", POCL, code=1)["findings"] == [finding]


def test_rules_that_cannot_run_are_named():
    record("faulty", "race", "read", "faulty", options=["--launches=0-"])
    assert [skipped["rules"] for skipped in check(code=125)["skipped"]] == ["unsynchronized"]


def test_redundant_calls_are_counted():
    record("faulty", "wasteful", "fixed")
    assert check()["calls"] == {
        "arguments_set": {"redundant": 6, "total": 18},
        "uploads": {"redundant": 3, "total": 7},
        "builds": {"redundant": 2, "total": 3},
    }


def test_what_nvidia_made_of_an_empty_null_is_replayed(driver):
    trace = ROOT / "traces/nvidia-null.cltrace"
    assert [facts(finding) for finding in check(trace=trace, code=1)["findings"]] == [
        ("null-arg-size", "add", "bias")
    ]
    done = clreplay("run", trace, "--save=last=out.bin", "--json")
    assert json.loads(done.stdout)["status"] == "match"
    assert read_words("out.bin") == [i + 2 * (1 + i) for i in range(64)]
