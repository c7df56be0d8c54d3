"""SVM, USM and host arrays. Each program returns what it has seen, as its trace's outputs."""

import ctypes
import struct
import threading
from ctypes import byref, c_size_t, c_void_p

import cl

N = 64
FINE, ATOMICS = 1 << 10, 1 << 11
SOURCE = """
kernel void scale(global uint *v, uint by) { size_t i = get_global_id(0); v[i] = v[i] * by + i; }
kernel void add(global const uint *from, global uint *to) {
    to[get_global_id(0)] += from[get_global_id(0)]; }
typedef struct { ulong next; uint value, sum; } node;
kernel void walk(global node *head, uint by) {
    uint sum = 0;
    for (global node *at = head; at; at = (global node *)at->next) at->sum = sum += at->value * by;
}
typedef struct { ulong data; } box;
kernel void unbox(box it) { ((global uint *)it.data)[get_global_id(0)] += 5; }
kernel void unhide(global ulong *hidden) { *(global uint *)~*hidden = 9; }
"""
cl.need(cl.device_number(0x1053))
program = cl.build(SOURCE)
scale, add, walk = (cl.kernel(program, name) for name in ("scale", "add", "walk"))


def at(address, count):
    return (ctypes.c_uint32 * count).from_address(address)


def part(array, first, count):
    return at(ctypes.addressof(array) + 4 * first, count)


def page_aligned(count):
    room = cl.words(count + 1024)
    return (ctypes.c_uint32 * count).from_buffer(room, -ctypes.addressof(room) % 4096)


def allocate(count, flags=0):
    cl.need(not flags or cl.device_number(0x1053) & 2)
    return at(cl.invoke("SVMAlloc", c_void_p, (cl.context, 1 | flags, 4 * count, 0)), count)


def copy(target, source, blocking=True):
    return cl.enqueue("SVMMemcpy", blocking, target, source, ctypes.sizeof(source))


def fetch(source):
    host = cl.words(len(source))
    copy(host, source)
    return list(host)


def coarse(by=3):
    one, other = allocate(4 * N), allocate(N)
    cl.enqueue("SVMMap", 1, cl.MAP_WRITE, one, 16 * N)
    one[:] = range(4 * N)
    cl.enqueue("SVMUnmap", one)
    cl.enqueue("SVMMemFill", other, cl.uint(7), 4, 4 * N)
    cl.launch(scale, N, part(one, 3, N), cl.uint(by))
    cl.launch(add, N, part(one, 5, N), other)
    copy(part(one, 2 * N, N), other, blocking=False)
    copy(part(one, 1, 2), cl.words([500, 600]))
    cl.enqueue("SVMMigrateMem", 1, cl.handles(ctypes.addressof(one)), None, 0)
    cl.enqueue("SVMMap", 1, cl.MAP_READ, part(other, 8, 8), 32)
    seen = [list(part(other, 8, 8))]
    cl.enqueue("SVMUnmap", part(other, 8, 8))
    cl.enqueue("SVMFree", 1, cl.handles(ctypes.addressof(other)), None, None)
    return [*seen, fetch(one)]


def reused_addresses():
    seen = []
    for turn in range(6):
        memory = allocate(N)
        copy(memory, cl.words(range(turn, turn + N)))
        cl.launch(scale, N, memory, cl.uint(3))
        seen.append(fetch(memory))
        cl.invoke("SVMFree", None, (cl.context, memory))
    return seen


def buffer_on_svm():
    memory = allocate(2 * N)
    copy(memory, cl.words(range(2 * N)))
    buffer = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 4 * N, memory)
    cl.launch(scale, N, buffer, cl.uint(3))
    cl.launch(scale, N, memory, cl.uint(5))
    return [cl.read(buffer, N), fetch(memory)]


