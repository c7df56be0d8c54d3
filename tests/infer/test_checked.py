"""Sweeps that are held against their program. Each row must be the program's own result."""

import csv
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

from support.harness import clreplay, last_message, plain, program, record

ROUNDS = int(os.environ.get("CLREPLAY_TEST_ROUNDS", "1"))
D_RANGE = "--vary=D=lin:0.5:2:40"


def read_rows(path="r.csv"):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def study(host, *options, variables=("{D}",), output="r.csv", **more):
    """Returns the totals, with the messages and the number of the program's runs, and the rows."""
    log = Path("runs.log")
    log.write_text("")
    words = [
        "--json",
        "--jobs=2",
        "--measure=sum(last)",
        "-o",
        output,
        f"--env=RUN_LOG={log}",
        *options,
    ]
    done = clreplay("sweep", *words, "--", *program("hosts", "run", host, *variables), **more)
    extras = {"messages": done.stderr, "runs": len(log.read_text().splitlines())}
    return json.loads(done.stdout) | extras, read_rows(output)


def assert_right(host, rows, first="D"):
    points = [f"{row[first]},{row.get('E', 1)}" for row in rows]
    assert [int(row["sum(last)"]) for row in rows] == plain("hosts", "results", host, *points)


def infer(host, *options, **more):
    totals, rows = study(host, "--infer", *options, **more)
    assert_right(host, rows)
    assert totals["reruns"] == sum(row["method"] == "rerun" for row in rows)
    return totals, rows


def infer_two(host, *options, **more):
    return infer(host, *options, variables=("{D}", "{E}"), **more)


def test_formulas_sweep_the_graph_although_the_host_prints_its_progress(driver):
    host = "for i in range(3): step(D * 0.02 / 0.25**2, 2); step(1 - E / 8); look()"
    totals, rows = infer_two(host, "--vary=D=lin:0.5:2:30", "--vary=E=lin:0:3:10")
    assert (totals["method"], {row["method"] for row in rows}) == ("graph", {"graph"})
    assert "grow@2-8:3.rate=expr:1-0.125*E" in totals["inferred"]
    assert "--set 'grow@0-1.rate=expr:0.32*D'" in totals["messages"]
    assert 8 <= totals["checked"] == totals["runs"] < 30


def test_fields_fills_and_launch_numbers_get_formulas():
    host = "fill(3 * D); tune(D / 3, 7, D * D)\nfor i in range(12): step(i * 0.01 * D)"
    totals, _ = infer(host, D_RANGE)
    assert totals["reruns"] == 0
    assert "had different values" not in totals["messages"]
    assert sorted(totals["inferred"]) == [
        "fill:float@0=expr:3*D",
        "grow@1-11.rate=expr:0.01*D*launch",
        "tune.s.gain=expr:D/3",
        "tune.s.wind[1]=expr:D**2",
    ]


def test_macros_get_formulas_in_the_hosts_format():
    host = "scale(f'{D / 3:f}f', f'{-D}f')"
    totals, _ = infer(host, "--vary=D=0.3,0.7,1.1,1.3")
    assert totals["method"] == "graph"
    assert [patch.split("=")[0][-11:] for patch in totals["inferred"]] == [
        "define:GAIN",
        "define:BIAS",
    ]


@pytest.mark.parametrize(
    ("host", "cause"),
    [
        ("step(D, ceil(D * 2))", "the program makes 4 launches in place of 1"),
        ("upload(D); step(1)", "the program uploads other bytes"),
        ("step(D); tune(seed=os.getpid())", "no formula gives the program's values of tune.s.seed"),
        ("step(D); assert D < 1.9", "exited with 1"),
    ],
    ids=["steps", "upload", "chance", "refusal"],
)
def test_the_program_gives_the_rows_that_no_graph_can(host, cause):
    totals, rows = study(host, "--infer", "--vary=D=0.5,1,1.5,2", code=int("assert" in host))
    assert (totals["method"], totals["inferred"]) == ("rerun", [])
    assert {row["method"] for row in rows} == {"rerun"}
    assert "running the program for each point: " in totals["messages"]
    assert cause in totals["messages"]
    assert totals["messages"].count("clreplay: on ") <= 1
    if "getpid" not in host:
        assert_right(host, [row for row in rows if row["status"] == "ok"])


def test_variables_that_change_the_structure_get_a_trace_for_each_value():
    host = "step(D * 0.3 / E, int(E))"
    totals, _ = infer_two(host, "--vary=D=lin:0.5:2:50", "--vary=E=2,5")
    assert "recording the program for each E, and sweeping the rest" in totals["messages"]
    assert totals["inferred"] == ["grow.rate=expr:0.15*D", "grow.rate=expr:0.06*D"]
    assert totals["reruns"] == 0
    assert totals["runs"] < 50


