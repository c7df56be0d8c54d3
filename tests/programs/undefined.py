"""Kernels that do something undefined, and their twins that do not.

Usage: undefined.py NAME faulty|fixed. Each kernel is the program's launch 1, and again launch 2.
"""

import sys
from pathlib import Path

import cl

HEAD = """kernel void idle(global uint *out) {}
kernel void k(global uint *out, global uint *in, local uint *tile) {
    int i = get_global_id(0), l = get_local_id(0);
"""
# Each starts in line 4. FAULT is 1 or 0.
BODIES = {
    "read": "out[i] = in[i + FAULT];",
    "write": "out[i - FAULT] = in[i];",
    "local": "tile[l + FAULT] = 1;",
    "race": "out[FAULT ? 0 : i] = i;",
    "equal_race": "out[FAULT ? 0 : i] = in[0];",
    "local_race": """tile[l] = i;
        if (!FAULT) barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 3) out[i] = tile[0];""",
    "private": """uint sum; if (!FAULT) sum = 0;
        out[i] = sum + in[i];""",
    "tile": """if (!FAULT) tile[l] = 0;
        if (tile[l] == 7) out[i] = 1;""",
    "barrier": "if (!FAULT || l < 2) barrier(CLK_LOCAL_MEM_FENCE);",
    "header": '\n#include "fetch.h"\n',
    "flood": """if (i == 0) for (int j = 0; j < 1100 * FAULT; j++) out[0] = in[8 + j];
        if (i == 7) out[7 + FAULT] = 0;""",
}
SOUND = """typedef struct { char c; int n; float3 v; } padded;
kernel void k(global float3 *v, global padded *p, global uint *in, global uint *flag) {
    int i = get_global_id(0);
    padded own;
    own.c = 1;
    own.n = in[i] ? 1 : 2;
    own.v = normalize(v[i] + 1);
    p[i] = own;
    v[i] = (float3)(1, 2, in[i]) + v[i];
    v[i].xy = v[i].zx;
    *flag = 1;
}
kernel void look(global uint *out, read_only image2d_t image) {
    out[get_global_id(0)] = read_imageui(image, (int2)(get_global_id(0), 1)).x;
}
"""


def undefined(name, fault):
    Path("fetch.h").write_text("\nout[i] = in[i + FAULT];\n")
    program = cl.build(HEAD + BODIES[name] + "\n}", f"-I. -DFAULT={fault}")
    out, given = cl.buffer(32), cl.buffer(cl.words(range(1, 9)))
    cl.launch(cl.kernel(program, "idle"), 1, out)
    for _ in range(2):
        cl.launch(cl.kernel(program, "k"), 8, out, given, 16, local=4)
    cl.read(given, 8)


def sound():
    """Oclgrind alone raises false alarms for fills, partial uploads and images."""
    vectors, structs, given = cl.buffer(128), cl.buffer(256), cl.buffer(32)
    image = cl.create(
        "CreateImage2D",
        cl.context,
        cl.COPY_HOST_PTR,
        cl.words([0x10B5, 0x10DA]),
        8,
        2,
        0,
        cl.words(16),
    )
    cl.enqueue("FillBuffer", vectors, cl.uint(0), 4, 0, 128)
    cl.write(given, cl.words(range(4)))
    cl.write(given, cl.words(range(4)), 16)
    program = cl.build(SOUND)
    cl.launch(cl.kernel(program, "k"), 8, vectors, structs, given, cl.buffer(4))
    cl.launch(cl.kernel(program, "look"), 8, given, image)
    cl.read(given, 8)


if sys.argv[1] == "transfer":
    cl.read(cl.buffer(cl.words(range(8))), 8)
elif sys.argv[1] == "sound":
    sound()
else:
    undefined(sys.argv[1], int(sys.argv[2] == "faulty"))
