"""Sweeps over programs, ranges, fields and expressions equal the program rerun for each point."""

import itertools
import re
from pathlib import Path

from support.changes import DEFINES, NESTED, TILED, described, kernel, nested, packed
from support.harness import counted, counting, plain, record, sweep


def sums(*options, **more):
    totals, rows = sweep(*options, "--measure=sum(last)", **more)
    return totals, [row["sum(last)"] and int(row["sum(last)"]) for row in rows]


def rerun(work):
    return sum(plain(*described(work)))


def test_a_template_is_built_once_for_each_text(driver):
    def template(value):
        return kernel(f"v[i] = as_uint({value}) % 1000 + n;", "uint n")

    Path("k.cl").write_text(template("##replace_0##"))
    record(*described({"text": template("0"), "arguments": [packed("I", 0)]}))
    options = ["--set=source:0=file:k.cl", "--vary=k.n=1,2,3", "--executor=plain"]
    _, found = sums(
        *options, "--vary=text:##replace_0##=1.0f,2.0f", "--no-replay-check", env=counting()
    )
    assert found == [
        rerun({"text": template(text), "arguments": [packed("I", n)]})
        for n, text in itertools.product((1, 2, 3), ("1.0f", "2.0f"))
    ]
    assert counted()["build"] == 2


def test_a_variant_that_does_not_build_costs_only_itself(driver):
    work = {"text": DEFINES, "options": "-DSCALE=2"}
    record(*described(work))
    _, rows = sweep("--vary=define:SCALE=3,unknown,=1+1,5", "--measure=sum(last)", code=1)
    assert [row["status"][:6] for row in rows] == ["ok", "failed", "failed", "ok"]
    assert re.search(r"line 4: .*unknown", rows[1]["status"])
    assert rows[2]["define:SCALE"] == "'=1+1"
    assert int(rows[3]["sum(last)"]) == rerun(work | {"options": "-DSCALE=5"})


def test_local_memory_follows_the_local_size(driver):
    record(*described(TILED))
    _, found = sums("--vary=local-size:k=4,16,64", "--set=k.tile=expr:4*local_size")
    assert found == [
        rerun(TILED | {"local": n, "arguments": [4 * n, None, packed("I", 3)]}) for n in (4, 16, 64)
    ]


def test_fields_move_together_in_a_batch(driver):
    record(*described({"text": NESTED} | nested()))
    options = ["--vary=k.p.big=1..5", "--set=k.p.taps[1].shift[2]=expr:p.big*-2"]
    expected = [rerun({"text": NESTED} | nested(big=n, shift=-2 * n)) for n in range(1, 6)]
    for executor in ("plain", "batched"):
        assert sums(*options, f"--executor={executor}")[1] == expected


def test_constants_and_buffers_after_a_launch():
    def work(by):
        return {"text": kernel("v[i] *= by;", head=f"constant uint by = {by};"), "turns": 2}

    record(*described(work(2)))
    _, rows = sweep("--vary=constant:by=3,5", "--measure=k@0.v[1]", "--measure=sum(last)")
    assert [(int(row["k@0.v[1]"]), int(row["sum(last)"])) for row in rows] == [
        (by, rerun(work(by))) for by in (3, 5)
    ]
