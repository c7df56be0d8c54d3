"""The worker runs under gdb, valgrind, perf and other tools, and stays confined there."""

import os
import pty
import re
import select
import shutil
from pathlib import Path

import pytest

from support.crashes import WILD_STORE, crashing, line_of
from support.harness import (
    CLREPLAY,
    POCL,
    SANITIZED,
    TIMEOUT,
    as_json,
    clreplay,
    execute,
    last_message,
    record,
    run,
)

WITH_LINES = "--set=options+=-g -cl-opt-disable"


@pytest.fixture(autouse=True)
def trace(scratch, monkeypatch, tmp_path):
    """Its launches are of the kernels idle, k and k. The user's own gdb settings stay out."""
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("undefined", "read", "fixed")
    monkeypatch.setenv("HOME", str(tmp_path))


def need(*command):
    """Skips the test unless the tool works here: a container may forbid it."""
    if not shutil.which(command[0]) or execute(*command, "true", code=None).returncode:
        pytest.skip(f"{command[0]} does not work here")


def debug(commands, *options, **more):
    need("gdb", "-batch", "-ex", "run")
    return clreplay("run", "t.cltrace", "--debug", *options, input=commands, **more)


def tool(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


@pytest.mark.parametrize("options", [["--stop-at=2"], ["--stop-at=k@1", "--portable"]])
def test_gdb_stops_before_the_launch_and_the_replay_goes_on(options):
    commands = "break _pocl_kernel_k_workgroup\ncontinue\ndelete\ncontinue\n"
    shown = debug(commands, *options).stdout
    assert "Stopped before launch 2, of kernel k." in shown
    assert "break _pocl_kernel_k_workgroup\n" in shown
    assert re.search(r"hit Breakpoint 2, .*_pocl_kernel_k_workgroup", shown)
    assert shown.endswith("match: launches 3, outputs checked 1, differing from the recording 0\n")


def test_gdb_steps_in_the_source_and_leaving_it_is_no_crash():
    done = debug("tbreak k\ncontinue\nnext\nlist\n", "--stop-at=k", WITH_LINES, code=125)
    assert "Stopped before launch 1," in done.stdout
    assert "out[i] = in[i + FAULT];" in done.stdout
    assert "gdb was left in launch 1" in last_message(done)
    assert done.stdout.endswith("inconclusive\n")


def test_gdb_runs_to_a_crash():
    done = debug("bt 1\n", "--json", env=crashing("store"), code=1)
    assert re.search(rf"#0 .* store .*crashing\.c:{line_of('store')}", done.stderr)
    assert '"error":"crashed (Segmentation fault) in launch 1' in done.stdout.replace('": ', '":')


def test_the_worker_is_confined_under_gdb_which_keeps_its_own_home():
    Path(".gdbinit").write_text("echo the user's own settings\\n\n")
    shown = debug("info proc status\n", "--stop-at=0", code=125).stdout
    assert "the user's own settings" in shown
    assert re.search(r"Seccomp:\s+2", shown)
    assert re.search(r"NoNewPrivs:\s+1", shown)


def test_ctrl_c_at_the_terminal_is_for_gdb():
    need("gdb", "-batch", "-ex", "run")
    words = [str(CLREPLAY), "run", "t.cltrace", "--debug", "--stop-at=1"]
    child, terminal = pty.fork()
    if not child:
        os.execve(words[0], words, os.environ | {"TERM": "dumb"})

    def expect(text):
        seen = b""
        while text not in seen:
            assert select.select([terminal], [], [], TIMEOUT)[0], seen
            seen += os.read(terminal, 1)

    try:
        for awaited, typed in [
            (b"(gdb) ", b"\x03"),
            (b"(gdb) ", b"print 6 * 7\n"),
            (b"= 42", b"quit\n"),
            (b"gdb was left in launch 1", b""),
        ]:
            expect(awaited)
            os.write(terminal, typed)
        expect(b"inconclusive")
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 125
    finally:
        os.close(terminal)


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--stop-at 1", 2, "give --debug too"),
        ("--debug --stop-at 3", 2, "the trace has 3 launches"),
        ("--debug --stop-at k@2", 2, "that kernel has 2 launches"),
        ("--debug --stop-at idel", 2, "idle"),
        ("--debug --stop-at k@0-1", 2, "it takes one launch"),
        ("--debug --wrap env", 2, "exclude each other"),
        ("--wrap '", 2, "an open quote"),
        ("--wrap no-such-tool", 125, "cannot find the program no-such-tool"),
        ("--wrap false", 125, "false has ended with status 1 before the worker could start"),
    ],
)
def test_what_cannot_work_is_named(options, code, message):
    if "--debug" in options and not shutil.which("gdb"):
        pytest.skip("it needs gdb")
    assert message in last_message(clreplay("run", "t.cltrace", *options.split(), code=code))


