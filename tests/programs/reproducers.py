"""Programs whose traces are reduced, exported and shared. BAD stands in for a driver's fault: it is
true on PoCL 7.1, and false on PoCL 3.1."""

import ctypes
import struct
from pathlib import Path

import cl

BAD = "#define BAD (__clang_major__ > 15)\n"
LEFTOVER = b"LEFTOVER"


def floats(values):
    values = list(values)
    return (ctypes.c_float * len(values))(*values)


def far_read(use):
    """The kernel needs the first elements of `in`, and reads the last as `use` says."""
    text = f"""{BAD}kernel void k(global const float *in, global float *out,
            global const int *at) {{ out[0] = (BAD ? 2 : 1) * in[0]; {use}; }}"""
    given, out = cl.buffer(floats([1] + [0] * 1022 + [5])), cl.buffer(floats([0] * 1024))
    cl.launch(cl.kernel(cl.build(text), "k"), 1, given, out, cl.buffer(cl.words([2] * 1024)))
    return cl.read(out, 1)


def second_half():
    """The kernel takes only the second half of an array of structs."""
    text = """typedef struct { char on; long value; } cell;
    kernel void k(global const cell *cells, global uint *out) { out[0] = cells[1].value; }"""
    cells = (b"\1" + LEFTOVER[1:] + struct.pack("q", 5)) * 512
    out = cl.buffer(cl.words(1))
    cl.launch(cl.kernel(cl.build(text), "k"), 1, cl.sub_buffer(cl.buffer(cells), 4096, 4096), out)
    return cl.read(out, 1)


def rounding():
    """The fault is 3 ULP in each element, but is huge wherever the input is zero."""
    text = f"""{BAD}kernel void k(global const float *in, global float *out) {{
        float x = in[get_global_id(0)];
        out[get_global_id(0)] = !BAD ? x : x == 0 ? 1e9f : as_float(as_int(x) + 3); }}"""
    given, out = cl.buffer(floats(range(1, 65))), cl.buffer(floats([0] * 64))
    cl.launch(cl.kernel(cl.build(text), "k"), 64, given, out, local=64)
    return cl.read(out, 64)


def picture():
    """One pixel of the second row is wrong, and no pixel of the first image is."""
    text = f"""{BAD}kernel void k(global const uint *in, write_only image2d_t other,
                                 write_only image2d_t out) {{
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(other, at, in[63]);
        write_imageui(out, at, in[8 * at.y + at.x] + (BAD && at.x == 2 && at.y == 1)); }}"""
    form, shape = cl.words([0x10B5, 0x10DC]), cl.sizes(0x10F1, 8, 8, *[0] * 6)
    other, out = (cl.create("CreateImage", cl.context, 0, form, shape, None) for _ in range(2))
    given, pixels = cl.buffer(cl.words(range(1, 65))), cl.words(4 * 64)
    cl.launch(cl.kernel(cl.build(text), "k"), (8, 8), given, other, out, local=(8, 1))
    cl.enqueue("ReadImage", out, 1, cl.sizes(0, 0, 0), cl.sizes(8, 8, 1), 0, 0, pixels)
    return list(pixels)


def slow():
    """A small change to its source makes the loop endless."""
    text = f"""{BAD}kernel void k(global uint *v, uint turns) {{
        for (volatile uint i = 0; i < turns; i++) v[1] = i;
        v[0] = 1 + BAD; }}"""
    v = cl.buffer(cl.words(2))
    cl.launch(cl.kernel(cl.build(text, "-I /home/private"), "k"), 1, v, cl.uint(1))
    return cl.read(v, 2)


def wild_store():
    """With a zero in `step[0]`, the first store would crash on every driver."""
    text = f"""{BAD}kernel void k(global uint *v, global const ulong *step) {{
        v[(step[0] - 1) << 44] = 1; v[BAD ? step[1] : 0] = 2; }}"""
    v, step = cl.buffer(cl.words([9] * 4)), cl.buffer(cl.words([1, 0, 0, 1 << 13]))
    cl.launch(cl.kernel(cl.build(text), "k"), 1, v, step)
    return cl.read(v, 4)


def wrong(name):
    text = f"""{BAD}#define ARGS global uint *order, global uint *count, global uint *out
        #define ID get_global_id(0)
        kernel void skip(ARGS) {{ if (!BAD || !ID) out[ID] = 0x01010101; }}
        kernel void race(ARGS) {{ order[ID] = atomic_inc(count); out[ID] = BAD ? 0 : ID + 1; }}
        #if BAD
        __attribute__((reqd_work_group_size(8, 1, 1)))
        #endif
        kernel void refuse(ARGS) {{ out[ID] = 1; }}"""
    order, count, out = cl.buffer(cl.words(4096)), cl.buffer(cl.words(1)), cl.buffer(4 * 4096)
    cl.launch(cl.kernel(cl.build(text), name), 4096, order, count, out, local=64)
    return len(cl.read(out, 4096))


