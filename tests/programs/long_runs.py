"""Programs with more launches than a stored baseline keeps the values of."""

import random
import struct

import cl

N = 256
# With NUDGE, `settle` rounds as another driver might. With ODD, `mark` makes another NaN and zero.
TEXT = """
#define NUDGE 0
#define ODD 0
#define I get_global_id(0)
kernel void stir(global uint *v, uint by) { v[I] = v[I] * 3 + by; }
kernel void poke(global uint *v, uint at, uint by) { v[at] += by; }
kernel void settle(global float *v, global const float *goal, float by) {
    v[I] = as_float(as_uint(v[I] / 2 + goal[I] * by) + NUDGE); }
kernel void magnify(global uint *w, global const float *v) { w[I] = as_uint(v[I]) << 20; }
kernel void mark(global float *v, uint n) {
    v[I] = I == 0 ? as_float(0x7fc00000 + ODD * n) : I == 1 ? as_float(ODD << 31) : I * 1.5f + n; }
"""
program = cl.build(TEXT)
stir, poke, settle, magnify, mark = (
    cl.kernel(program, name) for name in ("stir", "poke", "settle", "magnify", "mark")
)


def integers(count, start="1"):
    """Launch 2n is the nth of `stir`, and launch 2n + 1 the nth of `poke`."""
    v = cl.buffer(cl.words(range(int(start), int(start) + N)))
    for n in range(int(count) // 2):
        cl.launch(stir, N, v, cl.uint(n))
        cl.launch(poke, 1, v, cl.uint(n % N), cl.uint(1))
    return cl.read(v, N)


def reals(count, magnifies=""):
    chance = random.Random(1)
    v, goal = (
        cl.buffer(struct.pack(f"{N}f", *(chance.uniform(1, 2) for _ in range(N)))) for _ in "vg"
    )
    w = cl.buffer(cl.words(N))
    for _ in range(int(count)):
        cl.launch(settle, N, v, goal, struct.pack("f", chance.uniform(1, 1.2)))
        if magnifies:
            cl.launch(magnify, N, w, v)
    return cl.read(v, N), cl.read(w, N)


def fickle_launch(count):
    """One launch is wrong with the compiler of PoCL 7.1."""
    text = """kernel void fickle(global uint *v, uint n) { size_t i = get_global_id(0);
        v[i] = v[i] * 3 + i + (n == 407 && __clang_major__ > 15); }"""
    fickle, v = cl.kernel(cl.build(text), "fickle"), cl.buffer(cl.words(N))
    for n in range(int(count)):
        cl.launch(fickle, N, v, cl.uint(n))
    return cl.read(v, N)


def marks(count):
    v = cl.buffer(cl.words(N))
    for n in range(int(count)):
        cl.launch(mark, N, v, cl.uint(n))
    return cl.read(v, N)


def views(count):
    """`stir` changes a part, from which `poke` and a copy take the change to other memory."""
    whole, other = cl.buffer(cl.words(2 * N)), cl.buffer(cl.words(N))
    part = cl.sub_buffer(whole, 4 * N, 4 * N)
    for n in range(int(count)):
        if n % 10 == 0:
            cl.write(whole, cl.words(range(n, n + 2 * N)))
        cl.launch(stir, N, part, cl.uint(n))
        cl.launch(poke, 1, whole, cl.uint(0), cl.uint(n))
        cl.enqueue("CopyBuffer", whole, other, 4 * N, 0, 4 * N)
        seen = cl.read(other, N)
    return seen


cl.main(globals())
