#!/usr/bin/python3
"""Times a grid over convolution.cl with empty kernel caches, beside Kernel Tuner's brute force.

Both verify each point. Kernel Tuner runs if Python can import it, and needs PyOpenCL.
"""

import argparse
import importlib
import importlib.util
import json
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from timing import Command, Run, report, run

SOURCE = Path(__file__).resolve().with_name("convolution.cl")
SIDE, TAPS = 512, 9
GRIDS = {
    "small": [[8, 32], [2, 8], [1, 4], [2], [0, 1]],
    "medium": [[8, 16, 32], [2, 8], [1, 2, 4], [1, 2], [0, 1]],
    "large": [[4, 8, 16, 32, 64], [1, 2, 4, 8, 16], [1, 2, 4, 8], [1, 2, 4, 8], [0, 1]],
}
NAMES = ["block_size_x", "block_size_y", "tile_x", "tile_y", "staged"]


def tune_with_kernel_tuner(grid: str) -> None:
    numpy = importlib.import_module("numpy")
    pitch = SIDE + TAPS - 1
    image = (numpy.arange(pitch * pitch) % 251).astype("float32").reshape(pitch, pitch)
    taps = (numpy.arange(TAPS * TAPS) % 7).astype("float32").reshape(TAPS, TAPS)
    answer = sum(
        taps[i, j] * image[i : i + SIDE, j : j + SIDE] for i in range(TAPS) for j in range(TAPS)
    )
    results, _ = importlib.import_module("kernel_tuner").tune_kernel(
        "convolve",
        SOURCE.read_text(),
        (SIDE, SIDE),
        [numpy.zeros_like(answer), image, taps],
        dict(zip(NAMES, GRIDS[grid], strict=True)),
        grid_div_x=["block_size_x", "tile_x"],
        grid_div_y=["block_size_y", "tile_y"],
        answer=[answer, None, None],
        lang="OpenCL",
        quiet=True,
    )
    print(json.dumps({"points": len(results)}))


def sweep(clreplay: Path, trace: Path, grid: str, results: Path) -> Command:
    options = [
        f"--vary=define:{name}={','.join(map(str, values))}"
        for name, values in zip(NAMES, GRIDS[grid], strict=True)
    ]
    for axis in "xy":
        options.append(f"--set=local-size:convolve.{axis}=expr:define:block_size_{axis}")
        options.append(f"--set=global-size:convolve.{axis}=expr:recorded//define:tile_{axis}")
    return [clreplay, "sweep", trace, *options, "--minimize=time", "--json", "-o", results]


def run_cold(command: Command, grid: str) -> Run:
    with tempfile.TemporaryDirectory() as caches:
        os.environ.update(XDG_CACHE_HOME=caches, CUDA_CACHE_PATH=caches, PYOPENCL_NO_CACHE="1")
        done = run(command)
    if json.loads(done.output)["points"] != math.prod(map(len, GRIDS[grid])):
        sys.exit(f"{command} has left out points")
    return done


def compare(options: argparse.Namespace, folder: Path) -> None:
    trace = folder / "t.cltrace"
    clreplay = options.build / "bin/clreplay"
    run([clreplay, "record", "-o", trace, "--", options.build / "bench/convolution", SOURCE])
    commands = {"clreplay": sweep(clreplay, trace, options.grid, options.keep or folder / "r.csv")}
    if options.other:
        other = options.other / "bin/clreplay"
        commands["other build"] = sweep(other, trace, options.grid, folder / "other.csv")
    if importlib.util.find_spec("kernel_tuner"):
        commands["Kernel Tuner"] = [sys.executable, __file__, "--theirs", "--grid", options.grid]
    else:
        print("Kernel Tuner is not installed")
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(options.rounds):
        for name, command in commands.items():
            runs[name].append(run_cold(command, options.grid))
    seconds = {name: statistics.median(one.seconds for one in runs[name]) for name in runs}
    for name, done in runs.items():
        cpu = statistics.median(one.cpu_seconds for one in done)
        report(f"seconds for the {options.grid} grid, {name}", seconds[name], f"{cpu:.1f} s of CPU")
    for name in list(runs)[1:]:
        report(f"cold grid, clreplay / {name}", seconds["clreplay"] / seconds[name], "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--other", type=Path, help="a second build, to compare with")
    parser.add_argument("--grid", choices=GRIDS, default="small", help="16, 72 or 800 points")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="for the result file, a table for searches.py")
    parser.add_argument("--theirs", action="store_true", help="run only Kernel Tuner, once")
    options = parser.parse_args()
    for name in ("CLREPLAY_SHARED_CACHE", "POCL_CACHE_DIR"):
        os.environ.pop(name, None)
    if options.theirs:
        tune_with_kernel_tuner(options.grid)
        return
    with tempfile.TemporaryDirectory() as folder:
        compare(options, Path(folder))


if __name__ == "__main__":
    main()
