"""Free variables: in expressions, in conditions, and in a program's command and environment."""

import csv
import json
from pathlib import Path

import pytest

from support.harness import clreplay, last_message, program, record, saved, sweep


def model(gain=2, steps=3, cells=8, offset=0, bias=1):
    values = list(range(1, cells + 1))
    for _ in range(steps):
        values = [value * gain + offset + bias for value in values]
    return values


def sums(rows):
    return [int(row["sum(last)"]) for row in rows]


def rerun(options, *words, **more):
    command = ["--", *program("flags", *words)]
    done = clreplay("sweep", "--rerun", "-o", "r.csv", *options, *command, **more)
    with open("r.csv", newline="") as file:
        return done.stderr, list(csv.DictReader(file))


def test_arguments_and_fields_that_follow_variables_batch():
    record("flags")
    totals, rows = sweep(
        *("--vary=gain=1..3", "--vary=b=0,5", "--set=twice=expr:2*b", "--where=twice+gain!=12"),
        *("--set=advance.gain=expr:gain+1", "--set=advance.more.offset=expr:twice"),
        *("--measure=sum(last)", "--executor=batched"),
    )
    points = [(1, 0), (1, 5), (2, 0), (3, 0), (3, 5)]
    assert [(int(row["gain"]), int(row["b"])) for row in rows] == points
    assert sums(rows) == [sum(model(gain + 1, offset=2 * b)) for gain, b in points]
    assert (totals["method"], totals["executor"]) == ("graph", "batched")


def test_defines_and_ranges_group_as_their_own_axes_do():
    record("flags")
    common = ["--measure=sum(last)", "--executor=batched"]
    direct = ["--vary=advance.gain=1..9", "--vary=define:BIAS=2,4", "--vary=global-size:*=4,8"]
    expected, expected_rows = sweep(*direct, *common)
    totals, rows = sweep(
        *("--vary=g=1..9", "--vary=b=1,2", "--vary=n=1,2", "--set=advance.gain=expr:g"),
        *("--set=bias=expr:2*b", "--set=define:BIAS=expr:bias", "--set=global-size:*=expr:4*n"),
        *common,
    )
    assert sums(rows) == sums(expected_rows)
    assert sums(rows)[-1] == sum(model(gain=9, bias=4))
    assert totals["launches"] == expected["launches"]


def test_run_edit_and_record_take_variables():
    patches = ["--set=D=2", "--set=advance.gain=expr:D+1", "--set=define:BIAS=expr:D*2"]
    expected = model(gain=3, bias=4)
    assert json.loads(record("flags", options=patches).stdout) == expected
    record("flags")
    assert saved(*patches) == expected
    clreplay("edit", "t.cltrace", *patches, "-o", "t.cltrace.new")
    Path("t.cltrace.new").rename("t.cltrace")
    assert saved() == expected
    assert "nothing uses it" in last_message(clreplay("run", "t.cltrace", "--set=D=1", code=2))
    assert "nothing uses it" in last_message(record("flags", options=["--set=D=1"], code=2))


def test_a_points_file_has_the_variables_that_are_used():
    record("flags")
    Path("p.csv").write_text("point;g;remark\n0;3;low\n1;4;high\n")
    totals, rows = sweep("--points=p.csv", "--set=advance.gain=expr:g", "--measure=sum(last)")
    assert sums(rows) == [sum(model(3)), sum(model(4))]
    assert "no targets: point, remark" in totals["messages"]
    Path("p.csv").write_text("Gain,d\n3,9\n")
    options = [
        "--points=p.csv",
        "--set=D=1",
        "--set=advance.gain=expr:gain+D",
        "--measure=sum(last)",
    ]
    assert sweep(*options)[1] == [
        {"point": "0", "gain": "3", "sum(last)": str(sum(model(4))), "status": "ok"}
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vary=D=1,2"], '"D" is not a target, and nothing uses it'),
        (["--vary=D=1,2", "--set=k.D=expr:k.D+define:D"], "nothing uses it"),
        (["--vary=D=1,x", "--set=k.a=expr:D"], '"x" is not a number'),
        (["--vary=D=0.5..2", "--set=k.a=expr:D"], "whole numbers"),
        (["--vary=pi=1,2", "--set=k.a=expr:pi"], "a meaning of its own in expressions"),
        (["--vary=status=1,2", "--set=k.a=expr:status"], "a meaning of its own in result files"),
        (["--vary=k.a=1", "--set=a=expr:b", "--set=b=expr:a"], "depends on itself"),
        (["--vary=k.a=1", "--set=k.b=expr:v", "--set=v=expr:k.a"], '"k.a" is no variable'),
        (["--vary=k.a=1", "--env=HOME"], "it takes NAME=TEXT"),
    ],
)
def test_mistakes_are_found_before_the_program_runs(options, message):
    done = clreplay("sweep", "--rerun", "-o", "r.csv", *options, "--", "false", code=2)
    assert message in last_message(done)


def test_the_command_and_the_environment_get_the_values():
    Path("a b..txt").write_text("1 2 3 4 5 6 7 8")
    Path("$(c).txt").write_text("0 0 0 0 0 0 0 0")
    options = ["--vary=g=3", "--vary=f=a b..txt,file:$(c).txt", "--set=n=expr:g+1"]
    options += ["--env=FLAGS_steps={n}", "--set=advance.more.offset=expr:n", "--measure=sum(last)"]
    braces = "text={print} ${g} {{g}} { {g} } {} {g"
    messages, rows = rerun(options, "gain={g}", "input={f}", "mark={point}.json", braces)
    assert sums(rows) == [sum(model(3, 4, offset=4)), 8 * 5 * (27 + 9 + 3 + 1)]
    assert json.loads(Path("1.json").read_text())[-1] == "text={print} ${g} {g} { 3 } {} {g"
    assert "{print} names no variable" in messages


def test_a_value_that_the_program_refuses_costs_only_its_point():
    options = ["--vary=g=-1,2", "--set=advance.gain=expr:g", "--measure=sum(last)"]
    _, rows = rerun(options, "gain={g}", code=1)
    assert rows[0]["status"] == "failed: the program exited with 1: the gain is negative"
    assert sums(rows[1:]) == [sum(model())]
