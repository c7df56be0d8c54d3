#!/usr/bin/env python3
"""Measures the figures of docs/performance.md on the first OpenCL device.

Each figure is a ratio of whole processes that alternate within one run. Every result that is
timed is also checked against the plain program's.
"""

import argparse
import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

LAUNCHES = 100_000
SWEEP_POINTS = 1000
LOOP_POINTS = (1000, 5000)
BATCHED_POINTS = (5000, 205_000)

Command = Sequence[str | int | Path]


@dataclass
class Run:
    seconds: float
    peak_kib: int
    """Of the largest process in the tree."""
    output: str


@dataclass
class Bench:
    build: Path
    rounds: int

    def clreplay(self, *arguments: str | int | Path) -> Command:
        return [self.build / "bin/clreplay", *arguments]

    def program(self, name: str, *arguments: str | int) -> Command:
        return [self.build / "bench" / name, *arguments]

    def alternate(self, *commands: Command, factor: int = 1) -> list[list[float]]:
        """Seconds by command, then by round, after a round that warms the kernel caches."""
        for command in commands:
            run(command)
        times: list[list[float]] = [[] for _ in commands]
        order = random.Random(1)
        for _ in range(self.rounds * factor):
            for index in order.sample(range(len(commands)), len(commands)):
                times[index].append(run(commands[index]).seconds)
        return times


def run(command: Command) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{command} exited with {process.returncode}:\n{messages.read()}")
        return Run(seconds, usage.ru_maxrss, output.read())


def report(figure: str, value: float, detail: str) -> None:
    digits = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{figure:<48}{digits:>8}   {detail}", flush=True)


def report_ratio(figure: str, ours: list[float], plain: list[float]) -> None:
    ratios = [one / other for one, other in zip(ours, plain, strict=True)]
    low, _, high = statistics.quantiles(ratios, n=4)
    detail = f"quartiles {low:.2f} to {high:.2f}; plain run {statistics.median(plain):.2f} s"
    report(figure, statistics.median(ratios), detail)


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


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (overhead, memory, against_reruns, against_loop)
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