def test_a_missing_gdb_is_named():
    done = clreplay("run", "t.cltrace", "--debug", env=os.environ | {"PATH": "/none"}, code=125)
    assert "cannot find the program gdb" in done.stderr


@pytest.mark.parametrize("options", [[], ["--portable"], ["--no-sandbox"]])
def test_the_output_and_the_status_of_a_wrapper_are_kept(options, tmp_path):
    wrapper = tool("late", 'echo "$HOME" >>runs; "$@"; echo it has ended >&2; exit 9')
    done = clreplay("run", "t.cltrace", "--wrap", wrapper, *options, code=9)
    assert done.stdout.startswith("match:")
    assert done.stderr.endswith("it has ended\nclreplay: late has exited with status 9\n")
    assert Path("runs").read_text() == f"{tmp_path}\n"
    assert run("--wrap", wrapper, *options, code=9)["wrapper_status"] == 9


def test_a_wrapped_worker_is_confined(tmp_path):
    Path("private.h").write_text("1")
    patch = f'--set=text:in[i + FAULT]=\n#include "{tmp_path}/private.h"\n'
    wrap = ["--wrap", tool("plain", '"$@"')]
    assert "private.h" in clreplay("run", "t.cltrace", patch, *wrap, code=None).stderr
    assert run(patch, *wrap, "--no-sandbox")["status"] == "patched"


def test_a_crash_under_a_wrapper_runs_it_once_and_has_its_backtrace():
    result = run("--wrap", tool("once", 'echo >>runs; "$@"; true'), WILD_STORE, code=1)
    assert result["error"].startswith("crashed (Segmentation fault)")
    assert result["backtrace"][0]["library"] == "k.so"
    assert Path("runs").read_text() == "\n"


def test_compare_wraps_the_candidate_alone():
    wrapper = tool("marking", 'echo >>runs; "$@"; exit 9')
    sides = ["--baseline", POCL, "--candidate", POCL]
    result = as_json("compare", "t.cltrace", *sides, "--wrap", wrapper, code=9)
    assert result["traces"][0]["status"] == "same"
    assert Path("runs").read_text() == "\n"


def test_perf_writes_its_profile():
    need("perf", "record", "-o", "trial.data")
    assert run("--wrap", "perf record -o replay.data")["status"] == "match"
    report = execute("perf", "report", "--stdio", "--sort=dso", "-i", "replay.data").stdout
    assert "libLLVM" in report or "libclang" in report or "libpocl" in report


def test_valgrind_finds_an_overrun_and_its_status_is_kept(monkeypatch):
    if SANITIZED:
        pytest.skip("valgrind cannot run a sanitized worker")
    need("valgrind", "-q")
    monkeypatch.setattr("support.harness.TIMEOUT", 10 * TIMEOUT)  # It reads all of LLVM's symbols.
    record("undefined", "transfer")  # It needs no compiler, which is slow there.
    wrap = "valgrind -q --error-exitcode=42 --undef-value-errors=no --read-inline-info=no"
    done = clreplay("run", "t.cltrace", "--wrap", wrap, env=crashing("overrun"), code=None)
    if "only from Linux 6.12 on" in done.stderr:
        pytest.skip("valgrind cannot be confined here")
    assert done.returncode == 42, done.stderr
    assert "is_dst" not in done.stderr
    assert re.search(
        rf"Invalid write of size 4\n.*clInitLayer \(crashing.c:{line_of('overrun')}\)", done.stderr
    )
    assert done.stdout.startswith("match:")
