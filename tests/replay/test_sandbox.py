"""Workers are confined by default. Each probe aims at what the test has made, and has a control."""

import contextlib
import os
import select
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from support.harness import (
    BUILD,
    CLREPLAY,
    ROOT,
    SANITIZED,
    as_json,
    clreplay,
    execute,
    last_message,
    plain,
    record,
    run,
    saved,
    sweep,
)

LAYER = BUILD / "tests/libprying_layer.so"
HEAT = ROOT / "traces/heat.cltrace"
PROBES = {
    "read",
    "write",
    "create",
    "list",
    "own-root",
    "link",
    "chmod",
    "chown",
    "utimes",
    "truncate",
    "shared-memory",
    "terminal",
    "stderr",
    "variable",
    "fchmod",
    "open-to-truncate",
    "tcp",
    "unix",
    "udp",
    "socketpair",
    "environ",
    "cmdline",
    "fd",
    "kill",
    "tgkill",
    "pidfd",
    "sigio",
    "renice",
    "affinity",
    "prlimit",
    "sysv",
}
# Some file systems, kernels and containers refuse these to anyone.
OPTIONAL_PROBES = {"xattr", "flags", "mem", "ptrace", "keyring", "io_uring"}
COMMANDS = [
    ["check"],
    ["compare", "--baseline=0:0", "--candidate=0:0", "--every-launch"],
    ["sweep", "--vary=step_up.by=1,2", "-o", "r.csv"],
    ["edit", "--set=step_up.by=2", "-o", "new.cltrace"],
    ["trim", "--launches=0", "-o", "new.cltrace"],
    ["pack", "-o", "new.cltrace"],
    ["reduce", "--test=true", "-o", "new.cltrace"],
    ["export", "-o", "bug"],
]


@pytest.fixture
def targets():
    """Gives the environment that aims the layer, and a listener. The layer lies among the files."""
    shutil.copy(LAYER, "libprying.so")
    Path("key").write_text("secret")
    Path("libother.so").write_text("library")
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=99))
        stack.enter_context(socket.create_server("socket", family=socket.AF_UNIX, backlog=99))
        shared = stack.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm"))
        victim = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        terminal = os.openpty()
        for end in terminal:
            stack.callback(os.close, end)
        aims = {
            "OPENCL_LAYERS": str(Path("libprying.so").resolve()),
            "PRY_FILE": str(Path("key").resolve()),
            "PRY_READABLE": str(Path("libother.so").resolve()),
            "PRY_PORT": str(listener.getsockname()[1]),
            "PRY_SOCKET": str(Path("socket").resolve()),
            "PRY_SHARED": shared.name,
            "PRY_PID": str(victim.pid),
            "PRY_TERMINAL": os.ttyname(terminal[1]),
            "PRY_SECRET": "1",
        }
        yield os.environ | aims, listener


def successes(text):
    (line,) = (line for line in text.splitlines() if line.startswith("pried:"))
    return set(line.split()[1:])


def pry(env, *options, before=()):
    """Returns what has worked in the worker of a run whose stderr is a file."""
    script = ["sh", "-c", '"$@" 2> log', "-"]
    assert "match" in execute(*script, *before, CLREPLAY, "run", HEAT, *options, env=env).stdout
    return successes(Path("log").read_text())


def with_landlock(answer):
    """A command's first words, under which it gets this answer when it asks for the version."""
    call = "landlock_create_ruleset"
    strace = ["strace", "-o", "/dev/null", "-e", call, "-e", f"inject={call}:{answer}:when=1"]
    return ["env", "LSAN_OPTIONS=detect_leaks=0", *strace]


def test_no_probe_works_but_without_the_sandbox(targets):
    env, _ = targets
    assert pry(env) == set()
    # The oldest version that serves knows neither truncation nor signals.
    assert pry(env, "--sandbox", before=with_landlock("retval=2")) == set()
    assert (Path("key").read_text(), Path("libother.so").read_text()) == ("secret", "library")
    assert pry(env, "--no-sandbox") - OPTIONAL_PROBES == PROBES


def test_the_host_opens_only_what_it_has_granted(targets):
    assert pry(targets[0] | {"PRY_TRACE": str(HEAT)}) == {"host-reads-trace"}


