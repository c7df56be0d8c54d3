"""The HTML page, as Chromium lays it out."""

import html
import json
import re
from pathlib import Path

from support.changes import described, kernel, packed
from support.harness import execute, record, sweep

WORK = {
    "text": kernel("v[i] = x * x + 100 * y; /* mark */", "int x, int y"),
    "arguments": [packed("i", 0)] * 2,
}
SURVEY = """<script>addEventListener("load", () => {
  const all = (selector, facts) => [...document.querySelectorAll(selector)].map(facts);
  const shape = (node) => {
    const box = node.getBoundingClientRect();
    return {x: box.x, y: box.y, width: box.width, fill: getComputedStyle(node).fill,
            title: node.textContent};
  };
  document.body.textContent = JSON.stringify({
    dots: all("circle", shape), tiles: all(".tile", shape),
    corners: all("polyline", (line) => line.points.length),
    best: all(".best tr", (row) => [...row.cells].map((cell) => cell.innerText)),
    flags: all("code", (code) => code.innerText),
    tags: [...new Set(all("*", (node) => node.localName))], scripts: document.scripts.length,
    loaded: performance.getEntriesByType("resource").length});
});</script>"""


def survey(*options, **more):
    record(*described(WORK))
    sweep(*options, "--html=page.html", **more)
    page = Path("page.html").read_text()
    assert not re.search(r"\b(src|href)=|url\(|@import", page)
    Path("surveyed.html").write_text(page + SURVEY)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--user-data-dir=profile", "--dump-dom", Path("surveyed.html").resolve().as_uri()]
    dom = execute("env", "-u", "TMPDIR", "chromium", *flags).stdout
    facts = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (facts["loaded"], facts["scripts"]) == (0, 1)
    return facts


def test_one_parameter_gives_a_line():
    facts = survey("--vary=k.x=2,-2,-1,0,1", "--minimize=last[0]")
    assert [dot["title"] for dot in facts["dots"]] == [f"k.x={x}: {x * x}" for x in range(-2, 3)]
    xs, ys = ([dot[side] for dot in facts["dots"]] for side in "xy")
    assert xs == sorted(xs)
    assert ys[0] == ys[4] < ys[1] == ys[3] < ys[2]
    assert facts["best"][:2] == [["point", "k.x", "last[0]"], ["3", "0", "0"]]
    assert (facts["flags"], facts["corners"], facts["tiles"]) == (["--set k.x=0"], [5], [])


def test_two_parameters_give_a_heat_map():
    facts = survey("--vary=k.x=1..4", "--vary=k.y=1..3", "--maximize=last[0]")
    tiles = facts["tiles"]
    assert [tile["title"] for tile in tiles] == [
        f"k.x={x}, k.y={y}: {x * x + 100 * y}" for y in range(1, 4) for x in range(1, 5)
    ]
    assert tiles[0]["x"] < tiles[1]["x"]
    assert tiles[4]["y"] < tiles[0]["y"]
    greens = [int(tile["fill"].split(",")[1]) for tile in tiles]
    assert greens == sorted(greens)
    assert greens[0] < greens[-1]
    assert facts["flags"] == ["--set k.x=4 --set k.y=3"]


def test_a_large_sweep_gives_a_small_page():
    facts = survey("--vary=k.x=1..50000", "--measure=last[0]")
    assert 600 < facts["corners"][0] < 1300
    assert Path("page.html").stat().st_size < 50000


def test_values_stay_text():
    evil = "<script>document.title=1</script><b>"
    facts = survey(f"--vary=text:mark={evil},*/ ?", "--minimize=last[0]", code=1)
    assert facts["best"][1][1] == evil
    assert "b" not in facts["tags"]
