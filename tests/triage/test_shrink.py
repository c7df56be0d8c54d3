"""`reduce` shrinks the kernel itself, and no step brings in undefined behaviour."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import trace_file
from support.harness import (
    CLREPLAY,
    POCL,
    ROOT,
    TIMEOUT,
    as_json,
    clreplay,
    driver_named,
    execute,
    last_message,
    record,
)

pytestmark = pytest.mark.skipif(not shutil.which("cvise"), reason="it needs C-Vise")

# PoCL 7.1 loads `other` again after the barrier. All the rest reaches the output too.
PADDED = """#define SCALE(x) ((x) * 7 + 1)
uint stir(uint a, uint b) {
    return SCALE(a) ^ b;
}
kernel void k(global uint *words, global const uint *table) {
    local uint tile[32];
    uint me = get_local_id(0);
    uint sum = table[me];
    tile[me] = words[get_global_id(0)];
    for (uint i = 0; i < 3; i++)
        sum = stir(sum, i);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint other = tile[me ^ 16];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[me] = other;
    barrier(CLK_LOCAL_MEM_FENCE);
    words[get_global_id(0)] = tile[me] + sum;
}
"""
# Dead code is enough to make a source worth shrinking, and goes in one try.
IDLE = "".join(f"    uint idle{n} = table[{n}];\n" for n in range(12))
SIMPLE = f"""kernel void k(global uint *words, global const uint *table) {{
{IDLE}    words[get_global_id(0)] = MARK;
}}
"""


@pytest.fixture(autouse=True)
def on_pocl(scratch, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)


def recorded(source):
    record("given_kernel", "launch", source)


def records(kind, path="s.cltrace"):
    return [one for frame in trace_file.load(path)[1] for one in frame if one["kind"] == kind]


def source(path="s.cltrace"):
    [found] = records("source", path)
    return found["data"].decode()


def reduce(*options, **more):
    return as_json("reduce", "t.cltrace", *options, "-o", "s.cltrace", **more)


def keeping(text):
    """A test that passes for each trace with a launch, whose source has that text."""
    extract = f'/bin/rm -rf seen; {CLREPLAY} extract "$1" -o seen'
    has_launch = f'{CLREPLAY} dump "$1" | /bin/grep " launch "'
    return f'--test={extract} && /bin/grep -rF "{text}" seen/programs && {has_launch}'


def check_under_oclgrind():
    """Exports the trace into `bug`. Oclgrind's own command must say nothing of that program."""
    clreplay("export", "s.cltrace", "-o", "bug")
    execute("make", "-C", "bug", "main")
    checks = ["--data-races", "--uniform-writes", "--uninitialized"]
    done = execute("oclgrind", *checks, "--build-options", "-cl-opt-disable", "./main", cwd="bug")
    assert not done.stderr


def test_a_real_fault_loses_its_padding_and_an_argument():
    new = driver_named("7")
    recorded(PADDED)
    done = reduce(f"--baseline={POCL}", f"--candidate={new}")
    assert (done["lines_before"], done["lines"]) == (18, len(source().splitlines()))
    assert source().startswith("kernel void k(global uint *words) {\n    local uint tile[32];\n")
    assert done["lines"] <= 11
    assert not any(word in source() for word in ("stir", "SCALE", "sum"))
    assert [buffer["size"] for buffer in records("buffer")] == [128]
    assert (done["verdict"]["status"], done["not_shrunk"]) == ("differs", None)
    check_under_oclgrind()
    execute("./main", cwd="bug")
    execute("./main", cwd="bug", env=os.environ | {"OCL_ICD_VENDORS": new}, code=1)


def test_no_step_brings_in_undefined_behaviour():
    """The test asks only for the last store, so nothing but the judge keeps what that needs."""
    store = "= tile[me + 1] + table[at] + *kept;"
    recorded(
        f"""kernel void k(global uint *words, global const uint *table) {{
        {IDLE} local uint tile[33]; uint me = get_local_id(0); uint at, kept[1];
        kept[0] = me; tile[me + 1] = me; at = me; words[get_global_id(0)] {store} }}"""
    )
    assert reduce(keeping(store))["shrinking"]["oclgrind"]
    assert "idle" not in source()
    assert store in source()
    check_under_oclgrind()


