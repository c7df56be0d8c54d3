#!/usr/bin/python3
"""How near the searches come to the best point of a table of timings, beside Kernel Tuner's.

A table is a cache file of Kernel Tuner, or the result file of a grid with a `time` column, such as
cold_grid.py keeps. Kernel Tuner's strategies run if Python can import it. They take minutes, so
--cache keeps their results for later runs.
"""

import argparse
import importlib.util
import json
import statistics
import subprocess
import time
from pathlib import Path

from kernel_tuner_searches import STRATEGIES, KernelTuner
from tuning_tables import Table, read_table

SEARCHES = ["bayes", "cmaes", "anneal", "random"]


def own_results(build: Path, table: Table, search: str, budget: int, seeds: int) -> list[float]:
    lines = ["\t".join(map(str, [*point, time])) for point, time in table.times.items()]
    command = [str(build / "bench/search_table"), search, str(budget), str(seeds)]
    done = subprocess.run(
        command, input="\n".join(lines), capture_output=True, text=True, check=True
    )
    return [float(word) for word in done.stdout.split()]


def their_results(
    table: Table, budget: int, seeds: int, cache: Path | None
) -> dict[str, list[float]]:
    path = cache / f"{table.name}-{budget}-{seeds}.json" if cache else None
    if path and path.exists():
        return dict(json.loads(path.read_text()))
    if not importlib.util.find_spec("kernel_tuner"):
        return {}
    tuner = KernelTuner(table)
    results = {
        strategy: [min(tuner.search(strategy, budget, seed)) for seed in range(seeds)]
        for strategy in STRATEGIES
    }
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(results))
    return results


def show(name: str, found: list[float], best: float, remark: str = "") -> None:
    mean, median = statistics.mean(found) / best, statistics.median(found) / best
    print(f"  {name:40} mean {mean:.3f}  median {median:.3f}  {remark}", flush=True)


def compare(table: Table, budget: int, options: argparse.Namespace) -> None:
    best = min(table.times.values())
    print(f"{table.name}, {budget} of {len(table.times)} points: the time found / the best time")
    own = {}
    for search in SEARCHES:
        start = time.perf_counter()
        own[search] = own_results(options.build, table, search, budget, options.seeds)
        each = (time.perf_counter() - start) / budget / options.seeds
        show(search, own[search], best, f"{each * 1e3:.2f} ms a point")
    theirs = their_results(table, budget, options.seeds, options.cache)
    ranked = sorted(theirs, key=lambda strategy: statistics.mean(theirs[strategy]))
    for strategy in ranked[:3]:
        show(f"Kernel Tuner's {strategy}", theirs[strategy], best)
    if ranked:
        ratio = statistics.mean(own["bayes"]) / statistics.mean(theirs[ranked[0]])
        print(f"  bayes / the best of Kernel Tuner's {len(ranked)} strategies: {ratio:.3f}")
    else:
        print("  Kernel Tuner is not installed, and --cache has no results of it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--budgets", type=int, nargs="+", default=[50, 100])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--cache", type=Path, help="a folder for Kernel Tuner's results")
    options = parser.parse_args()
    for path in options.tables:
        table = read_table(path)
        for budget in options.budgets:
            compare(table, budget, options)


if __name__ == "__main__":
    main()
