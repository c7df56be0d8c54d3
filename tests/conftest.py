"""CLREPLAY_TEST_DRIVERS lists vendors folders or .icd files. Most tests use only the first."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.harness import DRIVERS, KERNEL_CACHE  # noqa: E402


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in an empty folder, where clreplay must leave nothing of its own."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("OCL_ICD_VENDORS", DRIVERS[0])
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    # Programs and workers share one cache, so that each kernel is compiled once.
    monkeypatch.setenv("CLREPLAY_SHARED_CACHE", str(KERNEL_CACHE))
    monkeypatch.setenv("POCL_CACHE_DIR", str(KERNEL_CACHE / "pocl/kcache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("ASAN_OPTIONS", "handle_segv=0:handle_sigbus=0:allocator_may_return_null=1")
    yield
    assert not [*tmp_path.glob(".clreplay*"), *tmp_path.glob("tmp/clreplay*")]


@pytest.fixture(params=DRIVERS, ids=lambda path: "-".join(Path(path).parts[-4:]))
def driver(request, monkeypatch):
    """Runs the test on each driver."""
    monkeypatch.setenv("OCL_ICD_VENDORS", request.param)
    return request.param
