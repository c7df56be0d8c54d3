"""Files to compare with, slices, arithmetic and series, against NumPy."""

import csv
from pathlib import Path

import numpy as np
import pytest

from support import pictures
from support.harness import (
    SANITIZED,
    clreplay,
    counted,
    counting,
    last_message,
    program,
    record,
    sweep,
)

CELLS, STEPS = 240, 12
GAINS = (0.5, 0.7, -0.9, 1.1, 0.3)
VARY = "--vary=advance.gain=" + ",".join(map(str, GAINS))


def history(gain, cells=CELLS, steps=STEPS):
    """The field after each launch."""
    fields = [(np.arange(cells) * 37 % 101 - 50).astype("f4")]
    for _ in range(steps):
        fields.append(fields[-1] * np.float32(gain) + np.float32(0.25))
    return np.array(fields[1:], "f8")


def rmse(one, other, **more):
    return np.sqrt(np.mean((one - other) ** 2, **more))


def flags(measures):
    return [f"--measure={measure}" for measure in measures]


def check(rows, models):
    for row, gain in zip(rows, GAINS, strict=True):
        assert row["status"] == "ok"
        for measure, model in models.items():
            expected = np.atleast_1d(model(history(gain), gain))
            found = np.array(row[measure].split(), "f8")
            assert found.shape == expected.shape, measure
            np.testing.assert_allclose(found, expected, 1e-12, err_msg=measure)


def check_both_executors(models, *options):
    check(sweep(VARY, *flags(models), "--executor=plain", *options)[1], models)
    text = Path("r.csv").read_text()
    sweep(VARY, *flags(models), "--executor=batched", *options)
    assert Path("r.csv").read_text() == text


def rerun(options, *words, **more):
    command = ["--", *program("fields", *words)]
    clreplay("sweep", "--rerun", "-o", "r.csv", *options, *command, **more)
    with open("r.csv", newline="") as file:
        return list(csv.DictReader(file))


def refusal(measure, option="--measure"):
    arguments = ("t.cltrace", VARY, f"{option}={measure}", "-o", "r.csv")
    return last_message(clreplay("sweep", *arguments, code=2))


def models_with_files():
    seen = np.random.default_rng(1).normal(0, 9, CELLS)
    np.save("obs (1), new.npy", seen)
    np.save("big.npy", seen.astype(">f4"))
    np.save("whole.npy", np.asfortranarray(seen.astype("i2").reshape(12, 20)))
    np.save("part.npy", seen[10:50:3].astype("f2"))
    seen.astype("f4").tofile("raw.bin")
    single = seen.astype("f4")
    return {
        "std(last)": lambda h, _: h[-1].std(),
        "rmse(last,file:obs (1), new.npy)": lambda h, _: rmse(h[-1], seen),
        "RMSE( last , file:big.npy )": lambda h, _: rmse(h[-1], single),
        "rmse(last,file:whole.npy)": lambda h, _: rmse(h[-1], seen.astype("i2")),
        "rmse(last[10:50:3],file:part.npy)": lambda h, _: rmse(
            h[-1, 10:50:3], seen[10:50:3].astype("f2")
        ),
        "rmse(last[-7:],file:raw.bin)": lambda h, _: rmse(h[-1, -7:], single[-7:]),
        "maxerr(last,file:raw.bin)": lambda h, _: abs(h[-1] - single).max(),
        "maxerr(last,file:whole.npy)": lambda h, _: abs(h[-1] - seen.astype("i2")).max(),
    }


def test_a_file_of_any_type_is_compared_with():
    record("fields", CELLS, STEPS)
    recorded = history(0.5)[-1]
    check_both_executors(
        models_with_files()
        | {
            "rmse(last)": lambda h, _: rmse(h[-1], recorded),
            "maxerr(last[5::7])": lambda h, _: abs(h[-1] - recorded)[5::7].max(),
        }
    )


