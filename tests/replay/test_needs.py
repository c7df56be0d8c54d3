"""A device that lacks something says so before any launch. PoCL can be told to have less."""

import pytest

from support import trace_file
from support.harness import POCL, record, run


@pytest.fixture(autouse=True)
def on_pocl(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)


def refusal():
    result = run(code=125)
    assert (result["status"], result["launches"]) == ("unsupported", 0)
    return result["error"]


@pytest.mark.parametrize(
    ("needs", "limit", "message"),
    [
        ((512, 1, 1), ("POCL_MAX_WORK_GROUP_SIZE", "256"), "size of 512; this device takes 256"),
        ((1, 300, 1), ("POCL_MEMORY_LIMIT", "1"), "314572800 bytes of memory in one piece"),
        ((1, 200, 6), ("POCL_MEMORY_LIMIT", "1"), "1258291200 bytes of memory in all"),
    ],
)
def test_a_smaller_device(monkeypatch, needs, limit, message):
    record("floats", "demanding", *needs)
    monkeypatch.setenv(*limit)
    assert message in refusal()


def test_an_extension_in_a_later_program():
    def use_half(record):
        if record["kind"] == "source" and next(count):
            record["data"] += b"\nkernel void h(global half *v) { half x = v[0]; v[1] = x * x; }"

    count = iter(range(2))
    record("devices", "contexts")
    trace_file.change("t.cltrace", use_half)
    assert "program 1 does not build on this device, which lacks cl_khr_fp16" in refusal()


def test_an_image_format():
    def use_srgb(record):
        if record["kind"] == "image":
            record.update(order=0x10C1, channel_type=0x10D2)

    record("images", "types")
    trace_file.change("t.cltrace", use_srgb)
    assert "the image format CL_sRGBA, CL_UNORM_INT8" in refusal()
