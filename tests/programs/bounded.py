"""Kernels whose results change by known amounts with the macros OTHER and FAULT."""

import struct

import cl

SOURCE = """
#define OTHER 0
#define FAULT 0
#define ME get_global_id(0)
kernel void sum(global ulong *total) { total[ME] += (long)ME - 2 + 3 * OTHER; }
kernel void move(global float4 *point) { point[ME] = (float4)(ME, 1, 2, 5 * OTHER); }
kernel void append(global int2 *list) {
    list[OTHER ? 15 - ME : ME] = (int2)(ME, 100 + ME + (FAULT && ME == 3)); }
kernel void cancel(global float *rest) { rest[ME] = ME ? 0x1p-12f * OTHER : 4; }
"""

# These differ in the same way each time between PoCL and any other driver, as real kernels do.
BETWEEN_DRIVERS = """
#ifdef POCL_DEVICE_ADDRESS_BITS
#define OTHER 0
#else
#define OTHER 1
#endif
#define FAULT 0
#define ME get_global_id(0)
#define ROUNDED(x) as_float(as_int(x) + 2 * (OTHER && ME % 3 == 0))
kernel void shrink(global const float *in, global float4 *point) {
    point[ME].x = ROUNDED(point[ME].x / 1.01f + in[ME] / 64) * (FAULT && ME == 9 ? 1.0001f : 1);
    point[ME].w = ME; }
kernel void sum(global const float *in, global ulong *total) {
    total[ME] = (long)(ROUNDED(in[ME] / 3) * 0x1p32f) - (1L << 31); }
kernel void append(global uint *count, global uint2 *list) {
    uint item = OTHER ? 255 - ME : ME;
    list[atomic_inc(count)] = (uint2)(item, 7 * item + (FAULT && item == 5)); }
"""


def between_drivers():
    program, count = cl.build(BETWEEN_DRIVERS), 256
    numbers = cl.buffer(struct.pack(f"{count}f", *(1 + n / count for n in range(count))))
    outputs = []
    for name, first, words, launches in [
        ("shrink", numbers, 4, 20),
        ("sum", numbers, 2, 1),
        ("append", cl.buffer(cl.words(1)), 2, 1),
    ]:
        memory = cl.buffer(cl.words(count * words))
        for _ in range(launches):
            cl.launch(cl.kernel(program, name), count, first, memory, local=count)
        outputs.append(cl.read(memory, count * words))
    return outputs


def all_kinds():
    program = cl.build(SOURCE)
    outputs = []
    for name, words, launches in ("sum", 2, 4), ("move", 4, 1), ("append", 2, 1), ("cancel", 1, 1):
        memory = cl.buffer(cl.words(16 * words))
        for _ in range(launches):
            cl.launch(cl.kernel(program, name), 16, memory)
        outputs.append(cl.read(memory, 16 * words))
    return outputs


if __name__ == "__main__":
    cl.main(globals())
