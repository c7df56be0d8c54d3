"""No command destroys a file that the user did not mean it to."""

import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.harness import BUILD, CLREPLAY, POCL, ROOT, clreplay, execute, last_message

SWEEP = "sweep t.cltrace --vary diffuse.rate=0.1,0.2"
SOURCE = """#include "inc/outer"
kernel void diffuse(global float *next, global const float *now, float rate, int cells) {}
"""
INPUT, TWICE, TRACE = "would replace the input", "name one file", "would replace a trace"


@pytest.fixture(autouse=True)
def files(scratch):
    """Most have no ending, so that only their being an input can save them."""
    for folder in ("inc", "traces", "bin"):
        Path(folder).mkdir()
    for name in ("t.cltrace", "other", "traces/u.cltrace"):
        shutil.copy(ROOT / "traces/heat.cltrace", name)
    for name in ("data", "in0", "in7"):
        np.ones(256, "f4").tofile(name)
    for name in ("0.csv", "0.csv.json", "1.csv", "1.csv.json"):
        shutil.copy(ROOT / "tests/sweep/release-0.1.0" / name, name)
    shutil.copy(BUILD / "examples/heat", "app")
    shutil.copy(POCL, "pocl.icd")
    texts = {
        "points": "diffuse.rate\n0.1\n",
        "cells": "diffuse@0.now\nfile:data\n",
        "known": "t.cltrace\n",
        "source": SOURCE,
        "inc/outer": '#include "inner"\n',
        "inc/inner": "#define N 1\n",
        "bin/job": "./app\n",
        "main.c": "int main(void) {}\n",
        "notes.json": '{"mine": 1}',
        "old": "old",
        "old.partial": "mine",
        "0.csv.partial": "point,a copy of mine",
        "locked": "mine",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    Path("bin/job").chmod(0o755)
    Path("locked").chmod(0o444)
    os.link("data", "hard")
    os.symlink("data", "soft")
    os.symlink("new", "dangling")
    os.symlink(".", "here")


def contents():
    return {
        Path(folder, name): Path(folder, name).exists() and Path(folder, name).read_bytes()
        for folder, _, names in os.walk(".")
        for name in names
    }


def check_refusal(command, message):
    before = contents()
    env = os.environ | {"PATH": f"{Path('bin').resolve()}:{BUILD / 'bin'}:{os.environ['PATH']}"}
    done = execute("sh", "-c", f'exec "$0" {command}', CLREPLAY, code=2, env=env)
    assert contents() == before
    assert [message in line for line in done.stderr.splitlines()] == [True], done.stderr


@pytest.mark.parametrize(
    "command",
    [
        f"{SWEEP} -o r.csv --html t.cltrace",
        f"{SWEEP} -o r.csv --html here/./t.cltrace",
        "sweep t.cltrace --points points -o r.csv --html points",
        "sweep t.cltrace --points cells -o r.csv --html data",
        "sweep t.cltrace --points cells -o data",
        "sweep t.cltrace --points old.partial -o old",
        "sweep t.cltrace --vary diffuse@0.now=null,FILE:data -o r.csv --html data",
        "sweep t.cltrace --vary diffuse@0.now=file:in0 --save 'last=in{point}' -o r.csv",
        "sweep t.cltrace --vary diffuse.rate=0..7 --set diffuse@0.now=file:in7 "
        "--save 'last=in{point}' -o r.csv",
        "sweep t.cltrace --vary source:0=file:source -o inc/inner",
        f"{SWEEP} --set diffuse@0.now=file:notes.json -o notes",
        "sweep --rerun --vary diffuse.rate=1 -o app -- ./app",
        "sweep --rerun --vary diffuse.rate=1 -o r.csv --html data -- ./app data",
        "merge -o r.csv --html 1.csv 0.csv 1.csv",
        "merge -o r.csv --html 1.csv.json 0.csv 1.csv",
        "compare t.cltrace --known known --junit known",
        "compare t.cltrace --baseline 0:0 --candidate-set diffuse@0.now=file:data --html data",
        "run t.cltrace --set diffuse@0.now=file:data --save last=data",
        "run t.cltrace --set diffuse@0.now=file:data --save last=hard",
        "run t.cltrace --set diffuse@0.now=file:soft --timeline data",
        "run t.cltrace --set source:0=file:source --save last=inc/inner",
        "run t.cltrace --device ./pocl.icd --timeline pocl.icd",
        "edit t.cltrace --set diffuse@0.now=file:data -o data",
        "reduce t.cltrace --test 'sh bin/job' -o bin/job",
        "record -o app -- ./app",
        "record -o bin/job -- job",
        "record -o bin/job -- sh bin/job",
        "record -o data -- ./app 0.1 --input=data",
        "record -o data -- sh -c './app <data'",
        "record -o data -- ./app <data",
        "record -o other -- clreplay run other",
        "record -o source --set source:0=file:source -- ./app",
    ],
)
def test_an_output_is_no_input(command):
    check_refusal(command, INPUT)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare t.cltrace --html new --junit here/new", TWICE),
        ("compare t.cltrace --html new --junit dangling", TWICE),
        ("run t.cltrace --save last=new --save diffuse@0.next=./new", TWICE),
        ("run t.cltrace --save last=data --timeline hard", TWICE),
        (f"{SWEEP} -o r.csv --html r.csv.json", TWICE),
        (f"{SWEEP} -o new1 --save 'last=new{{point}}'", TWICE),
        (f"{SWEEP} -o r.csv --save last=new --save diffuse@0.next=new", TWICE),
        (f"{SWEEP} -o notes >>notes.json", TWICE),
        ("compare --html traces/u.cltrace t.cltrace", TRACE),
        ("compare t.cltrace --junit other", TRACE),
        ("run t.cltrace --timeline other", TRACE),
        ("run t.cltrace --save last=other", TRACE),
        (f"{SWEEP} -o other", TRACE),
        (f"{SWEEP} -o r.csv --save 'last=traces/u.cltrace'", "promises a trace"),
        ("merge -o other 0.csv 1.csv", TRACE),
        (f"{SWEEP} -o r.csv --html 0.csv", "would replace a sweep's results"),
        (f"{SWEEP} -o notes", "also writes notes.json"),
        ("merge -o notes 0.csv 1.csv", "also writes notes.json"),
        (f"{SWEEP} -o old", "also writes old.partial"),
        (f"{SWEEP} -o 0.csv", "also writes 0.csv.partial"),
        ("record -o app -- env ./bin/job", "would replace a program"),
        ("record -o bin/job -- ./app", "would replace an executable"),
        ("record -o main.c -- ./app", "would replace a source file"),
        ("trim t.cltrace --launches 0 -o notes.json", "would replace JSON"),
        ("edit t.cltrace -o locked", "write-protected"),
    ],
)
def test_an_output_replaces_nothing_else(command, message):
    check_refusal(command, message)


