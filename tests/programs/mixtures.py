"""A seeded mix of all kinds of memory, queues and waits, checked against a model in Python.

It returns the final contents of one buffer, into which all the others are summed.
"""

import random
from ctypes import c_void_p

import cl
import shared_memory as svm

N, MASK = 64, 2**32 - 1


class Memory:
    """`handle` is what a kernel takes, and `array` what the host may touch directly."""

    def __init__(self, kind, values):
        self.kind, self.model, self.array = kind, list(values), None
        if kind in ("coarse", "fine"):
            self.handle = svm.part(svm.allocate(N + 8, svm.FINE * (kind == "fine")), 8, N)
            svm.copy(self.handle, cl.words(values))
            self.array = self.handle if kind == "fine" else None
        elif kind == "host array":
            self.array = svm.page_aligned(N)
            self.array[:] = values
            self.handle = cl.create("CreateBuffer", cl.context, cl.USE_HOST_PTR, 4 * N, self.array)
        else:
            self.handle = cl.buffer(cl.words([0] * 1024 * (kind == "part") + values))
            if kind == "part":
                self.handle = cl.sub_buffer(self.handle, 4096, 4 * N)
        self.is_buffer = isinstance(self.handle, c_void_p)


class Mixture:
    """Each command waits for the one before it, on whichever queue."""

    def __init__(self, seed):
        self.random = random.Random(int(seed))
        self.queues = [cl.queue, cl.new_queue(), cl.new_queue(cl.OUT_OF_ORDER)]
        self.last, self.keep = [], []
        kinds = ["buffer", "part", "coarse", "fine", "fine", "host array"]
        self.memories = [Memory(kind, self.values(N)) for kind in kinds]

    def values(self, count):
        return [self.random.getrandbits(32) for _ in range(count)]

    def issue(self, function, *arguments):
        queue = self.random.choice(self.queues)
        self.last = [function(*arguments, on=queue, after=self.last)]
        cl.call("Flush", queue)

    def wait(self):
        for event in self.last:
            cl.wait(event)

    def scale(self, memory, _):
        by = self.random.randrange(3, 99, 2)
        self.issue(cl.launch, svm.scale, N, memory.handle, cl.uint(by))
        memory.model = [(value * by + i) & MASK for i, value in enumerate(memory.model)]

    def add(self, source, target):
        self.issue(cl.launch, svm.add, N, source.handle, target.handle)
        target.model = [(a + b) & MASK for a, b in zip(source.model, target.model, strict=True)]

    def upload(self, memory, _):
        first, host = self.random.randrange(N - 5), cl.words(self.values(5))
        self.keep.append(host)
        if memory.is_buffer:
            self.issue(cl.write, memory.handle, host, 4 * first, False)
        else:
            self.issue(cl.enqueue, "SVMMemcpy", 0, svm.part(memory.handle, first, 5), host, 20)
        memory.model[first : first + 5] = host

    def download(self, memory, _):
        host = cl.words(N)
        if memory.is_buffer:
            self.issue(cl.read_into, memory.handle, host)
        else:
            self.issue(cl.enqueue, "SVMMemcpy", 1, host, memory.handle, 4 * N)
        assert list(host) == memory.model

    def touch(self, memory, _):
        index, (value,) = self.random.randrange(N), self.values(1)
        self.wait()
        if memory.array:
            assert list(memory.array) == memory.model
            memory.array[index] = value
        elif memory.is_buffer:
            array = cl.mapped(memory.handle, cl.MAP_WRITE, N)
            array[index] = value
            self.issue(cl.enqueue, "UnmapMemObject", memory.handle, array)
        else:
            cl.enqueue("SVMMap", 1, cl.MAP_WRITE, memory.handle, 4 * N)
            memory.handle[index] = value
            self.issue(cl.enqueue, "SVMUnmap", memory.handle)
        memory.model[index] = value

    def renew(self, memory, _):
        self.wait()
        self.keep.append(memory)
        self.memories[self.memories.index(memory)] = Memory(memory.kind, self.values(N))

    def run(self):
        steps = [self.scale, self.add, self.add, self.upload, self.download, self.touch, self.renew]
        for _ in range(120):
            self.random.choice(steps)(*self.random.sample(self.memories, 2))
        total, *others = self.memories
        for memory in others:
            self.add(memory, total)
        self.download(total, None)
        return total.model


cl.main({"mix": lambda seed: Mixture(seed).run()})
