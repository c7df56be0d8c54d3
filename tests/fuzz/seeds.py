"""Makes a folder for each fuzz target, with its first inputs in corpus/. Usage: seeds.py FOLDER"""

import io
import shutil
import struct
import sys
from pathlib import Path

import msgpack
import numpy as np

from support import pictures, trace_file
from support.harness import ROOT

TRACES = sorted((ROOT / "traces").glob("*.cltrace"))
RECORD, FIRST_RECORD, RUNS, FORK, SITE = 1, 2, 3, 5, 6
FILLING, FILLED, LINK = range(3)
FIRST_SPARE = 64
PATCHES = [
    "slayout:write0=bgr[4,-1]\nvwrite0-1=file:heat.cltrace,file:a\\(\nmsum(last:float[16,-1][2])",
    "sfilter.0=zeros:expr:recorded*2\nsfilter@0-9:3.raw=null\nmsum(last)",
    "s0/filt*.window=local:expr:4*local_size\nvlocal-size:filter=8,16\nmlast[3]",
    "vglobal-size:filter.x=16..64:16\nsfilter.s=hex:000000000000803f0000000000000000",
    "vdefine:N=1,2\nvdefine:M=log:1:100:3\nwN*M<20 and N~=2\nmmax(filter@0.out)",
    "stext:j % 80=j\\=1\nsoptions+=-w\nsconstant:delta=expr:sqrt(1/8)*exp(-j/80)\nmtime",
    "vdiffuse.cells=1..5\nwcells % 2 && !(cells >> 2) || max(-cells, ~0x7fu, 2**64 // 3) < 1e3",
    "sdiffuse.cells=expr:recorded > 1 ? (recorded << 70) % 97 : not floor(log(pi, 2)) or 1",
    "vD=1,2\nsdt=expr:0.1/D\nsdiffuse.rate=expr:D*dt\nslocal-size:diffuse=expr:4*D\nwdt>0",
    "sfill:float@0-4:2[1]=expr:round(1/3,2)\nsdiffuse.rate=expr:digits(float(launch/7),3)",
    "sdiffuse.rate=expr:cells/1e3\nvdiffuse.cells=1..5\nmhash(read0)",
    "vdiffuse@3.rate=lin:0:0.5:4\nvdiffuse.3=-0x10,(1)\nwrate>0.1\nmmaxerr(last)",
    "vdiffuse.rate=expr:recorded*2,inf\nslocal-size:diffuse=auto\nmmean(diffuse@7.next)",
    "vdiffuse.rate=0.1\nmrate*std(diffuse@3-9:2.next:[16,-1][::-2,3:])\nmmean(rmse(read*[4:]))",
]
MEASURES = [
    "rmse(last:float[3,4,5][::-2,...,1:],file:a (1).npy)",
    "max(sum(read0-9:3)/D, k@1.w[0], -2/k@*.v[-1]) + E*time(k*) // local_size.x",
    "D > 1 ? maxerr(max(k@0-99:10.v[7:]),file:b) : hash(2/k.v[:3])",
]
SOURCES = [
    """-DN=3 -D B=<a.h>
#include "a.h"
typedef struct s { int a; union { float b[2], c; }; } __attribute__((packed)) T;
constant T v[N] = {{1}}, w; /* k( */ global int g;
#if N > 1
kernel void k(global const int *x, T n) { local int t[4]; t[0] = x[get_global_id(0)]; }
#else
#define MAKE(name) kernel void name(global const int *x, \\
    T n)
MAKE(k) { printf("}%d", '{'); } // }
#endif
""",
    "-cl-std=CL2.0\ntypedef float4 T;\n#line 9\n#define N 4\nvoid k(void) { static int c; }",
]
OCLGRIND_LOGS = [
    "\nWrite-write data race at global memory address 0x3000000000000\n\tKernel: k\n\t\n"
    "\tFirst entity:  Global(1,0,0) Group(1,0,0)\n\t  store i32 %1\n"
    "\tAt line 2 (column 9) of input.cl:\n\t  a[0] = i;\n\t\n\tSecond entity: Group(0,0,0)\n"
    "\t(location unknown)\n",
    "\nWork-group divergence detected (barrier)\n\tKernel:     k\n\tOnly 1 out of 2\n\t  call\n"
    "\nOCLGRIND FATAL ERROR (a.cpp:1)\nUnsupported\n\tKernel: k\n\tEntity: (unknown)\n",
]


