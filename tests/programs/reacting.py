"""Hosts that act on what they have read, and hosts that cannot. Each prints its last output."""

import ctypes

import cl

SOURCE = """
kernel void advance(global uint *x, global uint *more, uint by, uint extra) {
    x[0] += by + extra;
    more[0] = x[0] < 12;
}
kernel void up(global uint *x) { x[0] += 100; }
kernel void twice(global uint *x) { x[0] *= 2; }
"""
FINE_GRAINED = 1 | 1 << 10


class Host:
    """Each reaction follows one launch, and makes no difference at the recorded `by` of 3."""

    def __init__(self, by, flag=None):
        self.program = cl.build(SOURCE)
        self.x = cl.buffer(cl.words([0, 7]))
        self.more = flag or cl.buffer(cl.words(1))
        self.by = by
        self.kernel = cl.kernel(self.program, "advance")
        self.advance()

    def advance(self, extra=0):
        cl.launch(self.kernel, 1, self.x, self.more, cl.uint(self.by), cl.uint(extra))

    def other(self, name):
        cl.launch(cl.kernel(self.program, name), 1, self.x)

    def is_far(self):
        return not cl.read(self.more, 1)[0]

    def result(self):
        return cl.read(self.x, 2)

    def unmap(self, view):
        cl.enqueue("UnmapMemObject", self.x, view)


def loop(by=3):
    host = Host(by)
    while not host.is_far():
        host.advance()
    return host.result()


def same(by=3):
    host = Host(by)
    host.advance(10 * host.is_far())
    return host.result()


def branch(by=3):
    host = Host(by)
    host.other("up" if host.is_far() else "twice")
    return host.result()


def copy(by=3):
    host = Host(by)
    tables = [cl.buffer(cl.words([value])) for value in (1, 2)]
    cl.enqueue("CopyBuffer", tables[host.is_far()], host.x, 0, 4, 4)
    return host.result()


def fill(by=3):
    host = Host(by)
    cl.enqueue("FillBuffer", host.x, cl.uint(host.is_far()), 4, 4, 4)
    return host.result()


def part(by=3):
    host = Host(by)
    return cl.read(host.x, 1, 4 * host.is_far())


def clamp(by=3, flags=cl.MAP_READ | cl.MAP_WRITE):
    host = Host(by)
    view = cl.mapped(host.x, flags, 2)
    view[0] = min(view[0], 10)
    host.unmap(view)
    return host.result()


def clamp_in_a_map_for_writing(by=3):
    return clamp(by, cl.MAP_WRITE)


def host_array(by=3):
    flag = cl.words(64)
    host = Host(by, cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 256, flag))
    cl.finish()
    host.other("twice" if flag[0] else "up")
    return host.result()


def fine_grained(by=3):
    cl.need(cl.device_number(0x1053) & 2)
    address = cl.invoke("SVMAlloc", ctypes.c_void_p, (cl.context, FINE_GRAINED, 4, 0))
    flag = (ctypes.c_uint32 * 1).from_address(address)
    host = Host(by, flag)
    cl.finish()
    host.other("twice" if flag[0] else "up")
    return host.result()


def look(by=3):
    host = Host(by)
    host.unmap(cl.mapped(host.x, cl.MAP_READ | cl.MAP_WRITE, 2))
    host.advance()
    return host.result()


def two_reads(by=3):
    host = Host(by)
    host.is_far()
    return host.result()


def unfinished_read(by=3):
    host = Host(by)
    flag = cl.words(1)
    cl.read_into(host.more, flag, blocking=False)
    host.other("twice")
    return host.result()


def mapped_host_array(by=3):
    flag = cl.words(64)
    host = Host(by, cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 256, flag))
    host.other("twice")
    cl.finish()
    cl.mapped(host.more, cl.MAP_READ, 64)
    return host.result()


cl.main(globals())
