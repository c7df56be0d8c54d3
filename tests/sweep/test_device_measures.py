"""Measures that the device computes, against NumPy on awkward values."""

import os
from pathlib import Path

import numpy as np
import pytest

from support.faults import FAULTY
from support.harness import BUILD, counted, counting, execute, record, sweep

# Three levels of the device's tree, with a last leaf that is not full.
SIZE = 300_064
TYPES = {
    "float": "f4",
    "double": "f8",
    "half": "f2",
    "float3": "f4",
    "long": "i8",
    "ulong": "u8",
    "char": "i1",
}
ELEMENT = 101
FUNCTIONS = ("sum", "mean", "min", "max", "l2", "maxerr")


def real_rows(dtype, size):
    """Each is a way in which a sum's order matters, or a value that devices get wrong."""
    random = np.random.default_rng(size)
    count, limits = size // np.dtype(dtype).itemsize, np.finfo(dtype)
    bits = limits.nmant + 1

    def spread(lowest, highest):
        return random.random(count) * 2.0 ** random.integers(lowest, highest, count)

    def planted(row, *values):
        row[np.sort(random.choice(count, len(values), replace=False))] = values
        return row

    def after(first, row):
        row[0] = first
        return row

    signs = random.choice([-1.0, 1.0], count)
    rows = [
        random.random(count),
        spread(-60, 8),
        -spread(-60, 8),
        signs * spread(-40, 8),
        signs * spread(-60, 0) + np.sin(np.arange(count) / 3000),
        # Ties, above and below a power of two, for the sum and for the squares.
        after(1.5, signs * random.integers(0, 8, count) * 2.0**-54),
        after(1.0, signs * random.integers(0, 4, count) * 2.0**-54),
        after(2 - 2.0 ** (1 - bits), random.integers(0, 2**20, count) * 2.0**-53),
        after(1.0, random.integers(0, 4, count) * 2.0**-32),
        planted(spread(-30, 0), 2.0**14, -(2.0**14), 2.0**15, -(2.0**15)),
        signs * random.integers(0, 100, count) * float(limits.smallest_subnormal),
        planted(random.random(count), limits.max, limits.max, -limits.max),
        np.full(count, -0.0),
        after(-0.0, np.zeros(count)),
        after(0.0, np.full(count, -0.0)),
        planted(spread(-60, 8), np.nan),
        planted(spread(-60, 8), -np.inf, -np.inf),
        planted(spread(-60, 8), np.inf, -np.inf),
    ]
    return [row.astype(dtype).tobytes() for row in rows]


def write_table(size, *dtypes):
    random = np.random.default_rng(1)
    rows = [row for dtype in dtypes for row in real_rows(dtype, size)]
    rows += [random.bytes(size), b"\xff" * size, b"\x80" * size, b"\x7f" * size]
    Path("table.bin").write_bytes(b"".join(rows))
    return rows


def elements(row, name):
    values = np.frombuffer(row, TYPES[name])
    return values.reshape(-1, 4)[:, :3].ravel() if name.endswith("3") else values


@np.errstate(all="ignore")
def model(values, recorded):
    """`cumsum` adds in order, and `argmin` takes the first NaN or the first of equal values."""
    reals = values.astype("f8")
    if values.dtype.kind == "f":
        total = float(0.0 + np.cumsum(reals)[-1])
        is_same = (values == recorded) | (np.isnan(values) & np.isnan(recorded))
        error = float(np.where(is_same, 0, np.abs(reals - recorded.astype("f8"))).max())
    else:
        total = sum(values.tolist())
        error = np.abs(values.astype(object) - recorded.astype(object)).max()
    return {
        "sum": total,
        "mean": float(total) / len(values),
        "min": values[values.argmin()].item(),
        "max": values[values.argmax()].item(),
        "l2": float(np.sqrt(np.cumsum(reals.astype(np.longdouble) ** 2)[-1])),
        "maxerr": error,
        "element": values[ELEMENT].item(),
    }


