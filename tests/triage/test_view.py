"""`view` and `compare --html` write pages, which these tests use in Chromium as a reader would."""

import json
import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest

from support import trace_file
from support.chromium import Chromium
from support.harness import DRIVERS, ROOT, as_json, clreplay, python, record

SELF = [f"--baseline={DRIVERS[0]}", f"--candidate={DRIVERS[0]}"]
MAGENTA = [255, 0, 255]

COLOURS = (np.arange(6144) * 7 % 251).astype("u1").reshape(32, 48, 4)
FIELD = np.float32(0.1) * (COLOURS[:, :, 0] + 3 * np.arange(32)[:, None]).astype("f4")
FIELD[3, 5] = np.nan


@pytest.fixture(scope="module")
def chromium():
    with Chromium() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """No page may load anything, break its own policy or throw."""
    chromium.complaints.clear()
    yield chromium
    assert (chromium.requests, chromium.complaints) == ([], [])


def view(*options, trace="t.cltrace", **more):
    return as_json("view", trace, "-o", "page.html", *options, **more)


def record_varied():
    Path("private").mkdir()
    return json.loads(record("viewed", "varied", Path("private").resolve()).stdout)


def rows(browser, within):
    script = f"""[...document.querySelectorAll("{within} .rows .row")].map(
        row => [...row.children].map(cell => cell.textContent.trim()))"""
    return browser.evaluate(script)


def fields(browser):
    names, values = browser.texts(".fields .name"), browser.texts(".fields .value")
    return dict(zip(names, values, strict=True))


def search(browser, query):
    """Returns how many commands match, and the names of those in sight."""
    browser.enter("[name=query]", query)
    [tally] = browser.texts(".tally")
    return int(tally.split()[0].replace(",", "")), [row[1] for row in rows(browser, ".commands")]


def check_numbers(browser, expected, element):
    """Goes to the element, and holds all numbers in sight against the array."""
    browser.enter("[name=element]", element)
    shown = {
        int(row[0]) + i: text for row in rows(browser, ".grid") for i, text in enumerate(row[1:])
    }
    parse = float if expected.dtype.kind == "f" else int
    values = np.array([parse(text) for text in shown.values()], expected.dtype)
    assert element in shown
    np.testing.assert_array_equal(values, expected.ravel()[list(shown)])


def colour_at(browser, pane, shape, x, y):
    """The colour of one element of an image that is fitted into its pane."""
    return browser.evaluate(f"""(canvas => {{
        const scale = Math.min(canvas.width / {shape[1]}, canvas.height / {shape[0]});
        const x = canvas.width / 2 + ({x} + 0.5 - {shape[1]} / 2) * scale;
        const y = canvas.height / 2 + ({y} + 0.5 - {shape[0]} / 2) * scale;
        return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)];
    }})(document.querySelectorAll(".images canvas")[{pane}])""")


def test_launches_are_searched_and_chosen(browser):
    record_varied()
    result = view()
    assert (result["status"], result["replay"], result["launches"]) == ("written", "complete", 301)
    browser.open("page.html", "#launch=0")
    browser.wait_for(".details h2", "launch 0: shade@0")
    assert f"{result['device']}. Times are from a replay on the same." in browser.texts(".facts")[0]
    shown = fields(browser)
    assert (shown["gain"], shown["hole"], shown["global"]) == ("0.1", "(5,3)", "48x32")
    source = (ROOT / "tests/programs/viewed.py").read_text()
    line = source[: source.index("cl.launch(shade")].count("\n") + 1
    assert f"varied (viewed.py:{line})" in shown["site"]
    assert browser.texts(".fields .type")[1] == "global const uchar4*"
    search(browser, "count@0")
    totals = re.search(r"#\d+", fields(browser)["totals"])[0]
    for query, expected in {
        "COUN@": (0, []),
        "count turn=7": (2, ["count@14", "count@15"]),
        "turn>=148 -count@299": (3, ["count@296", "count@297", "count@298"]),
        "17-18": (2, ["count@16", "count@17"]),
        "shade@0": (1, ["shade@0"]),
        "changed:global": (1, ["count@200"]),
        "global=4 turn<101": (2, ["count@200", "count@201"]),
        f"viewed.py:{line})": (1, ["shade@0"]),
        "read1": (1, ["read1"]),
        f"{totals} -count": (2, ["write1", "read1"]),
    }.items():
        assert search(browser, query) == expected, query
    assert search(browser, "changed:turn")[0] == 149

    search(browser, "")
    browser.press("/", *"200-", "Enter", "ArrowDown")
    assert browser.texts(".details h2") == ["launch 201: count@200"]
    assert browser.texts(".changed .name") == ["turn", "global"]
    assert browser.texts(".changed .before") == ["was 99", "was 8"]
    assert fields(browser)["spare"] == "local:64"
    browser.press("End")
    assert browser.texts(".details h2") == ["launch 300: count@299"]
    browser.press("2")
    browser.wait_for(".kernels td")
    assert {"300", "count", "shade"} <= set(browser.texts(".kernels td"))


