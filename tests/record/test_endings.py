"""However the program ends, the trace has what came before."""

import signal
import subprocess
from pathlib import Path

import pytest

from support.harness import CLREPLAY, as_json, clreplay, execute, last_message, program, record, run


def test_an_exit_without_handlers_is_complete():
    record("api", "ending", "exit", code=3)
    assert as_json("info", "t.cltrace")["complete"]
    assert run()["outputs_checked"] == 1


def test_sigkill_keeps_everything(driver):
    record("api", "ending", "kill", code=137)
    assert "signal 9" in as_json("info", "t.cltrace")["cut_short"]
    result = run()
    assert (result["status"], result["outputs_checked"], result["complete"]) == ("match", 1, False)


def test_a_crash_is_recorded_and_replays_to_its_launch(driver):
    record("api", "ending", "crash", code=128 + signal.SIGSEGV)
    result = run(code=1)
    assert result["status"] == "crashed"
    assert "launch 2 (kernel poke" in result["error"]


def test_a_signal_to_the_recorder_reaches_the_program():
    command = [CLREPLAY, "record", "-o", "t.cltrace", "--", *program("api", "ending", "pause")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == b"waiting\n"
        recorder.terminate()
        assert recorder.wait(60) == 128 + signal.SIGTERM
    assert run()["outputs_checked"] == 1


def test_each_process_gets_a_trace():
    assert "t.1.cltrace" in record("api", "family").stderr
    assert run()["launches"] == 1
    assert as_json("run", "t.1.cltrace")["launches"] == 5


def test_a_full_disk_spares_the_program():
    done = clreplay("record", "-o", "/dev/full", "--", *program("api", "repeats", 9, 2), code=125)
    assert done.stdout.startswith("[[")
    assert done.stderr == "clreplay: cannot write /dev/full: No space left on device\n"


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_spool_without_room_spares_the_old_trace(from_the_start):
    record("api", "repeats", 1)
    before = Path("t.cltrace").read_bytes()
    recorder, job = [CLREPLAY, "record", "-o", "t.cltrace", "--"], program("api", "repeats", 1)
    if from_the_start:
        done = execute("prlimit", "--fsize=1024", *recorder, *job, code=125)
    else:
        done = execute(*recorder, "prlimit", f"--fsize={1 << 20}", *job, code=125)
    assert "set TMPDIR" in last_message(done)
    assert Path("t.cltrace").read_bytes() == before


def test_a_missing_program_or_folder():
    assert "cannot run ./none" in clreplay("record", "-o", "t", "--", "./none", code=125).stderr
    done = clreplay("record", "-o", "no/t", "--", "touch", "ran", code=125)
    assert "cannot write no/t" in done.stderr
    assert not Path("ran").exists()
