"""A recording replaces only what the user meant it to, and survives a full disk."""

import json
import resource
import shutil
from pathlib import Path

import pytest

from support.harness import (
    CLREPLAY,
    POCL,
    as_json,
    clreplay,
    execute,
    program,
    read_words,
    record,
    replayed_outputs,
    run,
)


def last_output(trace):
    assert as_json("run", trace, "--save", "last=out.bin")["status"] == "match"
    return read_words("out.bin")


def record_three(amount):
    script = f'"$@" {amount}; "$@" {amount + 1}; "$@" {amount + 2}'
    clreplay(
        "record", "-o", "t.cltrace", "--", "sh", "-c", script, "sh", *program("leftovers", "adds")
    )


def limited(mebibytes):
    size = int(mebibytes * 2**20)
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("code", [0, 3])
def test_a_program_without_a_launch_spares_a_good_trace(code):
    record("leftovers", "adds", 4)
    before = Path("t.cltrace").read_bytes()
    Path("t.cltrace.partial").write_text("an earlier rescue")
    assert (
        "the earlier t.cltrace stays" in record("leftovers", "ends_early", code, code=code).stderr
    )
    assert Path("t.cltrace").read_bytes() == before
    assert Path("t.cltrace.partial").read_text() == "an earlier rescue"
    assert as_json("info", "t.cltrace.partial.2")["launches"] == 0


def test_a_program_that_never_launches_can_be_recorded_again():
    record("leftovers", "ends_early", 0)
    record("leftovers", "ends_early", 0)
    assert [path.name for path in Path().glob("t.*")] == ["t.cltrace"]


def test_a_file_that_the_program_writes_stays():
    record("leftovers", "writes", "t.cltrace")
    assert Path("t.cltrace").read_text() == "the result"
    assert last_output("t.cltrace.partial") == [2]


def test_further_processes_replace_only_their_own_earlier_traces():
    record("leftovers", "adds", 99)
    shutil.copy("t.cltrace", "t.1.cltrace")
    Path("t.3.cltrace").write_text("notes")
    for amount in 10, 20:
        record_three(amount)
        found = [last_output(f"t{number}.cltrace")[0] for number in ("", ".1", ".2", ".4")]
        assert found == [amount + 1, 100, amount + 2, amount + 3]
    assert Path("t.3.cltrace").read_text() == "notes"
    assert len(list(Path().glob("t.*"))) == 5


@pytest.mark.parametrize(("turns", "mebibytes"), [(8, 4), (40, 24)])
def test_a_full_disk_leaves_the_start_and_the_spool(turns, mebibytes):
    done = record("leftovers", "uploads", turns, code=125, preexec_fn=limited(mebibytes))
    assert "cannot write t.cltrace: File too large" in done.stderr
    (spool,) = Path("tmp").resolve().glob("clreplay-*")
    assert f"clreplay recover {spool}" in done.stderr
    start = run()
    assert (start["status"], start["complete"]) == ("match", False)
    assert mebibytes - 3 <= start["outputs_checked"] < mebibytes
    clreplay("recover", code=2, preexec_fn=limited(mebibytes))
    clreplay("recover")
    assert as_json("info", "t.cltrace")["complete"]
    assert run("--save", "last=out.bin")["outputs_checked"] == turns
    assert read_words("out.bin") == json.loads(done.stdout)[-1:]


@pytest.mark.parametrize("mebibytes", [1, 1.5])
def test_a_small_limit_on_files_loses_nothing(mebibytes):
    done = record("leftovers", "uploads", 3, code=125, preexec_fn=limited(mebibytes))
    assert not as_json("info", "t.cltrace")["complete"]
    clreplay("recover")
    assert run("--save", "last=out.bin")["outputs_checked"] == 3
    assert read_words("out.bin") == json.loads(done.stdout)[-1:]


def test_a_full_disk_spares_the_older_trace_and_its_start_may_be_deleted():
    record("leftovers", "adds", 4)
    record("leftovers", "uploads", 30, code=125, preexec_fn=limited(24))
    Path("t.cltrace.partial").unlink()
    clreplay("recover", "-o", "whole.cltrace")
    assert replayed_outputs(1) == [[5]]
    assert as_json("run", "whole.cltrace")["outputs_checked"] == 30


def test_a_child_that_is_forked_after_the_disk_is_full_is_recovered_too(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("POCL_DEVICES", "basic")
    record("leftovers", "uploads", 6, "forks", code=125, preexec_fn=limited(3))
    clreplay("recover")
    assert as_json("run", "t.1.cltrace")["outputs_checked"] == run()["outputs_checked"] == 6


def test_a_real_disk_that_fills_up():
    script = """mkdir small && mount -t tmpfs -o size=3m none small || exit 77
        "$@"; "$1" run small/t.cltrace --json"""
    command = [
        CLREPLAY,
        "record",
        "-o",
        "small/t.cltrace",
        "--",
        *program("leftovers", "uploads", 6),
    ]
    if execute("unshare", "-rm", "true", code=None).returncode:
        pytest.skip("it needs a mount namespace")
    done = execute("unshare", "-rm", "sh", "-c", script, "sh", *command)
    assert "No space left on device" in done.stderr
    assert json.loads(done.stdout.splitlines()[-1])["status"] == "match"
    clreplay("recover", "-o", "t.cltrace")
    assert run()["outputs_checked"] == 6
