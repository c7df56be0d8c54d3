"""FFmpeg's nearest thing to a loop: one process whose graph has a branch for each value."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from rows import Rows, Values, print_rows

FRAMES, HEIGHT, WIDTH = 10, 240, 320


def video(amounts: Values) -> Rows:
    """Ten frames are blurred once, then sharpened and searched for edges. It sums each plane."""
    names = [f"[blurred{index}]" for index in range(len(amounts))]
    graph = [f"format=yuv420p,hwupload,avgblur_opencl=sizeX=2,split={len(names)}{''.join(names)}"]
    with tempfile.TemporaryDirectory() as folder:
        outputs = []
        for index, amount in enumerate(amounts):
            filters = f"unsharp_opencl=la={amount}:ca={amount},sobel_opencl,hwdownload"
            graph.append(f"{names[index]}{filters},format=yuv420p[edges{index}]")
            outputs += ["-map", f"[edges{index}]", "-f", "rawvideo", f"{folder}/{index}"]
        source = f"testsrc=size={WIDTH}x{HEIGHT}:rate={FRAMES}:duration=1"
        options = "-nostdin -v error -init_hw_device opencl=cl:0.0 -filter_hw_device cl -f lavfi"
        command = ["ffmpeg", *options.split(), "-i", source, "-filter_complex", ";".join(graph)]
        subprocess.run([*command, *outputs], check=True)
        for index in range(len(amounts)):
            frames = np.fromfile(Path(folder, str(index)), np.uint8).reshape(FRAMES, -1)
            ends = [HEIGHT * WIDTH, HEIGHT * WIDTH * 5 // 4]
            yield [plane.sum(dtype=np.int64) for one in frames for plane in np.split(one, ends)]


print_rows(video)
