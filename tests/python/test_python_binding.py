"""The package finds the library, takes options as keywords, and raises by cause."""

import pickle
import re

import numpy as np
import pytest

import clreplay
from clreplay._arguments import Arguments
from clreplay._library import lib, text, texts
from support.harness import ROOT, python

HEAT = ROOT / "traces/heat.cltrace"


def test_each_public_function_is_declared():
    headers = "".join(path.read_text() for path in (ROOT / "include/clreplay").iterdir())
    declared = re.findall(r"^CLR_API [^(]*?(\w+)\(", headers, re.MULTILINE)
    assert "clr_version" in declared
    assert all(callable(getattr(lib, name)) for name in declared)


def test_the_import_loads_neither_a_parser_nor_opencl():
    script = """import sys, clreplay
print([name for name in ("cffi", "pycparser", "pandas", "pytest") if name in sys.modules])
print("libOpenCL" in open("/proc/self/maps").read())"""
    assert python("-c", script).stdout == "[]\nFalse\n"


def test_exceptions_go_by_cause(tmp_path):
    with pytest.raises(clreplay.FileError, match=r"none\.cltrace") as missing:
        clreplay.open("none.cltrace")
    (tmp_path / "text").write_text("This is no trace, but it is long enough to be taken for one.")
    with pytest.raises(clreplay.InputError):
        clreplay.open("text")
    with pytest.raises(clreplay.InputError, match="null character"):
        clreplay.open(f"{HEAT}\0")
    copy = pickle.loads(pickle.dumps(missing.value))
    assert (type(copy), str(copy), copy.code) == (clreplay.FileError, str(missing.value), 2)
    assert isinstance(copy, OSError)


def test_keywords_become_options():
    patches = {"k.a": np.float32(0.5), "k.v": (1, 2), "text:a=b": "c", "k.p": np.arange(3)}
    keywords = {"set": patches, "no_sandbox": True, "profile": False, "ulp": {"k": 4}, "timeout": 2}
    arguments = Arguments("run", keywords, [HEAT])
    *plain, array = texts(arguments.replay.patches)
    assert plain == ["k.a=0.5", "k.v=(1,2)", "text:a\\=b=c"]
    assert list(np.load(array.removeprefix("k.p=file:"))) == [0, 1, 2]
    assert (arguments.replay.no_sandbox, arguments.own.profile) == (True, False)
    assert (text(arguments.replay.ulp), arguments.replay.timeout) == ("k=4", 2)


@pytest.mark.parametrize(
    ("keywords", "kind", "message"),
    [
        ({"devise": "x"}, TypeError, 'run has no option "devise"; the nearest is device'),
        ({"profile": "no"}, TypeError, "profile takes True or False"),
        ({"device": object()}, TypeError, "device takes a text"),
        ({"set": {"k.a": 1j}}, TypeError, "not a complex"),
        ({"timeout": -1}, clreplay.InputError, "timeout -1: it takes seconds"),
    ],
)
def test_a_wrong_keyword_is_named(keywords, kind, message):
    with pytest.raises(kind, match=message):
        Arguments("run", keywords, [HEAT])


def test_a_trace_can_be_closed_and_pickled():
    with clreplay.open(HEAT) as trace:
        copy = pickle.loads(pickle.dumps(trace))
    assert copy.info["launches"] == trace.info["launches"] == 200
