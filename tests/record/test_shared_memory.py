"""SVM, USM, and the arrays behind CL_MEM_USE_HOST_PTR."""

import json
import struct
from pathlib import Path

import pytest

from support import trace_file
from support.harness import (
    DRIVERS,
    as_json,
    clreplay,
    plain,
    read_words,
    record,
    replayed_outputs,
    round_trip,
    run,
    saved,
    sweep,
)

PROGRAMS = [
    "coarse",
    "reused_addresses",
    "buffer_on_svm",
    "fine",
    "fine_behind_a_user_event",
    "fine_as_staging",
    "usm",
    "host_array",
    "host_access_flags",
]
TRIANGLE = sum(range(1, 9))


@pytest.mark.parametrize("name", PROGRAMS)
def test_replay_equals_the_plain_run_on_each_driver(driver, name):
    expected = round_trip("shared_memory", name)
    for other in set(DRIVERS) - {driver}:
        assert replayed_outputs(len(expected), "--device", other) == expected


def test_threads_with_fine_grained_memory(driver):
    expected = plain("shared_memory", "fine_in_threads")
    assert json.loads(record("shared_memory", "fine_in_threads").stdout) == expected
    assert run("--save", "last=out.bin")["status"] == "match"
    assert read_words("out.bin") in expected


@pytest.mark.parametrize(
    "arguments",
    [["fine_as_a_rectangles_target"], ["callback_chain", 0], ["callback_chain", 1 << 10]],
    ids=str,
)
def test_the_last_output_is_the_programs(driver, arguments):
    expected = plain("shared_memory", *arguments)
    assert json.loads(record("shared_memory", *arguments).stdout) == expected
    assert saved() == expected


def test_a_window_that_opens_in_a_callback(driver):
    expected = plain("shared_memory", "callback_chain")
    assert (
        json.loads(record("shared_memory", "callback_chain", options=["--launches=3-"]).stdout)
        == expected
    )
    assert saved() == expected


def test_a_handshake_through_memory_goes_on_and_is_named():
    done = record("shared_memory", "handshake")
    assert json.loads(done.stdout) == [1, 2]
    assert "host stores to fine-grained memory" in done.stderr


def test_stored_pointers(driver):
    assert json.loads(record("shared_memory", "linked_list").stdout) == [TRIANGLE + 5]
    for other in DRIVERS:
        assert run("--device", other, "--save", "last=out.bin")["status"] == "match"
        assert read_words("out.bin") == [TRIANGLE + 5]


def test_a_cpu_gets_the_recorded_addresses():
    record("shared_memory", "hidden_pointer")
    assert saved() == [9]


def test_pointers_are_translated_where_their_addresses_cannot_be_had():
    def moved(data):
        words = struct.unpack(f"{len(data) // 8}Q", data)
        shifted = (word + shift * any(0 <= word - at < 64 for at in addresses) for word in words)
        return struct.pack(f"{len(words)}Q", *shifted)

    def move(record):
        if record["kind"] == "allocation":
            addresses.append(record["address"])
            record["address"] += shift
        elif record["kind"] in ("write", "result") and len(record["data"]) >= 8:
            record["data"] = moved(record["data"])
        elif record["kind"] == "launch" and record["args"][1] == 1:
            record["args"][2] = moved(record["args"][2])

    addresses, shift = [], 1 << 58
    record("shared_memory", "linked_list")
    trace_file.change("t.cltrace", move)
    done = clreplay("run", "t.cltrace", "--portable", "--save", "last=out.bin")
    assert done.stdout.startswith("match: launches 2, outputs checked 2")
    assert "are translated" in done.stderr
    assert read_words("out.bin") == [TRIANGLE + 5]
    run("--portable", "--save", "read0=nodes.bin")
    assert struct.unpack("8Q", Path("nodes.bin").read_bytes())[0] == addresses[1] + shift


def test_system_memory_is_named(driver):
    plain("shared_memory", "system_memory")
    assert "system SVM" in record("shared_memory", "system_memory").stderr
    result = run(code=125)
    assert (result["status"], result["launches"]) == ("unsupported", 0)
    assert result["unrecorded"] == as_json("info", "t.cltrace")["unrecorded"] != []


def test_info_shows_where_a_pointer_points():
    record("shared_memory", "coarse")
    assert "byte 12 of allocation" in clreplay("info", "t.cltrace").stdout


@pytest.mark.parametrize("name", ["coarse", "fine"])
def test_patches_and_sweeps(name):
    record("shared_memory", name)
    expected = {by: plain("shared_memory", name, by)[-1] for by in (2, 5, 9)}
    assert saved("--set", "scale.by=5", "--open-loop") == expected[5]
    _, rows = sweep("--vary", "scale.by=2,5,9", "--measure", "sum(last)", "--open-loop")
    assert [int(row["sum(last)"]) for row in rows] == [sum(last) for last in expected.values()]


def test_a_sweep_follows_stored_pointers():
    record("shared_memory", "linked_list")
    _, rows = sweep("--vary", "walk.by=1..40", "--measure", "sum(last:uint)", "--open-loop")
    assert [int(row["sum(last:uint)"]) for row in rows] == [
        TRIANGLE * by + 5 for by in range(1, 41)
    ]


def test_a_host_store_after_a_patched_result_stops_the_replay():
    record("shared_memory", "fine")
    assert "--open-loop" in clreplay("run", "t.cltrace", "--set", "scale.by=5", code=2).stderr
