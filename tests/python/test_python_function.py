"""A trace as a function gives the model's values, for each kind of parameter and of output."""

import pickle
import shutil
import struct

import numpy as np
import pytest

import clreplay
from support.harness import BUILD, record, sweep
from support.model import ITEMS, X, assert_same, levels

GAINS = np.arange(300) / 4


def test_calls_and_batches_give_the_models_values(driver, model):
    f = model.function(["advance.gain"], ["last", "max(last)"], executor="batched")
    first, peak = f(0.25)
    arrays, peaks = f.map(GAINS)
    assert f.batched
    assert_same(f(3)[0], levels(3))
    assert_same(f.map(GAINS[:5] + 1)[0], np.array([levels(gain + 1) for gain in GAINS[:5]]))
    assert_same(arrays, np.array([levels(gain) for gain in GAINS]))
    assert_same(peaks, arrays.max(axis=1).astype(float))
    assert_same(first, levels(0.25))
    assert (type(peak), peak) == (float, first.max())


def test_a_point_and_a_table_have_many_forms(model):
    pandas = pytest.importorskip("pandas")
    f = model.function(["advance.gain", "advance.p.step"], "last")
    named = {"advance.gain": 0.5, "step": 3}
    for result in (
        f(0.5, 3),
        f([0.5, 3]),
        f(np.array([0.5, 3])),
        f(named),
        f("0.5", step=True + 2),
    ):
        assert_same(result, levels(0.5, step=3))
    rows = [(0.5, 3), (4, -1)]
    expected = np.array([levels(gain, step=step) for gain, step in rows])
    frame = pandas.DataFrame(rows, columns=["gain", "step"])[["step", "gain"]]
    for table in (rows, iter(rows), np.array(rows), frame, frame.to_dict("records")):
        assert_same(f.map(table), expected)
    assert_same(f.map([0.5, 4], step=[3, -1]), expected)
    assert_same(f.map(gain=0.5, step=[3, 3]), expected[[0, 0]])
    assert f.map([]).shape == (0, ITEMS)
    assert_same(pickle.loads(pickle.dumps(f))(0.5, 3), expected[0])


def test_numbers_arrive_exactly(model):
    f = model.function("count.seed", ["read0", "hash(last)"])
    seeds = [2**64 - 1, 2**53 + 1, 3]
    counts, hashes = f.map(seeds)
    assert (counts.dtype, counts.shape) == (np.uint64, (3, ITEMS, 2))
    assert counts[:, 0, 0].tolist() == seeds
    assert f(np.array([5.0]))[0][0, 0] == 5
    shutil.copy(model, "t.cltrace")
    _, rows = sweep("--vary", "count.seed=1")
    assert {f(1)[1], *hashes.tolist()} == {int(rows[0]["hash(last)"], 16)}
    # Halfway between two floats, the shortest decimal text would round the other way.
    plain = {"advance.p.scale": 0, "define:PART": "INFINITY"}
    reals = np.array([1 + 2.0**-24, 1 + 3 * 2.0**-24, -0.1, 1e-30, 0, 3e38])
    assert_same(
        model.function("advance.gain", "last[1]", set=plain).map(reals),
        reals.astype(np.float32).astype(float),
    )


def test_vectors_structs_and_buffers_are_parameters(model):
    f = model.function(["advance.shift", "advance.p", "advance.x"], "last:float[8,8]")
    settings = np.array([(2, 0.25), (1, 2)], "i4,f4")
    inputs = np.float32([X[::-1], X % 5])
    expected = np.reshape(
        [levels(2, (1, 2), *settings[i], x=inputs[i]) for i in range(2)], (2, 8, 8)
    )
    assert_same(f((1, 2), settings[0], X[::-1]), expected[0])
    assert_same(f([1.0, 2], struct.pack("if", 1, 2), inputs[1].astype(">f4")), expected[1])
    assert_same(f.map([[1, 2]], settings, inputs), expected)
    # An array that changes in place is another value.
    inputs[0] = 7
    assert_same(f(0, settings[1], inputs[0]).ravel(), levels(2, 0, 1, 2, x=7))
    assert_same(f(0, settings[1], f"zeros:{4 * ITEMS}").ravel(), levels(2, 0, 1, 2, x=0))


def test_many_buffers_share_a_batch(model):
    inputs = np.float32(np.random.default_rng(1).integers(0, 99, (40, ITEMS)))
    f = model.function("advance.x", executor="batched")
    assert_same(f.map(inputs), np.array([levels(x=x) for x in inputs]))
    assert f.batched
    np.save("x.npy", inputs[0])
    assert_same(f("file:x.npy"), levels(x=inputs[0]))
    np.save("x.npy", inputs[1])
    assert_same(f("file:x.npy"), levels(x=inputs[1]))


