"""A patched replay equals, bit for bit, the program itself given that value."""

import struct
from pathlib import Path

import numpy as np
import pytest

from scalars import CODES
from support.harness import as_json, clreplay, last_message, plain, record, run, saved


def extremes(code):
    if code in "fd":
        return [0.1, -0.0, 1e-38, -3e38, float("inf")]
    limits = np.iinfo(code)
    return [limits.min, limits.max, 100]


def test_every_scalar_and_vector_type(driver):
    record("patchable", "every_type")
    names = [a["name"] for a in as_json("info", "t.cltrace")["kernels"][0]["arguments"][1:]]
    assert len(names) == 2 * len(CODES)
    for turn in range(2):
        patches, given = [], []
        for name in names:
            scalar, lanes = name.split("_")
            pool = extremes(CODES[scalar])
            values = [pool[(turn + lane) % len(pool)] for lane in range(int(lanes))]
            text = ",".join(map(repr, values))
            patches += ["--set", f"echo.{name}={text if lanes == '1' else f'({text})'}"]
            given.append(f"{name}={struct.pack(lanes + CODES[scalar], *values).hex()}")
        assert saved(*patches) == plain("patchable", "every_type", *given)


def test_typedefs_are_resolved_on_the_device(driver):
    record("patchable", "typedefs")
    expected = plain("patchable", "typedefs", "0.3", "65535")
    assert (
        saved("--set", "k.gain=0.3", "--set", "k.p=(1,65535)", "--save", "last=v.npy") == expected
    )
    assert np.load("v.npy").dtype == np.float32
    assert "out of range for ushort" in run("--set", "k.p=65536", code=2)["error"]
    assert "give its bytes as hex:" in run("--set", "k.b=1", code=2)["error"]
    assert saved("--set", "k.b=hex:02000000") == plain("patchable", "typedefs", "2", "4")


@pytest.mark.parametrize(
    ("patches", "factors"),
    [
        (["step_up.by=9"], [9, 9, 9, 9, 9, 9]),
        (["step_up@2.1=0x10"], [1, 1, 16, 4, 5, 5]),
        (["0/step_up@1-3.by=9"], [1, 9, 9, 9, 5, 5]),
        (["step_up@0-99:2.by= 9 "], [9, 1, 9, 4, 9, 5]),
        (["step_up.by=7", "step_up@4.by=1e2"], [7, 7, 7, 7, 100, 7]),
    ],
)
def test_launch_ranges(patches, factors):
    record("patchable", "steps", 1, 1, 1, 4, 5, 5)
    assert saved(*(f"--set={patch}" for patch in patches)) == plain("patchable", "steps", *factors)


def test_buffers_and_local_memory(driver):
    record("patchable", "buffers")
    np.save("fifty.npy", np.arange(50, 114, dtype=">u4").reshape(8, 8))
    np.arange(50, 114, dtype=np.uint32).tofile("fifty.bin")
    for patch, arguments in [
        ("add.bias=null", ["null"]),
        ("add.bias=zeros:256", ["zeros"]),
        ("add.bias=file:fifty.npy", [50]),
        ("add.v=file:fifty.bin", [1, 50]),
        ("add.tile=local:1024", []),
    ]:
        assert saved("--set", patch) == plain("patchable", "buffers", *arguments), patch


def test_a_null_buffer_can_get_contents():
    record("patchable", "buffers", "null")
    assert saved("--set", "add.bias=zeros:256") == plain("patchable", "buffers", "zeros")
    assert run("--set", "add.gain=2")["status"] == "patched"


def test_outputs_as_numpy_arrays():
    record("patchable", "steps", 5)
    run("--save", "read0=a.npy", "--save", "last:uchar4=b.NPY")
    expected = np.arange(64, dtype=np.uint32) * 2 + 5
    for path, array in [("a.npy", expected), ("b.NPY", expected.view(np.uint8).reshape(64, 4))]:
        loaded = np.load(path)
        assert loaded.dtype == array.dtype
        assert np.array_equal(loaded, array)


def test_each_mistake_gets_its_message():
    record("patchable", "buffers")
    np.save("doubles.npy", np.zeros(64))
    Path("short.npy").write_bytes(Path("doubles.npy").read_bytes()[:-4])
    Path("text.npy").write_text("1,2,3 and so on")
    Path("empty").write_text("")
    for option, message in {
        "--set=sub.gain=1": 'launches no kernel "sub"; it has add',
        "--set=3/add.gain=1": "it has 0/add",
        "--set=add.gian=1": 'kernel add has no argument "gian"; it has v, bias, tile, gain',
        "--set=add.4=1": "no argument",
        "--set=add@2.gain=1": "has the launches 0 to 1",
        "--set=add@1-0.gain=1": "must count upwards",
        "--set=add.gain": "has no =",
        "--set=add=1": "not a target",
        "--set=add.gain=-1": "out of range for uint, which takes whole numbers from 0 to",
        "--set=add.gain=1.5": "no value for uint",
        "--set=add.gain=(1,2)": "has 2 numbers, and the argument takes 1",
        "--set=add.gain=null": "no value for uint",
        "--set=add.gain=hex:01": "8 hexadecimal digits",
        "--set=add.tile=64": "it takes local:BYTES",
        "--set=add.tile=local:0": "not a number of bytes",
        "--set=add.v=local:64": "it takes null, zeros:BYTES or file:PATH",
        "--set=add.v=file:none": "No such file",
        "--set=add.v=file:empty": "holds no data",
        "--set=add.v=file:doubles.npy": "it holds double, and the target takes uint",
        "--set=add.v=file:short.npy": "promises 64 elements",
        "--set=add.v=file:text.npy": "not a NumPy file",
        "--save=read1=x": "the trace has read0 to read0",
        "--save=last:real=x": "not an OpenCL number type",
        "--save=last=t.cltrace": "would replace the input",
        "--save=last=/dev/full": "No space left on device",
    }.items():
        assert message in last_message(clreplay("run", "t.cltrace", option, code=2)), option
