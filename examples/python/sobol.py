"""Finds how much of the variance of the plate's peak is due to each parameter: its Sobol indices.

clreplay record -o plate.cltrace -- python3 plate.py
python3 sobol.py [SAMPLES]
"""

import sys

import numpy as np
from scipy.stats import qmc

import clreplay

RANGES = {"spread.alpha": (0.05, 0.2), "spread.loss": (0.005, 0.015), "spread.power": (0.9, 1.1)}

samples = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
count = len(RANGES)
peak = clreplay.open("plate.cltrace").function(list(RANGES), "max(last)")

# This is Saltelli's design: two samples, and for each parameter the first with that column of the
# second. All of it is one call.
low, high = np.transpose(list(RANGES.values()))
unit = qmc.Sobol(2 * count, seed=1).random(samples)
first, second = (qmc.scale(half, low, high) for half in np.hsplit(unit, 2))
mixed = [np.where(np.arange(count) == column, second, first) for column in range(count)]
peaks = peak.map(np.concatenate([first, second, *mixed])).reshape(-1, samples)

of_first, of_second, *of_mixed = peaks - peaks[:2].mean()
variance = np.var([of_first, of_second])
print(f"{'parameter':<14}{'alone':>7}{'in all':>8}")
for name, changed in zip(RANGES, of_mixed, strict=True):
    alone = np.mean(of_second * (changed - of_first)) / variance
    in_all = np.mean((changed - of_first) ** 2) / 2 / variance
    print(f"{name:<14}{alone:7.2f}{in_all:8.2f}")
