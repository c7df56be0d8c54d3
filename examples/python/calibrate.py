"""Finds the two constants of the plate from its temperatures, with SciPy.

clreplay record -o plate.cltrace -- python3 plate.py
python3 plate.py --diffusion 1.7 --cooling 0.3 --save observed.npy
python3 calibrate.py
"""

import numpy as np
from scipy import optimize

import clreplay

BOUNDS = [(0.1, 2.4), (0.0, 1.0)]
# The program multiplies its constants by the time step before a kernel gets them.
ARGUMENTS = {"spread.alpha": "expr:diffusion * 0.1", "spread.loss": "expr:cooling * 0.1"}

trace = clreplay.open("plate.cltrace")
error = trace.function(["diffusion", "cooling"], "rmse(last,file:observed.npy)", set=ARGUMENTS)

# The kernel computes in floats, where a gradient's usual step of 1e-8 would change nothing.
local = optimize.minimize(error, [1.0, 0.1], method="Nelder-Mead")
print("minimize: diffusion {:.2f}, cooling {:.2f}".format(*local.x))

# SciPy gives a generation with a column for each point, and `map` takes a row for each.
evolved = optimize.differential_evolution(
    lambda generation: error.map(np.transpose(generation)),
    BOUNDS,
    vectorized=True,
    updating="deferred",
    polish=False,
    atol=1e-4,
    seed=1,
)
print("differential_evolution: diffusion {:.2f}, cooling {:.2f}".format(*evolved.x))