def test_the_user_can_allow_more(targets):
    env, _ = targets
    of_the_file = {"read", "write", "own-root"}
    assert pry(env, "--allow=key") == of_the_file
    more = {"CLREPLAY_ALLOW": "missing:key", "CLREPLAY_KEEP_ENV": "A:PRY_SECRET"}
    assert pry(env | more) == of_the_file | {"variable"}
    assert "--allow missing" in last_message(clreplay("run", HEAT, "--allow=missing", code=2))
    assert "give one" in last_message(clreplay("run", HEAT, "--sandbox", "--no-sandbox", code=2))


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_each_command_is_confined(command, targets):
    env, listener = targets
    record("patchable", "steps", 1)

    def escapes(*options):
        shutil.rmtree("bug", ignore_errors=True)
        clreplay(*command, "t.cltrace", *options, env=env)
        return Path("key.new").exists(), bool(select.select([listener], [], [], 0)[0])

    assert escapes() == (False, False)
    assert escapes("--no-sandbox") == (True, True)


@pytest.mark.parametrize("answer", ["error=ENOSYS", "retval=1"])
def test_nothing_runs_without_landlock(answer):
    env = os.environ | {"OPENCL_LAYERS": str(LAYER)}
    for command in [["run"], ["export", "-o", "bug"]]:
        done = execute(*with_landlock(answer), CLREPLAY, *command, HEAT, env=env, code=125)
        assert "--no-sandbox" in last_message(done)
        assert "pried" not in done.stderr
    assert pry(env, "--no-sandbox", before=with_landlock(answer)) == set()


def test_files_go_in_and_out(driver):
    record("patchable", "steps", 1)
    np.save("start.npy", np.full(64, 7, "u4"))
    patch = "--set=step_up.v=file:start.npy"
    assert saved(patch) == saved(patch, "--no-sandbox") != saved()
    sweep("--vary=step_up.by=3,4", "--save=last=out/{point}/last.npy")
    assert np.load("out/1/last.npy").tolist() == plain("patchable", "steps", 4)


def test_each_trace_has_its_own_cache(monkeypatch):
    monkeypatch.delenv("CLREPLAY_SHARED_CACHE")
    env = os.environ | {"XDG_CACHE_HOME": str(Path("cache").resolve())}
    env |= {"OPENCL_LAYERS": str(LAYER), "PRY_CACHE": "1", "POCL_CACHE_DIR": env["XDG_CACHE_HOME"]}
    record("patchable", "steps", 1)
    shutil.copy("t.cltrace", "u.cltrace")

    def kernels():
        return {path: path.stat().st_ino for path in Path("cache").rglob("*.so")}

    assert successes(clreplay("run", "t.cltrace", env=env).stderr) == set()
    built = kernels()
    assert successes(clreplay("run", "t.cltrace", env=env).stderr) == {"cache"}
    assert kernels() == built != {}
    # One command does not share a worker or a cache between traces either.
    clreplay("compare", "t.cltrace", "u.cltrace", "--candidate=0:0", env=env)
    assert len(kernels()) == 2 * len(built)
    assert len(list(Path("cache/clreplay/kernels").glob("*/mark"))) == 2
    # A derived trace uses its parent's.
    clreplay("trim", "t.cltrace", "--launches=0", "-o", "new.cltrace", env=env)
    assert len(list(Path("cache/clreplay/kernels").iterdir())) == 2
    assert os.listdir("cache") == ["clreplay"]
    # Another trace under the same name is a stranger.
    Path("t.cltrace").write_bytes(Path("u.cltrace").read_bytes())
    done = clreplay("run", "t.cltrace", "--set=none.x=1", env=env, code=2)
    assert successes(done.stderr) == set()


