"""A program with its parameters on the host: flags.py [NAME=VALUE...], or FLAGS_NAME in its
environment. It prints what it reads.

Its host reacts with `until`: it then takes steps until the first cell has reached that value.
"""

import json
import os
import struct
import sys
import time
from pathlib import Path

import cl

given = {"gain": "2", "steps": "3", "cells": "8", "until": "0", "scale": "1"}
given |= {name[6:]: text for name, text in os.environ.items() if name.startswith("FLAGS_")}
given |= dict(word.split("=", 1) for word in sys.argv[1:])
if "mark" in given:
    Path(given["mark"]).write_text(json.dumps(sys.argv[1:]))
while "await" in given and not Path(given["await"]).exists():
    time.sleep(0.01)
if "device" in given:
    Path(given["device"]).write_bytes(cl.device_info(0x102B).rstrip(b"\0"))
if int(given["gain"]) < 0:
    sys.exit("the gain is negative")

SOURCE = """
typedef struct { uint gain; uint offset; } settings;
typedef float real;
kernel void advance(global uint *cells, global uint *previous, uint gain, settings more) {
    size_t i = get_global_id(0);
    previous[i] = cells[i];
    cells[i] = cells[i] * gain * more.gain + more.offset + BIAS;
}
kernel void shrink(global real *out, global const uint *cells, float scale) {
    out[get_global_id(0)] = cells[get_global_id(0)] * scale;
}
"""
count = int(given["cells"])
start = Path(given["input"]).read_text().split() if "input" in given else range(1, count + 1)
program = cl.build(SOURCE, "-DBIAS=1")
advance = cl.kernel(program, "advance")
cells = cl.buffer(cl.words(map(int, start)))
previous, out = cl.buffer(4 * count), cl.buffer(4 * count)


def step():
    cl.launch(advance, count, cells, previous, cl.uint(given["gain"]), struct.pack("II", 1, 0))


for _ in range(int(given["steps"])):
    step()
    if "monitor" in given:
        cl.read(cells, count)
while int(given["until"]) and cl.read(cells, count)[0] < int(given["until"]):
    step()
if "real" in given:
    scale = struct.pack("f", float(given["scale"]))
    cl.launch(cl.kernel(program, "shrink"), count, out, cells, scale)
print(json.dumps(cl.read(out if "real" in given else cells, count)))
