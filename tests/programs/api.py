"""Programs that each use one corner of the API. Each returns what its reads gave, in order."""

import ctypes
import os
import signal
import struct
import subprocess
import sys
import threading
import time
from ctypes import byref, c_int, c_size_t, c_void_p

import cl

N = 64
SOURCE = """
kernel void scale(global uint *v, uint by) { size_t i = get_global_id(0); v[i] = v[i] * by + i; }
kernel void half_of(global uint *v) { v[get_global_id(0)] = 7; }
kernel void poke(global uint *v, ulong at) { v[at] = 1; }
"""
program = cl.build(SOURCE)
scale = cl.kernel(program, "scale")


def ramp(start=0, count=N):
    return cl.words(range(start, start + count))


def scaled(memory, by, **order):
    return cl.launch(scale, N, memory, cl.uint(by), **order)


def transfers():
    one, other = cl.buffer(ramp(0, 2048)), cl.buffer(ramp(9, 2048))
    window = cl.sub_buffer(one, 4096, 4 * N)
    scaled(window, 3)
    cl.write(one, ramp(500, 8), 4100)
    cl.enqueue("FillBuffer", other, cl.uint(0xABCD), 4, 16, 64)
    cl.enqueue("CopyBuffer", other, window, 0, 128, 96)
    return [cl.read(window, N), cl.read(one, 2048)]


def rectangles():
    one, other, host = cl.buffer(ramp(0, 256)), cl.buffer(ramp(1000, 256)), ramp(5000, 256)
    region, corner, zero = cl.sizes(12, 3, 2), cl.sizes(8, 1, 1), cl.sizes(0, 0, 0)
    cl.enqueue("WriteBufferRect", one, 1, corner, cl.sizes(4, 2, 0), region, 32, 256, 20, 200, host)
    scaled(one, 5)
    cl.enqueue("CopyBufferRect", one, other, corner, zero, region, 32, 256, 16, 64)
    cl.enqueue("ReadBufferRect", other, 1, zero, zero, cl.sizes(16, 4, 2), 16, 64, 32, 128, host)
    return [[word for row in range(8) for word in host[8 * row : 8 * row + 4]], cl.read(one, 256)]


def images(shift=1):
    text = """kernel void slide(read_only image2d_t in, sampler_t edge, write_only image2d_t out,
                                int shift) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(out, at, read_imageui(in, edge, at + (int2)(shift, 0))); }"""

    def image(flags, pitch, host):
        shape = struct.pack("I6QIIQ", 0x10F1, 6, 5, 0, 0, pitch, 0, 0, 0, 0)
        return cl.create("CreateImage", cl.context, flags, cl.words([0x10B5, 0x10DA]), shape, host)

    first, second = image(cl.COPY_HOST_PTR, 32, ramp(77, 40)), image(0, 0, None)
    sampler = cl.create("CreateSampler", cl.context, 0, 0x1131, 0x1140)
    zero, whole, flat = cl.sizes(0, 0, 0), cl.sizes(6, 5, 1), cl.buffer(120)
    cl.enqueue("WriteImage", first, 1, cl.sizes(1, 1, 0), cl.sizes(2, 2, 1), 20, 0, ramp(900, 7))
    slide = cl.kernel(cl.build(text), "slide")
    cl.launch(slide, (6, 5), first, sampler, second, struct.pack("i", int(shift)))
    cl.enqueue("FillImage", second, cl.words([1, 2, 3, 4]), cl.sizes(0, 4, 0), cl.sizes(2, 1, 1))
    cl.enqueue("WriteImage", second, 1, cl.sizes(5, 4, 0), cl.sizes(1, 1, 1), 0, 0, ramp(42, 1))
    cl.enqueue("CopyImage", second, first, zero, cl.sizes(0, 3, 0), cl.sizes(6, 2, 1))
    cl.enqueue("CopyImageToBuffer", first, flat, zero, whole, 0)
    padded = cl.words(9 * 5)
    cl.enqueue("ReadImage", second, 1, zero, whole, 36, 0, padded)
    return [[word for y in range(5) for word in padded[9 * y : 9 * y + 6]], cl.read(flat, 30)]


def maps():
    own = ramp()
    memory = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 4 * N, own)
    seen = []
    for flags in (cl.MAP_INVALIDATE, cl.MAP_READ | cl.MAP_WRITE, cl.MAP_WRITE, cl.MAP_READ):
        scaled(memory, 3)
        view = cl.mapped(memory, flags, 40, 16)
        if flags & cl.MAP_READ:
            seen.append(list(view))
        if flags == cl.MAP_INVALIDATE:
            view[:] = range(40)
        elif flags != cl.MAP_READ:
            view[flags] += 1000
        cl.enqueue("UnmapMemObject", memory, view)
    return [*seen, cl.read(memory, N)]


