"""A clr_replay keeps its worker between runs, and gives what a new one would."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from support import trace_file
from support.client import SIGNAL, Client, Refusal, is_alive, uints, wait_until
from support.harness import SANITIZED, counted, counting, plain, record, run

RAMP = np.arange(64, dtype="u4")


def mixed(by=3, offset=0, table=RAMP + 100):
    """A model of `mixed` in programs/warm.py."""
    uploaded = RAMP * by + table + offset
    made = ((RAMP + 7) * by + uploaded + offset) * by + offset
    made[2:4] = 5, 6
    return list((RAMP + 9 + offset) * by + made + offset)


def test_nothing_is_left_over(driver):
    record("warm", "mixed")
    with Client() as client:
        assert client.last() == mixed()
        worker = client.worker()
        for by in (5, 5, 3, 8):
            assert client.last(f"blend.by={by}") == mixed(by)
        for offset in (1, 2, 1):
            assert client.last(f"define:OFFSET={offset}") == mixed(offset=offset)
        for start in (1, 2):
            (RAMP + start).tofile("table")
            assert client.last("blend@0.table=file:table") == mixed(table=RAMP + start)
        client.last("blend@0.v=file:table", "text:v[i] * by=(((global uint *)table)[i] += 1)")
        for _ in range(2):
            assert client.last() == mixed()
        assert client.worker() == worker


@pytest.mark.parametrize(
    ("name", "target", "model"),
    [
        ("unwritten", "blend.by", lambda _: RAMP + 3),
        ("cast_away", "spoil.by", lambda by: 3 * RAMP + 2 + by),
        ("variables", "k.by", lambda by: [5 + 3 * by]),
    ],
)
def test_each_run_starts_anew(driver, name, target, model):
    record("warm", name)
    with Client() as client:
        for by in (3, 4, 4):
            assert client.last(f"{target}={by}") == list(model(by))
        assert client.last() == list(model(3))


@pytest.mark.parametrize(
    ("program", "patch"),
    [
        (("shared_memory", "linked_list"), "walk.by=2"),
        (("shared_memory", "reused_addresses"), None),
        (("api", "images"), None),
        (("api", "gated"), None),
        (("api", "out_of_order"), None),
        (("api", "maps"), None),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_other_kinds_of_memory_and_order(driver, program, patch):
    plain(*program)
    record(*program)
    with Client() as client:
        first = client.last()
        if patch:
            client.run(patch, outputs=["read0"])
        assert client.last() == client.last() == first


def test_builds_and_uploads_are_kept():
    record("warm", "mixed")
    with Client(env=counting()) as client:
        client("repeat", "blend.by", 1, 2)
        before = counted()
        client("repeat", "blend.by", 3, 10)
        added = counted() - before
        assert (added["blend"], added["build"], added["upload"]) == (50, 0, 0)
        assert (before["build"], added["redundant"]) == (1, 0)
        assert uints(client("output", "last")) == mixed(12)
        for offset in (1, 2, 1, 2):
            client.last(f"define:OFFSET={offset}")
        assert counted()["build"] == 3


def test_a_warm_result_is_a_cold_one():
    record("patchable", "reacts", "argument")
    with Client() as client:
        for patches in ([], ["second.add=9"], ["first.gain=2"], ["local-size:second=5"], []):
            warm = client.run(*patches)
            cold = run(*(f"--set={patch}" for patch in patches), code=None)
            assert warm | {"set_arg_calls": 0} == cold | {"set_arg_calls": 0}
            with pytest.raises(Refusal, match="reaches the host in read0"):
                client.run("first.gain=3")
            with pytest.raises(Refusal, match='no argument "gian"'):
                client.run("first.gian=3")


@pytest.mark.parametrize(("ulp", "status"), [(0, "differs"), (1, "match")])
def test_each_run_applies_the_tolerance_and_tells_of_its_differences(ulp, status):
    def flip_a_bit(item):
        if item["kind"] == "result":
            item["data"] = bytes([item["data"][0] ^ 1]) + item["data"][1:]

    record("floats", "output", "root")
    trace_file.change("t.cltrace", flip_a_bit)
    with Client(ulp=ulp) as client:
        results = [client.run() | {"set_arg_calls": 0} for _ in range(3)]
    assert results == [results[0]] * 3
    assert results[0]["status"] == status
    assert Path("notes").read_text().count(" differ") == 3


def test_a_replaced_trace_is_loaded_again():
    record("warm", "mixed", 4)
    shutil.move("t.cltrace", "other")
    record("warm", "mixed")
    original = Path("t.cltrace").read_bytes()
    with Client() as client:
        assert client.last() == mixed()
        os.replace("other", "t.cltrace")
        assert client.last() == mixed(4)
        Path("t.cltrace").write_bytes(original)
        assert client.last() == mixed()
        Path("t.cltrace").unlink()
        with pytest.raises(Refusal, match="cannot open"):
            client.run()


def test_a_replay_keeps_its_trace_in_another_working_folder():
    record("warm", "mixed", 4)
    Path("elsewhere").mkdir()
    shutil.move("t.cltrace", "elsewhere")
    record("warm", "mixed")
    with Client() as client:
        assert client.last() == mixed()
        client("change_folder", "elsewhere")
        assert client.last() == mixed()


def test_a_header_that_the_driver_reads_is_read_in_each_run():
    record("warm", "mixed")
    headers = Path("headers").resolve()
    headers.mkdir()
    patches = [f"options+=-I{headers}", 'text:#define OFFSET 0=#include "offset.h"']
    with Client(env=os.environ | {"CLREPLAY_ALLOW": str(headers)}) as client:
        for offset in (5, 6):
            (headers / "offset.h").write_text(f"#define OFFSET {offset}\n")
            assert client.last(*patches) == mixed(offset=offset)


def test_an_edit_between_runs():
    record("warm", "mixed")
    with Client() as client:
        client.last("blend.by=4")
        assert json.loads(client("edit", "new"))["outputs_changed"] == 1
        with pytest.raises(Refusal, match="would replace"):
            client("edit", "t.cltrace")
        assert client.last() == mixed()
        os.replace("new", "t.cltrace")
        assert client.last() == mixed(4)


def status_of(process, name):
    return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1])


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds freed memory back")
def test_runs_do_not_grow_either_process():
    record("warm", "unwritten")
    with Client() as client:
        client("repeat", "blend.by", 0, 1000)
        processes = [client.process.pid, client.worker()]
        before = [(status_of(one, "RssAnon"), os.listdir(f"/proc/{one}/fd")) for one in processes]
        client("repeat", "blend.by", 1000, 7000)
        for one, (size, descriptors) in zip(processes, before, strict=True):
            # One small allocation for each run would take 218 KiB.
            assert status_of(one, "RssAnon") - size < 150
            assert os.listdir(f"/proc/{one}/fd") == descriptors


def calm(mode=0):
    return list(RAMP + 6 + mode)


def cpu_ticks(process):
    return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:15]))


def start_an_endless_run(client):
    client.last()
    worker = client.worker()
    ticks = cpu_ticks(worker)
    client.patch("risky.mode=17")
    client.send("run")
    wait_until(lambda: cpu_ticks(worker) > ticks + 2)
    return worker


@pytest.fixture
def faults():
    record("patchable", "faults")


def test_a_crash_or_hang_costs_one_result(faults):
    with Client(timeout=0.5) as client:
        client("ignore_children")
        assert client.last() == calm()
        for mode, status in ((13, "crashed"), (17, "hung")):
            result = client.run(f"risky.mode={mode}", outputs=["last"])
            assert (result["status"], "kernel risky" in result["error"]) == (status, True)
            with pytest.raises(Refusal, match="no output"):
                client("output", "last")
            assert client.last("risky.mode=2") == calm(2)


def test_a_worker_that_is_killed_between_runs_costs_nothing(faults):
    with Client() as client:
        client.last()
        client.kill_worker()
        assert client.last("risky.mode=2") == calm(2)


def test_a_worker_that_is_killed_in_a_run_costs_that_result(faults):
    with Client(timeout=2) as client:
        os.kill(start_an_endless_run(client), signal.SIGKILL)
        assert json.loads(client.receive())["status"] in ("crashed", "hung")
        assert client.last("risky.mode=2") == calm(2)


def test_a_signal_stops_one_run_and_is_the_hosts_again(faults):
    with Client(signals=1) as client:
        worker = start_an_endless_run(client)
        client.process.send_signal(signal.SIGTERM)
        with pytest.raises(Refusal) as refusal:
            client.receive()
        assert refusal.value.cause == SIGNAL
        assert not is_alive(worker)
        assert client.last("risky.mode=2") == calm(2)
        status = Path(f"/proc/{client.process.pid}/status").read_text()
        caught = int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16)
        assert not any(caught >> (one - 1) & 1 for one in (signal.SIGTERM, signal.SIGCHLD))


def test_an_idle_worker_stays_and_sleeps(faults):
    with Client(timeout=0.3) as client:
        client("set", "risky.mode=0")
        client("run_in_a_thread")
        worker = client.worker()
        ticks = cpu_ticks(worker) + cpu_ticks(client.process.pid)
        time.sleep(0.7)
        assert cpu_ticks(worker) + cpu_ticks(client.process.pid) <= ticks + 3
        assert (client.last(), client.worker()) == (calm(), worker)


def test_a_forked_child_does_no_harm(faults):
    with Client() as client:
        client.last("risky.mode=2")
        worker = client.worker()
        assert client("fork_and_free") == client("fork_and_free", "risky.mode=4") == "0"
        assert uints(client("output", "last")) == calm(2)
        assert (client.last("risky.mode=3"), client.worker()) == (calm(3), worker)


def test_a_worker_ends_with_its_replay_and_with_its_host(faults):
    with Client() as client:
        client("start_stepping")
        worker = client.worker()
        client("fork_and_stay")
        client("start_stepping")
        assert not is_alive(worker)
    client = Client()
    worker = start_an_endless_run(client)
    client.process.kill()
    wait_until(lambda: not is_alive(worker))
    client.process.communicate()
