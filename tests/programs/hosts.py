"""A small simulation whose host is a piece of Python, which gets the variables D and E.

Its last read is a digest of each bit that the kernels were given.
"""

import ctypes
import math
import os
import struct

import cl

CELLS = 16
SOURCE = """
typedef struct { char tag; float gain; long seed; float3 wind; } Settings;
#define mix_in(word) digest[get_global_id(0)] = digest[get_global_id(0)] * 31 + (word)
kernel void grow(global float *x, global uint *digest, float rate)
{
    int i = get_global_id(0);
    x[i] = x[i] * rate + 1;
    mix_in(as_uint(x[i]) + as_uint(rate));
}
kernel void tune(global uint *digest, Settings s)
{
    mix_in(as_uint(s.gain) + (uint)s.seed + as_uint(s.wind.y));
}
"""
SCALED = "kernel void scale(global uint *digest) { digest[0] += as_uint(GAIN) + as_uint(BIAS); }"


def floats(values):
    return (ctypes.c_float * CELLS)(*values)


class Simulation:
    def __init__(self, program):
        self.kernels = {name: cl.kernel(program, name) for name in ("grow", "tune")}
        self.field = cl.buffer(floats(range(CELLS)))
        self.digest = cl.buffer(cl.words(CELLS))

    def step(self, rate, times=1):
        for _ in range(times):
            cl.launch(self.kernels["grow"], CELLS, self.field, self.digest, struct.pack("f", rate))

    def tune(self, gain=0, seed=0, wind=0):
        """The padding is other in each run."""
        fields = (b"t", os.urandom(3), gain, int(seed), 0, wind, 0, os.urandom(4))
        cl.launch(self.kernels["tune"], CELLS, self.digest, struct.pack("c3sfq3f4s", *fields))

    def scale(self, gain, bias="0.0f", before=""):
        text = f"// {os.urandom(8).hex()}\n{before}\n#define BIAS ({bias})\n{SCALED}"
        program = cl.build(text, f"-D GAIN={gain} -I /tmp/{os.getpid()}")
        cl.launch(cl.kernel(program, "scale"), 1, self.digest)

    def fill(self, value):
        cl.enqueue("FillBuffer", self.field, struct.pack("f", value), 4, 0, 4 * CELLS)

    def upload(self, value):
        cl.write(self.field, floats([value] * CELLS))

    def look(self):
        values = floats([])
        cl.read_into(self.field, values)
        return max(values)


def simulate(program, host, first, second):
    simulation = Simulation(program)
    names = {name: getattr(simulation, name) for name in dir(Simulation) if name[0] != "_"}
    exec(host, vars(math) | names | {"os": os, "D": float(first), "E": float(second)})
    return sum(cl.read(simulation.digest, CELLS))


def run(host, first=1, second=1):
    if "RUN_LOG" in os.environ:
        with open(os.environ["RUN_LOG"], "a") as log:
            print(first, second, file=log)
    return simulate(cl.build(SOURCE), host, first, second)


def results(host, *points):
    """What `run` gives for each "D,E", from one process."""
    program = cl.build(SOURCE)
    return [simulate(program, host, *point.split(",")) for point in points]


cl.main({"run": run, "results": results})
