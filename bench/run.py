#!/usr/bin/env python3
"""Measures the figures of docs/performance.md on the first OpenCL device.

Each figure is a ratio of whole processes that alternate within one run. Every result that is
timed is also checked against the plain program's.
"""

import argparse
import csv
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from timing import Bench, Command, report, report_ratio, run

LAUNCHES = 100_000
SWEEP_POINTS = 1000
VARIANTS = 16
UPLOADS, UPLOAD_MEBIBYTES = 64, 64
LOOP_POINTS = (1000, 5000)
BATCHED_POINTS = (5000, 205_000)


def sums(path: str) -> list[float]:
    with Path(path).open(newline="") as file:
        return [float(row["sum(last)"]) for row in csv.DictReader(file)]


def record_loop(bench: Bench, launches: int) -> Command:
    loop = bench.program("loop", launches, 1)
    return bench.clreplay("record", "-o", f"{launches}.cltrace", "--", *loop)


def overhead(bench: Bench) -> None:
    trace = Path(f"{LAUNCHES}.cltrace")
    plain, recorded, replayed = bench.alternate(
        bench.program("loop", LAUNCHES, 1),
        record_loop(bench, LAUNCHES),
        bench.clreplay("run", trace),
        factor=8,
    )
    report_ratio("recorded run / plain run", recorded, plain)
    size = trace.stat().st_size
    report("trace bytes per launch", size / LAUNCHES, f"{size} bytes in all")
    report_ratio("replay / plain run", replayed, plain)


def memory(bench: Bench) -> None:
    def record(launches: int) -> int:
        return run(record_loop(bench, launches)).peak_kib

    def replay(launches: int) -> int:
        return run(bench.clreplay("run", f"{launches}.cltrace")).peak_kib

    def collector(launches: int) -> int:
        """The driver's memory would hide that of `clreplay record` itself."""
        wrapper = ["sh", "-c", '"$@" >&2 && grep VmHWM /proc/$PPID/status', "sh"]
        loop = bench.program("loop", launches, 1)
        return int(
            run(bench.clreplay("record", "-o", "t", "--", *wrapper, *loop)).output.split()[1]
        )

    run(record_loop(bench, 1))
    for peak_of in (record, collector, replay):
        small, large = peak_of(LAUNCHES), peak_of(10 * LAUNCHES)
        figure = f"peak memory of {peak_of.__name__}, 1,000,000 / 100,000"
        report(figure, large / small, f"{large / 1024:.1f} and {small / 1024:.1f} MiB")


def uploads(bench: Bench) -> None:
    for name, distinct in (("distinct", 1), ("repeated", 0)):
        program = bench.program("uploads", UPLOADS, UPLOAD_MEBIBYTES, distinct)
        run(bench.program("uploads", 1, 1, 0))
        plain = run(program)
        # The recorder's own peak, and that of its spool, which TMPDIR may keep in memory.
        watch = """"$@" & while kill -0 $! 2>&-; do du -sk "$CLREPLAY_SPOOL" 2>&-; sleep 0.1; done
                   grep VmHWM /proc/$PPID/status"""
        recorded = run(bench.clreplay("record", "-o", "u", "--", "sh", "-c", watch, "sh", *program))
        spool = max(
            int(line.split()[0]) for line in recorded.output.splitlines() if "spool" in line
        )
        collector = int(recorded.output.split()[-2])
        replayed = run(bench.clreplay("run", "u"))
        extra = (recorded.peak_kib - plain.peak_kib + collector + spool) / 1024
        detail = (
            f"{spool / 1024:.0f} of spool; {recorded.seconds:.1f} s, plain {plain.seconds:.1f} s"
        )
        report(f"4 GiB {name}: MiB more to record", extra, detail)
        detail = f"the program takes {plain.peak_kib / 1024:.0f} MiB; {replayed.seconds:.1f} s"
        report(
            f"4 GiB {name}: MiB more to replay", (replayed.peak_kib - plain.peak_kib) / 1024, detail
        )
        report(f"4 GiB {name}: MiB of trace", Path("u").stat().st_size / 2**20, "")
        Path("u").unlink()


