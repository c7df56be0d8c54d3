#!/usr/bin/env python3
"""Sweeps real programs over a folder of input images, and times that against the programs.

Each sweep must give the program's own results. A program is timed in two ways: started once for
each image, and once for all. The recording is made beforehand, and is not in the sweep's time.
"""

import argparse
import csv
import os
import statistics
import struct
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timing import Bench, Command, Run, report, run

WIDTH, HEIGHT = 640, 480
FILTERS = "hwupload,avgblur_opencl=sizeX=2,unsharp_opencl,sobel_opencl,hwdownload"
Pixels = NDArray[np.uint8]


@dataclass
class Job:
    name: str
    files: list[Path]
    program: Callable[[list[Path]], Command]
    """Gives the command for one of the files, or for all."""
    sweep: list[str]
    agrees: Callable[[str], bool]
    """Takes what the program has printed for all files, after both have run."""


def picture(seed: int) -> Pixels:
    """Bright blobs on a noisy ground, which compress as a photograph does."""
    random = np.random.default_rng(seed)
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    waves = np.sin(x / random.uniform(9, 30)) * np.sin(y / random.uniform(9, 30))
    colours = 100 + waves[..., None] * random.uniform(40, 90, 3)
    pixels: Pixels = (colours + random.integers(0, 8, colours.shape)).astype(np.uint8)
    return pixels


def write_png(path: Path, pixels: Pixels) -> Path:
    def chunk(name: bytes, data: bytes) -> bytes:
        return struct.pack(f">I4s{len(data)}sI", len(data), name, data, zlib.crc32(name + data))

    differences = np.diff(pixels, axis=1, prepend=np.uint8(0))
    rows = b"".join(b"\1" + row.tobytes() for row in differences)
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2 if pixels.ndim == 3 else 0, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return path


def opencv_job(script: Path, pictures: list[Pixels]) -> Job:
    def agrees(printed: str) -> bool:
        with Path("r.csv").open(newline="") as file:
            sums = [row["sum(last)"] for row in csv.DictReader(file)]
        return sums == printed.split()[1::2] and len(set(sums)) > 1

    files = [write_png(Path(f"colour{n:04}.png"), pixels) for n, pixels in enumerate(pictures)]
    # OpenCV maps the grey image, and then goes on as it would with any other.
    flags = ["--vary=write0=glob:colour*.png", "--measure=sum(last)", "--open-loop=read0"]
    return Job(script.name, files, lambda some: [sys.executable, script, *some], flags, agrees)


def ffmpeg_job(ffmpeg: str, files: list[Path], pixel_format: str, planes: int) -> Job:
    pattern = f"{pixel_format}*{files[0].suffix}"
    raw = ["-c:v", "rawvideo", "-pixel_format", pixel_format, "-video_size", f"{WIDTH}x{HEIGHT}"]

    def program(some: list[Path]) -> Command:
        return [
            *(ffmpeg, "-y", "-nostdin", "-v", "error", "-init_hw_device", "opencl=cl:0.0"),
            *("-filter_hw_device", "cl", "-f", "image2", "-pattern_type", "glob"),
            *(raw if planes > 1 else []),
            *("-i", str(some[0] if len(some) == 1 else pattern)),
            *("-vf", f"format={pixel_format},{FILTERS},format={pixel_format}"),
            *("-f", "rawvideo", "out.raw"),
        ]

    def agrees(_: str) -> bool:
        stacks = [np.load(f"{n}.npy").reshape(len(files), -1) for n in range(planes)]
        return np.hstack(stacks).tobytes() == Path("out.raw").read_bytes()

    flags = [f"--vary=write0-{planes - 1}=glob:{pattern}"]
    flags += [f"--stack=read{n}={n}.npy" for n in range(planes)]
    return Job(f"FFmpeg, {pixel_format} from {files[0].suffix}", files, program, flags, agrees)


def ffmpeg_jobs(ffmpeg: str, pictures: list[Pixels]) -> list[Job]:
    grey = [write_png(Path(f"gray{n:04}.png"), p[..., 1]) for n, p in enumerate(pictures)]
    frames = [Path(f"yuv420p{n:04}.raw") for n in range(len(pictures))]
    for path, pixels in zip(frames, pictures, strict=True):
        planes = pixels[..., 1], pixels[::2, ::2, 2], pixels[::2, ::2, 0]
        path.write_bytes(b"".join(plane.tobytes() for plane in planes))
    return [ffmpeg_job(ffmpeg, grey, "gray", 1), ffmpeg_job(ffmpeg, frames, "yuv420p", 3)]


def compare(figure: str, theirs: list[Run], ours: list[Run], factor: int = 1) -> None:
    def median(runs: list[Run], member: str) -> float:
        return float(statistics.median(getattr(one, member) for one in runs))

    wall, cpu = (factor * median(theirs, member) for member in ("seconds", "cpu_seconds"))
    own_wall, own_cpu = median(ours, "seconds"), median(ours, "cpu_seconds")
    detail = f"{wall:.2f} s against {own_wall:.2f} s; in CPU time {cpu / own_cpu:.2f}"
    report(figure, wall / own_wall, detail)


def measure(bench: Bench, job: Job) -> None:
    run(bench.clreplay("record", "-o", "t.cltrace", "--", *job.program(job.files[:1])))
    sweep = bench.clreplay("sweep", "t.cltrace", "-o", "r.csv", *job.sweep)
    # A confined worker has a kernel cache for each trace, which this run fills.
    first = run(sweep)
    if not job.agrees(run(job.program(job.files)).output):
        sys.exit(f"{job.name}: the sweep's results are not the program's")
    commands = sweep, job.program(job.files), job.program(job.files[-1:])
    rounds = [[run(command) for command in commands] for _ in range(bench.rounds)]
    ours, for_all, for_one = (list(runs) for runs in zip(*rounds, strict=True))
    print(f"{job.name}: {len(job.files)} images of {WIDTH}x{HEIGHT}, with the same results")
    compare(
        f"  {len(job.files)} times a process for one image / sweep", for_one, ours, len(job.files)
    )
    compare("  one process for all images / sweep", for_all, ours)
    compare("  the same / first sweep, which builds", for_all, [first])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "--opencv", type=Path, help="a script that takes PNG files, and prints each with a sum"
    )
    parser.add_argument("--ffmpeg", help="the ffmpeg command")
    parser.add_argument("--images", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    if not arguments.opencv and not arguments.ffmpeg:
        parser.error("give --opencv or --ffmpeg")
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    script = arguments.opencv and arguments.opencv.resolve()
    pictures = [picture(seed) for seed in range(max(arguments.images, 2))]
    # OpenCV takes only GPUs unless told otherwise.
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:0")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        jobs = [opencv_job(script, pictures)] if script else []
        for job in jobs + (ffmpeg_jobs(arguments.ffmpeg, pictures) if arguments.ffmpeg else []):
            measure(bench, job)


if __name__ == "__main__":
    main()
