"""Runs the work that a JSON object describes, so that a test can rerun it with any change.

`text` and `options` make the program; with `library`, that is compiled apart and linked. Each of
`kernels` is launched `turns` times over `size` and `local`, on a buffer of 256 uints and then
`arguments`: hexadecimal bytes, a list of uints for a buffer, a local size, or null.
"""

import json

import cl

WORDS = 256


def make_program(work):
    options = work.get("options")
    if "library" not in work:
        return cl.build(work["text"], options)
    units = [cl.source(work["text"]), cl.source(work["library"])]
    for unit in units:
        cl.call("CompileProgram", unit, 0, None, options and options.encode(), 0, *[None] * 4)
    return cl.create("LinkProgram", cl.context, 0, None, None, 2, cl.handles(*units), None, None)


def argument(value):
    if isinstance(value, str):
        return bytes.fromhex(value)
    return cl.buffer(cl.words(value)) if isinstance(value, list) else value


def run(description):
    work = json.loads(description)
    if "extension" in work:
        cl.need_extension(work["extension"])
    program, out = make_program(work), cl.buffer(cl.words(range(WORDS)))
    arguments = [argument(value) for value in work.get("arguments", [])]
    for name in work.get("kernels", ["k"]) * work.get("turns", 1):
        function = cl.kernel(program, name)
        cl.launch(function, work.get("size", 64), out, *arguments, local=work.get("local"))
    return cl.read(out, WORDS)


cl.main(globals())
