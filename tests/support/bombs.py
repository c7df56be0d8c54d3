"""Small traces that pass one limit each, with a part of the message that they must get."""

import itertools
from pathlib import Path

import msgpack

from support.trace_file import NUMBERS, PIECE, frame, raw_frame

HEADER = msgpack.packb({"clreplay": 3})


def item(kind, *fields):
    return [NUMBERS[kind], 0, *fields]


START = [item("context", 1), item("queue", 2, 1), item("source", 3, 1, b"k"), item("build", 3)]


def trace(items, pieces=(), batch=50000):
    items, frames, count = itertools.chain(START, items), [], 0
    while some := list(itertools.islice(items, batch)):
        frames.append(frame(0, count, some))
        count += len(some)
    return HEADER + frame(1, 0, pieces) * bool(pieces) + b"".join(frames)


def many(count, make, **options):
    return lambda: trace(map(make, range(10, 11 + count)), **options)


def long_source(pieces):
    data = [pieces * PIECE, *[0, 1] * pieces]
    return lambda: trace([item("source", 4, 1, data), item("build", 4)], [b"a" * PIECE])


def one_record(packed):
    return lambda: HEADER + raw_frame(0, 0, 1, packed)


def gated(number):
    if number == 10:
        return item("user_event", 10, 1)
    return item("marker", 2, 0, [10] * 1000)


BOMBS = {
    "header": (lambda: msgpack.packb({"clreplay": 3, "a": "a" * (5 << 20)}), "header"),
    "frame": (one_record(bytes(17 << 20)), "over 16 MiB"),
    "nesting": (one_record(b"\x91" * 100000 + b"\0"), "damaged"),
    "values": (one_record(b"\xdd\x00\xf0\x00\x00" + bytes(0xF00000)), "values"),
    "pieces": (lambda: HEADER + raw_frame(1, 0, 4 << 20, b"\xc4\0" * (4 << 20)), "pieces"),
    "payload": (lambda: trace([item("source", 4, 1, [1 << 40, 0, 1])], [bytes(PIECE)]), "damaged"),
    "code": (long_source(1 << 15), "bytes of distinct code"),
    "programs": (many(1 << 19, lambda n: item("source", n, 1, b"k")), "programs"),
    "kernels": (many(1 << 18, lambda n: item("kernel", n, 3, "k")), "kernels"),
    "parameters": (
        many(600, lambda n: item("kernel", n, 3, "k", [[]] * 4096), batch=50),
        "kernel parameters",
    ),
    "one kernel": (lambda: trace([item("kernel", 4, 3, "k", [[]] * 4097)]), "parameters"),
    "objects": (many(1 << 20, lambda n: item("buffer", n, 1, 0, 4)), "objects"),
    "events": (many(1 << 21, lambda n: item("marker", 2, n)), "events at one time"),
    "names": (many(1 << 14, lambda n: item("unrecorded", f"cl{n}")), "unrecorded functions"),
    "held": (many(40000, gated, batch=1000), "wait for a user event"),
}

if __name__ == "__main__":
    for name, (make, _) in BOMBS.items():
        Path(f"{name}.bomb").write_bytes(make())
