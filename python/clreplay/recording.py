"""Records a block of this very process."""

import contextlib
import os
import sys
import warnings
from pathlib import Path
from typing import Self

from . import errors
from ._library import PathLike, Pointer, call, callback, encode, exception, ffi, lib, text
from .trace import Trace


class Recording:
    """`with` records the OpenCL work of all threads. `trace` is ready once the block has ended."""

    def __init__(self, path: PathLike, *, keep_padding: bool = False) -> None:
        self.path = Path(path).absolute()
        self._keep_padding = keep_padding
        notes: list[str] = []
        self._notes = notes
        self._note = callback("void(void *, char *)", lambda _, note: notes.append(text(note)))
        self._block: Pointer = None
        self._owner = 0
        self._trace: Trace | None = None

    @property
    def trace(self) -> Trace:
        if self._trace is None:
            raise errors.InputError(
                f"the trace {self.path} is ready only after its `with` block, in the process "
                "that began that"
            )
        return self._trace

    def __enter__(self) -> Self:
        output = ffi.new("char[]", encode(self.path))
        options = ffi.new("struct clr_block_options *", {"output": output, "note": self._note})
        options.size = ffi.sizeof(options[0])
        options.keep_padding = self._keep_padding
        error = ffi.new("struct clr_error *")
        begun: list[Pointer] = []
        try:
            # Ctrl-C during the wait for the device is raised as the call returns, ahead of an
            # assignment. The block must not be lost then, or no other could ever begin.
            begun.extend(map(lib.clr_record_begin, [options], [error]))
        except BaseException:
            if begun and begun[0]:
                lib.clr_record_result_free(lib.clr_record_end(begun[0], error))
            raise
        if not begun[0]:
            raise exception(text(error.message), error.code, error.cause)
        self._block, self._owner, self._trace = begun[0], os.getpid(), None
        return self

    def __exit__(self, kind: type[BaseException] | None, *raised: object) -> None:
        # A forked child leaves the block to its parent.
        if self._owner != os.getpid():
            return
        self._notes.clear()
        result = ffi.gc(call(lib.clr_record_end, self._block), lib.clr_record_result_free)
        failure = text(result.error)
        if result.traces[0]:
            self.path = Path(os.fsdecode(ffi.string(result.traces[0])))
            self._trace = Trace(self.path)
        # The first note says what was written. The block's own exception matters more than ours.
        for note in self._notes[bool(result.traces[0]) :]:
            if note != failure or kind is not None:
                warnings.warn(f"clreplay: {note}", RuntimeWarning, stacklevel=2)
        if failure and kind is None:
            raise exception(failure, result.code, result.cause)

    def __repr__(self) -> str:
        return f"clreplay.record({str(self.path)!r})"


def record(path: PathLike, *, keep_padding: bool = False) -> Recording:
    """For `with clreplay.record("sim.cltrace") as recording:`.

    clreplay must have been imported before the process first used OpenCL.
    """
    return Recording(path, keep_padding=keep_padding)


def _turn_off_pyopencl_cache() -> None:
    """A program from that cache has no source and no argument names.

    PyOpenCL looks into os.environ as it is imported, and child processes need not inherit that.
    """
    if "PYOPENCL_NO_CACHE" not in os.environ:
        os.environ["PYOPENCL_NO_CACHE"] = "1"
        os.unsetenv("PYOPENCL_NO_CACHE")
    if module := sys.modules.get("pyopencl"):
        vars(module)["_PYOPENCL_NO_CACHE"] = True


def _prepare() -> None:
    """If this fails, a block fails in the same way, and all else needs no layer."""
    if os.environ.get("CLREPLAY_NO_BLOCKS"):
        return
    with contextlib.suppress(errors.Error):
        call(lib.clr_record_prepare)
        _turn_off_pyopencl_cache()


_prepare()
