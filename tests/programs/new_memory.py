"""Programs that look at memory which nothing has written."""

import ctypes
import functools
import itertools
import resource
from ctypes import byref, c_int, c_size_t, c_uint32, c_void_p

import cl

ALLOC_HOST_PTR, HOST_WRITE_ONLY, HOST_READ_ONLY, HOST_NO_ACCESS = 16, 128, 256, 512
FLAGS = [0, 1, 2, 4, ALLOC_HOST_PTR, HOST_WRITE_ONLY, HOST_READ_ONLY, HOST_NO_ACCESS | 16]
SIZES = [100, 40000, 1 << 20]
FINE = 1 << 10
RGBA_UINT8 = cl.words([0x10B5, 0x10DA])
IMAGE_2D, IMAGE_3D, IMAGE_1D_ARRAY = 0x10F1, 0x10F2, 0x10F5
COUNT = """kernel void count(global const uchar *bytes, uint size, global uint *found) {
  uint sum = 0; for (uint i = 0; i < size; i++) sum += bytes[i] != 0; *found = sum; }"""


@functools.cache
def counter():
    """A function that tells how many bytes of some memory are not zero."""
    kernel, found = cl.kernel(cl.build(COUNT), "count"), cl.buffer(cl.words(1))

    def count(memory, size):
        cl.launch(kernel, 1, memory, cl.uint(size), found)
        return cl.read(found, 1)[0]

    return count


def image(kind, width, height, depth, row_pitch=0):
    shape = cl.sizes(kind, width, height, depth, height, row_pitch, 0, 0, 0)
    code = c_int()
    made = cl.invoke("CreateImage", c_void_p, (cl.context, 0, RGBA_UINT8, shape, None, byref(code)))
    return code.value or c_void_p(made)


def buffers():
    count = counter()
    return [count(cl.buffer(size, flags), size) for size in SIZES for flags in FLAGS]


def images():
    count, found = counter(), []
    for kind, *shape in (IMAGE_2D, 9, 7, 1), (IMAGE_3D, 50, 50, 50), (IMAGE_1D_ARRAY, 33, 5, 1):
        size = 4 * shape[0] * shape[1] * shape[2]
        copy, corner = cl.buffer(cl.words(size // 4)), cl.sizes(0, 0, 0)
        cl.enqueue("CopyImageToBuffer", image(kind, *shape), copy, corner, cl.sizes(*shape), 0)
        found.append(count(copy, size))
    return found


def allocations(*kinds):
    def allocate(kind, size):
        if kind in ("coarse", "fine"):
            flags = 1 | FINE * (kind == "fine")
            return cl.invoke("SVMAlloc", c_void_p, (cl.context, flags, size, 0))
        device = () if kind == "Host" else (cl.device,)
        return cl.create(kind + "MemAllocINTEL", cl.context, *device, None, size, 0).value

    cl.need(cl.device_number(0x1053) & 2)
    count, found = counter(), []
    for kind, size in itertools.product(kinds, SIZES):
        host, pointer = cl.words(size // 4), (c_uint32 * 1).from_address(allocate(kind, size))
        if kind in ("coarse", "fine"):
            found.append(count(pointer, size))
        else:
            cl.enqueue("MemcpyINTEL", 1, host, pointer, size)
            found.append(sum(map(bool, bytes(host))))
    return found


def invalidating_map():
    count, memory = counter(), cl.buffer(40000)
    view = cl.mapped(memory, cl.MAP_INVALIDATE, 10000)
    view[3] = 1
    cl.enqueue("UnmapMemObject", memory, view)
    return [count(memory, 40000) - 1]


def behind_a_user_event():
    """New memory is made while the queue is held back, and in a callback."""
    count, made = counter(), []
    gate = cl.create("CreateUserEvent", cl.context)
    marker = cl.enqueue("MarkerWithWaitList", after=[gate])
    callback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p)(
        lambda *_: made.extend(cl.buffer(size) for size in SIZES)
    )
    made.extend(cl.buffer(size) for size in SIZES)
    cl.call("SetEventCallback", marker, 0, callback, None)
    cl.call("SetUserEventStatus", gate, 0)
    cl.finish()
    while len(made) < 2 * len(SIZES):
        cl.finish()
    return [count(memory, size) for memory, size in zip(made, SIZES * 2, strict=True)]


def memory_objects():
    return buffers() + images() + invalidating_map() + behind_a_user_event()


def ask(name, memory, what):
    answer = c_size_t()
    return cl.status(name, memory, what, 8, byref(answer), None) or answer.value


def answers():
    """What queries tell about new memory, and the errors for some that cannot be."""

    def facts(memory):
        flags, size, pointer, shared = (
            ask("GetMemObjectInfo", memory, what) for what in (0x1101, 0x1102, 0x1103, 0x1109)
        )
        return [flags, size, bool(pointer), shared]

    def refusal(flags, size, host=None):
        code = c_int()
        cl.invoke("CreateBuffer", c_void_p, (cl.context, flags, size, host, byref(code)))
        return code.value

    made = [cl.buffer(size, flags) for size in SIZES for flags in FLAGS]
    made += [cl.sub_buffer(memory, 0, 64) for memory in made]
    pictures = [image(IMAGE_2D, 9, 7, 1), image(IMAGE_3D, 51, 50, 50)]
    return [
        [facts(memory) for memory in made + pictures],
        [ask("GetImageInfo", picture, what) for picture in pictures for what in (0x1112, 0x1113)],
        [refusal(0, 0), refusal(0, 1 << 60), refusal(3, 1 << 20), refusal(0, 64, cl.words(16))],
        [refusal(cl.COPY_HOST_PTR, 64), refusal(0, cl.device_number(0x1010) + 1)],
        isinstance(image(IMAGE_2D, 9, 7, 1, row_pitch=64), int),
    ]


def mostly_unused():
    """The MiB of RAM that 1 GiB of new memory takes."""
    count, size = counter(), 256 << 20
    count(cl.buffer(4), 4)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for flags in 0, ALLOC_HOST_PTR, HOST_NO_ACCESS:
        count(cl.buffer(size, flags), 4)
    cl.invoke("SVMAlloc", c_void_p, (cl.context, 1, size, 0))
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) >> 10


def large(size):
    return counter()(cl.buffer(int(size)), 4)


cl.main(globals())
