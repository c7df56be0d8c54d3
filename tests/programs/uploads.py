"""Programs that upload in each way, and that work on pictures."""

import ctypes
import struct
from pathlib import Path

import cl
import images

SOURCE = """
kernel void scale(global uint *out, global const uint *in, uint by)
{
    out[get_global_id(0)] = in[get_global_id(0)] * by + 1;
}
kernel void flip(global uchar *out, global const uchar *in)
{
    out[get_global_id(0)] = ~in[get_global_id(0)];
}
kernel void look_up(global uchar *out, global const uchar *in)
{
    out[get_global_id(0)] = in[in[get_global_id(0)]];
}
kernel void halve(global float *cells, float by)
{
    cells[get_global_id(0)] *= by;
}
kernel void shift(write_only image2d_t out, read_only image2d_t in, float by)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at) * (float4)(1, by, 0, 1));
}
"""
COUNT = 16
program = cl.build(SOURCE)


def scaled(*inputs):
    """It reads only at the end, so that the host has no patched value before."""
    scale, outputs = cl.kernel(program, "scale"), [cl.buffer(4 * COUNT) for _ in inputs]
    for output, memory in zip(outputs, inputs, strict=True):
        cl.launch(scale, COUNT, output, memory, cl.uint(3))
    return [cl.read(output, COUNT) for output in outputs]


def numbers(first):
    return cl.words(range(first, first + COUNT))


def filled_by_map(flags, first):
    memory = cl.buffer(4 * COUNT)
    view = cl.mapped(memory, flags, COUNT)
    view[:] = numbers(first)
    cl.enqueue("UnmapMemObject", memory, view)
    return memory


def ways():
    """Output N comes from input N, which has the numbers from 100 N on."""
    written, rectangle = cl.buffer(4 * COUNT), cl.buffer(4 * COUNT)
    cl.write(written, numbers(0))
    copied = cl.buffer(numbers(100))
    array = numbers(200)
    used = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 4 * COUNT, array)
    padded = cl.words(
        [9] * 7 + [n for y in range(4) for n in (*range(300, 316)[4 * y :][:4], 9, 9)]
    )
    cl.enqueue("WriteBufferRect", rectangle, 1, images.ZERO, cl.sizes(4, 1, 0), cl.sizes(16, 4, 1),
               0, 0, 24, 0, padded)  # fmt: skip
    maps = filled_by_map(cl.MAP_WRITE, 400), filled_by_map(cl.MAP_INVALIDATE, 500)
    return scaled(written, copied, used, rectangle, *maps)


def shared():
    cl.need(cl.device_number(0x1053))
    memory = cl.invoke("SVMAlloc", ctypes.c_void_p, (cl.context, 1, 4 * COUNT, 0))
    array = (ctypes.c_uint32 * COUNT).from_address(memory)
    cl.enqueue("SVMMemcpy", 1, array, numbers(0), 4 * COUNT)
    return scaled(array)


def changed_map():
    """Input 1 is a map of a kernel's result, in which the host changes one number."""
    memory = cl.buffer(4 * COUNT)
    cl.launch(cl.kernel(program, "scale"), COUNT, memory, cl.buffer(numbers(0)), cl.uint(3))
    view = cl.mapped(memory, cl.MAP_WRITE, COUNT)
    view[5] = 7
    cl.enqueue("UnmapMemObject", memory, view)
    return scaled(memory, cl.buffer(numbers(100)))


def derived():
    """Input 1 is computed from output 0."""
    (first,) = scaled(cl.buffer(numbers(0)))
    return [first, *scaled(cl.buffer(cl.words(2 * number for number in first)))]


def flipped(path, name="flip"):
    """It uploads the file's bytes, as a library does with a decoded picture."""
    data = Path(path).read_bytes()
    memory, output = cl.buffer(len(data)), cl.buffer(len(data))
    host = (ctypes.c_ubyte * len(data)).from_buffer_copy(data)
    cl.write(memory, host)
    cl.launch(cl.kernel(program, name), len(data), output, memory)
    cl.read_into(output, host)
    return list(host)


def in_place():
    """It halves 24 floats, and reads them all and then 3 rows of 2."""
    memory = cl.buffer(struct.pack("24f", *range(24)))
    cl.launch(cl.kernel(program, "halve"), 24, memory, struct.pack("f", 0.5))
    whole, part = (ctypes.c_float * 24)(), (ctypes.c_float * 6)()
    cl.read_into(memory, whole)
    cl.enqueue("ReadBufferRect", memory, 1, images.ZERO, images.ZERO, cl.sizes(8, 3, 1), 24, 0,
               0, 0, part)  # fmt: skip
    return [list(whole), list(part)]


def image():
    """It drops the blue of a CL_BGRA image of 8x3 pixels, which it uploads from padded rows."""
    form, extent = (0x10B6, 0x10D2), (8, 3, 1)
    one, other = (images.image(images.D2, form, extent) for _ in range(2))
    cl.enqueue("WriteImage", one, 1, images.ZERO, cl.sizes(*extent), 48, 0, images.random_words(36))
    cl.launch(cl.kernel(program, "shift"), extent[:2], other, one, struct.pack("f", 1))
    return images.read_tight(other, extent, 4)


cl.main(globals())
