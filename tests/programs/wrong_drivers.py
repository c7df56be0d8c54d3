"""Programs whose kernels go wrong, as under a faulty driver, once BAD is 1."""

import os
import signal
import threading
import time

import cl

N = 64
# The address of a stack is another in each process, which makes a race that always shows.
HEAD = """#define BAD 0
uint noise(void) { volatile int x = 0; return ((ulong)&x >> 12) * 0x9e3779b97f4a7c15 >> 32; }
#define EACH for (uint i = 0; i < 64; i++)
"""


def kernel(body, parameters="global uint *v, global uint *w", name="k", before=""):
    return cl.kernel(
        cl.build(f"{HEAD}{before} kernel void {name}({parameters}) {{ {body} }}"), name
    )


def zeros():
    return cl.buffer(cl.words(N))


def one_launch(body, kind="uint", before=""):
    v, w = zeros(), zeros()
    cl.launch(kernel(body, f"global {kind} *v, global uint *w", before=before), 1, v, w, local=1)
    return cl.read(v, N), cl.read(w, N)


def new_memory(body):
    v, w = cl.buffer(4 * N), cl.buffer(4 * N)
    cl.launch(kernel(body), 1, v, w)
    return cl.read(v, N)


def overfull_list():
    """A list in a racy order, with room for all items but one. The wrong driver loses odd ones."""
    body = """uint r = noise();
        for (uint i = 0; i < 1023; i++) v[i] = (i * (r >> 8 | 1) + r) % 1024 & ~BAD;"""
    v = cl.buffer(cl.words(1023))
    cl.launch(kernel(body, "global uint *v"), 1, v)
    return cl.read(v, 1023)


def two_launches():
    k = kernel("v[0] = later ? BAD : noise();", "global uint *v, uint later")
    v, outputs = zeros(), []
    for later in (0, 1):
        cl.launch(k, 1, v, cl.uint(later))
        outputs.append(cl.read(v, 1))
    return outputs


def one_name_twice():
    v, w = zeros(), zeros()
    cl.launch(kernel("v[0] = noise();"), 1, v, w)
    cl.launch(kernel("v[0] = BAD;"), 1, w, v)
    return cl.read(v, 1), cl.read(w, 1)


def many_outputs():
    often, once, v = (
        kernel("v[0] = BAD;", name="often"),
        kernel("v[0] = 2 * BAD;", name="once"),
        zeros(),
    )
    for function in [often] * 12 + [once]:
        cl.launch(function, 1, v, v)
        cl.read(v, 1)


def reciprocal():
    v = zeros()
    cl.launch(kernel("v[0] = BAD ? -0.0f : 0.0f;", "global float *v", "zero"), 1, v)
    cl.launch(kernel("v[0] = 1 / v[0];", "global float *v", "invert"), 1, v)
    return cl.read(v, 1)


def padded():
    before = "typedef struct { uchar on; uint count; } cell;"
    body = """union { uchar bytes[8]; cell whole; } made = {{1, 0, 0, 0, 2}};
        made.bytes[1] = BAD; v[0] = made.whole;"""
    return one_launch(body, "cell", before)


def quads_then_a_triple():
    v, w = zeros(), zeros()
    cl.launch(kernel("v[1] = (uint4)(1, 2, 3, BAD);", "global uint4 *v, global uint *w"), 1, v, w)
    cl.launch(kernel("v[0].x = 4;", "global uint3 *v, global uint *w", "other"), 1, v, w)
    return cl.read(v, N)


def large_local_array():
    """Intel's runtime has 256 KiB of local memory."""
    cl.need(cl.device_number(0x1023) >= 400000)
    body = """local uint tile[100000]; tile[w[0]] = 7; barrier(CLK_LOCAL_MEM_FENCE);
        v[0] = tile[w[1]];"""
    return one_launch(body)


def no_outputs():
    cl.launch(kernel("v[0] = 1 + BAD;"), 1, cl.buffer(4 * N), zeros())
    cl.finish()


def ends_in_a_call(name, seconds):
    """A signal comes while the program waits for a user event that nobody sets."""
    one_launch("v[0] = 1;")
    # The compilers in the drivers catch this signal.
    signal.signal(signal.SIGABRT, signal.SIG_DFL)
    gate = cl.create("CreateUserEvent", cl.context)
    threading.Thread(target=cl.wait, args=[gate]).start()
    time.sleep(float(seconds))
    os.kill(os.getpid(), getattr(signal, name))


if __name__ == "__main__":
    cl.main(globals())
