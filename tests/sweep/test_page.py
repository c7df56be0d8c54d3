"""The HTML page, as Chromium lays it out."""

import base64
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

from support.browser import survey
from support.changes import described, kernel, packed
from support.harness import record, sweep

WORK = {
    "text": kernel("v[i] = x * x + 100 * y; /* mark */", "int x, int y"),
    "arguments": [packed("i", 0)] * 2,
}


def look_at(*options, **more):
    sweep(*options, "--html=page.html", **more)
    shapes = {"dots": "circle", "tiles": ".tile", "lines": "polyline", "stars": ".goal"}
    labels = {"across": ".x", "up": ".y", "keys": ".key", "names": ".name", "plots": "svg"}
    parts = {"best": ".best td", "flags": ".best code", "bold": "b", "links": "a"}
    gallery = {"pictures": "img", "captions": "figcaption"}
    facts = survey("page.html", **shapes, **labels, **parts, **gallery)
    for label in (label for name in ("across", "up", "keys", "names") for label in facts[name]):
        assert any(holds(plot, label) for plot in facts["plots"]), label
    return facts


def holds(outer, inner):
    return all(outer[side] <= inner[side] + 1 for side in ("left", "top")) and all(
        outer[side] >= inner[side] - 1 for side in ("right", "bottom")
    )


def page_of(*options, **more):
    record(*described(WORK))
    return look_at(*options, **more)


def middle(node, side):
    return node[side] + node["width" if side == "x" else "height"] / 2


def green(colour):
    return int(colour.split(",")[1])


def texts(nodes):
    return [node["text"] for node in nodes]


def test_one_parameter_gives_a_line():
    facts = page_of("--vary=k.x=2,-2,-1,0,1", "--minimize=last[0]")
    assert texts(facts["dots"]) == [f"k.x={x}: {x * x}" for x in range(-2, 3)]
    xs, ys = ([dot[side] for dot in facts["dots"]] for side in "xy")
    assert xs == sorted(xs)
    assert ys[0] == ys[4] < ys[1] == ys[3] < ys[2]
    assert texts(facts["best"][:3]) == ["3", "0", "0"]
    assert (texts(facts["flags"]), facts["lines"][0]["corners"]) == (["--set k.x=0"], 5)
    assert middle(facts["stars"][0], "x") == pytest.approx(middle(facts["dots"][2], "x"), abs=1)

    saved = ET.fromstring(base64.b64decode(facts["links"][0]["link"].split(",")[1]))
    assert len(saved.findall("{http://www.w3.org/2000/svg}circle")) == 5


def test_two_parameters_give_a_heat_map():
    facts = page_of("--vary=k.x=1..4", "--vary=k.y=1..3", "--maximize=last[0]")
    tiles = facts["tiles"]
    assert texts(tiles) == [
        f"k.x={x}, k.y={y}: {x * x + 100 * y}" for y in range(1, 4) for x in range(1, 5)
    ]
    assert tiles[0]["x"] < tiles[1]["x"]
    assert tiles[4]["y"] < tiles[0]["y"]
    greens = [green(tile["fill"]) for tile in tiles]
    assert greens == sorted(greens)
    assert greens[0] < greens[-1]
    assert texts(facts["flags"]) == ["--set k.x=4 --set k.y=3"]
    assert texts(facts["lines"]) == ["k.y=1", "k.y=2", "k.y=3"]


def test_a_large_sweep_gives_a_small_page():
    facts = page_of("--vary=k.x=1..50000", "--measure=last[0]")
    assert 600 < facts["lines"][0]["corners"] < 1300
    assert Path("page.html").stat().st_size < 50000


def test_values_stay_text():
    evil = "<script>document.title=1</script><b>"
    facts = page_of(f"--vary=text:mark={evil},*/ ?", "--minimize=last[0]", code=1)
    assert facts["best"][1]["text"] == evil
    assert not facts["bold"]


def test_values_that_span_decades_get_log_scales():
    facts = page_of("--vary=k.x=0,1,10,100,1000,10000", "--measure=last[0]")
    assert texts(facts["names"]) == ["k.x (log scale)", "last[0] (log scale)"]
    steps = np.diff([[middle(dot, side) for side in "xy"] for dot in facts["dots"]], axis=0)
    assert (steps * [1, -1] > 0).all()
    assert np.allclose(steps[1:], steps[1], atol=0.3)
    ticks = {tick["text"]: middle(tick, "y") for tick in facts["up"]}
    for text, dot in (("0", 0), ("10⁴", 3), ("10⁸", 5)):
        assert ticks[text] == pytest.approx(middle(facts["dots"][dot], "y"), abs=3)


