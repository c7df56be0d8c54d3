"""Only what the host changed in a map is an upload: a patched replay equals the program."""

from pathlib import Path

import pytest

from support import trace_file
from support.harness import as_json, clreplay, plain, record, run, saved, sweep

PATCH = ["--set", "make.seed=1", "--open-loop"]
ON_EACH_DRIVER = ["buffer write uint strided", "svm both uint scattered", "image both uint box"]
CASES = [
    "buffer both uint none",
    "buffer write uint none",
    "buffer both uint ends",
    "buffer both uint all",
    "buffer write float one",
    "buffer both real scattered",
    "buffer both ulong one",
    "buffer both uchar scattered",
    "buffer both cast scattered",
    "buffer write float runs",
    "svm write float one",
    "image write uint none",
    "image write uint run",
    "unmapped array float scattered",
    "unmapped coarse uint strided",
    "unmapped fine real scattered",
]


def check(case, **options):
    record("changed_maps", *case.split(), 0, **options)
    assert run()["status"] == "match"
    assert saved(*PATCH) == plain("changed_maps", *case.split(), 1)


@pytest.mark.parametrize("case", CASES)
def test_a_patched_replay_keeps_what_the_host_left_alone(case):
    check(case)


@pytest.mark.parametrize("case", ON_EACH_DRIVER)
def test_each_driver_takes_the_parts(driver, case):
    check(case)


def test_digests_of_outputs_are_enough():
    check("buffer both uint one", options=["--outputs", "hash"])


@pytest.mark.parametrize(("places", "outputs"), [("one", "bytes"), ("none", "hash")])
def test_a_result_tells_the_changes_in_an_older_trace_and_after_an_edit(places, outputs):
    def as_in_format_3(item):
        if item["kind"] == "mapped":
            item.clear()
            item.update(kind="tally", status=0)

    case = ["buffer", "both", "uint", places]
    expected = plain("changed_maps", *case, 1)
    record("changed_maps", *case, 0, options=["--outputs", outputs])
    trace_file.change("t.cltrace", as_in_format_3)
    assert saved(*PATCH) == expected
    clreplay("edit", "t.cltrace", *PATCH, "-o", "edited.cltrace")
    Path("edited.cltrace").replace("t.cltrace")
    assert saved() == expected
    assert as_json("run", "t.cltrace")["status"] == "match"


@pytest.mark.parametrize(("memory", "turns"), [("array", 1100), ("coarse", 0)])
def test_a_change_without_a_map_is_seen(driver, memory, turns):
    record("changed_maps", "late_change", memory, 1, turns)
    _, rows = sweep("--vary", "times.by=2,3", "--measure", "last[0]")
    assert [row["last[0]"] for row in rows] == ["42", "63"]


@pytest.mark.parametrize("memory", ["array", "coarse"])
def test_a_change_without_a_map_to_patched_memory_stops_the_replay(memory):
    record("changed_maps", "unmapped", memory, "uint", "one", 0)
    assert "--open-loop" in clreplay("run", "t.cltrace", "--set", "make.seed=1", code=2).stderr


@pytest.mark.parametrize("memory", ["array", "coarse"])
def test_memory_that_is_no_longer_watched_is_named(memory):
    assert "too long to watch: 1." in record("changed_maps", "late_change", memory, 32, 130).stderr
    assert as_json("info", "t.cltrace")["unwatched"] == 1
    assert run(code=1)["status"] == "differs"
