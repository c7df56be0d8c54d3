"""For each rule of `check`, a program that has the fault if its argument is `faulty`."""

import ctypes
import struct
import sys
import threading
from ctypes import byref
from pathlib import Path

import cl

N = 64
FAULTY = sys.argv.pop() == "faulty"
ADD = """kernel void add(global uint *v, global const uint *bias, uint by) {
    v[get_global_id(0)] += by + (bias ? bias[get_global_id(0)] : 1000); }
kernel void put(global uint *v, global uint *from, uint at) {
    v[at + get_global_id(0)] = from[get_global_id(0)] + 1; }"""


def ramp():
    return cl.buffer(cl.words(range(N)))


def kernel(name="add", text=ADD, options=None):
    return cl.kernel(cl.build(text, options), name)


def try_launch(function, size=N, local=None):
    shape = cl.sizes(size), local and cl.sizes(local)
    cl.status("EnqueueNDRangeKernel", cl.queue, function, 1, None, *shape, 0, None, None)
    cl.finish()


def null_size(size="0"):
    add, v = kernel(), ramp()
    cl.launch(add, N, v, ramp(), cl.uint(1))
    cl.status("SetKernelArg", add, 1, int(size) if FAULTY else 8, None)
    if size == "0":
        cl.launch(add, N)
    return cl.read(v, N)


def stale():
    add, v = kernel(), ramp()
    cl.launch(add, N, v, None, cl.uint(1))
    cl.status("SetKernelArg", add, 2, 8 if FAULTY else 4, struct.pack("Q", 5))
    cl.launch(add, N)
    return cl.read(v, N)


def unset():
    add, v = kernel(), ramp()
    cl.set_arguments(add, v, None, *([] if FAULTY else [cl.uint(1)]))
    try_launch(add)


def released():
    """A launch that still waits keeps the driver from freeing the buffer."""
    add, v, bias, gate = kernel(), ramp(), ramp(), cl.create("CreateUserEvent", cl.context)
    cl.launch(add, N, v, bias, cl.uint(1), after=[gate])
    cl.call("ReleaseMemObject", bias)
    cl.set_arguments(add, *([] if FAULTY else [v, None]))
    cl.status("EnqueueNDRangeKernel", cl.queue, add, 1, None, cl.sizes(N), None, 0, None, None)
    cl.call("SetUserEventStatus", gate, 0)
    return cl.read(v, N)


def struct_size():
    text = """typedef struct { char on; float3 at; } body;
    kernel void k(global uint *v, body b) { v[0] = b.on; }"""
    k, value = kernel("k", text), struct.pack("b3f" if FAULTY else "b15x4f", *[1] * (5 - FAULTY))
    cl.set_arguments(k, ramp())
    cl.status("SetKernelArg", k, 1, len(value), value)
    try_launch(k, 1)


