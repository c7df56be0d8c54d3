"""The build backend (PEP 517) with which pip makes a wheel of the checkout.

CMake builds and installs, and this packs the result. It needs nothing but Python's own library, so
that it also works where there is no package index. pip passes it `--config-settings NAME=VALUE`:

    build-dir=FOLDER  Builds there, or packs the build that is there. The default is a new one.
    bundle=no         Leaves out the shared libraries, for a wheel that stays on this machine.
"""

import base64
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

Settings = Mapping[str, str] | None

ROOT = Path(__file__).resolve().parents[1]
SOURCES = """CHANGELOG.md CMakeLists.txt LICENSE README.md bench docs examples include packaging
    pyproject.toml python scripts src tests traces"""
# Each Linux has these, and two copies of one in a process do harm.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+)\.so|ld-linux")
# The command starts without the import of NumPy, and with the signals that a shell would give it.
LAUNCHER = """#!python
import importlib.util, os, signal, sys

signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
folder = os.path.dirname(importlib.util.find_spec("clreplay").origin)
os.execv(os.path.join(folder, "prefix/bin/clreplay"), ["clreplay", *sys.argv[1:]])
"""


def run(*command: str | Path) -> None:
    if not shutil.which(command[0]):
        sys.exit(f"clreplay: the build needs {command[0]}; scripts/install-packages installs it")
    subprocess.run(command, check=True)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def wants_bundle(settings: Settings) -> bool:
    for name, value in (settings or {}).items():
        if name != "build-dir" and (name, value) not in (("bundle", "yes"), ("bundle", "no")):
            sys.exit(f"clreplay: {name}={value} is no setting; give build-dir=FOLDER or bundle=no")
    return (settings or {}).get("bundle") != "no"


def python_with_cffi() -> str | None:
    """pip hides a Python's own packages from a build, by variables that -I ignores."""
    found = output_of(sys.executable, "-c", "import cffi; print(1)")
    if found:
        return sys.executable
    for python in (sys.executable, "/usr/bin/python3"):
        if shutil.which(python) and output_of(python, "-I", "-c", "import cffi; print(1)"):
            return f"{python};-I"
    return None


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    """Asks the index only for what this machine lacks."""
    tools = ["cmake", "patchelf"] if wants_bundle(config_settings) else ["cmake"]
    missing = [tool for tool in tools if not shutil.which(tool)]
    return missing if python_with_cffi() else [*missing, "cffi"]


def build(folder: Path, prefix: Path) -> None:
    if not (folder / "CMakeCache.txt").exists():
        python = python_with_cffi() or sys.exit("clreplay: the build needs cffi; install that")
        run("cmake", "-S", ROOT, "-B", folder, f"-DCLREPLAY_INTERPRETER={python}")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    run("cmake", "--build", folder, "--parallel", jobs, "--target", "python-package")
    for component in ("runtime", "python"):
        run("cmake", "--install", folder, "--prefix", prefix, "--component", component, "--strip")


def needed_libraries(binary: Path) -> dict[str, Path]:
    """All that it loads, by the names that the loader looks for."""
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", output_of("ldd", binary), re.MULTILINE)
    return {name: Path(path) for name, path in found if not SYSTEM_LIBRARIES.match(name)}


def copy_licence(library: Path, folder: Path) -> None:
    """Debian keeps each package's licence in one place."""
    owner = shutil.which("dpkg") and output_of("dpkg", "--search", f"*/{library.name}")
    licence = Path("/usr/share/doc", (owner or "").partition(":")[0], "copyright")
    if owner and licence.exists():
        folder.mkdir(exist_ok=True)
        shutil.copyfile(licence, folder / licence.parent.name)


def bundle(prefix: Path, licences: Path) -> None:
    """Copies the libraries in under new names, as another package may load another GLib.

    The OpenCL loader keeps its name. Only workers load it, and their drivers may ask for it too.
    """
    folder = prefix / "lib/clreplay/bundled"
    own = [path for path in prefix.rglob("*") if path.is_file()]
    needed = {name: path for binary in own for name, path in needed_libraries(binary).items()}
    needed = {name: path for name, path in needed.items() if "clreplay" not in name}
    names = {name: name if "OpenCL" in name else f"libclreplay-{name[3:]}" for name in needed}
    users = [binary for binary in own if needed_libraries(binary)]
    folder.mkdir()
    for name, path in needed.items():
        users.append(Path(shutil.copyfile(path, folder / names[name])))
        run("patchelf", "--set-soname", names[name], users[-1])
        copy_licence(path.resolve(), licences)
    for binary in users:
        for name in output_of("patchelf", "--print-needed", binary).split():
            if names.get(name, name) != name:
                run("patchelf", "--replace-needed", name, names[name], binary)
        places = [os.path.relpath(place, binary.parent) for place in (folder, prefix / "lib")]
        run("patchelf", "--set-rpath", ":".join(f"$ORIGIN/{place}" for place in places), binary)


def platform_tag(is_bundled: bool) -> str:
    """pip refuses the wheel on a machine whose C library is older than this one's."""
    name, version = platform.libc_ver()
    system = f"manylinux_{version.replace('.', '_')}" if is_bundled and name == "glibc" else "linux"
    return f"{system}_{platform.machine()}"


def pack(folder: Path, metadata: Path, wheel: Path) -> None:
    """The metadata comes last, and its RECORD lists each file with a hash."""
    files = sorted(folder.rglob("*"), key=lambda path: (path.is_relative_to(metadata), path))
    record = f"{metadata.name}/RECORD"
    lines = []
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in filter(Path.is_file, files):
            data = path.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            archive.write(path, path.relative_to(folder))
            lines.append(f"{path.relative_to(folder)},sha256={digest},{len(data)}\n")
        archive.writestr(record, "".join(lines) + f"{record},,\n")


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    is_bundled = wants_bundle(config_settings)
    with tempfile.TemporaryDirectory() as scratch:
        prefix, content = Path(scratch, "prefix"), Path(scratch, "content")
        build(Path((config_settings or {}).get("build-dir", f"{scratch}/build")).resolve(), prefix)
        (prefix / "lib/python3/dist-packages").rename(content)
        (prefix / "lib/python3").rmdir()
        # A wheel holds no links.
        library = prefix / "lib/libclreplay.so.0"
        library.resolve().replace(library)
        [metadata] = content.glob("*.dist-info")
        (metadata / "INSTALLER").unlink()
        if is_bundled:
            bundle(prefix, metadata / "licenses")
        prefix.rename(content / "clreplay/prefix")

        launcher = content / f"{metadata.stem}.data/scripts/clreplay"
        launcher.parent.mkdir(parents=True)
        launcher.write_text(LAUNCHER)
        launcher.chmod(0o755)
        tag = f"py3-none-{platform_tag(is_bundled)}"
        (metadata / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: clreplay\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        name = f"{metadata.stem}-{tag}.whl"
        pack(content, metadata, Path(wheel_directory, name))
    return name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    header = (ROOT / "include/clreplay/base.h").read_text()
    [version] = re.findall(r'define CLR_VERSION "(.*)"', header)
    name = f"clreplay-{version}"
    with (
        tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive,
        tempfile.NamedTemporaryFile("w") as metadata,
    ):
        for source in SOURCES.split():
            archive.add(ROOT / source, f"{name}/{source}", filter=without_caches)
        metadata.write((ROOT / "python/METADATA.in").read_text().replace("@VERSION@", version))
        metadata.flush()
        archive.add(metadata.name, f"{name}/PKG-INFO")
    return f"{name}.tar.gz"


def without_caches(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if member.name.endswith("__pycache__") else member