def measures_of(name):
    columns = {function: f"{function}(last:{name})" for function in FUNCTIONS}
    return columns | {"element": f"last:{name}[{ELEMENT}]"}


def check_sweep(outputs, names, *options):
    """Returns how often the device has reduced an output."""
    measures = ["hash(last)", *(text for name in names for text in measures_of(name).values())]
    arguments = [f"--vary=pick.p=0..{len(outputs) - 1}", *(f"--measure={m}" for m in measures)]
    totals, rows = sweep(*arguments, *options, env=counting())
    assert "on the host" not in totals["messages"]
    for point, output in enumerate(outputs):
        Path(f"{point}.bin").write_bytes(output)
    hashes = execute("xxhsum", "-H3", *(f"{n}.bin" for n in range(len(outputs)))).stdout
    for row, output, line in zip(rows, outputs, hashes.splitlines(), strict=True):
        assert row["status"] == "ok"
        assert row["hash(last)"] in line
        for name in names:
            expected = model(elements(output, name), elements(outputs[0], name))
            for function, column in measures_of(name).items():
                found = type(expected[function])(row[column])
                assert repr(found) == repr(expected[function]), (row["point"], column)
    return counted()["clr_measure_parts"]


def test_real_numbers_give_the_values_of_the_sums_in_order(driver):
    table = write_table(SIZE, "f4", "f8")
    record("tables", "whole", SIZE)
    options = ("--measure-on=device", "--executor=batched")
    assert check_sweep(table, ["float", "double"], *options) > 0


@pytest.mark.parametrize("place", ["device", "host"])
def test_each_kind_of_element_gives_the_same_values_in_both_places(place):
    table = write_table(20_000, "f2", "f4", "f8")
    record("tables", "whole", 20_000)
    reductions = check_sweep(table, TYPES, f"--measure-on={place}", "--executor=plain")
    assert reductions >= len(table) * len(TYPES) if place == "device" else reductions == 0


@pytest.mark.parametrize("executor", ["plain", "batched"])
@pytest.mark.parametrize("read", ["unaligned", "write_only", "rectangle"])
def test_an_output_that_a_kernel_cannot_read_in_place(read, executor):
    size = 28 * 101
    table = write_table(size, "f4")
    record("tables", read, size)
    if read == "rectangle":
        table = [np.frombuffer(row, "u1").reshape(-1, 28)[:, :12].tobytes() for row in table]
    assert check_sweep(table, ["float"], "--measure-on=device", f"--executor={executor}") > 0


def test_an_output_that_is_saved_stays_on_the_host():
    table = write_table(1024, "f4")
    record("tables", "whole", 1024)
    options = ("--measure=max(last:float)", "--save=last=out{point}.bin", "--measure-on=device")
    totals, rows = sweep("--vary=pick.p=0..1", *options)
    assert "measured on the host: --save last=out{point}.bin needs the bytes" in totals["messages"]
    assert Path("out1.bin").read_bytes() == table[1]
    assert float(rows[1]["max(last:float)"]) == elements(table[1], "float").max()


@pytest.mark.parametrize(
    ("fault", "reason"), [("skip", "gives another value for --measure max"), ("refuse", "refuse")]
)
def test_the_host_measures_if_the_driver_gets_the_reduction_wrong(fault, reason):
    table = write_table(1024, "f4")
    record("tables", "whole", 1024)
    env = os.environ | {
        "OPENCL_LAYERS": str(BUILD / "tests/libfaulty_layer.so"),
        "FAULT": f"{fault} clr_measure_nodes 0 0 1",
        "FAULT_DRIVER": FAULTY,
        "OCL_ICD_VENDORS": FAULTY,
    }
    options = ("--measure=max(last:float)", "--measure-on=device")
    totals, rows = sweep("--vary=pick.p=0..4", *options, env=env)
    assert reason in totals["messages"].split("measured on the host: ")[1]
    assert [float(row["max(last:float)"]) for row in rows] == [
        elements(row, "float").max() for row in table[:5]
    ]
