"""A launch's number, as in @4.v, wherever KERNEL@N works."""

import json
from pathlib import Path

import pytest

from support.harness import clreplay, last_message, python, read_words, record, run, saved, sweep


def model(by=(), local=(), upto=8):
    """The buffer v of numbered.py after launch `upto`, with other values in some launches."""
    v = list(range(8))
    for launch in range(upto + 1):
        if launch % 3 == 0:
            v = [x + dict(by).get(launch, 1) + dict(local).get(launch, 2) for x in v]
        elif launch % 3 == 1:
            v = [int(x * dict(by).get(launch, 2)) for x in v]
    return v


@pytest.fixture(autouse=True)
def trace():
    assert json.loads(record("numbered", "turns").stdout) == model()


def test_patches_reach_only_that_launch_in_a_replay_and_live():
    patches = ["@4.by=2.5", "launch 3.by=7", "local-size:@6=4", "@5-8:2.by=expr:launch"]
    options = [f"--set={patch}" for patch in patches]
    expected = model({3: 7, 4: 2.5, 7: 7}, {6: 4})
    assert saved(*options) == expected
    assert json.loads(record("numbered", "turns", options=options).stdout) == expected


def test_outputs_measures_and_series():
    run("--save", "@3.v=v.bin")
    assert read_words("v.bin") == model(upto=3)
    measures = ["sum(@4.v)", "@4.v[7]", "max(@0-8:3.v)", "sum(@3-4.v)"]
    _, rows = sweep("--vary", "@3.by=5,6", *(f"--measure={measure}" for measure in measures))
    for row, by in zip(rows, (5, 6), strict=True):
        after = [model({3: by}, upto=launch) for launch in range(9)]
        expected = [[sum(after[4])], [after[4][7]], map(max, after[::3]), map(sum, after[3:5])]
        assert list(row.values())[2:6] == [" ".join(map(str, cell)) for cell in expected]
    # A result's header is that of a file of points too.
    header = Path("r.csv").read_text().split(",")[1]
    Path("points.csv").write_text(f"{header}\n9\n")
    _, [row] = sweep("--points", "points.csv", "--measure=sum(last)")
    assert int(row["sum(last)"]) == sum(model({3: 9}))


def test_python_takes_numbers():
    script = "import clreplay; print(clreplay.open('t.cltrace').function(['@3.by'], '@4.v')(5))"
    printed = python("-c", script).stdout
    assert list(map(int, printed.strip("[]\n").split())) == model({3: 5}, upto=4)


def test_mistakes_are_named():
    for patch, message in {
        "@9.by=1": "there is no launch 9; the trace has 9",
        "@2.by=1": 'launch 2 has no argument "by"',
        "@3.by=2.5": "no value for uint",
        "add@4.by=1": "write @4 without the kernel",
        "4.by=1": "for launch 4, write @4",
    }.items():
        assert message in last_message(clreplay("run", "t.cltrace", "--set", patch, code=2))
    series = ["--vary=@0.by=1", "--measure=max(@*.v)", "-o", "r.csv"]
    refused = clreplay("sweep", "t.cltrace", *series, code=2)
    assert 'of kernel other, which has no argument "v"' in refused.stderr
    late = record("numbered", "turns", options=["--set=@9.by=1"], code=2)
    assert "there is no launch 9; the trace has 9" in late.stderr
