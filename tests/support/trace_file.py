"""Reads and writes traces from docs/format.md alone: even the record kinds come from its table."""

import re
from pathlib import Path

import msgpack
import zstandard

from support.harness import ROOT

PIECE = 65536
ROW = re.compile(r"^\| (\d+) \| `(\w+)`( \(command\))? \| (.*?) \|", re.MULTILINE)
KINDS = {
    int(number): (
        name,
        ["queue", "event", "waits"] * bool(command) + re.findall(r"`(\w+)`", fields),
    )
    for number, name, command, fields in ROW.findall((ROOT / "docs/format.md").read_text())
}
NUMBERS = {name: number for number, (name, _) in KINDS.items()}


def values(data):
    unpacker = msgpack.Unpacker(max_buffer_size=len(data) + 1)
    unpacker.feed(data)
    return list(unpacker)


def load(path):
    """Returns the header and the frames of records, as dicts with their payloads put together."""
    header, *frames = values(Path(path).read_bytes())
    pieces, record_frames = [], []
    for kind, first, count, compressed in frames:
        assert zstandard.get_frame_parameters(compressed).has_checksum
        items = values(zstandard.decompress(compressed))
        assert len(items) == count
        assert first == (len(pieces) if kind else sum(map(len, record_frames)))
        if kind:
            pieces += items
        else:
            record_frames.append([name_fields(item, pieces) for item in items])
    return header, record_frames


def name_fields(item, pieces):
    name, fields = KINDS[item[0]]
    assert len(item) - 2 <= len(fields)
    record = {"kind": name, "status": item[1], **dict(zip(fields, item[2:], strict=False))}
    if isinstance(record.get("data"), list):
        size, *runs = record["data"]
        pairs = zip(runs[::2], runs[1::2], strict=True)
        record["data"] = b"".join(b"".join(pieces[at : at + count]) for at, count in pairs)
        assert len(record["data"]) == size
    return record


def launches(frame):
    """The full arguments of each launch in one frame, by index."""
    kernels = {}
    for record in (record for record in frame if record["kind"] == "launch"):
        current, flat = kernels.setdefault(record["kernel"], {}), record["args"]
        for index, form, value in zip(flat[::3], flat[1::3], flat[2::3], strict=True):
            if form == 2:
                size = len(current[index])
                number = (int.from_bytes(current[index], "little") + value) % 256**size
                value = number.to_bytes(size, "little")
            current[index] = value
        yield dict(current)


def frame(kind, first, items):
    packed = b"".join(msgpack.packb(item) for item in items)
    return raw_frame(kind, first, len(items), packed)


def raw_frame(kind, first, count, packed):
    compressed = zstandard.ZstdCompressor(write_checksum=True).compress(packed)
    return msgpack.packb([kind, first, count, compressed])


def change(path, edit):
    """Rewrites a trace after `edit` has had each record."""
    header, frames = load(path)
    pieces, items = [], []
    for record in (record for records in frames for record in records):
        edit(record)
        data = record.get("data")
        if data and len(data) > 128:
            parts = [data[at : at + PIECE] for at in range(0, len(data), PIECE)]
            record["data"] = [len(data), len(pieces), len(parts)]
            pieces += parts
        items.append([NUMBERS[record.pop("kind")], *record.values()])
    Path(path).write_bytes(
        msgpack.packb(header) + frame(1, 0, pieces) * bool(pieces) + frame(0, 0, items)
    )
