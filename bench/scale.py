#!/usr/bin/env python3
"""Runs each command on a job of a usual size and of ten times it, along each axis of growing.c.

It prints the CPU time of all of a command's processes, and the peak memory of the largest. The
time's ratio leaves out the start-up, which is what the command takes for a single launch. A ratio
over 12 is marked, and so is memory that grows where the command should stream. The axis `size`
multiplies both the launches and the bytes of their buffer.
"""

import argparse
import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from timing import Bench, Command, Run, run

USUAL_SIZES = {
    "launches": 10_000,
    "buffers": 1000,
    "events": 800,
    "coarse": 1000,
    "fine": 1000,
    "programs": 3,
    "threads": 40,
    "bytes": 40,
    "size": 100,
}

SIDES = "--baseline=0:0 --candidate=0:0"
COMMANDS = {
    "plain": "{program}",
    "record": "record -o {trace} -- {program}",
    "run": "run {trace}",
    "portable": "run --portable {trace}",
    "info": "info {trace}",
    "dump": "dump {trace}",
    "compare": f"compare {SIDES} {{trace}}",
    "every-launch": f"compare {SIDES} --every-launch {{trace}}",
    "blame": "compare --baseline=0:0 --candidate={other} {trace}",
    "sweep": "sweep --vary=blend.turn=1,2 --open-loop -o made.csv {trace}",
    "trim": "trim --launches={middle}- -o made.cltrace {trace}",
    "edit": "edit --set=blend.turn=1 --open-loop -o made.cltrace {trace}",
    "pack": "pack -o made.cltrace {trace}",
    "export": "export -o made {trace}",
    "check": "check {trace}",
    "reduce": "reduce --baseline=0:0 --candidate={other} -o made.cltrace {trace}",
}
DRIVERLESS = {"record", "info"}
# These wait after each command, or run a compiler, so smaller jobs keep them as busy as the others.
DIVISORS = {"every-launch": 4, "blame": 8, "pack": 2, "export": 20, "reduce": 20}
UNDIVIDED_AXES = {"programs", "size"}
REDUCED_AXES = {"launches", "buffers", "bytes"}  # It takes seconds at any size.
EXIT_CODES = {"blame": (1,), "check": (0, 1, 125)}

# Along these axes the program's own memory is flat, and these commands keep nothing for long.
STREAMED_AXES = {"launches", "bytes"}
STREAMING_COMMANDS = set(COMMANDS) - {"sweep", "export", "reduce"}

# Any launch may change any allocation, or any byte of its buffer, and these must miss no change.
QUADRATIC_BY_NATURE = {
    ("fine", "record"),
    ("fine", "every-launch"),
    ("coarse", "record"),
    ("coarse", "every-launch"),
    ("size", "every-launch"),
}

MOST_GROWTH = 12
MOST_FLAT_GROWTH = 2  # A worker's caches fill up to their bounds.
LEAST_SECONDS = 0.1  # A smaller difference from the start-up is noise.


@dataclass
class Job:
    bench: Bench
    axis: str
    count: int
    other: str | None

    def command(self, name: str) -> Command:
        words: list[str | int | Path] = []
        for word in COMMANDS[name].split():
            if word == "{program}":
                words += self.bench.program("growing", self.axis, self.count)
            else:
                words.append(
                    word.format(trace=self.trace, middle=self.count // 2, other=self.other)
                )
        if name == "plain":
            return words
        # A child's peak memory starts at this script's, which so must not read a long output.
        if name == "dump":
            return ["sh", "-c", 'exec "$@" > /dev/null', "sh", *self.bench.clreplay(*words)]
        # A confined driver has a cache for each trace, and its builds would drown the figures.
        return self.bench.clreplay(*words, *([] if name in DRIVERLESS else ["--no-sandbox"]))

    @property
    def trace(self) -> Path:
        return Path(f"{self.axis}-{self.count}.cltrace")

    def measure(self, name: str) -> Run:
        if name not in ("plain", "record") and not self.trace.exists():
            run(self.command("record"))
        shutil.rmtree("made", ignore_errors=True)
        for made in Path().glob("made.*"):
            made.unlink()
        return run(self.command(name), EXIT_CODES.get(name, (0,)))


def cheapest(*runs: Run) -> Run:
    return min(runs, key=lambda one: one.cpu_seconds)


def growth(start: Run, usual: Run, large: Run) -> float:
    work = max(usual.cpu_seconds - start.cpu_seconds, LEAST_SECONDS)
    return max(large.cpu_seconds - start.cpu_seconds, LEAST_SECONDS) / work


def print_row(name: str, start: Run, job: Job) -> bool:
    """Returns whether the row is marked."""
    divisor = 1 if job.axis in UNDIVIDED_AXES else DIVISORS.get(name, 1)
    small = replace(job, count=max(job.count // divisor, 2))
    big = replace(job, count=10 * small.count)
    is_quadratic = (job.axis, name) in QUADRATIC_BY_NATURE
    usual, large = small.measure(name), big.measure(name)
    for _ in range(job.bench.rounds - 1):
        if not is_quadratic and growth(start, usual, large) > MOST_GROWTH:
            large = cheapest(large, big.measure(name))
    time = growth(start, usual, large)
    memory = large.peak_kib / usual.peak_kib
    streams = small.axis in STREAMED_AXES and name in STREAMING_COMMANDS
    marks = ["TIME"] if time > MOST_GROWTH else []
    if marks and is_quadratic:
        marks.append("(by nature)")
    if memory > (MOST_FLAT_GROWTH if streams else MOST_GROWTH):
        marks.append("MEMORY")
    print(
        f"  {name:<14}{small.count:6}{start.cpu_seconds:9.2f}"
        f"{usual.cpu_seconds:8.2f}{large.cpu_seconds:8.2f}{time:7.1f}"
        f"{usual.peak_kib >> 10:11}{large.peak_kib >> 10:8}{memory:7.1f}",
        *marks,
        flush=True,
    )
    return bool(marks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "--only", nargs="+", default=[], choices=[*USUAL_SIZES, *COMMANDS], help="axes and commands"
    )
    parser.add_argument("--times", type=float, default=1, help="multiplies the usual sizes")
    parser.add_argument("--rounds", type=int, default=2, help="the most runs of a marked row")
    parser.add_argument("--other", help="a driver with another compiler, for blame and reduce")
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    axes = [axis for axis in USUAL_SIZES if axis in arguments.only] or list(USUAL_SIZES)
    names = [name for name in COMMANDS if name in arguments.only] or list(COMMANDS)
    names = [name for name in names if arguments.other or "{other}" not in COMMANDS[name]]
    marked = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        least = Job(bench, "launches", 1, arguments.other)
        starts = {name: cheapest(least.measure(name), least.measure(name)) for name in names}
        print(f"{'':22}{'CPU seconds':^25}{'':7}{'peak MiB':^19}")
        print(f"{'':16} count start-up   usual     x10  ratio      usual     x10  ratio")
        for axis in axes:
            job = Job(bench, axis, round(USUAL_SIZES[axis] * arguments.times), arguments.other)
            print(axis)
            for name in names:
                is_left_out = name == "reduce" and axis not in {*REDUCED_AXES, *arguments.only}
                if not is_left_out and print_row(name, starts[name], job):
                    marked.append(f"{axis} {name}")
            for trace in Path().glob("*.cltrace"):
                trace.unlink()
    print("marked:", ", ".join(marked) or "none")


if __name__ == "__main__":
    main()
