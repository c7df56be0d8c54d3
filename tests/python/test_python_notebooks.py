"""How traces, studies and progress show in a notebook."""

import re
import shutil
import sys
import types
from pathlib import Path

import clreplay
from support.browser import survey
from support.harness import record
from support.heat import HEAT

HOSTILE = "<img onerror=alert(1)>$a$"


def test_tables_and_plots_keep_to_their_cell_and_text_stays_text():
    record("readable", "scaled", HOSTILE, options=["--keep-command-line"])
    trace = clreplay.open(shutil.copy("t.cltrace", f"{HOSTILE}.cltrace"))
    comments = [f"/* {HOSTILE} */", "/* </style><script>1</script> */"]
    vary = {"scale.by": range(12), "text:size_t i": [f"{words} size_t i" for words in comments]}
    study = trace.sweep(vary, measures="sum(last)", minimize="sum(last)")
    shown = [trace, trace.launches, trace.sources, study, trace.compare()]
    outside = "<table id=own><tr><td>a</td></tr></table><svg id=icon width=20 height=20></svg>"
    cells = "".join(f"<div class=cell>{one._repr_html_()}</div>" for one in shown)
    Path("notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{outside}{cells}")

    page = survey(
        "notebook.html", images="img[onerror]", cells=".cell", icon="#icon", plots=".cell svg"
    )
    assert page["images"] == []
    about_trace, launches, _, about_study, verdict = (cell["text"] for cell in page["cells"])
    assert about_trace.count(HOSTILE) == 2
    assert all(word in about_trace for word in ("scale(global uint* v", "write1", "read0"))
    assert "by=3" in launches
    assert HOSTILE in about_study
    assert "and 14 more" in about_study
    assert "same" in verdict
    assert page["icon"][0]["width"] == 20
    assert len(page["plots"]) >= 2
    assert all(plot["width"] > 400 for plot in page["plots"])


def test_an_output_is_a_curve():
    page = clreplay.open(HEAT).outputs["last"]._repr_html_()
    [corners] = re.findall(r'<polyline[^>]* points="([^"]*)"', page)
    heights = [-float(corner.split(",")[1]) for corner in corners.split()]
    assert heights.index(max(heights)) in range(len(heights) // 2 - 8, len(heights) // 2 + 1)


def test_a_notebook_gets_a_gallery_and_one_bar_that_is_then_cleared(monkeypatch):
    shown = []

    def display(forms, raw, display_id):
        shown.append(("new", forms))
        return types.SimpleNamespace(update=lambda forms, raw: shown.append(("update", forms)))

    kernel = types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=None))
    monkeypatch.setitem(sys.modules, "IPython", kernel)
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    record("readable", "scaled")
    trace = clreplay.open("t.cltrace")
    study = trace.sweep({"scale.by": [1, 2, 3]}, stack="last:uint[2,4]", progress=True)
    assert study._repr_html_().count("<img ") == 3
    assert [kind for kind, _ in shown] == ["new"] + ["update"] * (len(shown) - 1)
    assert shown[0][1]["text/html"].startswith("<progress value=")
    assert shown[-1][1] == {"text/plain": ""}
