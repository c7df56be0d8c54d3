"""The file of a trace, as it was when the trace was opened."""

import contextlib
import os
from pathlib import Path

from ._library import PathLike, encode
from .errors import InputError


class TraceFile(os.PathLike[str]):
    """It gives its path only while that leads to the same file.

    The library opens the path for each new worker, and would take whatever trace is there by then.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self.accept()

    def _identify(self) -> tuple[int, int, int] | None:
        # The device is left out, as machines that share a folder give it different numbers.
        with contextlib.suppress(OSError):
            facts = os.stat(encode(self.path))
            return facts.st_ino, facts.st_size, facts.st_mtime_ns
        return None

    def accept(self) -> None:
        """Takes the file that is there now."""
        self._identity = self._identify()

    def check(self) -> None:
        """The library itself says what is wrong with a file that is missing."""
        if self._identify() not in (self._identity, None):
            raise InputError(
                f"{self.path} has changed since this trace was opened; open it again, and give "
                "each recording that you want to keep a path of its own"
            )

    def __getstate__(self) -> object:
        # A pool of processes reports an error here, and hangs on one that comes in unpickling.
        self.check()
        return vars(self)

    def __fspath__(self) -> str:
        self.check()
        return str(self.path)
