"""A program whose results depend on its build options, among launches that do not matter."""

import cl

N = 64
DECOY = """
#define SPARE 1
kernel void decoy(global uint *v, uint by) { v[get_global_id(0)] += by * SPARE; }
"""
TEXT = """
#ifndef BAD
#define BAD 0
#endif
#if BAD == 2
#error this side does not build
#elif BAD == 1
#warning this side is bad
#endif
kernel void walk(global uint *v, global const uint *w, uint by) {
    v[get_global_id(0)] += w[get_global_id(0)] + by + (BAD == 1);
    if (BAD == 3) *(volatile global uint *)(size_t)(by + 8) = 1;
}
"""


def steps():
    """Programs 1 and 2 have one source, and take turns. The result is i + 6 * 5 + 15."""
    decoy = cl.kernel(cl.build(DECOY), "decoy")
    kernels = [cl.kernel(cl.build(TEXT), "walk") for _ in range(2)]
    spare, v, w = (cl.buffer(cl.words(range(N))) for _ in range(3))
    cl.call("RetainKernel", decoy)
    for memory, value in ((spare, 9), (w, 5)):
        cl.enqueue("FillBuffer", memory, cl.uint(value), 4, 0, 4 * N)
    for n in range(6):
        cl.launch(decoy, N, spare, cl.uint(n), local=8)
        cl.launch(kernels[n % 2], N, v, w, cl.uint(n), local=8)
    cl.read(spare, N)
    return cl.read(v, N)


if __name__ == "__main__":
    cl.main(globals())
