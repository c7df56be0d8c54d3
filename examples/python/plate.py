"""An ordinary PyOpenCL program: a heater warms a square plate, which loses heat to the air.

The other examples study its trace:

    clreplay record -o plate.cltrace -- python3 plate.py
"""

import argparse

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

SIDE, STEPS, DT = 32, 40, 0.1
SOURCE = """
#define COLD_EDGES 0

kernel void spread(global float *next, global const float *now, global const float *heater,
                   float alpha, float loss, float power, int side)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * side + x;
    float around = now[y * side + max(x - 1, 0)] + now[y * side + min(x + 1, side - 1)]
                   + now[max(y - 1, 0) * side + x] + now[min(y + 1, side - 1) * side + x];
    float warmed = now[at] + alpha * (around - 4 * now[at]) - loss * now[at] + power * heater[at];
    int is_edge = min(x, y) == 0 || max(x, y) == side - 1;

    next[at] = COLD_EDGES && is_edge ? 0 : warmed;
}
"""


def simulate(diffusion: float, cooling: float) -> NDArray[np.float32]:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    spread = cl.Program(context, SOURCE).build().spread
    y, x = np.mgrid[:SIDE, :SIDE]
    spot = np.exp(-((x - 12) ** 2 + (y - 16) ** 2) / 8).astype(np.float32)
    plate = np.zeros((SIDE, SIDE), np.float32)
    heater, now, after = (
        cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host)
        for host in (spot, plate, plate)
    )
    constants = np.float32(diffusion * DT), np.float32(cooling * DT), np.float32(1), np.int32(SIDE)
    for _ in range(STEPS):
        spread(queue, plate.shape, None, after, now, heater, *constants)
        now, after = after, now
    cl.enqueue_copy(queue, plate, now)
    return plate


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--diffusion", type=float, default=1.0)
    parser.add_argument("--cooling", type=float, default=0.1)
    parser.add_argument("--save", help="a .npy file for the last temperatures")
    options = parser.parse_args()
    temperatures = simulate(options.diffusion, options.cooling)
    print(f"the hottest cell has {temperatures.max():.4f}")
    if options.save:
        np.save(options.save, temperatures)
