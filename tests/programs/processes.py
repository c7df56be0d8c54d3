"""Programs that fork, run long or move much data."""

import os
import random
import sys
import time

import cl

N = 64
SOURCE = """
kernel void scale(global uint *v, uint by) { size_t i = get_global_id(0); v[i] = v[i] * by + i; }
kernel void add(global const uint *from, global uint *to) {
    to[get_global_id(0)] += from[get_global_id(0)]; }
"""
program = cl.build(SOURCE)
scale, add = cl.kernel(program, "scale"), cl.kernel(program, "add")


def forks():
    """A child goes on with its parent's kernel and buffer, as a driver without threads allows."""
    memory = cl.buffer(cl.words(range(N)))
    cl.launch(scale, N, memory, cl.uint(3))
    cl.finish()
    for by in (None, 5):
        sys.stdout.flush()
        if child := os.fork():
            os.waitpid(child, 0)
        elif by:
            cl.launch(scale, N, memory, cl.uint(by))
            return cl.read(memory, N)
        else:
            cl.call("ReleaseMemObject", memory)
            os._exit(0)
    cl.launch(scale, N)
    return cl.read(memory, N)


def replaces_itself():
    cl.launch(scale, N, cl.buffer(cl.words(N)), cl.uint(3))
    cl.finish()
    os.execv(sys.executable, [sys.executable, __file__, "rank"])


def rank(delay=0):
    memory = cl.buffer(cl.words([int(os.environ.get("OMPI_COMM_WORLD_RANK", "0"))] * N))
    print("started", file=sys.stderr, flush=True)
    time.sleep(float(delay))
    cl.launch(scale, N, memory, cl.uint(3))
    return cl.read(memory, N)[0]


def endless(kibibytes=0):
    """Uploads, launches and reads until it is killed. Prints the number of each finished turn."""
    noise, words = random.Random(1), max(256 * int(kibibytes), N)
    memory, host = cl.buffer(4 * words), cl.words(words)
    for turn in range(1 << 20):
        memoryview(host).cast("B")[:] = noise.randbytes(4 * words)
        cl.write(memory, host)
        cl.launch(scale, N, memory, cl.uint(turn))
        cl.read(memory, N)
        print(turn, flush=True)


def steps(count):
    """Two kernels by turns, on hidden memory, with uploads between them and one read."""
    one, other = cl.buffer(cl.words(range(N)), 1 << 9), cl.buffer(cl.words(2048))
    part, unused = (
        cl.sub_buffer(other, 4096, 4 * N),
        cl.buffer(cl.words(random.getrandbits(32) for _ in range(1 << 16))),
    )
    for launch in range(int(count)):
        if launch % 2:
            cl.launch(add, N, one, part)
        else:
            cl.write(part, cl.words([launch]), blocking=True)
            cl.launch(scale, N, one, cl.uint(launch + 3))
    cl.call("ReleaseMemObject", unused)
    return cl.read(other, 2048)


def large(mebibytes, times):
    """Uploads the same bytes many times, and reads them back."""
    host = cl.words(int(mebibytes) << 18)
    memoryview(host).cast("B")[:] = random.Random(1).randbytes(int(mebibytes) << 20)
    memory = cl.buffer(host)
    for _ in range(int(times)):
        cl.launch(scale, N, memory, cl.uint(3))
        cl.write(memory, host)
    cl.launch(scale, N, memory, cl.uint(3))
    cl.read_into(memory, host)
    return [host[0], host[1], host[-1]]


if __name__ == "__main__":
    cl.main(globals())
