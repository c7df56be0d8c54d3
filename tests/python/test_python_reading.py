"""What a trace holds, and the commands that judge it or write a new one."""

import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import clreplay
from support import wrong_drivers
from support.harness import DRIVERS, ROOT, as_json, record
from support.heat import HEAT, close, rod


def test_kernels_inputs_and_outputs():
    printed = json.loads(record("readable", "scaled").stdout)
    trace = clreplay.open("t.cltrace")
    [kernel] = trace.kernels
    assert (kernel.name, kernel.launches) == ("scale", 1)
    assert trace.kernels["scale"] == kernel
    assert ("scale" in trace.kernels, "note" in trace.kernels) == (True, False)
    assert (kernel.arguments["by"].type, kernel.arguments["by"].values) == ("uint", (3,))

    [launch] = trace.launches
    assert (launch.global_size, launch.local_size, launch.offset) == ((4, 2), (2, 1), (0, 0))
    assert (launch.arguments["by"], launch.arguments["unused"]) == (3, (0.5, 2))

    assert [data.name for data in trace.inputs] == ["write0", "write1"]
    assert trace.inputs["write1"].read().tolist() == [100] * 8
    last = trace.outputs["last"]
    assert (last.name, last.dtype, last.nbytes, last.kernel) == ("read0", np.uint32, 32, "scale")
    assert np.asarray(last).shape == last.shape
    assert np.ravel(last).tolist() == printed
    assert last.read("ushort[8,2]")[:, 0].tolist() == printed


def test_sources():
    record("readable", "including")
    [source] = clreplay.open("t.cltrace").sources
    assert source.text.startswith('#include "gain.h"\n')
    assert source.text.endswith("*v = GAIN; }")
    assert list(source.includes.values()) == ["#define GAIN 1\n"]
    assert source.options.startswith("-I ")


def test_what_is_not_there_is_named():
    trace = clreplay.open(HEAT)
    with pytest.raises(KeyError, match='no "blur"; there are diffuse'):
        trace.kernels["blur"]
    with pytest.raises(KeyError, match='no "read1"; there are read0'):
        trace.outputs["read1"]
    with pytest.raises(IndexError, match="no number 200 among these 200"):
        trace.launches[200]


def test_launches_are_read_one_by_one():
    record("readable", "counted", 3000)
    launches = clreplay.open("t.cltrace").launches
    tracemalloc.start()
    steps = [launches[number].arguments["step"] for number in (2999, 1, 0, -2, np.int64(17), 17)]
    _, most_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert steps == [2999, 1, 0, 2998, 17, 17]
    assert most_bytes < 100_000
    assert [launch.arguments["step"] for launch in launches] == list(range(3000))
    assert [launch.number for launch in launches[10:2:-3]] == [10, 7, 4]
    assert next(reversed(launches)).number == 2999


@pytest.mark.parametrize("path", sorted(ROOT.glob("traces/*.cltrace")), ids=lambda path: path.stem)
def test_each_released_trace_can_be_read_and_shown(path):
    trace = clreplay.open(path)
    assert len(list(trace.launches)) == sum(kernel.launches for kernel in trace.kernels)
    for data in [*trace.inputs[:3], *trace.outputs]:
        if data.info.get("recorded", True):
            array = data.read()
            assert (array.dtype, array.shape) == (data.dtype, data.shape)
    assert [source.number for source in trace.sources] == list(range(trace.info["programs"]))
    for kernel in trace.kernels:
        source = trace.sources[kernel.program]
        assert (
            kernel.name in source.text
            or source.form in ("binary", "spirv", "linked")
            or source.includes
        )
    assert trace.kernels[0].name in trace._repr_html_()


def test_devices_are_those_of_the_command():
    [listed, *_] = as_json("devices")["devices"]
    device = clreplay.devices()[0]
    assert (device.name, device.driver) == (listed["name"], listed["driver"])
    with pytest.raises(clreplay.NoDeviceError):
        clreplay.open(HEAT).sweep({"diffuse.rate": [0.1]}, device="abacus")


def test_edit_trim_and_pack_give_traces():
    slow = clreplay.open(HEAT).edit("slow.cltrace", set={"diffuse.rate": np.float32(0.125)})
    assert close(slow.outputs["last"].read(), rod(0.125))
    assert slow.report.details["outputs_changed"] == 1
    part = slow.trim("part.cltrace", range(10, 20))
    assert len(part.launches) == 10
    assert any(close(data.read(), rod(0.125, 20)) for data in part.outputs)

    shutil.copy(HEAT, "own.cltrace")
    own = clreplay.open("own.cltrace")
    assert own.info["program"] == ["./heat"]
    assert own.pack().info == own.info
    assert own.info["program"] != ["./heat"]


def test_a_difference_is_a_report():
    record("readable", "scaled")
    trace = clreplay.open("t.cltrace")
    assert trace.compare(candidate=DRIVERS[0]).status == "same"
    patched = trace.compare(baseline=DRIVERS[0], candidate_set={"scale.by": 4})
    assert (bool(patched), patched.status, patched.code) == (False, "differs", 1)
    assert patched.details["traces"][0]["first"]["kernel"] == "scale"
    assert "scale" in str(patched)


def test_a_crash_is_reduced_and_exported():
    record("readable", "risky")
    wrong_drivers.change_data("source", lambda text: text.replace(b"how == 1", b"how == 0"))
    small = clreplay.open("t.cltrace").reduce("small.cltrace")
    assert clreplay.compare(small).status == "crashed"
    assert small.export("bug").status == "written"
    assert any(b"risky" in path.read_bytes() for path in Path("bug").glob("*.cl"))


def test_check_has_the_commands_findings():
    path = ROOT / "traces/nvidia-null.cltrace"
    report = clreplay.open(path).check()
    assert (report.ok, report.status) == (False, "findings")
    assert report.details["findings"] == as_json("check", path, code=1)["findings"]


def test_a_patch_that_does_not_build():
    with pytest.raises(clreplay.BuildError, match="nonsense"):
        clreplay.open(HEAT).edit("new.cltrace", set={"text:int i": "nonsense i"})
