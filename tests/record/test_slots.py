"""Each slot of the dispatch table is in one class of docs/coverage.md, and the layer agrees."""

import json
import re
from pathlib import Path

from support.harness import ROOT, as_json, record

HEADER = Path("/usr/include/CL/cl_icd.h").read_text().partition("struct _cl_icd_dispatch")[2]
SLOTS = re.findall(r"\b(cl[A-Z]\w+);", HEADER)
CLASSES = {
    name: re.findall(r"\bcl[A-Z]\w+", text)
    for name, text in re.findall(r"### (\w+) slots([^#]+)", (ROOT / "docs/coverage.md").read_text())
}


def test_each_slot_has_one_class():
    assert len(SLOTS) >= 149
    assert sorted(CLASSES["Recorded"] + CLASSES["Harmless"] + CLASSES["Named"]) == sorted(SLOTS)


def test_the_layer_hooks_all_but_the_harmless_and_names_the_named():
    done = record("slots", len(SLOTS), *map(SLOTS.index, CLASSES["Named"]))
    hooked = {SLOTS[slot] for slot in json.loads(done.stdout)}
    assert hooked == {*CLASSES["Recorded"], *CLASSES["Named"]}
    assert as_json("info", "t.cltrace")["unrecorded"] == CLASSES["Named"]
