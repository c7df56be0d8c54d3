"""Single runs take and give NumPy's arrays, and a stop shows the buffers after a launch."""

from pathlib import Path

import numpy as np
import pytest

import clreplay
from support.model import ITEMS, X, assert_same, levels, memory_files


def test_a_run_takes_and_gives_arrays(model):
    plain = model.run()
    assert (plain.status, plain.json["launches"]) == ("match", 4)
    patches = {"advance.x": X[::-1], "advance.shift": np.float32([1, 2]), "advance.gain": 0.5}
    patched = model.run(["last:float[8,8]", "advance@0.y", "read0"], set=patches, open_loop=True)
    assert patched.status == "patched"
    assert not list(Path("tmp").iterdir())
    assert_same(patched["last:float[8,8]"], levels(0.5, (1, 2), x=X[::-1]).reshape(8, 8))
    assert_same(patched["advance@0.y"], levels(0.5, (1, 2), x=X[::-1], steps=1))
    assert_same(patched["read0"], np.uint64([(7, 1)] * ITEMS))
    assert_same(plain["last"], levels())
    with pytest.raises(KeyError, match="read1"):
        plain["read1"]


def test_runs_share_a_worker_and_keep_no_arrays(model):
    def run(level):
        return model.run(set={"advance.x": np.full(ITEMS, level, np.float32)})["last"]

    run(0)
    descriptors = memory_files()
    assert_same(np.array([run(x) for x in range(20)]), np.array([levels(x=x) for x in range(20)]))
    assert memory_files() == descriptors
    with pytest.raises(clreplay.InputError, match=r"advance\.x: the array: .* holds double"):
        model.run(set={"advance.x": np.ones(ITEMS)})
    with pytest.raises(clreplay.CrashError, match="kernel count"):
        model.run(set={"count.at": 2**42})
    assert_same(run(1), levels(x=1))


def test_a_stop_has_the_buffers_after_its_launch(model):
    second, first, last = model.at(1), model.at(0), model.at(-1)
    assert (list(second), len(second), last.launch) == (["y", "x"], 2, 3)
    assert_same(second["y"], levels(steps=2))
    assert_same(first["y:[2,-1]"], levels(steps=1).reshape(2, -1))
    assert_same(last["counts"], np.uint64([(7, 1)] * ITEMS))
    assert_same(model.at(0, set={"advance.x": X + 2})["y"], levels(x=X + 2, steps=1))
    assert_same(dict(second)["x"], X)
    with pytest.raises(KeyError, match=r'no buffer "now"; it has y, x'):
        second["now"]
    with pytest.raises(clreplay.InputError, match="4"):
        model.at(4)
