"""--points takes files as spreadsheets save them."""

from pathlib import Path

import pytest

from support.harness import clreplay, last_message, plain, record, sweep

CLEAN = 'k.gain,k.p\n0.5,"(0,1)"\n-2.25,"(0,7)"\n'
FORMS = {
    "Excel": '\ufeffk.gain,k.p\r\n0.5,"(0,1)"\r\n-2.25,"(0,7)"\r\n',
    "decimal commas": "sep=;\nk.gain;k.p\n0,5;(0,1)\n-2,25;(0,7)",
    "tabs": "k.gain\tk.p\t\n0.5\t(0,1)\t\n\t\t\n-2.25\t(0,7)\t\n",
    "title, case": 'Run v1.2, of points.csv\n,,\n, K.GAIN ,K.P\n\n,0.5,"(0,1)"\n,-2.25,"(0,7)"\n',
    "old results": 'point,k.gain,k.p,sum(last),status\n0,0.5,"(0,1)",1,ok\n5,-2.25,"(0,7)",,no\n',
}


def test_rows_are_points_and_each_form_gives_the_same():
    record("patchable", "typedefs")
    Path("p.csv").write_text(CLEAN)
    options = ["--points=p.csv", "--vary=k.b.a=1,1", "--measure=last:uint[3]"]
    _, rows = sweep(*options)
    expected = [plain("patchable", "typedefs", *point)[3] for point in [(0.5, 1), (-2.25, 7)]]
    assert [int(row["last:uint[3]"]) for row in rows] == [expected[n // 2] for n in range(4)]
    for name, text in FORMS.items():
        Path("p.csv").write_bytes(text.encode())
        totals, again = sweep(*options)
        assert again == rows, name
    assert "no targets: point, sum(last), status" in totals["messages"]


def test_columns_may_change_buffers_and_ranges():
    record("patchable", "buffers")
    Path("p.csv").write_text(
        "add.bias,add.gain,local-size:add\nnull,3,8\nzeros:256,4,8\nnull,5,8\n"
    )
    assert [int(row["sum(last)"]) for row in sweep("--points=p.csv", "--measure=sum(last)")[1]] == [
        sum(plain("patchable", "buffers", bias, 0, gain))
        for bias, gain in [("null", 3), ("zeros", 4), ("null", 5)]
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row names a target"),
        ("k.gain\n", "a header and no points"),
        ("k.gain,j.gain\n1,2\n", 'column 2, "j.gain", is no target'),
        ("k.gain\n(2)\n", "negative number"),
        ("k.gian\n1\n", 'no argument "gian"'),
        ("k.gain,k.p\n1,2\n\n3,\n", "line 4: k.p has no value"),
        ("k.gain,k.p\n1,(2,3)\n", "line 2: column 3 has"),
        ("k.gain;k.p\n1.234;2\n", "a decimal mark or a thousands separator"),
        ('k.gain,k.p\n"1,234",2\n', "a decimal mark or a thousands separator"),
        ("k.gain\n1\nmany\n", "k.gain, in row 2 below the header"),
        ("k\0.\0", "save it as CSV in UTF-8"),
    ],
)
def test_each_mistake_gets_its_message(text, message):
    record("patchable", "typedefs")
    Path("p.csv").write_text(text)
    done = clreplay("sweep", "t.cltrace", "--points=p.csv", "-o", "r.csv", code=2)
    assert message in last_message(done)
    assert not Path("r.csv").exists()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("case,k.gain\na,1\nb,2\nTotal,3\n", 4),
        ("k.gain;case\n0,5;a\n2;b\n;\n1,25;Mean:\n", 5),
        ("case,k.gain\na,1\nSubtotal,1\nb,2\n", 3),
        ("case,k.gain\na,1\nb,2\nMax,2\n", 4),
        ("point,k.gain\n0,1\n1,2\n合計,3\n", 4),
        ("case,k.gain\na,1\nb,2\n,3\n", 4),
        ("define:WIDE\n0\n1\nSum\n", 4),
        ("case,define:WIDE\na,0\nNote: from last week,\n", 3),
    ],
)
def test_a_total_or_a_note_is_no_point(text, line):
    record("patchable", "typedefs")
    Path("p.csv").write_text(text)
    done = clreplay("sweep", "t.cltrace", "--points=p.csv", "-o", "r.csv", code=2)
    assert f"line {line}: " in last_message(done)
    assert "seems to be a total or a note" in last_message(done)


def test_a_point_may_be_called_like_a_statistic():
    record("patchable", "typedefs")
    Path("p.csv").write_text("case,k.gain\nmin,1\nmean,2\nhigh,3\nmax,6\n")
    assert [row["k.gain"] for row in sweep("--points=p.csv")[1]] == ["1", "2", "3", "6"]
