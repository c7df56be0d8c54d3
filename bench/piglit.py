#!/usr/bin/env python3
"""Runs Piglit's OpenCL tests (Debian's `piglit`) plain, under `record`, and as replays.

It prints each test whose result changes under `record`, and each that passes and launches a
kernel but does not replay to `match`. The exit status is 1 if there is one of the first kind, or
over 1% of the second.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIMEOUT = 300
PASS = 'PIGLIT: {"result": "pass" }'

Command = list[str | Path]


@dataclass
class Outcome:
    passes: bool
    changed: bool
    replay: str | None = None
    """None if the test launches nothing."""
    message: str = ""


def find_tests(root: Path) -> dict[str, Command]:
    tester = root / "bin/cl-program-tester"
    tests: dict[str, Command] = {
        path.name: [path] for path in sorted(root.glob("bin/cl-*")) if path != tester
    }
    for folder in ("tests/cl/program", "generated_tests/cl"):
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in (".cl", ".program_test"):
                tests[str(path.relative_to(root))] = [tester, path]
    return tests


def execute(command: Command, folder: str) -> subprocess.CompletedProcess[str]:
    words = ["timeout", "--kill-after=5", str(TIMEOUT), *map(str, command)]
    return subprocess.run(words, cwd=folder, capture_output=True, errors="replace", check=False)


def results(done: subprocess.CompletedProcess[str]) -> list[str]:
    """Those of the subtests, the overall one, and the exit status as a shell gives it."""
    lines = [line for line in done.stdout.splitlines() if line.startswith("PIGLIT:")]
    return [*lines, str(done.returncode if done.returncode >= 0 else 128 - done.returncode)]


def try_test(clreplay: Path, command: Command) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        plain = results(execute(command, folder))
        done = execute([clreplay, "record", "-o", "t.cltrace", "--", *command], folder)
        recorded = results(done)
        if "nothing was recorded" in done.stderr:
            recorded[-1] = plain[-1]
        outcome = Outcome(PASS in plain, plain != recorded)
        if outcome.changed:
            outcome.message = f"{plain[-2:]} became {recorded[-2:]}"
        elif outcome.passes and Path(folder, "t.cltrace").exists():
            info = json.loads(execute([clreplay, "info", "--json", "t.cltrace"], folder).stdout)
            if info["launches"]:
                done = execute([clreplay, "run", "--json", "t.cltrace"], folder)
                report = json.loads(done.stdout or '{"status": "timeout"}')
                outcome.replay = "unrecorded" if info["unrecorded"] else report["status"]
                outcome.message = done.stderr.strip().rpartition("\n")[2]
        return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", default="", help="part of a test's name")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    root = next(Path("/usr/lib").glob("*/piglit"), None)
    if root is None:
        sys.exit("Piglit is not installed: apt-get install piglit")
    clreplay = arguments.build.resolve() / "bin/clreplay"
    tests = {name: test for name, test in find_tests(root).items() if arguments.only in name}
    counts: collections.Counter[str] = collections.Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(lambda command: try_test(clreplay, command), tests.values())
        for name, outcome in zip(tests, outcomes, strict=True):
            counts["tests"] += 1
            counts["changed under record"] += outcome.changed
            counts["pass"] += outcome.passes
            counts["pass and launch"] += outcome.replay is not None
            counts["match"] += outcome.replay == "match"
            if outcome.changed or outcome.replay not in (None, "match"):
                print(f"{name}: {outcome.replay or 'changed'}: {outcome.message}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    sys.exit(
        counts["changed under record"] > 0 or counts["match"] < 0.99 * counts["pass and launch"]
    )


if __name__ == "__main__":
    main()
