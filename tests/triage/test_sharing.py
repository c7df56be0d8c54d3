"""What `pack`, `trim`, `reduce` and `export` write has no padding, command line or host path."""

import os
import struct
from pathlib import Path

import pytest

from support import trace_file
from support.harness import (
    POCL,
    ROOT,
    as_json,
    clreplay,
    driver_named,
    last_message,
    plain,
    read_words,
    record,
)

LEFTOVER = b"LEFTOVER"
COMMANDS = {
    "pack": [],
    "trim": ["--launches=0"],
    "reduce": ["--test=true"],
    "export": [],
}


def contents(path):
    """All that a trace or an exported folder holds, with the bytes that main.c spells out."""
    if Path(path).is_file():
        header, frames = trace_file.load(path)
        fields = [value for frame in frames for one in frame for value in one.values()]
        return repr([header, fields]).encode()
    spelled = ", ".join(f"0x{byte:02x}" for byte in LEFTOVER).encode()
    files = (file.read_bytes() for file in Path(path).rglob("*") if file.is_file())
    return b"".join(files).replace(spelled, LEFTOVER)


def last_output(trace):
    assert as_json("run", trace, "--save=last=out.bin")["status"] == "match"
    return read_words("out.bin")


def test_pack_clears_padding_and_changes_no_result(driver):
    expected = plain("reproducers", "padded")
    record("reproducers", "padded")
    assert LEFTOVER in contents("t.cltrace")
    assert as_json("pack", "t.cltrace", "-o", "new.cltrace")["kept"] == []
    assert LEFTOVER not in contents("new.cltrace")
    assert b"PADDING" not in contents("new.cltrace")
    assert last_output("new.cltrace") == expected == [41 + 3 + 40 + 40 + 1 + 40 + 1, 0]


@pytest.mark.parametrize("command", ["trim", "export"])
def test_padding_is_cleared_by(command):
    record("reproducers", "padded")
    done = as_json(command, "t.cltrace", *COMMANDS[command], "-o", "new")
    assert LEFTOVER not in contents("new")
    assert done["exit_status"] == 0 if command == "export" else last_output("new")


def test_padding_outside_a_sub_buffer_is_cleared():
    record("reproducers", "second_half")
    assert LEFTOVER[1:] in contents("t.cltrace")
    clreplay("pack", "t.cltrace")
    assert LEFTOVER[1:] not in contents("t.cltrace")
    assert last_output("t.cltrace") == [5]


def test_reduce_clears_padding_even_if_all_data_stays():
    record("reproducers", "padded")
    clreplay("trim", "t.cltrace", "--launches=0", "-o", "plain")
    keeps_all = 'test $(wc -c < "$1") -gt $(($(wc -c < plain) * 3 / 4))'
    clreplay(
        "reduce", "t.cltrace", "--test", keeps_all, "--time-limit=20", "--keep-kernels", "-o", "new"
    )
    assert LEFTOVER not in contents("new")


def test_padding_is_found_without_argument_info():
    record("reproducers", "unnamed", options=["--exact-builds"])
    clreplay("pack", "t.cltrace")
    assert LEFTOVER not in contents("t.cltrace")
    assert as_json("run", "t.cltrace")["status"] == "match"


def test_digests_follow_the_cleared_padding():
    record("reproducers", "padded", options=["--outputs=hash"])
    clreplay("pack", "t.cltrace")
    assert LEFTOVER not in contents("t.cltrace")
    assert as_json("run", "t.cltrace")["status"] == "match"


def test_padding_that_a_kernel_reads_stays_and_is_named():
    record("reproducers", "punned")
    [kept] = as_json("pack", "t.cltrace")["kept"]
    assert all(name in kept for name in ("first.shared", "second.cast", "second.by"))
    assert b"UNNEEDED" not in contents("t.cltrace")
    assert struct.pack("10I", *last_output("t.cltrace")) == 4 * LEFTOVER + struct.pack("q", 40)


def test_padding_is_not_shared_for_want_of_a_device():
    record("reproducers", "padded")
    before = Path("t.cltrace").read_bytes()
    Path("none").mkdir()
    done = clreplay("pack", "t.cltrace", env=os.environ | {"OCL_ICD_VENDORS": "none"}, code=125)
    assert "the padding in k.by cannot be cleared" in last_message(done)
    assert Path("t.cltrace").read_bytes() == before


@pytest.mark.parametrize("command", ["pack", "trim", "export"])
def test_no_path_and_no_skipped_file(command, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("reproducers", "with_paths", options=["--keep-command-line"])
    Path("private/w.bin").write_bytes(bytes(4))
    patch = f"--set=k.w=file:{Path('private/w.bin').resolve()}"
    trace = Path("private/t.cltrace").resolve()
    clreplay("edit", "t.cltrace", patch, "-o", trace)
    assert all(word in contents(trace) for word in (b"private/near.h", b"DEAD_SECRET"))
    clreplay(command, trace, *COMMANDS[command], "-o", "new")
    for word in ("private", Path.cwd().name, "DEAD_SECRET", "reproducers.py", "/.cache"):
        assert word.encode() not in contents("new")
    Path("private").rename("gone")
    if command == "export":
        assert "**same**" in Path("new/REPORT.md").read_text()
    else:
        assert as_json("run", "new", "--save=read0=out.bin")["status"] == "match"
        assert read_words("out.bin") == [12]


def test_reduce_drops_the_files_that_the_build_does_not_need(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("reproducers", "with_paths")
    clreplay(
        "reduce",
        "t.cltrace",
        f"--baseline={POCL}",
        f"--candidate={new}",
        "--keep-kernels",
        "-o",
        "new",
    )
    assert not any(word in contents("new") for word in (b"private", b"SECRET"))
    assert last_output("new") == [12]


def test_a_path_that_is_a_value_stops_pack_and_costs_nothing():
    record("reproducers", "with_paths", "v[0] = SIZE(ROOT)")
    before = Path("t.cltrace").read_bytes()
    done = clreplay("pack", "t.cltrace", code=125)
    assert "does not do the same without the paths" in last_message(done)
    assert Path("t.cltrace").read_bytes() == before


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_pack_keeps_every_kind_of_record(version):
    old = ROOT / f"traces/format-{version}.cltrace"
    done = as_json("pack", old, "-o", "new.cltrace")
    assert done["bytes"] == Path("new.cltrace").stat().st_size
    assert done["bytes"] < done["bytes_before"] == old.stat().st_size
    before, after = (as_json("info", trace) for trace in (old, "new.cltrace"))
    for key in ("launches", "outputs", "rejected", "unrecorded", "kernels", "device"):
        assert before[key] == after[key]
    assert (after["program"], after["includes"]) == ([], [])
    assert as_json("run", "new.cltrace")["status"] == "match"


def test_pack_leaves_a_damaged_trace_alone():
    cut = (ROOT / "traces/format-3.cltrace").read_bytes()[:-9]
    Path("t.cltrace").write_bytes(cut)
    clreplay("pack", "t.cltrace", code=2)
    assert Path("t.cltrace").read_bytes() == cut
