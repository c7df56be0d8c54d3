"""--sandbox hides the machine from the workers, and changes no result."""

import os
import select
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest

from support.harness import BUILD, as_json, clreplay, last_message, plain, record, run, saved, sweep

COMMANDS = [
    ["run"],
    ["check"],
    ["compare", "--baseline=0:0", "--candidate=0:0", "--every-launch"],
    ["sweep", "--vary=step_up.by=1,2", "-o", "r.csv"],
    ["edit", "--set=step_up.by=2", "-o", "new.cltrace"],
    ["trim", "--launches=0", "-o", "new.cltrace"],
    ["reduce", "--test=true", "-o", "new.cltrace"],
    ["export", "-o", "bug"],
]
QUIET = {"compare", "reduce", "export"}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_no_network_no_home_and_no_environment(command):
    record("patchable", "steps", 1)
    secret = Path("home/key").resolve()
    secret.parent.mkdir()
    secret.write_text("secret")

    def pry(*options):
        """Returns whether a worker reached the listener, and what workers printed."""
        with socket.create_server(("127.0.0.1", 0), backlog=99) as listener:
            env = os.environ | {
                "HOME": str(secret.parent),
                "SECRET": "1",
                "OPENCL_LAYERS": str(BUILD / "tests/libprying_layer.so"),
                "OCL_PRY": f"{listener.getsockname()[1]}{secret}",
            }
            lines = clreplay(*command, "t.cltrace", *options, env=env).stderr.splitlines()
            reached = bool(select.select([listener], [], [], 0)[0])
        return reached, {line for line in lines if line.startswith("network")}

    reached, lines = pry()
    assert reached
    assert lines == ({"network 1, file 1, variable 1"} if command[0] not in QUIET else set())
    shutil.rmtree("bug", ignore_errors=True)
    assert pry("--sandbox") == (False, {line.replace("1", "0") for line in lines})


def test_files_go_in_and_out(driver):
    record("patchable", "steps", 1)
    np.save("start.npy", np.full(64, 7, "u4"))
    assert saved("--sandbox", "--set=step_up.v=file:start.npy") == saved(
        "--set=step_up.v=file:start.npy"
    )
    sweep("--sandbox", "--vary=step_up.by=3,4", "--save=last=out/{point}.npy")
    assert np.load("out/1.npy").tolist() == plain("patchable", "steps", 4)
    clreplay("edit", "t.cltrace", "--sandbox", "--set=step_up.by=9", "-o", "new.cltrace")
    Path("new.cltrace").replace("t.cltrace")
    assert saved() == plain("patchable", "steps", 9)


def test_a_search_path_through_a_link_in_the_system():
    record("patchable", "steps", 1)
    link = next(path for path in sorted(Path("/usr/share/doc").iterdir()) if path.is_symlink())
    assert run("--sandbox", env=os.environ | {"LD_LIBRARY_PATH": str(link)})["status"] == "match"


def test_a_crash_is_still_named():
    record("api", "ending", "crash", code=139)
    result = run("--sandbox", code=1)
    assert result["status"] == "crashed"
    assert "launch 2 (kernel poke" in result["error"]


def test_it_refuses_where_it_cannot_be_made():
    record("patchable", "steps", 1)
    env = os.environ | {"PATH": str(Path.cwd())}
    done = clreplay("run", "t.cltrace", "--sandbox", env=env, code=125)
    assert "needs the package bubblewrap" in last_message(done)
    Path("bwrap").write_text("#!/bin/sh\necho no namespaces >&2; exit 1")
    Path("bwrap").chmod(0o755)
    result = as_json("run", "t.cltrace", "--sandbox", env=env, code=125)
    assert result["error"].endswith("nothing has run: no namespaces")