def test_the_timeline_has_queues_and_zooms(browser, driver):
    record_varied()
    view()
    browser.open("page.html")
    browser.wait_for(".details h2")
    timed = browser.evaluate("tracePage.then(page => [...page.commands.durations])")
    assert all(time is not None and time >= 0 for time in timed[2:])

    calls = browser.evaluate("tracePage.then(page => [...page.commands.calls.starts])")
    assert calls == sorted(calls)
    assert calls[0] < calls[-1]

    def launch_at(across):
        """The last of the three lanes is the second queue's."""
        browser.click(".timeline canvas", across, 0.85)
        return int(re.match(r"launch (\d+): count", browser.texts(".details h2")[0])[1])

    browser.enter("[name=axis]", "order")
    whole = launch_at(0.9) - launch_at(0.3)
    assert whole == pytest.approx(0.6 * 305 * 1254 / 1172, abs=3)
    browser.press("+", "+")
    assert launch_at(0.9) - launch_at(0.3) == pytest.approx(whole / 4, abs=2)
    before = launch_at(0.5)
    browser.drag(".timeline canvas", 0.8, 0.2)
    assert launch_at(0.5) - before == pytest.approx(whole / 4, abs=2)


def test_buffers_show_their_values(browser):
    # A NaN's bits are the driver's choice.
    field = np.array(record_varied()[0], "u4").view("f4")
    np.testing.assert_array_equal(field, FIELD.ravel())
    assert view("--after=count@4", "--after=0")["buffers"]["whole"] == 7
    browser.open("page.html", "#buffer=read0")
    browser.wait_for(".array[data-mode=image] .summary", "1,536 floats")
    assert "1 NaN" in browser.texts(".summary")[0]
    assert colour_at(browser, 0, FIELD.shape, 5, 3) == MAGENTA
    highest = np.unravel_index(np.nanargmax(FIELD), FIELD.shape)
    assert colour_at(browser, 0, FIELD.shape, highest[1], highest[0]) == [253, 231, 37]
    browser.click("[title='Next NaN or inf']")
    assert browser.texts(".array .readout") == ["[149] (5, 3) = NaN"]
    browser.click("[name=curve]")
    browser.click(".curve canvas", 0.6)
    element, text = re.match(r"\[(\d+)].* = (.*)", browser.texts(".array .readout")[0]).groups()
    assert (int(element) > 700, np.float32(text)) == (True, FIELD.flat[int(element)])
    browser.click("[name=numbers]")
    types = {
        "float": "f4",
        "half": "f2",
        "double": "f8",
        "char": "i1",
        "ushort": "u2",
        "long": "i8",
    }
    for name, code in types.items():
        browser.enter("[name=type]", name)
        check_numbers(browser, field.view(code), 149)
        check_numbers(browser, field.view(code), field.view(code).size - 1)

    browser.open("page.html", "#buffer=write0")
    browser.wait_for(".array[data-mode=image]")
    assert colour_at(browser, 0, (32, 48), 40, 20) == list(COLOURS[20, 40, :3])
    browser.enter("[name=width]", 96)
    assert colour_at(browser, 0, (16, 96), 88, 10) == list(COLOURS[21, 40, :3])

    browser.open("page.html", "#launch=5")
    browser.wait_for(".details h2", "count@4")
    browser.click(".fields a[href^='#buffer']")
    browser.wait_for(".buffers h2", "@5.totals")
    turns = np.arange(5)[:, None] // 2 + np.arange(8)
    check_numbers(browser, turns.sum(0) * 0x100000000000001, 7)


def test_a_picture_is_found_in_plain_bytes(browser):
    record("viewed", "picture")
    view("--no-replay")
    browser.open("page.html", "#buffer=write0")
    browser.wait_for(".array[data-mode=image] .summary", "6,300 floats (a guess")
    assert browser.evaluate("document.querySelector('[name=width]').value") == "90"
    assert colour_at(browser, 0, (70, 90), 89, 69) == [68, 1, 84]
    browser.click("[name=clip]")
    assert colour_at(browser, 0, (70, 90), 89, 69) == [253, 231, 37]


