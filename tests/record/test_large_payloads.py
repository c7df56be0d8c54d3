"""Streams of large payloads: the spool stays small, and loses nothing."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.harness import CLREPLAY, POCL, as_json, clreplay, program, read_words, record

FRAME_MEBIBYTES = 4
RING_MEBIBYTES = 65


def picked(frame):
    return list(range(64 * frame, 64 * frame + 64))


def replay(trace="t.cltrace"):
    """Returns the number of outputs, which must all match, and the last one."""
    result = as_json("run", trace, "--save", "last=out.bin")
    assert (result["status"], result["unrecorded"]) == ("match", [])
    return result["outputs_checked"], read_words("out.bin")


def recorded(*arguments, **options):
    return json.loads(record("streams", *arguments, **options).stdout)


def test_a_waiting_thread_holds_up_no_uploads():
    last, mebibytes = recorded("uploads_beside_a_wait", 160 // FRAME_MEBIBYTES, 96)
    assert mebibytes <= 96
    assert replay() == (40, last) == (40, picked(39))


@pytest.mark.parametrize(
    ("way", "outcome"), [("wait", 0), ("wait", -1), ("finish", 0), ("read", 0)]
)
def test_a_waiting_thread_holds_up_no_records(way, outcome):
    job = ["calls_beside_a_wait", way, outcome, 50_000, 32]
    last, mebibytes = recorded(*job, options=["--keep-padding"])
    assert mebibytes <= 32
    outputs = 2 if way == "read" else 1
    assert replay() == (outputs, last) == (outputs, [49_999])
    assert as_json("run", "t.cltrace", "--portable")["outputs_checked"] == outputs


def test_an_upload_holds_up_no_other_thread():
    assert recorded("stops_inside_an_upload") == [picked(3), [True]]
    assert replay() == (3, picked(3))


def test_known_bytes_are_not_copied_to_the_spool():
    last, mebibytes = recorded("repeats")
    assert mebibytes < FRAME_MEBIBYTES + 2
    assert replay() == (20, last) == (20, picked(1))


def test_only_the_changed_part_of_a_map_is_copied():
    last, mebibytes = recorded("changes_through_maps")
    assert mebibytes < FRAME_MEBIBYTES + 3
    assert replay() == (1, last) == (1, [*range(1000, 1020), *range(20, 64)])


@pytest.mark.parametrize("then", ["SIGCONT", "SIGKILL"])
def test_a_program_outlasts_a_recorder_that_stands_still(then):
    code = 0 if then == "SIGCONT" else -signal.SIGKILL
    last, mebibytes = recorded("outruns_the_recorder", 60, then, code=code)
    assert mebibytes > RING_MEBIBYTES
    if code:
        clreplay("recover")
    assert replay() == (60, last) == (60, picked(59))
    assert not list(Path("tmp").glob("clreplay-*"))


@pytest.fixture
def driver_without_threads(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("POCL_DEVICES", "basic")


@pytest.mark.usefixtures("driver_without_threads")
def test_a_waiting_thread_holds_up_no_forked_child():
    done = record("streams", "forks_beside_a_wait", 40, 96)
    last, mebibytes = json.loads(done.stdout.splitlines()[0])
    assert mebibytes <= 96
    assert replay("t.1.cltrace") == (41, last) == (41, picked(39))
    assert replay() == (1, picked(0))


@pytest.mark.usefixtures("driver_without_threads")
def test_forked_children_go_on_with_the_stream():
    record("streams", "forks")
    found = [replay(f"t{number}.cltrace") for number in ("", ".1", ".2")]
    assert found == [(8, picked(10)), (11, picked(20)), (14, picked(30))]


@pytest.mark.parametrize("frames", [2, 25, 70])
def test_a_kill_in_a_stream_loses_no_frame(frames):
    command = [CLREPLAY, "record", "-o", "t.cltrace", "--", *program("streams", "endless")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as recorder:
        for _ in range(frames):
            assert recorder.stdout.readline()
        os.killpg(recorder.pid, signal.SIGKILL)
        reported = frames + len(recorder.stdout.readlines())
    clreplay("recover")
    assert replay()[0] >= reported
