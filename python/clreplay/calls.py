"""A trace as a log of its program's calls."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from typing import Any

from ._arguments import Arguments
from ._handle import Handle
from ._library import PathLike, Pointer, call, callback, ffi, lib, text


@dataclasses.dataclass(frozen=True)
class Frame:
    """A function on the way to a call. What is not known is None or 0."""

    function: str | None
    file: str | None
    module: str | None
    line: int
    offset: int
    own: bool
    """It is the program's own code, and neither a library's nor a wrapper's."""


@dataclasses.dataclass(frozen=True)
class Call:
    """One line of `clreplay calls --json`."""

    record: int
    function: str
    thread: int | None
    time: float | None
    exact: bool
    """If it is False, `time` is that of an earlier call."""
    duration: float | None
    arguments: dict[str, Any]
    state: str
    status: str | None
    made: str | None
    results: dict[str, Any]
    kernel: str | None
    launch: int | None
    kernel_arguments: dict[str, Any]
    stack: list[Frame]
    """From the innermost frame on."""

    @property
    def site(self) -> Frame | None:
        """The innermost frame of the program's own code, or else of any."""
        own = [frame for frame in self.stack if frame.own]
        return next(iter(own or self.stack), None)


def walk(
    trace: Handle, path: PathLike, take: Callable[[Call], object], options: Mapping[str, Any]
) -> None:
    """Stops once `take` returns False."""

    def visit(_: Pointer, found: Pointer) -> bool:
        members = json.loads(text(found.line))
        members["stack"] = [Frame(**frame) for frame in members["stack"]]
        return take(Call(**members)) is not False

    arguments = Arguments("calls", options, [path])
    arguments.own.json = True
    visitor = callback("bool(void *, const struct clr_trace_call *)", visit)
    with trace as opened:
        call(lib.clr_trace_walk_calls, opened, arguments.own, visitor, ffi.NULL)
