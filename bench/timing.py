"""Runs whole processes in turn, and reports ratios of their times."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LAUNCHES = 100_000

Command = Sequence[str | int | Path]


@dataclass
class Run:
    seconds: float
    peak_kib: int
    """Of the largest process in the tree."""
    output: str
    cpu_seconds: float
    """Of all processes in the tree."""


@dataclass
class Bench:
    build: Path
    rounds: int
    other: Path | None = None
    """A second build, to compare with."""
    reaction: Path | None = None
    """A program to take the place of reaction.c."""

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


def record_loop(bench: Bench, launches: int) -> Command:
    loop = bench.program("loop", launches, 1)
    return bench.clreplay("record", "-o", f"{launches}.cltrace", "--", *loop)


def run(command: Command, codes: Sequence[int] = (0,)) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode not in codes:
            sys.exit(f"{command} exited with {process.returncode}:\n{messages.read()}")
        return Run(seconds, usage.ru_maxrss, output.read(), usage.ru_utime + usage.ru_stime)


def report(figure: str, value: float, detail: str) -> None:
    digits = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{figure:<48}{digits:>8}   {detail}", flush=True)


def report_ratio(figure: str, ours: list[float], plain: list[float]) -> None:
    ratios = [one / other for one, other in zip(ours, plain, strict=True)]
    low, _, high = statistics.quantiles(ratios, n=4)
    detail = f"quartiles {low:.2f} to {high:.2f}; the second takes {statistics.median(plain):.2f} s"
    report(figure, statistics.median(ratios), detail)
