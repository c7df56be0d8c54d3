"""Single runs of a trace, with patches."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from . import errors
from ._arguments import Arguments
from ._arrays import Array, view
from ._handle import Handle
from ._library import Pointer, TextList, call, encode, lib, text
from ._replay import replay_handle
from ._trace_file import TraceFile
from ._values import SharedArrays

OWN_OPTIONS = {"set", "define", "defines", "save", "timeline", "profile"}
"""A run with other values for these can use the same worker."""

_EXCEPTIONS: dict[str, type[errors.Error]] = {
    "crashed": errors.CrashError,
    "hung": errors.HangError,
    "unsupported": errors.UnsupportedError,
}


class Run(Mapping[str, Array]):
    """The verdict of `trace.run`, and its outputs by their names."""

    def __init__(self, report: dict[str, Any], outputs: Mapping[str, Array]) -> None:
        self.json = report
        """What `clreplay run --json` prints."""
        self.status: str = report["status"]
        """It is "match", "differs", "patched", "unchecked" or "inconclusive"."""
        self._outputs = outputs

    def __getitem__(self, name: str) -> Array:
        if name not in self._outputs:
            raise KeyError(f'the run has no output "{name}"; name it in its `outputs`')
        return self._outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __repr__(self) -> str:
        return f"<clreplay.Run {self.status}: {', '.join(self) or 'no outputs'}>"


def run_handle(path: TraceFile, options: Mapping[str, Any]) -> Handle:
    """Lends a struct clr_replay for `run`."""
    return replay_handle(path, Arguments("run", options, [path]))


def run(path: TraceFile, handle: Handle, outputs: Sequence[str], options: Mapping[str, Any]) -> Run:
    arguments = Arguments("run", options, [path], scratch=SharedArrays())
    names = TextList(outputs)
    arguments.own.arrays = names.pointer
    patches = arguments.replay.patches

    def work(replay: Pointer) -> Run:
        lib.clr_replay_unset_all(replay)
        index = 0
        while patches and patches[index]:
            call(lib.clr_replay_set, replay, patches[index])
            index += 1
        result = call(lib.clr_replay_run, replay, arguments.own)
        if result.error:
            kind = _EXCEPTIONS.get(text(result.status), errors.Error)
            raise kind(text(result.error), result.code)
        arrays = {name: call(lib.clr_replay_array, replay, encode(name)) for name in outputs}
        report = json.loads(text(result.json))
        return Run(report, {name: view(array).copy() for name, array in arrays.items()})

    done: Run = handle.use(work)
    return done
