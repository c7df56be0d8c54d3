"""Programs whose kernels leave their buffers, or keep state where a sweep might not look."""

import ctypes
import json
import struct
from ctypes import byref, c_size_t, c_void_p

import cl

N = 64
HOSTS = []


def ramp(count=N):
    return cl.words(range(count))


def with_room(contents, room):
    """A buffer in host memory that goes on behind it, so that the program survives its fault."""
    host = ctypes.create_string_buffer(4096 + len(contents) + room)
    HOSTS.append(host)
    address = -(-ctypes.addressof(host) // 4096) * 4096
    ctypes.memmove(address, contents, len(contents))
    return cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, len(contents), address)


def kernels(text, shape):
    """Runs the named kernels on new buffers `v` and `in`, and reads `v`."""
    shape = json.loads(shape)
    program = cl.build(text, shape.get("options"))
    contents = bytes(ramp()) + bytes(shape.get("extra", 0))
    v = with_room(contents, shape["room"]) if "room" in shape else cl.buffer(contents)
    source = cl.buffer(ramp(), cl.READ_ONLY if shape.get("read_only") else 0)
    for name in shape.get("kernels", ["k"]):
        cl.launch(cl.kernel(program, name), N, v, source, cl.uint(1), local=8)
    return cl.read(v, N)


def heat():
    text = """kernel void step_heat(global const float *u, global float *v, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        v[y * n + x] = (u[y * n + (x + 1) % n] + u[(y + 1) % n * n + x]) / 2; }"""
    function = cl.kernel(cl.build(text), "step_heat")
    u, v = (cl.buffer(struct.pack("256f", *range(256))) for _ in range(2))
    for _ in range(6):
        cl.launch(function, (16, 16), u, v, cl.uint(16))
        u, v = v, u
    return cl.read(u, 256)


def inside_parent(*values):
    """At one value, a store past a sub-buffer reaches the part that a later launch reads."""
    program = cl.build("""
        kernel void k(global uint *v, uint a) {
            v[get_global_id(0)] += a; if (a == 3 && !get_global_id(0)) v[1024] += 1000; }
        kernel void twice(global uint *v) { v[get_global_id(0)] *= 2; }""")
    results = []
    for value in values:
        whole = cl.buffer(ramp(2048))
        cl.launch(cl.kernel(program, "k"), 1024, cl.sub_buffer(whole, 0, 4096), cl.uint(value))
        cl.launch(cl.kernel(program, "twice"), 1024, cl.sub_buffer(whole, 4096, 4096))
        results.append(cl.read(whole, 2048))
    return results


def image_of_buffer(*values):
    program = cl.build("""
        kernel void k(global uint *v, uint a) { v[get_global_id(0)] += a; }
        kernel void look(read_only image1d_buffer_t pixels, global uint *v) {
            int i = get_global_id(0); v[i] = read_imageui(pixels, i / 4).x; }""")
    rgba_of_uints = struct.pack("2I", 0x10B5, 0x10DC)
    results = []
    for value in values:
        storage, v = cl.buffer(ramp()), cl.buffer(ramp())
        shape = struct.pack("I6Q2IP", 0x10F6, N // 4, 0, 0, 0, 0, 0, 0, 0, storage.value)
        image = cl.create("CreateImage", cl.context, 0, rgba_of_uints, shape, None)
        cl.launch(cl.kernel(program, "k"), N, storage, cl.uint(value))
        cl.launch(cl.kernel(program, "look"), N, image, v)
        results.append(cl.read(v, N))
    return results


def shared_memory(place):
    """Adds to SVM that nothing has written. At one value it also stores at that index."""
    cl.need(cl.device_number(0x1053))
    text = f"""kernel void k(global uint *s, global uint *v, uint a) {{
        size_t i = get_global_id(0); v[i] = s[i] += a; if (a == 3 && !i) s[{place}] = 7; }}"""
    address = cl.invoke("SVMAlloc", c_void_p, (cl.context, 1, 4 * N, 0))
    v = cl.buffer(ramp())
    shared = (ctypes.c_uint32 * N).from_address(address)
    cl.launch(cl.kernel(cl.build(text), "k"), N, shared, v, cl.uint(1))
    return cl.read(v, N)


def as_binary(program):
    size = c_size_t()
    cl.call("GetProgramInfo", program, 0x1165, 8, byref(size), None)
    binary = ctypes.create_string_buffer(size.value)
    address = c_void_p(ctypes.addressof(binary))
    cl.call("GetProgramInfo", program, 0x1166, 8, byref(address), None)
    return binary.raw


def standard():
    """Each driver allows program-scope variables under one of two options."""
    trial = cl.source("global int n; kernel void k() { n++; }")
    failed = cl.status("BuildProgram", trial, 0, None, b"-cl-std=CL2.0", None, None)
    return "-cl-std=CL3.0" if failed else "-cl-std=CL2.0"


def write_binary(text, path, even_if_unsupported=""):
    cl.need(even_if_unsupported or cl.device_number(0x104D))
    with open(path, "wb") as file:
        file.write(as_binary(cl.build(text, standard())))


def variables(text, form="source"):
    """Launches `start` and then `k`, of a program that is given in that form."""
    if form == "binary":
        with open(text, "rb") as file:
            binary = file.read()
        given = (byref(cl.device), cl.sizes(len(binary)), byref(ctypes.c_char_p(binary)), None)
        program = cl.create("CreateProgramWithBinary", cl.context, 1, *given)
        cl.call("BuildProgram", program, 0, None, None, None, None)
    elif form == "linked":
        unit = cl.source(text)
        cl.call("CompileProgram", unit, 0, None, standard().encode(), 0, None, None, None, None)
        program = cl.create("LinkProgram", cl.context, 0, None, None, 1, byref(unit), None, None)
    elif form == "no options":
        program = cl.source(text)
        cl.need(not cl.status("BuildProgram", program, 0, None, None, None, None))
    else:
        program = cl.build(text, standard())
    out = cl.buffer(cl.words(1))
    cl.launch(cl.kernel(program, "start"), 1)
    cl.launch(cl.kernel(program, "k"), 1, out, cl.uint(1))
    return cl.read(out, 1)


cl.main(globals())
