"""The library in a process that is not its own: another locale, closed descriptors, its files."""

import csv
import functools
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.harness import BUILD, DRIVERS, ROOT, SANITIZED, clreplay, execute

RATES = [0.125 + step / 32 for step in range(1, 13)]
DEVICES = [DRIVERS[0], DRIVERS[0]]


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    program = tmp_path_factory.mktemp("host") / "host"
    checks = ["-fsanitize=address,undefined"] if SANITIZED else []
    library = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lclreplay"]
    execute("cc", *checks, f"-I{ROOT}/include", ROOT / "tests/api/host.c", *library, "-o", program)
    return program


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    execute("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE")
    return folder


@pytest.fixture(autouse=True)
def trace(scratch):
    shutil.copy(ROOT / "traces/heat.cltrace", "t.cltrace")


@functools.cache
def middle(rate):
    return float(execute(BUILD / "examples/heat", rate).stdout.split()[-1])


def seen(word):
    lines = [line.partition(" ") for line in Path("seen").read_text().splitlines()]
    return [rest for first, _, rest in lines if first == word]


def check_files():
    with open("r.csv", newline="") as file:
        rows = [
            (float(row["diffuse.rate"]), float(row["last[128]"])) for row in csv.DictReader(file)
        ]
    assert rows == [(rate, middle(rate)) for rate in RATES]
    assert np.fromfile("out.bin", "f4")[128] == middle(0.125)


@pytest.mark.parametrize("how", ["setlocale", "uselocale"])
def test_a_decimal_comma_reaches_only_the_host(host, locales, how):
    execute(
        host, how, "t.cltrace", *DEVICES, env=os.environ | {"LOCPATH": locales, "LC_ALL": "de_DE"}
    )
    check_files()
    assert sorted(seen("point")) == sorted(
        f"{rate} " + f"{middle(rate):.17g}".replace(".", ",") for rate in RATES
    )
    assert set(seen("note")) == set(seen("end")) == {"0,5"}
    assert seen("launch") == ["0.25 0,5"]
    assert json.loads(*seen("info"))["kernels"][0]["arguments"][2]["values"] == ["0.25"]
    assert json.loads(*seen("run"))["profile"][0]["seconds"] > 0


@pytest.mark.parametrize("variable", ["LC_ALL", "LC_NUMERIC", "LANG"])
def test_a_driver_that_sets_the_locale(locales, variable):
    env = {name: text for name, text in os.environ.items() if not name.startswith(("LC_", "LANG"))}
    env |= {"LOCPATH": locales, variable: "de_DE"}
    env |= {"OPENCL_LAYERS": BUILD / "tests/liblocale_layer.so"}
    options = ["--vary=diffuse.rate=lin:0.15625:0.5:12", "--measure=last[128]", "-o", "r.csv"]
    assert "has set the locale" in clreplay("sweep", "t.cltrace", *options, env=env).stderr
    clreplay("run", "t.cltrace", "--set=diffuse.rate=0.125", "--save=last=out.bin", env=env)
    check_files()


@pytest.mark.parametrize(("closing", "left"), [("<&- >&- 2>&-", ""), (">&-", "0 2")])
def test_closed_descriptors_stay_closed(host, closing, left):
    execute("sh", "-c", f'exec "$@" </dev/null {closing}', "-", host, "none", "t.cltrace", *DEVICES)
    check_files()
    assert seen("open") == [left]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run diffuse@0.now=file:in0 last=in0 t.json", "would replace the input in0"),
        ("run diffuse@0.now=file:in0 last=out in0", "would replace the input in0"),
        ("run diffuse.rate=0 last=out ./out", "name one file"),
        ("run diffuse.rate=0 last=out other", "would replace a trace"),
        ("run diffuse.rate=0 last=- t.json", "standard output"),
        ("run diffuse.rate=0 last=all.npz t.json", "end the name in .npy"),
        ("sweep diffuse@0.now=file:in0 last=in{point} r.csv", "would replace the input in0"),
        ("sweep diffuse@0.now=file:in0 last=out in0", "would replace the input in0"),
        ("sweep diffuse.rate=0 last=out other", "would replace a trace"),
        ("sweep diffuse.rate=0 last=out -", "standard output"),
    ],
)
def test_a_call_loses_no_file(host, words, message):
    shutil.copy("t.cltrace", "other")
    np.ones(256, "f4").tofile("in0")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    how, *rest = words.split()
    execute(host, how, "t.cltrace", *rest, code=2)
    assert message in seen("error")[0]
    Path("seen").unlink()
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
