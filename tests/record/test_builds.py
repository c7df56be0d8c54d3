"""Programs in each form, and the files that they include."""

import json
import shutil
from pathlib import Path

import pytest

from support import trace_file
from support.harness import (
    DRIVERS,
    as_json,
    clreplay,
    plain,
    record,
    replayed_outputs,
    round_trip,
    run,
)

KERNEL = "\nkernel void k(global uint *v) { v[get_global_id(0)] = VALUE; }\n"
# Each case has a text, options, files, and the VALUE that they give. The first counts its lines.
INCLUDES = {
    "as Windows saves it": (
        '/* #include "files/no.h"\n*/ # include \\\n "files/a b.h" // why\n'
        '#if 0\n#include "files/a b.h"\n#endif\n'
        "constant uint line = __LINE__;",
        "",
        {"a b.h": "\ufeff// one\r\n#define VALUE \\\r\n 100 * here + line\r\n"
                  "constant uint here = __LINE__; // end",
         "no.h": "#error a comment"},
        407,
    ),
    "by macros": (
        "#define NAME(x) x##_impl.h\n#include TEXT(FOLDER/NAME(a))",
        "-D FOLDER=$HERE/files -D QUOTE(x)=#x -D TEXT(x)=QUOTE(x)",
        {"a_impl.h": "#define VALUE 7"},
        7,
    ),
    "nested": (
        '#include "a.h"',
        "-I files/one -Ifiles/two",
        {"one/a.h": '#include "sub/b.h"\n#define VALUE B + C',
         "one/sub/b.h": '#include "../d.h"\n#include <c.h>',
         "one/d.h": "#define B 40", "two/c.h": "#define C 2",
         "two/a.h": "#error the second folder"},
        42,
    ),
    "picked by the compiler": (
        '#ifdef __OPENCL_VERSION__\n#define F "files/a.h"\n'
        '#else\n#define F "files/b.h"\n#endif\n#include F',
        "",
        {"a.h": "#define VALUE 1", "b.h": "#define VALUE 2"},
        1,
    ),
    "guards and cycles": (
        '#if 0\n#include "files/a.h"\n#include <missing.h>\n#endif\n'
        '#include "files/a.h"\n#include "files/b.h"',
        "",
        {"a.h": '#ifndef A\n#define A\n#include "b.h"\nconstant uint a = 3;\n#endif',
         "b.h": '#pragma once\n#include "a.h"\nconstant uint b = 4;\n#define VALUE a * b'},
        12,
    ),
    "twice, as a template": (
        '#define N one\n#define V 1\n#include "files/t.h"\n#undef N\n#undef V\n'
        '#define N two\n#define V 20\n#include "files/t.h"\n#define VALUE one + two',
        "",
        {"t.h": "constant uint N = V;"},
        21,
    ),
    "with other spellings": (
        '%:include "files/a.h"\n??=inc??/\nlude "files/b.h"\n#include "files/a.h"',
        "",
        {"a.h": '_Pragma (\n"once") constant uint once = __LINE__;',
         "b.h": "#define VALUE 30 + once"},
        32,
    ),
    "from the next folder": (
        "#include <next.h>",
        "-Ifiles/one -Ifiles/two -Ifiles/three",
        {"one/next.h": "#include_next <next.h>\n#define VALUE SECOND + THIRD",
         "two/next.h": '#include_next "next.h"\n#define SECOND 50',
         "three/next.h": "#define THIRD 6"},
        56,
    ),
}  # fmt: skip


def write_files(files, folder="files"):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def test_included_files_are_in_the_trace(driver):
    """One source has all the cases, each with its own folder, since a build is the whole cost."""
    source, options, stores = "", "", ""
    for index, (text, more_options, files, _) in enumerate(INCLUDES.values()):
        folder = f"files/case{index}"
        write_files(files, folder)
        source += text.replace("files", folder)
        source += f"\nuint value{index}(void) {{ return VALUE; }}\n#undef VALUE\n"
        options += " " + more_options.replace("files", folder).replace("$HERE", str(Path.cwd()))
        stores += f"v[{index}] = value{index}(); "
    Path("k.cl").write_text(source + f"kernel void k(global uint *v) {{ {stores}}}")
    expected = [[value for *_, value in INCLUDES.values()]]
    assert json.loads(record("builds", "from_file", options.strip()).stdout) == expected
    shutil.rmtree("files")
    assert replayed_outputs(1) == expected
    assert as_json("info", "t.cltrace")["includes"]


