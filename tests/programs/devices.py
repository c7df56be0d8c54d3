"""Several devices and contexts, and what only some devices have."""

import ctypes
import struct
from ctypes import CFUNCTYPE, byref, c_uint, c_void_p

import cl
import images

N = 16
SOURCE = "kernel void scale(global uint *v, uint by) { v[get_global_id(0)] *= by + EXTRA; }"


def use(*devices):
    """Makes these the devices of the helpers' context, and returns a queue for each."""
    cl.context = cl.create("CreateContext", None, len(devices), cl.handles(*devices), None, None)
    queues = [cl.create("CreateCommandQueue", cl.context, each, 0) for each in devices]
    cl.queue = queues[0]
    return queues


def pass_between(queues, program):
    scale, memory, done = cl.kernel(program, "scale"), cl.buffer(cl.words(range(N))), []
    for queue in queues:
        done = [cl.enqueue("MigrateMemObjects", 1, byref(memory), 0, on=queue, after=done)]
        done = [cl.launch(scale, N, memory, cl.uint(3), on=queue, after=done)]
        cl.call("Flush", queue)
    return cl.read(memory, N, after=done)


def split_device():
    halves = cl.handles(0, 0)
    cl.need(
        cl.status("CreateSubDevices", cl.device, cl.sizes(0x1087, 1, 1, 0, 0), 2, halves, None) == 0
    )
    return [c_void_p(half) for half in halves]


def sub_devices():
    return [pass_between(use(*split_device()), cl.build(SOURCE, "-DEXTRA=0"))]


def contexts():
    return [pass_between(use(cl.device), cl.build(SOURCE, f"-DEXTRA={n}")) for n in range(2)]


def two_devices():
    both, count = cl.handles(0, 0), c_uint()
    cl.call("GetDeviceIDs", cl.platform, 0xFFFFFFFF, 2, both, byref(count))
    cl.need(count.value >= 2)
    return [pass_between(use(*map(c_void_p, both)), cl.build(SOURCE, "-DEXTRA=0"))]


def a_build_for_each_device():
    halves = split_device()
    queues, program = use(*halves), cl.source(SOURCE)
    for device, options in zip(halves, (b"-DEXTRA=0", b"-DEXTRA=10"), strict=True):
        cl.call("BuildProgram", program, 1, cl.handles(device), options, None, None)
    seen = pass_between(queues, program)
    cl.need(seen[1] == 3 * 13)  # PoCL keeps one build for all parts of a device
    return [seen]


def pipes():
    cl.need(cl.device_number(0x1057))
    text = """kernel void put(write_only pipe uint p) { uint v = 41; write_pipe(p, &v); }
    kernel void take(read_only pipe uint p, global uint *v, uint by) {
        uint got = 0; read_pipe(p, &got); v[get_global_id(0)] = got + by; }"""
    program, memory = cl.build(text, "-cl-std=CL2.0"), cl.buffer(4 * N)
    pipe = cl.create("CreatePipe", cl.context, 0, 4, N, None)
    cl.launch(cl.kernel(program, "put"), N, pipe)
    cl.launch(cl.kernel(program, "take"), N, pipe, memory, cl.uint(1))
    return [cl.read(memory, N)]


def device_queue():
    cl.need(cl.device_number(0x1050))
    text = """kernel void k(global uint *v, queue_t queue) {
        enqueue_kernel(get_default_queue(), 1, ndrange_1D(2), ^{ v[get_global_id(0)] = 5; });
        enqueue_kernel(queue, 1, ndrange_1D(2), ^{ v[2 + get_global_id(0)] = 6; }); }"""
    queue = cl.create(
        "CreateCommandQueueWithProperties", cl.context, cl.device, cl.sizes(0x1093, 13, 0)
    )
    cl.call("SetDefaultDeviceCommandQueue", cl.context, cl.device, queue)
    memory = cl.buffer(cl.words(4))
    cl.launch(cl.kernel(cl.build(text, "-cl-std=CL2.0"), "k"), 1, memory, queue)
    return [cl.read(memory, 4)]


def native_kernel():
    @CFUNCTYPE(None, ctypes.POINTER(c_void_p))
    def reverse(block):
        array = (c_uint * N).from_address(block[0])
        array[:] = list(array)[::-1]

    cl.need(cl.device_number(0x1029) & 2)
    scale, memory = cl.kernel(cl.build(SOURCE, "-DEXTRA=0"), "scale"), cl.buffer(cl.words(range(N)))
    block = cl.handles(memory)
    cl.launch(scale, N, memory, cl.uint(3))
    cl.enqueue(
        "NativeKernel", reverse, block, 8, 1, byref(memory), cl.handles(ctypes.addressof(block))
    )
    cl.launch(scale, N, memory, cl.uint(5))
    return [cl.read(memory, N)]


