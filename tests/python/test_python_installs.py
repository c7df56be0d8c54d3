"""Installed in each way, outside the checkout, the package runs the README's example."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.harness import BUILD, ROOT, SANITIZED, execute
from support.heat import close, rod

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized library needs a sanitized program")
[EXAMPLE] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
REPORT = """
import importlib.metadata, importlib.resources
assert importlib.metadata.version("clreplay") == clreplay.__version__
assert (importlib.resources.files(clreplay) / "py.typed").is_file()
print(*study["max(last)"])
print(clreplay.__file__)
"""


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def new_environment():
    """NumPy, cffi and pip are the system's, as there may be no index."""
    execute(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
    return Path("env").resolve()


def pip(python, *arguments):
    """A build takes longer than the harness allows."""
    words = [str(word) for word in (python, "-m", "pip", *arguments)]
    done = subprocess.run(words, capture_output=True, text=True, timeout=1200, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def run_example(prefix, python, **variables):
    env = os.environ | variables
    command = prefix / "bin/clreplay"
    execute(command, "record", "-o", "heat.cltrace", "--", BUILD / "examples/heat")
    *_, peaks, file = execute(python, "-c", EXAMPLE + REPORT, env=env).stdout.splitlines()
    assert close([*map(float, peaks.split())], [rod(rate).max() for rate in (0.1, 0.2, 0.4)])
    assert Path(file).is_relative_to(prefix)


def test_cmake_installs_where_the_prefixs_python_looks():
    prefix = new_environment()
    execute("cmake", "--install", BUILD, "--prefix", prefix)
    run_example(prefix, prefix / "bin/python")
    assert "--clreplay-candidate" in execute(prefix / "bin/python", "-m", "pytest", "-h").stdout


def test_another_prefix_can_be_moved():
    said = execute("cmake", "--install", BUILD, "--prefix", "first").stdout
    assert "first/lib/python3/dist-packages on PYTHONPATH" in said
    prefix = Path("first").rename("moved").resolve()
    run_example(prefix, sys.executable, PYTHONPATH=f"{prefix}/lib/python3/dist-packages")


def test_a_wheel_needs_no_library_of_the_system_but_libc():
    pip(sys.executable, "wheel", "--no-deps", f"--config-settings=build-dir={BUILD}", ROOT)
    [wheel] = Path().glob("clreplay-*-py3-none-manylinux_*.whl")
    assert any("licenses/libuv1" in name for name in zipfile.ZipFile(wheel).namelist())
    prefix = new_environment()
    pip(prefix / "bin/python", "install", wheel)
    run_example(prefix, prefix / "bin/python")

    [inner] = prefix.glob("lib/*/site-packages/clreplay/prefix")
    for binary in ("bin/clreplay", "lib/libclreplay.so.0", "lib/clreplay/clreplay-worker"):
        loaded = dict(re.findall(r"(\S+)\.so\S* => (\S+)", execute("ldd", inner / binary).stdout))
        outside = {name for name, path in loaded.items() if not path.startswith(str(inner))}
        assert outside <= {"libc", "libm", "libstdc++", "libgcc_s"}
        assert "libclreplay-glib-2.0" in loaded

    pip(prefix / "bin/python", "uninstall", "--yes", "clreplay")
    assert not list(prefix.rglob("*clreplay*"))


def test_pip_builds_from_a_git_url(monkeypatch):
    """This alone compiles anew, and so does it without optimization."""
    monkeypatch.setenv("CMAKE_BUILD_TYPE", "None")
    monkeypatch.syspath_prepend(ROOT / "python")
    import wheel_backend

    shutil.unpack_archive(wheel_backend.build_sdist("."))
    [source] = filter(Path.is_dir, Path.cwd().glob("clreplay-*"))
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ("init", "add .", "commit --message=All"):
        execute(*git, *step.split())
    prefix = new_environment()
    pip(prefix / "bin/python", "install", f"git+{source.as_uri()}")
    shutil.rmtree(source)
    run_example(prefix, prefix / "bin/python")
