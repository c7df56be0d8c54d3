#!/usr/bin/env python3
"""Holds `--executor auto` against the better of plain and batched, on any trace.

The options after the trace are those of the sweep, without -o. All rows must agree.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from timing import Bench, Command, report, run

EXECUTORS = ("plain", "batched", "auto")
# It gives the command that follows an empty kernel cache.
COLD = 'cache=$(mktemp -d) && CLREPLAY_SHARED_CACHE=$cache "$@" && rm -r "$cache"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cold", action="store_true", help="build all kernels anew in each run")
    parser.add_argument("build", type=Path)
    parser.add_argument("sweep", nargs=argparse.REMAINDER, metavar="TRACE OPTIONS")
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TMPDIR"] = os.environ["CLREPLAY_SHARED_CACHE"] = folder
        files = [Path(folder, f"{name}.csv") for name in EXECUTORS]
        start: Command = ["sh", "-c", COLD, "sh"] if arguments.cold else []
        commands = [
            [*start, *bench.clreplay("sweep", *arguments.sweep, "--executor", name, "-o", file)]
            for name, file in zip(EXECUTORS, files, strict=True)
        ]
        plain, batched, auto = (statistics.median(times) for times in bench.alternate(*commands))
        chosen = json.loads(run([*commands[-1], "--json"]).output)["executor"]
        if len({file.read_text() for file in files}) > 1:
            sys.exit("the executors disagree")
    report("batched / plain", batched / plain, f"{batched:.2f} and {plain:.2f} s")
    report("auto / the better", auto / min(plain, batched), f"{auto:.2f} s; it chose {chosen}")


if __name__ == "__main__":
    main()