@pytest.mark.parametrize(
    ("command", "way_on"),
    [
        ("run t.cltrace --save last=all.npz", ".npy, .png or .bin"),
        ("run t.cltrace --save last=all.npy.gz", ".npy, .png or .bin"),
        ("run t.cltrace --save last=all.JPG", ".npy, .png or .bin"),
        (f"{SWEEP} -o r.csv --save 'last=out/{{point}}.csv'", ".npy, .png or .bin"),
        (f"{SWEEP} -o r.xlsx", "in .csv"),
        ("run t.cltrace --timeline t.json.gz", "in .json"),
    ],
)
def test_an_ending_promises_no_other_format(command, way_on):
    check_refusal(command, way_on)


def test_an_archive_is_not_taken_for_elements():
    np.savez("all.npz", np.ones(256, "f4"))
    done = clreplay("run", "t.cltrace", "--set=diffuse@0.now=file:all.npz", code=2)
    assert "all.npz is a NumPy archive" in last_message(done)


@pytest.mark.parametrize(
    "command",
    [
        f"{SWEEP} -o r.csv --html r.html --save 'last=in{{point}}' --set diffuse@0.now=file:in7",
        "run t.cltrace --save last=out.h --save last=OUT.NPY --timeline t.json",
        "run t.cltrace --save last=/dev/null --timeline /dev/null",
        "record -o 0.5 -- ./app 0.5",
        "trim t.cltrace --launches 0 -o t.cltrace -o other",
    ],
)
def test_a_command_replaces_its_own_earlier_output(command):
    clreplay(*shlex.split(command))
    names = contents().keys()
    clreplay(*shlex.split(command))
    assert contents().keys() == names


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sweep t.cltrace --points points --points=cells -o r.csv", '"points" and "cells"'),
        (f"{SWEEP} --minimize 'max(last)' --minimize 'min(last)' -o r.csv", "--minimize is given"),
        ("compare t.cltrace --known known --known old", "--known is given twice"),
        ("record -o new --kernel a --kernel b -- ./app", "--kernel is given twice"),
    ],
)
def test_a_second_value_is_not_dropped(command, message):
    check_refusal(command, message)
