"""A job as image libraries make them: new memory for each stage, an image, maps, sparse stores."""

import struct

import cl

SIDE = 32
COUNT = SIDE * SIDE
TEXT = """
kernel void draw(write_only image2d_t picture, uint frame) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(picture, at, (uint4)(at.x + frame, at.y, at.x ^ at.y, 255)); }
kernel void gray(read_only image2d_t picture, global float *gray) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    uint4 pixel = read_imageui(picture, at);
    gray[at.y * get_global_size(0) + at.x] = dot(convert_float4(pixel), (float4)(1, 2, 4, 8)); }
kernel void mark(global const float *gray, global uint *marks) {
    size_t i = get_global_id(0);
    if ((uint)gray[i] % 3 == 0) marks[i] = 0x01010101 * (1 + i % 200); }
kernel void gather(global const uint *marks, global const float *gray, global uint *totals) {
    size_t i = get_global_id(0); totals[i] += marks[i] + as_uint(gray[i]); }
"""


def frames():
    program = cl.build(TEXT)
    totals = cl.buffer(4 * COUNT)
    shape = struct.pack("I6QIIQ", 0x10F1, SIDE, SIDE, 1, 0, 0, 0, 0, 0, 0)
    cl.enqueue("FillBuffer", totals, cl.uint(1), 4, 0, 4 * COUNT)
    for frame in range(3):
        picture = cl.create("CreateImage", cl.context, 0, cl.words((0x10B5, 0x10DA)), shape, None)
        gray, marks = cl.buffer(4 * COUNT), cl.buffer(4 * COUNT)
        cl.launch(cl.kernel(program, "draw"), (SIDE, SIDE), picture, cl.uint(frame))
        cl.launch(cl.kernel(program, "gray"), (SIDE, SIDE), picture, gray)
        cl.launch(cl.kernel(program, "mark"), COUNT, gray, marks)
        corner = cl.mapped(marks, cl.MAP_WRITE, COUNT)
        corner[0] = 7
        cl.enqueue("UnmapMemObject", marks, corner)
        cl.launch(cl.kernel(program, "gather"), COUNT, marks, gray, totals)
    return cl.read(totals, COUNT)


cl.main(globals())
