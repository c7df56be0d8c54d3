"""`extract` and `info` give back what the program gave, without a driver."""

import json
from pathlib import Path

import numpy as np
import pytest

from support import trace_file
from support.harness import ROOT, as_json, clreplay, last_message, record, run


def extract(*options, **more):
    return as_json("extract", "t.cltrace", "-o", "out", *options, **more)


def files():
    return sorted(str(path.relative_to("out")) for path in Path("out").rglob("*") if path.is_file())


def test_every_part_is_written_without_a_driver(monkeypatch):
    record("variations", "parts")
    monkeypatch.setenv("OCL_ICD_VENDORS", "/nonexistent")
    assert sorted(extract()["files"]) == files()
    assert Path("out/programs/0/source.cl").read_text() == "#define HALF 0.5f\n"
    assert Path("out/programs/1/source.cl").read_text().endswith("v[0] *= HALF; }")
    assert Path("out/programs/1/options.txt").read_text() == "-DA=1\n"
    assert Path("out/programs/1/inputs.txt").read_text() == "0 half.h\n"
    assert Path("out/programs/2/inputs.txt").read_text() == "1\n"
    assert Path("out/programs/3/binary.bin").read_bytes() == Path("own.bin").read_bytes()
    assert np.fromfile("out/uploads/write0.bin", "f4").tolist() == [5, 6, 7]
    assert Path("out/uploads/write1.bin").read_bytes() == bytes(range(160)) * (1 << 17)
    assert np.fromfile("out/outputs/read0.bin", "f4").tolist() == [2.5, 6, 7]
    builds = as_json("info", "t.cltrace")["builds"]
    assert [(one["program"], one["step"], one["options"], one["inputs"]) for one in builds] == [
        (1, "compile", "-DA=1", [0]),
        (2, "link", "", [1]),
        (3, "build", "", []),
    ]
    assert "compiled with -DA=1\nprogram 2: linked from 1" in clreplay("info", "t.cltrace").stdout


def test_the_files_serve_as_patches():
    expected = json.loads(record("variations", "job", '{"gain": 3}').stdout)
    Path("gain.h").unlink()
    extract("--npy")
    assert Path("out/programs/0/include/gain.h").read_text().endswith("#define GAIN 3\n")
    assert np.load("out/outputs/read0.npy").tolist() == expected
    patches = ["source:0=file:out/programs/0/whole.cl", "write0=file:out/uploads/write0.npy"]
    run(*(f"--set={patch}" for patch in patches), "--save=last=again.npy")
    assert np.load("again.npy").tolist() == expected


def test_only_some_parts_and_those_that_the_trace_lacks():
    record("variations", "job", options=["--outputs", "hash"])
    result = extract("--only", "Write1, last")
    assert (files(), result["missing"]) == (["uploads/write1.bin"], ["read0"])
    done = clreplay("extract", "t.cltrace", "-o", "more", "--only", "write2", code=2)
    assert "2 uploads" in last_message(done)
    assert not Path("more").exists()


def test_an_included_name_cannot_leave_the_folder():
    def rename(one):
        if one["kind"] == "include":
            one["path"] = "../../../.."

    record("variations", "job")
    trace_file.change("t.cltrace", rename)
    extract("--only", "programs")
    assert [name for name in files() if "include" in name] == ["programs/0/include/0~.."]


def test_a_folder_with_files_is_left_alone():
    record("variations", "job")
    Path("out").mkdir()
    Path("out/mine").write_text("mine")
    assert "is there already" in extract(code=2)["error"]
    assert files() == ["mine"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("traces/*.cltrace")), ids=lambda path: path.stem)
def test_frozen_traces(path):
    info = as_json("info", path, "--all")
    result = as_json("extract", path, "-o", "out")
    sizes = {file.stem: file.stat().st_size for file in Path("out").glob("*/*.bin")}
    arrays = [one for one in info["writes"] + info["reads"] if one["name"] not in result["missing"]]
    assert sizes == {one["name"]: one["bytes"] for one in arrays}
    assert sizes
