#!/usr/bin/env python3
"""Compares the first OpenCL device with itself: the cost, false alarms, and a planted slowdown.

Each job is a shell script, as for apps.py. Without one, it takes the loop of run.py.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import LAUNCHES, Bench, record_loop, report, report_ratio, run

SIDES = ["--baseline=0:0", "--candidate=0:0"]
BUSY = Path(__file__).resolve().parents[1] / "tests/programs/regressions.py"


def verdicts(bench: Bench, *arguments: str | Path) -> Counter[str]:
    command = bench.clreplay("compare", *SIDES, "--json", *arguments)
    return Counter(
        trace["status"]
        for _ in range(bench.rounds)
        for trace in json.loads(run(command, codes=(0, 1)).output)["traces"]
    )


def measure(bench: Bench, name: str, traces: list[Path]) -> None:
    *replays, compared = bench.alternate(
        *(bench.clreplay("run", trace) for trace in traces),
        bench.clreplay("compare", *SIDES, *traces),
    )
    both = [2 * sum(seconds) for seconds in zip(*replays, strict=True)]
    report_ratio(f"{name}: compare / two replays", compared, both)
    found = verdicts(bench, "--slower-than=1.2", *traces)
    report(f"{name}: false alarms", found.total() - found["same"], str(dict(found)))


def slowdown(bench: Bench) -> None:
    run(bench.clreplay("record", "-o", "busy", "--", sys.executable, "-B", BUSY, "busy"))
    found = verdicts(bench, "--slower-than=1.2", "--candidate-set=one.turns=1300000", "busy")
    report("a slowdown of 1.3: times found", found["slower"], str(dict(found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("jobs", type=Path, nargs="*")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), max(arguments.rounds, 2))
    jobs = [job.resolve() for job in arguments.jobs]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        slowdown(bench)
        for job in jobs:
            run(bench.clreplay("record", "-o", f"{job.stem}.cltrace", "--", "sh", job))
            measure(bench, job.stem, sorted(Path().glob(f"{job.stem}.*cltrace")))
        if not jobs:
            run(record_loop(bench, LAUNCHES))
            measure(bench, "loop", [Path(f"{LAUNCHES}.cltrace")])


if __name__ == "__main__":
    main()
