"""Loads libclreplay, and carries texts, errors and callbacks between it and Python.

cffi releases the GIL during each call of the library.
"""

import os
import re
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

from . import errors

try:
    from ._declarations import ffi as ffi
except ModuleNotFoundError as missing:
    if missing.name != f"{__package__}._declarations":
        raise
    raise ImportError(
        "this is the source of clreplay, which needs a build: run `pip install .` in the checkout, "
        "or put build/lib/python3/dist-packages on PYTHONPATH"
    ) from None

Pointer: TypeAlias = Any
"""A pointer, struct or array of cffi's."""
PathLike: TypeAlias = str | os.PathLike[str]

_LIBRARY = "lib/libclreplay.so.0"


def _find_prefix() -> Path:
    """A wheel has a prefix inside the package. Otherwise it is PREFIX/lib/pythonX/Y/clreplay.

    The declarations fit only the library of the same build, so no other is looked for.
    """
    package = Path(__file__).parent.resolve()
    for prefix in (package / "prefix", *package.parents[3:4]):
        if (prefix / _LIBRARY).exists():
            return prefix
    raise ImportError(
        f"{package} is in no prefix with {_LIBRARY}; move the whole prefix, or install a wheel"
    )


PREFIX = _find_prefix()
"""It has bin/clreplay, the library, and the worker and the layer in lib/clreplay."""

# Daemon threads may still be inside the library when the interpreter ends.
lib: Any = ffi.dlopen(str(PREFIX / _LIBRARY), os.RTLD_NOW | os.RTLD_NODELETE)

_EXCEPTIONS: dict[int, type[errors.Error]] = {
    lib.CLR_CAUSE_BAD_INPUT: errors.InputError,
    lib.CLR_CAUSE_FILE: errors.FileError,
    lib.CLR_CAUSE_NO_DEVICE: errors.NoDeviceError,
    lib.CLR_CAUSE_UNSUPPORTED: errors.UnsupportedError,
    lib.CLR_CAUSE_BUILD_FAILED: errors.BuildError,
    lib.CLR_CAUSE_CRASHED: errors.CrashError,
    lib.CLR_CAUSE_HUNG: errors.HangError,
    lib.CLR_CAUSE_LIMIT: errors.LimitError,
}


def text(pointer: Pointer) -> str:
    """A C string, or "" for NULL. Bytes that are not UTF-8 become U+FFFD."""
    return str(ffi.string(pointer), "utf-8", "replace") if pointer else ""


def texts(pointer: Pointer) -> list[str]:
    """A list of C strings that ends with NULL."""
    found: list[str] = []
    while pointer and pointer[len(found)]:
        found.append(text(pointer[len(found)]))
    return found


def encode(value: PathLike) -> bytes:
    """What a parameter of the type `const char *` takes."""
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise errors.InputError(f"{os.fspath(value)!r} has a null character")
    return encoded


class TextList:
    """A list of C strings that ends with NULL. `pointer` is valid while this object lives."""

    def __init__(self, values: Iterable[PathLike]) -> None:
        self._items = [ffi.new("char[]", encode(value)) for value in values]
        self.pointer = ffi.new("char *[]", [*self._items, ffi.NULL])


# The caller gave an array, and has never seen the name of its file.
_FILE_OF_ARRAY = re.compile(
    r"=file:((?:array:[0-9a-f]+|[^=]*?/clreplay-python-\w+/\d+"
    r"|[^=]*?\.inputs/[0-9a-f]{16})\.npy)(: \1)?"
)


def _without_files_of_arrays(message: str) -> str:
    plain, count = _FILE_OF_ARRAY.subn(lambda found: ": the array" if found[2] else "", message)
    return plain.replace("save it after", "give it after") if count else message


def exception(message: str, code: int, cause: int) -> BaseException:
    if cause == lib.CLR_CAUSE_SIGNAL:
        return KeyboardInterrupt()
    return _EXCEPTIONS.get(cause, errors.Error)(_without_files_of_arrays(message), code)


class _Thread(threading.local):
    raised: BaseException | None = None
    """The first exception of a callback during this thread's present call."""


_thread = _Thread()


def _keep_exception(kind: type, raised: BaseException, traceback: Any) -> None:
    if _thread.raised is None:
        _thread.raised = raised.with_traceback(traceback)


def callback(signature: str, function: Callable[..., Any], **error: int) -> Pointer:
    """A C function, valid while it is referred to.

    If `function` raises, the library gets 0, or `error` if that is given, and `call` raises the
    exception afterwards. That also keeps a KeyboardInterrupt, which may come in any callback.
    """
    return ffi.callback(signature, function, onerror=_keep_exception, **error)


def call(function: Pointer, *arguments: Any) -> Any:
    """Calls a function whose last parameter is its error, and raises if it gives -1 or NULL."""
    error = ffi.new("struct clr_error *")
    try:
        result = function(*arguments, error)
    finally:
        raised, _thread.raised = _thread.raised, None
    if raised is not None:
        raise raised
    if result == -1 if isinstance(result, int) else not result:
        raise exception(text(error.message), error.code, error.cause)
    return result
