"""Small seeded programs whose host may react and whose kernels may stray, for any value of `p`.

`play SEED TRAITS` runs one at the recorded value. `truth SEED TRAITS` runs it at each value, with
room around each buffer, and tells its last read and whether it stored into that room.
"""

import functools
import random
import struct

import cl

RECORDED, VALUES = 1, range(24)
SIZES = [64, 64, 100, 37]
ROOM = 1024  # words; sub-buffers start at multiples of it
UNTOUCHED, MASK = 0x5EED, 0xFFFFFFFF
SOURCE = """
#define BUFFERS global uint *y, global const uint *x
#define I get_global_id(0)
kernel void vary(BUFFERS, uint p, uint n) { y[I] = y[I] * 3 + x[I] * p + n; }
kernel void fixed(BUFFERS, uint q, uint n) { y[I] = (y[I] ^ q) + x[I] + n; }
kernel void other(BUFFERS, uint q, uint n) { y[I] = y[I] * 5 - x[I] + q * n; }
kernel void cast(BUFFERS, uint q, uint n) { *(global uint *)&x[I] += y[I] + q + n; }
kernel void stray(BUFFERS, uint p, uint n, uint when, int where, uint how) {
    y[I] += x[I] + p * n;
    if (I == 0 && p % 11 == when) y[where] = how == 0 ? 0 : how == 1 ? y[where] + 1 : p * n; }
"""
IMAGE_SOURCE = """
#define I get_global_id(0)
#define AT (int2)(I % 8, I / 8)
kernel void paint(write_only image2d_t y, global const uint *x, uint p, uint n) {
    write_imageui(y, AT, (uint4)(x[I], p, n, 1)); }
kernel void scan(global uint *y, read_only image2d_t x, uint q, uint n) {
    uint4 pixel = read_imageui(x, AT); y[I] += pixel.x * q + pixel.y * n + pixel.z; }
"""


