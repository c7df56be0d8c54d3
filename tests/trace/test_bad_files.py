"""A bad file gets one message and exit status 2."""

import random
import sys
from pathlib import Path

import msgpack
import pytest

from support import trace_file
from support.harness import BUILD, ROOT, as_json, clreplay, execute, last_message, record, run

GOOD = (ROOT / "traces/format-1.cltrace").read_bytes()
HEADER = msgpack.packb({"clreplay": 1})
COMMANDS = [["info"], ["dump"], ["run"], ["sweep", "--vary", "scale.by=1,2", "-o", "r.csv"]]
FILES = {
    "missing": (None, "No such file"),
    "empty": (b"", "is empty"),
    "foreign": (b"\x89PNG\r\n" + bytes(100), "not a clreplay trace"),
    "other msgpack": (msgpack.packb({"format": 1}), "not a clreplay trace"),
    "newer": (msgpack.packb({"clreplay": 7}), "format 7, and this clreplay reads formats up to 4"),
    "cut in the header": (GOOD[:20], "cut off"),
    "cut in a frame": (GOOD[:-5], "cut off"),
    "changed": (GOOD[:-40] + b"x" + GOOD[-39:], "damaged"),
    "followed by more": (GOOD + GOOD, "damaged"),
    "huge array": (HEADER + trace_file.raw_frame(0, 0, 1, b"\xdd\xff\xff\xff\xff"), "damaged"),
    "huge frame": (HEADER + trace_file.raw_frame(0, 0, 1, bytes(17 << 20)), "over 16 MiB"),
    "lost frame": (HEADER + trace_file.frame(0, 5, [[0, 0, "", 0]]), "a frame is missing"),
    "unknown piece": (HEADER + trace_file.frame(0, 0, [[11, 0, 1, 0, [500, 3, 1]]]), "damaged"),
}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize("name", FILES)
def test_one_clear_message(command, name):
    contents, cause = FILES[name]
    if contents is not None:
        Path("t.cltrace").write_bytes(contents)
    done = clreplay(command[0], "t.cltrace", *command[1:], code=2)
    assert [line for line in done.stderr.splitlines() if "t.cltrace" in line] == [
        last_message(done)
    ]
    assert cause in last_message(done)
    assert not Path("r.csv").exists()


def test_a_cut_file_opens_up_to_its_last_whole_frame():
    record("api", "repeats", 30000)
    Path("t.cltrace").write_bytes(Path("t.cltrace").read_bytes()[:-10])
    info = as_json("info", "t.cltrace", code=2)
    assert not info["complete"]
    assert 10000 < info["launches"] < 30000
    result = run(code=2)
    assert (result["launches"], result["complete"]) == (info["launches"], False)


def test_truncations_and_byte_changes_never_pass_for_whole():
    """test_damage.c gives the reader every such file; this takes a sample through the commands."""
    options = ["--changes=15", "--stride=211", "--no-limits"]
    printed = execute(sys.executable, ROOT / "bench/damage.py", BUILD, *options).stdout
    assert printed.count("'refused'") == 2


def test_any_values_in_well_formed_records_are_safe_to_read():
    rng = random.Random(1)

    def scramble(record):
        for key, value in record.items():
            if key not in ("kind", "data") and rng.random() < 0.02:
                odd = rng.choice([0, 1, 5, rng.randrange(60), 1 << 31, (1 << 64) - 1])
                if isinstance(value, list) and value:
                    value[rng.randrange(len(value))] = odd
                elif isinstance(value, int) and key != "status":
                    record[key] = odd

    codes = set()
    for _ in range(60):
        Path("t.cltrace").write_bytes(GOOD)
        trace_file.change("t.cltrace", scramble)
        codes |= {clreplay(name, "t.cltrace", code=None).returncode for name in ("info", "dump")}
    assert codes == {0, 2}


def test_a_range_outside_its_buffer_never_reaches_the_driver():
    def stretch(record):
        if record["kind"] == "read":
            record["from"] = [record["from"][0], 1 << 30]

    Path("t.cltrace").write_bytes(GOOD)
    trace_file.change("t.cltrace", stretch)
    assert "a range outside its buffer" in run(code=125)["error"]


def test_names_from_a_trace_cannot_steer_the_terminal():
    def rename(record):
        if record["kind"] == "kernel":
            record["name"] = "\x1b[2Jname"

    Path("t.cltrace").write_bytes(GOOD)
    trace_file.change("t.cltrace", rename)
    for command in ("info", "dump"):
        printed = clreplay(command, "t.cltrace").stdout
        assert "[2Jname" in printed
        assert "\x1b" not in printed
