import shutil
from pathlib import Path

import pytest

from support.harness import DRIVERS, POCL, ROOT, as_json, clreplay, record, run

SAMPLE = ROOT / "traces/heat.cltrace"


@pytest.fixture
def devices(monkeypatch):
    """All drivers in one vendors folder, even those that cannot share a process."""
    Path("vendors").mkdir()
    for number, path in enumerate(map(Path, DRIVERS)):
        shutil.copy(next(path.glob("*.icd")) if path.is_dir() else path, f"vendors/{number}.icd")
    Path("vendors/gone.icd").write_text("libno-such-driver.so\n")
    monkeypatch.setenv("OCL_ICD_VENDORS", "vendors")
    return as_json("devices")["devices"]


def test_each_way_to_name_a_device(devices):
    assert len(devices) == len(DRIVERS)
    shutil.copy(SAMPLE, "t.cltrace")
    for number, device in enumerate(devices):
        for name in (f"{number}:0", f"vendors/{number}.icd", device["library"]):
            assert run("--device", name, code=None)["device"] == device["name"]
        part = device["platform"][1:6].swapcase()
        assert run("--device", part, code=None)["platform"] == device["platform"]


def test_the_recorded_device_is_the_default(devices, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", DRIVERS[-1])
    record("patchable", "steps", 1)
    monkeypatch.setenv("OCL_ICD_VENDORS", "vendors")
    assert f"on {devices[-1]['name']} " in clreplay("run", "t.cltrace").stderr


def test_an_unknown_device_lists_the_known_ones(devices):
    done = clreplay("run", SAMPLE, "--device", "abacus", code=125)
    assert devices[0]["name"] in done.stderr


@pytest.mark.parametrize(
    "command", [["devices"], ["run", SAMPLE], ["sweep", SAMPLE, "--vary=diffuse.rate=1", "-o", "r"]]
)
def test_a_machine_with_no_driver(monkeypatch, command):
    monkeypatch.setenv("OCL_ICD_VENDORS", "tmp")
    (message,) = clreplay(*command, code=125).stderr.splitlines()
    assert "no OpenCL driver" in message
    assert as_json("info", SAMPLE)["launches"] == 200


def test_one_library_under_two_names_is_listed_once(monkeypatch):
    listed = as_json("devices", "--device", POCL)["devices"]
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    monkeypatch.setenv("OCL_ICD_FILENAMES", "libpocl.so.2")
    assert as_json("devices")["devices"] == listed
