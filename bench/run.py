#!/usr/bin/env python3
"""Measures the figures of docs/performance.md on the first OpenCL device.

Each figure is a ratio of whole processes that alternate within one run. Every result that is
timed is also checked against the plain program's.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from sweeps import (
    against_build,
    against_kernels,
    against_loop,
    against_reruns,
    build_ahead,
    large_data,
    many_points,
    sweep,
)
from timing import LAUNCHES, Bench, Command, record_loop, report, report_ratio, run

UPLOADS, UPLOAD_MEBIBYTES = 64, 64


def overhead(bench: Bench) -> None:
    # Each trace has its own kernel cache, so the replays need one that is not recorded anew.
    run(record_loop(bench, LAUNCHES))
    trace = Path(f"{LAUNCHES}.cltrace").rename("replayed.cltrace")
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


def loop_against_build(bench: Bench) -> None:
    """The loop, and a sweep of it without batching, on this build and on --other."""
    if not bench.other:
        return
    other = Bench(bench.other, bench.rounds)
    run(record_loop(other, LAUNCHES))
    trace = str(Path(f"{LAUNCHES}.cltrace").rename("replayed.cltrace"))
    commands: dict[str, Callable[[Bench], Command]] = {
        "record": lambda one: record_loop(one, LAUNCHES),
        "replay": lambda one: one.clreplay("run", trace),
        "plain sweep": lambda one: sweep(one, trace, "stir.gain=1,2", "--executor=plain"),
    }
    for name, command in commands.items():
        ours, theirs = bench.alternate(command(bench), command(other), factor=2)
        report_ratio(f"{name}, this / other build", ours, theirs)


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


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        overhead,
        memory,
        uploads,
        against_reruns,
        against_loop,
        against_kernels,
        against_build,
        loop_against_build,
        build_ahead,
        large_data,
        many_points,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--other", type=Path, help="a second build to measure against")
    parser.add_argument(
        "--reaction", type=Path, help="a program with the arguments and output of reaction.c"
    )
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    if arguments.rounds < 2:
        parser.error("--rounds must be 2 or more")
    bench = Bench(
        arguments.build.resolve(),
        arguments.rounds,
        arguments.other and arguments.other.resolve(),
        arguments.reaction and arguments.reaction.resolve(),
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run(record_loop(bench, 1))
        print(run(bench.clreplay("info", "1.cltrace")).output.splitlines()[1], flush=True)
        for name in arguments.only or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