def test_integers_are_compared_exactly():
    values = np.array([[2**63 + 5, 1, 2**64 - 1, 7]] * 2, "u8")
    values.tofile("table.bin")
    np.save("signed.npy", np.array([-(2**63), 1, 0, 7], "i8"))
    record("tables", "whole", 32)
    measures = ("maxerr(last:ulong,file:signed.npy)", "sum(last:ulong[::2])-last:ulong[-1]")
    _, rows = sweep("--vary=pick.p=1", *flags(measures))
    assert [int(rows[0][measure]) for measure in measures] == [2**64 + 5, 2**64 + 2**63 - 3]


def test_a_png_is_compared_in_the_order_of_the_outputs_colours():
    outputs = np.random.default_rng(1).integers(0, 256, (2, 6, 8, 4), "u1")
    outputs.tofile("table.bin")
    seen = outputs[0]
    pictures.write("rgba.png", seen[..., [2, 1, 0, 3]])
    pictures.write("rgb.png", seen[..., 2::-1])
    pictures.write("grey.png", seen[..., 1].astype("u2"))
    record("tables", "whole", seen.size)
    apart = outputs[1].astype(int) - seen
    models = {
        "rmse(last:bgra[6,8],file:rgba.png)": rmse(apart, 0),
        "rmse(pick.out:bgra[6,8][2:,:,0],file:rgba.png)": rmse(apart[2:, :, 0], 0),
        "rmse(last:bgra[6,8][...,:3],file:rgb.png)": rmse(apart[..., :3], 0),
        "rmse(last:bgra[6,8][...,2::-1],file:rgb.png)": rmse(apart[..., :3], 0),
        "maxerr(last:uchar4[6,8][...,1],file:grey.png)": abs(apart[..., 1]).max(),
    }
    _, rows = sweep("--vary=pick.p=0,1", *flags(models))
    assert [float(rows[0][measure]) for measure in models] == [0] * len(models)
    assert [float(rows[1][measure]) for measure in models] == pytest.approx([*models.values()])
    Path("rgb.png").write_bytes(Path("rgb.png").read_bytes()[:90])
    arguments = ("t.cltrace", "--vary=pick.p=0", "--measure=rmse(last,file:rgb.png)", "-o", "r.csv")
    assert "rgb.png: " in last_message(clreplay("sweep", *arguments, code=2))


def test_slices_follow_numpy():
    record("fields", CELLS, STEPS)
    bounds = ("", "0", "7", "-1", "-100", "239")
    slices = [
        f"{a}:{b}:{c}" for a in bounds for b in (*bounds, "240") for c in ("", "-1", "9", "-50")
    ]
    slices += ["100:200", " 5 : ", ":", "-240"]

    def selected(text, array):
        parts = [int(part) if part.strip() else None for part in text.split(":")]
        return np.atleast_1d(array[slice(*parts) if ":" in text else parts[0]])

    # The order of the elements shows in the distance from a ramp.
    models = {}
    for text in slices:
        count = len(selected(text, np.arange(CELLS)))
        if count:
            np.save(f"{count}.npy", np.arange(count))
            models[f"rmse(last[{text}],file:{count}.npy)"] = lambda h, _, text=text, n=count: rmse(
                selected(text, h[-1]), np.arange(n)
            )
    assert len(models) > 60
    check(sweep(VARY, *flags(models))[1], models)


