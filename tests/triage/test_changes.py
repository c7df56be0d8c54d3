"""`compare` lists what has changed in the devices' limits and extensions."""

import os
import shutil
from pathlib import Path

from support import trace_file
from support.harness import POCL, as_json, clreplay, driver_named, execute, program, record

EXTENSIONS, GLOBAL_MEMORY, GROUP_SIZE = 0x1030, 0x101F, 0x1004


def stated(driver, query):
    env = os.environ | {"OCL_ICD_VENDORS": driver}
    script = f"import cl; print(cl.device_info({query}).rstrip(b'\\0').decode())"
    python, path = program("cl")
    return execute(python, "-c", script, cwd=path.parent, env=env).stdout


def test_a_smaller_limit_is_listed_once_before_the_verdicts_and_fails_nothing(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", "512")
    record("printing", "steps")
    assert as_json("compare", "t.cltrace")["changes"] == []
    shutil.copy("t.cltrace", "u.cltrace")
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", "128")
    lines = clreplay("compare", ".", "--html", "r.html").stdout.splitlines()
    assert lines[0].startswith("changed from ")
    assert lines[1:] == [
        "  CL_DEVICE_MAX_WORK_ITEM_SIZES: 512 x 512 x 512 -> 128 x 128 x 128",
        "  CL_DEVICE_MAX_WORK_GROUP_SIZE: 512 -> 128",
        "./t.cltrace: same",
        "./u.cltrace: same",
    ]
    row = "<td>CL_DEVICE_MAX_WORK_GROUP_SIZE</td><td>512</td><td>128</td>"
    assert Path("r.html").read_text().count(row) == 1


def test_extensions_are_added_and_removed_with_and_without_a_baseline(monkeypatch):
    new = driver_named("7")
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    record("printing", "steps")
    before, after = (set(stated(driver, EXTENSIONS).split()) for driver in (POCL, new))
    for baseline in ([], ["--baseline", POCL]):
        result = as_json("compare", "t.cltrace", *baseline, "--candidate", new)
        [change] = [one for one in result["changes"] if one["name"] == "CL_DEVICE_EXTENSIONS"]
        assert (set(change["added"]), set(change["removed"])) == (after - before, before - after)


def test_a_little_less_memory_and_queries_that_the_trace_lacks_are_no_change():
    def restate(*values):
        def apply(one):
            if one["kind"] == "limits":
                one["values"] = list(values)

        trace_file.change("t.cltrace", apply)
        return as_json("compare", "t.cltrace")["changes"]

    record("printing", "steps")
    [limits] = [one for one in trace_file.load("t.cltrace")[1][0] if one["kind"] == "limits"]
    memory = dict(zip(limits["values"][::2], limits["values"][1::2], strict=True))[GLOBAL_MEMORY]
    assert restate(GLOBAL_MEMORY, memory + memory // 50) == []
    [change] = restate(GLOBAL_MEMORY, 2 * memory)
    assert (change["name"], change["baseline"]) == ("CL_DEVICE_GLOBAL_MEM_SIZE", str(2 * memory))
    [change] = restate(EXTENSIONS, b"<b>\n\x1b", GROUP_SIZE)
    assert change["removed"] == ["<b>"]
