"""Programs that record blocks of themselves. Each prints what it has read, as JSON."""

import contextlib
import ctypes
import json
import os
import subprocess
import sys
import threading
import time
import warnings

if sys.argv[1] == "late":
    import cl
import clreplay

if sys.argv[1] == "early":
    EARLY = clreplay.record("early.cltrace").__enter__()
import cl

# The sanitizer's runtime is for this process alone.
os.environ.pop("LD_PRELOAD", None)

SOURCE = """
kernel void add(global uint *sum, global const uint *more, uint times)
{
    sum[get_global_id(0)] += times * more[get_global_id(0)];
}
kernel void pick(global uint *out, read_only image2d_t image, sampler_t sampler)
{
    out[get_global_id(0)] = read_imageui(image, sampler, (int2)(get_global_id(0), 0)).x;
}
"""
program = cl.build(SOURCE)


def adder(times=2):
    total, more = cl.buffer(cl.words(4)), cl.buffer(cl.words([1, 2, 3, 4]))
    kernel = cl.kernel(program, "add")
    cl.set_arguments(kernel, total, more, cl.uint(times))
    return kernel, total, more


def failure(path="t.cltrace"):
    try:
        with clreplay.record(path):
            cl.launch(adder()[0], 4)
    except clreplay.Error as error:
        return str(error)
    return None


late = refused = failure


def early():
    kernel, total, _ = adder()
    cl.launch(kernel, 4)
    result = cl.read(total, 4)
    EARLY.__exit__(None)
    return result


def older_objects():
    cl.build("kernel void unrelated(global int *secret) { *secret = 1; }")
    kernel, total, more = adder()
    image_format, shape = cl.words([0x10B5, 0x10DC]), cl.sizes(0x10F1, 4, 1, 0, 0, 0, 0, 0, 0)
    pixels = cl.words(range(16))
    image = cl.create("CreateImage", cl.context, cl.COPY_HOST_PTR, image_format, shape, pixels)
    sampler = cl.create("CreateSampler", cl.context, 0, 0x1131, 0x1140)
    picker = cl.kernel(program, "pick")
    cl.set_arguments(picker, cl.sub_buffer(more, 0, 16), image, sampler)
    cl.call("ReleaseProgram", program)
    cl.launch(kernel, 4)
    with clreplay.record("0.cltrace"):
        cl.launch(kernel, 4)
        results = [cl.read(total, 4)]
    cl.write(total, cl.words([10, 20, 30, 40]), blocking=True)
    with contextlib.suppress(KeyError), clreplay.record("1.cltrace") as recording:
        os.chdir("tmp")
        cl.launch(picker, 4)
        cl.launch(kernel, 4)
        raise KeyError
    results.append(cl.read(total, 4))
    with clreplay.record("../upload.cltrace"):
        cl.write(total, cl.words([1, 1, 1, 1]))
        cl.write(more, cl.words([9]))
        cl.launch(kernel, 4)
    with warnings.catch_warnings(record=True) as said, clreplay.record("../2.cltrace") as empty:
        results.append(failure("nested.cltrace"))
    return [*results, recording.trace.info["launches"], empty.trace.info["launches"], len(said)]


def host_memory():
    array = cl.words([1, 2, 3, 4])
    more = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 16, array)
    cl.need(address := cl.invoke("SVMAlloc", ctypes.c_void_p, (cl.context, 1 << 10 | 1, 16, 0)))
    total = (ctypes.c_uint32 * 4).from_address(address)
    kernel = cl.kernel(program, "add")
    cl.set_arguments(kernel, total, more, cl.uint(1))
    results = []
    for number in range(2):
        total[:] = [100 * (number + 1)] * 4
        with clreplay.record(f"{number}.cltrace"):
            cl.launch(kernel, 4)
            cl.finish()
        results.append(list(total))
    return results


def open_at_the_start():
    """A map, and an event that a launch in the block waits for."""
    kernel, total, more = adder()
    mapped = cl.mapped(more, cl.MAP_WRITE, 4)
    gate = cl.create("CreateUserEvent", cl.context)
    with clreplay.record("map.cltrace"):
        mapped[:] = [5, 6, 7, 8]
        cl.enqueue("UnmapMemObject", more, mapped)
        cl.launch(kernel, 4)
        result = cl.read(total, 4)
    with warnings.catch_warnings(record=True) as said, clreplay.record("gate.cltrace"):
        cl.launch(kernel, 4, after=[gate])
        cl.call("SetUserEventStatus", gate, 0)
    return [result, [str(warning.message) for warning in said]]


def threads():
    """Another thread launches and reads all the time, while blocks begin and end."""
    turns, has_ended = [0], threading.Event()

    def work():
        queue = cl.new_queue()
        while not has_ended.is_set():
            kernel, total, more = adder()
            for _ in range(3):
                cl.launch(kernel, 4, on=queue)
            assert cl.read(total, 4, on=queue) == [6, 12, 18, 24]
            cl.call("ReleaseKernel", kernel)
            cl.call("ReleaseMemObject", total)
            cl.call("ReleaseMemObject", more)
            turns[0] += 1

    worker = threading.Thread(target=work)
    worker.start()
    for number in range(3):
        with clreplay.record(f"{number}.cltrace"):
            enough = turns[0] + 2
            while turns[0] < enough and worker.is_alive():
                time.sleep(0.001)
    is_alive = worker.is_alive()
    has_ended.set()
    worker.join()
    return is_alive


def children():
    """A program, a fork that leaves the block, and clreplay's own command run inside one."""
    kernel, total, _ = adder()
    other = [
        sys.executable,
        os.path.join(os.path.dirname(__file__), "tuned.py"),
        "stages",
        "1",
        "9",
    ]
    with clreplay.record("t.cltrace"):
        cl.launch(kernel, 4)
        cl.finish()
        printed = json.loads(subprocess.check_output(other))
        subprocess.check_output([sys.argv[2], "record", "-o", "other.cltrace", "--", *other])
        verdict = json.loads(
            subprocess.check_output([sys.argv[2], "run", "--json", "other.cltrace"])
        )
        if child := os.fork():
            assert os.waitpid(child, 0)[1] == 0
            cl.launch(kernel, 4)
            result = cl.read(total, 4)
    if not child:
        ctypes.CDLL(None).fflush(None)
        os._exit(0)
    return [printed, verdict["status"], verdict["unrecorded"], result]


def heap_in_use():
    class Facts(ctypes.Structure):
        _fields_ = [("numbers", ctypes.c_size_t * 10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Facts
    return mallinfo().numbers[7]


def outside():
    """Gives the heap's growth over 2,000 rounds of objects, and what TMPDIR then has."""
    sizes = []
    with clreplay.record("t.cltrace"):
        cl.launch(adder()[0], 4)
    for _ in range(2):
        for _ in range(2000):
            kernel, total, more = adder()
            cl.call("ReleaseEvent", cl.launch(kernel, 4))
            cl.finish()
            cl.call("ReleaseKernel", kernel)
            cl.call("ReleaseMemObject", total)
            cl.call("ReleaseMemObject", more)
        sizes.append(heap_in_use())
    return [sizes[1] - sizes[0], [name for name in os.listdir("tmp") if "spool" in name]]


print(json.dumps(globals()[sys.argv[1]]()))
