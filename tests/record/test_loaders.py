"""A program whose loader has no layers is given one that has."""

import os
import shutil
from pathlib import Path

import pytest

from support.harness import ROOT, as_json, clreplay, execute, record, run

SYSTEM_LOADER = next(Path("/usr/lib").glob("*/libOpenCL.so.1"))


@pytest.fixture
def old_loader():
    """ocl-icd, made deaf to OPENCL_LAYERS as the CUDA toolkit's loader is."""
    path = Path("old/libOpenCL.so.1").resolve()
    path.parent.mkdir()
    path.write_bytes(SYSTEM_LOADER.read_bytes().replace(b"OPENCL_LAYERS", b"OPENCL_NOTHIN"))
    return path


def test_from_the_library_path(old_loader):
    environment = os.environ | {"LD_LIBRARY_PATH": str(old_loader.parent)}
    done = record("api", "repeats", 3, options=["--keep-loader"], env=environment, code=125)
    assert "CLREPLAY_LOADER" in done.stderr
    record("api", "repeats", 3, env=environment)
    assert run()["launches"] == 3


@pytest.mark.parametrize("tag", ["--enable-new-dtags", "--disable-new-dtags"])
def test_from_a_programs_rpath(old_loader, tag):
    link = [f"-Wl,{tag},-rpath,{old_loader.parent}", old_loader]
    execute(
        "cc", "-w", "-DCL_TARGET_OPENCL_VERSION=120", ROOT / "examples/heat.c", "-o", "heat", *link
    )
    assert clreplay("record", "-o", "t.cltrace", "./heat").stdout == execute("./heat").stdout
    assert run()["status"] == "match"


def test_by_its_full_path_with_drivers_that_only_it_would_find(old_loader):
    """Unlike ocl-icd, such loaders take OCL_ICD_FILENAMES."""
    wheel = shutil.copy(old_loader, "old/libOpenCL-1a2b3c4d.so.1")
    library = as_json("devices")["devices"][0]["library"]
    Path("none").mkdir()
    environment = os.environ | {
        "OCL_ICD_FILENAMES": library,
        "OCL_ICD_VENDORS": "none",
        "TEST_LOADER": f"./{wheel}",
    }
    record("api", "repeats", 3, env=environment)
    assert run()["launches"] == 3


def test_a_loader_with_layers_keeps_its_own_variables():
    Path("none").mkdir()
    library = as_json("devices")["devices"][0]["library"]
    environment = os.environ | {"OCL_ICD_FILENAMES": library, "OCL_ICD_VENDORS": "none"}
    assert "clGetPlatformIDs gave" in record("api", "repeats", 3, env=environment, code=125).stderr


def test_a_second_loader_is_named():
    copy = shutil.copy(SYSTEM_LOADER, "./libOpenCL-copy.so")
    assert "a second OpenCL loader" in record("devices", "second_loader", copy).stderr


def test_a_chosen_loader_must_have_layers(old_loader):
    done = record(
        "api", "repeats", 3, env=os.environ | {"CLREPLAY_LOADER": str(old_loader)}, code=125
    )
    assert "is not an OpenCL loader with layers" in done.stderr


def test_a_library_with_much_thread_local_storage_still_loads():
    """With LD_AUDIT, glibc lays out that storage before it has seen the program's libraries."""
    Path("big.c").write_text("__thread char big[1 << 17]; char *at(void) { return big; }")
    Path("main.c").write_text("char *at(void); int main(void) { return *at() + 7; }")
    execute("cc", "-shared", "-fPIC", "-ftls-model=initial-exec", "big.c", "-o", "libbig.so")
    execute("cc", "main.c", "./libbig.so")
    assert "exit status 7" in clreplay("record", "-o", "t", "./a.out", code=125).stderr
