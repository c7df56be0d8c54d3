"""A value that could be misread is read rightly, or refused in the caller's own terms."""

import logging
import pickle
import warnings

import numpy as np
import pytest

import clreplay
from support.model import X, assert_same, levels


def test_a_step_that_vanishes_in_a_float_warns_once(model):
    for point in (float, lambda gain: np.array([gain])):
        f = model.function("advance.gain", "max(last)")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for gain in (0.4, 0.4, 0.4001, 0.5):
                f(point(gain))
            assert not caught
            for gain in (0.5 + 1e-8, 0.5):
                f(point(gain))
        [warning] = caught
        assert "advance.gain: 0.5 and 0.50000001 are the same float" in str(warning.message)
        assert warning.filename == __file__


def test_a_tuple_in_a_map_is_one_vector(model):
    f = model.function(["advance.gain", "advance.shift"])
    assert_same(f.map((1, 3), shift=(5, 7)), np.array([levels(gain, (5, 7)) for gain in (1, 3)]))
    assert_same(f.map([(1, 5), (3, 7)]), np.array([levels(1, 5), levels(3, 7)]))
    for flat in ([5, 7], np.array([5, 7])):
        with pytest.raises(clreplay.InputError, match=r"shift: these 2 numbers may be one float2"):
            f.map([1, 3], flat)
    with pytest.raises(clreplay.InputError, match=r"p\.step: a tuple may be one value"):
        model.function("advance.p.step").map((1, 2))


def test_masked_elements_are_refused(model):
    f = model.function(["advance.gain", "advance.p.step"])
    gains = np.ma.array([1.0, 2], mask=[0, 1])
    table = np.ma.array([[1.0, 2], [3, 4]], mask=[[0, 0], [1, 0]])
    for use in (
        lambda: f(np.ma.masked, 1),
        lambda: f(table[1]),
        lambda: f.map(gains, 1),
        lambda: f.map(list(gains), 1),
        lambda: f.map(table),
        lambda: model.run(set={"advance.gain": np.ma.masked}),
        lambda: model.sweep({"advance.gain": gains}),
        lambda: model.sweep({"advance.gain": iter(gains)}),
        lambda: model.sweep(points=[{"advance.gain": np.ma.masked}]),
    ):
        with pytest.raises(clreplay.InputError, match=r"advance\.gain: it has masked elements"):
            use()
    with pytest.raises(clreplay.InputError, match="write0: it has masked"):
        model.run(set={"write0": np.ma.masked_less(X, 1)})
    assert_same(f.map(table[:1]), levels(1, step=2)[None])


def test_the_best_patches_outlast_the_files_of_their_arrays(model, caplog):
    caplog.set_level(logging.INFO, "clreplay")
    study = model.sweep({"write0": [X, 2 * X]}, set={"write1": X}, measures="sum(last)")
    best = pickle.loads(pickle.dumps(study)).highest("sum(last)")
    assert_same(model.run(set=best.patches)["last"], levels(x=2 * X, y=X))
    assert_same(model.function([], set=study.lowest("sum(last)").patches)(), levels(y=X))
    assert {one.levelname for one in caplog.records if "not batched" in one.message} == {"INFO"}


def test_messages_speak_of_arrays(model):
    for target in ("write0", "advance.x"):
        assert_same(model.run(set={target: list(X + 1)})["last"], levels(x=X + 1))
        with pytest.raises(clreplay.InputError, match="needs one more axis"):
            model.function(target).map(X)
    words = r"write0: the array: its type is wrong: .* give it after"
    with pytest.raises(clreplay.InputError, match=words):
        model.run(set={"write0": X.astype(float)})
    with pytest.raises(clreplay.InputError, match=words):
        model.sweep({"write0": [X.astype(float)]})
    with pytest.raises(clreplay.InputError, match=r"advance\.gain: it has None"):
        model.function("advance.gain", "max(last)").map([0.1, None], errors="nan")
