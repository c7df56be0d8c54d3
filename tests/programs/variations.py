"""One small job, with a setting for each way in which two runs of it can differ."""

import ctypes
import json
import struct
import sys
from pathlib import Path

import cl

SOURCE = """#include "gain.h"
kernel void add(global uint *out, global const uint *in, uint turn%s)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * GAIN + turn%s;
    %s
}
"""


def job(changes="{}"):
    given = json.loads(changes).get
    Path("gain.h").write_text(f"/* The factor. */\n#define GAIN {given('gain', 1)}\n")
    text = SOURCE % (given("parameter", ""), given("term", ""), given("statement", ""))
    if given("idle"):
        cl.build("kernel void idle(void) {}")
    add = cl.kernel(cl.build(text, "-I . " + given("options", "")), "add")
    start = list(range(given("size", 64)))
    start[9] = given("ninth", 9)
    contents = [start, [0] * len(start)]
    order = -1 if given("made_backwards") else 1
    now, later = [cl.buffer(cl.words(values)) for values in contents[::order]][::order]
    pattern = cl.uint(given("pattern", 7))
    cl.enqueue("FillBuffer", later, pattern, len(pattern), 0, 16)
    more = [cl.uint(0)] if given("parameter") else []
    for turn in given("turns", [1, 2, 3, 4, 5, 6]):
        cl.launch(add, 64, later, now, cl.uint(turn), *more, local=given("local", 8))
        if turn != given("no_swap_after"):
            now, later = later, now
    if given("finish"):
        cl.finish()
    return cl.read(now, given("read", 64))


def queues(order):
    """Two queues get the same commands in each run, in turns that the order gives."""
    add = cl.kernel(cl.build("kernel void add(global uint *v, uint n) { v[0] += n; }"), "add")
    lanes = [(cl.new_queue(), cl.buffer(cl.words([start])), [1, 2, 3]) for start in (10, 20)]
    for lane in map(int, order):
        queue, memory, left = lanes[lane]
        cl.launch(add, 1, memory, cl.uint(left.pop() * (lane + 1)), on=queue)
    return [cl.read(memory, 1, on=queue) for queue, memory, _ in lanes]


def ordered(change):
    """Each change is one of synchronisation alone."""
    add = cl.kernel(cl.build("kernel void add(global uint *v, uint n) { v[0] += n; }"), "add")
    other = cl.new_queue(cl.OUT_OF_ORDER if change == "queue" else 0)
    memory, spare, host = cl.buffer(8), cl.buffer(8), cl.words(2)
    events = [cl.launch(add, 1, memory, cl.uint(n)) for n in (1, 2, 3)]
    awaited = {"event": events[1:], "list": events[1::-1]}.get(change, events[:2])
    last = cl.launch(add, 1, spare, cl.uint(4), on=other, after=awaited)
    cl.call("Finish", other)
    if change != "wait":
        cl.wait(last)
    cl.write(spare, host, blocking=change != "blocking")
    mapped = cl.mapped(spare, cl.MAP_INVALIDATE if change == "map" else cl.MAP_WRITE, 2)
    mapped[:] = [7, 8]
    cl.enqueue("UnmapMemObject", spare, mapped)
    return cl.read(memory, 1)


def gated(when):
    """An unmap waits for a user event. It is enqueued before or after its map has ended."""
    memory = cl.buffer(cl.words([1, 2]))
    start, filled = (cl.create("CreateUserEvent", cl.context) for _ in range(2))
    ready = ctypes.c_void_p()
    order = 1, ctypes.byref(start), ctypes.byref(ready)
    address = cl.create("EnqueueMapBuffer", cl.queue, memory, 0, cl.MAP_INVALIDATE, 0, 8, *order)
    if when == "before":
        cl.enqueue("UnmapMemObject", memory, address, after=[filled])
    cl.call("SetUserEventStatus", start, 0)
    cl.wait(ready)
    if when == "after":
        cl.enqueue("UnmapMemObject", memory, address, after=[filled])
    ctypes.memmove(address, cl.words([5, 6]), 8)
    cl.call("SetUserEventStatus", filled, 0)
    return cl.read(memory, 2)


def parts():
    """It has each kind of program, and arrays of two types and sizes."""
    header = cl.source("#define HALF 0.5f\n")
    unit = cl.source('#include "half.h"\nkernel void halve(global float *v) { v[0] *= HALF; }')
    names = ctypes.byref(ctypes.c_char_p(b"half.h"))
    cl.call("CompileProgram", unit, 0, None, b"-DA=1", 1, cl.handles(header), names, None, None)
    linked = cl.create("LinkProgram", cl.context, 0, None, b"", 1, cl.handles(unit), None, None)
    size = ctypes.c_size_t()
    cl.call("GetProgramInfo", linked, 0x1165, 8, ctypes.byref(size), None)
    binary = ctypes.create_string_buffer(size.value)
    pointer = ctypes.c_void_p(ctypes.addressof(binary))
    cl.call("GetProgramInfo", linked, 0x1166, 8, ctypes.byref(pointer), None)
    Path("own.bin").write_bytes(binary.raw)
    arguments = ctypes.byref(cl.device), ctypes.byref(size), ctypes.byref(pointer), None
    loaded = cl.create("CreateProgramWithBinary", cl.context, 1, *arguments)
    cl.call("BuildProgram", loaded, 0, None, None, None, None)
    memory = cl.buffer(struct.pack("3f", 5, 6, 7))
    cl.launch(cl.kernel(linked, "halve"), 1, memory)
    large = cl.buffer(20 << 20)
    cl.write(large, (ctypes.c_char * (20 << 20)).from_buffer_copy(bytes(range(160)) * (1 << 17)))
    return cl.read(memory, 3)


cl.main(vars(sys.modules[__name__]))
