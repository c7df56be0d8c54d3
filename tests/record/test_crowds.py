"""The recorder's own calls grow as the program's do, and it still sees each change of memory."""

import json

import pytest

from support.harness import BUILD, clreplay, counted, counting, plain, program, run

UNDER_THE_RECORDER = ["sh", "-c", 'OPENCL_LAYERS=$0:$OPENCL_LAYERS exec "$@"']


def record_and_count(*arguments):
    env = counting(COUNTING_EVENTS="1")
    del env["OPENCL_LAYERS"]
    command = [*UNDER_THE_RECORDER, BUILD / "tests/libcounting_layer.so"]
    done = clreplay("record", "-o", "t.cltrace", "--", *command, *program(*arguments), env=env)
    return json.loads(done.stdout), counted()


def assert_replays_match(outputs):
    for manner in ([], ["--portable"]):
        result = run(*manner)
        assert (result["status"], result["unrecorded"]) == ("match", [])
        assert result["outputs_checked"] >= outputs


@pytest.mark.parametrize("order", ["ordered", "unordered"])
def test_a_wait_and_a_user_event_ask_only_about_their_own_commands(driver, order):
    count = 100
    seen, calls = record_and_count("crowds", "stages", count, order)
    assert seen == [[3 * (n + i) + n for i in range(16)] for n in range(count)]
    assert count <= calls["event_query"] < 10 * count
    assert_replays_match(count)


@pytest.mark.parametrize("grain", ["coarse", "fine"])
def test_a_launch_holds_one_event_for_all_allocations(driver, grain):
    count = 100
    expected = plain("crowds", "allocations", count, grain)
    assert expected == [n + 1007 for n in range(0, count, 10)]
    seen, calls = record_and_count("crowds", "allocations", count, grain)
    assert seen == expected
    assert count <= calls["event_retain"] < 3 * count
    assert_replays_match(len(expected))