class Program:
    """All random choices are made before a value is read, so each `p` runs the same program."""

    def __init__(self, seed, p, roomy):
        self.rng, self.p = random.Random(seed), p
        self.ways, self.image = ["whole"], None
        self.has_strayed = False
        self.buffers = [self.new_buffer(size, roomy) for size in SIZES]

    def new_buffer(self, size, roomy):
        contents = [self.rng.getrandbits(32) for _ in range(size)]
        if not roomy:
            return cl.buffer(cl.words(contents))
        around = cl.buffer(cl.words([UNTOUCHED] * ROOM + contents + [UNTOUCHED] * ROOM))
        return cl.sub_buffer(around, 4 * ROOM, 4 * size)

    def pick(self):
        """A buffer, another, and the first one's size."""
        one, other = self.rng.sample(range(len(SIZES)), 2)
        return self.buffers[one], self.buffers[other], SIZES[one]

    def number(self):
        return self.rng.randrange(1, 1 << 20)

    def launch(self, name, y, x, p, n, *more):
        way = self.rng.choice(self.ways) if self.image else "whole"
        cl.launch(kernel(name, way), min(SIZES), y, x, cl.uint(p), cl.uint(n), *more)

    def peek(self, memory):
        return cl.read(memory, 1)[0] >> 4

    def through_map(self, memory, size, flags, changes):
        words = cl.mapped(memory, flags, size)
        for index, value in changes(words).items():
            words[index] = value & MASK
        cl.enqueue("UnmapMemObject", memory, words)

    # Commands whose host does the same at each value.

    def vary(self):
        self.launch("vary", *self.pick()[:2], self.p, self.number())

    def fixed(self):
        self.launch("fixed", *self.pick()[:2], self.number(), self.number())

    def cast(self):
        self.launch("cast", *self.pick()[:2], self.number(), self.number())

    def copy(self):
        y, x, _ = self.pick()
        cl.enqueue("CopyBuffer", x, y, 4 * self.rng.randrange(8), 4 * self.rng.randrange(8), 4 * 20)

    def fill(self):
        pattern = cl.uint(self.number())
        cl.enqueue("FillBuffer", self.pick()[0], pattern, 4, 4 * self.rng.randrange(30), 4 * 7)

    def write(self):
        cl.write(self.pick()[0], cl.words([self.number()] * 5), 4 * self.rng.randrange(30))

    def stray(self):
        y, x, size = self.pick()
        where = self.rng.choice([-1, -1, size, size, -3, size + 5])
        when, how = self.rng.randrange(2, 11), self.rng.randrange(3)
        self.has_strayed |= self.p % 11 == when
        more = (cl.uint(value & MASK) for value in (when, where, how))
        self.launch("stray", y, x, self.p, self.number(), *more)

    def through_image(self):
        y, x, _ = self.pick()
        self.launch("paint", self.image, x, self.p, self.number())
        self.launch("scan", y, self.image, self.number(), self.number())

    def copy_pixels(self):
        corner, part = cl.sizes(self.rng.randrange(6), self.rng.randrange(3), 0), cl.sizes(2, 2, 1)
        y, x, _ = self.pick()
        # PoCL 3.1 crashes on a copy between an image and a sub-buffer.
        between = cl.buffer(128)
        cl.enqueue("CopyBuffer", x, between, 0, 0, 128)
        cl.enqueue("CopyImageToBuffer", self.image, between, corner, part, 16)
        cl.enqueue("CopyBufferToImage", between, self.image, 32, corner, part)
        cl.enqueue("CopyBuffer", between, y, 0, 8, 128)

    def look(self):
        memory, _, size = self.pick()
        cl.read(memory, size)

    def look_through_map(self):
        memory, _, size = self.pick()
        self.through_map(memory, size, cl.MAP_READ | cl.MAP_WRITE, lambda _: {})

    def poke_through_map(self):
        memory, _, size = self.pick()
        flags = self.rng.choice([cl.MAP_WRITE, cl.MAP_READ | cl.MAP_WRITE])
        changes = {index: self.number() for index in self.rng.sample(range(size), 3)}
        self.through_map(memory, size, flags, lambda _: changes)

    # Commands that the host bases on what it has read.

    def set_from_read(self):
        y, x, _ = self.pick()
        self.launch("fixed", y, x, 7, 7)
        self.launch("fixed", y, x, 7, 7 + self.peek(y) % 2)

    def branch_on_read(self):
        y, x, _ = self.pick()
        self.launch("other" if self.peek(y) % 2 else "fixed", y, x, 3, 4)

    def loop_on_read(self):
        y, x, _ = self.pick()
        for _ in range(1 + self.peek(y) % 3):
            self.launch("other", y, x, 3, 4)

    def upload_from_read(self):
        y, x, _ = self.pick()
        cl.write(x, cl.words([self.peek(y)]))

    def copy_by_read(self):
        y, x, _ = self.pick()
        cl.enqueue("CopyBuffer", x, y, 4 * (self.peek(y) % 8), 0, 4 * 20)

    def change_through_map(self):
        memory, _, size = self.pick()
        flags = self.rng.choice([cl.MAP_WRITE, cl.MAP_READ | cl.MAP_WRITE])
        self.through_map(memory, size, flags, lambda words: {1: words[0] + 1})

    def run(self, traits):
        """Returns the last read."""
        steps = [self.vary, self.fixed, self.cast, self.copy, self.fill, self.write]
        steps += self.rng.choices(steps, k=4)
        if "strays" in traits:
            steps += [self.stray] * 2
        if "obstacles" in traits:
            self.ways, self.image = ["whole", "loose", "linked"], new_image()
            steps += [self.through_image, self.through_image, self.copy_pixels]
        if "looks" in traits:
            steps += [self.look, self.look_through_map, self.poke_through_map]
        if "reacts" in traits:
            reactions = [self.set_from_read, self.branch_on_read, self.loop_on_read]
            reactions += [self.upload_from_read, self.copy_by_read, self.change_through_map]
            steps += [self.vary] * 3 + [self.rng.choice(reactions)]
        self.rng.shuffle(steps)
        for step in [self.vary, *steps]:
            step()
        last, *others = self.buffers
        for memory in self.rng.sample(others, self.rng.choice([1, 3, 3])):
            self.launch("fixed", last, memory, 1, 2)
        return cl.read(last, SIZES[0])


def new_image():
    shape = struct.pack("I6QIIQ", 0x10F1, 8, 5, 1, *[0] * 6)
    form = cl.words([0x10B5, 0x10DC])
    return cl.create("CreateImage", cl.context, cl.COPY_HOST_PTR, form, shape, cl.words(160))


@functools.cache
def build(text, way):
    """The launches of a "loose" build loop over the points of a batch."""
    if way != "linked":
        return cl.build(text, "-cl-fast-relaxed-math" if way == "loose" else None)
    unit = cl.source(text)
    cl.call("CompileProgram", unit, 0, None, None, 0, None, None, None, None)
    return cl.create("LinkProgram", cl.context, 0, None, None, 1, cl.handles(unit), None, None)


@functools.cache
def kernel(name, way):
    return cl.kernel(build(IMAGE_SOURCE if name in ("paint", "scan") else SOURCE, way), name)


def play(seed, traits):
    return Program(seed, RECORDED, roomy=False).run(traits)


def truth(seed, traits):
    results = []
    for p in VALUES:
        program = Program(seed, p, roomy=True)
        results.append({"last": program.run(traits), "strayed": program.has_strayed})
    return results


cl.main(globals())
