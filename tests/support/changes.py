"""For each kind of patch: a program, the patches, and the same program with that change made."""

import json
import math
import struct
from dataclasses import dataclass, field


@dataclass
class Change:
    work: dict
    patches: list
    changed: dict
    files: dict = field(default_factory=dict)

    @property
    def flags(self):
        return [f"--set={patch}" for patch in self.patches]

    def before(self):
        return described(self.work)

    def after(self):
        return described(self.work | self.changed)


def described(work):
    """The arguments of harness.record and harness.plain."""
    return "described", "run", json.dumps(work)


def packed(layout, *values):
    return struct.pack("<" + layout, *values).hex()


def kernel(body, parameters="", head=""):
    start = f"kernel void k(global uint *v{', ' if parameters else ''}{parameters})"
    return f"{head}\n{start} {{\n  uint i = get_global_id(0);\n  {body}\n}}\n"


def floats(values):
    rounded = (struct.unpack("f", struct.pack("f", value))[0] for value in values)
    return "{" + ",".join(value.hex() + "f" for value in rounded) + "}"


NESTED = kernel(
    "v[i] = p.flag + as_uint(p.taps[i % 2].gain) + p.taps[i % 2].shift[i % 3] + (uint)p.big"
    " + p.corner.y * p.corner.z;",
    "params p",
    "typedef struct { short shift[3]; float gain; } tap;\n"
    "typedef struct { char flag; tap taps[2]; long big; int3 corner; } params;",
)


def nested(gains=(1, 2), shift=3, big=7, corner=(1, 2, 3)):
    taps = (1, 2, 3, gains[0], 4, 5, shift, gains[1])
    return {"arguments": [packed("b3x3h2xf3h2xf4xq8x3i4x", 1, *taps, big, *corner)]}


