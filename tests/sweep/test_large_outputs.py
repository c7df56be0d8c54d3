"""Outputs so large that a CPU's sweep looks at them in place."""

import os
from pathlib import Path

import numpy as np

from support.faults import FAULTY
from support.harness import BUILD, clreplay, counted, counting, last_message, record, sweep

SIZE = 8 << 20
PLAIN = ("--executor=plain", "--open-loop")


def write_table():
    table = np.random.default_rng(1).integers(0, 2**32, (3, SIZE // 4), "u4")
    table.tofile("table.bin")
    return table


def test_only_what_nothing_overwrites_is_viewed(driver):
    table = write_table()
    record("tables", "overwritten", SIZE)
    measures = ("--measure=sum(read0:uint)", "--measure=sum(read1:uint)", "--save=last={point}.bin")
    _, rows = sweep("--vary=pick.p=0..2", *measures, *PLAIN, env=counting())
    assert counted()["blocking_map"] > len(table)
    for point, (row, values) in enumerate(zip(rows, table, strict=True)):
        moved = np.concatenate([values[:1], values[:-1]])
        assert int(row["sum(read0:uint)"]) == values.sum(dtype="u8")
        assert int(row["sum(read1:uint)"]) == moved.sum(dtype="u8")
        assert Path(f"{point}.bin").read_bytes() == moved.tobytes()


def test_a_viewed_output_shows_a_stray_read_and_a_wrong_replay():
    write_table()
    record("tables", "overwritten", SIZE)
    options = (f"--vary=pick.size={SIZE},{SIZE + 4}", "--set=pick.p=2", *PLAIN)
    _, rows = sweep(*options, code=1)
    assert rows[0]["status"] == "ok"
    assert "depends on a read past the end" in rows[1]["status"]

    env = os.environ | {
        "OPENCL_LAYERS": str(BUILD / "tests/libfaulty_layer.so"),
        "FAULT": "skip pick 1 0 1",
        "FAULT_DRIVER": FAULTY,
        "OCL_ICD_VENDORS": FAULTY,
    }
    done = clreplay(
        "sweep", "t.cltrace", "--vary=pick.p=0,1", *PLAIN, "-o", "r.csv", env=env, code=125
    )
    assert "the unpatched trace does not replay" in last_message(done)
