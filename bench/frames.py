#!/usr/bin/env python3
"""Measures recording and replay of a stream of large frames, on the first OpenCL device.

The program uploads each frame, runs a kernel on it and reads the result back. No recorder that
keeps those bytes can beat writing them to a file, so that is timed in the same rounds.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from timing import Bench, Command, report, report_ratio, run

MEBIBYTE = 1 << 20
FILE_ALLOWANCE = 1.25
TRACE = Path("frames.cltrace")


@dataclass
class Seconds:
    """By round."""

    plain: list[float] = field(default_factory=list)
    written: list[float] = field(default_factory=list)
    recorded: list[float] = field(default_factory=list)
    replayed: list[float] = field(default_factory=list)


def write_file(mebibytes: int) -> float:
    """Returns the seconds that it takes to hand as many bytes to the system, as a trace is."""
    block = random.Random(1).randbytes(MEBIBYTE)
    start = time.perf_counter()
    with Path("bytes").open("wb", buffering=0) as file:
        for _ in range(mebibytes):
            file.write(block)
    seconds = time.perf_counter() - start
    Path("bytes").unlink()
    return seconds


def time_round(bench: Bench, program: Command, mebibytes: int, seconds: Seconds) -> None:
    plain = run(program)
    # Memory that was just freed is the cheapest to fill, so the file and the trace both get that.
    TRACE.unlink(missing_ok=True)
    written = write_file(mebibytes)
    recorded = run(bench.clreplay("record", "-o", TRACE, "--", *program))
    replayed = run(bench.clreplay("run", "--json", TRACE))
    if recorded.output != plain.output or json.loads(replayed.output)["status"] != "match":
        sys.exit(f"a recorded run or a replay is wrong: {recorded.output} {replayed.output}")
    seconds.plain.append(plain.seconds)
    seconds.written.append(written)
    seconds.recorded.append(recorded.seconds)
    seconds.replayed.append(replayed.seconds)


def report_times(kind: str, seconds: Seconds, mebibytes: int) -> None:
    bounds = [
        plain + FILE_ALLOWANCE * written
        for plain, written in zip(seconds.plain, seconds.written, strict=True)
    ]
    report_ratio(f"{kind}: record / plain", seconds.recorded, seconds.plain)
    report(
        f"{kind}: seconds to write a file", statistics.median(seconds.written), f"{mebibytes} MiB"
    )
    report_ratio(f"{kind}: record / (plain + {FILE_ALLOWANCE} x file)", seconds.recorded, bounds)
    report_ratio(f"{kind}: replay / plain", seconds.replayed, seconds.plain)


def report_packing(bench: Bench, kind: str, program: Command, mebibytes: int) -> None:
    run(bench.clreplay("record", "-o", TRACE, "--", *program))
    packing = run(bench.clreplay("pack", TRACE, "-o", "packed.cltrace"))
    before, after = (path.stat().st_size / MEBIBYTE for path in (TRACE, Path("packed.cltrace")))
    report(f"{kind}: MiB of a short trace", before, f"of {mebibytes} MiB")
    report(f"{kind}: MiB of that after pack", after, f"in {packing.seconds:.1f} s")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument(
        "--program", type=Path, help="another program that takes MEBIBYTES COUNT KIND"
    )
    parser.add_argument("--mebibytes", type=int, default=8, help="of one frame")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--kind", action="append", help="see frames.c; default: noise and smooth")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--packed", type=int, default=2, help="frames for `pack`, which is slow")
    arguments = parser.parse_args()
    if arguments.rounds < 2:
        parser.error("--rounds must be 2 or more")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    path = (arguments.program or bench.build / "bench/frames").resolve()
    mebibytes = 2 * arguments.mebibytes * arguments.frames
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # Each new trace would otherwise get a kernel cache of its own, and so compile.
        os.environ["CLREPLAY_SHARED_CACHE"] = str(Path("kernels").resolve())
        for kind in arguments.kind or ["noise", "smooth"]:
            seconds = Seconds()
            # A round of one frame warms the kernel caches.
            time_round(bench, [path, arguments.mebibytes, 1, kind], 1, Seconds())
            for _ in range(bench.rounds):
                program = [path, arguments.mebibytes, arguments.frames, kind]
                time_round(bench, program, mebibytes, seconds)
            report_times(kind, seconds, mebibytes)
            report(f"{kind}: MiB of trace", TRACE.stat().st_size / MEBIBYTE, "")
            if arguments.packed:
                short = [path, arguments.mebibytes, arguments.packed, kind]
                report_packing(bench, kind, short, 2 * arguments.mebibytes * arguments.packed)


if __name__ == "__main__":
    main()
