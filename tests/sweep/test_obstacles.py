"""Bodies in which some ops batch and others loop, against the program run once for each point."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.harness import counted, counting, plain, read_words, record, sweep

VALUES = range(2, 9)
TILES = [f"--set=tiles.{name}=expr:128*(1+p%3)" for name in ("one", "other")]
# For each program, the kernels that loop and a word of their reasons.
LOOPS = {
    "mixed": {"loud": "printf", "loose": "reorder"},
    "binary": {"closed": "binary"},
    "variables": {"count": "program-scope", "quick": "runs between"},
    "linked": {},
    "tiles": {},
    "pictures": {},
    "loud_pictures": {"blend": "printf"},
    "samplers": {},
    "tables": {},
    "in_place": {},
    "other_images": dict.fromkeys(["to_row", "to_planes", "to_buffer"], "not a plain 2D image"),
}


def batched(*options, **more):
    totals, rows = sweep("--executor=batched", *options, **more)
    assert totals["executor"] == "batched"
    return totals, rows


def loops_of(totals):
    return dict(re.findall(r"looped: kernel (\w+) (.*)", totals["messages"]))


@pytest.mark.parametrize("name", LOOPS)
def test_each_row_equals_the_program(driver, name):
    expected = plain("obstacles", name, *VALUES)
    record("obstacles", name, 1)
    target = "quick.p" if name == "binary" else "*.p"
    options = [f"--vary={target}={VALUES[0]}..{VALUES[-1]}", *(TILES if name == "tiles" else [])]
    totals, _ = batched(*options, "--save=last={point}.bin")
    assert [read_words(f"{point}.bin") for point in range(len(VALUES))] == expected
    assert len(set(map(tuple, expected))) == len(VALUES)
    loops, reasons = loops_of(totals), LOOPS[name]
    if name == "samplers" and re.search(r"Portable Computing Language [3-6]", totals["messages"]):
        reasons = dict.fromkeys(["paint", "look"], "real coordinates")
    assert loops.keys() == reasons.keys()
    assert all(word in loops[kernel] for kernel, word in reasons.items())


@pytest.mark.parametrize("name", ["mixed", "tiles", "loud_pictures"])
def test_several_batches_equal_the_plain_executor(driver, name):
    record("obstacles", name, 1)
    options = ["--vary=*.p=1..601", *(TILES if name == "tiles" else [])]
    assert batched(*options)[1] == sweep(*options, "--executor=plain")[1]


@pytest.mark.parametrize("name", ["linked", "tiles", "in_place"])
def test_many_points_take_few_launches(name):
    record("obstacles", name, 1)
    options = ["--vary=*.p=1..2000", *(TILES if name == "tiles" else [])]
    assert batched(*options)[0]["launches"] < 2000


@pytest.mark.parametrize("name", ["mixed", "pictures", "other_images"])
def test_the_device_measures_what_loops_and_layers_give(name):
    expected = plain("obstacles", name, *VALUES)
    record("obstacles", name, 1)
    _, rows = batched("--vary=*.p=2..8", "--measure=sum(last:uint)", "--measure-on=device")
    assert [int(row["sum(last:uint)"]) for row in rows] == [sum(words) for words in expected]


def test_a_looped_launch_that_strays_fails_only_its_own_point(driver):
    sound = [p for p in VALUES if p not in (3, 5)]
    expected = plain("obstacles", "stray", *sound)
    record("obstacles", "stray", 1)
    totals, rows = batched("--vary=*.p=2..8", "--measure=sum(last)", code=1)
    assert loops_of(totals).keys() == {"wild"}
    assert [int(rows[p - 2]["sum(last)"]) for p in sound] == [sum(words) for words in expected]
    assert "a store past the end of the 1024-byte buffer of wild.y" in rows[1]["status"]
    assert "depends on a read past the end" in rows[3]["status"]


def test_too_much_local_memory_fails_only_its_own_point(driver):
    [expected] = plain("obstacles", "tiles", 1)
    record("obstacles", "tiles", 1)
    sizes = "local:256,local:512,local:1000000000,local:256,local:1024"
    _, rows = batched(f"--vary=tiles.one={sizes}", "--measure=sum(last)", code=1)
    assert "needs 1000000256 bytes of local memory" in rows.pop(2)["status"]
    assert [int(row["sum(last)"]) for row in rows] == [sum(expected)] * 4


def write_inputs(starts, count=256):
    for start in starts:
        np.save(f"{start}.npy", np.arange(start, start + count, dtype=np.uint32))
    return ",".join(f"file:{start}.npy" for start in starts)


def stepped(y, x, p):
    return y * np.uint32(3) + x * np.uint32(p) + np.arange(256, dtype=np.uint32)


def two_steps(x=None, y=None, p=1):
    """The program of that name in NumPy, with other contents for the first launch's buffers."""
    start = (np.arange(265, dtype=np.uint64) * 2654435761).astype(np.uint32)
    y, x = (
        recorded if first is None else np.arange(first, first + 256, dtype=np.uint32)
        for recorded, first in ((start[:256], y), (start[9:], x))
    )
    return int(stepped(start[9:], stepped(y, x, 1), p).sum(dtype=np.uint64))


def sums(rows):
    return [int(row["sum(last)"]) for row in rows]


@pytest.mark.parametrize("argument", ["x", "y"])
def test_files_for_a_buffer_share_a_launch(driver, argument):
    record("obstacles", "two_steps", 1)
    starts = range(100, 140)
    totals, rows = batched(f"--vary=quick.{argument}={write_inputs(starts)}", "--measure=sum(last)")
    assert sums(rows) == [two_steps(**{argument: start}) for start in starts]
    # The second kernel loops. The rest are the first kernel's batches, and the samples.
    assert totals["launches"] < len(starts) + 20


def test_files_for_two_buffers_from_a_table():
    record("obstacles", "two_steps", 1)
    write_inputs(range(9))
    lines = [f"file:{n}.npy,file:{8 - n}.npy" for n in range(9)]
    Path("points.csv").write_text("\n".join(["quick.x,quick.y", *lines]))
    _, rows = batched("--points=points.csv", "--measure=sum(last)")
    assert sums(rows) == [two_steps(x=n, y=8 - n) for n in range(9)]


def test_work_that_needs_only_the_file_runs_once_for_each():
    record("obstacles", "two_steps", 1)
    options = [f"--vary=quick.x={write_inputs(range(3))}", "--vary=loud.p=1..5"]
    _, rows = batched(*options, "--measure=sum(last)", "--no-replay-check", env=counting())
    assert sums(rows) == [two_steps(x=x, p=p) for x in range(3) for p in range(1, 6)]
    assert (counted()["quick"], counted()["clr_batch_quick"]) == (3, 0)


def test_files_and_arguments_share_a_launch():
    record("obstacles", "two_steps", 1)
    options = [f"--vary=quick.x={write_inputs(range(30))}", "--vary=*.p=1..3"]
    _, rows = batched(*options, env=counting())
    assert counted()["clr_batch_quick"] < 30
    assert rows == sweep(*options, "--executor=plain")[1]


def test_files_of_unequal_size_have_plans_of_their_own():
    record("obstacles", "two_steps", 1)
    files = write_inputs(range(4)) + "," + write_inputs([7], count=300)
    totals, rows = sweep(f"--vary=quick.x={files}", "--measure=sum(last)")
    assert sums(rows) == [two_steps(x=x) for x in (0, 1, 2, 3, 7)]
    assert "few points share their buffers" in totals["messages"]
