"""A replay gives the very bytes that the program got."""

import json
import sys

import pytest

from support import trace_file
from support.harness import (
    DRIVERS,
    as_json,
    clreplay,
    counted,
    counting,
    execute,
    plain,
    program,
    read_words,
    record,
    replayed_outputs,
    round_trip,
    run,
)

PROGRAMS = [
    "transfers",
    "rectangles",
    "images",
    "maps",
    "gated",
    "reused_host_memory",
    "out_of_order",
    "rejected",
]


@pytest.mark.parametrize("name", PROGRAMS)
def test_replay_equals_the_plain_run(driver, name):
    round_trip("api", name)


def test_a_trace_replays_on_another_driver(driver):
    expected = json.loads(record("api", "every_record").stdout)
    for other in DRIVERS:
        result = run("--device", other)
        assert (result["status"], result["outputs_checked"]) == ("match", len(expected))


def test_a_ulong_that_equals_a_handle_stays_a_number(driver):
    expected = json.loads(record("api", "arguments").stdout)
    assert replayed_outputs(1) == expected
    values = [a["values"] for a in as_json("info", "t.cltrace")["kernels"][0]["arguments"]]
    assert values[2:4] == [["null"], ["local:8"]]
    assert values[4][0].isdigit()


def test_threads_that_share_a_queue_and_reuse_handles(driver):
    assert "Error" not in record("api", "threads").stderr
    assert as_json("info", "t.cltrace")["arguments_set"] == 320
    result = run(env=counting())
    assert (result["status"], result["launches"], result["outputs_checked"]) == ("match", 160, 160)
    assert (counted()["set"], counted()["redundant"]) == (result["set_arg_calls"], 0)


def test_a_read_that_the_program_overwrote_is_not_checked(driver):
    record("api", "overwritten_read")
    done = clreplay("run", "t.cltrace")
    assert done.stdout.startswith("match")
    assert "1 of 2 outputs are not checked" in done.stderr


def test_a_trace_without_outputs_says_so():
    record("leftovers", "ends_early", 0)
    assert "nothing is checked" in clreplay("run", "t.cltrace", "--portable", code=125).stderr
    # It has no launch either, so its calls are all that there is to check.
    assert run()["status"] == "match"


def test_only_changes_are_stored_and_set():
    record("api", "repeats", 100)
    info = as_json("info", "t.cltrace")
    assert (info["launches"], info["arguments_set"], info["arguments_stored"]) == (100, 400, 51)
    assert run("--portable", env=counting())["set_arg_calls"] == 51
    assert (counted()["set"], counted()["redundant"], counted()["scale"]) == (51, 0, 100)
    # The program's own calls make kernel objects again and again, and each needs its arguments.
    assert run(env=counting())["set_arg_calls"] == counted()["set"]
    assert (counted()["redundant"], counted()["scale"]) == (0, 100)


def test_the_counting_layer_sees_redundant_sets_and_works_beside_the_recorder():
    record("patchable", "steps", 5, 5, 6, env=counting())
    assert (counted()["set"], counted()["redundant"]) == (6, 3)
    assert as_json("info", "t.cltrace")["launches"] == 3


def test_rejected_calls_keep_their_status_and_log():
    record("api", "rejected")
    records = trace_file.load("t.cltrace")[1][0]
    failed = [r["kind"] for r in records if r["status"] < 0 and r["kind"] != "call"]
    assert failed == ["bad_argument", "write", "build", "rejected", "launch"]
    assert [b"oops" in r["data"] for r in records if r["kind"] == "build_log"] == [True]


def test_the_program_sees_its_own_build_options(driver):
    assert json.loads(record("api", "build_options").stdout) == "-DANSWER=42"


def test_a_cached_binary_is_named_and_can_be_refused(driver):
    expected = plain("api", "binary_cache", "cache.bin")
    assert "--force-source" in record("api", "binary_cache", "cache.bin").stderr
    assert replayed_outputs(1) == expected
    assert (
        "binaries"
        not in record("api", "binary_cache", "cache.bin", options=["--force-source"]).stderr
    )
    assert replayed_outputs(1, "--device", DRIVERS[0]) == expected


def test_force_source_hides_hashcats_cache_and_no_other(monkeypatch, tmp_path):
    for name in ("hashcat", "other"):
        (tmp_path / "cache" / name / "entry").mkdir(parents=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    listing = ["sh", "-c", 'cd "$XDG_CACHE_HOME" && echo */*']
    done = clreplay("record", "-o", "t", "--force-source", *listing, code=125)
    assert done.stdout == "other/entry\n"
    assert clreplay("record", "-o", "t", *listing, code=125).stdout == "hashcat/entry other/entry\n"


def test_source_and_names_in_spite_of_pyopencls_warm_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    printed = execute(*program("with_pyopencl")).stdout
    record("with_pyopencl", options=["--exact-builds"])
    assert as_json("info", "t.cltrace")["binaries"] == 1
    assert record("with_pyopencl").stdout == printed == "1498500\n"
    info = as_json("info", "t.cltrace")
    assert info["binaries"] == 0
    assert "int a," in info["kernels"][0]["signature"]
    run("--set", "axpb.a=5", "--save", "last=out.bin")
    assert read_words("out.bin") == [5 * i for i in range(1000)]


def test_a_program_without_opencl_is_an_error():
    done = clreplay("record", "-o", "t.cltrace", "--", sys.executable, "-c", "print(1)", code=125)
    assert (done.stdout, len(done.stderr.splitlines())) == ("1\n", 1)
    assert "nothing was recorded" in done.stderr