def test_files_are_an_axis_of_their_names():
    Path("some folder").mkdir()
    names = [f"sample of the {n}th morning.bin" for n in range(10, 22)]
    for number, name in enumerate(names):
        np.full(256, number, "u4").tofile(f"some folder/{name}")
    values = ",".join(f"file:some folder/{name}" for name in names)
    facts = page_of(f"--vary=k.v={values}", "--measure=last[255]")
    assert texts(facts["across"]) == [f"sample o…{name[-15:]}" for name in names]
    assert (len(facts["dots"]), facts["lines"]) == (len(names), [])


def test_a_series_gives_curves_in_the_colours_of_the_parameter():
    record("fields", 8, 30)
    facts = look_at("--vary=advance.gain=lin:0.9:0.5:401", "--measure=max(advance@10-29.v)")
    lines = facts["lines"]
    assert (len(lines), {line["corners"] for line in lines}) == (40, {20})
    assert texts(lines)[::39] == ["advance.gain=0.5", "advance.gain=0.9"]
    greens, tops = [green(line["stroke"]) for line in lines], [line["top"] for line in lines]
    assert (greens, tops) == (sorted(set(greens)), sorted(tops, reverse=True))
    assert texts(facts["across"]) == ["10", "15", "20", "25"]
    assert "launch of advance" in texts(facts["names"])


def test_curves_over_one_parameter_keep_the_other_at_its_best():
    record("fields", 8, 5)
    axes = ("--vary=advance@0.gain=1..4", "--vary=advance@1-4.gain=1,2")
    facts = look_at(*axes, "--measure=max(advance@*.v)", "--maximize=max(last)")
    assert texts(facts["lines"])[2:] == [
        *(f"advance@0.gain={n}, advance@1-4.gain=2" for n in range(1, 5)),
        *(f"advance@0.gain=4, advance@1-4.gain={n}" for n in (1, 2)),
    ]


def test_fields_share_the_colours_of_a_gallery():
    """The first cells are below zero, and the gain scales them."""
    record("fields", 606 * 20, 1)
    kept = ("--stack=last:[-1,606]=all.npy", "--save=read0:[-1,606]=f.png")
    facts = look_at("--vary=advance.gain=1..50", "--minimize=abs(gain-17)+0*last[0]", *kept)
    pictures = [picture["pixels"] for picture in facts["pictures"]]
    assert {(picture["width"], picture["height"]) for picture in pictures} == {(202, 7)}
    captions = [text for text in texts(facts["captions"]) if "gain=" in text]
    assert (len(captions), captions[0], captions[-1]) == (48, "advance.gain=1", "advance.gain=50")
    assert "★ advance.gain=17" in captions
    stacked, saved = np.reshape([picture["first"][1] for picture in pictures], (2, 24))
    assert (np.diff(stacked) <= 0).all()
    assert stacked[0] > stacked[-1] + 20
    assert abs(stacked - saved).max() <= 2
    assert texts(facts["names"])[-2:] == ["last", "read0"]


def test_colours_stay_and_a_list_is_no_picture():
    pixels = np.random.default_rng(1).integers(0, 256, (2, 6, 8, 3), "u1")
    pixels.tofile("table.bin")
    record("tables", "whole", pixels[0].size)
    saves = ("pick.out:uchar4=list.npy", "last:bgr[6,8]=p.npy", "read0:bgr[6,8]=p.png")
    facts = look_at("--vary=pick.p=0,1", *(f"--save={save}" for save in saves))
    assert [picture["pixels"] for picture in facts["pictures"]] == 2 * [
        {"width": 8, "height": 6, "first": [*one[0, 0, ::-1]], "last": [*one[-1, -1, ::-1]]}
        for one in pixels
    ]


def test_odd_results_still_give_a_page():
    table = [[np.nan, 1e308, 5e-324, 1], [np.inf, -1e308, 1e300, 1 + 2**-52], [np.nan, 0, 0, 1]]
    np.array(table).tofile("table.bin")
    record("tables", "whole", 32)
    measures = [f"--measure=last:double[{i}]" for i in range(4)]
    measures += ["--measure=read*:double[0]", "--save=last:double[2,2]=f.npy"]
    facts = look_at("--vary=pick.p=0..2", *measures)
    assert (len(facts["dots"]), len(facts["pictures"])) == (9, 3)
    assert not {"nan", "inf"} & set(texts(facts["up"] + facts["keys"]))

    sweep("--vary=pick.p=4,5", *measures, "--html=page.html", code=1)
    page = Path("page.html").read_text()
    assert "2 points, of which 2 failed" in page
    assert not any(tag in page for tag in ("<circle", "<img"))
