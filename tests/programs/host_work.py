"""Programs whose host works on memory while commands are under way. Each returns its outputs."""

import ctypes
import struct
import threading
from ctypes import CFUNCTYPE, byref, c_int, c_void_p

import cl

COUNT = 16
ADD = "kernel void add(global uint *v, uint by) { v[get_global_id(0)] += by; }"


def add(memory, **order):
    return cl.launch(cl.kernel(cl.build(ADD), "add"), COUNT, memory, cl.uint(1), **order)


def counting_buffer():
    return cl.buffer(cl.words(range(COUNT)))


def new_gate():
    return cl.create("CreateUserEvent", cl.context)


def open_gate(gate):
    cl.call("SetUserEventStatus", gate, 0)


def close_queue():
    """Nothing that is enqueued from here on runs before the returned event is set."""
    cl.enqueue("BarrierWithWaitList", after=[gate := new_gate()])
    return gate


def map_later(memory, flags):
    event = c_void_p()
    where = (0, 4 * COUNT, 0, None, byref(event))
    address = cl.create("EnqueueMapBuffer", cl.queue, memory, 0, flags, *where)
    return (ctypes.c_uint32 * COUNT).from_address(address.value), event


def run_native(function):
    cl.need(cl.device_number(0x1029) & 2)
    cl.enqueue("NativeKernel", function, b"block", 6, 0, None, None)


def blocking():
    memory = cl.buffer(4 * COUNT)
    view = cl.mapped(memory, cl.MAP_INVALIDATE, COUNT)
    view[:] = range(COUNT)
    cl.enqueue("UnmapMemObject", memory, view)
    return [cl.read(memory, COUNT), list(cl.mapped(memory, cl.MAP_READ, COUNT))]


def consumed(by):
    """A function that the driver calls takes what a read has delivered, and wipes it."""
    memory, host, taken, done = counting_buffer(), cl.words(COUNT), [], threading.Event()

    @CFUNCTYPE(None, c_void_p)
    def consume(first):
        assert by != "native" or ctypes.string_at(first) == b"block"
        taken.append(list(host))
        host[:] = [0] * COUNT
        done.set()

    gate = close_queue()
    cl.call("ReleaseEvent", cl.read_into(memory, host, blocking=False))
    if by == "native":
        run_native(consume)
    elif by == "free":
        pointer = cl.invoke("SVMAlloc", c_void_p, (cl.context, 1, 64, 0))
        cl.enqueue("SVMFree", 1, cl.handles(pointer), consume, None)
    else:
        cl.call("SetMemObjectDestructorCallback", memory, consume, None)
        cl.call("ReleaseMemObject", memory)
    open_gate(gate)
    cl.finish()
    done.wait()
    return taken


def tiles():
    """Two rectangles and a piece of one row interleave in an array of 4 by 4."""
    memory, host = counting_buffer(), cl.words(COUNT)
    gate = close_queue()
    cl.enqueue("ReadBuffer", memory, 0, 28, 4, byref(host, 28))
    for x, width in (0, 8), (8, 4):
        origin, region = cl.sizes(x, 0, 0), cl.sizes(width, 4, 1)
        cl.enqueue("ReadBufferRect", memory, 0, origin, origin, region, 16, 0, 16, 0, host)
    open_gate(gate)
    cl.finish()
    return [[host[7]], [n for i, n in enumerate(host) if i % 4 < 2], host[2::4]]


def gated_unmap(flags, map_is, waits):
    """The host fills a map only after it has enqueued the unmap, which waits for a user event."""
    memory, flags, filled = counting_buffer(), int(flags), new_gate()
    add(memory)
    start = close_queue() if map_is == "unfinished" else None
    view, event = map_later(memory, flags)
    if not start:
        cl.wait(event)
    if waits == "by_queue":
        cl.enqueue("MarkerWithWaitList", after=[filled])
    cl.enqueue("UnmapMemObject", memory, view, after=[filled] if waits == "itself" else [])
    add(memory)
    if start:
        open_gate(start)
        cl.wait(event)
    outputs = [list(view)] if flags & cl.MAP_READ else []
    if flags != cl.MAP_READ:
        view[:] = range(100, 100 + COUNT)
    open_gate(filled)
    return [*outputs, cl.read(memory, COUNT)]


def unseen_map():
    """The host never gets the memory of this map, so the buffer stays as it is."""
    memory, gate = counting_buffer(), close_queue()
    cl.enqueue("UnmapMemObject", memory, map_later(memory, cl.MAP_WRITE)[0])
    open_gate(gate)
    return [cl.read(memory, COUNT)]


def chain(factor, start):
    """In each round a callback multiplies what was read, and then lets it be written back."""
    memory, host, outputs = counting_buffer(), cl.words(COUNT), []

    @CFUNCTYPE(None, c_void_p, c_int, c_void_p)
    def multiply(_event, _status, gate):
        outputs.append(list(host))
        host[:] = [n * int(factor) for n in host]
        open_gate(gate)

    first = close_queue() if start == "held" else None
    for _ in range(3):
        add(memory)
        read, gate = cl.read_into(memory, host, blocking=False), new_gate()
        cl.call("SetEventCallback", read, 0, multiply, gate)
        cl.write(memory, host, blocking=False, after=[gate])
    if first:
        open_gate(first)
    cl.finish()
    return [*outputs, cl.read(memory, COUNT)]


def filled_by_native_kernel():
    memory, host, enqueued = counting_buffer(), cl.words(COUNT), threading.Event()

    @CFUNCTYPE(None, c_void_p)
    def fill(_block):
        enqueued.wait()
        host[0] = 5

    run_native(fill)
    cl.write(memory, host, blocking=False)
    enqueued.set()
    return [cl.read(memory, 1)]


def overtaking(how):
    """On an out-of-order queue, work goes on past a command that waits for a user event."""
    cl.queue = cl.new_queue(cl.OUT_OF_ORDER)
    memory, gate, host = counting_buffer(), new_gate(), cl.words(COUNT)
    add(counting_buffer(), after=[gate])
    if how == "migration":
        ready = cl.enqueue("MigrateMemObjects", 1, byref(memory), 0)
    else:
        view, event = map_later(memory, cl.MAP_WRITE)
        cl.wait(event)
        ready = cl.enqueue("UnmapMemObject", memory, view)
    cl.wait(add(memory, after=[ready]))
    cl.wait(cl.read_into(memory, host, blocking=False))
    open_gate(gate)
    cl.finish()
    return [list(host)]


def hidden_pointer(kind):
    """A kernel gets a pointer as a number."""
    text = "kernel void k(global uint *v, ulong p) { *v = *(global uint *)p; }"
    function, host, address = cl.kernel(cl.build(text), "k"), cl.words([41]), c_void_p()
    if kind == "device":
        cl.need_extension("cl_ext_buffer_device_address")
        properties = cl.sizes(0x5000, 1, 0)
        memory = cl.create("CreateBufferWithProperties", cl.context, properties, 1, 4, None)
        cl.write(memory, host)
        cl.call("GetMemObjectInfo", memory, 0x5001, 8, byref(address), None)
        cl.call("SetKernelExecInfo", function, 0x5002, 8, byref(address))
    else:
        cl.need(cl.device_number(0x1053) & 4)
        address = c_void_p(ctypes.addressof(host))
        cl.call("SetKernelExecInfo", function, 0x11B7, 4, cl.uint(1))
    cl.launch(function, 1, out := cl.buffer(4), struct.pack("Q", address.value))
    return [cl.read(out, 1)]


cl.main(globals())
