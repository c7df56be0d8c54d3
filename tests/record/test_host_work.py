"""A recording follows what the host does while commands are under way, and changes none of it."""

import json

import pytest

from support.harness import (
    as_json,
    clreplay,
    counted,
    counting,
    last_message,
    plain,
    record,
    replayed_outputs,
    run,
    saved,
)

COUNT = 16
READ, WRITE, INVALIDATE = 1, 2, 4


def counting_from(first):
    return list(range(first, first + COUNT))


def check(expected, *arguments):
    """The program gets these outputs under `record`, and both kinds of replay give them."""
    done = record("host_work", *arguments, code=None)
    if done.returncode == 77:
        pytest.skip("the driver lacks the feature")
    assert json.loads(done.stdout) == expected, done.stderr
    assert replayed_outputs(len(expected)) == expected
    assert replayed_outputs(len(expected), "--portable") == expected


def test_blocking_calls_reach_the_driver_as_they_are(driver):
    printed = json.loads(record("host_work", "blocking", env=counting()).stdout)
    assert counted() == {"blocking_map": 2, "invalidating_map": 1}
    assert printed == replayed_outputs(2) == [counting_from(0)] * 2


@pytest.mark.parametrize("by", ["native", "destructor", "free"])
def test_a_read_is_recorded_before_a_host_function_takes_it(driver, by):
    check([counting_from(0)], "consumed", by)


def test_reads_that_interleave_are_all_outputs(driver):
    check([[7], [0, 1, 4, 5, 8, 9, 12, 13], [2, 6, 10, 14]], "tiles")


@pytest.mark.parametrize(
    ("flags", "map_is", "waits"),
    [
        (INVALIDATE, "unfinished", "itself"),
        (WRITE, "finished", "by_queue"),
        (READ | WRITE, "unfinished", "by_queue"),
        (READ, "unfinished", "itself"),
    ],
)
def test_the_host_uses_a_map_until_its_unmap_may_run(driver, flags, map_is, waits):
    shown = [counting_from(1)] if flags & READ else []
    check([*shown, counting_from(2 if flags == READ else 101)], "gated_unmap", flags, map_is, waits)
    clreplay("pack", "t.cltrace", "-o", "packed.cltrace")
    clreplay("run", "packed.cltrace")


def test_an_unmap_uploads_nothing_if_the_host_never_got_the_map(driver):
    check([counting_from(0)], "unseen_map")


def chain_outputs(factor, step=1):
    values, outputs = counting_from(0), []
    for _ in range(3):
        outputs.append([n + step for n in values])
        values = [n * factor for n in outputs[-1]]
    return [*outputs, values]


@pytest.mark.parametrize("start", ["held", "free"])
def test_callbacks_change_what_goes_from_a_read_to_a_write(driver, start):
    check(chain_outputs(3), "chain", 3, start)


def test_a_patch_stops_at_bytes_that_a_callback_changed():
    record("host_work", "chain", 3, "held")
    done = clreplay("run", "t.cltrace", "--set", "add.by=2", "--save", "last=out", code=2)
    assert "reaches the host in read0" in last_message(done)
    axes = ("--vary", "add.by=1,2", "--measure", "sum(last)")
    done = clreplay("sweep", "t.cltrace", "-o", "r.csv", *axes, code=2)
    assert "reaches the host in read0" in last_message(done)


def test_bytes_that_a_callback_left_alone_stay_the_replays_own():
    check(chain_outputs(1), "chain", 1, "held")
    assert saved("--set", "add.by=2", "--open-loop") == chain_outputs(1, step=2)[-1]


def test_an_upload_that_a_native_kernel_fills_is_named(driver):
    assert plain("host_work", "filled_by_native_kernel") == [[5]]
    assert (
        "a native kernel has yet to store" in record("host_work", "filled_by_native_kernel").stderr
    )


@pytest.mark.parametrize("how", ["migration", "map"])
def test_only_markers_wait_for_all_of_an_unordered_queue(driver, how):
    check([counting_from(1)], "overtaking", how)


@pytest.mark.parametrize(("kind", "name"), [("device", "device address"), ("system", "system SVM")])
def test_a_hidden_pointer_is_named_before_a_replay_follows_it(driver, kind, name):
    assert plain("host_work", "hidden_pointer", kind) == [[41]]
    assert name in record("host_work", "hidden_pointer", kind).stderr
    done = clreplay("run", "t.cltrace", "--portable", code=1)
    assert any(name in line for line in done.stderr.splitlines()[:-1])
    assert "crashed" in last_message(done)
    assert run("--portable", code=1)["unrecorded"] == as_json("info", "t.cltrace")["unrecorded"]
    assert name in last_message(done)
