"""A verdict says only what was checked, in `run` and in `compare` against the recording."""

import struct
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support.harness import DRIVERS, POCL, as_json, clreplay, driver_named, plain, run
from support.wrong_drivers import change_data, change_header, recorded, spoil, verdict

SELF = [f"--baseline={DRIVERS[0]}", f"--candidate={DRIVERS[0]}"]
SKIPS = "EACH if (!BAD || !i) v[i] = 0x01010101 * (i + 1);"
HALF = "EACH if (i < 32) v[i] = 7 + BAD;"
LEFTOVERS = b"\x11" * 128


def statuses(*options, code):
    return {run(*options, code=code)["status"], verdict(*options, code=code)["status"]}


def test_dropped_stores_differ(driver):
    recorded("new_memory", SKIPS)
    assert statuses(code=0) == {"match", "same"}
    spoil()
    assert statuses(code=1) == {"differs"}
    first = verdict(code=1)["first"]
    assert (first["count"], first["element"], first["baseline"]) == (63, 1, str(0x02020202))


def test_a_trace_whose_memory_was_zeros_has_nothing_masked():
    recorded("new_memory", HALF)
    change_data("result", lambda data: data[:128] + LEFTOVERS)
    assert statuses(code=1) == {"differs"}


@pytest.mark.parametrize("header", [{}, {"clreplay": 3, "driver": "another"}])
def test_dropped_stores_cannot_be_told_from_memory_that_was_not_zeros(header):
    recorded("new_memory", SKIPS, options=["--exact"])
    change_header(**header)
    spoil()
    assert statuses(code=125) == {"inconclusive"}
    result = run(code=125)
    assert (result["outputs_checked"], result["outputs_unchecked"]) == (0, 1)
    assert "stores that this driver dropped" in result["differences"][0]["cause"]


def test_an_older_trace_matches_on_its_own_driver_but_for_what_nothing_wrote():
    recorded("new_memory", HALF, options=["--exact"])
    change_data("result", lambda data: data[:128] + LEFTOVERS)
    change_header(clreplay=3)
    assert (run()["status"], run()["bytes_masked"], verdict()["bytes_masked"]) == (
        "match",
        128,
        128,
    )
    change_data("source", lambda text: text.replace(b"i < 32", b"i > 99"))
    assert statuses(code=125) == {"inconclusive"}


@pytest.mark.parametrize("store", [b"8", b"0"])
def test_a_wrong_value_beside_unwritten_bytes_differs(store):
    recorded("new_memory", HALF, options=["--exact"])
    change_data("result", lambda data: data[:128] + LEFTOVERS)
    change_data("source", lambda text: text.replace(b"7 + BAD", store))
    assert statuses(code=1) == {"differs"}
    assert run(code=1)["differences"][0]["value"] == store.decode()


def test_a_report_has_the_replays_own_value_and_names_uninitialised_memory(driver):
    body = "EACH v[i] = as_uint(sqrt(as_float(w[i])));"
    recorded("new_memory", body)
    change_header(zeroed=0)
    change_data("result", lambda _: struct.pack("f", 3.3) * 64)
    [difference] = run(code=None)["differences"]
    assert (difference["value"], difference["index"]) == ("0", 0)
    assert "computed from uninitialised memory" in clreplay("run", "t.cltrace", code=125).stderr


def test_a_crash_on_dirty_memory_is_not_the_replays():
    body = "EACH v[i] = w[1 + (w[0] == 0xa5a5a5a5 ? (ulong)w[0] << 16 : 0)] * (i < 32);"
    recorded("new_memory", body, options=["--exact"])
    change_data("result", lambda data: data[:128] + LEFTOVERS)
    assert "fails unless that is zeros" in run(code=125)["differences"][0]["cause"]


def test_an_edited_trace_is_judged_in_each_byte():
    recorded("new_memory", SKIPS, options=["--exact"])
    clreplay("edit", "t.cltrace", "-o", "new.cltrace")
    Path("new.cltrace").replace("t.cltrace")
    spoil()
    assert run(code=1)["status"] == "differs"


