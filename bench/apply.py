#!/usr/bin/env python3
"""What the layer costs while it records nothing: under `clreplay apply`, and outside a block.

The winners change nothing about the work, so each ratio to the plain run is the cost alone. They
are of whole processes, with their start and their builds.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from timing import Bench, Command, report, report_ratio, run

WINNERS = {
    "a range": "local-size:stir=64",
    "an argument": "stir.bias=7",
    "the program": "options+=-DTUNED",
}


def tune(bench: Bench) -> dict[str, Path]:
    run(bench.clreplay("record", "-o", "t.cltrace", "--", *bench.program("loop", 20, 1)))
    files = {}
    for number, (name, patch) in enumerate(WINNERS.items()):
        path = files[f"apply, a winner for {name}"] = Path(f"{number}.json")
        goal = ["--minimize=time", "--repeats=1", f"--best={path}", "-o", "r.csv"]
        run(bench.clreplay("sweep", "t.cltrace", f"--vary={patch}", *goal))
    other = json.loads(Path("2.json").read_text())
    other["winners"][0]["launches"][0]["arguments"]["n"] += 1
    files["apply, a size that was not tuned"] = Path("other.json")
    Path("other.json").write_text(json.dumps(other))
    return files


def measure(bench: Bench, launches: int) -> None:
    files = tune(bench)
    short = bench.program("loop", 20, 1)
    for name, path in files.items():
        said = run(bench.clreplay("apply", "--json", path, "--", *short)).output
        if bool(json.loads(said)["tuned"]) == ("not tuned" in name):
            sys.exit(f"{name} gives {said}")
    loop = bench.program("loop", launches, 1)
    commands: dict[str, Command] = {
        name: bench.clreplay("apply", path, "--", *loop) for name, path in files.items()
    }
    commands["prepared, outside a block"] = bench.program("prepared_loop", launches, 1)
    plain, *others = bench.alternate(loop, *commands.values())
    for name, times in zip(commands, others, strict=True):
        report_ratio(f"{name} / plain", times, plain)
    starts = [bench.clreplay("apply", path, "--", *short) for path in ("0.json", "2.json")]
    plain, *others = bench.alternate(short, *starts)
    for name, times in zip(("", " and a second build"), others, strict=True):
        report(f"ms for the start of apply{name}", 1000 * (min(times) - min(plain)), "at best")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument("--launches", type=int, default=150_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), options.rounds)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(bench, options.launches)


if __name__ == "__main__":
    main()
