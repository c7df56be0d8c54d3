"""A long command says what it is doing, on a terminal only."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import termios

import pytest

from support.harness import CLREPLAY, clreplay, record
from support.wrong_drivers import change_data

LINE = rb"\r([^\r\n\033]+)\033\[K\r"
CLEAR = b"\r\033[K"


@pytest.fixture(autouse=True)
def endless(scratch, monkeypatch):
    """The trace's one launch never ends, so each command is long."""
    monkeypatch.setenv("TERM", "xterm")
    record("waits", "spins")
    change_data("source", lambda text: text.replace(b"!= limit", b"!= 0"))


def on_terminal(*command, until, columns=80):
    """Returns all that the command shows. It is interrupted once it has shown that text."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    shown = b""
    with subprocess.Popen(
        [CLREPLAY, *command, "--timeout=10"], stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                if until in shown + chunk and until not in shown:
                    process.send_signal(signal.SIGINT)
                shown += chunk
    os.close(ours)
    return shown


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (["run"], b"1 of 1 launches started, the last of kernel spin"),
        (["compare"], b"trace 1 of 1: 1 of 1 launches started, the last of kernel spin"),
        (["check"], b"of kernel spin"),
        (["reduce", "-o", "small.cltrace"], b"of kernel spin"),
        (["export", "-o", "exported"], b"\033[K\r"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_one_line_is_rewritten_and_then_cleared(command, line):
    shown = on_terminal(*command, "t.cltrace", until=line)
    *_, last = re.finditer(LINE, shown)
    assert line in shown
    assert shown[last.end() :].startswith(CLEAR)


def test_the_line_fits_the_terminal():
    shown = on_terminal("run", "t.cltrace", until=b"1 of 1", columns=12)
    assert b"1 of 1 laun" in re.findall(LINE, shown)


def test_nothing_shows_when_redirected():
    done = clreplay("run", "t.cltrace", "--timeout", "1.5", code=1)
    assert "hung" in done.stdout
    assert "\033" not in done.stderr
    assert "launches started" not in done.stderr
