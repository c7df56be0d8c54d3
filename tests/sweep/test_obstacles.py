"""Bodies in which some ops batch and others loop, against the program run once for each point."""

import re

import pytest

from support.harness import plain, read_words, record, sweep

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