def linked_list(by=1):
    """Its nodes are in two allocations. Returns only their sums, which hold no address."""
    pools = [allocate(16), allocate(16)]
    nodes = [ctypes.addressof(pools[i % 2]) + 16 * (i // 2) for i in range(8)]
    for i, (node, following) in enumerate(zip(nodes, [*nodes[1:], 0], strict=True)):
        copy(at(node, 4), cl.words(struct.unpack("4I", struct.pack("QII", following, i + 1, 0))))
    cl.call("SetKernelExecInfo", walk, 0x11B6, 8, cl.handles(ctypes.addressof(pools[1])))
    cl.launch(walk, 1, pools[0], cl.uint(by))
    fetch(pools[0])
    unbox = cl.kernel(program, "unbox")
    cl.call("SetKernelExecInfo", unbox, 0x11B6, 8, cl.handles(ctypes.addressof(pools[1])))
    cl.launch(unbox, 1, struct.pack("Q", nodes[-1] + 12))
    return fetch(at(nodes[-1] + 12, 1))


def hidden_pointer():
    memory = allocate(4)
    hidden = struct.pack("QQ", ~(ctypes.addressof(memory) + 8) % 2**64, 0)
    copy(memory, cl.words(struct.unpack("4I", hidden)))
    cl.launch(cl.kernel(program, "unhide"), 1, memory)
    return fetch(part(memory, 2, 1))


def use_directly(memory, by=3):
    """The host fills one half while a kernel may still work on the other."""
    memory[:] = range(2 * N)
    cl.launch(scale, N, memory, cl.uint(by))
    memory[N:] = range(1000, 1000 + N)
    cl.launch(scale, N, part(memory, N, N), cl.uint(by))
    cl.finish()
    seen = [list(memory)]
    memory[7] = 12345
    cl.wait(cl.launch(add, N, memory, part(memory, N, N)))
    return [*seen, list(memory)]


def fine(by=3):
    return use_directly(allocate(2 * N, FINE), by)


def fine_behind_a_user_event():
    memory, gate = allocate(N, FINE), cl.create("CreateUserEvent", cl.context)
    cl.launch(scale, N, memory, cl.uint(3), after=[gate])
    cl.launch(scale, N, memory, cl.uint(5))
    memory[:] = range(40, 40 + N)
    cl.call("SetUserEventStatus", gate, 0)
    cl.finish()
    return [list(memory)]


def fine_as_staging():
    stage, buffer = allocate(N, FINE), cl.buffer(4 * N)
    stage[:] = range(N)
    cl.write(buffer, stage, blocking=False)
    cl.launch(scale, N, buffer, cl.uint(3))
    cl.read_into(buffer, stage, blocking=False)
    cl.launch(scale, N, stage, cl.uint(5))
    cl.finish()
    return [list(stage)]


def fine_as_a_rectangles_target():
    stage, buffer, zero = allocate(N, FINE), cl.buffer(cl.words(range(N))), cl.sizes(0, 0, 0)
    cl.launch(scale, N, buffer, cl.uint(3))
    cl.enqueue("ReadBufferRect", buffer, 0, zero, zero, cl.sizes(16, N // 4, 1), 0, 0, 0, 0, stage)
    cl.launch(scale, N, stage, cl.uint(5))
    cl.finish()
    return list(stage)


def callback_chain(flags=0):
    """Each launch is enqueued by the callback of the one before, on a thread of the driver."""

    @ctypes.CFUNCTYPE(None, c_void_p, ctypes.c_int, c_void_p)
    def go_on(*_):
        if turns:
            event = cl.launch(scale, N, memory, cl.uint(turns.pop()))
            cl.call("SetEventCallback", event, 0, go_on, None)
            cl.call("Flush", cl.queue)
        else:
            done.set()

    memory, turns, done = allocate(N, int(flags)), [3, 5, 7, 9, 11, 13], threading.Event()
    copy(memory, cl.words(range(N)))
    go_on(None, 0, None)
    done.wait()
    cl.finish()
    return list(memory) if int(flags) else fetch(memory)


def handshake():
    """The kernel spins until the host answers."""
    cl.need(cl.device_number(0x1053) & 8)
    text = "kernel void k(volatile global uint *v) { while (!v[0]); v[1] = 2; }"
    memory = allocate(2, FINE | ATOMICS)
    memory[:] = [0, 0]
    cl.launch(cl.kernel(cl.build(text), "k"), 1, memory)
    cl.call("Flush", cl.queue)
    memory[0] = 1
    cl.finish()
    return list(memory)


def fine_in_threads():
    def work(memory):
        queue, function = cl.new_queue(), cl.kernel(program, "scale")
        for turn in range(50):
            memory[turn] += turn
            cl.wait(cl.launch(function, N, memory, cl.uint(3), on=queue))

    arrays = [allocate(N, FINE) for _ in range(3)]
    for array in arrays:
        array[:] = range(N)
    threads = [threading.Thread(target=work, args=[array]) for array in arrays]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    return [list(array) for array in arrays]


def system_memory():
    cl.need(cl.device_number(0x1053) & 4)
    host = cl.words(range(N))
    cl.wait(cl.launch(scale, N, host, cl.uint(3)))
    return list(host)


def usm():
    def pass_pointers(function, *arrays):
        for index, array in enumerate(arrays):
            cl.call("SetKernelArgMemPointerINTEL", function, index, array)
        return cl.launch(function, N)

    cl.need_extension("cl_intel_unified_shared_memory")
    host = at(cl.create("HostMemAllocINTEL", cl.context, None, 4 * N, 0).value, N)
    on_device, shared = (
        at(cl.create(name, cl.context, cl.device, None, 8 * N, 0).value, 2 * N)
        for name in ("DeviceMemAllocINTEL", "SharedMemAllocINTEL")
    )
    host[:], shared[:] = range(N), range(2 * N)
    cl.enqueue("MemFillINTEL", on_device, cl.uint(9), 4, 8 * N)
    if b"PoCL" not in cl.device_info(0x102F):  # which lacks it
        cl.enqueue("MemsetINTEL", on_device, 1, 8)
    cl.enqueue("MigrateMemINTEL", shared, 8 * N, 1)
    cl.enqueue("MemcpyINTEL", 0, part(on_device, N, N), host, 4 * N)
    cl.wait(pass_pointers(add, part(on_device, N // 2, N), part(shared, 1, N)))
    seen, back = [list(shared)], cl.words(2 * N)
    cl.enqueue("MemcpyINTEL", 1, back, on_device, 8 * N)
    for memory in (host, on_device, shared):
        cl.call("MemBlockingFreeINTEL", cl.context, memory)
    return [*seen, list(back)]


def host_array():
    """Changes its array without a map: before the first use, and on a CPU between two."""
    host = page_aligned(N)
    buffer = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 4 * N, host)
    host[:] = range(N)
    seen = []
    for turn in range(3):
        cl.launch(scale, N, buffer, cl.uint(3))
        seen.append(cl.read(buffer, N))
        host[turn] = 1000
    return seen


def host_access_flags():
    hidden, write_only = cl.buffer(cl.words(range(N)), 1 << 9), cl.buffer(4 * N, 1 << 7)
    read_only = cl.buffer(cl.words(N), 1 << 8)
    cl.write(write_only, cl.words(range(5, 5 + N)))
    assert cl.status(
        "EnqueueReadBuffer", cl.queue, hidden, 1, 0, 4, byref(c_size_t()), 0, None, None
    )
    cl.enqueue("MigrateMemObjects", 2, cl.handles(hidden, write_only), 0)
    cl.launch(add, N, write_only, hidden)
    cl.launch(add, N, hidden, read_only)
    return [cl.read(read_only, N)]


if __name__ == "__main__":
    cl.main(globals())
