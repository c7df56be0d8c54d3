"""Programs on which drivers really differ, and some that only seem to."""

import struct

import cl

N = 256
TEXT = """/* A remark that nobody else should read. */
uint stirred(uint x, uint by) { return x * 3 + by; }
uint never_called(uint x) { return x; }
kernel void stir(global uint *v, uint by) {
    v[get_global_id(0)] = stirred(v[get_global_id(0)], by); }
kernel void blend(global uint *w, global const uint *v) {
    w[get_global_id(0)] ^= v[get_global_id(0)]; }
kernel void turn(global uint *v) {
    local uint ring[64];
    int at = get_local_id(0);
    ring[at] = v[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint held = ring[63 - at];
    barrier(CLK_LOCAL_MEM_FENCE);
    ring[at] = held;
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] = ring[at];
}
"""


def buried(launches="5000", guilty="3210"):
    """PoCL 7.1 gets `turn` wrong, if a work-group is wider than the CPU's vectors."""
    program = cl.build(TEXT)
    stir, blend, turn = (cl.kernel(program, name) for name in ("stir", "blend", "turn"))
    v, w = (cl.buffer(cl.words(range(start, start + N))) for start in (1, 7))
    for n in range(int(launches)):
        if n == int(guilty):
            cl.launch(turn, N, v, local=64)
        elif n % 2:
            cl.launch(stir, N, v, cl.uint(n), local=64)
        else:
            cl.launch(blend, N, w, v, local=64)
    return cl.read(w, N)


def twice():
    """Two launches that have nothing to do with each other."""
    stir = cl.kernel(cl.build(TEXT), "stir")
    buffers = [cl.buffer(cl.words([start])) for start in (1, 7)]
    for buffer in buffers:
        cl.launch(stir, 1, buffer, cl.uint(1))
    return [cl.read(buffer, 1) for buffer in buffers]


def reals():
    program = cl.build("""
        kernel void rough(global float *v, float by) { v[get_global_id(0)] *= by; }
        kernel void fine(global float *v, float by) { v[get_global_id(0)] *= by; }
        kernel void odd(global float *v, uint bits) { v[0] = as_float(bits); }""")
    v = cl.buffer(cl.words(struct.unpack("4I", struct.pack("4f", 1, 1, 1, 1))))
    for name in ("rough", "fine"):
        cl.launch(cl.kernel(program, name), 4, v, struct.pack("f", 1))
    for bits in (0x7FC00000, 0):
        cl.launch(cl.kernel(program, "odd"), 1, v, cl.uint(bits))
    return cl.read(v, 4)


def unstable():
    """The address of a stack is another in each process, even under ASan."""
    text = "kernel void where(global ulong *v) { volatile int x = 0; v[0] = (ulong)&x; }"
    cl.launch(cl.kernel(cl.build(text), "where"), 1, v := cl.buffer(cl.words(2)))
    return cl.read(v, 2)


def busy():
    """More `turns` take longer, and give the same."""
    program = cl.build(
        "".join(
            f"""kernel void {name}(global uint *v, uint turns) {{
                uint x = v[0];
                for (uint i = 0; i < turns; i++) x = x * x + i;
                v[1] = x * v[2]; }}"""
            for name in ("one", "other")
        )
    )
    v = cl.buffer(cl.words([3, 0, 0]))
    for name in ("one", "other") * 2:
        cl.launch(cl.kernel(program, name), 1, v, cl.uint(1000000))
    return cl.read(v, 3)


def long_name():
    """PoCL 3.1 aborts on a name that no file can have."""
    name = "k" * 300
    text = f"kernel void {name}(global uint *v) {{ v[0] = 7; }}" + TEXT
    program, v = cl.build(text), cl.buffer(cl.words(N))
    cl.launch(cl.kernel(program, "stir"), N, v, cl.uint(1))
    cl.launch(cl.kernel(program, name), 1, v)
    return cl.read(v, N)


if __name__ == "__main__":
    cl.main(globals())
