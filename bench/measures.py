#!/usr/bin/env python3
"""Times each kind of measure against sum(last), and shows the memory that a series takes.

With --other, it also times the measures that both builds have, such as a release.
"""

import argparse
import os
import random
import statistics
import struct
import tempfile
from pathlib import Path

from timing import Bench, Command, report, run

ITEMS, POINTS = 16384, 400
LARGE_ITEMS = 1 << 22
OLD = ("sum(last)", "max(last)", "l2(last)", "maxerr(last)", "hash(last)")
NEW = (
    "std(last)",
    "rmse(last,file:obs.bin)",
    "mean(last[::2])",
    "max(last)/sum(last)",
    "max(advance@*.y)",
)


def sweep(bench: Bench, trace: str, points: int, measure: str, *more: str) -> Command:
    options = (f"--vary=advance.gain=1..{points}", f"--measure={measure}", *more)
    return bench.clreplay("sweep", trace, *options, "-o", "r.csv")


def record(bench: Bench, items: int) -> str:
    trace = f"{items}.cltrace"
    run(bench.clreplay("record", "-o", trace, "--", *bench.program("chain", items, 1, "one.csv")))
    return trace


def medians(bench: Bench, commands: list[Command]) -> list[float]:
    return [statistics.median(times) for times in bench.alternate(*commands)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--other", type=Path, help="a second build, to compare with")
    parser.add_argument("--points", type=int, default=POINTS)
    parser.add_argument("--measure-on", default="auto")
    parser.add_argument("build", type=Path)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    other = arguments.other and Bench(arguments.other.resolve(), arguments.rounds)
    place, points = f"--measure-on={arguments.measure_on}", arguments.points
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["CLREPLAY_SHARED_CACHE"] = folder
        trace = record(bench, ITEMS)
        seen = (random.random() for _ in range(ITEMS))
        Path("obs.bin").write_bytes(struct.pack(f"{ITEMS}f", *seen))
        base, *others = medians(
            bench, [sweep(bench, trace, points, text, place) for text in (OLD[0], *NEW)]
        )
        for text, seconds in zip(NEW, others, strict=True):
            report(f"{text} / {OLD[0]}", seconds / base, f"{seconds:.2f} and {base:.2f} s")
        for text in OLD if other else ():
            ours, theirs = medians(
                bench, [sweep(one, trace, points, text, place) for one in (bench, other)]
            )
            report(f"{text} / the other build's", ours / theirs, f"{ours:.2f} and {theirs:.2f} s")
        large = record(bench, LARGE_ITEMS)
        series, one = (run(sweep(bench, large, 2, text)).peak_kib for text in (NEW[-1], OLD[1]))
        detail = f"{series >> 10} and {one >> 10} MiB, for 32 buffers of 16 MiB"
        report("memory of a series / of max(last)", series / one, detail)


if __name__ == "__main__":
    main()
