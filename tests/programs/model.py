"""A small model with a parameter of each kind, for functions. All its values are exact in floats.

tests/support/model.py has the same arithmetic in NumPy.
"""

import ctypes
import struct

import cl

ITEMS, STEPS = 64, 3
SOURCE = """
#define ROUNDS 1
#define PART 4.0f
typedef struct { int step; float scale; } settings;
typedef float real;

kernel void advance(global real *y, global const float *x, float gain, float2 shift, settings p)
{
    int i = get_global_id(0);
    for (int round = 0; round < ROUNDS; round++)
        y[i] = y[i] * p.scale + gain * x[i] + (i % 2 ? shift.y : shift.x) + p.step + 1 / PART;
}

kernel void count(global ulong2 *counts, global const real *y, ulong seed, long at, int spins)
{
    int i = get_global_id(0);
    for (volatile int spin = 0; spin < spins; spin = spins < 0x7fffffff ? spin + 1 : 0)
        ;
    counts[i + at] = (ulong2)(seed, y[i] > 0);
}
"""


def floats(values):
    return (ctypes.c_float * ITEMS)(*values)


def model():
    program = cl.build(SOURCE)
    advance, count = (cl.kernel(program, name) for name in ("advance", "count"))
    x, y, counts = cl.buffer(4 * ITEMS), cl.buffer(4 * ITEMS), cl.buffer(16 * ITEMS)
    cl.write(x, floats(range(ITEMS)))
    cl.write(y, floats([1] * ITEMS))
    values = struct.pack("f", 2), struct.pack("2f", 0, 0), struct.pack("if", 0, 0.5)
    for _ in range(STEPS):
        cl.launch(advance, ITEMS, y, x, *values)
    cl.launch(count, ITEMS, counts, y, struct.pack("Q", 7), struct.pack("q", 0), cl.uint(0))
    return cl.read(counts, 4 * ITEMS), cl.read(y, ITEMS)


cl.main({"model": model})
