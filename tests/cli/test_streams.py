"""Standard output as an output file, and standard streams that are closed."""

import json
import os
import pty
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from support.harness import BUILD, CLREPLAY, ROOT, as_json, clreplay, execute, last_message

HEAT = BUILD / "examples/heat"
SWEEP = "sweep t.cltrace --vary diffuse.rate=0.125,0.25 --measure 'last[128]'"
CLOSINGS = ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"]


@pytest.fixture(autouse=True)
def trace(scratch):
    shutil.copy(ROOT / "traces/heat.cltrace", "t.cltrace")
    yield
    assert not Path("-").exists()


def shell(command, **options):
    return execute("sh", "-c", f'exec "$0" {command}', CLREPLAY, **options)


def middle(rate):
    return float(execute(HEAT, rate).stdout.split()[-1])


def check_results(path):
    header, *rows = (line.split(",") for line in Path(path).read_text().splitlines())
    assert header == ["point", "diffuse.rate", "last[128]", "status"]
    assert [float(row[2]) for row in rows] == [middle(0.125), middle(0.25)]


def check_save(path):
    rod = np.fromfile(path, "f4")
    assert (len(rod), rod[128]) == (256, middle(0.25))


def check_trace(path):
    assert as_json("run", path, "--save=last=out.bin")["status"] == "match"
    check_save("out.bin")


def check_timeline(path):
    events = json.loads(Path(path).read_text())["traceEvents"]
    assert sum(event["name"] == "diffuse" for event in events) == 200


def check_junit(path):
    assert ElementTree.parse(path).find(".//testcase").get("name") == "t.cltrace"


def check_page(path):
    text = Path(path).read_text().strip().lower()
    assert (text[:14], text[-7:]) == ("<!doctype html", "</html>")


WRITERS = {
    "sweep": (f"{SWEEP} --maximize 'last[128]' -o OUT", check_results),
    "page": (f"{SWEEP} --maximize 'last[128]' -o r.csv --html OUT", check_page),
    "save": ("run t.cltrace --save last=OUT", check_save),
    "timeline": ("run t.cltrace --profile --timeline OUT", check_timeline),
    "junit": ("compare t.cltrace --junit OUT", check_junit),
    "edit": ("edit t.cltrace -o OUT", check_trace),
    "record": (f"record -o OUT -- {shlex.quote(str(HEAT))}", check_trace),
    "patched": (
        f"record -o OUT --set diffuse.rate=0.25 -- {shlex.quote(str(HEAT))} 1",
        check_trace,
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_dash_is_standard_output_and_nothing_else_goes_there(name):
    command, check = WRITERS[name]
    assert "/clreplay-" not in shell(command.replace("OUT", "-") + " >out").stderr
    check("out")


def test_standard_output_is_appended_to_and_not_replaced():
    Path("log").write_text("earlier\n")
    shell(f"{SWEEP} -o /dev/stdout >>log")
    assert Path("log").read_text().startswith("earlier\npoint,")


def test_a_failed_command_sends_nothing():
    done = shell(f"{SWEEP} --set nosuch.a=1 -o -", code=2)
    assert (done.stdout, "nosuch" in done.stderr) == ("", True)


def test_a_trace_that_cannot_go_out_is_kept():
    twice = shlex.quote(f"'{HEAT}'; '{HEAT}'")
    for command in [f"record -o - -- sh -c {twice} >out", "edit t.cltrace -o - >/dev/full"]:
        folder = Path(last_message(shell(command, code=2)).split(" is kept in ")[1])
        check_trace(*folder.iterdir())
        shutil.rmtree(folder)
    check_trace("out")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("export t.cltrace -o -", "a folder"),
        (f"{SWEEP} -o - --resume", "--resume"),
        (f"{SWEEP} -o - --json >/dev/null", "--json"),
        (f"{SWEEP} -o - --html -", "another output"),
        (f"{SWEEP} -o - --shard 0/2", "FILE.json"),
        (f"{SWEEP} -o r.csv --save last=-", "each point"),
        (f"{SWEEP} -o - >&-", "closed"),
    ],
)
def test_what_cannot_go_to_standard_output(command, reason):
    done = shell(command, code=2)
    assert "cannot go to standard output" in done.stderr
    assert reason in done.stderr
    assert sorted(os.listdir()) == ["t.cltrace", "tmp"]


def test_a_terminal_gets_no_binary():
    ours, theirs = pty.openpty()
    done = clreplay("run", "t.cltrace", "--save=last=-", stdout=theirs, code=2)
    os.close(ours)
    os.close(theirs)
    assert "a terminal" in done.stderr


@pytest.mark.parametrize("name", WRITERS)
def test_each_writer_works_with_all_streams_closed(name):
    command, check = WRITERS[name]
    shell(f"{command.replace('OUT', 'out')} {CLOSINGS[-1]}")
    check("out")


@pytest.mark.parametrize("closing", CLOSINGS[:-1])
def test_one_closed_stream(closing):
    shell(f"{SWEEP} -o r.csv {closing}")
    check_results("r.csv")
    for command in ["devices", "info t.cltrace", "run t.cltrace --sandbox"]:
        assert bool(shell(f"{command} {closing}").stdout) == (closing != ">&-")


@pytest.mark.parametrize("closing", CLOSINGS)
def test_a_recorded_program_has_the_streams_that_it_would_have(closing):
    script = f"for n in 0 1 2; do test -e /proc/$$/fd/$n && open=$open$n; done; '{HEAT}'"
    program = f"sh -c {shlex.quote(script + '; echo $open >open')}"
    execute("sh", "-c", f"{program} {closing}", stdin=subprocess.DEVNULL)
    expected = Path("open").read_text()
    shell(f"record -o out -- {program} {closing}", stdin=subprocess.DEVNULL)
    assert Path("open").read_text() == expected != "012\n"
    check_trace("out")
