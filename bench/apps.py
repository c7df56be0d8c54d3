#!/usr/bin/env python3
"""Records and replays real programs, and measures what recording costs them.

Each job is a shell script that prints the same on every run. It must print that under `record`
too, and each of its traces must replay to `match` with nothing unrecorded.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from timing import Bench, report_ratio, run

# What `record` sets, so that libraries build from source.
CACHES_OFF = ["PYOPENCL_NO_CACHE=1", "OPENCV_OPENCL_CACHE_ENABLE=0"]


def measure(bench: Bench, job: Path) -> None:
    recorded = bench.clreplay("record", "-o", f"{job.stem}.cltrace", "--", "sh", job)
    if run(["sh", job]).output != run(recorded).output:
        sys.exit(f"{job.name} prints something else under record")
    traces = sorted(Path().glob(f"{job.stem}.*cltrace"))
    reports = [json.loads(run(bench.clreplay("run", "--json", trace)).output) for trace in traces]
    if any(report["status"] != "match" or report["unrecorded"] for report in reports):
        sys.exit(f"{job.name} does not replay: {reports}")
    launches = sum(report["launches"] for report in reports)
    outputs = sum(report["outputs_checked"] for report in reports)
    size = sum(trace.stat().st_size for trace in traces)
    print(f"{job.stem}: {len(traces)} traces, {size} bytes, {launches} launches, {outputs} outputs")
    exact = bench.clreplay("record", "-o", "exact", "--exact-builds", "--", "sh", job)
    times = bench.alternate(["sh", job], recorded, ["env", *CACHES_OFF, "sh", job], exact)
    report_ratio("  recorded / plain", times[1], times[0])
    report_ratio("  recorded / plain with library caches off", times[1], times[2])
    report_ratio("  recorded with --exact-builds / plain", times[3], times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("jobs", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), max(arguments.rounds, 2))
    jobs = [job.resolve() for job in arguments.jobs]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for job in jobs:
            measure(bench, job)


if __name__ == "__main__":
    main()
