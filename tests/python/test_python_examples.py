"""Runs the studies in examples/python, as their own texts say to."""

import re
import sys

import pytest

from support.harness import CLREPLAY, POCL, ROOT, SANITIZED, execute, python

pytestmark = pytest.mark.skipif(SANITIZED, reason="the same calls have tests that start sooner")
EXAMPLES = ROOT / "examples/python"
RUN_NOTEBOOK = """import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.NotebookClient(notebook).execute()
for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
    print(output.get("text") or " ".join(output.data))"""


@pytest.fixture(autouse=True)
def plate(model_traces, tmp_path, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    trace = model_traces / "plate.cltrace"
    if not trace.exists():
        execute(CLREPLAY, "record", "-o", trace, "--", sys.executable, EXAMPLES / "plate.py")
    (tmp_path / trace.name).symlink_to(trace)


def test_scipy_finds_the_constants_that_the_program_was_run_with():
    constants = ["--diffusion", 1.7, "--cooling", 0.3]
    execute(sys.executable, EXAMPLES / "plate.py", *constants, "--save", "observed.npy")
    assert python(EXAMPLES / "calibrate.py").stdout.splitlines() == [
        "minimize: diffusion 1.70, cooling 0.30",
        "differential_evolution: diffusion 1.70, cooling 0.30",
    ]


def test_the_sobol_indices_of_a_nearly_additive_model():
    rows = [line.split() for line in python(EXAMPLES / "sobol.py", 128).stdout.splitlines()[1:]]
    alone = {name: float(index) for name, index, _ in rows}
    assert max(alone, key=alone.get) == "spread.alpha"
    assert sum(alone.values()) == pytest.approx(1, abs=0.1)
    assert [float(row[2]) for row in rows] == pytest.approx(list(alone.values()), abs=0.1)


def test_optuna_moves_the_heater_to_the_patch():
    done = python(EXAMPLES / "design.py", 60)
    best = {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", done.stdout)}
    assert "failed" not in done.stderr
    assert (best["x"], best["y"]) == pytest.approx((21.5, 7.5), abs=7)


def test_the_notebook_fits_and_plots(tmp_path):
    own = dict.fromkeys(("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path))
    shown = python("-c", RUN_NOTEBOOK, EXAMPLES / "tour.ipynb", env=own).stdout
    assert "diffusion 1.7, cooling 0.3" in shown
    assert shown.count("image/png") == 2