def arguments():
    text = """typedef struct { uchar tag; ulong big[4]; } box;
    kernel void blend(global uint *out, box b, global uint *none, local uint *tile, ulong bits) {
        size_t l = get_local_id(0);
        tile[l] = get_global_id(0) + b.tag + b.big[3];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[1 - l] + (none ? 100 : 0) + (uint)(bits >> 4); }"""
    blend, out = cl.kernel(cl.build(text), "blend"), cl.buffer(ramp())
    for tag in (1, 2):
        box, handle_bits = struct.pack("B4Q", tag, 0, 0, 0, 50), struct.pack("Q", out.value)
        cl.launch(blend, 32, out, box, None, 8, handle_bits, local=2, offset=8 * tag)
    return [cl.read(out, N)]


def gated(by=3):
    """The write's bytes come after it is enqueued, and a later command runs before it."""
    one, other, side = cl.buffer(ramp()), cl.buffer(ramp(7)), cl.new_queue()
    gate, late, relay, result = cl.create("CreateUserEvent", cl.context), *map(cl.words, [N] * 3)
    cl.write(one, late, blocking=False, after=[gate])
    scaled(one, by)
    fetched = cl.read_into(one, relay, blocking=False)
    scaled(other, 11, on=side)
    cl.call("Finish", side)
    cl.write(
        other, (ctypes.c_uint32 * 32).from_buffer(relay, 16), 0, False, on=side, after=[fetched]
    )
    done = cl.read_into(other, result, blocking=False, on=side)
    late[:] = range(100, 100 + N)
    cl.call("SetUserEventStatus", gate, 0)
    cl.call("Flush", cl.queue)
    cl.wait(done)
    return [list(relay), list(result)]


def reused_host_memory():
    """It learns of each read in another way, and overwrites the bytes at once."""
    memory, host, seen, arrived = cl.buffer(ramp()), cl.words(N), [], threading.Event()

    def take():
        seen.append(list(host))
        host[:] = [0xDEAD] * N

    def poll(event):
        state = c_int(1)
        while state.value:
            cl.call("GetEventInfo", event, cl.EXECUTION_STATUS, 4, byref(state), None)
        take()

    def finish(_):
        cl.call("Finish", cl.queue)
        take()

    def later_command(_):
        cl.wait(cl.enqueue("MarkerWithWaitList"))
        take()

    def in_callback(event):
        cl.call("SetEventCallback", event, 0, callback, None)
        cl.call("ReleaseEvent", event)
        arrived.wait()

    callback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p)(
        lambda *_: (take(), arrived.set())[0]
    )
    for learn in (poll, finish, later_command, in_callback):
        scaled(memory, 3)
        event = cl.read_into(memory, host, blocking=False)
        cl.call("Flush", cl.queue)
        learn(event)
    return seen


def enqueue_in_callback():
    """The callback of one launch enqueues while the next launch is being enqueued."""
    memory, is_inside = cl.buffer(ramp()), threading.Event()
    gate = cl.create("CreateUserEvent", cl.context)

    @ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p)
    def callback(*_):
        is_inside.set()
        time.sleep(0.3)
        cl.enqueue("MarkerWithWaitList")

    cl.call("SetEventCallback", scaled(memory, 2, after=[gate]), 0, callback, None)
    cl.call("SetUserEventStatus", gate, 0)
    is_inside.wait()
    scaled(memory, 3)
    return [cl.read(memory, N)]


def out_of_order():
    loose, one, other = cl.new_queue(cl.OUT_OF_ORDER), cl.buffer(ramp()), cl.buffer(ramp(5))
    events = [scaled(one, 3, on=loose), scaled(other, 5, on=loose)]
    cl.enqueue("CopyBuffer", one, other, 0, 0, 64, on=loose, after=events)
    cl.enqueue("BarrierWithWaitList", on=loose)
    scaled(other, 7, on=loose)
    return [cl.read(other, N, after=[cl.enqueue("MarkerWithWaitList", on=loose)], on=loose)]


