"""Kernels that print. Each function returns nothing: the text is its result."""

import ctypes
import os
import sys
import tempfile

from cl import buffer, build, finish, kernel, launch, read, uint, words

libc = ctypes.CDLL(None)
SOURCE = r"""
kernel void quiet(global uint *v) { v[get_global_id(0)] += 1; }
kernel void greet(uint n) { printf("hello %u from %u\n", n, (uint)get_global_id(0)); }
kernel void show(global uint *v, uint n) {
    printf("step %u item %u has %u\n", n, (uint)get_global_id(0), v[get_global_id(0)]);
}
"""


def steps():
    """Launches 1, 4 and 7 greet, and 2, 5 and 8 show."""
    program = build(SOURCE)
    quiet, greet, show = (kernel(program, name) for name in ("quiet", "greet", "show"))
    values = buffer(words(range(0, 40, 10)))
    for step in range(3):
        launch(quiet, 4, values)
        launch(greet, 4, uint(step))
        launch(show, 4, values, uint(step))
    finish()
    read(values, 4)


def redirected():
    """It prints text of its own, and catches the kernels' text in a file."""
    libc.puts(b"hello 7 from 7")
    libc.fflush(None)
    with tempfile.TemporaryFile() as caught:
        output = os.dup(1)
        os.dup2(caught.fileno(), 1)
        steps()
        libc.fflush(None)
        os.dup2(output, 1)
        caught.seek(0)
        print("".join(sorted("caught " + line.decode() for line in caught)), end="")
    libc.puts(b"hello 8 from 8")


def run(body, items, *options):
    values = buffer(words(range(items)))
    text = f"kernel void say(global uint *v) {{ uint i = get_global_id(0); {body} }}"
    launch(kernel(build(text, *options), "say"), items, values, local=1)
    return values


def body(text, items="64"):
    read(run(text, int(items)), 1)


def included():
    read(run('\n#include "say.h"\n', 2, "-I ."), 1)


def unwaited():
    values = buffer(words(1))
    function = kernel(build(SOURCE), "greet")
    launch(function, 1, uint(1))
    read(values, 1)
    launch(function, 1, uint(2))
    os._exit(0)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
