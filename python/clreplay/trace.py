"""A trace: what it holds, and all that can be done with it."""

import functools
import json
from pathlib import Path
from typing import Any, Self

from ._library import PathLike, call, lib, text
from ._replay import trace_handle


class Trace:
    """A recorded program. Reading it loads no driver."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._handle = trace_handle(self.path)
        with self._handle:
            pass

    @functools.cached_property
    def info(self) -> dict[str, Any]:
        """What `clreplay info --json` prints. The first use reads the whole file."""
        with self._handle as trace:
            described: dict[str, Any] = json.loads(
                text(call(lib.clr_trace_describe, trace, False).json)
            )
        return described

    def close(self) -> None:
        """Closes the file until it is needed again."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        return f"clreplay.open({str(self.path)!r})"


def open(path: PathLike) -> Trace:
    """Opens a file that `clreplay record` has written."""
    return Trace(path)
