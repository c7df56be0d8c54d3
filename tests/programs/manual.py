"""The programs that the commands in the manual speak of."""

import ctypes
import struct

import cl
import regressions

N = 256
TEXT = """
constant float delta[4] = {1, 2, 3, 4};
kernel void blur(global uint *v, int radius, global const float *weights) {
    v[get_global_id(0)] += radius * weights[0] * delta[1]; }
kernel void axpb(global uint *v, uint a, uint b) {
    v[get_global_id(0)] = a * v[get_global_id(0)] + b; }
kernel void solve(global float *v, float omega) { v[get_global_id(0)] *= omega; }
kernel void idle(global uint *v) { v[0]++; }
"""


def app(*_):
    """With the kernel that PoCL 7.1 gets wrong."""
    program = cl.build(TEXT + regressions.TEXT)
    v, spare, idle = (
        cl.buffer(cl.words(range(N))),
        cl.buffer(cl.words(1)),
        cl.kernel(program, "idle"),
    )
    for _ in range(5100):
        cl.launch(idle, 1, spare)
    cl.launch(
        cl.kernel(program, "blur"), N, v, cl.uint(1), cl.buffer(struct.pack("4f", 1, 1, 1, 1))
    )
    cl.launch(cl.kernel(program, "axpb"), N, v, cl.uint(3), cl.uint(1))
    cl.launch(cl.kernel(program, "turn"), N, v, local=64)
    return cl.read(v, N)


def solver():
    v = cl.buffer(struct.pack("4f", 1, 2, 3, 4))
    cl.launch(cl.kernel(cl.build(TEXT), "solve"), 4, v, struct.pack("f", 1))
    return cl.read(v, 4)


def particles():
    """A correct kernel, whose results differ between vendors."""
    built = cl.build(
        """kernel void scale(global float *v) {
            v[get_global_id(0)] = native_rsqrt(get_global_id(0) + 1.0f);
        }"""
    )
    v = cl.buffer(cl.words(4096))
    cl.launch(cl.kernel(built, "scale"), 4096, v, local=64)
    cl.read(v, 4096)


def clblast():
    row_major, plain, n = 101, 111, ctypes.c_size_t(128)
    numbers = struct.pack("16384f", *(i % 7 for i in range(16384)))
    a, b, c = ([cl.buffer(numbers), ctypes.c_size_t(0), n] for _ in range(3))
    one, zero, queue = ctypes.c_float(1), ctypes.c_float(0), ctypes.byref(cl.queue)
    multiply = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    assert multiply(row_major, plain, plain, n, n, n, one, *a, *b, zero, *c, queue, None) == 0
    return cl.read(c[0], 16384)[:4]


cl.main(globals())
