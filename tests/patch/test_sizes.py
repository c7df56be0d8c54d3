"""A patch gives a kernel a buffer of another size, or one value in place of several."""

import struct
from pathlib import Path

import pytest

from support.harness import clreplay, last_message, program, record, run, saved, sweep


def model(v, given=(10,) * 8, n=8):
    """What the program's three launches make of these buffers."""
    v = [2 * (x + 1 + given[i] if i < n else x) for i, x in enumerate(v)]
    return [x + 5 + given[i] if i < n else x for i, x in enumerate(v)]


@pytest.fixture(autouse=True)
def recorded(scratch):
    record("tunable", "in_place")
    Path("big.bin").write_bytes(struct.pack("16I", *range(100, 116)))


def test_a_bigger_buffer_leaves_its_result_where_the_program_reads_it():
    expected = {"zeros:64": model([0] * 8), "file:big.bin": model(range(100, 108))}
    for value, result in expected.items():
        assert saved(f"--set=k.v={value}") == result
    _, rows = sweep("--vary=k.v=" + ",".join(expected), "--measure=sum(last)")
    assert [int(row["sum(last)"]) for row in rows] == [sum(one) for one in expected.values()]
    clreplay("edit", "t.cltrace", "--set=k.v=file:big.bin", "-o", "big.cltrace")
    Path("big.cltrace").rename("t.cltrace")
    assert (run()["status"], saved()) == ("match", expected["file:big.bin"])


@pytest.mark.parametrize(("argument", "fault"), [("v", "stores"), ("in", "change with the bytes")])
def test_a_smaller_buffer_is_refused_if_the_kernel_leaves_it(argument, fault):
    for command in (
        ["run", "--save=last=out"],
        ["edit", "-o", "out"],
        ["sweep", "--vary=k.add=1,2", "-o", "out"],
    ):
        patch = f"--set=k.{argument}=zeros:28"
        message = last_message(clreplay(command[0], "t.cltrace", patch, *command[1:], code=2))
        assert f"k.{argument} gets 28 bytes in place of 32" in message
        assert f"{fault} past their end" in message
        assert not Path("out").exists()


def test_a_smaller_buffer_serves_while_the_kernel_stays_inside():
    assert saved("--set=k.in=zeros:16", "--set=k.n=4") == model(range(8), [0] * 4, 4)
    assert saved("--set=k.v=zeros:16", "--set=k.n=4") == model([0, 0, 0, 0, 4, 5, 6, 7], n=4)
    _, rows = sweep("--set=k.in=zeros:16", "--vary=k.n=3,5,4", "--measure=sum(last)", code=1)
    sums = [str(sum(model(range(8), [0] * 4, n))) for n in (3, 4)]
    assert [row["sum(last)"] for row in rows] == [sums[0], "", sums[1]]
    assert "past their end" in rows[1]["status"]


@pytest.mark.parametrize("patch", ["k.v=zeros:64", "k.in=zeros:16"])
def test_a_live_program_is_refused_what_cannot_be_checked_or_copied(patch):
    command = ["record", "-o", "live", "--set", patch, "--", *program("tunable", "in_place")]
    assert "in place of 32, and in a live program" in clreplay(*command, code=2).stderr


def test_a_note_lists_the_values_that_one_patch_replaces():
    def messages(patch):
        return clreplay("run", "t.cltrace", "--set", patch).stderr

    note = "k.add had different values in the launches that are patched: 1 in k@0, 5 in k@1"
    assert sweep("--vary=k.add=1,2")[0]["messages"].count(note) == 1
    assert note in messages("k.add=2")
    assert "write k@1.add" in messages("k.add=2")
    assert note in record("tunable", "in_place", options=["--set=k.add=1"]).stderr
    for patch in ("k@1.add=2", "k.add=expr:recorded+1", "k.n=7"):
        assert "different values" not in messages(patch)
