#!/usr/bin/env python3
"""Sends SIGKILL at seeded moments of a recording: by turns to the program, and to it and `record`.

The program makes small or large uploads, or streams frames of several MiB in both directions.

Each trace, after `clreplay recover` in the second case, must open, say that it is incomplete, and
replay to `match` at least the reads that the program had reported.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Bench, Command, run

LONGEST_DELAY = 0.4


def choose_program(bench: Bench, moment: random.Random) -> Command:
    if moment.random() < 1 / 2:
        return bench.program("uploads", 10**9, moment.choice([0, 0, 1, 5]), 1, "report")
    # A frame of 72 MiB is larger than the spool's ring.
    kind = moment.choice(["noise", "smooth", "still", "mapped"])
    return bench.program("frames", moment.choice([1, 8, 8, 72]), 10**9, kind, "report")


def kill_once(bench: Bench, moment: random.Random, with_recorder: bool) -> int:
    """Returns the launches that the trace holds."""
    program = choose_program(bench, moment)
    command = [str(word) for word in bench.clreplay("record", "-o", "t", "--", *program)]
    Path("t").unlink(missing_ok=True)
    with Path("turns").open("w+") as turns:
        recorder = subprocess.Popen(
            command, stdout=turns, stderr=subprocess.DEVNULL, start_new_session=True
        )
        while "\n" not in (first := Path("turns").read_text()):
            time.sleep(0.001)
        time.sleep(LONGEST_DELAY * moment.random() ** 2)
        os.kill(-recorder.pid if with_recorder else int(first.split()[0]), signal.SIGKILL)
        recorder.wait()
    if with_recorder:
        run(bench.clreplay("recover"))
    reads = Path("turns").read_text().count("\n") - 1
    info = json.loads(run(bench.clreplay("info", "--json", "t")).output)
    report = json.loads(run(bench.clreplay("run", "--json", "t"), codes=(0, 125)).output)
    # Before the first read, there is nothing to match.
    verdicts = ["match"] if reads else ["match", "inconclusive"]
    if info["complete"] or report["complete"] or report["status"] not in verdicts:
        sys.exit(f"a trace is not an incomplete match: {report}")
    if report["outputs_checked"] < reads:
        sys.exit(f"the program reported {reads} reads, and the trace has fewer: {report}")
    return int(report["launches"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument("--moments", type=int, default=60)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), 1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TMPDIR"] = folder
        launches = [
            kill_once(bench, random.Random(seed), seed % 2 == 1)
            for seed in range(arguments.moments)
        ]
    print(f"{len(launches)} traces, of {min(launches)} to {max(launches)} launches, are good")


if __name__ == "__main__":
    main()