def test_a_fault_of_one_side_keeps_the_macro_that_causes_it():
    recorded(SIMPLE.replace("MARK", "table[5] + STEP").replace("kernel", "#define STEP 1\nkernel"))
    sides = [f"--baseline={POCL}", f"--candidate={POCL}", "--candidate-set=define:STEP=2"]
    assert reduce(*sides)["lines"] == 4
    assert "table" not in source()
    clreplay("compare", "s.cltrace", *sides, code=1)


def test_a_build_failure_keeps_its_error():
    recorded(SIMPLE.replace("MARK;", "1;\n    char fits[__clang_major__ > 15 ? -1 : 1];"))
    done = reduce(f"--candidate={driver_named('7')}")
    assert done["verdict"]["status"] == "build-failed"
    assert "negative size" in done["verdict"]["log"]
    assert "words[" not in source()
    assert "__clang_major__" in source()
    assert done["lines"] <= 3


def test_a_source_that_no_compiler_takes_stays_whole():
    done = as_json("reduce", ROOT / "traces/nvidia-filter.cltrace", "-o", "s.cltrace")
    assert "Oclgrind does not pass" in done["not_shrunk"]
    assert done["shrinking"] is None


def test_a_trusted_driver_stands_in_for_oclgrind(monkeypatch):
    monkeypatch.setenv("CLREPLAY_OCLGRIND", "missing")
    recorded(SIMPLE.replace("MARK", "77"))
    test = keeping("[get_global_id(0)] = 77")
    done = clreplay("reduce", "t.cltrace", test, "-o", "s.cltrace")
    assert "install Oclgrind, or name a second driver" in last_message(done)
    assert source() == source("t.cltrace")
    done = clreplay("reduce", "t.cltrace", test, "--trusted", POCL, "-o", "s.cltrace")
    assert "3 of 15 lines of source are left, right on the trusted driver" in done.stdout
    assert "--trusted" in reduce(test, "--trusted=nothing", code=125)["error"]


def test_kernels_stay_whole_for_a_stated_reason(monkeypatch):
    recorded(SIMPLE.replace("get_global_id(0)", "0").replace("MARK", "get_local_id(0)"))
    assert "race" in reduce(keeping("kernel"))["not_shrunk"]
    done = reduce(keeping("kernel"), "--keep-kernels")
    assert (done["lines"], done["shrinking"], done["not_shrunk"]) == (15, None, None)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    assert "C-Vise is not installed" in reduce(keeping("kernel"))["not_shrunk"]
    assert source() == source("t.cltrace")


def stand_in(name, script, monkeypatch):
    Path("bin").mkdir(exist_ok=True)
    Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
    Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")


def test_helpers_are_confined_and_a_broken_cvise_loses_nothing(monkeypatch):
    Path("private").write_text("words[1] = 1;")
    head = "kernel void k(global uint *words, global const uint *table) {"
    tail = "words[get_global_id(0)] = 2; }"
    stand_in("cpp", f"echo '{head}'; cat {Path('private').resolve()}; echo '{tail}'", monkeypatch)
    stand_in("cvise", "echo out of order; exit 3", monkeypatch)
    recorded("#define MARK 1\n" + SIMPLE)
    assert reduce(keeping("kernel"))["not_shrunk"].endswith("exit status 3: out of order")
    assert source() == "kernel void k(global uint *words) {\n    words[get_global_id(0)] = 2;\n}\n"


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with contextlib.suppress(OSError):
            if os.readlink(link).startswith(f"{folder}/"):
                found.append(link)
    return found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_the_best_trace_and_nothing_else(number, tmp_path):
    """The test stalls at C-Vise's first variant, which has lost the store."""
    recorded(SIMPLE.replace("MARK", "77"))
    stall = "grep -r 77 seen/programs || { touch stalled; sleep 1000; }"
    test = f"{keeping('kernel')} && {{ {stall}; }}"
    with subprocess.Popen([CLREPLAY, "reduce", "t.cltrace", test, "-o", "s.cltrace"]) as process:
        while process.poll() is None and not Path("stalled").exists():
            time.sleep(0.05)
        running = processes_in(tmp_path / "tmp")
        process.send_signal(number)
    assert running
    assert process.returncode in (-number, 128 + number)
    deadline = time.monotonic() + TIMEOUT
    while processes_in(tmp_path / "tmp") or [*(tmp_path / "tmp").iterdir()]:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert "idle" not in source()
    assert as_json("run", "s.cltrace")["status"] == "match"
