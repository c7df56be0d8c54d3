"""Records tests/programs/wrong_drivers.py, and makes its trace that of a faulty driver."""

from pathlib import Path

import msgpack

from support import trace_file
from support.harness import as_json, record


def recorded(*arguments, **options):
    return record("wrong_drivers", *arguments, **options)


def change_data(kind, change):
    def apply(one):
        if one["kind"] == kind:
            one["data"] = change(one["data"])

    trace_file.change("t.cltrace", apply)


def spoil():
    """Any replay then runs the wrong kernels, and still expects the right outputs."""
    change_data("source", lambda text: text.replace(b"#define BAD 0", b"#define BAD 1"))


def change_header(**changes):
    """The key `clreplay` has the format."""
    header, *frames = trace_file.values(Path("t.cltrace").read_bytes())
    header = {key: value for key, value in header.items() if key != "sha256"} | changes
    Path("t.cltrace").write_bytes(b"".join(map(msgpack.packb, [header, *frames])))


def verdict(*options, **more):
    [found] = as_json("compare", "t.cltrace", *options, **more)["traces"]
    return found
