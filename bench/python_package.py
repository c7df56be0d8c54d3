#!/usr/bin/env python3
"""Times the Python package on a million points and a million launches, beside the command.

Each figure is the CPU time of all processes, so Python's start-up and its import of NumPy count.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from timing import Bench, Command, Run, record_loop, report, run

OPEN = "import clreplay, numpy as np; trace = clreplay.open({!r}); "


def python(trace: str, statement: str) -> Command:
    return [sys.executable, "-c", OPEN.format(trace) + statement]


def compare(figure: str, ours: Run, other: Run) -> None:
    detail = (
        f"{ours.cpu_seconds:.2f} s and {ours.peak_kib >> 10} MiB, "
        f"against {other.cpu_seconds:.2f} s and {other.peak_kib >> 10} MiB"
    )
    report(figure, ours.cpu_seconds / other.cpu_seconds, detail)


def time_sweeps(bench: Bench, points: int) -> None:
    run(record_loop(bench, 1))
    options = ["--measure=sum(last)", "--executor=batched", "-o", "r.csv"]
    run(bench.clreplay("sweep", "1.cltrace", "--vary=stir.gain=1..999", *options))
    command = run(bench.clreplay("sweep", "1.cltrace", f"--vary=stir.gain=1..{points}", *options))
    forms = {
        "a range": f"range(1, {points + 1})",
        "an array in any order": f"np.random.default_rng(1).permutation({points})",
    }
    for name, values in forms.items():
        sweep = f"trace.sweep({{'stir.gain': {values}}}, measures='sum(last)', executor='batched')"
        compare(f"sweep of {name} / the command", run(python("1.cltrace", sweep)), command)


def time_reading(bench: Bench, launches: int) -> None:
    trace = f"{launches}.cltrace"
    run(record_loop(bench, launches))
    info = run(bench.clreplay("info", trace))
    compare("the last launch / info", run(python(trace, "trace.launches[-1]")), info)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--count", type=int, default=1_000_000, help="of points, and of launches")
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), rounds=1)
    os.environ["PYTHONPATH"] = str(bench.build / "lib/python3/dist-packages")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        time_sweeps(bench, options.count)
        time_reading(bench, options.count)


if __name__ == "__main__":
    main()
