"""Spells Python's and NumPy's values as patches take them."""

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
import uuid
import weakref
from pathlib import Path

import numpy as np

from ._arrays import Array, refuse_masked, share
from ._library import Pointer, text

_UPLOAD = re.compile(r"write[\d*][^.]*")
_MOST_LANES = 16


def _remove(folder: str, owner: int) -> None:
    # A forked child's exit must not take the parent's files.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Scratch:
    """Temporary files, which last as long as this object. The folder is made for the first."""

    def __init__(self) -> None:
        self._folder: str | None = None
        self._count = 0

    def path(self, ending: str) -> Path:
        if self._folder is None:
            self._folder = os.path.abspath(tempfile.mkdtemp(prefix="clreplay-python-"))
            self._remove = weakref.finalize(self, _remove, self._folder, os.getpid())
        self._count += 1
        return Path(self._folder, f"{self._count}{ending}")

    def keep(self, path: Path) -> Path:
        """Takes an input that has been written to a `path`, and returns where it stays."""
        return path

    def holds(self, path: str) -> bool:
        """Whether that file ends with this object."""
        return os.path.dirname(path) == self._folder

    def close(self) -> None:
        if self._folder is not None:
            self._folder = None
            self._remove()


class KeptFiles(Scratch):
    """Inputs that outlast the call, in a folder where each is named by its content."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._kept = folder

    def keep(self, path: Path) -> Path:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        kept = self._kept / f"{digest[:16]}{path.suffix}"
        self._kept.mkdir(exist_ok=True)
        # Shards may write the same file at once, and none may see a part of it.
        if not kept.exists():
            Path(shutil.move(path, f"{kept}.{uuid.uuid4().hex}")).replace(kept)
        return kept


class SharedArrays(Scratch):
    """Keeps arrays in shared memory, where only this process and its workers can find them."""

    def __init__(self) -> None:
        super().__init__()
        self._shared: list[Pointer] = []

    def share(self, array: Array) -> str:
        self._shared.append(share(array))
        return text(self._shared[-1])


class ArrayPatch(str):
    """A patch whose temporary file is gone, and which has the array itself for the option `set`."""

    target: str
    array: Array


def patch_value(target: object, value: object) -> object:
    """A list of numbers is an array where it cannot be a vector."""
    refuse_masked(str(target), value)
    if isinstance(value, list):
        with contextlib.suppress(ValueError):
            array = np.asarray(value)
            is_no_vector = array.size > _MOST_LANES or _UPLOAD.fullmatch(str(target))
            if is_no_vector and array.dtype.kind in "iufc":
                return array
    return value


def spell(value: object, scratch: Scratch) -> str:
    """The right side of TARGET=VALUE. An array goes into a file of `scratch`."""
    match value:
        case str():
            return value
        case None:
            return "null"
        case bool() | np.bool_() | int() | np.integer():
            return str(int(value))
        case float() | np.floating():
            return repr(float(value))
        case bytes() | bytearray():
            return f"hex:{value.hex()}"
        case os.PathLike():
            return f"file:{os.fsdecode(value)}"
        case tuple() | list():
            return f"({','.join(spell(item, scratch) for item in value)})"
        case np.void():
            return f"hex:{value.tobytes().hex()}"
    if not hasattr(value, "__array__"):
        raise TypeError(
            "a patch takes a number, a tuple, an array, bytes, a path, None or its text, "
            f"and not a {type(value).__name__}"
        )
    array = np.asarray(value)
    if array.ndim == 0 and array.dtype != object:
        return spell(array[()], scratch)
    if isinstance(scratch, SharedArrays):
        return scratch.share(array)
    path = scratch.path(".npy")
    np.save(path, array, allow_pickle=False)
    return f"file:{scratch.keep(path)}"