def test_a_reaction_to_a_peak_inside_the_range_leaves_no_row_of_the_graph():
    """Only one point passes the threshold, and nothing but the value that it reads shows which."""
    host = "step(D * (2.5 - D))\nif look() > 24.435: step(0.5)"
    totals, _ = infer(host, "--vary=D=lin:0.1:2:39", "--save=last=out.npy")
    assert "at D=1.25 the program makes 2 launches in place of 1" in totals["messages"]
    assert totals["reruns"] == 39
    assert [np.load("out.23.npy").sum()] == plain("hosts", "results", host, "1.25,1")


def test_a_clamp_is_found_where_no_corner_reaches_it():
    options = ["--vary=D=lin:0.5:4:8", "--vary=E=lin:0.5:4:8", "--where=D+E<5.1"]
    _, rows = infer_two("step(min(D * E, 6.1) / 8); step(1 - D / 16)", *options)
    assert [row["method"] for row in rows if row["D"] == row["E"] == "2.5"] == ["rerun"]


@pytest.mark.parametrize(
    ("before", "method"),
    [
        (
            "#ifndef GAIN\n#define GAIN 0\n#endif\n#if !defined(GAIN)\n#define GAIN 1\n#endif",
            "graph",
        ),
        ("#undef GAIN\n#ifndef GAIN\n#define GAIN 0.5f\n#endif", "rerun"),
    ],
    ids=["guarded", "undef"],
)
def test_an_option_gets_a_formula_if_it_overrides_a_default(before, method):
    totals, _ = infer(f"scale(f'{{D:f}}f', before={before!r})", "--vary=D=0.3,0.7")
    assert totals["method"] == method


@pytest.mark.parametrize("method", ["--infer", "--rerun"])
def test_a_program_that_never_starts_leaves_the_earlier_result(method):
    Path("r.csv").write_text("earlier")
    command = ["sh", "-c", "echo >> runs; echo no such flag; exit 3", "{D}"]
    done = clreplay("sweep", method, D_RANGE, "--jobs=2", "-o", "r.csv", "--", *command, code=2)
    assert last_message(done).endswith("exited with 3: no such flag")
    assert {path.name: path.read_text() for path in Path().glob("r.*")} == {"r.csv": "earlier"}
    assert len(Path("runs").read_text()) < 20


def test_a_program_may_refuse_all_of_the_first_values():
    command = ["sh", "-c", 'test $0 = 20 && exec "$@"', "{D}", *program("hosts", "run", "step(1)")]
    clreplay(
        "sweep", "--rerun", "--vary=D=1..20", "--jobs=3", "-o", "r.csv", "--", *command, code=1
    )
    assert [row["status"] == "ok" for row in read_rows()] == [False] * 19 + [True]


@pytest.mark.parametrize("start", [["./host"], ["env", "A=1", "sh", "-u", "host"]], ids=" ".join)
def test_rows_of_two_builds_are_not_mixed(start):
    def sweep(*options, code=0):
        command = [*start, "written", "{D}", *program("hosts", "run", "step(1)")]
        return clreplay("sweep", "--rerun", "--resume", *options, "--", *command, code=code)

    host = Path("host")
    host.write_text('#!/bin/sh\necho $2 >> $1; shift 2; exec "$@"\n')
    host.chmod(0o755)
    Path("written").touch()
    for shard in (0, 1):
        sweep("--vary=D=1,2", f"--shard={shard}/2", "-o", f"{shard}.csv")
    clreplay("merge", "-o", "r.csv", "0.csv", "1.csv")
    host.write_text(host.read_text() + "# another build\n")
    assert "host has changed" in sweep("--vary=D=1,2,3", "-o", "r.csv", code=2).stderr
    sweep("--vary=D=1,2", "--shard=1/2", "-o", "new.csv")
    assert "host has changed" in clreplay("merge", "-o", "m.csv", "0.csv", "new.csv", code=2).stderr
    label = json.loads(Path("r.csv.json").read_text())
    label["settings"] = {k: v for k, v in label["settings"].items() if not k.endswith("host")}
    Path("r.csv.json").write_text(json.dumps(label))
    sweep("--vary=D=1,2,3", "-o", "r.csv")
    assert len(read_rows()) == 3


