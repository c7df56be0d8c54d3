"""Stored timings of whole tuning spaces, which stand in for a device."""

import csv
import gzip
import json
import math
from dataclasses import dataclass
from pathlib import Path

Point = tuple[int | str, ...]
# Kernel Tuner's older caches give a failed point a time of 1e20.
FAILED_TIME = 1e19


@dataclass
class Table:
    name: str
    parameters: list[str]
    times: dict[Point, float]  # infinite for a point that has failed

    def values(self) -> dict[str, list[int | str]]:
        columns = zip(*self.times, strict=True)
        return {
            name: sorted(set(column), key=lambda value: (isinstance(value, str), value))
            for name, column in zip(self.parameters, columns, strict=True)
        }


def point_of(texts: list[str]) -> Point:
    return tuple(int(text) if text.isdigit() else text for text in texts)


def read_results(path: Path) -> Table:
    targets = json.loads(Path(f"{path}.json").read_text())["targets"]
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    column = header.index("time")
    times = {
        point_of(row[1 : 1 + targets]): float(row[column]) if row[-1] == "ok" else math.inf
        for row in rows
    }
    return Table(path.stem, [f"p{i}" for i in range(targets)], times)


def read_cache(path: Path) -> Table:
    data = path.read_bytes()
    cache = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    times = {}
    for key, entry in cache["cache"].items():
        time = entry.get("time")
        has_run = isinstance(time, float) and time < FAILED_TIME
        times[point_of(key.split(","))] = time if has_run else math.inf
    return Table(path.name.split(".")[0], cache["tune_params_keys"], times)


def read_table(path: Path) -> Table:
    """Takes a cache of Kernel Tuner, or the result file of a grid with a `time` column."""
    return read_results(path) if path.suffix == ".csv" else read_cache(path)
