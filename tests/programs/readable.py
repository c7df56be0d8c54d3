"""Programs whose traces the tests of the Python package read and sweep."""

import struct
from pathlib import Path

import cl

TEXT = """#define GAIN 1
kernel void scale(global uint *v, uint by, float2 unused, global const uint *more) {
    size_t i = get_global_id(1) * 4 + get_global_id(0);
    v[i] = v[i] * by * GAIN + (more ? more[i] : 0); }
kernel void note(global ulong *v, ulong step) { v[0] = step; }
kernel void risky(global volatile uint *v, uint how) {
    if (how == 1) *(global volatile uint *)(size_t)(v[1] + 8) = 1;
    while (how == 2 && !v[1]) {}
    v[0] = how; }
"""


def build():
    return cl.build(TEXT)


def including():
    Path("gain.h").write_text("#define GAIN 1\n")
    cl.build('#include "gain.h"\nkernel void set(global int *v) { *v = GAIN; }', "-I .")


def scaled(*_):
    v, more = cl.buffer(cl.words(range(8))), cl.buffer(cl.words([100] * 8))
    lanes = struct.pack("2f", 0.5, 2)
    cl.launch(cl.kernel(build(), "scale"), (4, 2), v, cl.uint(3), lanes, more, local=(2, 1))
    return cl.read(v, 8)


def counted(launches):
    """Each launch has its number as an argument. A user event makes the first run last."""
    note, v = cl.kernel(build(), "note"), cl.buffer(cl.words(2))
    gate, aside = cl.create("CreateUserEvent", cl.context), cl.new_queue()
    held = cl.launch(note, 1, cl.buffer(cl.words(2)), struct.pack("Q", 0), on=aside, after=[gate])
    for step in range(1, int(launches)):
        cl.launch(note, 1, v, struct.pack("Q", step))
    cl.call("SetUserEventStatus", gate, 0)
    cl.wait(held)
    return cl.read(v, 2)


def noted():
    v = cl.buffer(cl.words(2))
    cl.launch(cl.kernel(build(), "note"), 1, v, struct.pack("Q", 7))
    return cl.read(v, 2)


def risky():
    """The kernel crashes if `how` is 1, and hangs if it is 2."""
    v = cl.buffer(cl.words(2))
    cl.launch(cl.kernel(build(), "risky"), 1, v, cl.uint(0))
    return cl.read(v, 2)


cl.main(globals())
