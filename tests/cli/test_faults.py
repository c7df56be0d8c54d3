"""A kill, a full disk or an unwritable output leaves no process, no file and no damage."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.harness import CLREPLAY, TIMEOUT, clreplay, execute, last_message, record

ENDLESS = "spin.limit=0"
SIDES = ["--baseline=0:0", "--candidate=0:0"]
# Each writes the file `old`.
COMMANDS = {
    "run": ["run", "t.cltrace", "--save=last=old"],
    "timeline": ["run", "t.cltrace", "--timeline=old"],
    "sweep": ["sweep", "t.cltrace", "--vary=spin.limit=1..300", "-o", "old"],
    "edit": ["edit", "t.cltrace", "--set=spin.limit=6", "-o", "old"],
    "trim": ["trim", "t.cltrace", "--launches=0", "-o", "old"],
    "reduce": ["reduce", "t.cltrace", "--test=true", "-o", "old"],
    "view": ["view", "t.cltrace", "-o", "old"],
    "html": ["compare", "t.cltrace", *SIDES, "--html=old"],
    "junit": ["compare", "t.cltrace", *SIDES, "--junit=old"],
}
HANGS = {
    "run": [*COMMANDS["run"], f"--set={ENDLESS}"],
    "sandbox": [*COMMANDS["run"], f"--set={ENDLESS}", "--sandbox"],
    "edit": [*COMMANDS["edit"], f"--set={ENDLESS}"],
    "sweep": ["sweep", "t.cltrace", f"--vary={ENDLESS}", "-o", "old"],
    "compare": [*COMMANDS["html"], f"--candidate-set={ENDLESS}"],
}


@pytest.fixture(autouse=True)
def old_result(scratch):
    record("waits", "spins")
    Path("old").write_text("old")


def processes():
    """The folders under /proc of those that this test has started."""
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if int(folder.name) != os.getpid() and (folder / "cwd").readlink() == Path.cwd():
                yield folder
        except OSError:
            continue


def spinning_worker():
    """PoCL maps a kernel when it is launched, and a build in the sandbox takes long."""
    for folder in processes():
        try:
            name, user_time = (folder / "stat").read_text().split()[1:14:12]
            launched = "spin.so" in (folder / "maps").read_text()
        except OSError:
            continue
        if "worker" in name and launched and int(user_time) > 1.5 * os.sysconf("SC_CLK_TCK"):
            return int(folder.name)
    return None


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def check_nothing_is_lost_or_left():
    wait_for(lambda: not list(processes()))
    assert Path("old").read_text() == "old"
    names = {str(path) for path in Path().rglob("*")}
    assert names - {"old.partial", "old.partial.json"} == {"old", "t.cltrace", "tmp"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
@pytest.mark.parametrize("name", HANGS)
def test_a_stopped_supervisor(name, how):
    with subprocess.Popen([CLREPLAY, *HANGS[name]], start_new_session=True) as process:
        wait_for(spinning_worker)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    check_nothing_is_lost_or_left()


@pytest.mark.parametrize("name", ["run", "sandbox", "edit"])
def test_a_killed_worker(name):
    with subprocess.Popen([CLREPLAY, *HANGS[name]], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            if worker := spinning_worker():
                os.kill(worker, signal.SIGKILL)
            time.sleep(0.05)
        assert "kernel spin" in process.stderr.read()
    assert process.returncode == 1
    check_nothing_is_lost_or_left()


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(("path", "cause"), [("/dev/full", "No space"), ("no/old", "No such")])
def test_an_unwritable_output(name, path, cause):
    words = [word.replace("old", path) for word in COMMANDS[name]]
    assert cause in last_message(clreplay(*words, code=2))
    check_nothing_is_lost_or_left()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_disk_that_fills(name):
    """A small file system of the test's own, which the old file fills."""
    Path("disk").mkdir()
    words = [word.replace("old", "disk/old") for word in COMMANDS[name]]
    box = ["bwrap", "--dev-bind", "/", "/", "--size", "4096", "--tmpfs", Path("disk").resolve()]
    script = 'cp old disk; "$@"; echo $? $(ls -A disk) $(cat disk/old)'
    done = execute(*box, "sh", "-c", script, "-", CLREPLAY, *words)
    assert "No space" in last_message(done)
    assert done.stdout.splitlines()[-1] == "2 old old"
