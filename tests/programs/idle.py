"""A program that builds more than it uses."""

import cl


def builds(launched="1"):
    """It builds three programs, and launches from the first so many."""
    values = cl.buffer(cl.words([1]))
    texts = [
        f"kernel void add{n}(global uint *v, uint by) {{ *v += by * {n}; }}" for n in (1, 2, 3)
    ]
    kernels = [cl.kernel(cl.build(text), f"add{n}") for n, text in enumerate(texts, 1)]
    for kernel in kernels[: int(launched)]:
        cl.launch(kernel, 1, values, cl.uint(1))
    return cl.read(values, 1) if int(launched) else []


cl.main(globals())
