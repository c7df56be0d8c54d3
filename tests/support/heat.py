"""A model of examples/heat.c."""

import numpy as np

from support.harness import ROOT

HEAT = ROOT / "traces/heat.cltrace"


def rod(rate, steps=200, start=None):
    """It is in double precision, so hold a device's result to it with `close`."""
    now = np.where(np.arange(256) == 128, 1000.0, 0) if start is None else np.array(start, float)
    for _ in range(steps):
        padded = np.pad(now, 1, "edge")
        now = now + rate * (padded[:-2] + padded[2:] - 2 * now)
    return now


def close(found, expected):
    return np.shape(found) == np.shape(expected) and np.allclose(found, expected, 1e-4, 1e-4)