@pytest.mark.parametrize(
    ("zeroed", "status", "code"), [(1, "differs", 1), (0, "inconclusive", 125)]
)
def test_digests_of_dropped_stores(zeroed, status, code):
    recorded("new_memory", SKIPS, options=["--outputs=hash"])
    change_header(zeroed=zeroed)
    spoil()
    assert statuses(code=code) == {status}


def test_a_digest_takes_no_tolerance():
    recorded("one_launch", "v[0] = 1 + BAD * 1e-7f;", "float", options=["--outputs=hash"])
    spoil()
    assert statuses("--ulp=4", code=125) == {"inconclusive"}


def test_a_trace_without_outputs():
    recorded("no_outputs")
    assert statuses(code=125) == {"inconclusive"}
    assert "--baseline" in run(code=125)["reason"]
    assert verdict(*SELF)["status"] == "same"
    assert verdict(*SELF, "--candidate-set=define:BAD=1", code=1)["status"] == "differs"
    assert run("--save=k@0.v=v.bin")["status"] == "unchecked"
    assert Path("v.bin").read_bytes() == struct.pack("64I", 1, *[0] * 63)


def test_inconclusive_is_no_pass_in_any_report():
    recorded("no_outputs")
    verdict("--junit=j.xml", "--html=page.html", code=125)
    assert ET.parse("j.xml").find(".//error").get("message").startswith("inconclusive: nothing is")
    assert "<p>nothing is checked" in Path("page.html").read_text()
    Path("known").write_text("t.cltrace k\n")
    assert not verdict("--known=known", code=125)["known"]
    Path("known").write_text("t.cltrace\n")
    assert verdict("--known=known", "--junit=j.xml")["known"]
    assert ET.parse("j.xml").find("testsuite").get("skipped") == "1"


@pytest.mark.parametrize(
    ("name", "seconds", "word"), [("SIGABRT", 0.3, "crashed"), ("SIGKILL", 2.5, "hung")]
)
def test_a_recorded_failure_that_does_not_come_again(name, seconds, word):
    recorded("ends_in_a_call", name, seconds, code=None)
    assert statuses(code=125) == {"inconclusive"}
    reason = verdict(*SELF, code=125)["reason"]
    assert f"the program {word} inside an OpenCL call, clWaitForEvents," in reason
    change_header(driver="another")
    assert run()["status"] == "match"


def test_a_program_that_was_merely_killed():
    recorded("ends_in_a_call", "SIGKILL", 0, code=None)
    assert run()["status"] == "match"


def test_a_refused_launch_is_a_failure(driver):
    recorded(
        "one_launch",
        "v[0] = 1;",
        "uint",
        "\n#if BAD\n__attribute__((reqd_work_group_size(8, 1, 1)))\n#endif\n",
    )
    spoil()
    result = run(code=1)
    assert (result["status"], result["call"]) == ("differs", "clEnqueueNDRangeKernel")
    found = verdict("--junit=j.xml", code=1)
    assert (found["status"], found["first"]["kernel"]) == ("differs", "k")
    assert found["first"]["call"] == "clEnqueueNDRangeKernel"
    assert "CL_INVALID_WORK_GROUP_SIZE" in ET.parse("j.xml").find(".//failure").get("message")
    found = verdict(f"--baseline={driver}", f"--candidate={driver}", code=125)
    assert (found["status"], found["on_baseline"]) == ("unsupported", True)


