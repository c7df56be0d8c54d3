"""Places and sizes the heater with Optuna, so that a patch of the plate reaches 10 degrees.

clreplay record -o plate.cltrace -- python3 plate.py
python3 design.py [TRIALS]
"""

import sys

import numpy as np
import optuna

import clreplay

ROWS, COLUMNS = np.mgrid[:32, :32]
PATCH, WANTED = np.s_[6:10, 20:24], 10

trace = clreplay.open("plate.cltrace")
plate = trace.function(["spread.heater", "spread.power", "define:COLD_EDGES"], "last:float[32,32]")


def cost(trial: optuna.Trial) -> float:
    x, y = trial.suggest_float("x", 0, 31), trial.suggest_float("y", 0, 31)
    heater = np.exp(-((COLUMNS - x) ** 2 + (ROWS - y) ** 2) / 32).astype(np.float32)
    power = trial.suggest_float("power", 0.1, 2)
    temperatures = plate(heater, power, trial.suggest_int("cold_edges", 0, 1))
    return float(np.abs(temperatures[PATCH] - WANTED).mean() + power)


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1))
# A point that crashes the driver or leaves its buffers costs only its own trial.
study.optimize(
    cost, n_trials=int(sys.argv[1]) if len(sys.argv) > 1 else 150, catch=(clreplay.Error,)
)
print(
    f"cost {study.best_value:.2f}:", *(f"{name}={x:.3g}" for name, x in study.best_params.items())
)
