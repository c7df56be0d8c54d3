"""A program that a patch can make endless."""

import cl


def spins():
    """With a `limit` of 0, it never ends."""
    text = """kernel void spin(global volatile uint *v, uint limit) {
        do v[0] = v[0] % 1000 + 1; while (v[0] != limit); }"""
    cl.launch(cl.kernel(cl.build(text), "spin"), 1, v := cl.buffer(cl.words(1)), cl.uint(5))
    return cl.read(v, 1)


cl.main(globals())
