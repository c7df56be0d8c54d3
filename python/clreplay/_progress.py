"""Shows how far a long call has got, on one line of a terminal or in a notebook's cell."""

import html
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Self, TypeAlias

ProgressOption: TypeAlias = bool | Callable[[int, int], object] | None
"""None shows a bar if someone can see it. A function gets the points done, and all points."""

_DELAY = 0.5
_PERIOD = 0.1
_WIDTH = 20


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _in_terminal() -> bool:
    """A job in the background would write over the shell's prompt."""
    try:
        is_in_front = os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    except (AttributeError, OSError, ValueError):
        return False
    return is_in_front and os.environ.get("TERM") != "dumb"


class _TerminalLine:
    shown: "_TerminalLine | None" = None

    def show(self, words: str, share: float | None) -> None:
        bar = "" if share is None else f"[{'#' * int(_WIDTH * share):{_WIDTH}}] "
        line = "".join(letter if letter.isprintable() else "?" for letter in bar + words)
        try:
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        except (OSError, ValueError):
            columns = 80
        # A line that wraps cannot be rewritten.
        print(f"\r{line[: columns - 1]}\033[K", end="\r", file=sys.stderr, flush=True)
        _TerminalLine.shown = self

    def clear(self) -> None:
        if _TerminalLine.shown is self:
            _TerminalLine.shown = None
            print("\r\033[K", end="", file=sys.stderr, flush=True)


class _NotebookLine:
    def __init__(self) -> None:
        self._output: Any = None

    def show(self, words: str, share: float | None) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        markup = f"<progress{value}></progress> {html.escape(words)}"
        self._send({"text/plain": words, "text/html": markup})

    def clear(self) -> None:
        if self._output is not None:
            self._send({"text/plain": ""})

    def _send(self, forms: dict[str, str]) -> None:
        if self._output is None:
            display = sys.modules["IPython.display"].display
            self._output = display(forms, raw=True, display_id=True)
        else:
            self._output.update(forms, raw=True)


def make_room() -> None:
    """Takes a bar off the terminal before a message. Its next update draws it again."""
    if line := _TerminalLine.shown:
        line.clear()


class Progress:
    """`with Progress(option) as progress:` goes around a call. A short one shows nothing."""

    def __init__(self, option: ProgressOption) -> None:
        self._function = option if callable(option) else None
        self._line: _TerminalLine | _NotebookLine | None = None
        # The calls of a thread pool would all draw on the same line.
        is_alone = threading.current_thread() is threading.main_thread()
        if option is True or (option is None and is_alone and (in_notebook() or _in_terminal())):
            self._line = _NotebookLine() if in_notebook() else _TerminalLine()
        self._due = time.monotonic() + (0 if option is True else _DELAY)
        self._first: tuple[float, int] | None = None

    @property
    def is_wanted(self) -> bool:
        return self._function is not None or self._line is not None

    def count(self, done: int, points: int) -> None:
        if self._function:
            self._function(done, points)
        now = time.monotonic()
        # The rate counts from the first rows, so that start-up is not in it.
        self._first = self._first or (now, done)
        if not self._line or now < self._due:
            return
        self._due = now + _PERIOD
        start, first = self._first
        words = f"{done}/{points}"
        if done > first and now > start:
            rate = (done - first) / (now - start)
            left = int(max(points - done, 0) / rate)
            words += f", {rate:.{2 if rate < 10 else 0}f} points/s"
            words += f", {left // 3600}:{left // 60 % 60:02}:{left % 60:02} left"
        self._line.show(words, min(done / max(points, 1), 1))

    def tell(self, activity: str) -> None:
        """For work that has no count."""
        if self._line and activity:
            self._line.show(activity, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self._line:
            self._line.clear()
