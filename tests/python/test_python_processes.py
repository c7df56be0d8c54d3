"""Signals, threads and forks. Each script runs in a Python of its own."""

import os
import pty
import subprocess
import sys

import pytest

from support.harness import TIMEOUT, python, python_environment, record

START = """
import clreplay, contextlib, glob, os, pathlib, signal, sys, threading, time
trace = clreplay.open("t.cltrace")
def values(*hows, **options):
    return trace.sweep({"risky.how": hows}, measures="last[0]", **options)["last[0]"].tolist()
def hang():
    values(0, 2, timeout=0)
def is_worker(path):
    with contextlib.suppress(OSError):
        words = pathlib.Path(path).read_text().split()
        return words[1] == "(clreplay-worker)" and words[3] == str(os.getpid())
def wait_for_worker():
    while not any(map(is_worker, glob.glob("/proc/[0-9]*/stat"))):
        time.sleep(0.05)
"""


@pytest.fixture(autouse=True)
def risky(scratch):
    record("readable", "risky")


@pytest.mark.parametrize("work", ["hang()", "trace.edit('e', {'risky.how': 2}, timeout=0)"])
def test_ctrl_c_stops_a_call_while_other_threads_run(work):
    script = f"""
def press():
    wait_for_worker()
    os.killpg(0, signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
try:
    {work}
except KeyboardInterrupt:
    print(values(3, 4), signal.getsignal(signal.SIGINT) is signal.default_int_handler)
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("again")
"""
    assert python("-c", START + script, start_new_session=True).stdout == "[3.0, 4.0] True\nagain\n"


@pytest.mark.parametrize("way", ["jobs=2", "infer=True"])
def test_ctrl_c_stops_a_sweep_of_a_program(way):
    """A notebook's button signals the interpreter alone, as this program does."""
    script = f"""
program = ["sh", "-c", "mkdir once && kill -INT $0; exec sleep $1", os.getpid(), "{{n}}"]
try:
    clreplay.sweep({{"n": range(1000, 1100)}}, program=program, timeout=0, {way})
except KeyboardInterrupt:
    print(values(3))
"""
    assert python("-c", START + script).stdout == "[3.0]\n"


def test_ctrl_c_reaches_a_handler_and_stops_the_calls_of_a_pool():
    script = """
from concurrent.futures import ThreadPoolExecutor
signal.signal(signal.SIGINT, lambda *_: print("handled"))
with ThreadPoolExecutor() as pool:
    future = pool.submit(hang)
    wait_for_worker()
    signal.raise_signal(signal.SIGINT)
    print(type(future.exception()).__name__)
"""
    assert python("-c", START + script).stdout == "handled\nKeyboardInterrupt\n"


def test_an_exception_of_the_progress_function_ends_the_sweep():
    script = """
def fail(done, points):
    1 / 0
try:
    values(*range(3, 50), search="anneal", minimize="last[0]", output="r.csv", progress=fail)
except ZeroDivisionError:
    print(len(clreplay.open_study("r.csv")) < 47, values(3))
"""
    assert python("-c", START + script).stdout == "True [3.0]\n"


def test_threads_and_processes_share_a_trace():
    script = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
def work(how):
    assert trace.launches[0].kernel == "risky" and trace.outputs[0].read().tolist() == [0, 0]
    return trace.sweep({"risky.how": [how]}, measures="last[0]")
assert trace.launches[0].number == 0
with ThreadPoolExecutor(2) as pool:
    print([study["last[0]"][0] for study in pool.map(work, [3, 4])] == [3, 4])
with multiprocessing.get_context("fork").Pool(2) as pool:
    print([study.lowest("last[0]").value for study in pool.map(work, [5, 6])])
"""
    assert python("-c", START + script).stdout == "True\n[5.0, 6.0]\n"


def test_the_exit_of_a_child_leaves_the_parents_sweep_alone():
    script = """
tasks = []
def fork_once(*_):
    if not tasks:
        tasks.append(threading.Thread(target=fork))
        tasks[0].start()
        tasks[0].join()
def fork():
    if not os.fork():
        import atexit
        atexit._run_exitfuncs()
        os._exit(0)
    assert os.wait()[1] == 0
print(values(3, 4, 5, progress=fork_once, search="anneal", minimize="last[0]"))
if not os.fork():
    sys.exit(len(trace.launches) - 1)
print(os.wait()[1], values(6))
"""
    assert python("-u", "-c", START + script).stdout == "[3.0, 4.0, 5.0]\n0 [6.0]\n"


def test_the_interpreter_ends_during_a_daemons_sweep():
    script = """
threading.Thread(target=hang, daemon=True).start()
wait_for_worker()
print("ended")
"""
    assert python("-c", START + script).stdout == "ended\n"


def test_a_terminal_gets_a_bar_and_a_pipe_none():
    script = START + "clreplay._progress._DELAY = 0\nvalues(3, 4)"
    assert "2/2" not in python("-c", script).stderr
    ours, theirs = pty.openpty()
    # The first terminal that a session's leader opens becomes its own.
    script = f"open({os.ttyname(theirs)!r}, 'rb').close()\n{script}"
    subprocess.run(
        [sys.executable, "-c", script],
        stderr=theirs,
        env=python_environment() | {"TERM": "xterm"},
        start_new_session=True,
        timeout=TIMEOUT,
        check=True,
    )
    shown = b""
    while not shown.endswith(b"\r\033[K"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"\r[##########" in shown
    assert b"/2" in shown