class Commands:
    """A command buffer in which each command waits for the one before."""

    def __init__(self):
        cl.need_extension("cl_khr_command_buffer")
        listed = struct.iter_unpack("I64s", cl.device_info(0x1060)[: 68 * 200])
        packed = next(v for v, name in listed if name.startswith(b"cl_khr_command_buffer\0"))
        self.version = (packed >> 22, packed >> 12 & 1023, packed & 4095)
        self.handle = cl.create("CreateCommandBufferKHR", 1, byref(cl.queue), None)
        self.waits = (0, None)

    def add(self, name, *arguments):
        properties = [None] * (name == "NDRangeKernel" or self.version >= (0, 9, 5))
        point = byref(c_uint())
        cl.call(
            f"Command{name}KHR",
            self.handle,
            None,
            *properties,
            *arguments,
            *self.waits,
            point,
            None,
        )
        self.waits = (1, point)

    def run(self, after):
        done = c_void_p()
        cl.call("EnqueueCommandBufferKHR", 0, None, self.handle, 1, byref(after), byref(done))
        return done


def command_buffer(order=0):
    cl.queue = cl.new_queue(int(order))
    commands, program = Commands(), cl.build(SOURCE, "-DEXTRA=0")
    scale = cl.kernel(program, "scale")
    one, other = cl.buffer(cl.words(range(N))), cl.buffer(cl.words(N))
    for by in (3, 5):
        cl.set_arguments(scale, one, cl.uint(by))
        commands.add("NDRangeKernel", scale, 1, None, cl.sizes(N), None)
        if commands.version == (0, 9, 0):  # PoCL 3.1 takes the arguments only at each enqueue
            scale = cl.kernel(program, "scale")
    commands.add("FillBuffer", other, cl.uint(7), 4, 0, 4 * N)
    commands.add("BarrierWithWaitList")
    commands.add("CopyBuffer", one, other, 4, 8, 16)
    corner, region = cl.sizes(32, 0, 0), cl.sizes(4, 2, 1)
    commands.add("CopyBufferRect", one, other, images.ZERO, corner, region, 12, 24, 8, 16)
    cl.call("FinalizeCommandBufferKHR", commands.handle)
    cl.set_arguments(scale, other, cl.uint(1000))
    seen, done = [], cl.write(one, cl.words([100]))
    for _ in range(2):
        done = commands.run(after=done)
        seen.append(cl.read(other, N, after=[done]))
    cl.call("ReleaseCommandBufferKHR", commands.handle)
    return seen


def command_buffer_with_images():
    commands, memory = Commands(), cl.buffer(cl.words(N))
    one, other = (images.image(images.D2, images.RGBA8, (4, 4, 1)) for _ in range(2))
    zero, corner, whole, part = images.ZERO, cl.sizes(1, 2, 0), cl.sizes(4, 4, 1), cl.sizes(2, 2, 1)
    color = cl.words([1, 2, 3, 4])
    commands.add("CopyBufferToImage", memory, one, 0, zero, whole)
    commands.add("FillImage", other, color, zero, whole)
    commands.add("CopyImage", one, other, zero, corner, part)
    commands.add("CopyImageToBuffer", other, memory, zero, whole, 0)
    cl.call("FinalizeCommandBufferKHR", commands.handle)
    return [cl.read(memory, N, after=[commands.run(after=cl.write(memory, cl.words(range(N))))])]


def command_buffer_with_svm():
    commands = Commands()
    memory = cl.invoke("SVMAlloc", c_void_p, (cl.context, 1, 4 * N, 0))
    host, seven = cl.words(range(N)), cl.uint(7)
    commands.add("SVMMemFill", memory + 8, seven, 4, 8)
    commands.add("SVMMemcpy", memory + 32, memory, 16)
    cl.call("FinalizeCommandBufferKHR", commands.handle)
    done = commands.run(after=cl.enqueue("SVMMemcpy", 1, memory, host, 4 * N))
    cl.enqueue("SVMMemcpy", 1, host, memory, 4 * N, after=[done])
    return [list(host)]


def second_loader(path):
    return ctypes.CDLL(path).clGetPlatformIDs(0, None, byref(c_uint()))


def split_download():
    """Two unfinished reads fill the halves of what one write then uploads."""
    one, other, host = cl.buffer(cl.words(range(N))), cl.buffer(4 * N), cl.words(N)
    for half in (0, 1):
        cl.read_into(
            one, (c_uint * (N // 2)).from_buffer(host, 2 * N * half), 2 * N * (1 - half), False
        )
    cl.write(other, host, blocking=False)
    cl.finish()
    return [host[: N // 2], host[N // 2 :], cl.read(other, N)]


def unknown_extension(called):
    cl.need_extension("cl_pocl_content_size")
    cl.invoke(
        "GetExtensionFunctionAddressForPlatform",
        c_void_p,
        (cl.platform, b"clSetContentSizeBufferPoCL"),
    )
    return called == "yes" and cl.status("SetContentSizeBufferPoCL", None, None)


def opengl():
    """Under tests/support/opengl_layer.c, and so with no output that it could see."""
    shared = cl.create("CreateFromGLBuffer", cl.context, 1, 7)
    scale = cl.kernel(cl.build(SOURCE, "-DEXTRA=0"), "scale")
    cl.set_arguments(scale, shared, cl.uint(3))
    for _ in range(2):
        cl.enqueue("AcquireGLObjects", 1, byref(shared))
        cl.launch(scale, N)
        cl.enqueue("ReleaseGLObjects", 1, byref(shared))
    cl.finish()


if __name__ == "__main__":
    cl.main(globals())
