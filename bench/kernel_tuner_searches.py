"""Runs Kernel Tuner's strategies, with their default options, on a table of timings."""

import contextlib
import importlib
import io
import json
import math
import random
import tempfile
import warnings
from pathlib import Path
from typing import Any

from tuning_tables import Table

# Left out: those that need further packages, and brute force.
STRATEGIES = [
    "adaptive_tabu_greywolf",
    "basinhopping",
    "bayes_opt",
    "diff_evo",
    "dual_annealing",
    "firefly_algorithm",
    "genetic_algorithm",
    "greedy_ils",
    "greedy_mls",
    "hybrid_vndx",
    "mls",
    "pso",
    "random_sample",
    "simulated_annealing",
]


def write_cache(table: Table, path: Path) -> None:
    entries = {
        ",".join(map(str, point)): dict(zip(table.parameters, point, strict=True))
        | {"time": time if math.isfinite(time) else "RuntimeFailedConfig"}
        for point, time in table.times.items()
    }
    cache = {
        "device_name": "table",
        "kernel_name": "table",
        "problem_size": [1],
        "tune_params_keys": table.parameters,
        "tune_params": table.values(),
        "cache": entries,
    }
    path.write_text(json.dumps(cache))


def open_simulation(table: Table) -> tuple[Any, ...]:
    """Returns what a strategy is called with. Making that takes longer than most searches do."""
    captured: list[Any] = []

    class Capture:
        def tune(self, *arguments: Any) -> list[Any]:
            captured.extend(arguments)
            return []

    constraint = importlib.import_module("constraint")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cache.json")
        write_cache(table, path)
        importlib.import_module("kernel_tuner").tune_kernel(
            "table",
            "",
            (1,),
            [],
            table.values(),
            restrictions=[constraint.FunctionConstraint(lambda *point: point in table.times)],
            lang="C",
            cache=path,
            simulation_mode=True,
            strategy=Capture(),
            quiet=True,
        )
    return tuple(captured)


class KernelTuner:
    def __init__(self, table: Table) -> None:
        self.table = table
        with warnings.catch_warnings(action="ignore"):
            self.space, self.runner, self.options = open_simulation(table)

    def search(self, strategy: str, budget: int, seed: int) -> list[float]:
        """The times of the distinct points that it tries, in their order."""
        interface = importlib.import_module("kernel_tuner.interface")
        util = importlib.import_module("kernel_tuner.util")
        random.seed(seed)
        importlib.import_module("numpy").random.seed(seed)
        self.runner.visited_results.clear()
        self.options.strategy_options = interface.Options(max_fevals=budget)
        self.options["max_fevals"] = budget
        self.options["budget"] = util.TuningBudget(None, budget)
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            results = interface.strategy_map[strategy].tune(self.space, self.runner, self.options)
        points = (tuple(result[name] for name in self.table.parameters) for result in results)
        return [self.table.times[point] for point in dict.fromkeys(points)][:budget]
