"""Stopping a replay at a launch, to read and write its memory and to go back."""

import numpy as np
import pytest

from support.client import BAD_INPUT, CRASHED, Client, Refusal
from support.harness import counted, counting, plain, record

RAMP = np.arange(64, dtype="u4")


def steps(*factors, start=RAMP):
    for factor in factors:
        start = start * 2 + factor
    return list(start)


def with_head(values, *head):
    return np.array([*head, *values[len(head) :]], "u4")


def test_reads_and_writes_at_any_stop(driver):
    record("patchable", "steps", 1, 2, 3, 4)
    with Client() as client:
        client.patch("step_up@2.by=30")
        client("start_stepping")
        client.patch()
        assert client("list") == ""
        client("run_to", 0)
        assert client.read("v") == steps()
        argument, memory = (line.split(",") for line in client("list").split())
        assert argument == ["v", memory[1], "buffer", "uint*", "256"]
        assert memory == [f"#{memory[1]}", memory[1], "buffer", "", "256"]
        client("run_through", 0)
        assert client.read("0") == client.read(memory[0]) == steps(1)
        client("run_to", 2)
        client("write_memory", "v", 0, 70, 80)
        written = with_head(steps(1, 2), 70, 80)
        client("run_through", 3)
        assert client.read("v") == steps(30, 4, start=written)
        client("run_through", 2)
        assert client.read("v") == steps(30, start=written)
        client("run_to", 1)
        client("run_through", 3)
        assert client.read("v") == steps(1, 2, 30, 4)


def test_a_snapshot_is_restored_without_a_replay_and_after_a_kill():
    record("patchable", "steps", 1, 2, 3, 4)
    with Client(env=counting()) as client:
        client.patch("step_up@2.by=30")
        client("start_stepping")
        client("run_through", 1)
        client("write_memory", "v", 0, 9)
        written = with_head(steps(1, 2), 9)
        early = client("snapshot")
        client("write_memory", "v", 4, 1234)
        client("run_through", 3)
        late, expected = client("snapshot"), client.read("v")
        assert expected == steps(30, 4, start=with_head(written, 9, 1234))
        for _ in range(2):
            client("restore", early)
            assert client.read("v") == list(written)
            client("restore", late)
            assert client.read("v") == expected
        assert counted()["step_up"] == 4
        client.kill_worker()
        assert client.read("v") == expected
        client("restore", early)
        client("run_through", 3)
        assert client.read("v") == steps(30, 4, start=written)
        client("drop", early)
        with pytest.raises(Refusal, match="no snapshot"):
            client("restore", early)


def test_a_snapshot_spans_uploads_and_memory_that_comes_later(driver):
    expected = plain("warm", "mixed")
    record("warm", "mixed")
    with Client() as client:
        client("start_stepping")
        client("run_through", 0)
        early = client("snapshot")
        for _ in range(2):
            client("run_through", 4)
            assert client.read("v") == expected
            client("write_memory", "table", 0, 1, 2, 3)
            client("restore", early)
            assert len(client("list").split()) == 2 + 5


def test_a_snapshot_has_the_variables_of_a_program(driver):
    record("warm", "variables")
    with Client() as client:
        client("start_stepping")
        client("run_through", 0)
        first = client("snapshot")
        for _ in range(2):
            client("run_through", 2)
            assert client.read("v") == [14]
            client("restore", first)


def test_images_and_shared_memory(driver):
    for program, kind in ((("api", "images"), "image"), (("shared_memory", "coarse"), "svm")):
        plain(*program)
        record(*program)
        with Client() as client:
            client("start_stepping")
            client("run_through", 0)
            lines = [line.split(",") for line in client("list").split()]
            name, size = next((n, s) for n, _, k, _, s in lines if k == kind and n[0] == "#")
            before, taken = client.read(name), client("snapshot")
            assert 4 * len(before) == int(size)
            client("write_memory", name, 4, 77)
            assert client.read(name) == list(with_head(before, before[0], 77))
            client("restore", taken)
            assert client.read(name) == before


def test_mistakes_and_crashes_leave_it_where_it_was():
    record("patchable", "faults")
    with Client() as client:
        client.patch("risky.mood=13")
        with pytest.raises(Refusal, match='no argument "mood"'):
            client("start_stepping")
        client.patch("risky.mode=13")
        client("start_stepping")
        client("run_to", 1)
        client("write_memory", "v", 0, 50)
        for words, cause, message in [
            (("run_to", 7), BAD_INPUT, "has 7 launches"),
            (("run_through", 2**64 - 1), BAD_INPUT, "has 7 launches"),
            (("read_memory", "w"), BAD_INPUT, 'no memory "w"'),
            (("read_memory", "mode"), BAD_INPUT, 'no memory "mode"'),
            (("read_memory", "#99"), BAD_INPUT, 'no memory "#99"'),
            (("write_memory", "v", 253, 1), BAD_INPUT, "has 256 bytes"),
            (("write_memory", "v", 2**64 - 2, 1), BAD_INPUT, "has 256 bytes"),
            (("run_through", 3), CRASHED, "crashed"),
        ]:
            with pytest.raises(Refusal, match=message) as refusal:
                client(*words)
            assert refusal.value.cause == cause
            assert client.read("v") == list(with_head(RAMP + 1, 50))


@pytest.mark.parametrize(("program", "result"), [("held_relay", 8), ("released_argument", 7)])
def test_a_restore_brings_back_bytes_that_no_memory_object_shows(program, result):
    record("warm", program)
    with Client() as client:
        client("start_stepping")
        client("run_to", 1)
        taken = client("snapshot")
        client("run_to", 0)
        client("write_memory", "a", 0, 100)
        client("run_to", 1)
        client("restore", taken)
        client("run_through", 2)
        assert client.read("a") == [result]


def test_an_image_has_only_its_own_pixels():
    record("warm", "small_image_of_a_large_buffer")
    with Client() as client:
        client("start_stepping")
        client("run_to", 0)
        assert client.read("pixels") == list(range(16))
        with pytest.raises(Refusal, match="has 64 bytes"):
            client("write_memory", "pixels", 64, 1)
