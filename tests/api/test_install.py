"""Installed outside the checkout, clreplay works, and so do programs on its library."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support.harness import BUILD, ROOT, SANITIZED, clreplay, execute

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized library needs a sanitized program")
FIT = ["diffuse.rate", "0.01", "0.5", "max(last)", "50"]
PROJECT = """cmake_minimum_required(VERSION 3.20)
project(fit C)
find_package(clreplay 0.1 REQUIRED)
add_executable(fit optimize.c)
target_link_libraries(fit PRIVATE clreplay::clreplay m)
"""
CPLUSPLUS = """#include <clreplay/clreplay.h>
#include <iostream>
int main(int, char **argv) {
    clr_error err;
    clr_trace *trace = clr_trace_open(argv[1], &err);
    auto print = [](void *, const clr_trace_launch *launch) {
        std::cout << clr_version() << ' ' << launch->kernel;
        return false;
    };
    return clr_trace_walk_launches(trace, print, nullptr, &err) != 1;
}
"""


@pytest.fixture
def prefix():
    """Installed, and then moved."""
    execute("cmake", "--install", BUILD, "--prefix", "first")
    return Path("first").rename("moved").resolve()


def use(prefix):
    tool = prefix / "bin/clreplay"
    execute(tool, "record", "-o", "heat.cltrace", "--", BUILD / "examples/heat")
    assert execute(tool, "run", "heat.cltrace").stdout.startswith("match")
    sweep = ["--vary=diffuse.rate=0.1,0.2", "--measure=last[128]", "-o", "r.csv"]
    execute(tool, "sweep", "heat.cltrace", *sweep)
    assert float(Path("r.csv").read_text().split()[-1].split(",")[2]) == middle(0.2)


def finding(prefix):
    names = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    return os.environ | names


def middle(rate):
    return float(execute(BUILD / "examples/heat", rate).stdout.split()[-1])


def check_fit(program, **options):
    printed = execute(program, ROOT / "traces/heat.cltrace", *FIT, **options).stdout
    assert middle(re.search(r"rate=(\S+)", printed)[1]) == pytest.approx(50, abs=1e-3)


def test_the_debian_package():
    execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "out")
    [package] = Path("out").glob("clreplay_*.deb")
    execute("dpkg-deb", "--extract", package, "root")
    use(Path("root/usr"))
    script = "import clreplay; print(len(clreplay.open('heat.cltrace').launches))"
    env = os.environ | {"PYTHONPATH": "root/usr/lib/python3/dist-packages"}
    assert execute(sys.executable, "-c", script, env=env).stdout == "200\n"
    depends = execute("dpkg-deb", "--field", package, "Depends").stdout
    for name in ("libuv1", "libzstd1", "libmsgpack", "libglib2.0", "libopencl1"):
        assert name in depends


def test_pkg_config_for_c_and_cplusplus(prefix):
    env = finding(prefix)
    flags = execute("pkg-config", "--cflags", "--libs", "clreplay", env=env).stdout.split()
    flags += ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-lm"]
    execute("cc", prefix / "share/doc/clreplay/examples/optimize.c", "-o", "fit", *flags)
    check_fit("./fit", env=env)
    Path("first.cpp").write_text(CPLUSPLUS)
    execute("c++", "first.cpp", "-o", "first", *flags)
    version = execute("pkg-config", "--modversion", "clreplay", env=env).stdout.strip()
    assert execute("./first", ROOT / "traces/heat.cltrace", env=env).stdout == f"{version} diffuse"
    assert clreplay("--version").stdout.startswith(f"clreplay {version} ")


def test_the_programs_in_the_manual(prefix):
    page = (ROOT / "docs/library.md").read_text()
    examples = re.findall(r"```c\n(.*?)```\s*```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL)
    shutil.copy(ROOT / "traces/heat.cltrace", ".")
    assert len(examples) == 3
    assert f"0.1 leaves {middle(0.1):g} in" in examples[0][2]
    for text, script, shown in examples:
        Path("app.c").write_text(text)
        assert execute("sh", "-c", script, env=finding(prefix)).stdout == shown


def test_find_package(prefix):
    shutil.copy(ROOT / "examples/optimize.c", ".")
    Path("CMakeLists.txt").write_text(PROJECT)
    execute("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    execute("cmake", "--build", "out")
    check_fit("out/fit")


def test_the_library_exports_its_header_and_no_more(prefix):
    header = "".join(path.read_text() for path in (prefix / "include/clreplay").iterdir())
    declared = set(re.findall(r"^CLR_API [^(]*?(\w+)\(", header, re.MULTILINE))
    symbols = execute("nm", "-D", "--defined-only", prefix / "lib/libclreplay.so").stdout
    assert set(re.findall(r" T (\w+)@@CLREPLAY_", symbols)) == declared
    assert symbols.count("\n") == len(declared) + symbols.count(" A CLREPLAY_")
    assert set(re.findall(r"clr_\w+", (ROOT / "packaging/clreplay.3").read_text())) >= declared


def test_man_pages_have_each_option(prefix):
    env = os.environ | {"MANPATH": f"{prefix}/share/man", "MANWIDTH": "300", "LC_ALL": "C"}
    overview = execute("man", "--warnings", "1", "clreplay", env=env)
    assert not overview.stderr + execute("man", "--warnings", "3", "clreplay", env=env).stderr
    for command in re.findall(r"^  (\w+) ", clreplay("--help").stdout, re.MULTILINE):
        page = execute("man", "--warnings", f"clreplay-{command}", env=env)
        assert f"clreplay-{command}(1)" in overview.stdout
        assert not page.stderr
        for option in re.findall(r"--[a-z-]+", clreplay(command, "--help").stdout):
            assert option in page.stdout


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("re", "record recover reduce"),
        ("sweep t --m", "--measure --measure-on --minimize --maximize --memory-limit"),
        ("run --dev", "--device"),
        ("sweep --executor b", "batched"),
        ("record --outputs h", "hash"),
        ("info mov", "moved"),
    ],
)
def test_completion(prefix, line, offers):
    script = """. /usr/share/bash-completion/bash_completion
        . moved/share/bash-completion/completions/clreplay
        COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS=($1) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _clreplay moved/bin/clreplay; echo "${COMPREPLY[@]}" """
    assert execute("bash", "-c", script, "-", f"clreplay {line}").stdout == offers + "\n"
