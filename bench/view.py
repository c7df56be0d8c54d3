#!/usr/bin/env python3
"""Writes the page of a loop of launches, and uses it in Chromium.

It needs `install-packages test`. The times in the browser end when the result is drawn.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from timing import LAUNCHES, Bench, record_loop, report, run

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/support"))
from chromium import Chromium

DRAWN = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# This runs before the page's own script.
FIRST_ROWS = f"""window.firstRows = (async () => {{
    while (!document.querySelector(".rows .row")) await new Promise(requestAnimationFrame);
    {DRAWN};
    return performance.now();
}})()"""


def milliseconds(browser: Chromium, action: str) -> float:
    script = f"""tracePage.then(async page => {{
        const tab = page.tabs.commands, start = performance.now();
        {action};
        {DRAWN};
        return performance.now() - start;
    }})"""
    return float(browser.evaluate(script))


def measure_writing(bench: Bench, launches: int) -> None:
    trace = f"{launches}.cltrace"
    run(record_loop(bench, launches))
    replay = run(bench.clreplay("run", trace, "--portable"))
    manners: dict[str, list[str]] = {"trace alone": ["--no-replay"], "with times": []}
    for figure, options in manners.items():
        done = run(bench.clreplay("view", trace, "-o", "page.html", *options))
        size = Path("page.html").stat().st_size
        report(f"{launches}, {figure}: kB", size / 1e3, f"{size / launches:.1f} bytes a launch")
        detail = f"{done.seconds / replay.seconds:.2f} of a replay; {done.peak_kib >> 10} MiB"
        report(f"{launches}, {figure}: s to write", done.seconds, detail)


def measure_use(browser: Chromium, launches: int, rounds: int) -> None:
    middle = launches // 2
    actions = {
        "search a name": "tab.find('stir')",
        "search a value": f"tab.find('turn={middle}')",
        "search a part of any text": "tab.find('buffer')",
        "choose a launch": f"tab.choose({middle})",
        "zoom the timeline": "tab.timeline.plot.zoomAtCentre(1.5)",
    }
    times: dict[str, list[float]] = {name: [] for name in ("draw the first rows", *actions)}
    for _ in range(rounds):
        browser.open("page.html")
        times["draw the first rows"].append(browser.evaluate("firstRows"))
        for name, action in actions.items():
            times[name].append(milliseconds(browser, action))
    for name, values in times.items():
        report(f"{launches}: ms to {name}", statistics.median(values), f"at most {max(values):.0f}")
    if browser.complaints:
        sys.exit("\n".join(browser.complaints))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--launches", type=int, nargs="+", default=[LAUNCHES, 10 * LAUNCHES])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    with tempfile.TemporaryDirectory() as folder, Chromium() as browser:
        os.chdir(folder)
        browser.call("Page.addScriptToEvaluateOnNewDocument", source=FIRST_ROWS)
        for launches in arguments.launches:
            measure_writing(bench, launches)
            measure_use(browser, launches, bench.rounds)


if __name__ == "__main__":
    main()
