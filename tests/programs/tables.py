"""Programs whose output is row `p` of the table in table.bin, so that a sweep sees chosen bytes."""

from pathlib import Path

import cl

SOURCE = """
kernel void pick(global uchar *out, global const uchar *table, uint size, uint skip, uint p) {
    out[skip + get_global_id(0)] = table[p * size + get_global_id(0)]; }
"""
WRITE_ONLY = 2


def pick(size, skip=0, flags=0):
    table = cl.buffer(Path("table.bin").read_bytes())
    out = cl.buffer(size + skip, flags)
    arguments = (cl.uint(size), cl.uint(skip), cl.uint(0))
    cl.launch(cl.kernel(cl.build(SOURCE), "pick"), size, out, table, *arguments)
    return out


def whole(size):
    cl.read(pick(int(size)), int(size) // 4)


def overwritten(size):
    """The second output is the first, moved by a word."""
    size = int(size)
    table, out = cl.buffer(Path("table.bin").read_bytes()), cl.buffer(size + 4)
    function = cl.kernel(cl.build(SOURCE), "pick")
    for skip in (0, 4):
        cl.launch(function, size, out, table, cl.uint(size), cl.uint(skip), cl.uint(0))
        cl.read_into(out, cl.words(size // 4))


def unaligned(size):
    cl.read(pick(int(size), skip=3), int(size) // 4, offset=3)


def write_only(size):
    cl.read(pick(int(size), flags=WRITE_ONLY), int(size) // 4)


def rectangle(size):
    """It reads the first 12 of each 28 bytes."""
    rows = int(size) // 28
    origin, host = cl.sizes(0, 0, 0), cl.words(3 * rows)
    out = pick(int(size))
    cl.enqueue("ReadBufferRect", out, 1, origin, origin, cl.sizes(12, rows, 1), 28, 0, 0, 0, host)


if __name__ == "__main__":
    cl.main(globals())