def test_sources_stay_text_and_lose_their_paths(browser):
    record_varied()
    Path("t.cltrace").rename("<b>.cltrace")
    view("--no-replay", trace=Path("<b>.cltrace").resolve())
    browser.open("page.html", "#launch=1", size=(420, 800), scheme="dark")
    browser.wait_for(".details h2", "count@0")
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    browser.click(".details a[href^='#kernel']")
    browser.wait_for(".code .text")
    lines = browser.texts(".code .text")[0].splitlines()
    assert lines[0] == '// </script><script>document.title = "taken"</script> from app.cl'
    assert browser.texts(".code .lines")[0].split() == [str(n + 1) for n in range(len(lines))]
    marked = browser.evaluate("document.querySelector('.marker').offsetTop / 18")
    assert lines[marked].startswith("kernel void count(")
    assert browser.texts(".options code") == ["-DNOTE=1 -cl-kernel-arg-info"]
    browser.enter("[name=file]", 1)
    browser.wait_for(".code .text", "#define WEIGHT 3")
    assert browser.evaluate("document.title") == "<b>.cltrace"
    everything = browser.evaluate("""Promise.all([...document.querySelectorAll("script[id]")].map(
        block => unpack(block.id).then(decode))).then(texts => texts.join().toWellFormed())""")
    for text in (everything, Path("page.html").read_text()):
        assert not re.search(rf"private/|/private|someone|{re.escape(os.getcwd())}", text)


def test_the_budget_says_what_it_leaves_out(browser):
    record("viewed", "uploads", 12, 16384)
    done = clreplay("view", "t.cltrace", "-o", "page.html", "--no-replay", "--max-data=256K")
    assert "buffers: 4 whole, 4 cut short and 5 left out" in done.stderr
    browser.open("page.html", "#buffer=write6")
    browser.wait_for(".pane .warning", "--buffer write6")
    assert "of at most 256 KiB" in browser.texts(".budget")[0]
    assert (
        view("--no-replay", "--max-data=256K", "--buffer=write6")["buffers"]["bytes"] <= 256 << 10
    )
    browser.open("page.html", "#buffer=write6")
    browser.wait_for(".array")
    browser.enter("[name=type]", "uint")
    check_numbers(browser, np.arange(6, 16390, dtype="u4"), 16383)


def test_a_long_trace_lists_its_first_and_last_buffers(browser):
    record("viewed", "uploads", 2100, 2)
    assert view("--no-replay", "--buffer=write1050")["buffers"]["left_out"] == 99
    browser.open("page.html", "#search=write1051")
    browser.wait_for(".details .note", "--buffer write1051")
    for number in (1050, 2099):
        browser.open("page.html", f"#buffer=write{number}")
        browser.wait_for(".array")
        check_numbers(browser, np.frombuffer(struct.pack("2I", number, number + 1), "u1"), 0)


def test_a_crash_keeps_the_times_before_it(browser):
    record("viewed", "crash", code=None)
    result = view("--after=1-2")
    assert (result["replay"], result["buffers"]["whole"]) == ("crashed", 1)
    browser.open("page.html")
    browser.wait_for(".details .warning", "The replay failed here")
    assert "launch 2 (kernel store" in browser.texts("header .warning")[0]
    times = [row[4] for row in rows(browser, ".commands")]
    assert ([time[-1] for time in times[:2]], times[2]) == (["s", "s"], "failed")


def test_released_formats_need_no_device(browser, monkeypatch):
    Path("none").mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", str(Path("none").resolve()))
    for trace in sorted(ROOT.glob("traces/format-*.cltrace")):
        result = view(trace=trace)
        assert (result["replay"], result["device"]) == ("none", None)
        assert result["launches"] == as_json("info", trace)["launches"]
        browser.open("page.html")
        browser.wait_for("header .warning", "There are no device times")
        browser.wait_for(".details h2")
        assert search(browser, "0-")[0] == result["launches"]
    view("--after=0", trace=trace, code=125)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--after=200", "none of the trace's 200 launches"),
        ("--after=difuse@1", "none of the trace's 200 launches"),
        ("--after=diffuse.now", "it takes launches such as"),
        ("--after=9-3", "it takes launches such as"),
        ("--buffer=read1", "no such upload or output"),
        ("--max-data=1G", "at most 256M"),
        ("--output=t.cltrace", "replace"),
    ],
)
def test_mistakes_are_named(option, message):
    Path("t.cltrace").write_bytes((ROOT / "traces/heat.cltrace").read_bytes())
    assert message in view(option, code=2)["error"]
    assert not Path("page.html").exists()


def test_python_writes_the_page():
    trace = f"clreplay.open({str(ROOT / 'traces/heat.cltrace')!r})"
    report = f"{trace}.view('page.html', after=['diffuse@3', '@7'], max_data=1 << 20)"
    printed = python("-c", f"import clreplay; print({report}.details['buffers']['whole'])").stdout
    assert int(printed) == 4 + len(as_json("info", ROOT / "traces/heat.cltrace")["writes"]) + 1


