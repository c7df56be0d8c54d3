"""Frames of 1.5 MiB, each uploaded without a wait, changed by a kernel and read back."""

import ctypes

import numpy as np

import cl

WORDS = 3 << 17
SOURCE = "kernel void triple(global uint *v) { v[get_global_id(0)] *= 3; }"


def frame(number):
    """Even frames are noise, and odd ones compress."""
    if number % 2:
        return np.arange(WORDS, dtype=np.uint32) + np.uint32(number << 24)
    return np.random.default_rng(number).integers(1 << 32, size=WORDS, dtype=np.uint32)


def stream(count):
    """Three frames are under way at a time."""
    kernel, memory = cl.kernel(cl.build(SOURCE), "triple"), cl.buffer(4 * WORDS)
    arrays = []
    for number in range(int(count)):
        arrays += [(ctypes.c_uint32 * WORDS).from_buffer(frame(number)), cl.words(WORDS)]
        cl.write(memory, arrays[-2], blocking=False)
        cl.launch(kernel, WORDS, memory)
        cl.read_into(memory, arrays[-1], blocking=False)
        if number % 3 == 2:
            cl.finish()
    cl.finish()
    return arrays[-1][-1]


if __name__ == "__main__":
    cl.main(globals())
