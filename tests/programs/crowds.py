"""Programs with many of one thing, on which a tool's work could grow faster than the program's."""

import ctypes
from ctypes import c_void_p

import cl

N = 16
FINE = 1 << 10
TEXT = """
kernel void stir(global uint *v, uint by) { v[get_global_id(0)] = v[get_global_id(0)] * 3 + by; }
kernel void odd(global uint *v) { v[get_global_id(0)] += 1; }
kernel void other(global uint *v) { v[get_global_id(0)] += 2; }
kernel void clear(global uint *v) { v[get_global_id(0)] = 0; }
kernel void follow(global ulong *link, uint by) { *(global uint *)link[0] += by; }
"""
program = cl.build(TEXT)
stir, odd, other, clear, follow = (
    cl.kernel(program, name) for name in ("stir", "odd", "other", "clear", "follow")
)


def user_event():
    return cl.create("CreateUserEvent", cl.context)


def stages(count, order):
    """Each upload is behind two user events, and gets its bytes just before the second is set."""
    queue = cl.new_queue(cl.OUT_OF_ORDER if order == "unordered" else 0)
    waiting = []
    for n in range(int(count)):
        gates, source, target = [user_event(), user_event()], cl.words(N), cl.words(N)
        v = cl.buffer(cl.words(N))
        done = cl.write(v, source, blocking=False, on=queue, after=gates)
        done = cl.launch(stir, N, v, cl.uint(n), on=queue, after=[done])
        done = cl.read_into(v, target, blocking=False, on=queue, after=[done])
        waiting.append((gates, source, target, done))
    for n, (gates, source, _, done) in enumerate(waiting):
        cl.call("SetUserEventStatus", gates[n % 2], 0)
        source[:] = range(n, n + N)
        cl.call("SetUserEventStatus", gates[1 - n % 2], 0)
        cl.wait(done)
    return [list(target) for _, _, target, _ in waiting]


def allocate(flags):
    cl.need(cl.device_number(0x1053) & (2 if flags else 1))
    address = cl.invoke("SVMAlloc", c_void_p, (cl.context, 1 | flags, 4 * N, 0))
    array = (ctypes.c_uint32 * N).from_address(address)
    array[:] = [0] * N
    return array


def allocations(count, grain):
    """Frees most of them. The host and a kernel change the rest, which no call names."""
    flags = FINE if grain == "fine" else 0
    arrays = [allocate(flags) for _ in range(int(count))]
    for n, array in enumerate(arrays):
        cl.launch(stir, N, array, cl.uint(n))
    cl.finish()
    kept, link = arrays[::10], allocate(flags)
    for array in (array for n, array in enumerate(arrays) if n % 10):
        cl.invoke("SVMFree", None, (cl.context, array))
    seen = cl.words(len(kept))
    for array in kept:
        array[0] += 1000
        address = ctypes.addressof(array)
        link[:2] = [address & 0xFFFFFFFF, address >> 32]
        cl.launch(follow, 1, link, cl.uint(7))
        cl.finish()
    for n, array in enumerate(kept):
        cl.enqueue("SVMMemcpy", True, ctypes.byref(seen, 4 * n), array, 4)
    return list(seen)


def large_buffer(count):
    """`odd` and `other` run once each, a third and two thirds of the way through."""
    count = int(count)
    v, scratch = cl.buffer(cl.words(1 << 20)), cl.buffer(cl.words(N))
    for n in range(count):
        if n == count // 3:
            cl.launch(odd, N, v)
        elif n == 2 * count // 3:
            cl.launch(other, N, scratch)
            cl.enqueue("CopyBuffer", scratch, v, 0, 4 * N, 4 * N)
            cl.launch(clear, N, scratch)
        else:
            cl.launch(stir, N, v, cl.uint(n))
        if n % 50 == 0:
            cl.call("ReleaseMemObject", cl.buffer(cl.words(N)))
            cl.read(scratch, N)
    return cl.read(v, 2 * N)


def counting_in_a_variable(count):
    """A launch of `tick` that ran twice would leave another number."""
    text = "global uint ticks; kernel void tick(global uint *v) { v[1] = ++ticks; }"
    tick = cl.kernel(cl.build(text, "-cl-std=CL2.0"), "tick")
    v = cl.buffer(cl.words(1 << 20))
    for n in range(int(count)):
        cl.launch(odd if n == int(count) // 3 else tick, 1, v)
    return cl.read(v, 2)


cl.main(globals())
