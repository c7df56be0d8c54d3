"""Programs that some driver's runtime gets wrong, each amid calls that have no part in that."""

import struct
import threading
from ctypes import byref, c_void_p

import cl
from devices import Commands

N = 16
TEXT = """typedef struct { char c; long l; } pair;
kernel void append(global uint *v, uint digit) { v[0] = v[0] * 10 + digit; }
kernel void add(global uint *v, pair by) { v[0] += by.c + by.l; }
kernel void sum(global uint *v, global const pair *in) { v[0] += in->c + in->l; }"""


def other_work():
    """A thread builds, maps and launches, with events and references of its own."""

    def work():
        queue, memory = cl.new_queue(), cl.buffer(cl.words(N))
        append = cl.kernel(cl.build(f"/* UNRELATED */ {TEXT}"), "append")
        after = []
        for digit in range(8):
            after = [cl.launch(append, 1, memory, cl.uint(digit), on=queue, after=after)]
        cl.call("RetainMemObject", memory)
        cl.wait(after[0])
        cl.enqueue("UnmapMemObject", memory, cl.mapped(memory, cl.MAP_READ, N))
        cl.finish()
        cl.call("ReleaseMemObject", memory)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def stored_arguments():
    """PoCL 3.1 gives both stored launches the last digit. The digits get there through a map and
    from a thread, on a sub-device, none of which matters."""
    other_work()
    part = c_void_p()
    cl.call("CreateSubDevices", cl.device, cl.sizes(0x1087, 1, 0, 0), 1, byref(part), None)
    cl.device, cl.context = part, cl.create("CreateContext", None, 1, byref(part), None, None)
    cl.queue = cl.new_queue()
    append, memory = cl.kernel(cl.build(TEXT), "append"), cl.buffer(4 * N)
    view = cl.mapped(memory, cl.MAP_WRITE, N)
    view[0] = 7
    cl.enqueue("UnmapMemObject", memory, view)
    commands = Commands()
    for digit in 1, 2:
        thread = threading.Thread(target=cl.set_arguments, args=(append, memory, cl.uint(digit)))
        thread.start()
        thread.join()
        commands.add("NDRangeKernel", append, 1, None, cl.sizes(1), None)
    cl.call("FinalizeCommandBufferKHR", commands.handle)
    cl.call("EnqueueCommandBufferKHR", 0, None, commands.handle, 0, None, None)
    view = cl.mapped(memory, cl.MAP_READ, 1)
    found = list(view)
    cl.enqueue("UnmapMemObject", memory, view)
    cl.finish()
    return found


def shared_pointer():
    """Intel gives one pointer for two maps, and refuses its second unmap if another is between."""
    other_work()
    memory = cl.buffer(cl.words(4 * N))
    cl.launch(cl.kernel(cl.build(TEXT), "append"), 1, memory, cl.uint(3))
    short, long = (cl.mapped(memory, cl.MAP_READ, count) for count in (N // 2, N))
    apart = cl.mapped(memory, cl.MAP_WRITE, N, offset=8 * N)
    for view in short, apart, long:
        cl.enqueue("UnmapMemObject", memory, view)
    return cl.read(memory, 1)


def gated():
    """On PoCL, a launch behind a user event holds up an unrelated read in an unordered queue."""
    other_work()
    cl.queue = cl.new_queue(cl.OUT_OF_ORDER)
    gate, memory = cl.create("CreateUserEvent", cl.context), cl.buffer(cl.words(N))
    cl.launch(cl.kernel(cl.build(TEXT), "append"), 1, memory, cl.uint(3), after=[gate])
    found = cl.read(cl.buffer(cl.words([5])), 1)
    cl.call("SetUserEventStatus", gate, 0)
    cl.finish()
    return found


def printed():
    """The last line stands in for a driver's fault: PoCL 3.1 and 7.1 print other numbers."""
    text = """kernel void plain(void) { printf("UNRELATED\\n"); }"""
    cl.launch(cl.kernel(cl.build(text), "plain"), 1)
    cl.finish()
    other_work()
    text = """kernel void show(uint n) {
        printf("%u\\n", n); printf("%u\\n", n + (__clang_major__ > 15)); }"""
    cl.launch(cl.kernel(cl.build(text), "show"), 1, cl.uint(5))
    cl.finish()
    return []


def padded_calls():
    """Padding holds text in arguments that no launch stands for."""
    value = b"\1EFTOVER" + struct.pack("q", 2)
    program, memory = cl.build(TEXT), cl.buffer(cl.words(N))
    add, all_kernels = cl.kernel(program, "add"), cl.handles(None, None, None)
    cl.set_arguments(add, memory, value)
    cl.enqueue("Task", add)
    unlaunched = cl.kernel(program, "add")
    cl.set_arguments(unlaunched, memory, value)
    cl.call("CreateKernelsInProgram", program, 3, all_kernels, None)
    for kernel in map(c_void_p, all_kernels):
        cl.status("SetKernelArg", kernel, 1, len(value), value)
        cl.call("ReleaseKernel", kernel)
    cl.call("ReleaseKernel", unlaunched)
    return cl.read(memory, 1)


def padded_fills():
    """The same goes for the pattern of a fill, which a command buffer can hold."""
    value = b"\1EFTOVER" + struct.pack("q", 2)
    total, memory = cl.kernel(cl.build(TEXT), "sum"), cl.buffer(cl.words(N))
    direct, stored = cl.buffer(4 * N), cl.buffer(4 * N)
    commands = Commands()
    commands.add("FillBuffer", stored, value, len(value), 0, 4 * N)
    cl.call("FinalizeCommandBufferKHR", commands.handle)
    commands.run(after=cl.enqueue("FillBuffer", direct, value, len(value), 0, 4 * N))
    for filled in direct, stored:
        cl.launch(total, 1, memory, filled)
    return cl.read(memory, 1)


if __name__ == "__main__":
    cl.main(globals())