def test_uploads_are_parameters(model):
    inputs = np.float32(np.random.default_rng(2).integers(0, 99, (20, ITEMS)))
    f = model.function(["write0", "write1"], executor="batched")
    assert_same(f(inputs[0], inputs[1]), levels(x=inputs[0], y=inputs[1]))
    assert_same(f(inputs[2], inputs[3]), levels(x=inputs[2], y=inputs[3]))
    assert_same(f.map(inputs, X[None]), np.array([levels(x=x, y=X) for x in inputs]))
    assert f.batched
    assert_same(f(X.reshape(8, 8), X.reshape(8, 8)), levels(y=X).reshape(8, 8))
    assert_same(model.run(set={"write1": inputs[0]})["last"], levels(y=inputs[0]))
    with pytest.raises(clreplay.InputError, match=r"parameter write1: the array.* 32 bytes"):
        f(X, X[:8])
    with pytest.raises(clreplay.InputError, match=r"parameter write0: the array.* double"):
        f(np.ones(ITEMS), X)
    with pytest.raises(clreplay.InputError, match="no input write7"):
        model.function("write7")(X)


def test_defines_and_ranges_keep_the_order_of_the_points(model):
    f = model.function(["define:ROUNDS", "define:PART", "advance.gain", "local-size:advance"])
    table = np.array([(1 + point % 2, 2, point, 64) for point in range(6)], float)
    # `1 / PART` would be 0 if 2.0 became 2, since the source has a real number there.
    expected = np.array([levels(gain, rounds=int(rounds), part=2) for rounds, _, gain, _ in table])
    assert_same(f.map(table), expected)
    assert_same(f(table[5]), expected[5])
    assert_same(f(table[0]), expected[0])
    with pytest.raises(clreplay.BuildError):
        f("no number", 2.0, 1, 64)


def test_free_variables_reach_arguments_through_expressions(model):
    patches = {"advance.gain": "expr:D*2", "advance.p.step": "expr:n+1", "advance.x": X + 1}
    f = model.function(["D", "n"], set=patches)
    assert_same(f(D=0.25, n=2), levels(0.5, step=3, x=X + 1))
    with pytest.raises(clreplay.Error, match=r"1\.5 is no value for int"):
        f(1, 0.5)


def test_mistakes_are_named(model):
    for parameters, outputs, words in (
        ("advance.gian", "last", r"parameter advance\.gian: .* the nearest is gain"),
        ("gain", "last", r'parameter gain: "gain" is not a target'),
        (["advance.gain"] * 2, "last", r"advance\.gain is a parameter twice"),
        ("advance.gain", "read9", r'output read9: there is no output "read9"'),
    ):
        with pytest.raises(clreplay.InputError, match=words):
            model.function(parameters, outputs)
    f = model.function(["advance.p.step", "advance.shift", "advance.x"])
    for values, words in (
        ((2.5, 0, X), r'parameter advance\.p\.step: "2\.5" is no value for int'),
        ((1, (1, 2, 3), X), r"advance\.shift: the array: it has the shape \(3,\), .* \(2,\)"),
        ((1, 0, np.ones(ITEMS)), r"advance\.x: the array: .* holds double, .* takes float"),
        ((1, 0, 3), r"advance\.x: the argument is a buffer"),
        ((1, 0, X[:0]), r"advance\.x: the array holds no data"),
        (("expr:1", 0, X), r"advance\.p\.step: expr:1 is an expression"),
    ):
        with pytest.raises(clreplay.InputError, match=words):
            f(*values)
    with pytest.raises(clreplay.Error, match=r"advance\.x gets 32 bytes in place of 256"):
        f(1, 0, X[:8])
    with pytest.raises(clreplay.InputError, match=r'"3000000000" is out of range'):
        f.map([1, 3_000_000_000, 2], 0, X[None])
    with pytest.raises(clreplay.InputError, match=r"advance\.shift: it has 2 values, .* 3 points"):
        f.map([1, 2, 3], [(0, 0)] * 2, X[None])
    with pytest.raises(TypeError, match=r"advance\.shift: .* not a set"):
        f(1, {2}, X)
    with pytest.raises(TypeError, match=r"a point has 3 values \(advance\.p\.step, .* not 2"):
        f(1, 2)
    with pytest.raises(TypeError, match=r'"stop" is no parameter'):
        f(stop=1)
    assert_same(f(1, 0, X), levels(step=1))


