#!/usr/bin/env python3
"""Shows where the device's time goes in a command, such as a sweep or a hand-written loop.

The command runs twice: under timing_layer.c for the device's times, and without for the wall time.
"""

import argparse
import os
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from timing import Command, report, run

OWN_KERNELS = ("clr_check", "clr_measure")


@dataclass
class Profile:
    """By the name of a kernel, or by a kind of transfer in brackets."""

    nanoseconds: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)

    def kernel_seconds(self) -> float:
        """Of the program's kernels, batched or not, without those that clreplay adds."""
        times = self.nanoseconds.items()
        return sum(time for name, time in times if not name.startswith(("(", *OWN_KERNELS))) / 1e9


def profile(build: Path, command: Command) -> Profile:
    found = Profile()
    with tempfile.NamedTemporaryFile("r") as log:
        allowed = ":".join(filter(None, [log.name, os.environ.get("CLREPLAY_ALLOW")]))
        layer = f"OPENCL_LAYERS={build / 'bench/libtiming_layer.so'}"
        run(["env", layer, f"TIMING_LOG={log.name}", f"CLREPLAY_ALLOW={allowed}", *command])
        for line in log:
            name, start, end = line.split()
            found.nanoseconds[name] += int(end) - int(start)
            found.counts[name] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DCLREPLAY_TESTS=ON")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    if not arguments.command:
        parser.error("give a command")
    found = profile(arguments.build.resolve(), arguments.command)
    seconds = run(arguments.command).seconds
    for name, time in found.nanoseconds.most_common():
        count = found.counts[name]
        report(f"seconds in {name}", time / 1e9, f"{count} commands of {time / count / 1e3:.1f} us")
    report(
        "the program's kernels / wall time", found.kernel_seconds() / seconds, f"{seconds:.2f} s"
    )


if __name__ == "__main__":
    main()