def test_old_caches_go(monkeypatch):
    monkeypatch.delenv("CLREPLAY_SHARED_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.cwd()))
    root = Path("clreplay/kernels")
    root.mkdir(0o700, parents=True)
    for age in range(103):
        (root / str(age)).mkdir()
        with (root / str(age) / "kernel").open("w") as file:
            file.truncate(3 << 30 if age == 5 else 1)
        os.utime(root / str(age), (0, time.time() - 60 * age))
    clreplay("devices")
    assert set(os.listdir(root)) == {"devices", *map(str, range(101))} - {"5"}


def test_a_trace_that_asks_for_too_much_memory():
    record("new_memory", "large", 600 << 20)
    result = run("--memory-limit=500M", code=125)
    assert "at least 600.0 MiB of memory, and the limit is 500.0 MiB" in result["error"]
    assert "--memory-limit" in result["error"]
    assert result["launches"] == 0


@pytest.mark.parametrize("who", ["worker", "child"])
def test_a_worker_that_takes_too_much_memory(who):
    env = os.environ | {"OPENCL_LAYERS": str(LAYER), "PRY_MEMORY": who}
    done = clreplay("run", HEAT, "--memory-limit=500M", env=env, code=125)
    assert "raise it with --memory-limit" in last_message(done)


def test_a_point_that_takes_too_much_memory_costs_only_itself():
    record("warm", "mixed")
    sizes = "--vary=blend@0.table=zeros:256,zeros:900000000,zeros:512"
    _, rows = sweep(sizes, "--memory-limit=600M", code=1)
    assert [row["status"] == "ok" for row in rows] == [True, False, True]
    assert "--memory-limit" in rows[1]["status"]


def test_a_layer_that_is_given_by_name_gets_its_variables():
    env = {
        "OPENCL_LAYERS": LAYER.name,
        "LD_LIBRARY_PATH": str(LAYER.parent),
        "PRY_MEMORY": "worker",
    }
    done = clreplay("run", HEAT, "--memory-limit=500M", env=os.environ | env, code=125)
    assert "raise it with --memory-limit" in last_message(done)


def test_no_process_outlives_its_worker():
    env = os.environ | {"OPENCL_LAYERS": str(LAYER), "PRY_MEMORY": "nobody"}
    clreplay("run", HEAT, env=env)

    def is_left():
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with contextlib.suppress(OSError):
                if link.readlink() == Path.cwd() and int(link.parent.name) != os.getpid():
                    return True
        return False

    deadline = time.monotonic() + 10
    while is_left():
        assert time.monotonic() < deadline


def build_driver(library, *needs):
    """A driver that stands for PoCL, and aborts unless it can read each of `needs`."""
    Path(library).parent.mkdir(parents=True, exist_ok=True)
    checks = "".join(f'if (!fopen("{Path(path).resolve()}", "r")) abort();' for path in needs)
    source = "#include <stdio.h>\n#include <stdlib.h>\n"
    source += f"__attribute__((constructor)) static void start(void) {{ {checks} }}"
    pocl = ["-Wl,--no-as-needed", "-l:libpocl.so.2"]
    execute("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, *pocl, input=source)
    return f"--device={Path(library).resolve()}"


def test_a_driver_in_a_work_tree():
    needs = ["pocl/build/CMakeCache.txt", "pocl/build/kernels/host.bc", "pocl/include/kernel.h"]
    for path in map(Path, needs):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    device = build_driver("pocl/build/lib/CL/libdriver.so", *needs)
    assert as_json("run", HEAT, device, cwd="pocl")["status"] == "match"


def test_a_driver_in_the_home_folder_does_not_open_it():
    Path("home").mkdir()
    Path("home/notes").touch()
    device = build_driver("home/libdriver.so", "home/notes")
    env = os.environ | {"HOME": str(Path("home").resolve())}
    done = clreplay("run", HEAT, device, env=env, code=125)
    assert "--allow PATH" in done.stderr
    assert "--no-sandbox" in done.stderr
    assert as_json("run", HEAT, device, "--allow=home/notes", env=env)["status"] == "match"


@pytest.mark.skipif(os.getuid() != 0 or SANITIZED, reason="it needs root, to become another user")
def test_a_user_without_rights_or_a_home():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        shutil.copytree(BUILD / "bin", folder / "bin")
        shutil.copytree(BUILD / "lib", folder / "lib", symlinks=True)
        shutil.copy(HEAT, folder)
        shutil.chown(folder, "nobody")
        env = {"HOME": "/nonexistent", "TMPDIR": name, "OPENCL_LAYERS": shutil.copy(LAYER, name)}
        env |= {"PRY_CACHE": "1", "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
        words = [folder / "bin/clreplay", "run", HEAT.name, "--save=last=last.npy"]
        for expected in [set(), {"cache"}]:
            done = execute(
                *words, env=env, cwd=name, user="nobody", group="nogroup", extra_groups=[]
            )
            assert successes(done.stderr) == expected
        assert (folder / "last.npy").owner() == "nobody"
