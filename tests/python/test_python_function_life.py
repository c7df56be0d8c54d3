"""A function outlasts crashes, hangs, Ctrl-C, threads and forks, and holds on to nothing."""

import contextlib
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import clreplay
from support.model import assert_same, levels, memory_files

FAR, FOREVER = 2**42, 2**31 - 1


def workers():
    """Other processes may end while this looks."""
    found = set()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            text = Path("/proc", pid, "status").read_text(errors="replace")
            if "\tclreplay-worker\n" in text and f"PPid:\t{os.getpid()}\n" in text:
                found.add(int(pid))
    return found


def test_a_crash_is_an_exception_and_the_next_call_works(model):
    before = workers()
    f = model.function(["count.at", "count.seed"], "read0[0]")
    with pytest.raises(clreplay.CrashError, match=r"launch 3 \(kernel count"):
        f(FAR, 1)
    assert f(0, 2) == 2
    assert_same(f.map([0, FAR, 0], [3, 4, 5], errors="nan"), np.array([3, np.nan, 5]))
    assert [type(error) for error in f.failures.values()] == [clreplay.CrashError]
    [worker] = workers() - before
    os.kill(worker, signal.SIGKILL)
    assert f(0, 6) == 6
    f.close()
    assert workers() <= before


def test_ctrl_c_stops_a_call_and_other_threads_run_meanwhile(model):
    """The other thread can only run, and send the signal, if the call has released the GIL."""
    f = model.function(["count.spins", "count.seed"], "read0[0]", timeout=0)
    f(0, 1)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        f(FOREVER, 1)
    timer.join()
    assert f(0, 2) == 2

    def refuse(done, points):
        raise LookupError(done, points)

    with pytest.raises(LookupError):
        f.map(0, range(1000), progress=refuse)
    assert f(0, 3) == 3


def test_threads_and_forks_share_a_function(model):
    f = model.function("advance.gain")
    with ThreadPoolExecutor(4) as pool:
        assert_same(np.array(list(pool.map(f, range(99)))), np.array([*map(levels, range(99))]))
    if not (child := os.fork()):
        try:
            os._exit(0 if (f(5) == levels(5)).all() else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert_same(f(6), levels(6))


def test_results_hold_no_descriptor_or_mapping_and_outlast_the_function(model):
    def held():
        return Path("/proc/self/maps").read_text().count("memfd:"), memory_files()

    f = model.function("advance.gain", executor="plain")
    large = f.map(range(300))
    before = held()
    kept = [f(gain) for gain in range(300)]
    assert held() == before
    del f
    assert_same(np.array(kept), large)
    assert_same(large[-1], levels(299))
    large[0] = kept[0][:] = 0


def test_a_changed_trace_needs_a_new_function(model):
    Path("t.cltrace").write_bytes(model.path.read_bytes())
    f = clreplay.open("t.cltrace").function("count.at", "read0[0]")
    Path("new.cltrace").write_bytes(model.path.read_bytes())
    Path("new.cltrace").replace("t.cltrace")
    assert f(0) == 7
    with pytest.raises(clreplay.Error):
        f(FAR)
    with pytest.raises(clreplay.InputError, match="has changed"):
        f(0)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_trace_never_becomes_another(model, in_place):
    other = model.edit("other.cltrace", set={"advance.gain": 9}).path
    Path("t.cltrace").write_bytes(model.path.read_bytes())
    trace = clreplay.open("t.cltrace")
    f, last, launches = trace.function("advance.gain"), trace.outputs["last"], trace.launches
    assert trace.run().status == "match"
    assert list(trace.at(0))
    assert launches[0].number == 0
    pickles = [pickle.dumps(one) for one in (trace, f)]
    if in_place:
        Path("t.cltrace").write_bytes(other.read_bytes())
    else:
        other.replace("t.cltrace")
    for use in (
        trace.run,
        trace.check,
        last.read,
        lambda: launches[1],
        lambda: trace.at(0),
        lambda: trace.sweep({"advance.gain": [1]}),
        lambda: trace.function("advance.gain"),
        lambda: clreplay.compare(trace),
        lambda: pickle.loads(pickles[0]),
        lambda: pickle.loads(pickles[1]),
        lambda: pickle.dumps(f),
        lambda: f.map([1, 2]),
        lambda: (f.close(), f(1)),
    ):
        with pytest.raises(clreplay.InputError, match=r"has changed .* open it again"):
            use()
    assert_same(clreplay.open("t.cltrace").run()["last"], levels(9))
