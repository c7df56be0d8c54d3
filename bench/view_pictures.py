#!/usr/bin/env python3
"""Makes the pictures of docs/view.md anew. It needs `install-packages test`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from timing import Bench, run

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/support"))
from chromium import Chromium  # noqa: E402

# The patch stands in for a driver that loses a neighbour at the edge of each tile.
FAULT = ["--baseline=0:0", "--candidate=0:0", "--candidate-set=ripple@90.tile=32"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    bench = Bench(parser.parse_args().build.resolve(), 1)
    program = [sys.executable, "-B", str(ROOT / "tests/programs/viewed.py"), "waves"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run(bench.clreplay("record", "-o", "waves.cltrace", "--", *program))
        run(bench.clreplay("view", "waves.cltrace", "--after=drop@4", "-o", "trace.html"))
        run(bench.clreplay("compare", "waves.cltrace", *FAULT, "--html=compare.html"), codes=[1])
        with Chromium() as browser:
            browser.open("trace.html", "#launch=58", size=(1160, 560))
            browser.wait_for(".details h2")
            browser.click("[title='Zoom in (+)']")
            browser.click("[title='Zoom in (+)']")
            (ROOT / "docs/view.png").write_bytes(browser.screenshot())
            browser.open("compare.html", size=(1360, 620))
            browser.wait_for(".array")
            browser.click("[title='Go to the largest difference']")
            browser.evaluate(
                "scrollBy(0, document.querySelector('article').getBoundingClientRect().y - 8)"
            )
            browser.wait_for(".array")
            (ROOT / "docs/view-compare.png").write_bytes(browser.screenshot())


if __name__ == "__main__":
    main()
