"""Programs that take on their command line the values that tests patch into their traces."""

import json
import struct

import cl
from scalars import CODES

N = 64


def ramp(start=0):
    return cl.words(range(start, start + N))


def every_type(*values):
    """A kernel that copies out a scalar and a vector of each type. Values are NAME=HEX."""
    given = dict(value.split("=") for value in values)
    widths = [2, 3, 4, 8, 16] * 2
    types = {f"{name}_1": (name, 1) for name in CODES}
    types |= {f"{name}_{n}": (name, n) for name, n in zip(CODES, widths, strict=True)}
    heads, body, arguments, offset = [], [], [], 0
    for name, (scalar, lanes) in types.items():
        size = struct.calcsize(CODES[scalar])
        heads.append(f"{scalar}{lanes if lanes > 1 else ''} {name}")
        arguments.append(
            bytes.fromhex(given.get(name, "")).ljust(size * (lanes + (lanes == 3)), b"\0")
        )
        for lane in range(lanes):
            element = f"{name}.s{lane:x}" if lanes > 1 else name
            body.append(f"*(global {scalar} *)(out + {offset}) = {element};")
            offset += 1
    text = f"kernel void echo(global ulong *out, {', '.join(heads)}) {{ {' '.join(body)} }}"
    out = cl.buffer(cl.words(2 * offset))
    cl.launch(cl.kernel(cl.build(text), "echo"), 1, out, *arguments)
    return cl.read(out, 2 * offset)


def typedefs(gain="2", count="3"):
    text = """#if WIDE
    typedef double real;
    #else
    typedef float real;
    #endif
    typedef ushort2 pair;
    typedef struct { int a; } box;
    kernel void k(global real *v, real gain, pair p, box b) {
        v[get_global_id(0)] = gain * get_global_id(0) + p.y + b.a; }"""
    out = cl.buffer(ramp())
    values = struct.pack("f", float(gain)), struct.pack("2H", 0, int(count)), cl.uint(1)
    cl.launch(cl.kernel(cl.build(text, "-DWIDE=0"), "k"), N, out, *values)
    return cl.read(out, N)


def steps(*factors):
    text = """kernel void step_up(global uint *v, uint by) {
        v[get_global_id(0)] = v[get_global_id(0)] * 2 + by; }"""
    function, memory = cl.kernel(cl.build(text), "step_up"), cl.buffer(ramp())
    for factor in factors:
        cl.launch(function, N, memory, cl.uint(factor))
    return cl.read(memory, N)


def buffers(bias="1", start="0", gain="2"):
    """`bias` is null or the first value of that buffer; `start` is the first value of `v`."""
    text = """kernel void add(global uint *v, global const uint *bias, local uint *tile,
                              uint gain) {
        size_t i = get_global_id(0), l = get_local_id(0);
        tile[l] = v[i] * gain;
        barrier(CLK_LOCAL_MEM_FENCE);
        v[i] = tile[7 - l] + (bias ? bias[i] : 1000); }"""
    function, memory = cl.kernel(cl.build(text), "add"), cl.buffer(ramp(int(start)))
    extra = {"null": None, "zeros": cl.buffer(cl.words(N))}
    extra = extra[bias] if bias in extra else cl.buffer(ramp(int(bias)))
    for _ in range(2):
        cl.launch(function, N, memory, extra, 32, cl.uint(gain), local=8)
    return cl.read(memory, N)


