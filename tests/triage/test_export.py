"""An exported program compiles without warnings, and checks what the trace expects."""

from pathlib import Path

import pytest

from support.changes import NESTED, described, nested
from support.harness import ROOT, clreplay, execute, last_message, plain, record

STRICT = "CFLAGS=-std=c11 -Wall -Wextra -Wpedantic -Werror"


def export_and_run(trace="t.cltrace", *options):
    clreplay("export", trace, "-o", "bug", *options)
    assert "as expected" in execute("make", "-C", "bug", STRICT, "run").stdout


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_kind_of_record(driver, version):
    export_and_run(ROOT / f"traces/format-{version}.cltrace")
    # The later traces have a read whose result the program never saw.
    assert Path("bug/REPORT.md").read_text().count("not checked") == (version > 1)


@pytest.mark.parametrize(
    "program",
    [
        [
            "patchable",
            "every_type",
            "float_1=cdcccc3d",
            "long_1=0000000000000080",
            "double_1=000000000000f07f",
        ],
        described({"text": NESTED, "options": '-DQUOTE="??/"'} | nested()),
        ["kernel_chains", 1],
        ["faulty", "unwritten", "dirty", "faulty"],
        ["faulty", "race", "barrier", "fixed"],
        ["regressions", "buried", 1000, 1000],
    ],
    ids=lambda program: "-".join(map(str, program[:2])),
)
def test_programs(program):
    record(*program)
    export_and_run()


def test_a_wrong_output_is_shown_with_both_values():
    expected = plain("patchable", "steps", 5)
    record("patchable", "steps", 5)
    export_and_run()
    main = Path("bug/main.c")
    assert "SET(step_up_" in main.read_text()
    main.write_text(main.read_text().replace("cl_uint, 5)", "cl_uint, 6)"))
    execute("make", "-C", "bug")
    printed = execute("./main", cwd="bug", code=1).stdout
    assert f"64 of 64 elements are wrong; element 0 is 6, and should be {expected[0]}" in printed
    assert "give a new or empty folder" in last_message(
        clreplay("export", "t.cltrace", "-o", "bug", code=2)
    )
