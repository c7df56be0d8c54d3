"""`diff` on recordings of one job whose runs differ in known ways."""

import json
from pathlib import Path

import pytest

from support.harness import ROOT, as_json, clreplay, last_message, program, python

WRONG_OUTPUT = ("output", "add", "out")


def recorded(name, *options, **changes):
    job = program("variations", "job", json.dumps(changes))
    return json.loads(clreplay("record", "-o", name, *options, "--", *job).stdout)


def differences(**changes):
    recorded("a.cltrace")
    recorded("b.cltrace", **changes)
    result = as_json("diff", "a.cltrace", "b.cltrace", code=1)
    assert result["status"] == "differs"
    return result["differences"]


def named(found):
    return [(one["what"], one["kernel"], one["argument"]) for one in found]


def values(one):
    return [one[side] and one[side]["value"] for side in ("first", "second")]


def test_two_runs_are_the_same_whatever_their_ids(driver):
    recorded("a.cltrace")
    recorded("b.cltrace", "--outputs", "hash", made_backwards=True)
    result = as_json("diff", "a.cltrace", "b.cltrace")
    assert (result["status"], result["paired_launches"], result["unchecked"]) == ("same", 6, 0)


def test_an_argument_comes_once_with_its_first_launch_and_then_its_effect():
    before = recorded("a.cltrace")
    after = recorded("b.cltrace", turns=[1, 2, 30, 4, 50, 6])
    assert clreplay("diff", "a.cltrace", "b.cltrace", code=1).stdout.splitlines() == [
        "launch 2, kernel add, argument turn: 3 -> 30 (and 1 more like it)",
        f"read0, from add.out: 64 of 64 uint elements differ; element 0: {before[0]} -> {after[0]}",
    ]


def test_extra_launches_within_a_loop_shift_nothing():
    extra, output = differences(turns=[1, 20, 21, 2, 3, 4, 22, 23, 5, 6])
    assert named([extra, output]) == [("command", "add", None), WRONG_OUTPUT]
    assert (extra["first"], extra["second"]["place"], extra["count"]) == (None, "launch 1", 4)
    assert "only in b.cltrace" in clreplay("diff", "b.cltrace", "a.cltrace", code=1).stdout


@pytest.mark.parametrize(
    ("changes", "what", "shown"),
    [
        ({"options": "-DX=1"}, "options", ["-I .", "-I . -DX=1"]),
        ({"local": 16}, "range", ["global 64, local 8", "global 64, local 16"]),
        ({"pattern": 8}, "pattern", ["hex:07000000", "hex:08000000"]),
        ({"read": 32}, "region", ["256 bytes from 0", "128 bytes from 0"]),
        ({"finish": True}, "command", [None, None]),
        ({"idle": True}, "program", [None, None]),
    ],
)
def test_a_change_without_an_effect_is_the_only_difference(changes, what, shown):
    [found] = differences(**changes)
    assert (found["what"], values(found)) == (what, shown)


def test_an_upload_is_named_with_its_element():
    upload, output = differences(ninth=1000)
    assert named([upload, output]) == [("upload", "add", "in"), WRONG_OUTPUT]
    assert upload["first"] == {"place": "write0", "value": "9"}
    assert upload["second"] == {"place": "write0", "value": "1000"}
    assert upload["remark"] == "1 of 64 uint elements differs; element 9"


def test_sources_and_included_files_show_their_lines():
    source, include, _ = differences(term=" + 1", gain=3)
    assert source["lines"] == [
        "-    5      out[i] = in[i] * GAIN + turn;",
        "+    5      out[i] = in[i] * GAIN + turn + 1;",
    ]
    assert include["lines"] == ["-    2  #define GAIN 1", "+    2  #define GAIN 3"]


def test_a_missed_swap_of_buffers_shows_once():
    swapped, _ = differences(no_swap_after=3)
    assert (swapped["first"]["place"], swapped["remark"]) == ("launch 3", "another buffer")
    assert swapped["count"] == 1


def test_a_new_parameter_and_a_larger_buffer():
    found = differences(parameter=", uint bias", size=80)
    assert ("argument", "add", "bias") in named(found)
    assert any("of 320 bytes" in str(values(one)[1]) for one in found)
    assert WRONG_OUTPUT not in named(found)


def test_printed_text_counts_without_its_order():
    for name, first in (("a.cltrace", 1), ("b.cltrace", 2)):
        job = {"statement": 'if (!i) printf("%u\\n", turn);', "turns": [first, 5]}
        clreplay("record", "-o", name, "--", *program("variations", "job", json.dumps(job)))
    printed = as_json("diff", "a.cltrace", "b.cltrace", code=1)["differences"][-1]
    assert (printed["what"], values(printed)) == ("printed", ['"1"', '"2"'])


def test_queues_may_take_turns_in_any_order():
    for name, order in (("a.cltrace", "000111"), ("b.cltrace", "101010")):
        clreplay("record", "-o", name, "--", *program("variations", "queues", order))
    result = as_json("diff", "a.cltrace", "b.cltrace")
    assert (result["status"], result["reordered"], result["paired_launches"]) == ("same", True, 6)


def test_each_change_of_synchronisation_is_named():
    expected = {
        "none": [],
        "list": [],
        "queue": [("queue", ["in order", "out of order"])],
        "event": [("waits", ["launch 0 and launch 1", "launch 1 and launch 2"])],
        "wait": [("waits", ["1", "0"])],
        "blocking": [("manner", ["blocking", "not blocking"])],
        "map": [("manner", ["a map", "an invalidating map"])],
    }
    for change, wanted in expected.items():
        clreplay("record", "-o", change, "--", *program("variations", "ordered", change))
        found = as_json("diff", "none", change, code=int(bool(wanted)))["differences"]
        assert [(one["what"], values(one)) for one in found] == wanted


def test_the_moment_at_which_a_map_ends_does_not_count():
    for when in ("before", "after"):
        clreplay("record", "-o", when, "--", *program("variations", "gated", when))
    result = as_json("diff", "before", "after")
    assert (result["status"], result["unchecked"]) == ("same", 0)


def test_long_lists_are_cut_unless_all_is_given():
    [source] = differences(statement="\n;" * 80)
    every = as_json("diff", "a.cltrace", "b.cltrace", "--all", code=1)["differences"][0]
    assert (len(source["lines"]), len(every["lines"])) == (50, 80)


@pytest.mark.parametrize("path", sorted(ROOT.glob("traces/*.cltrace")), ids=lambda path: path.stem)
def test_each_frozen_trace_is_itself_and_no_other(path):
    clreplay("diff", path, path)
    clreplay("diff", path, ROOT / "traces/heat.cltrace", code=int(path.stem != "heat"))


def test_bad_input():
    sample = ROOT / "traces/heat.cltrace"
    Path("cut.cltrace").write_bytes(sample.read_bytes()[:-5])
    assert "two traces" in last_message(clreplay("diff", sample, code=2))
    assert "cut off" in last_message(clreplay("diff", sample, "cut.cltrace", code=2))
    assert "No such file" in last_message(clreplay("diff", "absent", sample, code=2))


def test_from_python():
    differences(local=16)
    script = "import clreplay; print(clreplay.open('a.cltrace').diff('b.cltrace').status)"
    assert python("-c", script).stdout == "differs\n"
