"""Careful loops on PyOpenCL and CLBlast: each builds and uploads once, and resets on the device."""

import ctypes

import numpy as np
import pyopencl as cl
import pyopencl.array as arrays
from pyopencl.scan import InclusiveScanKernel

from rows import Rows, Values, print_rows

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))

GRIDS = """
kernel void spread(global const float *now, global float *next, float rate, int side)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = (x + side - 1) % side, right = (x + 1) % side;
    int up = (y + side - 1) % side, down = (y + 1) % side;
    float here = now[y * side + x];
    float around = now[y * side + left] + now[y * side + right] + now[up * side + x]
                   + now[down * side + x];
    next[y * side + x] = here + rate * (around - 4 * here);
}

kernel void relax(global float *cells, float damping, int side, int colour)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1, at = y * side + x;
    if ((x + y) % 2 == colour)
        cells[at] = (1 + cells[at - 1] + cells[at + 1] + cells[at - side] + cells[at + side])
                    / (4 + damping);
}
"""


def arithmetic(factors: Values) -> Rows:
    """Ten rounds of array arithmetic on 100,000 integers, then a reduction and a scan."""
    random = np.random.default_rng(1)
    steps, start = (
        arrays.to_device(queue, random.integers(0, 100, 100_000, np.int32)) for _ in range(2)
    )
    scan = InclusiveScanKernel(queue.context, np.int32, "a+b", neutral="0")
    for factor in factors:
        levels = start
        for _ in range(10):
            levels = levels + int(factor) * steps
        yield arrays.sum(levels).get(), scan(levels).get().sum(dtype=np.int64)


def heat(rates: Values) -> Rows:
    """100 explicit steps on a grid of 64 by 64."""
    side = 64
    spread = cl.Program(queue.context, GRIDS).build().spread
    result = np.random.default_rng(1).random(side * side, np.float32)
    start = arrays.to_device(queue, result)
    grids = [arrays.empty_like(start).data for _ in range(2)]
    spread.set_arg(3, np.int32(side))
    for rate in rates:
        spread.set_arg(2, np.float32(rate))
        cl.enqueue_copy(queue, grids[0], start.data)
        for _ in range(100):
            spread.set_arg(0, grids[0])
            spread.set_arg(1, grids[1])
            cl.enqueue_nd_range_kernel(queue, spread, (side, side), None)
            grids.reverse()
        cl.enqueue_copy(queue, result, grids[0])
        yield [result.max()]


def relaxation(dampings: Values) -> Rows:
    """Red-black relaxation of 32 by 32 cells, until the host sees that they have settled."""
    side = 34
    relax = cl.Program(queue.context, GRIDS).build().relax
    cells = arrays.empty(queue, side * side, np.float32)
    for damping in dampings:
        cl.enqueue_fill_buffer(queue, cells.data, np.float32(0), 0, cells.nbytes)
        relax.set_args(cells.data, np.float32(damping), np.int32(side), np.int32(0))
        before, change = np.zeros(side * side, np.float32), 1.0
        while change >= 1e-4:
            for colour in (0, 1):
                relax.set_arg(3, np.int32(colour))
                cl.enqueue_nd_range_kernel(queue, relax, (side - 2, side - 2), None)
            after = cells.get()
            before, change = after, abs(after - before).max()
        yield [before.max()]


def products(alphas: Values) -> Rows:
    """Five of CLBlast's matrix products of side 128, on small integers so that sums are exact."""
    side, row_major, as_is = 128, 101, 111
    size, real, handle = ctypes.c_size_t, ctypes.c_float, ctypes.c_void_p
    gemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    matrix = [handle, size, size]
    gemm.argtypes = [*[ctypes.c_int] * 3, *[size] * 3, real, *matrix * 2, real, *matrix]
    gemm.argtypes = [*gemm.argtypes, handle, handle]
    random = np.random.default_rng(1)
    matrices = [
        arrays.to_device(queue, random.integers(-2, 3, side * side).astype(np.float32))
        for _ in range(3)
    ]
    a, b, c = ((one.data.int_ptr, 0, side) for one in matrices)
    on_queue = ctypes.byref(handle(queue.int_ptr))
    for alpha in alphas:
        cl.enqueue_fill_buffer(queue, matrices[2].data, np.float32(0), 0, matrices[2].nbytes)
        for _ in range(5):
            shape = (row_major, as_is, as_is, side, side, side)
            if status := gemm(*shape, alpha, *a, *b, 1, *c, on_queue, None):
                raise RuntimeError(f"CLBlastSgemm gave {status}")
        yield [matrices[2].get().sum(dtype=np.float64)]


print_rows(arithmetic, heat, relaxation, products)
