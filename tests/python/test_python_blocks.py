"""`with clreplay.record(...)`. Each case needs a process of its own: see programs/blocks.py."""

import json
import re
import sys
from pathlib import Path

from support.harness import (
    CLREPLAY,
    ROOT,
    SANITIZED,
    as_json,
    clreplay,
    program,
    python,
    python_environment,
    read_words,
)

SYSTEM_LOADER = next(Path("/usr/lib").glob("*/libOpenCL.so.1"))


def blocks(*arguments, **variables):
    return json.loads(python(*program("blocks", *arguments)[1:], env=variables).stdout)


def replayed(trace, *patches):
    """The last output of a replay, and the number of launches."""
    result = as_json("run", trace, "--save=last=out.bin", *patches)
    assert (result["status"], result["unrecorded"]) == ("patched" if patches else "match", [])
    return read_words("out.bin"), result["launches"]


def test_objects_from_before_the_blocks():
    first, second, nested, launches, none, warnings = blocks("older_objects")
    assert replayed("0.cltrace") == (first, 1) == ([4, 8, 12, 16], 1)
    assert replayed("0.cltrace", "--set=add.times=10")[0] == [12, 24, 36, 48]
    assert as_json("info", "0.cltrace")["outputs"] == 1
    # This block reads nothing, and ends with an exception.
    assert replayed("1.cltrace") == (second, launches) == ([10, 28, 46, 64], 2)
    assert clreplay("dump", "1.cltrace").stdout.count(" source ") == 1
    # Only the buffer that is overwritten in part needs its older contents.
    assert replayed("upload.cltrace")[0] == [19, 9, 17, 25]
    assert clreplay("dump", "upload.cltrace").stdout.count(" store ") == 1
    assert "2.cltrace already" in nested
    assert (none, warnings) == (0, 1)


def test_the_example_of_the_manual():
    manual = (ROOT / "docs/python.md").read_text()
    example = re.search(r"## Record a block.*?```python\n(.*?)```", manual, re.DOTALL)[1]
    assert python("-Werror::RuntimeWarning", "-c", example).stdout == "[0. 2. 4. 6.]\n"


def test_a_block_that_begins_before_opencl():
    assert blocks("early") == replayed("early.cltrace")[0] == [2, 4, 6, 8]


def test_memory_that_the_host_changes():
    for number, result in enumerate(blocks("host_memory")):
        assert result == [100 * (number + 1) + more for more in (1, 2, 3, 4)]
        assert replayed(f"{number}.cltrace") == (result, 1)


def test_what_is_open_at_the_start():
    result, [warning] = blocks("open_at_the_start")
    assert replayed("map.cltrace")[0] == result == [10, 12, 14, 16]
    assert "a user event" in warning


def test_another_thread():
    assert blocks("threads")
    for number in range(3):
        result = as_json("run", f"{number}.cltrace")
        assert (result["status"], result["unrecorded"]) == ("match", [])
        assert result["launches"] >= 3


def test_children_are_neither_recorded_nor_harmed():
    assert blocks("children", CLREPLAY) == [[[9, 1]], "match", [], [4, 8, 12, 16]]
    assert replayed("t.cltrace") == ([4, 8, 12, 16], 2)
    assert sorted(path.name for path in Path().glob("*.cltrace*")) == ["other.cltrace", "t.cltrace"]


def test_nothing_grows_outside_a_block():
    """The smallest leak of each round would take 64,000 bytes."""
    growth, spools = blocks("outside")
    assert growth < 50_000
    assert not spools


def test_what_stands_in_the_way_is_named():
    assert "Put `import clreplay`" in blocks("late")
    old = Path("libOpenCL-old.so.1").resolve()
    old.write_bytes(SYSTEM_LOADER.read_bytes().replace(b"OPENCL_LAYERS", b"OPENCL_NOTHIN"))
    message = blocks("refused", TEST_LOADER=str(old))
    assert f"{old}, an OpenCL loader without layers" in message
    assert "LD_PRELOAD=/" in message
    assert not Path("t.cltrace").exists()


def test_under_the_command():
    preload = [f"LD_PRELOAD={python_environment()['LD_PRELOAD']}"] if SANITIZED else []
    settings = [*preload, "ASAN_OPTIONS=detect_leaks=0"]
    script = ["env", *settings, sys.executable, *program("blocks", "refused")[1:]]
    done = clreplay("record", "--keep-loader", "-o", "whole.cltrace", "--", *script)
    assert "runs under `clreplay record`" in done.stdout
    assert Path("whole.cltrace").exists()
    assert not Path("t.cltrace").exists()
