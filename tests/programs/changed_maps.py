"""A kernel fills memory from its argument `seed`, and the host changes some of it in a map.

Each program takes the seed last, and prints what it reads in the end.
"""

import ctypes
import random
import struct
from ctypes import byref, c_size_t, c_void_p

import cl

COUNT = 20000
FLAGS = {"both": cl.MAP_READ | cl.MAP_WRITE, "write": cl.MAP_WRITE}
TYPES = {"uchar": "B", "uint": "I", "float": "f", "real": "d", "ulong": "Q", "cast": "f"}
PLACES = {
    "none": [],
    "one": [17],
    "ends": [0, COUNT - 65],
    "strided": [at + part for at in range(5, COUNT - 70, 3) for part in (0, 1)],
    "scattered": random.Random(1).sample(range(COUNT - 64), 300),
    "runs": [at for at in range(COUNT - 64) if at % 1000 < at // 100],
    "all": range(COUNT - 64),
}
arrays = []
SOURCE = """typedef double real;
kernel void make(global %s *v, uint seed) { ((global %s *)v)[get_global_id(0)] = %s; }"""


def made(kind, memory, seed, **order):
    """With the seed 0 each element is 1, and with another seed all its bytes differ from that."""
    value = "seed ? 1.0 / 3 : 1" if kind in ("float", "real", "cast") else "seed ? ~0UL : 1"
    text = SOURCE % (("uchar", "float", value) if kind == "cast" else (kind, kind, value))
    kernel = cl.kernel(cl.build(text), "make")
    return cl.launch(kernel, COUNT, memory, cl.uint(seed), **order)


def store(address, kind, places):
    size = struct.calcsize(TYPES[kind])
    for place in PLACES[places]:
        ctypes.memmove(address + size * place, struct.pack(TYPES[kind], 2), size)


def buffer(flags, kind, places, seed):
    """The map leaves out 32 elements at each end, and the queue is out of order."""
    size, queue = struct.calcsize(TYPES[kind]), cl.new_queue(cl.OUT_OF_ORDER)
    memory = cl.buffer(size * COUNT)
    cl.wait(made(kind, memory, seed, on=queue))
    span = (32 * size, (COUNT - 64) * size)
    address = cl.create("EnqueueMapBuffer", queue, memory, 1, FLAGS[flags], *span, 0, None, None)
    store(address.value, kind, places)
    unmapped = cl.enqueue("UnmapMemObject", memory, address, on=queue)
    return cl.read(memory, size * COUNT // 4, on=queue, after=[unmapped])


def svm(flags, kind, places, seed):
    cl.need(cl.device_number(0x1053))
    host = cl.words(COUNT)
    address = cl.invoke("SVMAlloc", c_void_p, (cl.context, 1, 4 * COUNT, 0))
    made(kind, (ctypes.c_uint32 * COUNT).from_address(address), seed)
    cl.enqueue("SVMMap", 1, FLAGS[flags], address + 128, 4 * COUNT - 256)
    store(address + 128, kind, places)
    cl.enqueue("SVMUnmap", address + 128)
    cl.enqueue("SVMMemcpy", 1, host, address, 4 * COUNT)
    return list(host)


def shared(memory_kind, size):
    """Memory that the host can reach without a map: its address, and what a kernel takes."""
    if memory_kind == "array":
        arrays.append(cl.words(size // 4))
        memory = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, size, arrays[-1])
        return ctypes.addressof(arrays[-1]), memory
    cl.need(cl.device_number(0x1053) & 2)
    flags = 1 | (memory_kind == "fine") << 10
    address = cl.invoke("SVMAlloc", c_void_p, (cl.context, flags, size, 0))
    return address, (ctypes.c_uint32 * 1).from_address(address)


def unmapped(memory_kind, kind, places, seed):
    size = struct.calcsize(TYPES[kind]) * COUNT
    (address, memory), host = shared(memory_kind, size), cl.words(size // 4)
    cl.wait(made(kind, memory, seed))
    store(address, kind, places)
    if memory_kind == "array":
        return cl.read(memory, size // 4)
    cl.enqueue("SVMMemcpy", 1, host, address, size)
    return list(host)


def late_change(memory_kind, mebibytes, turns):
    """Gives 21 times the kernel's argument `by`."""
    text = """kernel void times(global uint *out, global const uint *in, uint by) {
      *out = in[0] * by; }"""
    kernel, out = cl.kernel(cl.build(text), "times"), cl.buffer(4)
    address, memory = shared(memory_kind, int(mebibytes) << 20)
    for _ in range(int(turns)):
        cl.wait(cl.launch(kernel, 1, out, memory, cl.uint(1)))
    ctypes.memmove(address, cl.uint(21), 4)
    cl.launch(kernel, 1, out, memory, cl.uint(1))
    return cl.read(out, 1)


def image(flags, kind, places, seed):
    """A box of 19 x 19 x 19 pixels is mapped, in an image of 40 x 25 x 20."""
    corner, whole, box = cl.sizes(0, 0, 0), cl.sizes(40, 25, 20), cl.sizes(19, 19, 19)
    shape = cl.sizes(0x10F2, *whole, 0, 0, 0, 0, 0)
    memory = cl.create("CreateImage", cl.context, 0, cl.words([0x10B5, 0x10DA]), shape, None)
    source, host, row, layer = cl.buffer(4 * COUNT), cl.words(COUNT), c_size_t(), c_size_t()
    made(kind, source, seed)
    cl.enqueue("CopyBufferToImage", source, memory, 0, corner, whole)
    where = (cl.sizes(3, 2, 1), box, byref(row), byref(layer))
    address = cl.create("EnqueueMapImage", cl.queue, memory, 1, FLAGS[flags], *where, 0, None, None)
    chosen = {
        "none": [],
        "run": range(30, 1500),
        "box": [at for at in range(19**3) if 2 < at % 19 < 18],
    }
    for at in chosen[places]:
        offset = at // 361 * layer.value + at // 19 % 19 * row.value + at % 19 * 4
        ctypes.memmove(address.value + offset, cl.uint(2), 4)
    cl.enqueue("UnmapMemObject", memory, address)
    cl.enqueue("ReadImage", memory, 1, corner, whole, 0, 0, host)
    return list(host)


cl.main(globals())
