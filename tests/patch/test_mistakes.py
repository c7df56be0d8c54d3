"""A patch that cannot apply gets a message that names the cause."""

from pathlib import Path

import numpy as np

from support.changes import CHANGES, DEFINES, NESTED, TILED, delta, described, kernel, nested
from support.harness import clreplay, last_message, record


def expect(messages):
    for patch, message in messages.items():
        done = clreplay("run", "t.cltrace", "--set", patch, code=2)
        assert message in last_message(done), patch


def test_constants():
    record(*described(delta(" = {{0}}")))
    np.save("turned.npy", np.zeros((80, 5), np.float32))
    np.save("doubles.npy", np.zeros((5, 80)))
    np.zeros(399, np.float32).tofile("short.bin")
    expect(
        {
            "constant:delta=file:turned.npy": "has the shape (80, 5), and the target has (5, 80)",
            "constant:delta=file:doubles.npy": "it holds double, and the target takes float",
            "constant:delta=file:short.bin": "its size is 1596 bytes, and the target's is 1600",
            "constant:detla=1": 'constant "detla"; it has delta',
            "constant:delta[5]=1": "the array has the indices 0 to 4",
            "constant:delta[0]=(1,2)": "has 2 numbers, and the target takes 80",
            "constant:delta=expr:k": '"k" has no value here',
            "constant:delta=expr:sqr(j)": 'there is no function "sqr"',
            "constant:delta=expr:1+": "the expression is malformed",
            "constant:delta=expr:1e39*j": "element 1: ",
            "constant:delta=expr:os.exit()": 'there is no function "os.exit"',
            "constant:delta=expr:dofile(j)": 'there is no function "dofile"',
            "constant:delta=expr:io.open'f'": 'and no "\'"',
            "constant:delta=expr:(function() while true do end end)()": 'no function "function"',
            "constant:delta=expr:1 while true do end": "the expression is malformed",
            "constant:delta=expr:" + "(" * 9999 + "1": "the expression is malformed",
        }
    )


def test_fields():
    record(*described({"text": NESTED} | nested()))
    expect(
        {
            "k.p.tapz=1": "it has flag, taps, big, corner; the nearest is taps",
            "k.p=1": "it is a struct of 64 bytes; add a field, such as .flag",
            "k.p.flag=300": "out of range for char",
            "k.p.corner.w=1": "no such lane",
            "k.v.x=1": "the argument is a pointer",
            "*k\udce6.p=1": "no kernel",
            "k.p.big=expr:p.big+1": "it depends on itself",
            "k.p.big=expr:recorded/2": "3.5",
        }
    )


def test_ranges_and_pointers():
    record(*CHANGES["global size"].before())
    expect(
        {
            "local-size:k=4x4": "the launch has 1 dimension",
            "local-size:k=0": "it takes a size from 1 up",
            "global-size:k=auto": "such as 4096 or 64x64",
            "local-size:kk=4": 'no kernel "kk"; it has k',
            "z*.gain=1": 'no kernel "z*"',
            "k.bias=local:64": "OpenCL allocates only local memory for an argument",
        }
    )
    done = clreplay("run", "t.cltrace", "--save", "k.bias=x", code=2)
    assert "give it a buffer with --set k.bias=zeros:BYTES" in last_message(done)


def test_programs():
    record(*described({"text": DEFINES, "options": "-DSCALE=2"}))
    Path("other.cl").write_text("kernel void other(global uint *v) {}")
    Path("wider.cl").write_text(kernel("", "uint more"))
    Path("utf16.cl").write_text(DEFINES, "utf-16")
    expect(
        {
            "define:SCAEL=3": "the nearest is SCALE",
            "text:get_globl_id=x": "get_global_id",
            "source:1=file:other.cl": "no such program; it has 0",
            "source:0=other.cl": "it takes file:PATH",
            "source:0=file:none.cl": "No such file",
            "source:0=file:other.cl": "has no kernel k, which the trace launches",
            "source:0=file:wider.cl": "has 2 arguments, and the trace has values for 1",
            "source:0=file:utf16.cl": "save the source as UTF-8",
        }
    )


def test_a_struct_that_a_patch_resizes_is_refused(driver):
    record(*CHANGES["packed field"].before())
    expect({"define:MORE=1": "the type of argument k_p has another size"})


def test_the_build_log_has_the_lines_of_the_original(driver):
    head = "#define N 2\nconstant uint t[2] = {\n  1,\n  2\n};\n/* here */"
    text = kernel("v[i] = t[i % N] + WORD;", head=head)
    line = 1 + [("WORD" in line) for line in text.splitlines()].index(True)
    record(*described({"text": text, "options": "-DWORD=1"}))
    for patches in [
        ["define:WORD=unknown"],
        ["define:N=1", "constant:t=7", "text:/* here */=\n\n\n", "text:WORD=unknown"],
    ]:
        done = clreplay("run", "t.cltrace", *(f"--set={patch}" for patch in patches), code=2)
        assert "does not build with --set " in done.stderr
        assert any(f":{line}:" in said and "unknown" in said for said in done.stderr.splitlines())


def test_a_live_patch_that_matches_nothing_fails():
    done = record(*described(TILED), options=["--set=k.gian=1"], code=2)
    assert 'kernel k has no argument "gian"' in done.stderr


def test_an_edit_never_costs_a_file():
    record(*described(TILED))
    Path("new.cltrace").write_text("old")
    clreplay("edit", "t.cltrace", "--set=text:gain +=gain ?", "-o", "new.cltrace", code=2)
    assert Path("new.cltrace").read_text() == "old"
    assert (
        "would replace the input" in clreplay("edit", "t.cltrace", "-o", "t.cltrace", code=2).stderr
    )
