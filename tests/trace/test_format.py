"""Traces are what docs/format.md says, and old ones keep opening."""

import json
import struct
from pathlib import Path

import msgpack
import pytest
import zstandard

from support import trace_file
from support.harness import ROOT, as_json, clreplay, driver_named, record, run

KINDS_BY_FORMAT = {1: 33, 2: 45, 3: 48, 4: 58}


def test_the_page_is_enough_to_read_a_trace():
    printed = json.loads(record("api", "repeats", 30000, options=["--keep-command-line"]).stdout)
    header, frames = trace_file.load("t.cltrace")
    assert next(iter(header.items())) == ("clreplay", 4)
    assert header["program"][-2:] == ["repeats", "30000"]
    assert len(frames) > 2
    factors = [launch[1] for frame in frames for launch in trace_file.launches(frame)]
    assert factors == [struct.pack("I", turn // 2) for turn in range(30000)]
    by_kind = {record["kind"]: record for frame in frames for record in frame}
    assert b"kernel void scale" in by_kind["source"]["data"]
    assert [param[:2] for param in by_kind["kernel"]["params"]] == [["v", "uint*"], ["by", "uint"]]
    assert by_kind["result"]["data"] == struct.pack("64I", *printed[0])
    assert frames[-1][-1]["kind"] == "end"
    assert run("--portable")["set_arg_calls"] == 15001


def kinds_in_trace():
    return {record["kind"] for frame in trace_file.load("t.cltrace")[1] for record in frame}


def test_a_real_driver_gives_every_kind_on_the_page(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", driver_named("intel"))
    record("every_kind", options=["--launches=0-", "--outputs=hash", "-D", "REVISED=2"])
    kinds = kinds_in_trace()
    assert run()["status"] == "match"
    # A window has no calls.
    for more in (("api", "enqueue_in_callback"), ("printing", "steps")):
        record(*more)
        kinds |= kinds_in_trace()
    assert kinds == set(trace_file.NUMBERS)


def test_a_payload_is_stored_once():
    record("api", "repeats", 1, 20)
    assert 1 << 20 < Path("t.cltrace").stat().st_size < 1.01 * (1 << 20)
    uploads = [r["data"] for r in trace_file.load("t.cltrace")[1][0] if r["kind"] == "write"]
    assert (len(uploads), len(set(uploads)), len(uploads[0])) == (20, 1, 1 << 20)


def test_pieces_may_have_each_form_and_come_in_any_order():
    record("api", "repeats", 1, 2)
    header, *frames = trace_file.values(Path("t.cltrace").read_bytes())
    pieces = [
        piece
        for kind, _, count, stored in sorted(frames, key=lambda frame: frame[1])
        if kind
        for piece in trace_file.items_of(kind, count, stored)
    ]
    records = b"".join(msgpack.packb(frame) for frame in frames if not frame[0])
    remade = [
        trace_file.frame(1 + at % 3, at, pieces[at : at + 4]) for at in range(0, len(pieces), 4)
    ]
    Path("t.cltrace").write_bytes(msgpack.packb(header) + b"".join(reversed(remade)) + records)
    assert run()["status"] == run("--portable")["status"] == "match"
    for wrong, cause in ((remade[1:], "a frame is missing"), (remade * 2, "a frame comes twice")):
        Path("t.cltrace").write_bytes(msgpack.packb(header) + b"".join(wrong) + records)
        assert cause in clreplay("info", "t.cltrace", code=2).stderr


@pytest.mark.parametrize("version", KINDS_BY_FORMAT)
def test_a_frozen_trace_has_every_kind_and_dump_agrees_with_the_page(version):
    kinds = set()
    for frozen in ROOT.glob(f"traces/format-{version}*.cltrace"):
        records = [record for frame in trace_file.load(frozen)[1] for record in frame]
        kinds |= {trace_file.NUMBERS[record["kind"]] for record in records}
        assert as_json("info", frozen)["format"] == version
        lines = map(json.loads, clreplay("dump", frozen, "--json").stdout.splitlines())
        assert len(clreplay("dump", frozen).stdout.splitlines()) == len(records)
        for line, stored in zip(lines, records, strict=True):
            simple = {key: value for key, value in stored.items() if isinstance(value, int | str)}
            assert {key: line[key] for key in simple} == simple
    assert kinds == set(range(KINDS_BY_FORMAT[version]))


def test_the_frozen_calls_replay_and_keep_their_sites(driver):
    frozen = ROOT / "traces/format-4-calls.cltrace"
    result = as_json("run", frozen)
    assert (result["status"], result["launches"], result["outputs_checked"]) == ("match", 11, 2)
    assert "at steps (printing.py:30)" in clreplay("calls", frozen, "--stack").stdout


@pytest.mark.parametrize(
    ("version", "launches", "outputs"), [(1, 16, 14), (2, 29, 27), (3, 30, 28), (4, 30, 28)]
)
def test_a_frozen_trace_replays(driver, version, launches, outputs):
    result = as_json("run", ROOT / f"traces/format-{version}.cltrace")
    assert result["status"] == "match"
    assert (result["launches"], result["outputs_checked"]) == (launches, outputs)


def test_kinds_and_fields_of_a_later_release_are_skipped_and_named():
    record("patchable", "steps", 5, 6)
    whole = Path("t.cltrace").read_bytes()
    header, *frames = trace_file.values(whole)
    [(_, _, _, packed)] = [frame for frame in frames if frame[0] == 0]
    items = trace_file.values(zstandard.decompress(packed))
    launch = trace_file.NUMBERS["launch"]
    longer = [[*item[:11], 0, 0, 0, [], "more"] if item[0] == launch else item for item in items]
    longer.insert(-1, [len(trace_file.NUMBERS), 0, "new"])
    pieces = b"".join(msgpack.packb(frame) for frame in frames if frame[0] != 0)
    Path("t.cltrace").write_bytes(msgpack.packb(header) + pieces + trace_file.frame(0, 0, longer))
    result = run()
    assert result["status"] == "match"
    assert [gap.split()[0] for gap in result["unrecorded"]] == ["fields", "records"]
    assert "get a newer one" in clreplay("pack", "t.cltrace", "-o", "p.cltrace", code=2).stderr