def test_a_trace_is_swept_as_a_graph_if_its_host_does_not_react(driver):
    host = "step(D); look(); step(D)"
    record("hosts", "run", host)
    stop = clreplay("sweep", "t.cltrace", "--vary=grow.rate=1,2", "-o", "r.csv", code=2)
    assert last_message(stop).index("-- PROGRAM") < last_message(stop).index("--open-loop")
    totals, rows = study(host, "t.cltrace", "--vary=grow.rate=lin:0.5:2:100", variables=())
    assert (totals["method"], totals["inferred"], totals["reruns"]) == ("graph", [], 0)
    assert 8 <= totals["checked"] == totals["runs"] < 20
    assert_right(host, rows, "grow.rate")


def test_a_trace_gives_way_to_a_host_that_reacts():
    host = "step(D); tune(gain=look())"
    record("hosts", "run", host)
    totals, rows = study(host, "t.cltrace", "--vary=grow.rate=1,2,3", variables=())
    assert (totals["method"], totals["reruns"]) == ("rerun", 3)
    assert "the program gives tune.s.gain other values than the trace" in totals["messages"]
    assert_right(host, rows, "grow.rate")


def test_patches_and_conditions_go_with_inferred_ones():
    options = [D_RANGE, "--vary=E=1,2", "--set=grow@1.rate=expr:E*recorded", "--where=D*E<3"]
    totals, rows = study("step(D / 2); step(0.75)", "--infer", *options)
    assert (totals["inferred"], totals["reruns"]) == (["grow@0.rate=expr:0.5*D"], 0)
    assert_right("step(D / 2); step(0.75 * E)", rows)


def test_shards_merge_and_resume_with_their_methods():
    host = "step(D, 1 if D < 1.8 else 2)"
    options = ["--infer", "--vary=D=lin:0.5:2:8"]
    for shard in (0, 1):
        study(host, *options, f"--shard={shard}/2", output=f"{shard}.csv")
    whole = Path("0.csv").read_text()
    Path("0.csv").write_text("".join(whole.splitlines(True)[:3]))
    totals, _ = study(host, *options, "--shard=0/2", "--resume", output="0.csv")
    assert (totals["resumed"], totals["runs"], Path("0.csv").read_text()) == (2, 2, whole)
    clreplay("merge", "-o", "r.csv", "--html", "r.html", "0.csv", "1.csv")
    assert [row["method"] for row in read_rows()] == ["graph"] * 4 + ["rerun"] * 4
    assert "<td>rerun</td>" in Path("r.html").read_text()
    assert_right(host, read_rows())


def test_a_search_runs_on_the_graph_and_saves_only_its_own_points():
    options = ["--search=anneal", "--budget=30", "--minimize=sum(last)", "--save=last=o/{point}"]
    totals, rows = infer("step(D * 0.3)", "--vary=D=lin:0.5:2:10001", *options)
    assert totals["method"] == "graph"
    assert sorted(os.listdir("o")) == sorted(row["point"] for row in rows)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--infer"], "--infer needs the program"),
        (["--", "true"], "needs --rerun, --infer or a TRACE"),
        (["--infer", "--rerun", "--", "true"], "leave out the TRACE and --rerun"),
        (["--rerun", "--checks=3", "--", "true"], "--checks is for --infer"),
    ],
)
def test_mistakes_are_named(words, message):
    done = clreplay("sweep", "--vary=k.a=1", "-o", "r.csv", *words, code=2)
    assert message in last_message(done)


def random_host(chance):
    def number(low, high):
        return round(chance.uniform(low, high), chance.randint(1, 3))

    def formula():
        forms = ["{} * D", "{} + D * E / 7", "{} / D", "E * {} * D**2", "sqrt(D * {})", "{}"]
        return chance.choice(forms).format(number(0.1, 0.9))

    inside = number(0.7, 1.6)
    lines = [f"step({formula()}, 2)", "look()", f"tune({formula()})", f"fill({formula()})"]
    twists = [
        f"step(min(D, {inside}))",
        f"if D * E > {2 * inside}: step(0.5)",
        f"step(0.5 if {inside} < D < {inside + 0.3} else 0.25)",
        "step(int(D * 10) / 10)",
        "tune(seed=D * 10)",
        f"step(D)\nif look() > {number(10, 40)}: tune(1)",
        "step(D); step(1 / look())",
    ]
    chosen = chance.sample(lines, 3) + chance.sample(twists, chance.randint(0, 1))
    return "\n".join([*chance.sample(chosen, len(chosen)), "step(1)"])


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_each_row_of_a_random_host_is_its_own_result(seed):
    host = random_host(random.Random(seed))
    infer_two(host, "--vary=D=lin:0.5:2:14", "--vary=E=1,3")
