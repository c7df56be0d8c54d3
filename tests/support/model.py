"""What tests/programs/model.py computes, in NumPy, and helpers for the tests that use it."""

import contextlib
import os

import numpy as np

ITEMS = 64
X = np.arange(ITEMS, dtype=np.float32)


def levels(gain=2, shift=(0, 0), step=0, scale=0.5, rounds=1, part=4, x=X, y=1, steps=3):
    """The buffer y after so many launches of `advance`."""
    y = np.broadcast_to(y, ITEMS).astype(float)
    for _ in range(steps * rounds):
        y = y * scale + gain * x + np.resize(shift, ITEMS) + step + 1 / part
    return y.astype(np.float32)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


def memory_files():
    """Counts this process's descriptors of shared memory. Others come and go in its threads."""
    count = 0
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(FileNotFoundError):
            count += "memfd:" in os.readlink(f"/proc/self/fd/{descriptor}")
    return count
