"""Programs whose recordings could cost the user a file, or give away a secret."""

import ctypes
import os
import random
import sys
from ctypes import c_void_p
from pathlib import Path

import cl

ADD = "kernel void add(global uint *v, uint n) { v[0] += n; }"


def adds(amount):
    memory = cl.buffer(cl.words([1]))
    cl.launch(cl.kernel(cl.build(ADD), "add"), 1, memory, cl.uint(amount))
    return cl.read(memory, 1)


def ends_early(code):
    cl.buffer(cl.words(4))
    sys.exit(int(code))


def writes(path):
    Path(path).write_text("the result")
    return adds(1)


def uploads(turns, forks=""):
    """Each turn uploads 1 MiB that does not compress. A forked child only releases and creates."""
    kernel, memory, found = cl.kernel(cl.build(ADD), "add"), cl.buffer(1 << 20), []
    for turn in range(int(turns)):
        cl.write(
            memory, ctypes.create_string_buffer(random.Random(turn).randbytes(1 << 20), 1 << 20)
        )
        cl.launch(kernel, 1, memory, cl.uint(turn))
        found += cl.read(memory, 1)
    if forks and not os.fork():
        cl.buffer(4)
        os._exit(0)
    if forks:
        os.wait()
    return found


def freed_heap():
    """Frees text that it never gives to OpenCL, and uses new memory without writing all of it."""
    libc = ctypes.CDLL(None)
    libc.malloc.restype = c_void_p

    def litter():
        blocks = [c_void_p(libc.malloc(65536)) for _ in range(64)]
        for block in blocks:
            for at in range(0, 65536, 4096):
                ctypes.memmove(block.value + at, b"LEFTOVER" * 512, 4096)
        for block in blocks[:-1]:
            libc.free(block)

    kernel = cl.kernel(cl.build(ADD), "add")
    for flags in 0, cl.MAP_WRITE, cl.MAP_INVALIDATE, cl.MAP_READ | cl.MAP_WRITE:
        litter()
        memory = cl.buffer(32768)
        if flags:
            view = cl.mapped(memory, flags, 8192)
            view[0] = 1
            cl.enqueue("UnmapMemObject", memory, view)
        cl.launch(kernel, 1, memory, cl.uint(1))
        cl.read(memory, 8192)
    for flags in (1, 1 | 1 << 10) if cl.device_number(0x1053) & 2 else ():
        litter()
        address = cl.invoke("SVMAlloc", c_void_p, (cl.context, flags, 32768, 0))
        cl.launch(kernel, 1, (ctypes.c_uint32 * 1).from_address(address), cl.uint(1))
        cl.enqueue("SVMMemcpy", 1, cl.words(8192), address, 32768)


def padding():
    """The padding of a struct and the fourth lane of a 3-vector hold text."""
    text = """typedef struct { char c; long l __attribute__((aligned(32))); } S;
    kernel void sum(global uint *v, S s, long3 three) { *v = s.c + s.l + three.x + three.z; }"""
    one, filler, memory = (1).to_bytes(8, "little"), b"LEFTOVER", cl.buffer(4)
    struct = b"\2" + (filler * 4)[1:] + one + filler * 3
    cl.launch(cl.kernel(cl.build(text), "sum"), 1, memory, struct, one * 3 + filler)
    return cl.read(memory, 1)


cl.main(globals())
