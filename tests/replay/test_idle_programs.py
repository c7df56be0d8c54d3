"""A program that nothing is launched from is built only if its build is being checked."""

import pytest

from support.harness import POCL, as_json, clreplay, counted, counting, record, run, sweep
from support.wrong_drivers import change_data, verdict

TRACE = "t.cltrace"


def break_the_last_program():
    change_data("source", lambda text: text.replace(b"* 3;", b"* missing;"))


@pytest.mark.parametrize(
    "command",
    [
        ["run", TRACE],
        ["run", TRACE, "--set", "add1.by=5"],
        ["edit", TRACE, "--set", "add1.by=5", "-o", "e.cltrace"],
        ["trim", TRACE, "--launches", "0", "-o", "e.cltrace"],
    ],
    ids=" ".join,
)
def test_only_the_launched_program_is_built(command):
    record("idle", "builds")
    clreplay(*command, env=counting())
    assert 1 <= counted()["build"] < 3


def test_an_idle_program_that_does_not_build_fails_only_where_builds_are_checked():
    record("idle", "builds")
    break_the_last_program()
    result = run("--profile")
    assert result["status"] == "match"
    assert [time["name"] for time in result["profile"] if time["build"]] == ["program 0"]
    _, rows = sweep("--vary=add1.by=1,2", "--measure=sum(last)")
    assert {row["status"] for row in rows} == {"ok"}
    assert verdict(code=1)["status"] == "build-failed"
    assert verdict("--baseline", POCL, code=1)["status"] == "build-failed"
    assert "missing" in clreplay("check", TRACE, code=1).stdout
    reduced = as_json("reduce", TRACE, "-o", "small.cltrace")
    assert reduced["verdict"]["status"] == "build-failed"


def test_a_trace_without_launches_is_there_for_its_builds():
    record("idle", "builds", 0)
    assert run(env=counting())["status"] == "match"
    assert counted()["build"] == 3
    break_the_last_program()
    assert "program 2 does not build" in run(code=125)["error"]
