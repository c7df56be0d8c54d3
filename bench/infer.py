#!/usr/bin/env python3
"""Times `sweep --infer` against a shell loop over the program, and checks its rows.

The loop runs the program at some of the points, and its time is scaled to all of them. Those
points' rows are held against `sweep --rerun`, bit for bit. Without a program, it takes the example
`pond`. For another, give its command with {NAME} for each variable:

    bench/infer.py build --vary D=lin:0.5:2:1000 -- python3 heat.py --D {D}
"""

import argparse
import csv
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from timing import Bench, report, run

POND = ["D=lin:0.5:2:40", "fading=lin:0:10:25"]


def read_rows(path: str) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def filled_in(program: list[str], row: dict[str, str], names: list[str]) -> list[str]:
    for name in names:
        program = [word.replace(f"{{{name}}}", row[name]) for word in program]
    return program


def check(bench: Bench, program: list[str], rows: list[dict[str, str]], names: list[str]) -> None:
    with open("points.csv", "w", newline="") as file:
        csv.writer(file).writerows([names, *([row[name] for name in names] for row in rows)])
    run(bench.clreplay("sweep", "--rerun", "--points=points.csv", "-o", "own.csv", "--", *program))
    for row, own in zip(rows, read_rows("own.csv"), strict=True):
        if row["hash(last)"] != own["hash(last)"]:
            sys.exit(f"point {row['point']} is not the program's own result")


def measure(bench: Bench, program: list[str], axes: list[str], samples: int) -> None:
    names = [axis.split("=")[0] for axis in axes]
    options = [f"--vary={axis}" for axis in axes]
    sweep = bench.clreplay("sweep", "--infer", "--json", *options, "-o", "r.csv", "--", *program)
    run(sweep)
    rows = read_rows("r.csv")
    chosen = random.Random(1).sample(rows, min(samples, len(rows)))
    loop = [run(filled_in(program, row, names)) for row in chosen]
    seconds = statistics.median(one.seconds for one in loop) * len(rows)
    cpu_seconds = statistics.median(one.cpu_seconds for one in loop) * len(rows)
    print(f"a shell loop over {len(rows)} points takes {seconds:.1f} s")
    for cache in ("warm", "empty"):
        times = []
        for _ in range(bench.rounds):
            setting = [f"CLREPLAY_SHARED_CACHE={tempfile.mkdtemp(dir='.')}"] * (cache == "empty")
            times.append(run(["env", *setting, *sweep]))
        own = statistics.median(one.seconds for one in times)
        cpu = statistics.median(one.cpu_seconds for one in times)
        detail = f"{own:.2f} s; by CPU time {cpu_seconds / cpu:.0f}"
        report(f"loop / --infer, {cache} kernel cache", seconds / own, detail)
    totals = json.loads(times[-1].output)
    print(*(f"{key}: {totals[key]}" for key in ("checked", "reruns", "inferred")), sep="\n")
    check(bench, program, chosen, names)
    print(f"{len(chosen)} of {len(chosen)} sampled rows are the program's own")


def main() -> None:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("--vary", action="append", metavar="NAME=VALUES")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--samples", type=int, default=30, help="points of the loop")
    arguments = parser.parse_args(words[:end])
    bench = Bench(arguments.build.resolve(), max(arguments.rounds, 1))
    program = [os.path.abspath(word) if os.path.exists(word) else word for word in words[end + 1 :]]
    if program and not arguments.vary:
        parser.error("a program needs --vary")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        pond = [str(bench.build / "examples/pond"), "{D}", "{fading}"]
        measure(bench, program or pond, arguments.vary or POND, arguments.samples)


if __name__ == "__main__":
    main()
