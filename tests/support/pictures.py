"""Writes and reads PNG files from the format's specification, without libpng."""

import struct
import zlib
from pathlib import Path

import numpy as np

COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
# Adam7's passes, each as its first row, first column, row step and column step.
PASSES = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
PASSES += [(1, 0, 2, 1)]


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def packed(row, depth):
    if depth >= 8:
        return row.astype(f">u{depth // 8}").tobytes()
    return np.packbits(np.unpackbits(row.reshape(-1, 1), axis=1)[:, 8 - depth :]).tobytes()


def encode(pixels, depth=None, interlaced=False, palette=None, extra=b""):
    """`extra` has chunks to put before the pixels."""
    height, width = pixels.shape[:2]
    depth = depth or 8 * pixels.itemsize
    colour = COLOUR_TYPES[pixels.size // height // width] if palette is None else 3
    parts = [pixels[y::dy, x::dx] for y, x, dy, dx in PASSES] if interlaced else [pixels]
    rows = [b"\0" + packed(row, depth) for part in parts if part.size for row in part]
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    table = b"" if palette is None else chunk(b"PLTE", palette.tobytes())
    data = chunk(b"IDAT", zlib.compress(b"".join(rows)))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + table + extra + data + chunk(b"IEND", b"")
    )


def write(path, pixels, **options):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(encode(pixels, **options))


def read(path):
    """Returns rows, columns and channels. It knows only the filters None and Sub."""
    rest, chunks = Path(path).read_bytes()[8:], {}
    while rest:
        size, name = struct.unpack(">I4s", rest[:8])
        chunks[name] = chunks.get(name, b"") + rest[8 : 8 + size]
        rest = rest[12 + size :]
    width, height, depth, colour = struct.unpack(">IIBB", chunks[b"IHDR"][:10])
    channels = {value: key for key, value in COLOUR_TYPES.items()}[colour]
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, -1)
    assert set(rows[:, 0]) <= {0, 1}
    data = rows[:, 1:].reshape(height, width, -1)
    data = np.where(rows[:, :1, None] == 1, np.cumsum(data, axis=1, dtype="u1"), data)
    return np.frombuffer(data.tobytes(), f">u{depth // 8}").reshape(height, width, channels)
