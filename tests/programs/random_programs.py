"""Small seeded programs whose host may react and whose kernels may stray, for any value of `p`.

`play SEED TRAITS` runs one at the recorded value. `truth SEED TRAITS` runs it at each value, with
room around each buffer, and tells its last read and whether it stored into that room.
"""

import random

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


class Program:
    """All random choices are made before a value is read, so each `p` runs the same program."""

    def __init__(self, seed, p, kernels, roomy):
        self.rng, self.p, self.kernels = random.Random(seed), p, kernels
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
        cl.launch(self.kernels[name], min(SIZES), y, x, cl.uint(p), cl.uint(n), *more)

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


def build():
    program = cl.build(SOURCE)
    return {name: cl.kernel(program, name) for name in ("vary", "fixed", "other", "cast", "stray")}


def play(seed, traits):
    return Program(seed, RECORDED, build(), roomy=False).run(traits)


def truth(seed, traits):
    kernels, results = build(), []
    for p in VALUES:
        program = Program(seed, p, kernels, roomy=True)
        results.append({"last": program.run(traits), "strayed": program.has_strayed})
    return results


cl.main(globals())
