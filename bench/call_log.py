#!/usr/bin/env python3
"""Measures what call sites and times cost a recording, and how fast `clreplay calls` is."""

import argparse
import os
import tempfile
from pathlib import Path

from timing import LAUNCHES, Bench, Command, report, report_ratio, run


def record(bench: Bench, launches: int, trace: str, *options: str) -> Command:
    return bench.clreplay(
        "record", "-o", trace, *options, "--", *bench.program("loop", launches, 1)
    )


def recording(bench: Bench) -> None:
    bare = ("--no-sites", "--times=none")
    plain, stamped, unstamped = bench.alternate(
        bench.program("loop", LAUNCHES, 1),
        record(bench, LAUNCHES, "stamped"),
        record(bench, LAUNCHES, "bare", *bare),
        factor=3,
    )
    report_ratio("recorded / plain run", stamped, plain)
    report_ratio("the same without sites and times", unstamped, plain)
    for trace in ("stamped", "bare"):
        size = Path(trace).stat().st_size
        report(f"trace bytes per launch, {trace}", size / LAUNCHES, f"{size} bytes in all")
    stamped, unstamped = bench.alternate(record(bench, 1, "t"), record(bench, 1, "t", *bare))
    report_ratio("one launch, with / without sites and times", stamped, unstamped)


def printing(bench: Bench) -> None:
    for launches in (LAUNCHES // 2, 5 * LAUNCHES):
        run(record(bench, launches, "t"))
        for options in map(str.split, ("", "--json", "--failed")):
            done = run(
                ["sh", "-c", '"$@" >/dev/null', "sh", *bench.clreplay("calls", "t", *options)]
            )
            figure = f"seconds for {2 * launches:,} calls {' '.join(options)}"
            report(figure, done.seconds, f"{done.peak_kib / 1024:.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run(record(bench, 1, "t"))
        recording(bench)
        printing(bench)


if __name__ == "__main__":
    main()
