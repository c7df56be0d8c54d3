"""The pytest plugin, in a user's project."""

import shutil
from pathlib import Path

from support import wrong_drivers
from support.harness import DRIVERS, python, record

TESTS = """
import pytest

def test_folder(compare_traces):
    assert compare_traces("traces/sound").status == "same"

@pytest.mark.traces("traces")
def test_each(recorded_trace, compare_traces):
    compare_traces(recorded_trace, ulp=2)
"""


def run_pytest(text, *options, code):
    Path("project/test_driver.py").write_text(text)
    flags = ["-p", "pytest_clreplay", "-p", "no:cacheprovider", "-v", "--strict-markers"]
    only_ours = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return python("-m", "pytest", *flags, *options, "project", code=code, env=only_ours).stdout


def test_a_folder_is_held_against_a_driver():
    Path("project/traces/sound").mkdir(parents=True)
    record("readable", "scaled")
    shutil.copy("t.cltrace", "project/traces/sound/a.cltrace")
    wrong_drivers.change_data("source", lambda text: text.replace(b"* GAIN", b"* 2"))
    shutil.copy("t.cltrace", "project/traces/wrong.cltrace")

    printed = run_pytest(TESTS, f"--clreplay-candidate={DRIVERS[0]}", code=1)
    assert "test_folder PASSED" in printed
    assert "test_each[sound/a.cltrace] PASSED" in printed
    assert "test_each[wrong.cltrace] FAILED" in printed
    assert "differs" in printed
    assert "abacus" in run_pytest(TESTS, "--clreplay-candidate=abacus", "-kfolder", code=1)


def test_an_empty_folder_is_no_pass():
    Path("project/traces").mkdir(parents=True)
    assert "traces has no .cltrace file" in run_pytest(TESTS, code=2)


def test_other_projects_do_not_load_the_library():
    Path("project").mkdir()
    text = "import sys\ndef test_alone():\n    assert 'clreplay' not in sys.modules"
    assert "1 passed" in run_pytest(text, code=0)