def test_a_launch_that_only_the_candidate_refuses(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    before = "\n#if __clang_major__ > 15\n__attribute__((reqd_work_group_size(8, 1, 1)))\n#endif\n"
    recorded("one_launch", "v[0] = 1;", "uint", before)
    assert verdict(f"--baseline={POCL}", f"--candidate={new}", code=1)["status"] == "differs"


def test_a_kernel_that_the_driver_does_not_find():
    recorded("one_launch", "v[0] = 1;")
    change_data("source", lambda text: text.replace(b"void k(", b"void other("))
    assert run(code=1)["call"] == "clCreateKernel"


def test_a_refusal_that_a_stated_limit_explains(monkeypatch):
    intel = driver_named("intel")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    plain("wrong_drivers", "large_local_array")
    recorded("large_local_array")
    found = verdict(f"--candidate={intel}", code=125)
    assert found["status"] == "unsupported"
    assert "it needs 400000 bytes of local memory; this device has" in found["error"]


def test_padding_does_not_count_and_is_reported():
    recorded("padded")
    spoil()
    assert (run()["bytes_masked"], verdict()["bytes_masked"]) == (1, 1)
    change_data("source", lambda text: text.replace(b"[1] = BAD", b"[5] = BAD"))
    assert statuses(code=1) == {"differs"}


@pytest.mark.parametrize(
    "program",
    [
        ["one_launch", "vstore3((uint3)(BAD, 2, 3), 1, (global uint *)v);", "uint3"],
        ["one_launch", "*(global uint4 *)&v[1] = (uint4)(1, 2, 3, BAD);", "uint3"],
        [
            "one_launch",
            "put(v);",
            "uint3",
            "void put(global void *p) { ((global uint *)p)[3] = BAD; }",
        ],
        ["quads_then_a_triple"],
    ],
    ids=["packed", "element", "helper", "earlier kernel"],
)
def test_data_in_the_place_of_padding_counts(program):
    recorded(*program)
    assert statuses(code=0) == {"match", "same"}
    sides = ["--baseline=0:0", "--candidate=0:0", "--candidate-set=define:BAD=1"]
    assert verdict(*sides, code=1)["status"] == "differs"
    spoil()
    assert statuses(code=1) == {"differs"}


@pytest.mark.parametrize("value", ["BAD ? -0.0f : 0.0f", "as_float(0x7fc00000 + BAD)"])
def test_one_driver_has_no_excuse_for_another_zero_or_nan(value):
    recorded("one_launch", f"v[0] = {value};", "float")
    spoil()
    assert statuses(code=1) == {"differs"}
    assert statuses("--ulp=0", code=0) == {"match", "same"}
    change_header(driver="another")
    assert verdict("--ulp=k=0")["elements_tolerated"] == verdict()["elements_tolerated"] == 1


def test_a_known_kernel_does_not_hide_one_after_many_outputs():
    recorded("many_outputs")
    spoil()
    Path("known").write_text("t.cltrace often\n")
    found = verdict("--known=known", code=1)
    assert [culprit["kernel"] for culprit in found["culprits"]] == ["often", "once"]


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["compare"],
        ["reduce", "-o", "small.cltrace"],
        ["export", "-o", "folder"],
        ["sweep", "--vary=define:BAD=0,1", "--verify", "-o", "r.csv"],
    ],
)
def test_each_tolerance_is_checked(command):
    recorded("one_launch", "v[0] = 1;")
    done = clreplay(*command, "t.cltrace", "--ulp", "x", "--ulp", "2", code=2)
    assert "--ulp x: it takes a number" in done.stderr
    done = clreplay(*command, "t.cltrace", "--atol=k=1", "--atol=nosuch=2", code=2)
    assert '--atol nosuch=2: no kernel matches "nosuch"; the trace launches k' in done.stderr


def test_a_tolerance_may_be_for_the_kernel_of_one_trace_among_several():
    recorded("many_outputs")
    Path("t.cltrace").rename("u.cltrace")
    recorded("one_launch", "v[0] = 1;")
    traces = as_json("compare", "t.cltrace", "u.cltrace", "--ulp=once=1")["traces"]
    assert [one["status"] for one in traces] == ["same", "same"]


def test_check_does_not_pass_new_memory_that_no_output_shows():
    recorded("no_outputs")
    [skipped] = as_json("check", "t.cltrace", code=125)["skipped"]
    assert skipped["rules"] == "uninitialized-read"


def test_the_page_has_no_path_of_this_machine():
    recorded("one_launch", "v[0] = BAD;")
    trace = Path("t.cltrace").resolve()
    patches = ["--candidate-set=define:BAD=1"]
    clreplay("edit", trace, f"--set=options+=-I{trace.parent}", "-o", "u.cltrace")
    clreplay("compare", trace.with_stem("u"), *SELF, *patches, "--html=page.html", code=1)
    assert "kernel void k(" in Path("page.html").read_text()
    assert trace.parent.name not in Path("page.html").read_text()
