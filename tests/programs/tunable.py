"""Programs for tuning, for the check that a trace replays, and for buffers of another size."""

import ctypes
import struct

import cl

COUNT = 64
ALLOC_HOST_PTR = 16
TUNED = """
#define EACH for (int i = get_global_id(0) * WPT; i < (get_global_id(0) + 1) * WPT; i++)
kernel void reference(global const float *in, global float *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)] * ERROR;
}
kernel void tuned(global const float *in, global float *out) { EACH BODY; }
"""


def floats(values):
    values = list(values)
    return (ctypes.c_float * len(values))(*values)


def read_floats(memory):
    host = floats([0] * COUNT)
    cl.read_into(memory, host)
    return list(host)


def tuned(how):
    """With a WPT of 3, and a third of the range, the last element is not written."""
    body = {
        "accumulates": "out[i] += 2 * in[i]",
        "in place": "out[i] = out[i] * out[i] + in[i]",
    }.get(how, "out[i] = 2 * in[i]")
    error = "1.000001f" if how == "near reference" else "1"
    program = cl.build(TUNED.replace("BODY", body).replace("ERROR", error), "-DWPT=1")
    values = [i + 1 if "reference" in how else i % 3 for i in range(COUNT)]
    given, out = cl.buffer(floats(values)), cl.buffer(floats([0] * COUNT))
    if "reference" in how:
        cl.launch(cl.kernel(program, "reference"), COUNT, given, out)
        read_floats(out)
    cl.launch(cl.kernel(program, "tuned"), COUNT, given, out)
    return read_floats(out)


def tuned_image():
    """The kernel draws `rows` of an image whose last row is black."""
    cl.need(cl.device_number(0x1016))
    text = """kernel void draw(write_only image2d_t out, int rows) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        if (at.y < rows) write_imageui(out, at, (uint4)(3 - at.y));
    }"""
    pixels = cl.words(4 * 16)
    rgba32 = cl.words([0x10B5, 0x10DC])
    image = cl.create("CreateImage2D", cl.context, cl.COPY_HOST_PTR, rgba32, 4, 4, 0, pixels)
    cl.launch(cl.kernel(cl.build(text), "draw"), (4, 4), image, cl.uint(4))
    cl.enqueue("ReadImage", image, 1, cl.sizes(0, 0, 0), cl.sizes(4, 4, 1), 0, 0, pixels)
    return list(pixels)


def fragile():
    """The kernel crashes if `far`, which it could write but only reads, holds anything but 0."""
    text = "kernel void k(global uint *v, global ulong *far, uint n) { v[far[0] << 44] = n / 2; }"
    out = cl.buffer(cl.words(1))
    cl.launch(cl.kernel(cl.build(text), "k"), 1, out, cl.buffer(cl.words(2)), cl.uint(4))
    return cl.read(out, 1)


def fragile_and_aside():
    """The second kernel has nothing to do with the first."""
    found, other = fragile(), cl.buffer(cl.words(1))
    cl.launch(
        cl.kernel(cl.build("kernel void aside(global uint *v) { *v = 1; }"), "aside"), 1, other
    )
    return found + cl.read(other, 1)


def unseen_store(value):
    """After an unmap, the host stores through the map's pointer. That works on a CPU, and no call
    shows it. The first output does not depend on it."""
    text = "kernel void k(global float *out, global const float *in, float b) { *out = *in * b; }"
    function = cl.kernel(cl.build(text), "k")
    inputs = [cl.buffer(floats([1])), cl.buffer(4, ALLOC_HOST_PTR)]
    outs = [cl.buffer(floats([0])) for _ in inputs]
    view = cl.mapped(inputs[1], cl.MAP_INVALIDATE, 1)
    ctypes.memmove(view, floats([1]), 4)
    cl.wait(cl.enqueue("UnmapMemObject", inputs[1], view))
    ctypes.memmove(view, floats([float(value)]), 4)
    for out, given in zip(outs, inputs, strict=True):
        cl.launch(function, 1, out, given, struct.pack("f", 1))
    return [cl.read(out, 1) for out in outs]


def in_place():
    """Two launches work on `v`, and between them another kernel does."""
    program = cl.build("""
        kernel void k(global uint *v, global const uint *in, uint n, uint add) {
            if (get_global_id(0) < n) v[get_global_id(0)] += add + in[get_global_id(0)];
        }
        kernel void twice(global uint *v) { v[get_global_id(0)] *= 2; }""")
    v, given = cl.buffer(cl.words(range(8))), cl.buffer(cl.words([10] * 8))
    cl.launch(cl.kernel(program, "k"), 8, v, given, cl.uint(8), cl.uint(1))
    cl.launch(cl.kernel(program, "twice"), 8, v)
    cl.launch(cl.kernel(program, "k"), 8, v, given, cl.uint(8), cl.uint(5))
    return cl.read(v, 8)


def two_arguments():
    text = "kernel void k(global ulong *o, int a, ulong seed) { o[0] = a; o[1] = seed; }"
    out = cl.buffer(cl.words(4))
    seed = struct.pack("Q", 0x9E3779B97F4A7C15)
    cl.launch(cl.kernel(cl.build(text), "k"), 1, out, cl.uint(1), seed)
    return cl.read(out, 4)


def unrecorded():
    cl.need_extension("cl_pocl_content_size")
    cl.status("SetContentSizeBufferPoCL", None, None)
    return two_arguments()


cl.main(globals())
