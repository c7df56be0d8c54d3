"""Programs for `apply`. Each launch leaves a witness of the build and the range that it got."""

import ctypes
import os
import struct

import cl

BLEND = """
#define WPT 1
typedef struct { uint rows, turn; } shape;
constant uint zeros[2] = {0, 0}; /* Intel counts it among the variables. */
kernel void blend(global uint *witness, global uint *out, global const uint *in, uint n, uint seed,
                uint phase, uint bias, float gain, shape s)
{
    for (uint i = get_global_id(0) * WPT; i < min(n, (uint)(get_global_id(0) + 1) * WPT); i++)
        out[i] = in[(i + seed + phase + s.rows + s.turn) % n] * (uint)gain + bias;
    witness[0] = WPT;
    witness[1] = get_global_size(0);
    witness[2] = bias + zeros[n & 1];
}
""" + os.environ.get("MORE_SOURCE", "")

STAGES = """
#define SHIFT 1
kernel void first(global uint *value, uint n) { value[0] = (n > 1 ? n : 0) + SHIFT; }
kernel void second(global uint *value, uint m) { value[0] -= m > 0 ? SHIFT : 0; value[1] = SHIFT; }
"""


def binary_of(program):
    size = cl.sizes(0)
    cl.call("GetProgramInfo", program, 0x1165, 8, size, None)
    binary = ctypes.create_string_buffer(size[0])
    cl.call("GetProgramInfo", program, 0x1166, 8, cl.handles(ctypes.addressof(binary)), None)
    return binary.raw


def from_binary(binary):
    where = [cl.handles(cl.device), cl.sizes(len(binary)), ctypes.byref(ctypes.c_char_p(binary))]
    program = cl.create("CreateProgramWithBinary", cl.context, 1, *where, None)
    cl.call("BuildProgram", program, 0, None, None, None, None)
    return program


def make_program():
    """It is linked, or comes from a cache of its own, if the environment says so."""
    if os.environ.get("LINKED"):
        unit = cl.source(BLEND)
        cl.call("CompileProgram", unit, 0, None, None, 0, None, None, None, None)
        return cl.create("LinkProgram", cl.context, 0, None, None, 1, cl.handles(unit), None, None)
    cache = os.environ.get("CACHE")
    if cache and os.path.exists(cache):
        with open(cache, "rb") as file:
            return from_binary(file.read())
    return cl.build(BLEND)


def blend(seed, *sizes):
    """Runs three phases at each size. It gives the result, and then the witness, of each."""
    program = make_program()
    kernel = cl.kernel(program, "blend")
    results = []
    for n in map(int, sizes):
        witness, out, given = (
            cl.buffer(cl.words(3)),
            cl.buffer(4 * n),
            cl.buffer(cl.words(range(n))),
        )
        for phase in range(int(seed), int(seed) + 3):
            numbers = [cl.uint(n), cl.uint(seed), cl.uint(phase), cl.uint(7)]
            more = [struct.pack("f", int(seed)), struct.pack("2I", 5, phase)]
            cl.launch(kernel, 64, witness, out, given, *numbers, *more, local=4)
        results += [cl.read(out, n), cl.read(witness, 3)]
        for buffer in (witness, out, given):
            cl.call("ReleaseMemObject", buffer)
    if (cache := os.environ.get("CACHE")) and not os.path.exists(cache):
        with open(cache, "wb") as file:
            file.write(binary_of(program))
    cl.call("ReleaseKernel", kernel)
    cl.call("ReleaseProgram", program)
    return results


def stages(m, *sizes):
    """The second stage is launched alike at each size, and only after all the first ones."""
    program = cl.build(STAGES)
    values = [cl.buffer(cl.words(2)) for _ in sizes]
    for value, n in zip(values, sizes, strict=True):
        cl.launch(cl.kernel(program, "first"), 1, value, cl.uint(n))
    for value in values:
        cl.launch(cl.kernel(program, "second"), 1, value, cl.uint(m))
    return [cl.read(value, 2) for value in values]


cl.main(globals())
