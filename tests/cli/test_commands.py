import re
import shutil
from pathlib import Path

import pytest

from support.harness import BUILD, ROOT, as_json, clreplay, execute, record

COMMANDS = [
    "devices",
    "record",
    "recover",
    "info",
    "calls",
    "dump",
    "diff",
    "extract",
    "bounds",
    "run",
    "sweep",
    "merge",
    "apply",
    "edit",
    "view",
    "check",
]
COMMANDS += ["baseline", "compare", "reduce", "trim", "export", "pack"]
SAMPLE = ROOT / "traces/heat.cltrace"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_bad_options(command):
    assert f"Example:\n  clreplay {command}" in clreplay(command, "--help").stdout
    assert command in clreplay("--help").stdout
    done = clreplay(command, "--nonsense", code=2)
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)


@pytest.mark.parametrize(
    "arguments", [[], ["play"], ["info"], ["info", "a", "b"], ["record", "true"]]
)
def test_bad_command_lines(arguments):
    assert "--help" in clreplay(*arguments, code=2).stderr


def test_info_gives_the_names_to_patch():
    printed = clreplay("info", SAMPLE).stdout
    assert "kernel diffuse, program 0: 200 launches, global 256" in printed
    assert re.search(r"2 +float +rate += 0.25\n", printed)
    assert re.search(r"read0 +1024 bytes, float\[256\].*\(last\)", printed)
    info = as_json("info", SAMPLE)
    keys = [
        "format",
        "complete",
        "launches",
        "arguments_set",
        "arguments_stored",
        "outputs",
        "unrecorded",
    ]
    assert [info[key] for key in keys] == [3, True, 200, 800, 402, 1, []]
    assert [(kernel["name"], kernel["launches"]) for kernel in info["kernels"]] == [
        ("diffuse", 200)
    ]


def test_info_sums_up_many_values():
    record("patchable", "steps", *range(10, 20))
    assert "by = 10, 11, 12, 13, ..., 19\n" in clreplay("info", "t.cltrace").stdout


def test_info_reads_typedefs_that_leave_no_doubt():
    record("patchable", "typedefs", 0.5)
    info = as_json("info", "t.cltrace")
    values = [argument["values"] for argument in info["kernels"][0]["arguments"][1:]]
    assert values == [["0.5"], ["(0,3)"], ["hex:01000000"]]
    assert info["reads"][0]["type"] == "real"


def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "w") as full:
        assert "No space left" in clreplay("dump", SAMPLE, stdout=full, code=2).stderr


def test_an_installation_can_be_moved():
    execute("cmake", "--install", BUILD, "--prefix", "first")
    shutil.move("first", "second place")
    moved = Path("second place/bin/clreplay").resolve()
    printed = execute(moved, "record", "-o", "t.cltrace", "--", BUILD / "examples/heat").stdout
    assert printed == execute(BUILD / "examples/heat").stdout
    assert execute(moved, "run", "t.cltrace").stdout.startswith("match")


def test_only_the_worker_links_opencl_and_the_layer_only_libc():
    def needed(path):
        return set(re.findall(r"NEEDED +(lib\w+)", execute("objdump", "-p", BUILD / path).stdout))

    layer = "lib/clreplay/libclreplay-layer.so"
    assert "libOpenCL" in needed("lib/clreplay/clreplay-worker") - needed("bin/clreplay")
    assert needed(layer) == {"libc"}
    exported = execute("nm", "-D", "--defined-only", "-j", BUILD / layer).stdout.split()
    assert exported == ["clGetLayerInfo", "clInitLayer", "clreplay_standby"]


def test_a_timeline_prints_no_profile():
    trace = ROOT / "traces/heat.cltrace"
    assert "total ms" not in clreplay("run", trace, "--timeline=t.json").stdout
    assert "total ms" in clreplay("run", trace, "--timeline=t.json", "--profile").stdout