def test_a_function_may_have_no_parameter(model):
    assert_same(model.function([])(), levels())


def test_points_with_unlike_arrays_cannot_share_a_map(model):
    f = model.function("count.counts", "count.counts")
    assert [len(f(f"zeros:{size}")) for size in (1024, 2048)] == [64, 128]
    with pytest.raises(clreplay.InputError, match="different types or shapes"):
        f.map(["zeros:1024", "zeros:2048"])


def test_a_point_out_of_bounds_fails_alone(model, caplog):
    f = model.function(["count.at", "advance.gain"], ["read0", "last", "sum(read0)"])
    with pytest.raises(clreplay.Error, match=r"^point 1: out of bounds: .* count\.counts") as error:
        f.map([0, 1, 0], 2)
    assert error.value.code == 1
    counts, arrays, sums = f.map([0, -1, 0], [1, 2, 3], errors="nan")
    assert list(f.failures) == [1]
    assert "1 of 3 points failed; point 1: out of bounds" in caplog.text
    assert_same(arrays, np.float32([levels(1), [np.nan] * ITEMS, levels(3)]))
    assert_same(sums, np.array([8 * ITEMS, np.nan, 8 * ITEMS]))
    assert not counts[1].any()


def test_a_function_has_the_checks_of_a_sweep():
    record("reacting", "same")
    with pytest.raises(clreplay.InputError, match=r"read0.*--open-loop"):
        clreplay.open("t.cltrace").function("advance.by")(1)
    assert clreplay.open("t.cltrace").function("advance.by", "last[0]", open_loop=True)(1) == 2
    record("tunable", "unseen_store", 21)
    with pytest.raises(clreplay.Error, match="the unpatched trace does not replay"):
        clreplay.open("t.cltrace").function("k.b")
    assert clreplay.open("t.cltrace").function("k.b", "last[0]", no_replay_check=True)(3) == 3


def test_measures_may_be_series_formulas_distances_and_times(model):
    np.save("observed.npy", levels(1))
    outputs = ["max(advance@*.y)", "last[1]/gain", "maxerr(last,file:observed.npy)", "time"]
    f = model.function("advance.gain", outputs, repeats=1)
    series, ratios, distances, seconds = f.map([1, 4])
    peaks = [[levels(gain, steps=steps).max() for steps in (1, 2, 3)] for gain in (1, 4)]
    assert_same(series, np.array(peaks, float))
    assert ratios.tolist() == [levels(1)[1], levels(4)[1] / 4]
    assert distances.tolist() == [0, (levels(4) - levels(1)).max()]
    assert (seconds >= 0).all()
    assert_same(f(4)[0], series[1])


def test_verify_rejects_points_that_change_the_results(model):
    f = model.function(["count.spins", "advance.gain"], "max(last)", verify=True)
    assert f(5, 2) == levels().max()
    with pytest.raises(clreplay.Error, match=r"^rejected: float 1 of read1"):
        f(5, 3)


def test_the_buffers_of_a_launch_are_functions_too(model):
    f = model.function("advance.gain")
    assert list(f.at(-1)) == ["counts", "y"]
    assert_same(f.at(1)["y"](0.5), levels(0.5, steps=2))
    buffers = f.at(0).map([1, 3])
    assert_same(buffers["y"], np.array([levels(1, steps=1), levels(3, steps=1)]))
    assert_same(buffers["x"], np.array([X, X]))
    with pytest.raises(KeyError, match=r'no buffer "gain"; it has y, x'):
        f.at(0)["gain"]
    with pytest.raises(clreplay.InputError, match="no launch 4; the trace has 4"):
        f.at(4)


def test_single_points_and_batches_alternate_where_a_gpu_measures(model, monkeypatch):
    """The layer makes the device a GPU, whose single points read into pinned memory."""
    monkeypatch.setenv("OPENCL_LAYERS", str(BUILD / "tests/libgpu_layer.so"))
    outputs = ["max(last)", "advance@0.y"]
    f = model.function("advance.gain", outputs, executor="batched", measure_on="device")
    for gains in (GAINS[:40], GAINS[40:80]):
        for gain in gains[-2:]:
            peak, first = f(gain)
            assert peak == levels(gain).max()
            assert_same(first, levels(gain, steps=1))
        assert f.map(gains)[0].tolist() == [levels(gain).max() for gain in gains]
        assert f.batched
