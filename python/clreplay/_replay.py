"""The library's traces and replays, as handles."""

from ._arguments import Arguments
from ._handle import Handle
from ._library import PathLike, Pointer, call, encode, ffi, lib


def trace_handle(path: PathLike) -> Handle:
    """Lends a struct clr_trace."""
    return Handle(lambda: call(lib.clr_trace_open, encode(path)), lib.clr_trace_close)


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
