#!/usr/bin/env python3
"""Times `diff` on two recordings of the loop of run.py, against `info` on both.

One argument differs in every launch, and the second loop is a tenth longer.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from timing import LAUNCHES, Bench, report, report_ratio, run


def measure(bench: Bench, launches: int) -> None:
    for name, count, gain in (("a", launches, 1), ("b", launches * 11 // 10, 2)):
        run(bench.clreplay("record", "-o", name, "--", *bench.program("loop", count, gain)))
    diffs = []
    reads = []
    for _ in range(bench.rounds):
        diffs.append(run(bench.clreplay("diff", "a", "b", "--json"), codes=[1]))
        reads.append(sum(run(bench.clreplay("info", name)).seconds for name in "ab"))
    found = json.loads(diffs[0].output)["differences"]
    if (found[0]["argument"], found[0]["count"]) != ("gain", launches):
        sys.exit(f"diff has found {found}")
    report_ratio(f"{launches} launches: diff / info", [one.seconds for one in diffs], reads)
    report(f"{launches} launches: peak MiB", diffs[0].peak_kib / 1024, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), max(arguments.rounds, 2))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for launches in (LAUNCHES, 10 * LAUNCHES):
            measure(bench, launches)


if __name__ == "__main__":
    main()
