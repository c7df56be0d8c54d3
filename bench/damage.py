#!/usr/bin/env python3
"""Gives info, dump and run each truncation of a trace, seeded byte changes, and files past a limit.

It exits with 1 on a crash, a hang, or a complete match of content that has changed.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from timing import report

ROOT = Path(__file__).resolve().parents[1]
MEMORY_CAP = 10**9


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


class Trial:
    def __init__(self, program: Path, capped: bool) -> None:
        self.program = program
        self.cap = cap_memory if capped else None
        self.slowest = 0.0

    def call(self, command: str, path: Path) -> tuple[int, bytes]:
        """A driver needs more address space than the cap, so `run` has none."""
        start, reads = time.perf_counter(), command != "run"
        done = subprocess.run(
            [self.program, command, path, "--json"],
            capture_output=True,
            timeout=60,
            preexec_fn=self.cap if reads else None,
        )
        if done.returncode not in (0, 2):
            sys.exit(f"{command} exited with {done.returncode}: {done.stderr!r}")
        self.slowest = max(self.slowest, (time.perf_counter() - start) * reads)
        return done.returncode, done.stdout

    def read(self, data: bytes) -> list[tuple[int, bytes]]:
        Path("t.cltrace").write_bytes(data)
        return [self.call(command, Path("t.cltrace")) for command in ("info", "dump")]

    def judge(self, name: str, good: bytes, damaged: Iterator[bytes]) -> None:
        expected = self.read(good)
        outcomes: Counter[str] = Counter()
        for data in damaged:
            unchanged = self.read(data) == expected
            code, printed = self.call("run", Path("t.cltrace"))
            if not unchanged and (code == 0 or b'"complete": true' in printed):
                sys.exit(f"{name}: run accepts {data.hex()}")
            outcomes["the same content" if unchanged else "refused"] += 1
        report(name, outcomes.total(), str(dict(outcomes)))


def changes(good: bytes, count: int) -> Iterator[bytes]:
    rng = random.Random(1)
    for _ in range(count):
        data = bytearray(good)
        data[rng.randrange(len(data))] ^= rng.randrange(1, 256)
        yield bytes(data)


def time_limits(trial: Trial) -> None:
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    subprocess.run([sys.executable, "-B", "-m", "support.bombs"], env=env, check=True)
    for path in sorted(Path().glob("*.bomb")):
        trial.slowest = 0
        code, _ = trial.call("info", path)
        report(f"past the limit on {path.stem}: seconds", trial.slowest, f"exit {code}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--changes", type=int, default=10_000)
    parser.add_argument("--stride", type=int, default=1, help="between truncations")
    parser.add_argument("--no-limits", action="store_true", help="and no memory cap")
    options = parser.parse_args()
    trial = Trial(options.build.resolve() / "bin/clreplay", not options.no_limits)
    good = (ROOT / "traces/heat.cltrace").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        cuts = (good[:size] for size in range(0, len(good), options.stride))
        trial.judge("truncations", good, cuts)
        trial.judge("byte changes", good, changes(good, options.changes))
        report("the slowest info or dump: seconds", trial.slowest, "")
        if not options.no_limits:
            time_limits(trial)


if __name__ == "__main__":
    main()