PACKED = kernel(
    "v[i] = p.tag * 1000 + p.count + p.as.bytes[1];",
    "struct tight p",
    "struct __attribute__((packed)) tight {\n"
    "  uchar tag;\n#ifdef MORE\n  long more;\n#endif\n"
    "  uint count; union { ushort whole; uchar bytes[2]; } as; };",
)
FROM_MACRO = kernel(
    "v[i] = p.a + 10 * p.b;",
    "pair p",
    "#define FIELDS(T) T a; T b;\ntypedef struct { char c; FIELDS(int) } pair;",
)
TYPEDEFS = kernel(
    "v[i] = as_uint(gain) + at.z + mode;",
    "real gain, point at, enum kind mode",
    "typedef REAL real; typedef short3 point; enum kind { ONE, TWO };",
)
HALF = kernel("v[i] = as_ushort(h);", "half h", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
DEFINES = kernel(
    "v[i] = i * SCALE + SHIFT;\n#ifdef EXTRA\n  v[i] += 100;\n#endif", head="#define SHIFT 1"
)
TILES = kernel(
    "uint l = get_local_id(0), n = get_local_size(0);\n"
    "  tile[l] = v[i] + (bias ? bias[i] : 9); barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  v[i] = tile[n - 1 - l] * gain + get_num_groups(0);",
    "local uint *tile, global const uint *bias, uint gain",
)
TILED = {"text": TILES, "local": 8, "arguments": [32, None, packed("I", 3)]}
PLANE = kernel("v[get_global_id(1) * 16 + i] = get_group_id(0) + 100 * get_group_id(1);")
PAIR = (
    "kernel void blur_x(global uint *v, uint radius, uint n) { v[get_global_id(0)] *= radius; }\n"
    "kernel void blur_y(global uint *v, uint radius, uint n) {\n"
    "  v[get_global_id(0)] += radius * n; }\n"
)
PAIRED = {"text": PAIR, "kernels": ["blur_x", "blur_y"], "arguments": [packed("I", 2)] * 2}
DECAY = [[math.sqrt(1 / 8) * math.exp(-j / 80) + i for j in range(80)] for i in range(5)]
DECAY_TABLE = " = {" + ",".join(map(floats, DECAY)) + "}"


def delta(initialiser):
    head = (
        f"__constant float delta[5][80]{initialiser};\n"
        "float tap(uint i) { return delta[i % 5][i * 7 % 80]; }"
    )
    return {"text": kernel("v[i] = as_uint(tap(i));", head=head), "size": 256}


def settings(gain, steps):
    head = (
        "typedef struct { uchar on; float gain; long steps[2]; float2 at; } settings;\n"
        f"constant settings params = {{1, {gain}, {{{steps}}}, (float2)(0.1f, -0.0f)}};"
    )
    body = "v[i] = params.on + as_uint(params.gain) + params.steps[i % 2] + as_uint(params.at.y);"
    return {"text": kernel(body, head=head)}


def edges(table):
    return {"text": kernel("v[i] = ((constant uint *)t)[i % 8];", head=f"constant {table};")}


def linked(factor):
    return {
        "text": kernel("v[i] = twice(i);", head="uint twice(uint x);"),
        "library": f"constant uint by = {factor};\nuint twice(uint x) {{ return by * x; }}",
    }


EDGE_BITS = [0x7FC00001, 0xFF800000, 1, 0x80000000, 0x7F7FFFFF, 0xFFC12345, 0x3DCCCCCD, 0]
INCLUDING = kernel("v[i] = LIMIT + table[i % 2];", head='#include "limits.h"')

CHANGES = {
    "nested field": Change(
        {"text": NESTED} | nested(),
        ["k.p.taps[1].gain=0.3", "k.p.taps[1].shift[2]=-9", "k.p.big=1e10"],
        nested(gains=(1, 0.3), shift=-9, big=10**10),
    ),
    "field of each element": Change(
        {"text": NESTED} | nested(), ["k.p.taps.gain=expr:recorded*3+i"], nested(gains=(3, 7))
    ),
    "vector field": Change(
        {"text": NESTED} | nested(),
        ["k.p.corner=(4,5,6)", "k.p.corner.z=8"],
        nested(corner=(4, 5, 8)),
    ),
    "packed field": Change(
        {"text": PACKED, "arguments": [packed("BIH", 1, 2, 3)]},
        ["k.p.count=70000", "k.p.as.whole=0x500"],
        {"arguments": [packed("BIH", 1, 70000, 0x500)]},
    ),
    "field from a macro": Change(
        {"text": FROM_MACRO, "arguments": [packed("b3xii", 1, 2, 3)]},
        ["k.p.b=5"],
        {"arguments": [packed("b3xii", 1, 2, 5)]},
    ),
    "typedefs": Change(
        {
            "text": TYPEDEFS,
            "options": "-DREAL=float",
            "arguments": [packed("f", 1), packed("4h", 1, 2, 3, 0), packed("I", 0)],
        },
        ["k.gain=0.1", "k.at=(7,8,9)", "k.mode=1"],
        {"arguments": [packed("f", 0.1), packed("4h", 7, 8, 9, 0), packed("I", 1)]},
    ),
    "OpenCL C 1.1": Change(
        {"text": PACKED, "options": "-cl-std=CL1.1", "arguments": [packed("BIH", 1, 2, 3)]},
        ["text:* 1000=* 7", "k.p.tag=2"],
        {"text": PACKED.replace("* 1000", "* 7"), "arguments": [packed("BIH", 2, 2, 3)]},
    ),
    "beside a kernel with no arguments": Change(
        {"text": DEFINES + "kernel void idle() {}", "options": "-DSCALE=2"},
        ["global-size:k=32"],
        {"size": 32},
    ),
    "half": Change(
        {"text": HALF, "extension": "cl_khr_fp16", "arguments": [packed("e", 1)]},
        ["k.h=0.1"],
        {"arguments": [packed("e", 0.1)]},
    ),
    "defines": Change(
        {"text": DEFINES, "options": "-D SCALE=2"},
        ["define:SCALE=expr:recorded+3", "define:SHIFT=7", "define:EXTRA=1"],
        {"text": DEFINES.replace("SHIFT 1", "SHIFT 7"), "options": "-DSCALE=5 -DEXTRA"},
    ),
    "undefine": Change(
        {"text": DEFINES, "options": "-DEXTRA -DSCALE=2"},
        ["define:EXTRA=undefined"],
        {"options": "-DSCALE=2"},
    ),
    "options": Change(
        {"text": DEFINES, "options": "-DSCALE=2 -DEXTRA"},
        ["options=-DSCALE=4"],
        {"options": "-DSCALE=4"},
    ),
    "more options": Change(
        {"text": DEFINES, "options": "-DSCALE=2"},
        ["options+=-DEXTRA"],
        {"options": "-DSCALE=2 -DEXTRA"},
    ),
    "text": Change(
        {"text": DEFINES, "options": "-DSCALE=2"},
        [r"text:v[i] \= i *=v[i] ^= i +"],
        {"text": DEFINES.replace("v[i] = i *", "v[i] ^= i +")},
    ),
    "source and template": Change(
        {"text": DEFINES, "options": "-DSCALE=2"},
        ["source:0=file:k.cl", "text:##replace_0##=2.5f"],
        {"text": kernel("v[i] = as_uint(2.5f * SCALE) + 3;")},
        {
            "k.cl": kernel("v[i] = as_uint(##replace_0## * SCALE) + N;", head='#include "n.h"'),
            "n.h": "#define N 3\n",
        },
    ),
    "included file": Change(
        {"text": INCLUDING, "options": "-I."},
        ["define:LIMIT=9", "constant:table[1]=50"],
        {"text": kernel("v[i] = 9 + (i % 2 ? 50 : 10);")},
        {"limits.h": "#define LIMIT 4\nconstant uint table[] = {10, 20};\n"},
    ),
    "local size with its memory": Change(
        TILED,
        ["local-size:k=32", "k.tile=expr:4*local_size"],
        {"local": 32, "arguments": [128, None, packed("I", 3)]},
    ),
    "global size": Change(TILED, ["global-size:k=expr:recorded*2"], {"size": 128}),
    "two dimensions": Change(
        {"text": PLANE, "size": [16, 8], "local": [2, 2]},
        ["local-size:k=4x8", "global-size:k.y=16"],
        {"size": [16, 16], "local": [4, 8]},
    ),
    "automatic local size": Change(
        {"text": PLANE, "size": [16, 8], "local": [2, 2]}, ["local-size:k=auto"], {"local": None}
    ),
    "optional buffer": Change(
        TILED, ["k.bias=zeros:expr:4*global_size"], {"arguments": [32, [0] * 64, packed("I", 3)]}
    ),
    "null": Change(TILED | {"arguments": [32, [5] * 64, packed("I", 3)]}, ["k.bias=null"], TILED),
    "glob": Change(PAIRED, ["blur_*.radius=5"], {"arguments": [packed("I", 5), packed("I", 2)]}),
    "arguments that move together": Change(
        PAIRED,
        ["blur_y.radius=expr:blur_x.radius", "blur_x.radius=7", "blur_?.n=expr:radius*2+1"],
        {"arguments": [packed("I", 7), packed("I", 15)]},
    ),
    "constant from an expression": Change(
        delta(" = {{1, 2}, {3}}"),
        ["constant:delta=expr:sqrt(1/8)*exp(-j/80)+i"],
        delta(DECAY_TABLE),
    ),
    "constant struct": Change(
        settings("1.5f", "1, 2"),
        ["constant:params.gain=3.14", "constant:params.steps=(-5,1e12)"],
        settings("3.14f", "-5, 1000000000000L"),
    ),
    "constant of odd floats": Change(
        edges("float t[8] = {0}"),
        ["constant:t=hex:" + packed("8I", *EDGE_BITS)],
        edges("uint t[8] = {" + ",".join(f"{bits}u" for bits in EDGE_BITS) + "}"),
    ),
    "constant in a linked unit": Change(linked(2), ["constant:by=11"], linked(11)),
}