def sweep(bench: Bench, trace: str, vary: str, *more: str) -> Command:
    options = ["--vary", vary, "--measure", "sum(last)", "-o", "swept.csv", *more]
    return bench.clreplay("sweep", trace, *options)


def against_reruns(bench: Bench) -> None:
    run(record_loop(bench, LAUNCHES))
    command = sweep(bench, f"{LAUNCHES}.cltrace", f"stir.gain=1..{SWEEP_POINTS}")
    run(command)
    swept = run(command).seconds
    gains = range(1, SWEEP_POINTS + 1, SWEEP_POINTS // 10 + 11)
    reruns = [run(bench.program("loop", LAUNCHES, gain)) for gain in gains]
    results = sums("swept.csv")
    if [results[gain - 1] for gain in gains] != [float(rerun.output) for rerun in reruns]:
        sys.exit("the sweep and the program disagree")
    each = statistics.median(rerun.seconds for rerun in reruns)
    detail = f"sweep {swept:.1f} s; one run {each:.2f} s, from {len(reruns)} of the points"
    report("a run per point / sweep of 1,000 points", each * SWEEP_POINTS / swept, detail)


def per_point(points: tuple[int, int], times: Sequence[list[float]]) -> float:
    """Microseconds, from two point counts, so that start-up drops out."""
    few, many = (statistics.median(seconds) for seconds in times)
    return (many - few) / (points[1] - points[0]) * 1e6


def against_loop(bench: Bench) -> None:
    run(
        bench.clreplay("record", "-o", "chain.cltrace", "--", *bench.program("chain", 1, "one.csv"))
    )
    times = bench.alternate(
        *(bench.program("chain", points, "looped.csv") for points in LOOP_POINTS),
        *(
            sweep(bench, "chain.cltrace", f"advance.gain=1..{points}", "--executor", "batched")
            for points in BATCHED_POINTS
        ),
    )
    if any(a != b for a, b in zip(sums("looped.csv"), sums("swept.csv"), strict=False)):
        sys.exit("the sweep and the hand-written loop disagree")
    loop, batched = per_point(LOOP_POINTS, times[:2]), per_point(BATCHED_POINTS, times[2:])
    start = statistics.median(times[2]) - batched * BATCHED_POINTS[0] / 1e6
    detail = f"{loop:.0f} and {batched:.2f} us a point; the sweep starts in {start:.2f} s"
    report("time per point, C loop / batched sweep", loop / batched, detail)


def build_ahead(bench: Bench) -> None:
    """Each variant has a text of its own, so that no driver finds it in a cache."""
    run(record_loop(bench, LAUNCHES // 10))
    trace = f"{LAUNCHES // 10}.cltrace"
    texts = [
        f"--set=text:kernel void=constant long c = {time.time_ns()} + {n}; kernel void"
        for n in range(2 * VARIANTS)
    ]
    apart = sum(
        run(sweep(bench, trace, "stir.gain=1..3", text)).seconds for text in texts[:VARIANTS]
    )
    values = ",".join(text.split("=", 2)[2] for text in texts[VARIANTS:])
    together = run(
        sweep(bench, trace, "stir.gain=1..3", f"--vary=text:kernel void={values}")
    ).seconds
    report("a sweep per variant / one sweep of 16", apart / together, f"{together:.1f} s")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (overhead, memory, uploads, against_reruns, against_loop, build_ahead)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    if arguments.rounds < 2:
        parser.error("--rounds must be 2 or more")
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run(record_loop(bench, 1))
        print(run(bench.clreplay("info", "1.cltrace")).output.splitlines()[1], flush=True)
        for name in arguments.only or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