def frames_of(path):
    """Returns the pieces, and the unpacked contents of the first frame of records."""
    _, *frames = trace_file.values(path.read_bytes())
    contents = [(kind, trace_file.items_of(kind, *rest)) for kind, _, *rest in frames]
    pieces = [piece for kind, items in contents if kind for piece in items]
    records = next(items for kind, items in contents if not kind)
    return pieces, b"".join(map(msgpack.packb, records))


def frame_contents(path):
    """The trace with its pieces in each form, as trace.c takes it."""
    pieces, records = frames_of(path)
    yield b"".join(map(msgpack.packb, pieces)) + records
    for kind in (trace_file.RAW, trace_file.SHUFFLED):
        unpacked = trace_file.data_and_sizes(kind, pieces)
        yield b"".join(map(msgpack.packb, [kind, len(pieces), unpacked])) + records


def calls():
    """The records of a program with a callback, a second thread, a map and a query."""
    records = [
        ("thread", 0, 1),
        ("seen_device", 0, 1, 1, 0, "cpu"),
        ("call", 2, "clCreateContext", [0, 1, [1], 0, 0, 1]),
        ("context", 0, 1, "p", "cpu", "1", 4096, 1, [1]),
        ("returned", 0, 0, [1]),
        ("call", 2, "clCreateCommandQueue", [1, 1, 1, 1]),
        ("queue", 0, 2, 1, 1, 1),
        ("returned", 0, 0, [2]),
        ("call", 2, "clCreateBuffer", [1, 8, 8, [0, 16], 1]),
        ("buffer", 0, 3, 1, 8, 8),
        ("contents", 0, 3, bytes(8)),
        ("returned", 0, 0, [3]),
        ("call", 0, "clEnqueueMapBuffer", [2, 3, 0, 3, 0, 8, 0, 0, 1, 1]),
        ("map", 0, 2, 5, [], 4, [3], [8, 1, 1], 0, 3),
        ("call", 0, "clSetEventCallback", [5, 0, 6, 0]),
        ("call", 2, "clFinish", [2]),
        ("thread", 0, 2),
        ("result", 0, 4, bytes(8)),
        ("callback", 0, 6, 0),
        ("call", 0, "clEnqueueUnmapMemObject", [2, 3, [0, 16], 0, 0, 0]),
        ("unmap", 0, 2, 0, [], 4, [3], [8, 1, 1], 3, b"12345678"),
        ("leave", 0, 2),
        ("thread", 0, 1),
        ("returned", 0, 0, []),
        ("call", 2, "clGetMemObjectInfo", [3, 0x1102, 8, 1, 1]),
        ("returned", 0, 0, [0, bytes(8), 8]),
        ("call", 1, "clReleaseMemObject", [3]),
        ("release", 0, 3),
        ("end", 0, "signal", 139),
    ]
    return b"".join(msgpack.packb([trace_file.NUMBERS[kind], *rest]) for kind, *rest in records)


def entry(kind, data=b""):
    """Each has a duration, a time and a site."""
    head = struct.pack("IiIIHH", len(data) * 8 + kind, 0, 3, len(data), 0, 1)
    return head + data + bytes(-len(data) % 4)


def ring():
    """Five pieces in three blocks, of which the fourth was never filled."""
    entries = [(FILLED, 200, 0), (LINK, 0, 1), (FILLED, 1 << 16, 1), (FILLED, 9, 2)]
    entries += [(LINK, 0, FIRST_SPARE), (FILLING, 300, 3), (FILLED, 400, 4)]
    return bytes([5, len(entries)]) + b"".join(struct.pack("IIQ", *item) for item in entries)


