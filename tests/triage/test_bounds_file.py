"""A file of bounds means the same to each command. See tests/programs/bounded.py."""

import os
from pathlib import Path

import pytest

from support.faults import FAULTY, LAYER
from support.harness import POCL, as_json, clreplay, execute, record, run, sweep
from support.wrong_drivers import change_data, verdict

FOR_COMMANDS = """\
sum.total    type=long distance=3
move.point   lanes=w between=0..5
app*.list    unordered
cancel.rest  maxnorm=6.2e-5   # That is just over 2 ** -14.
"""
FOR_ALL = FOR_COMMANDS + "sum.total outputs type=long distance=12\n"
BOUNDS = ["--bounds", "bounds.txt"]


def prepare(text, *macros):
    """Replays of the trace have these macros set, and still expect the recorded outputs."""
    record("bounded", "all_kinds")
    Path("bounds.txt").write_text(text)
    for macro in macros:
        change_data("source", lambda source, m=macro: source.replace(m + b" 0\n", m + b" 1\n"))


def sides(*macros):
    driver = os.environ["OCL_ICD_VENDORS"]
    patches = [f"--candidate-set=text:define {macro} 0=define {macro} 1" for macro in macros]
    return ["--baseline", driver, "--candidate", driver, *patches]


def kernels_of(differences):
    return [difference["kernel"] for difference in differences]


def test_a_run_sees_the_sum_of_many_launches():
    prepare(FOR_COMMANDS, b"OTHER")
    assert kernels_of(run(code=1)["differences"]) == ["sum", "move", "append", "cancel"]
    assert kernels_of(run(*BOUNDS, code=1)["differences"]) == ["sum"]
    assert run(*BOUNDS, "--rule", "sum outputs type=long distance=12")["status"] == "match"
    assert run(*BOUNDS, "--rule", "sum outputs type=long distance=11", code=1)["differences"]


def test_the_file_combines_with_the_flags_and_may_be_a_pipe():
    prepare("", b"OTHER")
    text = FOR_ALL.replace("6.2e-5", "6e-5")
    assert run("--bounds", "/dev/stdin", "--atol", "1e-3", input=text)["status"] == "match"
    result = run("--bounds", "/dev/stdin", "--atol", "1e-4", input=text, code=1)
    assert kernels_of(result["differences"]) == ["cancel"]


def test_lockstep_holds_each_command_to_its_own_bound():
    prepare(FOR_ALL)
    assert verdict(*sides("OTHER"), *BOUNDS)["status"] == "same"
    Path("bounds.txt").write_text(FOR_ALL.replace("distance=3", "distance=2"))
    assert kernels_of(verdict(*sides("OTHER"), *BOUNDS, code=1)["culprits"]) == ["sum"]


def test_a_wrong_element_is_found_among_moved_ones():
    prepare(FOR_ALL, b"OTHER", b"FAULT")
    (found,) = verdict(*BOUNDS, code=1)["culprits"]
    assert (found["kernel"], found["element"], found["count"]) == ("append", 24, 2)


@pytest.mark.parametrize("manner", [[], ["--portable"]])
def test_an_exported_program_keeps_the_bounds(manner):
    prepare(FOR_ALL)
    clreplay("export", "t.cltrace", "-o", "bug", *BOUNDS, *manner)
    execute("make", "-C", "bug", "CFLAGS=-std=c11 -Wall -Wextra -Wpedantic -Werror")
    (source,) = Path("bug").rglob("*.cl")
    source.write_text(source.read_text().replace("OTHER 0\n", "OTHER 1\n"))
    assert execute("./main", cwd="bug").stdout.splitlines()[1:] == ["as expected"]
    source.write_text(source.read_text().replace("FAULT 0\n", "FAULT 1\n"))
    (line,) = execute("./main", cwd="bug", code=1).stdout.splitlines()[1:-1]
    assert line.startswith("read2: 2 of 32 elements are wrong; element 24 is 3")


def test_reduce_keeps_only_what_the_bounds_do_not_allow(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    prepare("move.point lanes=xyz ignore")
    fault = {"FAULT": "skip move 0 1 0", "FAULT_DRIVER": FAULTY, "OPENCL_LAYERS": str(LAYER)}
    words = ["reduce", "t.cltrace", "--baseline", POCL, "--candidate", FAULTY, "-o", "s.cltrace"]
    clreplay(*words, *BOUNDS, env=os.environ | fault, code=2)
    done = as_json(*words, *BOUNDS, "--rule", "move lanes=z exact", env=os.environ | fault)
    assert (done["launches"], done["verdict"]["first"]["element"]) == (1, 2)


def test_a_sweep_verifies_by_the_bounds():
    prepare("cancel.rest maxnorm=0.1")
    options = ["--vary", "v=4.25,5", "--set", "text:: 4;=: V;", "--set", "define:V=expr:v"]
    _, rows = sweep(*options, "--verify", "--open-loop", *BOUNDS, code=None)
    assert [row["status"].split(":")[0] for row in rows] == ["ok", "rejected"]


def test_rules_that_match_nothing_are_named_with_their_lines():
    prepare("# none\nsum.totl distance=1\n\nblur ulp=1\nmove.p* ulp=1\nx ulp=1\ny ulp=1\nz ulp=1")
    for command in "run", "compare":
        notes = clreplay(command, "t.cltrace", *BOUNDS).stderr
        assert (
            'line 2 of the bounds is not used: kernel sum can write no argument "totl"; '
            "it has total\n"
        ) in notes
        assert 'line 4 of the bounds is not used: no kernel matches "blur"' in notes
        assert "nor are these lines: 7 8\n" in notes


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"\nsum upl=4", 'line 2: there is no word "upl"'),
        ("sum ulp=4".encode("utf-16"), "it holds NUL bytes; it must be a text file"),
        (b"#" * (1 << 20) + b"\n", "it is over 1 MiB"),
        (None, "No such file"),
    ],
    ids=["word", "utf-16", "large", "missing"],
)
def test_a_bad_file_is_refused(contents, message):
    record("bounded", "all_kinds")
    if contents:
        Path("bounds.txt").write_bytes(contents)
    done = clreplay("compare", "t.cltrace", *BOUNDS, code=2)
    assert f"--bounds bounds.txt: {message}" in done.stderr


def test_no_output_replaces_the_file():
    prepare(FOR_ALL)
    clreplay("compare", "t.cltrace", *BOUNDS, "--junit", "bounds.txt", code=2)
    assert Path("bounds.txt").read_text() == FOR_ALL
