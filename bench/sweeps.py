"""The parts of run.py that measure sweeps."""

import csv
import json
import statistics
import sys
import time
from array import array
from collections.abc import Sequence
from pathlib import Path

from device_time import profile
from timing import LAUNCHES, Bench, Command, record_loop, report, run

SWEEP_POINTS = 1000
VARIANTS = 16
# By work-items: the larger of two point counts, for the loop and the sweep. A GPU gets more.
CHAIN_POINTS = {256: (5000, 200_000), 4096: (4000, 20_000), 65536: (500, 500), 2**20: (20, 20)}
GPU_FACTORS = {256: (1, 10), 4096: (1, 20), 65536: (6, 200), 2**20: (24, 400)}
# The same by the side of the reaction's grid.
CPU_GRIDS = {128: (60, 60), 256: (20, 20)}
GPU_GRIDS = {128: (800, 40_000), 512: (400, 3000), 2048: (50, 200)}
STEPS = 200
LARGE_MEBIBYTES = 128


def sums(path: str) -> list[float]:
    with Path(path).open(newline="") as file:
        return [float(row["sum(last)"]) for row in csv.DictReader(file)]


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


def record_chain(bench: Bench, items: int) -> None:
    program = bench.program("chain", items, 1, "one.csv")
    run(bench.clreplay("record", "-o", "chain.cltrace", "--", *program))


