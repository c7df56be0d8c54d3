"""A crash or a hang comes with the place where it happened, under confinement and without gdb."""

import re
from pathlib import Path

import pytest

from support.crashes import WILD_STORE, crashing, line_of
from support.harness import POCL, as_json, clreplay, execute, record, run


@pytest.fixture(autouse=True)
def trace(scratch):
    record("undefined", "read", "fixed")


def places(frames):
    return [(f["symbol"], f["line"]) for f in frames if f["library"] == "libcrashing.so"]


@pytest.mark.parametrize(
    ("way", "function", "comment", "fate"),
    [
        ("store", "store", "store", "Segmentation fault"),
        ("call", "go_wrong", "call", "Segmentation fault"),
        ("overflow", "descend", "overflow", "Segmentation fault"),
        ("abort", "go_wrong", "abort", "Aborted"),
        ("exiting_handler", "store", "store", "exit status 11"),
    ],
)
def test_a_crash_names_its_line(way, function, comment, fate):
    result = run(env=crashing(way), code=1)
    assert result["error"].startswith(f"crashed ({fate}) in launch 1")
    # An overflow may come in a function's first instructions.
    assert places(result["backtrace"])[way == "overflow"] == (function, line_of(comment))
    assert [thread["main"] for thread in result["threads"]] in ([False], [True])


def test_the_offset_is_that_of_addr2line():
    first = run(env=crashing("store"), code=1)["backtrace"][0]
    found = execute("addr2line", "-s", "-e", "libcrashing.so", hex(first["offset"])).stdout
    assert (
        found.split()[0] == f"{first['file']}:{first['line']}" == f"crashing.c:{line_of('store')}"
    )


def test_a_fault_that_the_driver_has_handled_is_not_shown():
    result = run(env=crashing("handled"), code=1)
    assert result["error"].startswith("crashed (exit status 3)")
    assert result["backtrace"] is None


def test_a_hang_shows_where_the_threads_stand():
    endless = crashing("hang")
    threads = run("--portable", "--timeout=2", env=endless, code=1)["threads"]
    assert threads[0]["main"]
    assert [name for name, _ in places(threads[0]["frames"])][:2] == ["in_threads", "go_wrong"]
    waiting = [("wait_for_ever", line_of("hang"))]
    assert [thread["count"] for thread in threads if places(thread["frames"]) == waiting] == [3]


def test_a_kernel_that_crashes_is_the_first_frame(driver):
    done = clreplay("run", "t.cltrace", WILD_STORE, code=1)
    first = "outside any library" if "intel" in driver else r"k\.so\+0x\w+ in _pocl_kernel_k_"
    assert re.search(rf"\nbacktrace.*:\n  #0  {first}(.*\n)+.*in launch 1 ", done.stderr), (
        done.stderr
    )
    assert done.stdout == "crashed\n"


def test_a_kernel_with_debug_information_gives_its_line(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    result = run(WILD_STORE, "--set=options+=-g -cl-opt-disable", code=1)
    assert result["backtrace"][0]["line"] == 4


def test_each_report_has_the_backtrace_and_no_path(tmp_path):
    env = crashing("store")
    frame = rf"#0  libcrashing\.so\+0x\w+ in store at crashing\.c:{line_of('store')}\n"
    files = ["--junit", "r.xml", "--html", "r.html"]
    text = clreplay("compare", "t.cltrace", *files, env=env, code=1).stdout
    clreplay("export", "t.cltrace", "-o", "repro", env=env, code=None)
    for report in (
        text,
        *(Path(name).read_text() for name in ("r.xml", "r.html", "repro/REPORT.md")),
    ):
        assert re.search(frame, report), report
        assert str(tmp_path) not in report
    [verdict] = as_json("compare", "t.cltrace", env=env, code=1)["traces"]
    assert places(verdict["backtrace"])[0] == ("store", line_of("store"))
