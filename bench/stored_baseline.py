#!/usr/bin/env python3
"""Stores baselines on the first OpenCL device: their size, and their time against a live baseline.

The programs are loop.c, whose launches write 256 bytes each, and any traces that are given. In the
loop one launch is patched, and both kinds of baseline must name it.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from timing import Bench, record_loop, report, run

LAUNCHES = 5000


def measure(bench: Bench, name: str, trace: Path, guilty: int | None) -> None:
    options = ["--every-launch" if guilty is None else f"--candidate-set=stir@{guilty}.bias=8"]
    run(bench.clreplay("run", trace, "--device=0:0"), codes=(0, 1))
    making = run(bench.clreplay("baseline", trace, "--device=0:0", "-o", "b.clbase", "--json"))
    [made] = json.loads(making.output)["baselines"]
    stored, live = (
        run(
            bench.clreplay("compare", trace, "--json", "--candidate=0:0", baseline, *options),
            codes=(0, 1, 125),
        )
        for baseline in ("--baseline=b.clbase", "--baseline=0:0")
    )
    verdicts = [json.loads(one.output)["traces"][0] for one in (stored, live)]
    if guilty is not None and any(one["first"]["launch"] != guilty for one in verdicts):
        sys.exit(f"launch {guilty} is not named: {verdicts}")
    report(
        f"{name}: file / bytes changed",
        made["bytes"] / max(made["bytes_changed"], 1),
        f"{made['bytes']} bytes; values of {made['launches_kept']} of {made['launches']} launches",
    )
    report(
        f"{name}: storing / live compare",
        making.seconds / live.seconds,
        f"{making.seconds:.2f} s and {making.peak_kib >> 10} MiB",
    )
    report(
        f"{name}: stored / live compare",
        stored.seconds / live.seconds,
        f"{stored.seconds:.2f} s, {verdicts[0]['status']}; live {verdicts[1]['status']}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("traces", type=Path, nargs="*")
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), 1)
    traces = [trace.resolve() for trace in arguments.traces]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for trace in traces:
            measure(bench, trace.stem, trace, None)
        for launches in () if traces else (LAUNCHES, 10 * LAUNCHES):
            run(record_loop(bench, launches))
            measure(bench, f"{launches} launches", Path(f"{launches}.cltrace"), launches * 2 // 3)


if __name__ == "__main__":
    main()
