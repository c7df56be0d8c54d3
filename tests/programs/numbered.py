"""Launches of several kernels in turn, of which tests name one by its number."""

import struct

import cl

N = 8
TEXT = """
kernel void add(global uint *v, uint by) { v[get_global_id(0)] += by + get_local_size(0); }
kernel void times(global uint *v, float by) { v[get_global_id(0)] *= by; }
kernel void other(global uint *w) { w[get_global_id(0)] += 1; }"""


def turns():
    """add, times, other, three times over. A rejected launch, which has no number, comes first."""
    built = cl.build(TEXT)
    add, times, other = (cl.kernel(built, name) for name in ("add", "times", "other"))
    v, w = cl.buffer(cl.words(range(N))), cl.buffer(cl.words(N))
    cl.set_arguments(add, v, cl.uint(1))
    rejected = (cl.queue, add, 1, None, cl.sizes(N), cl.sizes(3), 0, None, None)
    assert cl.status("EnqueueNDRangeKernel", *rejected) < 0
    for _ in range(3):
        cl.launch(add, N, v, cl.uint(1), local=2)
        cl.launch(times, N, v, struct.pack("f", 2))
        cl.launch(other, N, w)
    return cl.read(v, N)


cl.main(globals())