def pipeline(*values):
    """Shared work, whose memory the later steps read and overwrite. Values are NAME=NUMBER."""
    given = {"start": 0, "size": N, "gain": 1, "scratch": 1}
    given |= {name: int(number) for name, number in (value.split("=") for value in values)}
    program = cl.build("""
        #define I get_global_id(0)
        kernel void prepare(global uint *v, global uint *tmp) { v[I] = v[I] * 3 + I; *tmp = 1; }
        kernel void blend(global uint *v, global const uint *table, global const uint *input) {
            v[I] = v[I] * 5 + table[I] * input[I]; }
        kernel void finish(global uint *v, global const uint *table, uint gain) {
            v[I] = v[I] * gain + table[I]; }""")
    prepare, blend, finish = (cl.kernel(program, name) for name in ("prepare", "blend", "finish"))
    memory, table = cl.buffer(ramp(1)), cl.buffer(ramp(2))
    for target in (memory, table):
        scratch = cl.buffer(cl.words(given["scratch"] // 2 + 1))
        cl.launch(prepare, N, target, scratch)
        cl.call("ReleaseMemObject", scratch)
    cl.launch(blend, given["size"], memory, table, cl.buffer(ramp(given["start"])))
    cl.write(table, ramp(9))
    cl.launch(finish, N, memory, table, cl.uint(given["gain"]))
    return cl.read(memory, N)


def reacts(how, gain="2"):
    """Reads a result, then goes on in a way that may or may not depend on it."""
    program = cl.build("""
        kernel void first(global uint *v, uint gain) { v[get_global_id(0)] *= gain; }
        kernel void second(global uint *v, uint add) { v[get_global_id(0)] += add; }""")
    first, second = cl.kernel(program, "first"), cl.kernel(program, "second")
    memory, other = cl.buffer(ramp()), cl.buffer(ramp())
    cl.launch(first, N, memory, cl.uint(gain))
    if how == "map":
        view = cl.mapped(memory, cl.MAP_WRITE, N)
        view[0] = 5
        cl.enqueue("UnmapMemObject", memory, view)
        return cl.read(memory, N)
    seen = cl.read(memory, N)
    if how == "argument":
        cl.launch(second, N, memory, cl.uint(seen[1]))
    elif how == "upload":
        cl.write(memory, cl.words(seen[:4]))
    elif how == "elsewhere":
        cl.launch(second, N, other, cl.uint(seen[1]))
        cl.read(other, N)
    elif how == "repeat":
        cl.launch(first, N, memory, cl.uint(gain))
    return cl.read(memory, N)


def faults():
    """Crashes when `mode` is 13, and never ends when it is 17."""
    program = cl.build("""
        kernel void calm(global uint *v) { v[get_global_id(0)] += 1; }
        kernel void risky(volatile global uint *v, uint mode, ulong far) {
            if (mode == 13) v[far] = 1;
            while (mode == 17 && v[0] != 12345) {}
            v[get_global_id(0)] += mode; }""")
    calm, risky, memory = cl.kernel(program, "calm"), cl.kernel(program, "risky"), cl.buffer(ramp())
    cl.launch(calm, N, memory)
    cl.launch(risky, N, memory, cl.uint(0), struct.pack("Q", 1 << 44))
    for _ in range(5):
        cl.launch(calm, N, memory)
    return cl.read(memory, N)


def stages():
    """Per frame: an upload, a fixed launch, a varied one, and one that nothing measures."""
    program = cl.build("""
        kernel void prepare(global uint *x) { x[get_global_id(0)] *= 3; }
        kernel void gather(global uint *y, global const uint *x, uint gain) {
            y[get_global_id(0)] += gain * x[get_global_id(0)]; }
        kernel void aside(global uint *z, global const uint *y) { z[0] = y[0]; }""")
    x, y, z = cl.buffer(4 * N), cl.buffer(ramp()), cl.buffer(ramp())
    for frame in range(3):
        cl.write(x, ramp(frame))
        cl.launch(cl.kernel(program, "prepare"), N, x)
        cl.launch(cl.kernel(program, "gather"), N, y, x, cl.uint(1))
        cl.launch(cl.kernel(program, "aside"), 1, z, y)
    return cl.read(y, N)


def standard(text):
    """Each driver allows program-scope variables under one of two options."""
    failed = cl.status("BuildProgram", cl.source(text), 0, None, b"-cl-std=CL2.0", None, None)
    return "-cl-std=CL3.0" if failed else "-cl-std=CL2.0"


def any_kernel(text, shape, *gains):
    """Runs k(out, in, p, ...) twice for each gain, each time from the same start."""
    shape = json.loads(shape)
    results, function = [], None
    for gain in gains:
        if not function or shape.get("variables"):
            function = cl.kernel(
                cl.build(text, standard(text) if {"variables", "modern"} & set(shape) else None),
                "k",
            )
        out = cl.buffer(cl.words(i * 2654435761 % 1000 for i in range(256)))
        source = out if shape.get("alias") else cl.buffer(cl.words(range(256)))
        extra = [shape["extra"]] if "extra" in shape else []
        for _ in range(2):
            order = {key: shape.get(key) for key in ("local", "offset")}
            cl.launch(function, shape.get("size", 256), out, source, cl.uint(gain), *extra, **order)
        results.append(cl.read(out, 256))
    return results


cl.main(globals())
