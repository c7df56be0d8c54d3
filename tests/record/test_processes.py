"""Each process gets its trace, whatever starts or ends it."""

import json
import os
import pty
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.harness import (
    CLREPLAY,
    POCL,
    as_json,
    clreplay,
    counted,
    counting,
    execute,
    program,
    read_words,
    record,
    run,
)

RECORD = [CLREPLAY, "record", "-o", "t.cltrace", "--"]


def last_output(trace):
    assert as_json("run", trace, "--save", "last=out.bin")["status"] == "match"
    return read_words("out.bin")


def in_shell(script, *arguments):
    return ["sh", "-c", script, "sh", *program("processes", *arguments)]


def test_a_forked_child_goes_on_from_its_parents_trace(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("POCL_DEVICES", "basic")
    child, parent = map(json.loads, record("processes", "forks").stdout.splitlines())
    assert (child, parent) == ([21 * i for i in range(64)], [13 * i for i in range(64)])
    assert sorted(path.name for path in Path().glob("*.cltrace")) == ["t.1.cltrace", "t.cltrace"]
    assert (last_output("t.1.cltrace"), last_output("t.cltrace")) == (child, parent)


def test_exec_ends_one_trace_and_starts_another():
    execute(*RECORD, *in_shell('"$@"; true', "replaces_itself"))
    for trace in ("t.cltrace", "t.1.cltrace"):
        assert as_json("info", trace).items() >= {"launches": 1, "complete": True}.items()


def test_mpi_ranks_inside_and_outside_the_recorder():
    mpirun = [
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "--host",
        "localhost:3",
        "-n",
        "3",
    ]
    listed = execute(*RECORD, *mpirun, *program("processes", "rank")).stderr
    traces = ["t.cltrace", "t.1.cltrace", "t.2.cltrace"]
    assert all(f"wrote {trace}" in listed for trace in traces)
    assert sorted(last_output(trace)[0] for trace in traces) == [0, 3, 6]
    execute(*mpirun, *RECORD, *program("processes", "rank"))
    assert [last_output(f"t{rank}.cltrace")[0] for rank in ("", ".rank1", ".rank2")] == [0, 3, 6]


def test_a_process_that_outlives_its_wrapper_is_waited_for():
    execute(*RECORD, *in_shell('mkfifo news; "$@" 2>news >/dev/null & head -n1 news', "rank", 0.5))
    assert run().items() >= {"launches": 1, "complete": True}.items()


def test_a_kill_that_the_wrapper_hides_still_shows():
    execute(*RECORD, "sh", "-c", '"$@"; true', "sh", *program("api", "ending", "kill"))
    assert "may have been killed" in as_json("info", "t.cltrace")["cut_short"]


def test_children_keep_the_users_layers():
    execute(*RECORD, *in_shell('"$@"; "$@"', "rank"), env=counting())
    assert counted()["scale"] == 2


def test_ctrl_c_on_a_terminal():
    pid, terminal = pty.fork()
    if not pid:
        os.execv(CLREPLAY, [*RECORD, *program("processes", "endless")])
    with open(terminal, "r+b", buffering=0) as screen:
        while screen.readline().strip() != b"3":
            pass
        screen.write(b"\x03")
        with pytest.raises(OSError, match="Input/output"):
            screen.read()
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 128 + signal.SIGINT
    result = run()
    assert (result["status"], result["complete"]) == ("match", False)
    assert result["outputs_checked"] >= 4


def kill_recorder(turns, kibibytes, delay=0.0):
    """Kills `record` with its program, a while after that many turns."""
    command = [*RECORD, *program("processes", "endless", str(kibibytes))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as recorder:
        while int(recorder.stdout.readline()) < turns - 1:
            pass
        time.sleep(delay)
        os.killpg(recorder.pid, signal.SIGKILL)
    assert not Path("t.cltrace").exists()


@pytest.mark.parametrize("seed", range(4))
def test_a_killed_recorder_leaves_a_spool_that_becomes_a_trace(seed):
    moment = random.Random(seed)
    turns = 1 + 25 * seed
    kill_recorder(turns, 700, moment.random() / 50)
    assert as_json("recover")["traces"] == [str(Path("t.cltrace").resolve())]
    result = run()
    assert (result["status"], result["complete"]) == ("match", False)
    assert result["outputs_checked"] >= turns


def test_a_recovery_that_fails_or_is_unasked_loses_nothing():
    kill_recorder(30, 700)
    (spool,) = Path("tmp").glob("clreplay-*")
    assert "No space left" in clreplay("recover", spool, "-o", "/dev/full", code=2).stderr
    Path("t.cltrace").write_text("earlier")
    clreplay("recover", spool)
    assert Path("t.cltrace").read_text() == "earlier"
    assert as_json("run", "t.cltrace.partial")["outputs_checked"] >= 30


def test_only_an_abandoned_spool_is_recovered():
    assert "no abandoned spool" in clreplay("recover", code=2).stderr
    assert "is not a spool" in clreplay("recover", "tmp", code=2).stderr
    assert Path("tmp").is_dir()
    inside = execute(*RECORD, "sh", "-c", f'{CLREPLAY} recover "$CLREPLAY_SPOOL"', code=125)
    assert "still collecting" in inside.stderr