def compare(first, last, error, *options):
    sets = [f"--candidate-set=ramp.{name}" for name in (f"first={first}", f"last={last}", error)]
    clreplay("compare", "t.cltrace", *SELF, *sets, "--html=page.html", *options, code=1)


def check_pairs(browser, first, last, error):
    """Holds the rows in sight against the two ramps."""
    shown = rows(browser, ".pairs")
    elements = np.array([int(row[0]) for row in shown])
    baseline = (elements % 1000 * 0.25).astype("f4")
    candidate = baseline + np.float32(error) * ((elements >= first) & (elements <= last))
    for column, expected in ((2, baseline), (3, candidate)):
        np.testing.assert_array_equal(np.array([row[column] for row in shown], "f4"), expected)
        assert [row[column + 4] for row in shown] == [f"{n:08x}" for n in expected.view("u4")]
    assert [float(row[4] or 0) for row in shown] == list(candidate - baseline)
    ulps = abs(candidate.view("i4") - baseline.view("i4"))
    assert [int(row[5] or 0) for row in shown] == list(ulps)
    return list(elements)


def test_a_comparison_shows_both_sides_and_their_difference(browser):
    record("viewed", "ramp", 40, 30)
    compare(500, 519, "error=0.5", "--rtol=0.0039")
    browser.open("page.html")
    browser.wait_for(".array[data-mode=image] .summary", "13 wrong, and 7 differ and pass")
    assert browser.texts("article .kind") == ["wrong"]
    assert browser.texts(".array .readout") == ["[500] (20, 12) = 125 → 125.5"]
    assert 500 in check_pairs(browser, 500, 519, 0.5)
    assert colour_at(browser, 2, (30, 40), 30, 12) == [215, 25, 28]
    assert len(set(colour_at(browser, 2, (30, 40), 30, 20))) == 1
    assert colour_at(browser, 0, (30, 40), 30, 20) == colour_at(browser, 1, (30, 40), 30, 20)
    browser.click("[name=numbers]")
    browser.click("[name=differing]")
    browser.click("[title='Previous wrong']")
    assert browser.texts(".array .readout")[0].startswith("[512]")
    assert set(check_pairs(browser, 500, 519, 0.5)) <= set(range(500, 520))
    browser.click("[name=curve]")
    assert len(browser.texts(".curve canvas")) == 1

    text = re.sub(r"<script.*?</script>", "", Path("page.html").read_text(), flags=re.DOTALL)
    assert "element 500 is 125.5, and should be 125" in text
    assert "kernel void ramp(" in text


def test_a_huge_buffer_opens_at_its_first_wrong_element(browser):
    record("viewed", "ramp", 2048, 2048)
    compare(3000123, 3000124, "error=-2")
    assert Path("page.html").stat().st_size < 1 << 20
    browser.open("page.html")
    browser.wait_for(".array .summary", "of 4,194,304 floats")
    assert 3000123 in check_pairs(browser, 3000123, 3000124, -2)
    titles = browser.evaluate("[...document.querySelectorAll('.overview span')].map(n => n.title)")
    assert titles.index("2 wrong elements") == 3000123 * len(titles) // 2048**2


def test_a_comparison_with_the_recording_has_values_too(browser):
    record("viewed", "ramp", 32, 1)

    def spoil(record):
        if record["kind"] == "result":
            record["data"] = record["data"][:36] + struct.pack("f", np.nan) + record["data"][40:]

    trace_file.change("t.cltrace", spoil)
    clreplay("compare", "t.cltrace", "--html=page.html", code=1)
    browser.open("page.html")
    browser.wait_for(".array[data-mode=curve] .summary", "1 NaN in the baseline")
    assert browser.texts(".array .readout") == ["[9] = NaN → 2.25"]


def test_a_stored_baseline_shows_only_the_samples_that_it_has(browser):
    record("long_runs", "integers", 80)
    clreplay("baseline", "t.cltrace", "--keep=0%")
    options = ["--baseline=t.clbase", "--candidate-set=poke@30.at=99", "--html=page.html"]
    first = as_json("compare", "t.cltrace", *options, code=1)["traces"][0]["first"]
    assert first["sampled"]
    browser.open("page.html")
    browser.wait_for(".array .summary", "that the stored baseline has")
    shown = {int(row[0]): row[2:5] for row in rows(browser, "article:first-of-type .pairs")}
    assert shown[first["element"]][:2] == [first["baseline"], first["candidate"]]
    assert {row[0] for row in shown.values() if not row[2]} == {"?"}
    browser.click("[name=image]")
