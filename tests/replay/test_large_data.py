"""A stream of large frames replays, in whatever form its trace holds them."""

import os
from pathlib import Path

import msgpack
import numpy as np
import pytest

from support import trace_file
from support.harness import BUILD, clreplay, record, run

COUNT = 12
WORDS = 3 << 17
WAYS = pytest.mark.parametrize("way", [[], ["--portable"]], ids=["calls", "portable"])


def test_a_gpu_gets_pinned_memory_that_is_used_again(driver):
    record("frames", "stream", COUNT)
    env = os.environ | {"OPENCL_LAYERS": str(BUILD / "tests/libgpu_layer.so")}
    saves = [f"--save=read{number}=out{number}" for number in range(1, COUNT, 2)]
    done = clreplay("run", "t.cltrace", "--portable", *saves, env=env)
    assert 0 < done.stderr.count(f"pinned {4 * WORDS}") < COUNT
    for number in range(1, COUNT, 2):
        expected = (np.arange(WORDS, dtype=np.uint32) + np.uint32(number << 24)) * np.uint32(3)
        assert Path(f"out{number}").read_bytes() == expected.tobytes()
    assert "pinned" not in clreplay("run", "t.cltrace", env=env).stderr


@WAYS
def test_one_wrong_byte_in_a_large_output_is_found(way):
    record("frames", "stream", 3)
    assert run(*way)["outputs_checked"] == 3

    def spoil(record):
        if record["kind"] == "result":
            record["data"] = record["data"][:-1] + bytes([record["data"][-1] ^ 1])

    trace_file.change("t.cltrace", spoil)
    assert run(*way, code=1)["outputs_differing"] == 3


@WAYS
def test_a_changed_byte_in_any_large_frame_is_refused(way):
    record("frames", "stream", 2)
    header, *frames = trace_file.values(Path("t.cltrace").read_bytes())
    assert {trace_file.RAW, trace_file.SHUFFLED} <= {frame[0] for frame in frames}
    for frame in frames:
        good = frame[3]
        if not frame[0]:
            continue
        frame[3] = bytearray(good)
        frame[3][len(good) // 2] ^= 0x10
        Path("t.cltrace").write_bytes(b"".join(map(msgpack.packb, [header, *frames])))
        assert "is damaged" in clreplay("run", "t.cltrace", *way, code=2).stderr
        frame[3] = good
