#!/usr/bin/env python3
"""Times `sweep --rerun` against a shell loop, and a free variable against a varied argument."""

import argparse
import os
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from timing import Bench, Command, report, run

SWEEP_POINTS = 200_000


def compare(figure: str, bench: Bench, base: Command, others: dict[str, Command]) -> None:
    """The commands take turns, after a round that fills the drivers' caches."""
    commands = [base, *others.values()]
    rounds = [[run(command) for command in commands] for _ in range(bench.rounds + 1)][1:]
    seconds = statistics.median(one[0].seconds for one in rounds)
    for index, name in enumerate(others, 1):
        wall = statistics.median(one[index].seconds / one[0].seconds for one in rounds)
        cpu = statistics.median(one[index].cpu_seconds / one[0].cpu_seconds for one in rounds)
        report(
            f"{name} / {figure}", wall, f"{cpu:.2f} by CPU time; the second takes {seconds:.2f} s"
        )


def reruns(bench: Bench, program: list[str], values: list[str]) -> None:
    lines = [shlex.join(word.replace("{x}", value) for word in program) for value in values]
    sweep = bench.clreplay("sweep", "--rerun", "-o", "r.csv", "--vary", "x=" + ",".join(values))
    jobs = len(os.sched_getaffinity(0))
    sweeps: dict[str, Command] = {
        "--rerun": [*sweep, "--", *program],
        f"--rerun --jobs {jobs}": [*sweep, "--jobs", jobs, "--", *program],
        "--rerun --measure time": [*sweep, "--measure", "time", "--", *program],
    }
    compare("a shell loop", bench, ["sh", "-ec", "\n".join(lines)], sweeps)


def variables(bench: Bench) -> None:
    run(bench.clreplay("record", "-o", "t.cltrace", "--", *bench.program("chain", 256, 1, "c.csv")))
    sweep = bench.clreplay("sweep", "t.cltrace", "--measure", "sum(last)")
    argument = [*sweep, "-o", "a.csv", "--vary", f"advance.gain=2..{2 * SWEEP_POINTS}:2"]
    variable = [*sweep, "-o", "v.csv", "--vary", f"x=1..{SWEEP_POINTS}"]
    variable += ["--set", "advance.gain=expr:2*x"]
    compare("a varied argument", bench, argument, {"a free variable": variable})
    sums = [
        [line.split(",")[2] for line in Path(name).read_text().splitlines()]
        for name in ("a.csv", "v.csv")
    ]
    if sums[0] != sums[1]:
        sys.exit("the two sweeps disagree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--values", default="1,2,3,4,5,6,7,8,9,10", help="what {x} becomes")
    parser.add_argument("program", nargs="*", help="a command with {x} and absolute paths")
    given = parser.parse_args()
    bench = Bench(given.build.resolve(), given.rounds)
    own = [str(word) for word in bench.program("loop", 200, "{x}")]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        reruns(bench, given.program or own, given.values.split(","))
        if not given.program:
            variables(bench)


if __name__ == "__main__":
    main()