def threads():
    def work(seed):
        for turn in range(40):
            memory, own = cl.buffer(ramp(seed + turn)), cl.kernel(program, "scale")
            cl.call("ReleaseEvent", cl.launch(own, N, memory, cl.uint(turn % 3)))
            assert cl.read(memory, N) == [(seed + turn + i) * (turn % 3) + i for i in range(N)]
            cl.call("ReleaseKernel", own)
            cl.call("ReleaseMemObject", memory)

    workers = [threading.Thread(target=work, args=[100 * n]) for n in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for worker in workers:
            step(worker)


def rejected():
    memory = cl.buffer(ramp())
    scaled(memory, 3)
    codes = [
        cl.status("SetKernelArg", scale, 1, 8, struct.pack("Q", 9)),
        cl.status("EnqueueWriteBuffer", cl.queue, memory, 1, 0, 1 << 40, ramp(), 0, None, None),
        cl.status("BuildProgram", cl.source("kernel void k() { oops }"), 0, None, None, None, None),
        cl.status("EnqueueNDRangeKernel", cl.queue, scale, 0, None, None, None, 0, None, None),
    ]
    assert all(codes)
    cl.set_arguments(scale, memory, cl.uint(5))
    too_wide = (cl.sizes(1 << 20), cl.sizes(1 << 20))
    assert cl.status("EnqueueNDRangeKernel", cl.queue, scale, 1, None, *too_wide, 0, None, None)
    cl.launch(scale, N)
    return [cl.read(memory, N)]


def overwritten_read():
    memory, host = cl.buffer(ramp()), cl.words(N)
    gate = cl.create("CreateUserEvent", cl.context)
    cl.read_into(memory, host, blocking=False, after=[gate])
    scaled(memory, 3)
    cl.read_into(memory, host, blocking=False)
    cl.call("SetUserEventStatus", gate, 0)
    cl.call("Finish", cl.queue)
    return [list(host)]


def half_written():
    memory = cl.buffer(8 * N)
    cl.launch(cl.kernel(program, "half_of"), N, memory)
    return [cl.read(memory, 2 * N)]


def repeats(launches, uploads=0):
    memory, large = cl.buffer(ramp()), cl.buffer(1 << 20)
    noise = cl.words(struct.unpack(f"{1 << 18}I", os.urandom(1 << 20)))
    for _ in range(int(uploads)):
        cl.write(large, noise)
    for turn in range(int(launches)):
        cl.set_arguments(scale, memory, cl.uint(12345))
        cl.call("ReleaseEvent", scaled(memory, turn // 2))
    return [cl.read(memory, N)]


def build_options():
    text = ctypes.create_string_buffer(256)
    built = cl.build(SOURCE, "-DANSWER=42")
    cl.call("GetProgramBuildInfo", built, cl.device, 0x1182, 256, text, None)
    return text.value.decode()


def binary_cache(path):
    """Loads its program from the file if it can, and leaves it there for the next run."""
    size, code, loaded = c_size_t(), c_int(-1), None
    if os.path.exists(path):
        with open(path, "rb") as file:
            binary = file.read()
        arguments = (cl.sizes(len(binary)), byref(ctypes.c_char_p(binary)), None, byref(code))
        loaded = cl.invoke(
            "CreateProgramWithBinary", c_void_p, (cl.context, 1, byref(cl.device), *arguments)
        )
    if code.value == 0:
        built = c_void_p(loaded)
        cl.call("BuildProgram", built, 0, None, None, None, None)
    else:
        built = cl.build(SOURCE)
        cl.call("GetProgramInfo", built, 0x1165, 8, byref(size), None)
        room = ctypes.create_string_buffer(size.value)
        cl.call("GetProgramInfo", built, 0x1166, 8, byref(c_void_p(ctypes.addressof(room))), None)
        with open(path, "wb") as file:
            file.write(room.raw)
    memory = cl.buffer(ramp())
    cl.launch(cl.kernel(built, "scale"), N, memory, cl.uint(3))
    return [cl.read(memory, N)]


def ending(how):
    memory = cl.buffer(ramp())
    scaled(memory, 3)
    cl.read(memory, N)
    if how == "crash":
        scaled(memory, 3)
        cl.launch(cl.kernel(program, "poke"), 1, memory, struct.pack("Q", 1 << 44))
        for _ in range(5):
            scaled(memory, 3)
        cl.read(memory, N)
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "pause":
        print("waiting", flush=True)
        signal.pause()
    os._exit(3)


def family():
    memory = cl.buffer(ramp())
    scaled(memory, 3)
    if os.fork() == 0:
        os._exit(0)
    os.wait()
    subprocess.run([sys.executable, __file__, "repeats", "5"], check=True)
    return [cl.read(memory, N)]


def every_record():
    """What traces/format-1.cltrace was recorded from."""
    cl.invoke("SVMAlloc", c_void_p, (cl.context, 0, 64, 0))
    nonsense = (cl.sizes(4), byref(ctypes.c_char_p(b"none")), None, None)
    cl.invoke("CreateProgramWithBinary", c_void_p, (cl.context, 1, byref(cl.device), *nonsense))
    parts = (transfers, rectangles, images, maps, arguments, gated, out_of_order, rejected)
    cl.call("ReleaseMemObject", cl.buffer(4))
    return [output for part in parts for output in part()]


if __name__ == "__main__":
    cl.main(globals())
