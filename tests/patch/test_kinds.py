"""Each kind of patch gives, bit for bit, what the program gives once it is changed itself."""

import json
from pathlib import Path

import numpy as np
import pytest

from support.changes import CHANGES, DECAY, DECAY_TABLE, Change, delta, described
from support.harness import as_json, clreplay, plain, record, replayed_outputs, saved


@pytest.fixture(params=CHANGES)
def change(request):
    for name, text in CHANGES[request.param].files.items():
        Path(name).write_text(text)
    return CHANGES[request.param]


def test_replayed_edited_and_live(driver, change):
    expected = plain(*change.after())
    assert json.loads(record(*change.before()).stdout) != expected
    assert saved(*change.flags) == expected

    Path("t.cltrace").rename("old.cltrace")
    assert as_json("edit", "old.cltrace", *change.flags, "-o", "t.cltrace")["outputs_changed"] == 1
    Path("t.cltrace").rename("edited.cltrace")
    assert json.loads(record(*change.before(), options=change.flags).stdout) == expected

    for name in change.files:
        Path(name).unlink()
    assert replayed_outputs(1) == [expected]
    assert as_json("info", "t.cltrace")["patches"] == change.patches
    Path("edited.cltrace").rename("t.cltrace")
    assert replayed_outputs(1) == [expected]
    assert as_json("info", "t.cltrace")["patches"] == change.patches


def test_a_constant_with_no_initialiser_runs_live(driver):
    np.save("delta.npy", np.array(DECAY, np.float32))
    change = Change(delta(""), ["constant:delta=file:delta.npy"], delta(DECAY_TABLE))
    expected = plain(*change.after())
    assert "BuildProgram gave -11" in record(*change.before(), code=1).stderr
    assert json.loads(record(*change.before(), options=change.flags).stdout) == expected
    assert replayed_outputs(1) == [expected]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_arrays_of_either_byte_order_and_memory_order(dtype, order):
    table = np.random.default_rng(4).random((5, 80)).astype(dtype, order=order)
    np.save("delta.npy", table)
    record(*described(delta(" = {{0}}")))
    index = np.arange(256)
    expected = table[index % 5, index * 7 % 80].astype("<f4").view("<u4")
    assert saved("--set", "constant:delta=file:delta.npy") == expected.tolist()

    block = np.arange(64).reshape(2, 4, 8).astype(dtype.replace("f", "u"), order=order)
    np.save("block.npy", block)
    record("patchable", "buffers")
    clreplay("run", "t.cltrace", "--set=add.bias=file:block.npy", "--save=add@0.bias=back.npy")
    assert np.array_equal(np.load("back.npy"), block.ravel())
