"""Reads and writes traces from docs/format.md alone: even the record kinds come from its table."""

import ctypes
import re
import struct
from pathlib import Path

import msgpack
import numpy as np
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
STAMP = ["site", "time", "duration", "frames"]
RECORDS, PIECES, RAW, SHUFFLED = range(4)
XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
XXH3.argtypes, XXH3.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64


def values(data):
    unpacker = msgpack.Unpacker(max_buffer_size=len(data) + 1)
    unpacker.feed(data)
    return list(unpacker)


def checksum(data, sizes):
    return struct.pack("<Q", XXH3(data, len(data)) ^ XXH3(sizes, len(sizes)))


def transposed(data, shape):
    whole = len(data) // 4 * 4
    words = np.frombuffer(data[:whole], np.uint8).reshape(shape)
    return words.T.tobytes() + data[whole:]


def items_of(kind, count, stored):
    """The records or the pieces of a frame."""
    if kind == RAW:
        unpacked = stored[:-8]
    else:
        assert zstandard.get_frame_parameters(stored).has_checksum
        unpacked = zstandard.decompress(stored)
    if kind in (RECORDS, PIECES):
        return values(unpacked)
    data, sizes = unpacked[: -4 * count], unpacked[-4 * count :]
    if kind == RAW:
        assert stored[-8:] == checksum(data, sizes)
    else:
        data = transposed(data, (4, len(data) // 4))
    ends = np.cumsum(np.frombuffer(sizes, "<u4")).tolist()
    assert ends[-1] == len(data)
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def load(path, stamps=False):
    """Returns the header and the frames of records, as dicts with their payloads put together.

    Sites and times differ from run to run, so records have them only with `stamps`.
    """
    header, *frames = values(Path(path).read_bytes())
    pieces, record_frames = {}, []
    for kind, first, count, stored in frames:
        items = items_of(kind, count, stored)
        assert len(items) == count
        if kind == RECORDS:
            assert first == sum(map(len, record_frames))
            record_frames.append([name_fields(item, pieces, stamps) for item in items])
        else:
            assert pieces.keys().isdisjoint(range(first, first + count))
            pieces.update(enumerate(items, first))
    return header, record_frames


def name_fields(item, pieces, stamps=False):
    name, fields = KINDS[item[0]]
    stamp = STAMP if name in ("launch", "call", "returned") else []
    assert len(item) - 2 <= len(fields + stamp)
    fields = fields + stamp * stamps
    record = {"kind": name, "status": item[1], **dict(zip(fields, item[2:], strict=False))}
    if isinstance(record.get("data"), list):
        size, *runs = record["data"]
        pairs = zip(runs[::2], runs[1::2], strict=True)
        record["data"] = b"".join(pieces[at + i] for at, count in pairs for i in range(count))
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


def data_and_sizes(kind, pieces):
    data = b"".join(pieces)
    if kind == SHUFFLED:
        data = transposed(data, (len(data) // 4, 4))
    return data + struct.pack(f"<{len(pieces)}I", *map(len, pieces))


def frame(kind, first, items):
    count = len(items)
    if kind in (RECORDS, PIECES):
        return raw_frame(kind, first, count, b"".join(map(msgpack.packb, items)))
    both = data_and_sizes(kind, items)
    if kind == SHUFFLED:
        return raw_frame(kind, first, count, both)
    ending = checksum(both[: -4 * count], both[-4 * count :])
    return msgpack.packb([kind, first, count, both + ending])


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
