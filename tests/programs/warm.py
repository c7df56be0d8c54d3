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


ADD = "kernel void k(global uint *a, global const uint *b) { a[0] += b[0]; }"


def held_relay():
    """A read has ended at launch 1, and the upload of its bytes still waits. It gives 8."""
    add, side, host = cl.kernel(cl.build(ADD), "k"), cl.new_queue(), cl.words(1)
    a, two, relayed = (cl.buffer(cl.words([value])) for value in (1, 2, 0))
    gate = cl.create("CreateUserEvent", cl.context)
    cl.launch(add, 1, a, two)
    read = cl.read_into(a, host, blocking=False)
    cl.write(relayed, host, blocking=False, on=side, after=[read, gate])
    cl.wait(read)
    cl.launch(add, 1, a, two)
    cl.call("SetUserEventStatus", gate, 0)
    cl.call("Finish", side)
    cl.launch(add, 1, a, relayed)
    return cl.read(a, 1)


def released_argument():
    """A map keeps the released buffer alive. It gives 7."""
    add = cl.kernel(cl.build(ADD), "k")
    a, two = (cl.buffer(cl.words([value])) for value in (1, 2))
    cl.launch(add, 1, a, two)
    cl.mapped(two, cl.MAP_READ, 1)
    cl.call("ReleaseMemObject", two)
    cl.launch(add, 1)
    cl.launch(add, 1)
    return cl.read(a, 1)


def small_image_of_a_large_buffer():
    text = "kernel void k(global uint *a, read_only image1d_buffer_t pixels) { a[0] = 1; }"
    storage, a = cl.buffer(cl.words(range(4096))), cl.buffer(4)
    shape = cl.sizes(0x10F6, 4, 0, 0, 0, 64, 0, 0, storage.value)
    image = cl.create("CreateImage", cl.context, 0, cl.words([0x10B5, 0x10DC]), shape, None)
    cl.launch(cl.kernel(cl.build(text), "k"), 1, a, image)
    return cl.read(a, 1)


cl.main(globals())