def spool_of(path):
    first, *others = (msgpack.packb(item) for item in trace_file.values(frames_of(path)[1]))
    contents = msgpack.packb([trace_file.NUMBERS["contents"], 0, 1, [1 << 17]])
    entries = [entry(FIRST_RECORD, first), *(entry(RECORD, item) for item in others), entry(FORK)]
    for site in [1, 0, "/absent", b"id", 0, 64, 1, "", 0], [2, 1, "a.py", b"", 0, 0, 0, "f", 7]:
        entries.append(entry(SITE, msgpack.packb(site)))
    for runs in (0, 1), (1, 2, 4, 1), (3, 1):
        entries += [entry(RUNS, struct.pack(f"{len(runs)}Q", *runs)), entry(RECORD, contents)]
    return ring() + b"".join(entries)


def arrays():
    grid = np.arange(12).reshape(3, 4)
    for dtype in ("<f4", ">f8", "u1", ">i2", "<c8", "?"):
        for order, version in (("C", (1, 0)), ("F", (2, 0))):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.array(grid, dtype, order=order), version)
            yield file.getvalue()


def png_files():
    pixels = np.arange(96, dtype="u1")
    for interlaced in (False, True):
        yield pictures.encode(pixels.reshape(4, 8, 3), interlaced=interlaced)
        yield pictures.encode(pixels.view("u2").reshape(4, 3, 4), interlaced=interlaced)
        yield pictures.encode(pixels.reshape(4, 24) % 2, depth=1, interlaced=interlaced)
    alpha = pictures.chunk(b"tRNS", b"\1\2")
    yield pictures.encode(pixels.reshape(4, 24) % 16, depth=4, palette=pixels[:48], extra=alpha)


def tables():
    yield b"case;k.gain;define:N\na;0,5;1\nb;2;2\nTotal;2,5;3\n"
    label = '{"sweep": "0", "targets": 1, "points": 2, "rows": 2, "set": [], "devices": ["a", "b"],'
    label += '"shard": {"first": 0, "end": 2, "rows": 2}, "settings": {"repeats": "5"}}'
    yield f"point,k.a,sum(last),device,status\n0,1,2,a,ok\n1,2,,b,hung\n\f{label}".encode()
    rows = "0,1e-9,1 2e9 nan,3,ok\n1,file:a/b, -1 0,0,ok"
    yield f"point,k.a,max(k@2-9:3.v),std(last),status\n{rows}\n\f{label}".encode()


def main(folder):
    seeds = {
        "trace": [path.read_bytes() for path in TRACES]
        + [contents for path in TRACES for contents in frame_contents(path)]
        + [calls()],
        "spool": [spool_of(path) for path in TRACES],
        "words": [b"D=2\ndt=expr:0.1/D\nk.a=expr:dt\n{D} ${D} {{dt}} {dt}\n-Ha%2\nread0-3,last"],
        "patch": [text.encode() for text in PATCHES],
        "measure": [text.encode() for text in MEASURES],
        "source": [text.encode() for text in SOURCES],
        "table": list(tables()),
        "baseline": [
            (ROOT / "traces/heat.clbase").read_bytes(),
            msgpack.packb([1, 6, 0, 16, 7, 0, 4, b"\1\0\0\0abcd"]) * 2,
        ],
        "npy": list(arrays()),
        "png": list(png_files()),
        "winners": [
            b'{"clreplay_tuned": 1, "winners": [{"device": "d", "set": ["define:A=expr:2*B"], '
            b'"launches": [{"kernel": "k", "source": "0", "programs": [0], "global": [4, 2], '
            b'"local": [2, 1], "arguments": {"n": 4, "s": "hex:01??", "t": "local:8"}, '
            b'"buffers": {"out": 16}}]}]}'
        ],
        "oclgrind": [text.encode() for text in OCLGRIND_LOGS],
        "rules": [
            b"# why\r\nbl*.dst ulp=4 rtol 1e-6 atol = 2\nblur.dst lanes=w ignore\n",
            b"blur outputs type=long distance=3 norm=1e-6 maxnorm=.5 between=-1..9\n",
            b"*.* unordered=2 within=8\nblur.d?t lanes=0,2-3/6 exact\n*.(indirect) ulp=0",
        ],
        "tolerance": [b"4,bl*=1e-6,b?ur=0x8"],
    }
    for target, inputs in seeds.items():
        (folder / target / "corpus").mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / "corpus" / f"seed-{number}").write_bytes(data)
    for name in ("heat", "nvidia-filter"):
        shutil.copy(ROOT / f"traces/{name}.cltrace", folder / "patch")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
