"""Sweeps from Python, and their studies."""

import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import clreplay
from support.harness import BUILD, ROOT, record
from support.harness import clreplay as command
from support.heat import HEAT, close, rod

RATES = np.array([0.4, 0.1, 1 / 3])


@pytest.fixture
def heat():
    """Recorded here, since each driver rounds in its own way."""
    command("record", "-o", "heat.cltrace", "--", BUILD / "examples/heat")
    return clreplay.open("heat.cltrace")


@pytest.fixture
def scaled():
    record("readable", "scaled")
    return clreplay.open("t.cltrace")


def test_columns_have_types(heat, driver):
    measures = ["max(last)", "last[0]", "hash(last)"]
    study = heat.sweep({"diffuse.rate": RATES}, measures=measures, minimize="max(last)")
    assert (study.targets, study.measures, len(study)) == (["diffuse.rate"], measures, 3)
    assert [str(column.dtype) for column in study.columns.values()] == [
        *("int64", "float64", "float64", "float64", "uint64", "object")
    ]
    assert study["diffuse.rate"].tolist() == RATES.tolist()
    assert close(study["max(last)"], [rod(rate).max() for rate in RATES])
    assert study.ok.all()
    assert study.summary["points"] == len(set(study["hash(last)"])) == 3
    assert (study.best.point, study.best.values) == (0, {"diffuse.rate": 0.4})
    assert (study.best.flags, study.best.value) == ("--set diffuse.rate=0.4", study["max(last)"][0])
    assert study.highest("max(last)").patches == ["diffuse.rate=0.1"]
    assert not list(Path("tmp").iterdir())


def test_stacks_series_and_inputs(heat):
    starts = np.random.default_rng(1).random((2, 256), "f4")
    vary = {"write0": starts, "diffuse.rate": RATES}
    series = "max(diffuse@0-99:33.next)"
    study = heat.sweep(vary, measures=series, stack=["last"])
    points = [(rate, start) for start in starts for rate in RATES]
    assert not list(Path("tmp").iterdir())
    assert study["last"].dtype == np.float32
    assert close(study.arrays["last"], [rod(rate, 200, start) for rate, start in points])
    peaks = [[rod(rate, n, start).max() for n in (1, 34, 67, 100)] for rate, start in points]
    assert close(study[series], peaks)
    assert close(study.to_pandas()[series][4], peaks[4])
    one = study.to_xarray()["last"].sel({"write0": 1, "diffuse.rate": 0.4})
    assert close(one, rod(0.4, 200, starts[1]))


@pytest.mark.parametrize(("infer", "points", "method"), [(False, 3, "rerun"), (True, 100, "graph")])
def test_a_program_without_a_trace(infer, points, method):
    rates = np.linspace(0.1, 0.4, points)
    options = {"program": [BUILD / "examples/heat", "{rate}"], "infer": infer, "jobs": 2}
    study = clreplay.sweep({"rate": rates}, measures="max(last)", **options)
    assert (study.summary["method"], study.targets) == (method, ["rate"])
    assert close(study["max(last)"], [rod(rate).max() for rate in rates])


def test_each_spelling_of_values(scaled):
    forms = [[2, 4, 6], range(2, 7, 2), np.arange(2, 7, 2, "u1"), "2..6:2", {6, 4, 2}]
    forms += [pandas.Series([2.0, 4, 6]), (by for by in (np.int8(2), "4", 6))]
    for by in forms:
        study = scaled.sweep({"scale.by": by}, measures="sum(last)")
        assert study["sum(last)"].tolist() == [800 + 28 * by for by in (2, 4, 6)]


def test_arrays_vectors_and_texts_as_values(scaled):
    more = [np.full(8, 5, "u4"), None, np.arange(8, dtype="u4")]
    vary = {"scale.more": more, "scale.unused": [(1, 2)], "define:GAIN": ["max(1,2)", "-(-3)"]}
    study = scaled.sweep(vary, measures="sum(last)", set={"scale.by": 1})
    assert study["scale.more"].tolist() == [0, 0, 1, 1, 2, 2]
    assert study["define:GAIN"].tolist() == ["max(1,2)", "-(-3)"] * 3
    assert study["sum(last)"].tolist() == [28 * g + m for m in (40, 0, 28) for g in (2, 3)]


def test_large_integers_stay_exact():
    record("readable", "noted")
    steps = np.array([2**64 - 1, 2**53 + 1, 3], "u8")
    study = clreplay.open("t.cltrace").sweep({"note.step": steps}, measures="max(last)")
    assert study["note.step"].tolist() == study["max(last)"].tolist() == steps.tolist()


@pytest.mark.parametrize("shape", [dict, pandas.DataFrame, "records"])
def test_a_table_of_points(scaled, shape):
    table = {"scale.by": [1, 2, 1234], "define:GAIN": [1, 1, 2]}
    points = pandas.DataFrame(table).to_dict(shape) if shape == "records" else shape(table)
    study = scaled.sweep(points=points, measures="sum(last)")
    assert study["sum(last)"].tolist() == [800 + 28 * by for by in (1, 2, 2468)]
    assert study.to_xarray()["sum(last)"].dims == ("point",)


