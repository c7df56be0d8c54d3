"""A trace holds only what the program gave to OpenCL."""

import resource
import sys
from pathlib import Path

import msgpack

from support import trace_file
from support.harness import ROOT, as_json, clreplay, record, replayed_outputs, run

SECRET = "31337"


def unpacked(path):
    header, *frames = trace_file.values(Path(path).read_bytes())
    contents = [trace_file.items_of(kind, count, stored) for kind, _, count, stored in frames]
    return msgpack.packb([header, contents])


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))


def test_freed_heap_stays_out(driver):
    record("leftovers", "freed_heap")
    assert b"LEFTOVER" not in unpacked("t.cltrace")
    assert run()["status"] == "match"


def test_padding_is_cleared(driver):
    record("leftovers", "padding", options=["--keep-padding"])
    assert b"LEFTOVER" in unpacked("t.cltrace")
    record("leftovers", "padding", options=["--keep-command-line"])
    assert b"LEFTOVER" not in unpacked("t.cltrace")
    assert replayed_outputs(1) == [[5]]
    assert as_json("info", "t.cltrace")["program"][-1] == "padding"


def test_only_the_programs_name_is_kept():
    record("leftovers", "adds", SECRET)
    assert trace_file.load("t.cltrace")[0]["program"] == [Path(sys.executable).name]
    assert str(ROOT).encode() not in unpacked("t.cltrace")


def test_an_edit_drops_a_command_line_that_was_kept():
    record("leftovers", "adds", SECRET, options=["--keep-command-line"])
    assert as_json("info", "t.cltrace")["program"][-2:] == ["adds", SECRET]
    clreplay("edit", "t.cltrace", "--set", "add.n=2", "-o", "e.cltrace")
    assert trace_file.load("e.cltrace")[0]["program"] == [Path(sys.executable).name]


def test_the_spool_has_no_command_line():
    record("leftovers", "uploads", 4, code=125, preexec_fn=small_files)
    assert not [
        path for path in Path("tmp").glob("*/*.checkpoint.*") if b"leftovers" in path.read_bytes()
    ]
    clreplay("recover")
    assert trace_file.load("t.cltrace")[0]["program"] == [Path(sys.executable).name]
