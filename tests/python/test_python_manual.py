"""Runs the sessions that docs/python.md shows."""

import doctest

from support.harness import BUILD, POCL, ROOT, clreplay


def test_the_sessions_in_the_manual(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    clreplay("record", "-o", "heat.cltrace", "--", BUILD / "examples/heat")
    failed, tried = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert tried > 10
    assert not failed