def test_shapes_and_vectors_have_axes():
    record("fields", CELLS, STEPS)
    plane = np.arange(CELLS).reshape(12, 20)
    np.save("plane.npy", plane)
    np.save("lanes.npy", np.ones((CELLS // 4, 3)))
    np.save("padded.npy", np.ones((CELLS // 4, 4)))
    check_both_executors(
        {
            "mean(last:float[12,20])": lambda h, _: h[-1].mean(),
            "last:float[12,20][3,-2]": lambda h, _: h[-1, 78],
            "last:[-1,20][78]": lambda h, _: h[-1, 78],
            "sum(last:float[12,20][3])": lambda h, _: h[-1, 60:80].sum(),
            "l2(last:[4,-1,10][::-2,1:,3:8])": lambda h, _: np.linalg.norm(
                h[-1].reshape(4, 6, 10)[::-2, 1:, 3:8]
            ),
            "rmse(last:[12,20][::-1,4:],file:plane.npy)": lambda h, _: rmse(
                h[-1].reshape(12, 20)[::-1, 4:], plane[::-1, 4:]
            ),
            "last:float4[-5]": lambda h, _: h[-1, -5],
            "last:float3[2,1]": lambda h, _: h[-1, 9],
            "sum(last:float4[:,2])": lambda h, _: h[-1, 2::4].sum(),
            "l2(last:float3[3:9])": lambda h, _: np.linalg.norm(h[-1].reshape(-1, 4)[3:9, :3]),
            "min(last:float3[...,-1])": lambda h, _: h[-1, 2::4].min(),
            "std(last:float3)": lambda h, _: h[-1].reshape(-1, 4)[:, :3].std(),
            "rmse(last:float3,file:lanes.npy)": lambda h, _: rmse(h[-1].reshape(-1, 4)[:, :3], 1),
            "rmse(last:float3[1:],file:padded.npy)": lambda h, _: rmse(
                h[-1].reshape(-1, 4)[1:, :3], 1
            ),
        }
    )


def test_arithmetic_takes_measures_constants_and_variables():
    record("fields", CELLS, STEPS, 4)
    models = {
        "sum(read0)/sum(read1)": lambda h, _: h[3].sum() / h[7].sum(),
        "(max(last) - min(last))**2/-pi": lambda h, _: -(np.ptp(h[-1]) ** 2) / np.pi,
        "max(last[0], last[1], min(read0))": lambda h, _: max(*h[-1, :2], h[3].min()),
        "sqrt(abs(mean(last[1:])*gain))+shift": lambda h, g: abs(h[-1, 1:].mean() * g) ** 0.5 + 6,
        "advance.gain > 0 ? 1 / advance@2.v[3] : 2*last[4]*last[4]": lambda h, g: (
            1 / h[2, 3] if g > 0 else 2 * h[-1, 4] ** 2
        ),
    }
    check_both_executors(models, "--open-loop", "--set=base=3", "--set=shift=expr:2*base")


def test_a_formula_is_a_goal_and_its_result_file_serves_as_points():
    record("fields", CELLS, STEPS)
    goal = "--minimize=-0.5*max(last)"
    totals, rows = sweep(VARY, goal, "--measure=advance@*.v[0]")
    assert totals["best"]["point"] == GAINS.index(1.1)
    Path("r.csv").rename("points.csv")
    assert sweep("--points=points.csv", goal, "--measure=advance@*.v[0]")[1] == rows


def test_time_is_a_number_too_and_a_formula_can_fail_a_point():
    record("fields", CELLS, STEPS)
    measures = ("time", "1e3*time + 0*max(advance@*.v)", "6 // (gain > 0) + 0*last[0]")
    _, rows = sweep(VARY, *flags(measures), code=1)
    assert "divides an integer by zero" in rows.pop(2)["status"]
    for row in rows:
        assert float(row["time"]) > 0
        assert set(map(float, row[measures[1]].split())) == {1e3 * float(row["time"])}
        assert float(row[measures[2]]) == 6


def test_a_series_has_a_value_for_each_launch_or_read(driver):
    record("fields", CELLS, STEPS, 3)
    frames = history(0.6)
    np.save("frames.npy", frames)
    np.save("curve.npy", frames.max(1))
    np.save("one.npy", frames[0])
    models = {
        "max(advance@*.v)": lambda h, _: h.max(1),
        "sum(advance@1-11:5.v)": lambda h, _: h[1:12:5].sum(1),
        "advance@*.v[-1]": lambda h, _: h[:, -1],
        "min(read*)": lambda h, _: h[2::3].min(1),
        "std(read1-3:2:float[9:])": lambda h, _: h[5::6, 9:].std(1),
        "maxerr(read*)": lambda h, _: abs(h - history(0.5))[2::3].max(1),
        "rmse(advance@0-11.v,file:frames.npy)": lambda h, _: rmse(h, frames, axis=1),
        "rmse(advance@2-4.v,file:one.npy)": lambda h, _: rmse(h[2:5], frames[0], axis=1),
        "(max(advance@*.v) - min(advance@*.v))/l2(last)": lambda h, _: (
            np.ptp(h, 1) / np.linalg.norm(h[-1])
        ),
        "max(abs(advance@*.v[7]))": lambda h, _: abs(h[:, 7]).max(),
        "rmse(max(advance@*.v),file:curve.npy)": lambda h, _: rmse(h.max(1), frames.max(1)),
    }
    check_both_executors(models, "--open-loop")


def check_device(measures, *options):
    """Returns how often the device has derived an array."""
    sweep(*options, *flags(measures), "--measure-on=host")
    text = Path("r.csv").read_text()
    totals, _ = sweep(*options, *flags(measures), "--measure-on=device", env=counting())
    assert "on the host" not in totals["messages"]
    assert Path("r.csv").read_text() == text
    return counted()["clr_measure_derive"]


def test_the_device_gives_the_hosts_bits(driver):
    record("fields", CELLS, STEPS)
    np.save("obs.npy", np.random.default_rng(1).normal(0, 9, CELLS))
    series = "advance@*.v:[12,20][::-2,3:]"
    measures = (f"std({series})", f"rmse({series},file:obs.npy)", f"mean({series})")
    assert check_device(measures, VARY, "--executor=batched") >= 3 * STEPS


def test_the_device_takes_integers_padding_and_values_that_are_not_finite():
    rows = np.random.default_rng(1).integers(-(2**15), 2**15, (3, 1000), "i2")
    rows.tofile("table.bin")
    np.save("bytes.npy", rows[0].astype("u1"))
    np.save("odd.npy", np.where(np.arange(1000) == 4, np.inf, rows[1]))
    record("tables", "whole", 2000)
    out = "last:short3"
    measures = (f"std({out})", f"maxerr({out},file:bytes.npy)", f"rmse({out}[1:])")
    measures += (f"rmse({out},file:odd.npy)", f"hash({out}[::-1])")
    assert check_device(measures, "--vary=pick.p=0..2", "--executor=plain") >= 3 * len(measures)

    totals, _ = sweep("--vary=pick.p=0", "--measure=std(last:long)", "--measure-on=device")
    assert "on the host: --measure std(last:long) needs integers of over" in totals["messages"]


def test_a_series_of_hashes_has_those_of_the_launches():
    record("fields", CELLS, STEPS)
    singles = [f"hash(advance@{n}.v)" for n in (2, 3, 4)]
    _, rows = sweep(VARY, *flags(["hash(advance@2-4.v)", *singles]))
    for row in rows:
        assert row["hash(advance@2-4.v)"].split() == [row[single] for single in singles]


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds on to freed memory")
@pytest.mark.parametrize("vary", ["advance.gain=0.5,0.7", "advance@399.gain=0.5,0.7"])
def test_a_series_does_not_hold_its_buffers(vary):
    """They would take 800 MiB, on the host or, if points share the work, on the device."""
    cells = 1 << 19
    record("fields", cells, 400)
    _, rows = sweep(f"--vary={vary}", "--measure=advance@*.v[0]", "--memory-limit=700M")
    found = np.array(rows[0]["advance@*.v[0]"].split(), "f8")
    assert (found == history(0.5, 1, 400)[:, 0]).all()


def test_a_rerun_gives_the_same_values():
    models = models_with_files() | {
        "gain*sum(read0[::2])/sum(read1)": lambda h, g: g * h[5, ::2].sum() / h[11].sum(),
        "min(read*)": lambda h, _: h[5::6].min(1),
    }
    check(rerun([VARY, *flags(models)], CELLS, STEPS, 6), models)
    rerun_text = Path("r.csv").read_text()
    record("fields", CELLS, STEPS, 6)
    sweep(VARY, *flags(models), "--open-loop")
    assert Path("r.csv").read_text() == rerun_text


def test_the_series_of_reruns_may_differ_in_length():
    rows = rerun(["--vary=steps=1,3", "--measure=min(read*)"], CELLS, "{steps}", 1)
    found = [[float(text) for text in row["min(read*)"].split()] for row in rows]
    assert found == [list(history(0.5)[:steps].min(1)) for steps in (1, 3)]


def test_series_and_files_in_merge_and_resume():
    record("fields", CELLS, STEPS)
    np.save("obs.npy", history(0.6)[-1])
    options = (VARY, "--measure=min(advance@*.v)", "--minimize=rmse(last,file:obs.npy)")
    totals, rows = sweep(*options)
    whole = Path("r.csv").read_text()
    assert totals["best"]["point"] == 0
    # A spreadsheet would compute "-1 -2".
    assert rows[0]["min(advance@*.v)"].startswith(" -24.75 -12.125 ")

    for shard in range(2):
        clreplay("sweep", "t.cltrace", *options, f"--shard={shard}/2", "-o", f"{shard}.csv")
    clreplay("merge", "1.csv", "0.csv", "-o", "all.csv")
    assert Path("all.csv").read_text() == whole

    Path("r.csv").write_text("".join(whole.splitlines(keepends=True)[:3]))
    assert sweep(*options, "--resume")[0]["resumed"] == 2
    assert Path("r.csv").read_text() == whole

    resume = ("sweep", "t.cltrace", *options, "-o", "r.csv", "--resume")
    Path("r.csv").write_text(whole.replace(" -12.125 ", " #NAME? "))
    assert "which no sweep writes" in last_message(clreplay(*resume, code=2))
    Path("r.csv").write_text(whole)
    np.save("obs.npy", history(0.7)[-1])
    assert "names has changed" in last_message(clreplay(*resume, code=2))


def test_what_cannot_be_measured_is_named():
    record("fields", CELLS, STEPS, 6)
    np.save("short.npy", np.zeros((7, 5)))
    Path("odd.bin").write_bytes(bytes(4 * CELLS - 1))
    Path("obs.csv").write_text("1,2\n" * CELLS)
    reasons = {
        "rmse(read0,file:short.npy)": "short.npy has 35 double elements [7,5], and read0 has 240",
        "rmse(read0,file:odd.bin)": "959 bytes, which is no whole number of float elements",
        "rmse(read0,file:obs.csv)": "save the array as .npy",
        "rmse(read0,file:none.npy)": "cannot read none.npy",
        "rmse(read0,obs.npy)": "compares with file:PATH",
        "sum(read0,file:short.npy)": "sum takes one argument",
        "rmse(max(read*),file:short.npy)": "and max(read*) has 2",
        "rmse(read0:[12,20][:5,:7],file:short.npy)": "shape [7,5], and what is measured of",
        "mean(read0:float[12,20][0,20])": "axis 1 of read0:float[12,20] has the indices 0 to 19",
        "mean(read0[100:241])": "read0 has the elements 0 to 239",
        "read0[-241]": "read0 has the elements 0 to 239",
        "mean(read0[9:9])": "is empty",
        "mean(read0[::0])": "a step other than 0",
        "mean(read0[1,2])": "give a shape",
        "sum(read0[::2][:9])": "one pair of brackets takes all axes",
        "read0[1:3]": "take a measure of them",
        "max(advance@0-12.v)": "the trace has advance@0 to advance@11",
        "max(advanse@*.v)": "the nearest is advance",
        "max(read*)/max(advance@*.v)": "has 12 values, and the series before it has 2",
        "sum(read0*2+1)": "put arithmetic around measures",
        "sum(abs(read0[1]))": "sum takes an output",
        "median(read0)": "clreplay measures hash(OUT)",
        "2*gain": "clreplay measures hash(OUT)",
        "sum(read0)/gian": '"gian" is no target',
        "sum(read0": "the ) of sum is missing",
    }
    for measure, reason in reasons.items():
        assert reason in refusal(measure), measure
    assert "as in mean(max(advance@*.v))" in refusal("max(advance@*.v)", "--minimize")
    over = ("t.cltrace", VARY, "--measure=rmse(last,file:obs.csv)", "-o", "obs.csv")
    assert "--measure" in last_message(clreplay("sweep", *over, code=2))
    assert Path("obs.csv").read_text().startswith("1,2")