def staging():
    """Reads a result, and only then maps memory that nothing has written."""
    v = cl.buffer(cl.words(1))
    cl.launch(cl.kernel(cl.build("kernel void k(global uint *v) { v[0] = 7; }"), "k"), 1, v)
    result = cl.read(v, 1)
    cl.mapped(cl.buffer(64), cl.MAP_READ | cl.MAP_WRITE, 16)
    return result


TYPES = """typedef struct { char c; long l __attribute__((aligned(16))); } Item;
    typedef union { Item item; ulong words[4]; } Either;
    long sum(Item *item) { return item->c + item->l; }
"""


def items(count):
    """Of type Item, with text in all its padding."""
    one = b"\1PADDING" + LEFTOVER + struct.pack("q", 40) + LEFTOVER
    return ctypes.create_string_buffer(one * count, len(one) * count)


def padded():
    """Padding goes in by each way there is, and comes out again."""
    text = f"""{TYPES}kernel void k(Item by, long3 shift, global Item *made, constant Item *written,
            global Item *staged, global Item *mapped, global long3 *filled, global long *out) {{
        made[1] = by;
        out[0] = sum(&by) + shift.z + made[0].l + written[1].l + staged[1].c + mapped[0].l +
                 filled[1].x; }}"""
    made, vector = cl.buffer(items(2)), struct.pack("3q", 1, 2, 3) + LEFTOVER
    written, stage, staged, mapped, filled, out = (cl.buffer(cl.words(32)) for _ in range(6))
    cl.write(written, items(1), offset=32)
    cl.write(stage, items(2), offset=8)
    cl.enqueue("CopyBuffer", stage, staged, 8, 0, 64)
    view = cl.mapped(mapped, cl.MAP_WRITE, 16)
    ctypes.memmove(view, items(2), 64)
    cl.enqueue("UnmapMemObject", mapped, view)
    cl.enqueue("FillBuffer", filled, vector, len(vector), 0, 128)
    cl.read(made, 16)
    kernel = cl.kernel(cl.build(text), "k")
    cl.launch(kernel, 1, items(1).raw, vector, made, written, staged, mapped, filled, out)
    cl.read(made, 16)
    return cl.read(out, 2)


def unnamed():
    """With options, PoCL gives no argument info unless it is asked to."""
    text = f"""{TYPES}kernel void k(const Item by, __global const Item *restrict in,
            global long *out, long3 shift) {{ out[0] = by.l + in[1].l + shift.z; }}"""
    kernel, out = cl.kernel(cl.build(text, "-w"), "k"), cl.buffer(cl.words(2))
    cl.launch(kernel, 1, items(1).raw, cl.buffer(items(2)), out, bytes(24) + LEFTOVER)
    return cl.read(out, 2)


def punned():
    """Each of these reads what looks like padding. Only that of `plain` is none of its business."""
    text = f"""{TYPES}kernel void first(global long3 *shared) {{ shared[0].x = 1; }}
        kernel void second(global const long4 *shared, global const Item *cast, Item by,
                global const Either *either, global const Item *plain, global long *out) {{
            out[0] = shared[0].w; out[1] = ((global const long *)cast)[1];
            out[2] = ((long *)&by)[3]; out[3] = either[0].words[1]; out[4] = plain[0].l; }}"""
    shared, cast, either = (cl.buffer(items(1)) for _ in range(3))
    plain = cl.buffer(ctypes.create_string_buffer(items(1).raw.replace(LEFTOVER, b"UNNEEDED"), 32))
    program, out = cl.build(text), cl.buffer(cl.words(10))
    cl.launch(cl.kernel(program, "first"), 1, shared)
    cl.launch(cl.kernel(program, "second"), 1, shared, cast, items(1).raw, either, plain, out)
    return cl.read(out, 10)


def with_paths(statement=""):
    """All its files are in a folder named `private`."""
    folder = Path("private").resolve()
    folder.mkdir(exist_ok=True)
    (folder / "near.h").write_text("#pragma once\n#warning look\n#define NEAR 3\n")
    (folder / "far.h").write_text(f"// Made by {folder}/make.py\n#define FAR 4\n")
    (folder / "dead.h").write_text("#define DEAD_SECRET 1\n")
    (folder / "idle.h").write_text("#define IDLE_SECRET 1\n")
    text = f"""{BAD}#include "near.h"
        #include "{folder}/far.h"
        #if 0
        #include "dead.h"
        #endif
        #ifdef NEVER
        #include "idle.h"
        #endif
        #line 20 "{folder}/main.cl"
        #define TEXT(x) #x
        #define SIZE(x) sizeof(TEXT(x))
        kernel void k(global uint *v, global uint *w) {{ v[0] = NEAR * FAR + BAD; {statement}; }}"""
    v, options = cl.buffer(cl.words(1)), f"-I {folder} -I{folder}/more -DROOT={folder}/data"
    cl.launch(cl.kernel(cl.build(text, options), "k"), 1, v, cl.buffer(cl.words(1)))
    return cl.read(v, 1)


if __name__ == "__main__":
    cl.main(globals())
