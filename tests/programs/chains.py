"""A seeded random chain of commands on overlapping buffers: as a program, and as a model of it."""

import random
import sys

BLOCK = 1024  # words; sub-buffers start at multiples of it
ROOTS = [3 * BLOCK, 3 * BLOCK, 100, 100, 37]
VIEWS = [(root, 0, size) for root, size in enumerate(ROOTS)] + [
    (0, BLOCK, BLOCK),
    (0, BLOCK, 2 * BLOCK),
    (1, 2 * BLOCK, 100),
]
SOURCE = """
kernel void vary(global uint *y, global const uint *x, uint p) {
    size_t i = get_global_id(0); y[i] = y[i] * 3 + x[i] * p; }
kernel void fixed(global uint *y, global const uint *x, uint p) {
    size_t i = get_global_id(0); y[i] = (y[i] ^ p) + x[i]; }
kernel void sneak(global uint *y, global const uint *x, uint p) {
    size_t i = get_global_id(0); ((global uint *)x)[i] += y[i] + p; }
"""
MASK = 0xFFFFFFFF


def commands(seed):
    """Each is (kind, view, other view, start, other start, count, number)."""
    rng = random.Random(seed)
    kinds = ["vary", "fixed", "fixed", "sneak", "copy", "fill", "write", "read"]
    chosen = ["vary", *rng.choices(kinds, k=40), "vary", "read", "read"]
    for kind in chosen:
        one = rng.randrange(len(VIEWS))
        apart = [n for n, view in enumerate(VIEWS) if view[0] != VIEWS[one][0]]
        other = rng.choice(apart if kind == "copy" else [*apart, one])
        most = (
            VIEWS[one][2]
            if kind in ("fill", "write", "read")
            else min(VIEWS[one][2], VIEWS[other][2])
        )
        count = rng.choice([most, most, rng.randint(1, most)])
        start, other_start = (rng.randint(0, max(0, VIEWS[v][2] - count)) for v in (one, other))
        if kind in ("vary", "fixed", "sneak"):
            start, other_start, count = 0, 0, 37 if most < BLOCK else BLOCK
        yield kind, one, other, start, other_start, count, rng.randrange(1000)


def model(seed, p):
    roots = [[root + i for i in range(size)] for root, size in enumerate(ROOTS)]
    outputs = []
    for kind, one, other, start, other_start, count, number in commands(seed):
        y, x = roots[VIEWS[one][0]], roots[VIEWS[other][0]]
        here, there = VIEWS[one][1] + start, VIEWS[other][1] + other_start
        if kind == "read":
            outputs.append(y[here : here + count])
        for i, j in zip(range(here, here + count), range(there, there + count), strict=True):
            if kind == "vary":
                y[i] = (y[i] * 3 + x[j] * p) & MASK
            elif kind == "fixed":
                y[i] = ((y[i] ^ number) + x[j]) & MASK
            elif kind == "sneak":
                x[j] = (x[j] + y[i] + number) & MASK
            elif kind == "copy":
                y[i] = x[j]
            elif kind != "read":
                y[i] = number + (i - here if kind == "write" else 0)
    return outputs


def play(seed):
    import cl

    program = cl.build(SOURCE)
    roots = [cl.buffer(cl.words(range(root, root + size))) for root, size in enumerate(ROOTS)]
    views = [cl.sub_buffer(roots[r], 4 * at, 4 * n) if at else roots[r] for r, at, n in VIEWS]
    for kind, one, other, start, other_start, count, number in commands(seed):
        y, x = views[one], views[other]
        if kind == "read":
            cl.read(y, count, 4 * start)
        elif kind == "write":
            cl.write(y, cl.words(range(number, number + count)), 4 * start)
        elif kind == "fill":
            cl.enqueue("FillBuffer", y, cl.uint(number), 4, 4 * start, 4 * count)
        elif kind == "copy":
            cl.enqueue("CopyBuffer", x, y, 4 * other_start, 4 * start, 4 * count)
        else:
            cl.launch(
                cl.kernel(program, kind), count, y, x, cl.uint(1 if kind == "vary" else number)
            )


if __name__ == "__main__":
    play(int(sys.argv[1]))
