"""Programs that move much data, and look at the spool that it goes through."""

import contextlib
import ctypes
import itertools
import json
import mmap
import os
import signal
import sys
import threading
import time
from pathlib import Path

import cl

MEBIBYTE = 1 << 20
PIECE_WORDS = 1 << 14
PIECES = 64
FRAME_WORDS = PIECES * PIECE_WORDS
PATIENT_SECONDS = 60
SOURCE = f"""
kernel void pick(global const uint *frame, global uint *picked) {{
    picked[get_global_id(0)] = frame[get_global_id(0) * {PIECE_WORDS}]; }}
typedef struct {{ uint words[250]; }} Wide;
kernel void first(global uint *to, Wide wide) {{ to[0] = wide.words[0]; }}
"""
program = cl.build(SOURCE)


class Stream:
    """Frames of 4 MiB on a queue of their own. Each 64 KiB of frame N start with another word."""

    def __init__(self):
        self.queue, self.kernel = cl.new_queue(), cl.kernel(program, "pick")
        self.host = cl.words(FRAME_WORDS)
        self.frame, self.picked = cl.buffer(4 * FRAME_WORDS), cl.buffer(4 * PIECES)

    def upload(self, number):
        self.host[::PIECE_WORDS] = range(number * PIECES, (number + 1) * PIECES)
        cl.write(self.frame, self.host, on=self.queue)

    def pick(self):
        cl.launch(self.kernel, PIECES, self.frame, self.picked, on=self.queue)
        return cl.read(self.picked, PIECES, on=self.queue)

    def send(self, numbers):
        for number in numbers:
            self.upload(number)
            picked = self.pick()
        return picked


def spool_mebibytes(pattern="*"):
    size = 0
    for path in Path(os.environ["CLREPLAY_SPOOL"]).glob(pattern):
        with contextlib.suppress(FileNotFoundError):
            size += path.stat().st_size
    return size / MEBIBYTE


def settled_spool(mebibytes):
    """The size of the spool, once it is below that or the collector has had ample time."""
    deadline = time.monotonic() + PATIENT_SECONDS
    while spool_mebibytes() > int(mebibytes) and time.monotonic() < deadline:
        time.sleep(0.01)
    return spool_mebibytes()


@contextlib.contextmanager
def waiting_thread(way, outcome=0):
    """Another thread is inside a call that waits for a user event."""
    gate, own, memory = cl.create("CreateUserEvent", cl.context), cl.new_queue(), cl.buffer(b"word")
    if way == "finish":
        cl.enqueue("MarkerWithWaitList", on=own, after=[gate])
    call, name = {
        "wait": (lambda: cl.status("WaitForEvents", 1, ctypes.byref(gate)), b"clWaitForEvents"),
        "finish": (lambda: cl.call("Finish", own), b"clFinish"),
        "read": (lambda: cl.read(memory, 1, on=own, after=[gate]), b"clEnqueueReadBuffer"),
    }[way]
    thread = threading.Thread(target=call)
    thread.start()
    while name not in Path(os.environ["CLREPLAY_SPOOL"], "0.0").read_bytes():
        time.sleep(0.001)
    yield
    cl.call("SetUserEventStatus", gate, outcome)
    thread.join()


def uploads_beside_a_wait(frames, mebibytes):
    with waiting_thread("wait"):
        return Stream().send(range(int(frames))), settled_spool(mebibytes)


def forks_beside_a_wait(frames, mebibytes):
    stream = Stream()
    stream.send([0])
    with waiting_thread("wait"):
        if not (child := os.fork()):
            print(
                json.dumps([stream.send(range(int(frames))), settled_spool(mebibytes)]), flush=True
            )
            os._exit(0)
        os.waitpid(child, 0)


def calls_beside_a_wait(way, outcome, sets, mebibytes):
    """Each call leaves a record of a kilobyte."""
    kernel, memory = cl.kernel(program, "first"), cl.buffer(4)
    with waiting_thread(way, int(outcome)):
        for number in range(int(sets)):
            cl.call("SetKernelArg", kernel, 1, 1000, cl.uint(number) + bytes(996))
        size = settled_spool(mebibytes)
    cl.launch(kernel, 1, memory)
    return cl.read(memory, 1), size


def repeats():
    return Stream().send([1] * 20), spool_mebibytes("0.ring.*")


def changes_through_maps():
    stream = Stream()
    stream.upload(0)
    for piece in range(20):
        words = cl.mapped(stream.frame, cl.MAP_WRITE, FRAME_WORDS)
        words[piece * PIECE_WORDS] += 1000
        cl.enqueue("UnmapMemObject", stream.frame, words)
        cl.finish()
    return stream.pick(), spool_mebibytes("0.ring.*")


def outruns_the_recorder(frames, then):
    """The recorder stands still for the middle third of the frames, or is gone from there on."""
    stream, third, recorder = Stream(), int(frames) // 3, os.getppid()
    stream.send(range(third))
    os.kill(recorder, signal.SIGSTOP)
    stream.send(range(third, 2 * third))
    size = spool_mebibytes()
    os.kill(recorder, getattr(signal, then))
    return stream.send(range(2 * third, 3 * third)), size


def forks():
    """Each process repeats old frames and sends new ones, while its parent goes on too."""
    stream = Stream()
    stream.send(range(6))
    for generation in (1, 2):
        if child := os.fork():
            picked = stream.send([0, 10 * generation])
            os.waitpid(child, 0)
            return picked
        stream.send([1, 10 * generation, 10 * generation + 1])
    return stream.send([2, 30])


def endless():
    """Three threads send the same frames until they are killed, and print a line after each."""

    def send(stream):
        for number in itertools.count():
            stream.send([number])
            os.write(sys.stdout.fileno(), b"frame\n")

    for stream in Stream(), Stream():
        threading.Thread(target=send, args=[stream]).start()
    send(Stream())


def stops_inside_an_upload():
    """The first touch of a frame's last page waits until another thread has sent a whole frame."""
    libc, slow, other = ctypes.CDLL(None), Stream(), Stream()
    slow.host = (ctypes.c_uint32 * FRAME_WORDS).from_buffer(mmap.mmap(-1, 4 * FRAME_WORDS))
    last_page = ctypes.c_void_p(ctypes.addressof(slow.host) + 4 * FRAME_WORDS - mmap.PAGESIZE)
    thread, has_sent = threading.Thread(target=other.send, args=[[7]]), []
    other.send([1])

    @ctypes.CFUNCTYPE(None, ctypes.c_int)
    def on_fault(_):
        thread.start()
        thread.join(PATIENT_SECONDS)
        has_sent.append(not thread.is_alive())
        libc.mprotect(last_page, mmap.PAGESIZE, mmap.PROT_READ)

    libc.signal(signal.SIGSEGV, on_fault)
    libc.mprotect(last_page, mmap.PAGESIZE, 0)
    return slow.send([3]), has_sent


if __name__ == "__main__":
    cl.main(globals())
