"""The library's traces and replays, as handles."""

import json
from typing import Any

from ._arguments import Arguments
from ._handle import Handle
from ._library import PathLike, Pointer, call, encode, ffi, lib, text
from ._trace_file import TraceFile


def trace_handle(file: TraceFile) -> Handle:
    """Lends a struct clr_trace."""
    return Handle(lambda: call(lib.clr_trace_open, encode(file)), lib.clr_trace_close, file.check)


def describe_trace(handle: Handle, lists_all: bool) -> dict[str, Any]:
    with handle as trace:
        info: dict[str, Any] = json.loads(text(call(lib.clr_trace_describe, trace, lists_all).json))
    return info


def replay_handle(path: PathLike | None, arguments: Arguments) -> Handle:
    """Lends a struct clr_replay, and keeps the arguments alive. `close` ends its worker."""

    def make() -> Pointer:
        if path is None:
            return call(lib.clr_replay_new, ffi.NULL, arguments.replay)
        trace = call(lib.clr_trace_open, encode(path))
        try:
            return call(lib.clr_replay_new, trace, arguments.replay)
        finally:
            lib.clr_trace_close(trace)

    return Handle(make, lib.clr_replay_free)
