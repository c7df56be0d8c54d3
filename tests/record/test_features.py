"""Images, devices, pipes, command buffers and interop."""

import json

import pytest

from support.harness import (
    BUILD,
    DRIVERS,
    POCL,
    as_json,
    clreplay,
    plain,
    program,
    record,
    replayed_outputs,
    round_trip,
    run,
    sweep,
)

PORTABLE = [
    ("images", "types"),
    ("images", "other_creations"),
    ("images", "transfers_on_a_buffer"),
    ("devices", "sub_devices"),
    ("devices", "contexts"),
    ("devices", "a_build_for_each_device"),
    ("devices", "native_kernel"),
    ("devices", "command_buffer", 0),
    ("devices", "command_buffer", 1),
    ("devices", "command_buffer_with_images"),
    ("devices", "command_buffer_with_svm"),
    ("devices", "split_download"),
]
# PoCL keeps one build for all parts of a device, and 3.1 one set of arguments for a command buffer.
WRONG_ON_POCL = ("a_build_for_each_device", "command_buffer")
# What a driver that cannot replay the trace must say.
OPTIONAL = {
    ("images", "formats"): "the image format CL_",
    ("images", "on_a_buffer_with_a_pitch"): "cl_khr_image2d_from_buffer",
    ("devices", "pipes"): "needs pipes",
    ("devices", "device_queue"): "queues on the device",
}


@pytest.mark.parametrize("arguments", PORTABLE, ids=str)
def test_replay_equals_the_plain_run_on_each_driver(driver, arguments):
    expected = round_trip(*arguments)
    options = ["--portable"] if arguments[1] in WRONG_ON_POCL else []
    for other in set(DRIVERS) - {driver}:
        assert replayed_outputs(len(expected), "--device", other, *options) == expected


@pytest.mark.parametrize("arguments", OPTIONAL, ids=str)
def test_another_driver_matches_or_says_what_it_lacks(driver, arguments):
    round_trip(*arguments)
    for other in set(DRIVERS) - {driver}:
        result = run("--device", other, code=None)
        if result["status"] != "match":
            assert (result["status"], result["launches"]) == ("unsupported", 0)
            assert OPTIONAL[arguments] in result["error"].splitlines()[0]


def test_two_devices_replay_on_one(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    expected = json.loads(record("devices", "two_devices").stdout)
    monkeypatch.delenv("POCL_DEVICES")
    assert replayed_outputs(1) == expected == [list(range(0, 144, 9))]


@pytest.mark.parametrize("name", ["on_a_buffer", "on_a_buffer_with_a_pitch"])
def test_a_sweep_over_an_image_on_a_buffer(driver, name):
    expected = [sum(plain("images", name, by)[-1]) for by in (1, 9)]
    assert json.loads(record("images", name).stdout) == replayed_outputs(2)
    _, rows = sweep("--vary", "paint.by=1,9", "--measure", "sum(last:uint)")
    assert [int(row["sum(last:uint)"]) for row in rows] == expected


def test_a_sweep_refuses_pipes(driver):
    round_trip("devices", "pipes")
    done = clreplay("sweep", "t.cltrace", "--vary", "take.by=1,2", "-o", "r.csv", code=125)
    assert "uses a pipe" in done.stderr


def test_an_extension_function_is_named_only_if_it_is_called(driver):
    status = plain("devices", "unknown_extension", "yes")
    assert json.loads(record("devices", "unknown_extension", "yes").stdout) == status
    assert as_json("info", "t.cltrace")["unrecorded"] == ["clSetContentSizeBufferPoCL"]
    record("devices", "unknown_extension", "no")
    assert as_json("info", "t.cltrace")["unrecorded"] == []


def test_opengl_objects_replay_as_their_bytes():
    below = f'OPENCL_LAYERS={BUILD}/tests/libopengl_layer.so:$OPENCL_LAYERS exec "$@"'
    clreplay("record", "-o", "t.cltrace", "sh", "-c", below, "sh", *program("devices", "opengl"))
    assert replayed_outputs(2) == [[3] * 16, [6] * 16]