def fit(points: int, times: Sequence[list[float]]) -> tuple[float, float]:
    """Microseconds a point and seconds of start-up, from a tenth of the points and from all."""
    few, many = (statistics.median(seconds) for seconds in times)
    each = (many - few) / (points - points // 10)
    return each * 1e6, many - each * points


def is_on_gpu(bench: Bench) -> bool:
    return "  gpu  " in run(bench.clreplay("devices")).output.splitlines()[0]


def kernel_microseconds(bench: Bench, points: int, commands: Sequence[Command]) -> float:
    """A point's time in the program's kernels, from a tenth of the points and from all."""
    return fit(points, [[profile(bench.build, one).kernel_seconds()] for one in commands])[0]


def against_loop(bench: Bench) -> None:
    is_gpu = is_on_gpu(bench)
    for items, counts in CHAIN_POINTS.items():
        looped, swept = (
            n * (k if is_gpu else 1) for n, k in zip(counts, GPU_FACTORS[items], strict=True)
        )
        record_chain(bench, items)
        loops = [bench.program("chain", items, n, "looped.csv") for n in (looped // 10, looped)]
        sweeps = [
            sweep(bench, "chain.cltrace", f"advance.gain=1..{n}", "--json")
            for n in (swept // 10, swept)
        ]
        times = bench.alternate(*loops, *sweeps)
        kernels = kernel_microseconds(bench, swept, sweeps)
        run(loops[1])
        executor = json.loads(run(sweeps[1]).output)["executor"]
        if sums("looped.csv") != sums("swept.csv")[:looped]:
            sys.exit("the sweep and the hand-written loop disagree")
        (loop, loop_start), (ours, start) = fit(looped, times[:2]), fit(swept, times[2:])
        detail = (
            f"{loop:.0f} and {ours:.2f} us, {executor}; start-up {loop_start:.2f} and {start:.2f} s"
        )
        report(f"time a point, C loop / sweep, {items} items", loop / ours, detail)
        report("  share in which the device computes", kernels / ours, "")


def write_feeds(count: int) -> str:
    """The feeds of reaction.c, rounded to floats as they are there."""
    first = array("f", [0.03])[0]
    feeds = array("f", [first + point / 2**20 for point in range(count)])
    Path(f"{count}.csv").write_text("".join(f"{cell}\n" for cell in ["react.feed", *feeds]))
    return f"{count}.csv"


def against_kernels(bench: Bench) -> None:
    program = bench.reaction or bench.build / "bench/reaction"
    for side, (looped, swept) in (GPU_GRIDS if is_on_gpu(bench) else CPU_GRIDS).items():
        run(bench.clreplay("record", "-o", "grid.cltrace", "--", program, side, STEPS, 1))
        loops: list[Command] = [[program, side, STEPS, n] for n in (looped // 10, looped)]
        options = ["--measure", "sum(last)", "-o", "swept.csv", "--json", "--points"]
        sweeps = [
            bench.clreplay("sweep", "grid.cltrace", *options, write_feeds(n))
            for n in (swept // 10, swept)
        ]
        times = bench.alternate(*loops, *sweeps)
        loop, ours = fit(looped, times[:2])[0], fit(swept, times[2:])[0]
        kernels = kernel_microseconds(bench, swept, sweeps)
        executor = json.loads(run(sweeps[1]).output)["executor"]
        if [float(line) for line in run(loops[1]).output.split()] != sums("swept.csv")[:looped]:
            sys.exit("the sweep and the hand-written loop disagree")
        detail = f"{loop:.0f} and {ours:.1f} us, {executor}"
        report(f"time a point, C loop / sweep, side {side}", loop / ours, detail)
        detail = f"{kernels:.1f} us; the device computes {kernels / ours:.0%} of the time"
        report("  the sweep / its kernels", ours / kernels, detail)
        alone = kernel_microseconds(bench, looped, loops)
        report("  the sweep / the loop's kernels", ours / alone, f"{alone:.1f} us")


def against_build(bench: Bench) -> None:
    """The batched chain on this build and on --other, such as a release that has no guards."""
    if not bench.other:
        return
    benches = (bench, Bench(bench.other, bench.rounds))
    is_gpu = is_on_gpu(bench)
    for items, (_, count) in CHAIN_POINTS.items():
        points = count * (GPU_FACTORS[items][1] if is_gpu else 4)
        # The other build records, since it may not read this one's format.
        chain = bench.program("chain", items, 1, "one.csv")
        run(benches[1].clreplay("record", "-o", "chain.cltrace", "--", *chain))
        commands = [
            sweep(one, "chain.cltrace", f"advance.gain=1..{n}", "--executor=batched")
            for one in benches
            for n in (points // 10, points)
        ]
        times = bench.alternate(*commands)
        results = []
        for command in commands[1::2]:
            run(command)
            results.append(sums("swept.csv"))
        if results[0] != results[1]:
            sys.exit("the two builds disagree")
        (ours, start), (theirs, their_start) = fit(points, times[:2]), fit(points, times[2:])
        detail = f"{ours:.2f} and {theirs:.2f} us; start-up {start:.2f} and {their_start:.2f} s"
        report(f"time a point, this / other build, {items} items", ours / theirs, detail)


def large_data(bench: Bench) -> None:
    """On a CPU, the device's two buffers are part of the worker's memory."""
    peaks = []
    for mebibytes in (1, LARGE_MEBIBYTES):
        program = bench.program("large", mebibytes, 3)
        expected = run(bench.clreplay("record", "-o", "large.cltrace", "--", *program)).output
        command = sweep(bench, "large.cltrace", "scale.gain=1..4")
        run(command)
        peaks.append(run(command).peak_kib / 1024)
        if sums("swept.csv")[2] != float(expected):
            sys.exit("the sweep and the program disagree")
    Path("large.cltrace").unlink()
    buffers = 2 * (LARGE_MEBIBYTES - 1)
    detail = f"{peaks[1]:.0f} MiB, and {peaks[0]:.0f} for buffers of 1 MiB"
    report("a sweep's further memory / its buffers", (peaks[1] - peaks[0]) / buffers, detail)


def many_points(bench: Bench) -> None:
    record_chain(bench, 256)
    commands = [sweep(bench, "chain.cltrace", f"advance.gain=1..{n}") for n in (10**5, 10**6)]
    run(commands[0])
    rounds = [[run(command) for command in commands] for _ in range(bench.rounds)]
    few, many = (statistics.median(one[i].seconds for one in rounds) for i in (0, 1))
    report("time, 1,000,000 points / 100,000", many / few, f"{many:.2f} and {few:.2f} s")
    small, large = (max(one[i].peak_kib for one in rounds) / 1024 for i in (0, 1))
    report("peak memory, the same", large / small, f"{large:.1f} and {small:.1f} MiB")
