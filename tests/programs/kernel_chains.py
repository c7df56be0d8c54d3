"""A seeded random chain of generated kernels, with copies, fills and rectangles between them."""

import random
import struct
import sys

import cl

WORDS = 192
PRELUDE = """typedef struct { char a; uint b; } both_t;
#define AT(d) (get_global_id(d) - get_global_offset(d))
#define FLAT ((AT(2) * get_global_size(1) + AT(1)) * get_global_size(0) + AT(0))
#define INNER ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) \\
               + get_local_id(0))
#define KERNEL(name) kernel void name(global uint *y, global const uint *x, global uint *maybe, \\
                                      local uint *more, uint n, uint2 pair, both_t both)
"""
STEPS = [
    "v = v * 3 + x[i];",
    "v ^= get_group_id(2) + 7 * get_num_groups(1) + get_global_id(2) * get_work_dim();",
    "tile[l] = v; barrier(CLK_LOCAL_MEM_FENCE); v += tile[7 - l]; barrier(CLK_LOCAL_MEM_FENCE);",
    "more[l] = v; barrier(CLK_LOCAL_MEM_FENCE); v -= more[l ^ 3]; barrier(CLK_LOCAL_MEM_FENCE);",
    "if (maybe) atomic_add(maybe + v % 5, v); else v++;",
]
SHAPES = [([192], [8], [5]), ([16, 12], [2, 4], None), ([4, 8, 6], [2, 2, 2], [1, 2, 3])]


def make_kernel(rng, name):
    body = " ".join(rng.choices(STEPS, k=4))
    return (
        f"KERNEL({name}) {{ local uint tile[8]; uint i = FLAT, l = INNER, v = y[i]; {body}\n"
        "  y[i] = v * 31 + n * 1000003 + pair.y * 1009 + both.b + both.a; }\n"
    )


def rectangle(rng):
    return cl.sizes(4 * rng.randrange(4), rng.randrange(4), 0)


def chain(rng):
    names = [f"k{n}" for n in range(3)]
    program = cl.build(PRELUDE + "".join(make_kernel(rng, name) for name in names))
    *buffers, counts = (cl.buffer(cl.words(range(n, n + WORDS))) for n in range(4))
    values = 32, cl.uint(1), struct.pack("2I", 1, 2), struct.pack("bI", 1, 2)
    for kind in [*rng.choices(["launch", "launch", "copy", "fill", "rectangle"], k=16), "launch"]:
        one, other = rng.sample(buffers, 2)
        if kind == "copy":
            cl.enqueue("CopyBuffer", one, other, 4 * rng.randrange(90), 8, 400)
        elif kind == "fill":
            cl.enqueue("FillBuffer", one, cl.uint(9), 4, 4 * rng.randrange(90), 40)
        elif kind == "rectangle":
            corners = rectangle(rng), rectangle(rng)
            cl.enqueue("CopyBufferRect", one, other, *corners, cl.sizes(24, 5, 1), 64, 0, 48, 0)
        else:
            size, local, offset = rng.choice(SHAPES)
            memory = one, rng.choice([one, other]), rng.choice([None, counts])
            function = cl.kernel(program, rng.choice(names))
            cl.launch(function, size, *memory, *values, local=local, offset=offset)
    cl.read(counts, 5)
    shape = rectangle(rng), cl.sizes(0, 0, 0), cl.sizes(32, 6, 1), 64, 0, 0, 0
    cl.enqueue("ReadBufferRect", one, 1, *shape, cl.words(48))


def look_at_image():
    text = """kernel void look(global uint *y, read_only image2d_t picture, sampler_t how, uint n) {
        int i = get_global_id(0); y[i] = n * read_imageui(picture, how, (int2)(i, 0)).x; }"""
    form, shape = cl.words([0x10B5, 0x10DC]), cl.sizes(0x10F1, 4, 1, *[0] * 6)
    picture = cl.create(
        "CreateImage", cl.context, cl.COPY_HOST_PTR, form, shape, cl.words(range(16))
    )
    how, out = cl.create("CreateSampler", cl.context, 0, 0x1131, 0x1140), cl.buffer(16)
    cl.launch(cl.kernel(cl.build(text), "look"), 4, out, picture, how, cl.uint(1))
    cl.read(out, 4)


if sys.argv[2:]:
    look_at_image()
else:
    chain(random.Random(int(sys.argv[1])))
