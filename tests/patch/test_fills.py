"""Patches of fills, and the names and functions that inferred formulas use."""

import pytest

from support.harness import clreplay, last_message, plain, record, saved

HOST = "fill({}); step(1); fill({}); step({}); step({})"


def test_patches_give_what_the_program_does_with_those_values():
    record("hosts", "run", HOST.format(1, 2, 1, 1))
    patches = ["fill:float=5", "fill:float@1[0]=expr:round(1/3, 2)"]
    patches.append("grow@1-2.rate=expr:digits(launch/7, 3) + rint(2.5)")
    expected = plain("hosts", "run", HOST.format(5, 0.33, 2.143, 2.286))
    assert sum(saved(*(f"--set={patch}" for patch in patches))) == expected


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("fill:float@2=1", "the trace has 2 fills"),
        ("fill:real=1", '"real" is no scalar type'),
        ("fill:double=1", "its pattern has 4 bytes, and so no double"),
        ("fill:int[1]=1", "and so no int[1]"),
        ("fill:int=0.5", "is no value for int"),
    ],
)
def test_mistakes_are_named(patch, message):
    record("hosts", "run", HOST.format(1, 2, 1, 1))
    assert message in last_message(clreplay("run", "t.cltrace", "--set", patch, code=2))
