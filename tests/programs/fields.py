"""A field of floats that each launch of `advance` scales and shifts: fields.py CELLS STEPS [EVERY].

It reads the field after each EVERY steps, or else once at the end.
"""

import struct
import sys

import cl

SOURCE = """
#pragma OPENCL FP_CONTRACT OFF
kernel void start(global float *v) {
    v[get_global_id(0)] = (int)(get_global_id(0) * 37 % 101) - 50; }
kernel void advance(global float *v, float gain) {
    v[get_global_id(0)] = v[get_global_id(0)] * gain + 0.25f; }
"""
cells, steps = int(sys.argv[1]), int(sys.argv[2])
every = int(sys.argv[3]) if len(sys.argv) > 3 else steps
program, field = cl.build(SOURCE), cl.buffer(4 * cells)
advance, host = cl.kernel(program, "advance"), cl.words(cells)
cl.launch(cl.kernel(program, "start"), cells, field)
for step in range(1, steps + 1):
    cl.launch(advance, cells, field, struct.pack("f", 0.5))
    if step % every == 0:
        cl.read_into(field, host)
