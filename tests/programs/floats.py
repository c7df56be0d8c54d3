"""Outputs for the tolerances, and for naming the kernel behind a difference."""

import struct

import cl

SOURCE = """
typedef float real;
kernel void root(global real *v) { v[get_global_id(0)] = get_global_id(0) + 1.0f; }
kernel void raw(global uchar *v) {
    ((global float *)v)[get_global_id(0)] = get_global_id(0) + 1.0f; }
kernel void peek(global real *v, global real *out) { out[0] = v[0]; }
kernel void three(global float3 *v) { v[get_global_id(0)] = (float3)(1, 2, 3); }
"""


def output(*names):
    program, memory, other = cl.build(SOURCE), cl.buffer(cl.words(16)), cl.buffer(4)
    for name in names:
        cl.launch(
            cl.kernel(program, name),
            4 if name == "three" else 16,
            memory,
            *[other] * (name == "peek"),
        )
    return struct.unpack("16f", bytes(cl.words(cl.read(memory, 16))))


def demanding(group, mebibytes, buffers):
    function = cl.kernel(cl.build(SOURCE), "root")
    memories = [cl.buffer(int(mebibytes) << 20) for _ in range(int(buffers))]
    cl.launch(function, 1, memories[0])
    for memory in memories:
        cl.launch(function, int(group), memory, local=int(group))
    return cl.read(memories[0], 1)


if __name__ == "__main__":
    cl.main(globals())
