"""Programs whose second run would go wrong if anything were left over from the first."""

import cl

N = 64
SOURCE = """
#define OFFSET 0
kernel void blend(global uint *v, global const uint *table, uint by) {
    size_t i = get_global_id(0);
    v[i] = v[i] * by + table[i] + OFFSET; }
kernel void spoil(global uint *v, global const uint *table, uint by) {
    size_t i = get_global_id(0);
    v[i] += table[i];
    ((global uint *)table)[i] += by; }
"""


def ramp(start=0):
    return cl.words(range(start, start + N))


def mixed(by=3, offset=0, table=100):
    """The buffers are uploaded, made with contents, left as zeros, and uploaded after a use."""
    program = cl.build(SOURCE.replace("OFFSET 0", f"OFFSET {offset}"))
    blend = cl.kernel(program, "blend")
    uploaded, fixed, fresh, late = (cl.buffer(4 * N) for _ in range(4))
    made = cl.buffer(ramp(7))
    cl.write(uploaded, ramp())
    cl.write(fixed, ramp(int(table)))
    for memory in (fresh, late):
        cl.enqueue("FillBuffer", memory, cl.uint(0), 4, 0, 4 * N)
    cl.launch(blend, N, uploaded, fixed, cl.uint(by))
    cl.launch(blend, N, made, uploaded, cl.uint(by))
    cl.launch(blend, N, made, late, cl.uint(by))
    values = ramp(9)
    event = cl.write(late, values, blocking=False)
    cl.launch(blend, N, fresh, late, cl.uint(by), after=[event])
    cl.write(made, cl.words([5, 6]), offset=8)
    cl.launch(blend, N, fresh, made, cl.uint(by))
    return cl.read(fresh, N)


def unwritten(by=3):
    """It counts on the zeros that a recording gives new memory."""
    memory, table = cl.buffer(4 * N), cl.buffer(ramp(int(by)))
    cl.launch(cl.kernel(cl.build(SOURCE), "blend"), N, memory, table, cl.uint(by))
    return cl.read(memory, N)


def cast_away(by=3):
    memory, table = cl.buffer(ramp()), cl.buffer(ramp(1))
    spoil = cl.kernel(cl.build(SOURCE), "spoil")
    for _ in range(2):
        cl.launch(spoil, N, memory, table, cl.uint(by))
    return cl.read(memory, N)


def variables(by=3):
    text = "global uint count = 5; kernel void k(global uint *v, uint by) { *v = count += by; }"
    failed = cl.status("BuildProgram", cl.source(text), 0, None, b"-cl-std=CL2.0", None, None)
    function = cl.kernel(cl.build(text, "-cl-std=CL3.0" if failed else "-cl-std=CL2.0"), "k")
    memory = cl.buffer(4)
    for _ in range(3):
        cl.launch(function, 1, memory, cl.uint(by))
    return cl.read(memory, 1)


cl.main(globals())
