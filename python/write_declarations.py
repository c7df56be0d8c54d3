"""Writes clreplay/_declarations.py, from which cffi calls the library with no compiler at hand.

It has all that <clreplay/clreplay.h> includes, and serves every version of Python.
Usage: write_declarations.py COMPILER INCLUDE_FOLDER OUTPUT
"""

import re
import subprocess
import sys
from pathlib import Path

import cffi


def own_declarations(compiler: str, folder: str) -> str:
    """Expands the macros, and leaves out the system's headers, whose types cffi knows."""
    done = subprocess.run(
        [compiler, "-E", "-std=c11", "-D__attribute__(x)=", "-I.", "clreplay/clreplay.h"],
        cwd=folder,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    lines = []
    is_own = False
    for line in done.stdout.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_own = marker[1].removeprefix("./").startswith("clreplay/")
        elif is_own:
            lines.append(line)
    return "\n".join(lines)


def main(compiler: str, folder: str, output: str) -> None:
    builder = cffi.FFI()
    builder.cdef(own_declarations(compiler, folder))
    builder.set_source("clreplay._declarations", None)
    builder.emit_python_code(output)
    # cffi leaves an unchanged file alone, which a build would take for work still to do.
    Path(output).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
