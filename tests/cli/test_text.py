"""Names, paths and values stay text in all that clreplay writes."""

import csv
import json
import os
import xml.etree.ElementTree as ET
from pathlib import Path

import msgpack
import pytest

from support import trace_file
from support.browser import survey
from support.harness import as_json, clreplay, execute, record, sweep

EVIL = (
    "=1+1\"'</td></pre><script>alert(1)</script>]]>&amp;$(touch pwned)`touch pwned`*/??/\n#error\\"
)
SIDES = ["--baseline=0:0", "--candidate=0:0"]


def spoil(path, **kernel):
    def edit(record):
        if record["kind"] == "kernel":
            for param in record["params"]:
                param[0] = "../" + EVIL
            record |= kernel
        if kernel and record.get("function") == "clCreateKernel":
            record["values"][1] = kernel["name"].encode()
        if record["kind"] == "source":
            record["data"] += b"// </pre><script>alert(1)</script>"
        if record["kind"] == "context":
            record["device"] = EVIL

    trace_file.change(path, edit)
    header, *frames = trace_file.values(Path(path).read_bytes())
    del header["sha256"]
    header |= {"program": [EVIL], "device": EVIL, "platform": EVIL, "driver": EVIL}
    Path(path).write_bytes(b"".join(map(msgpack.packb, [header, *frames])))


@pytest.mark.parametrize("kernel", [{}, {"name": "../" + EVIL}], ids=["arguments", "kernel"])
def test_reports(kernel):
    record("patchable", "steps", 1)
    spoil("t.cltrace", **kernel)
    name = EVIL.replace("/", "|").replace("|script>", "") + ".cltrace"
    Path("t.cltrace").rename(name)
    options = ["--candidate-set=*.1=2", "--html=r.html", "--junit=r.xml"]
    [verdict] = as_json("compare", f"./{name}", *SIDES, *options, code=None)["traces"]
    assert verdict["status"] == ("unsupported" if kernel else "differs")
    [case] = ET.parse("r.xml").iter("testcase")
    assert "<script>alert(1)" in case.get("name")
    assert "</pre><script>" in "".join(case.itertext()) + case[0].get("message")
    assert "</pre><script>alert(1)</script>" in survey("r.html", body="body")["body"][0]["text"]


@pytest.mark.parametrize("kernel", [{}, {"name": "../" + EVIL}], ids=["arguments", "kernel"])
def test_exported_c(kernel):
    record("patchable", "steps", 1)
    spoil("t.cltrace", **kernel)
    Path("in").mkdir()
    clreplay("export", "t.cltrace", "-o", "in/bug")
    execute("make", "-C", "in/bug", "CFLAGS=-std=c11 -Wall -Wextra -Wpedantic -Werror")
    execute("./main", cwd="in/bug", code=1 if kernel else 0)
    assert os.listdir("in") == ["bug"]
    assert not list(Path().rglob("pwned"))
    prose = Path("in/bug/REPORT.md").read_text()
    assert "\n#error" not in prose
    for line in prose.splitlines():
        assert line.startswith("    ") or "<script>" not in line


def test_result_files_and_timelines():
    record("patchable", "steps", 1)
    values = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(1)", '"<script>\n../x', "-2+3", "-2"]
    remark = b"// UNUSED"
    trace_file.change(
        "t.cltrace",
        lambda record: record["kind"] == "source" and record.update(data=record["data"] + remark),
    )
    with open("points.csv", "w", newline="") as file:
        csv.writer(file).writerows([["text:UNUSED"], *([value] for value in values)])
    _, rows = sweep("--points=points.csv", "--html=r.html", code=None)
    cells = [row["text:UNUSED"] for row in rows]
    assert cells == ["'=1+1", "'" + values[1], "'@SUM(1)", values[3], " -2+3", "-2"]
    survey("r.html")
    spoil("t.cltrace")
    clreplay("run", "t.cltrace", "--timeline=time.json")
    assert json.loads(Path("time.json").read_text())