def test_the_only_include_may_be_split_over_lines():
    write_files({"a.h": "#define VALUE 9"})
    Path("k.cl").write_text('#inc\\\nlude "files/a.h"' + KERNEL)
    record("builds", "from_file")
    shutil.rmtree("files")
    assert replayed_outputs(1) == [[9] * 8]


def test_a_changed_file_does_not_reach_the_replay():
    write_files({"k.h": "kernel void k(global uint *v) { v[get_global_id(0)] *= 3; }"})
    Path("k.cl").write_text('#include "files/k.h"')
    record("builds", "from_file")
    write_files({"k.h": "#error changed"})
    assert replayed_outputs(1) == [list(range(0, 24, 3))]


def test_an_error_in_an_included_file_has_its_name_and_line():
    write_files({"a.h": "\n\n#define VALUE 1\nconstant uint a = 1;"})
    Path("k.cl").write_text('#include "files/a.h"' + KERNEL)
    record("builds", "from_file")

    def damage(record):
        if record["kind"] == "include":
            record["data"] = record["data"].replace(b"= 1", b"= oops")

    trace_file.change("t.cltrace", damage)
    assert "files/a.h:4" in run(code=125)["error"]


def test_compile_and_link(driver):
    assert round_trip("builds", "linked") == [[11 * i + 600 for i in range(8)]]
    assert "uint* v" in as_json("info", "t.cltrace")["kernels"][0]["signature"]
    for other in set(DRIVERS) - {driver}:
        assert run("--device", other)["status"] == "match"


def test_a_link_with_empty_options_gives_names_and_hides_that(driver):
    told = json.loads(record("builds", "linked_with_options", "").stdout)
    assert told == plain("builds", "linked_with_options", "")
    assert "uint by" in as_json("info", "t.cltrace")["kernels"][0]["signature"]
    assert run()["status"] == "match"


def test_a_header_in_memory_includes_one_on_disk(driver):
    write_files({"g.h": "#define G 5"})
    record("builds", "linked", f'#include "{Path.cwd()}/files/g.h"')
    shutil.rmtree("files")
    assert replayed_outputs(1) == [[11 * i + 605 for i in range(8)]]


def test_failed_steps_are_kept_and_skipped(driver):
    round_trip("builds", "failed_steps")
    records = trace_file.load("t.cltrace")[1][0]
    failed = [r["kind"] for r in records if r["status"] < 0 and r["kind"] != "call"]
    assert failed == ["compile", "link"]
    assert b"oops" in next(r["data"] for r in records if r["kind"] == "build_log")


@pytest.mark.parametrize("function", ["CreateProgramWithIL", "CreateProgramWithILKHR"])
def test_spirv_with_a_specialization_constant(driver, function):
    assert round_trip("builds", "spirv", function) == [[42], [1050]]
    for other in set(DRIVERS) - {driver}:
        result = run("--device", other, code=None)
        assert result["status"] == "match" or "needs SPIR-V" in result["error"]


def test_a_built_in_kernel_that_the_device_lacks_is_named():
    def make_built_in(record):
        if record["kind"] == "source":
            record.update(kind="built_in", data=b"vendor.magic")

    record("builds", "clones")
    trace_file.change("t.cltrace", make_built_in)
    assert "the built-in kernel vendor.magic" in run(code=125)["error"]


@pytest.mark.parametrize("options", ["-DX", "-cl-kernel-arg-info"])
def test_the_program_gets_argument_info_only_where_it_would_have(driver, options):
    expected = plain("builds", "signature_query", options, more_options="")
    assert json.loads(record("builds", "signature_query", options).stdout) == expected


def test_a_clone_has_its_own_arguments(driver):
    assert round_trip("builds", "clones") == [[45]]


def test_a_replay_prints_what_the_kernel_did(driver):
    assert "0 and 2.5\n" in record("builds", "printing").stdout
    assert clreplay("run", "t.cltrace").stdout.count("0 and 2.5\n") == 1
    assert run()["status"] == "match"
