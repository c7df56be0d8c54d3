"""Owns an object of the library, which is for one thread at a time and for one process."""

import hashlib
import os
import pickle
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from ._library import Pointer


class _Slot:
    """What the finalizer needs, which must not refer to the handle."""

    def __init__(self, free: Callable[[Pointer], None]) -> None:
        self.free = free
        self.forget()

    def forget(self) -> None:
        self.pointer: Pointer = None
        self.lock = threading.RLock()
        self.is_in_use = False

    def release(self) -> None:
        pointer, self.pointer = self.pointer, None
        if pointer is not None:
            self.free(pointer)

    def finalize(self) -> None:
        # At the interpreter's end, a daemon thread may still be in a call.
        if self.lock.acquire(blocking=False):
            self.release()
            self.lock.release()


_slots: weakref.WeakSet[_Slot] = weakref.WeakSet()


def _forget_all() -> None:
    for slot in _slots:
        slot.forget()


os.register_at_fork(after_in_child=_forget_all)


class Handle:
    """`with handle as pointer:` lends the object, to one thread at a time.

    `make` is called at the first use, and again after `close`. A forked child makes its own, and
    never frees or uses the parent's, which another thread may have been in the middle of changing.
    If `make` refers to the handle's owner, the object is freed only by a garbage collection.
    `check` is called before each use, and raises if the object is no longer good.
    """

    def __init__(
        self,
        make: Callable[[], Pointer],
        free: Callable[[Pointer], None],
        check: Callable[[], None] | None = None,
    ) -> None:
        self._make = make
        self.check = check
        self._slot = _Slot(free)
        _slots.add(self._slot)
        weakref.finalize(self, self._slot.finalize)

    def __enter__(self) -> Pointer:
        if self.check:
            self.check()
        slot = self._slot
        slot.lock.acquire()
        try:
            self._refuse_inner_use()
            if slot.pointer is None:
                slot.pointer = self._make()
        except BaseException:
            slot.lock.release()
            raise
        slot.is_in_use = True
        return slot.pointer

    def __exit__(self, *raised: object) -> None:
        self._slot.is_in_use = False
        self._slot.lock.release()

    def use(self, work: Callable[[Pointer], Any]) -> Any:
        """Lends the object to `work`.

        This is for calls in a tight loop, where Ctrl-C may well come on the way into `__exit__`.
        """
        if self.check:
            self.check()
        slot = self._slot
        with slot.lock:
            self._refuse_inner_use()
            if slot.pointer is None:
                slot.pointer = self._make()
            try:
                slot.is_in_use = True
                return work(slot.pointer)
            finally:
                slot.is_in_use = False

    def _refuse_inner_use(self) -> None:
        if self._slot.is_in_use:
            raise RuntimeError("a callback or a signal handler uses an object that is in a call")

    def close(self) -> None:
        with self._slot.lock:
            self._refuse_inner_use()
            self._slot.release()


class KeptHandle:
    """Keeps the handle for the latest options, so that a like call finds its worker warm."""

    def __init__(self, make: Callable[[Mapping[str, Any]], Handle]) -> None:
        self._make = make
        self._kept: tuple[bytes, Handle] | None = None

    def get(self, options: Mapping[str, Any]) -> Handle:
        try:
            # This also notices an array whose elements have changed.
            pickled = pickle.dumps(sorted(options.items()))
        except (pickle.PicklingError, AttributeError, TypeError):
            return self._make(options)
        # A patch's file may have changed since the last call.
        if b"file:" in pickled.lower() or b"pathlib" in pickled:
            return self._make(options)
        key, kept = hashlib.blake2b(pickled).digest(), self._kept
        if kept is None or kept[0] != key:
            kept = self._kept = key, self._make(options)
        return kept[1]

    def close(self) -> None:
        if kept := self._kept:
            kept[1].close()
