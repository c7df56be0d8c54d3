"""The commands that give a verdict on a trace, or write a new one."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from . import _markup
from ._arguments import Arguments
from ._library import PathLike, Pointer, call, callback, lib, text
from ._progress import Progress
from ._replay import replay_handle


@dataclasses.dataclass(frozen=True)
class Report:
    """What a command has found. It is true if the command would have exited with 0."""

    status: str
    """Such as "same", "differs", "clean", "findings" or "written"."""
    code: int
    """The command's exit status."""
    details: dict[str, Any] = dataclasses.field(repr=False)
    """What the command prints with --json."""
    text: str = dataclasses.field(repr=False)
    """What it prints without."""

    @property
    def ok(self) -> bool:
        return self.code == 0

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text or self.status

    def _repr_html_(self) -> str:
        return _markup.block(_markup.element("pre", self))


@contextlib.contextmanager
def _replay_for(
    command: str, traces: Sequence[PathLike], options: Mapping[str, Any]
) -> Iterator[tuple[Pointer, Pointer]]:
    """Gives a replay and the command's own options, and shows what a long call is doing."""
    options = dict(options)
    with (
        Progress(options.pop("progress", None)) as progress,
        contextlib.closing(Arguments(command, options, traces)) as arguments,
    ):
        tell = callback("void(void *, const char *)", lambda _, words: progress.tell(text(words)))
        arguments.replay.activity = tell
        takes_many = command in ("baseline", "bounds", "compare")
        if takes_many:
            arguments.own.traces = lib.clr_arguments_operands(arguments.pointer)
        handle = replay_handle(None if takes_many else traces[0], arguments)
        with contextlib.closing(handle), handle as replay:
            yield replay, arguments.own


def run_tool(command: str, traces: Sequence[PathLike], options: Mapping[str, Any]) -> Report:
    with _replay_for(command, traces, options) as (replay, own):
        result = call(getattr(lib, f"clr_replay_{command}"), replay, own)
        details = json.loads(text(result.json))
        words = "" if command == "edit" else text(result.text) + text(result.summary)
        return Report(text(result.status), result.code, details, words.rstrip("\n"))


def baseline(*traces: PathLike, **options: Any) -> Report:
    """Stores a driver's results for traces, or folders of them, as `clreplay baseline` does.

    A later `compare` takes the file or folder `output` as its `baseline`.
    """
    return run_tool("baseline", traces, options)


def bounds(*traces: PathLike, **options: Any) -> Report:
    """Proposes a file of bounds for traces, or folders of them, as `clreplay bounds` does.

    `devices` are the drivers that you trust, and `output` is the file, which other calls then take
    as `bounds`. A wrong difference is the report's status, and no exception.
    """
    return run_tool("bounds", traces, options)


def compare(*traces: PathLike, **options: Any) -> Report:
    """Holds traces, or folders of them, against a driver, as `clreplay compare` does.

    `candidate` is the driver under test, and `baseline` the one that is right, by default the
    recording. A difference, a crash or a hang is the report's status, and no exception.
    """
    return run_tool("compare", traces, options)