def unwritten(how):
    add, v = kernel(), cl.buffer(4 * N)
    if not FAULTY:
        cl.enqueue("FillBuffer", v, cl.uint(0), 4, 0, 4 * N)
    if how == "sum":
        scratch = cl.buffer(4 * N)
        cl.launch(kernel("put"), N, scratch, ramp(), cl.uint(0))
        cl.launch(add, N, v, scratch, cl.uint(1))
    elif how in ("half", "dirty"):
        if how == "dirty":
            set_unseen(v, 0x33)
        cl.launch(kernel("put"), N // 2, v, ramp(), cl.uint(0))
    else:
        text = "kernel void k(global uint *v, global uint *w) { v[0] = w[(ulong)v[1] << 12]; }"
        cl.write(v, cl.words(1))
        k, table = kernel("k", text), ramp()
        set_unseen(v, 0)
        cl.launch(k, 1, v, table)
        return cl.read(v, 1)
    return cl.read(v, N)


def set_unseen(memory, byte):
    """Decides what the recording finds in new memory, with a write that no trace has."""
    view = cl.mapped(memory, cl.MAP_READ, N)
    ctypes.memset(view, byte, 4 * N)
    cl.enqueue("UnmapMemObject", memory, view)


def padding():
    text = """typedef struct { char on; uint count; } cell;
    kernel void k(global cell *c, global uint3 *v) {
        c[0].on = 1; c[0].count = 2; vstore3((uint3)(3), 0, (global uint *)v); }"""
    cells, vectors = cl.buffer(8), cl.buffer(16)
    cl.launch(kernel("k", text), 1, cells, vectors)
    return cl.read(cells, 2)[1:] + cl.read(vectors, 4)[:3]


def race(how):
    other, v, w = cl.new_queue(), ramp(), ramp()
    put, out = kernel("put"), cl.buffer(cl.words(2 * N))
    if how == "upload":
        first = cl.write(v, host := cl.words([7] * N), blocking=False, on=other)
        cl.call("Flush", other)
        cl.launch(put, N, out, v, cl.uint(0), after=[] if FAULTY else [first])
    elif how == "read":
        cl.launch(put, N, out, v, cl.uint(0))
        if not FAULTY:
            cl.finish()
        cl.read(out, N, on=other)
    elif how == "writes":
        cl.launch(put, N, out, v, cl.uint(0), on=other)
        cl.launch(put, N, out, v, cl.uint(N // 2 if FAULTY else N))
    elif how == "sums":
        cl.launch(add := kernel(), N, out, v, cl.uint(1), on=other)
        cl.launch(add, N, out if FAULTY else w, v, cl.uint(2))
    elif how == "barrier":
        cl.need(cl.device_number(0x102A) & cl.OUT_OF_ORDER)
        other = cl.new_queue(cl.OUT_OF_ORDER)
        cl.launch(put, N, w, v, cl.uint(0), on=other)
        cl.enqueue("MarkerWithWaitList" if FAULTY else "BarrierWithWaitList", on=other)
        cl.launch(put, N, out, w, cl.uint(0), on=other)
    else:
        first, done = cl.launch(put, N, w, v, cl.uint(0), on=other), threading.Event()
        host = ctypes.CFUNCTYPE(None)(done.set)
        cl.call("Flush", other)
        if not FAULTY and how == "callback":
            cl.call("SetEventCallback", first, 0, host, None)
            done.wait()
        state = ctypes.c_int(not FAULTY and how == "poll")
        while state.value:
            cl.call("GetEventInfo", first, cl.EXECUTION_STATUS, 4, byref(state), None)
        cl.launch(put, N, out, w, cl.uint(0))
    cl.call("Finish", other)
    return cl.read(out, 2 * N)


def limit(what):
    over = {what: FAULTY}.get
    tables = ", ".join(f"constant uint *c{i}" for i in range(9 if over("count") else 8))
    text = f"""constant uint table[{16384 + over("table", 0)}] = {{1}};
    kernel void k(global uint *v, local uint *more, {tables}) {{
        local uint tile[4096];
        size_t i = get_local_id(0);
        tile[i] = more[i] = table[i] + c0[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        v[0] = tile[v[1]] + more[v[1]]; }}"""
    k, big = kernel("k", text), cl.buffer(cl.words(16384 + over("constant", 0)))
    local = 20000 if over("local") else 16000
    cl.set_arguments(k, ramp(), local, big, *[ramp()] * tables.count(","))
    try_launch(k, *[2048 if over("group") else 256] * 2)


def source(what):
    text = {
        "pointer": f"uint first({'' if FAULTY else 'local '}uint *p) {{ return p[0]; }}\n"
        "kernel void k(global uint *v) {\n local uint t[1]; t[0] = 1;\n v[0] = first(t);\n}",
        "global": f"\n\n\n{'global' if FAULTY else 'constant'} uint n = 1;\n"
        "kernel void k(global uint *v) { v[0] = n; }",
        "copy": f"typedef {'struct { uint a, b; }' if FAULTY else 'uint2'} pair;\n"
        "kernel void k(global pair *v) {\n local pair t[1];\n"
        " event_t e = async_work_group_copy(t, v, 1, 0);\n wait_group_events(1, &e);\n}",
        "include": '\n\n\n#include "there.h"\nkernel void k() {}',
        "vendor": "kernel void k(global uint *v) {\n#ifdef POCL_DEVICE_ADDRESS_BITS\n"
        f"#else\n v[0] = {'unknown' if FAULTY else 1};\n#endif\n}}",
    }[what]
    Path("there.h").write_text("")
    if FAULTY:
        Path("there.h").unlink()
    for options in (b"-I.", b"-I. -cl-std=CL2.0", b"-I. -cl-std=CL3.0"):
        if not cl.status("BuildProgram", cl.source(text), 0, None, options, None, None):
            break


def wasteful():
    v, bias, host = ramp(), cl.buffer(4 * N), cl.words(range(N))
    for _ in range(3):
        cl.write(bias, host)
        cl.write(v, host)
        cl.launch(add := kernel(), N, v, bias, cl.uint(1))
        cl.launch(add, N, v, bias, cl.uint(2))
    cl.finish()


cl.main(globals())