def test_pandas_and_xarray(scaled, monkeypatch):
    vary = {"scale.by": [3, 1, 2], "define:GAIN": [1, 2]}
    study = scaled.sweep(vary, measures=["sum(last)", "hash(last)"])
    frame = study.to_pandas()
    assert list(frame) == [*vary, "sum(last)", "hash(last)", "status"]
    assert frame.loc[3].tolist()[:3] == [1, 2, 856]
    sums = study.to_xarray()["sum(last)"]
    assert sums.dims == tuple(vary)
    assert (sums == 800 + 28 * sums["scale.by"] * sums["define:GAIN"]).all()

    some = scaled.sweep(vary, measures="sum(last)", where="by * GAIN < 6")
    assert some.to_xarray().sizes == {"point": 5}
    grid = some.to_xarray(grid=True)["sum(last)"].values
    assert np.array_equal(grid, [[828, 856], [856, 912], [884, np.nan]], equal_nan=True)

    monkeypatch.setitem(sys.modules, "xarray", None)
    with pytest.raises(ImportError, match=r"to_xarray\(\) needs xarray"):
        study.to_xarray()


def test_a_failed_point_is_a_row(caplog):
    record("readable", "risky")
    study = clreplay.open("t.cltrace").sweep({"risky.how": [0, 1, 5]}, measures="last[0]")
    assert study.ok.tolist() == [True, False, True]
    assert np.array_equal(study["last[0]"], [0, np.nan, 5], equal_nan=True)
    assert study["status"][1].startswith("crashed")
    assert "1 of 3 points failed" in caplog.text
    assert study.highest("last[0]").point == 2


def test_a_result_file_is_resumed_merged_and_opened(scaled):
    vary = {"scale.more": [np.full(8, value, "u4") for value in range(4)]}
    expected = [84 + 8 * value for value in range(4)]
    stack = {"last": "all.npy"}
    for shard in range(2):
        options = {"output": "r.csv", "shard": f"{shard}/2", "stack": stack}
        study = scaled.sweep(vary, measures="sum(last)", **options)
        assert [array.sum() for array in study["last"]] == study["sum(last)"].tolist()
        study.save(f"{shard}.csv")
    merged = clreplay.merge("0.csv", "1.csv", output="r.csv", maximize="sum(last)", stack=stack)
    assert (merged["sum(last)"].tolist(), merged.best.point) == (expected, 3)
    assert [array.sum() for array in merged["last"]] == expected

    scaled.sweep(vary, measures="sum(last)", output="r.csv")
    Path("r.csv").write_text("".join(Path("r.csv").read_text().splitlines(True)[:-1]))
    assert len(clreplay.open_study("r.csv")) == 3
    resumed = scaled.sweep(vary, measures="sum(last)", output="r.csv", resume=True)
    assert (resumed.summary["resumed"], resumed["sum(last)"].tolist()) == (3, expected)

    Path("r.csv").unlink()
    assert pickle.loads(pickle.dumps(resumed)).lowest("sum(last)").value == 84


def test_released_result_files_open():
    paths = sorted((ROOT / "tests/sweep/release-0.1.0").glob("*.csv"))
    assert paths
    for path in paths:
        study, frame = clreplay.open_study(path), pandas.read_csv(path)
        assert list(study.columns) == list(frame)
        assert study[study.targets[0]].tolist() == frame[study.targets[0]].tolist()
    shutil.copy(path, "bare.csv")
    bare = clreplay.open_study("bare.csv")
    assert (len(bare), bare.targets) == (len(study), [])
    with pytest.raises(clreplay.InputError, match="needs the label"):
        bare.to_html()


def test_progress_comes_for_many_points_at_once(scaled):
    seen = []
    points = 20_000
    values = np.random.default_rng(1).permutation(points)
    options = {"measures": "last[1]", "progress": lambda *counts: seen.append(counts)}
    study = scaled.sweep({"scale.by": values}, executor="batched", **options)
    assert np.array_equal(study["last[1]"], values + 100)
    assert seen[-1] == (points, points)
    assert len(seen) < points / 10


@pytest.mark.parametrize(
    ("vary", "options", "kind", "message"),
    [
        ({"diffuse.rat": [1]}, {}, clreplay.InputError, "the nearest is rate"),
        ({"diffuse.cells": np.arange(9999) + 0.5}, {}, clreplay.InputError, "no value for int"),
        ({"diffuse.rate": []}, {}, clreplay.InputError, "diffuse.rate has no values"),
        ({"diffuse.now": [np.zeros(256)]}, {}, clreplay.InputError, "double"),
        ({"define:A": ["(", "1"]}, {}, clreplay.InputError, "leaves a bracket open"),
        (["diffuse.rate=1"], {}, TypeError, "takes a dict"),
        ({"diffuse.rate": [1]}, {"resume": True}, TypeError, "need output"),
        ({"diffuse.rate": [1]}, {"budjet": 3}, TypeError, "the nearest is budget"),
        ({}, {"points": {"a": [1], "b": [1, 2]}}, clreplay.InputError, "a has 1, b has 2"),
    ],
)
def test_a_mistake_is_named(vary, options, kind, message):
    with pytest.raises(kind, match=message):
        clreplay.open(HEAT).sweep(vary, **options)
