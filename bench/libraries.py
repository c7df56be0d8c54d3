#!/usr/bin/env python3
"""Sweeps of library code, against careful loops on the same libraries in one process.

Each loop is recorded at one value. The sweep of that trace must give the loop's numbers, on every
executor. The times are for a point, without start-up.
"""

import argparse
import csv
import json
import os
import statistics
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from sweeps import fit, is_on_gpu, kernel_microseconds
from timing import Bench, Command, run

LOOPS = Path(__file__).resolve().parent / "loops"
EXECUTORS = ("auto", "batched", "plain")
# A GPU gets so many times the points. Some jobs would keep its plain executor busy for minutes.
GPU_FACTOR, GPU_FACTORS, GPU_LOOP_FACTOR = 20, {"arithmetic": 4, "pictures": 5}, 4
HEADER = "job          loop us  sweep us  loop/sweep  computing  start s  batched/plain  auto/best"

Rows = list[list[float]]


@dataclass
class Job:
    name: str
    library: str
    target: str
    values: list[float]
    """They repeat as often as the points need."""
    points: int
    loop_points: int
    measure: str
    sizes: tuple[int, ...]
    """The outputs of these sizes are measured. Others are the library's own."""
    outside: Path | None = None
    """The trace of another program that does the same work on other data."""

    def first_values(self, count: int) -> list[str]:
        return [f"{self.values[index % len(self.values)]:.17g}" for index in range(count)]

    def loop(self, count: int) -> Command:
        script = LOOPS / f"on_{self.library}.py"
        return [sys.executable, "-B", script, self.name, *self.first_values(count)]

    def sweep(self, bench: Bench, count: int, measures: list[str], *more: str | Path) -> Command:
        Path(f"{count}.csv").write_text("\n".join([self.target, *self.first_values(count)]))
        options = ["--points", f"{count}.csv", *(f"--measure={one}" for one in measures)]
        return bench.clreplay("sweep", *options, "--json", "-o", "swept.csv", *more)


def steps(first: float, step: float, count: int) -> list[float]:
    return [first + step * index for index in range(count)]


WHOLE, LEVELS, FRACTIONS = steps(1, 1, 100), steps(115, 1, 25), steps(0.5, 1 / 64, 50)
JOBS = [
    Job("arithmetic", "pyopencl", "axpb.a", WHOLE, 500, 500, "sum({}:int)", (4, 400_000)),
    Job("heat", "pyopencl", "spread.rate", steps(0, 2**-12, 1000), 1000, 1000, "max({})", (2**14,)),
    Job(
        "products",
        "pyopencl",
        "XgemmDirectTN.arg_alpha",
        WHOLE,
        300,
        300,
        "sum({}:float)",
        (2**16,),
    ),
    Job("pictures", "opencv", "threshold.thresh", LEVELS, 300, 300, "sum({})", (120_000,)),
    Job("cells", "opencv", "threshold.thresh", LEVELS, 200, 200, "sum({})", (2**20,)),
    Job("video", "ffmpeg", "unsharp_local.amount", FRACTIONS, 20, 10, "sum({})", (76_800, 19_200)),
    # Its host decides when to stop, so each point is a run of the program.
    Job("relaxation", "pyopencl", "relax.damping", FRACTIONS, 5, 500, "max(last)", ()),
]


def for_gpu(job: Job) -> Job:
    points = job.points * GPU_FACTORS.get(job.name, GPU_FACTOR)
    return replace(job, points=points, loop_points=job.loop_points * GPU_LOOP_FACTOR)


def looped_rows(command: Command) -> Rows:
    return [[float(word) for word in line.split()] for line in run(command).output.splitlines()]


def swept_rows(command: Command, measures: list[str]) -> Rows:
    run(command)
    with Path("swept.csv").open(newline="") as file:
        return [[float(row[measure]) for measure in measures] for row in csv.DictReader(file)]


def expect_same(job: Job, rows: Rows, expected: Rows) -> None:
    count = min(job.points, job.loop_points)
    if len(rows) < count or rows[: len(expected)] != expected[: len(rows)]:
        sys.exit(f"a sweep of {job.name} gives other numbers")


def measures_of(bench: Bench, job: Job, trace: Path) -> list[str]:
    reads = json.loads(run(bench.clreplay("info", "--json", "--all", trace)).output)["reads"]
    # OpenCV maps each grey picture before it blurs it.
    wanted = [one for one in reads if one["bytes"] in job.sizes and one["kernel"] != "RGB2Gray"]
    return [job.measure.format(read["name"]) for read in wanted]


def against_loop(bench: Bench, job: Job) -> None:
    trace = job.outside or Path("job.cltrace")
    if not job.outside:
        run(bench.clreplay("record", "-o", trace, "--", *job.loop(1)))
    measures = measures_of(bench, job, trace)
    loops = [job.loop(count) for count in (job.loop_points // 10, job.loop_points)]
    # In these jobs, no launch depends on the reads before it.
    few, *sweeps = (
        job.sweep(bench, count, measures, trace, "--open-loop", f"--executor={executor}")
        for count, executor in [(job.points // 10, "auto"), *((job.points, e) for e in EXECUTORS)]
    )
    results = [swept_rows(command, measures) for command in sweeps]
    expected = results[-1] if job.outside else looped_rows(loops[1])
    for rows in results:
        expect_same(job, rows, expected)
    times = bench.alternate(*loops, few, *sweeps)
    (loop, _), (ours, start) = fit(job.loop_points, times[:2]), fit(job.points, times[2:4])
    share = kernel_microseconds(bench, job.points, [few, sweeps[0]]) / ours
    auto, batched, plain = (statistics.median(seconds) for seconds in times[3:])
    print(
        f"{job.name:<10}{loop:>10.0f}{ours:>10.1f}{loop / ours:>12.2f}{share:>11.0%}{start:>9.2f}"
        f"{batched / plain:>15.2f}{auto / min(batched, plain):>11.2f}",
        flush=True,
    )


def against_reruns(bench: Bench, job: Job) -> None:
    loops = [job.loop(count) for count in (job.loop_points // 10, job.loop_points)]
    reruns = job.sweep(bench, job.points, [job.measure], "--rerun", "--", *map(str, job.loop(1)))
    expect_same(job, swept_rows(reruns, [job.measure]), looped_rows(loops[1]))
    times = bench.alternate(*loops, reruns)
    loop, ours = fit(job.loop_points, times[:2])[0], statistics.median(times[2]) * 1e6 / job.points
    print(f"{job.name:<10}{loop:>10.0f}{ours:>10.0f}{loop / ours:>12.3f}   with --rerun")


def main() -> None:
    jobs = {job.name: job for job in JOBS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", nargs="+", choices=jobs, default=list(jobs))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--outside",
        nargs=3,
        action="append",
        default=[],
        metavar=("JOB", "TRACE", "TARGET"),
        help="sweep this trace of the same work instead; its executors must agree",
    )
    arguments = parser.parse_args()
    for name, trace, target in arguments.outside:
        jobs[name] = replace(jobs[name], outside=Path(trace).resolve(), target=target)
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        is_gpu = is_on_gpu(bench)
        print(HEADER)
        for job in (jobs[name] for name in arguments.only):
            if job.sizes:
                against_loop(bench, for_gpu(job) if is_gpu else job)
            else:
                against_reruns(bench, job)


if __name__ == "__main__":
    main()
