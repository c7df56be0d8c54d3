"""The HTML page, as Chromium lays it out."""

from pathlib import Path

from support.browser import survey
from support.changes import described, kernel, packed
from support.harness import record, sweep

WORK = {
    "text": kernel("v[i] = x * x + 100 * y; /* mark */", "int x, int y"),
    "arguments": [packed("i", 0)] * 2,
}


def page_of(*options, **more):
    record(*described(WORK))
    sweep(*options, "--html=page.html", **more)
    shapes = {"dots": "circle", "tiles": ".tile", "lines": "polyline"}
    return survey("page.html", **shapes, best=".best td", flags="code", bold="b")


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


def test_two_parameters_give_a_heat_map():
    facts = page_of("--vary=k.x=1..4", "--vary=k.y=1..3", "--maximize=last[0]")
    tiles = facts["tiles"]
    assert texts(tiles) == [
        f"k.x={x}, k.y={y}: {x * x + 100 * y}" for y in range(1, 4) for x in range(1, 5)
    ]
    assert tiles[0]["x"] < tiles[1]["x"]
    assert tiles[4]["y"] < tiles[0]["y"]
    greens = [int(tile["fill"].split(",")[1]) for tile in tiles]
    assert greens == sorted(greens)
    assert greens[0] < greens[-1]
    assert texts(facts["flags"]) == ["--set k.x=4 --set k.y=3"]


def test_a_large_sweep_gives_a_small_page():
    facts = page_of("--vary=k.x=1..50000", "--measure=last[0]")
    assert 600 < facts["lines"][0]["corners"] < 1300
    assert Path("page.html").stat().st_size < 50000


def test_values_stay_text():
    evil = "<script>document.title=1</script><b>"
    facts = page_of(f"--vary=text:mark={evil},*/ ?", "--minimize=last[0]", code=1)
    assert facts["best"][1]["text"] == evil
    assert not facts["bold"]
