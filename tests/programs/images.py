"""Images of each type and format. Each program returns what its reads gave, without padding."""

import ctypes
import random
import struct
from ctypes import byref, c_size_t, c_uint

import cl

D2, D3, ARRAY2, D1, ARRAY1, BUFFER1 = range(0x10F1, 0x10F7)
EXTENTS = {D1: (8, 1, 1), ARRAY1: (8, 3, 1), D2: (8, 3, 1), ARRAY2: (8, 3, 2), D3: (8, 3, 2)}
RGBA8, ZERO = (0x10B5, 0x10DA), cl.sizes(0, 0, 0)
noise = random.Random(1)


def image(kind, form, extent, flags=0, host=None, pitches=(0, 0), parent=0):
    layers = {ARRAY1: extent[1], ARRAY2: extent[2]}.get(kind, 0)
    shape = struct.pack("I6QIIQ", kind, *extent, layers, *pitches, 0, 0, parent)
    return cl.create("CreateImage", cl.context, flags, cl.words(form), shape, host)


def read_tight(memory, extent, pixel):
    host = cl.words(extent[0] * extent[1] * extent[2] * pixel // 4)
    cl.enqueue("ReadImage", memory, 1, ZERO, cl.sizes(*extent), 0, 0, host)
    return list(host)


def random_words(count):
    return cl.words(noise.getrandbits(32) for _ in range(count))


def formats():
    """Writes each format that the device has from padded rows, and reads a copy."""
    count, found, seen = c_uint(), cl.words(1024), []
    cl.call("GetSupportedImageFormats", cl.context, 1, D2, 512, found, byref(count))
    for form in sorted({tuple(found[2 * i : 2 * i + 2]) for i in range(count.value)}):
        one, other, pixel = image(D2, form, (8, 3, 1)), image(D2, form, (8, 3, 1)), c_size_t()
        cl.call("GetImageInfo", one, 0x1111, 8, byref(pixel), None)
        cl.enqueue(
            "WriteImage", one, 1, ZERO, cl.sizes(8, 3, 1), 10 * pixel.value, 0, random_words(128)
        )
        cl.enqueue("CopyImage", one, other, ZERO, ZERO, cl.sizes(8, 3, 1))
        seen.append(read_tight(other, (8, 3, 1), pixel.value))
    return seen


def types():
    seen = []
    for kind, extent in EXTENTS.items():
        pitches = {D1: (0, 0), D2: (48, 0), ARRAY1: (48, 48)}.get(kind, (48, 240))
        memory = image(kind, RGBA8, extent, cl.COPY_HOST_PTR, random_words(128), pitches)
        corner, part = cl.sizes(2, 0, 0), cl.sizes(3, *extent[1:])
        cl.enqueue("FillImage", memory, cl.words([1, 2, 3, 4]), corner, cl.sizes(1, 1, 1))
        stage = cl.buffer(256)
        cl.enqueue("CopyImageToBuffer", memory, stage, corner, part, 16)
        cl.enqueue("CopyBufferToImage", stage, memory, 16, cl.sizes(5, 0, 0), part)
        row, layer = c_size_t(), c_size_t()
        last = cl.sizes(0, extent[1] - 1, extent[2] - 1)
        address = cl.create("EnqueueMapImage", cl.queue, memory, 1, cl.MAP_INVALIDATE, last,
                            cl.sizes(1, 1, 1), byref(row), byref(layer), 0, None, None)  # fmt: skip
        ctypes.memmove(address, b"abcd", 4)
        cl.enqueue("UnmapMemObject", memory, address)
        seen.append(read_tight(memory, extent, 4))
    return seen


def other_creations():
    """The other calls that make an image or a buffer, from padded rows and from nothing."""
    form, seen = cl.words(RGBA8), []
    shape = struct.pack("I6QIIQ", D2, 8, 3, 1, 0, 0, 0, 0, 0, 0)
    for flags, host, row, layer in (cl.COPY_HOST_PTR, random_words(128), 48, 240), (0, None, 0, 0):
        made = [
            (cl.create("CreateImage2D", cl.context, flags, form, 8, 3, row, host), D2),
            (cl.create("CreateImage3D", cl.context, flags, form, 8, 3, 2, row, layer, host), D3),
            (
                cl.create("CreateImageWithProperties", cl.context, None, flags, form, shape, host),
                D2,
            ),
        ]
        memory = cl.create("CreateBufferWithProperties", cl.context, None, flags, 64, host)
        for picture, kind in made:
            if not host:
                cl.enqueue("FillImage", picture, cl.words(4), ZERO, cl.sizes(*EXTENTS[kind]))
            seen.append(read_tight(picture, EXTENTS[kind], 4))
        cl.write(memory, cl.words([7] * (1 if host else 16)))
        seen.append(cl.read(memory, 16))
    return seen


def brighten(kind, place, extent, pitch, by):
    """A kernel writes an image that is a view of a buffer, which another kernel then changes."""
    text = f"""kernel void paint(write_only {kind} it, uint by) {{
        int x = get_global_id(0), y = get_global_id(1);
        write_imageui(it, {place}, (uint4)(x, y, by, 1)); }}
    kernel void bump(global uint *v) {{ v[get_global_id(0)] += 1; }}"""
    program, buffer = cl.build(text), cl.buffer(cl.words(range(1024)))
    view = image(D2 if pitch else BUFFER1, RGBA8, extent, pitches=(pitch, 0), parent=buffer.value)
    cl.launch(cl.kernel(program, "paint"), extent[:2], view, cl.uint(by))
    cl.launch(cl.kernel(program, "bump"), 1024, buffer)
    return [read_tight(view, extent, 4), cl.read(buffer, 1024)]


def on_a_buffer(by=3):
    cl.need(not cl.device_info(0x102D).startswith(b"3.1"))  # PoCL 3.1 crashes in the kernel
    return brighten("image1d_buffer_t", "x", (100, 1, 1), 0, by)


def transfers_on_a_buffer():
    buffer = cl.buffer(cl.words(range(100)))
    view = image(BUFFER1, RGBA8, (100, 1, 1), parent=buffer.value)
    cl.enqueue("WriteImage", view, 1, cl.sizes(7, 0, 0), cl.sizes(2, 1, 1), 0, 0, random_words(2))
    cl.write(buffer, cl.words([5000]), 80)
    return [read_tight(view, (100, 1, 1), 4), cl.read(buffer, 100)]


def on_a_buffer_with_a_pitch(by=3):
    cl.need_extension("cl_khr_image2d_from_buffer")
    return brighten("image2d_t", "(int2)(x, y)", (50, 4, 1), 1024, by)


if __name__ == "__main__":
    cl.main(globals())
