"""Pipelines that are hard to batch. `NAME P...` runs one at each P, and gives its last reads."""

import functools
import json
import struct
import sys
from ctypes import byref, c_size_t

import cl

WORDS = 256
STEP = """(global uint *y, global const uint *x, uint p) {
    size_t i = get_global_id(0); %s; y[i] = y[i] * 3 + x[i] * p + i; }"""
D2, D3, ARRAY2, D1, ARRAY1, BUFFER1 = range(0x10F1, 0x10F7)
RGBA, UNORM8, UINT32 = 0x10B5, 0x10D2, 0x10DC
ZERO = cl.sizes(0, 0, 0)
build = functools.cache(cl.build)


def numbers(count=WORDS, start=0):
    return cl.words((start + i) * 2654435761 % 2**32 for i in range(count))


def step(name, first="", options=None):
    return cl.kernel(build(f"kernel void {name}" + STEP % first, options), name)


def from_binary(program):
    size = c_size_t()
    cl.call("GetProgramInfo", program, 0x1165, 8, byref(size), None)
    code = cl.words(size.value // 4 + 1)
    address = cl.handles(cl.ctypes.addressof(code))
    cl.call("GetProgramInfo", program, 0x1166, 8, address, None)
    loaded = cl.create(
        "CreateProgramWithBinary", cl.context, 1, byref(cl.device), byref(size), address, None
    )
    cl.call("BuildProgram", loaded, 0, None, None, None, None)
    return loaded


def mixed(p):
    """Kernels that batch and kernels that loop take turns on buffers, a sub-buffer and an alias."""
    whole, other = cl.buffer(numbers(4 * WORDS)), cl.buffer(numbers(start=9))
    part = cl.sub_buffer(whole, 8 * WORDS, 4 * WORDS)
    quick, loud = step("quick"), step("loud", 'if (p > 99999) printf("!")')
    loose = step("loose", options="-cl-fast-relaxed-math")
    cl.launch(loud, WORDS, whole, other, cl.uint(p))
    cl.launch(quick, WORDS, other, whole, cl.uint(p))
    cl.launch(loose, WORDS, part, other, cl.uint(p))
    cl.launch(loud, WORDS, part, part, cl.uint(p))
    cl.enqueue("CopyBuffer", whole, other, 8 * WORDS + 8, 4, 400)
    cl.launch(quick, WORDS, whole, other, cl.uint(p))
    return cl.read(whole, 4 * WORDS)


def two_steps(p):
    one, source, last = (cl.buffer(numbers(start=start)) for start in (0, 9, 9))
    cl.launch(step("quick"), WORDS, one, source, cl.uint(p))
    cl.launch(step("loud", 'if (p > 99999) printf("!")'), WORDS, last, one, cl.uint(p))
    return cl.read(last, WORDS)


def binary(p):
    one, other = cl.buffer(numbers()), cl.buffer(numbers(start=9))
    closed = cl.kernel(from_binary(build("kernel void closed" + STEP % "")), "closed")
    cl.launch(step("quick"), WORDS, one, other, cl.uint(p))
    cl.launch(closed, WORDS, other, one, cl.uint(7))
    cl.launch(step("quick"), WORDS, one, other, cl.uint(p))
    return cl.read(one, WORDS)


def modern(text):
    """Each driver has its newer features under one of two options."""
    failed = cl.status("BuildProgram", cl.source(text), 0, None, b"-cl-std=CL2.0", None, None)
    return cl.build(text, "-cl-std=CL3.0" if failed else "-cl-std=CL2.0")


def variables(p):
    """The constant makes each program another one, as PoCL 3.1 keeps an equal one's variables."""
    text = f"""global uint seen = 5; kernel void count(global uint *y, uint p) {{
        seen = seen * 7 + y[0] + p; y[1] = seen; }} constant int unique_{p} = 0;"""
    count = cl.kernel(modern(text), "count")
    one, other = cl.buffer(numbers()), cl.buffer(numbers(start=9))
    for _ in range(2):
        cl.launch(step("quick"), WORDS, one, other, cl.uint(p))
        cl.launch(count, 1, one, cl.uint(p))
        cl.enqueue("CopyBuffer", one, other, 4, 0, 40)
    cl.launch(step("quick"), WORDS, one, other, cl.uint(p))
    return cl.read(one, WORDS)


def stray(p):
    """A kernel that loops stores past its buffer at 3, and reads past it at 5."""
    first = 'if (p > 99999) printf("!"); if (!i && p == 3) y[256] = 1; if (!i && p == 5) p = x[256]'
    one, other = cl.buffer(numbers()), cl.buffer(numbers(start=9))
    cl.launch(step("quick"), WORDS, other, one, cl.uint(p))
    cl.launch(step("wild", first), WORDS, one, other, cl.uint(p))
    return cl.read(one, WORDS)


def compiled(text, header=None):
    program = cl.source(text)
    headers = (0, None, None)
    if header:
        headers = (1, cl.handles(cl.source(header)), (cl.c_char_p * 1)(b"place.h"))
    cl.call("CompileProgram", program, 0, None, None, *headers, None, None)
    return program


def link(*programs, options=None):
    inputs = len(programs), cl.handles(*programs)
    return cl.create("LinkProgram", cl.context, 0, None, options, *inputs, None, None)


@functools.cache
def linked_program():
    header = """uint place(void);
        #define MAKE(name) kernel void name(global uint *y, uint p) { y[place()] ^= p * 77; }"""
    helper = """#include "place.h"
        uint place(void) { return get_global_id(2) * get_global_size(0) + get_global_id(0); }
        MAKE(made)"""
    main = """#include "place.h"
        kernel void add(global uint *y, uint p) { y[place()] += p * place() + get_group_id(2); }"""
    return link(compiled(main, header), compiled(helper, header))


def linked(p):
    """One unit asks for the work-item's place on behalf of another."""
    memory = cl.buffer(numbers())
    for name in ("add", "made", "add"):
        function = cl.kernel(linked_program(), name)
        cl.launch(function, [64, 1, 4], memory, cl.uint(p), local=[8, 1, 2])
    return cl.read(memory, WORDS)


def tiles(p):
    """The size of each tile follows from `p`."""
    text = """kernel void tiles(global uint *y, local uint *one, local uint *other, uint p) {
        uint l = get_local_id(0), n = 32 * (1 + p % 3), v = y[get_global_id(0)];
        for (uint i = l; i < n; i += 32) { one[i] = v + i; other[i] = v * p; }
        barrier(CLK_LOCAL_MEM_FENCE);
        y[get_global_id(0)] = one[n - 1 - l] + other[n - 1 - l]; }"""
    memory, size = cl.buffer(numbers()), 128 * (1 + p % 3)
    for _ in range(2):
        function = cl.kernel(build(text), "tiles")
        cl.launch(function, WORDS, memory, size, size, cl.uint(p), local=32)
    return cl.read(memory, WORDS)


def image(kind, extent, channels=UINT32, host=None, parent=None):
    cl.need(cl.device_number(0x1016) & 1)
    layers = {ARRAY1: extent[1], ARRAY2: extent[2]}.get(kind, 0)
    shape = struct.pack("I6QIIQ", kind, *extent, layers, 0, 0, 0, 0, parent.value if parent else 0)
    flags = cl.COPY_HOST_PTR if host else 0
    return cl.create("CreateImage", cl.context, flags, cl.words([RGBA, channels]), shape, host)


def read_image(memory, extent, words_of_pixel=4):
    host = cl.words(extent[0] * extent[1] * extent[2] * words_of_pixel)
    cl.enqueue("ReadImage", memory, 1, ZERO, cl.sizes(*extent), 0, 0, host)
    return list(host)


PICTURES = """
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
uint4 around(read_only image2d_t x, int2 at) {
    return read_imageui(x, edge, at - 1) + read_imageui(x, edge, at + 1) + read_imageui(x, at); }
#define PLACE (int2)(get_global_id(0), get_global_id(1))
kernel void blend(write_only image2d_t y, read_only image2d_t x, read_only image2d_t z, uint p) {
    %s; write_imageui(y, PLACE, around(x, PLACE) * p + around(z, PLACE) + get_image_dim(y).y); }
"""


def pictures(p, first=""):
    """Images that kernels write in part, between fills and copies of all kinds."""
    extent, part = (8, 6, 1), cl.sizes(3, 2, 1)
    one, other, fixed = (image(D2, extent, host=numbers(192, 99 * n)) for n in range(3))
    blend, stage = cl.kernel(build(PICTURES % ""), "blend"), cl.buffer(numbers())
    second = cl.kernel(build(PICTURES % first), "blend")
    cl.launch(blend, [8, 5], one, other, fixed, cl.uint(p))
    cl.enqueue("FillImage", one, cl.words([1, 2, 3, 4]), cl.sizes(1, 1, 0), part)
    cl.launch(second, [7, 6], other, one, fixed, cl.uint(p))
    cl.enqueue("CopyImage", other, one, cl.sizes(2, 3, 0), cl.sizes(4, 0, 0), part)
    cl.enqueue("CopyImage", fixed, one, cl.sizes(1, 2, 0), cl.sizes(0, 4, 0), part)
    cl.enqueue("CopyImageToBuffer", other, stage, cl.sizes(1, 0, 0), part, 16)
    cl.launch(step("quick"), WORDS, stage, stage, cl.uint(p))
    cl.enqueue("CopyBufferToImage", stage, one, 32, cl.sizes(5, 4, 0), part)
    cl.launch(blend, [8, 6], other, one, fixed, cl.uint(p))
    return read_image(other, extent)


def loud_pictures(p):
    return pictures(p, 'if (p > 99999) printf("!")')


def samplers(p):
    """Each way to sample an image that differs between points, also outside it."""
    text = """kernel void paint(write_only image2d_t y, uint p) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(y, at, (float4)(at.x * p % 17, at.y * p % 13, p % 7, 9) / 17); }
    kernel void look(global float4 *y, read_only image2d_t x, sampler_t how, float scale) {
        int i = get_global_id(0);
        y[i] = y[i] * 0.5f + read_imagef(x, how, (float2)(i % 8 - 1.3f, i / 8 - 1.6f) * scale); }"""
    picture, out = image(D2, (5, 4, 1), UNORM8), cl.buffer(cl.words(WORDS))
    cl.launch(cl.kernel(build(text), "paint"), [5, 4], picture, cl.uint(p))
    for normalized, addressing in [(0, 0x1131), (0, 0x1132), (1, 0x1132), (1, 0x1133), (1, 0x1134)]:
        for blending in (0x1140, 0x1141):
            how = cl.create("CreateSampler", cl.context, normalized, addressing, blending)
            scale = struct.pack("f", 0.23 if normalized else 1)
            cl.launch(cl.kernel(build(text), "look"), 64, out, picture, how, scale)
    return cl.read(out, WORDS)


def tables(p):
    """An image that differs between points is made from shared ones of all other types."""
    text = """constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void gather(write_only image2d_t y, read_only image1d_t a,
        read_only image1d_array_t b, read_only image2d_array_t c, read_only image3d_t d, uint p) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        uint4 v = read_imageui(a, edge, at.x) ^ read_imageui(b, at);
        v += read_imageui(c, edge, (float4)(at.x, 2, at.y, 0)) ^ read_imageui(d, (int4)(1, at, 0));
        write_imageui(y, at, v * p); }"""
    shapes = [(D1, (4, 1, 1)), (ARRAY1, (4, 3, 1)), (ARRAY2, (4, 4, 3)), (D3, (4, 4, 3))]
    shared = [image(*shape, host=numbers(192, 7 * n)) for n, shape in enumerate(shapes)]
    picture = image(D2, (4, 3, 1))
    cl.launch(cl.kernel(build(text), "gather"), [4, 3], picture, *shared, cl.uint(p))
    return read_image(picture, (4, 3, 1))


def in_place(p):
    cl.need(cl.device_number(0x104C) & 0xFFFFFFFF)
    text = """kernel void grow(read_write image2d_t y, uint p) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(y, at, read_imageui(y, at) * p + 1); }"""
    picture = image(D2, (8, 6, 1), host=numbers(192))
    cl.launch(cl.kernel(modern(text), "grow"), [8, 6], picture, cl.uint(p))
    return read_image(picture, (8, 6, 1))


def other_images(p):
    """A buffer goes through an image that is made from it, a row, and an array of planes."""
    text = """kernel void to_row(write_only image1d_t y, read_only image1d_buffer_t x, uint p) {
        int i = get_global_id(0); write_imageui(y, i, read_imageui(x, i) * p); }
    kernel void to_planes(write_only image2d_array_t y, read_only image1d_t x, uint p) {
        int i = get_global_id(0);
        write_imageui(y, (int4)(i % 8, i / 8 % 4, i / 32, 0), read_imageui(x, 63 - i) + p); }
    kernel void to_buffer(write_only image1d_buffer_t y, read_only image2d_array_t x, uint p) {
        int i = get_global_id(0);
        write_imageui(y, i, read_imageui(x, (int4)(i / 8, i % 4, i / 4 % 2, 0)) ^ p); }"""
    memory = cl.buffer(numbers())
    view = image(BUFFER1, (64, 1, 1), parent=memory)
    row, planes = image(D1, (64, 1, 1)), image(ARRAY2, (8, 4, 2))
    cl.launch(step("quick"), WORDS, memory, memory, cl.uint(p))
    turns = [("to_row", row, view), ("to_planes", planes, row), ("to_buffer", view, planes)]
    for name, y, x in turns:
        cl.launch(cl.kernel(build(text), name), 64, y, x, cl.uint(p))
    cl.launch(step("quick"), WORDS, memory, memory, cl.uint(p))
    return cl.read(memory, WORDS)


print(json.dumps([globals()[sys.argv[1]](int(p)) for p in sys.argv[2:]]))
