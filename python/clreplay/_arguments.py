"""Turns keywords into a command's options, which the library reads and checks as the command's."""

import difflib
import functools
import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._library import PathLike, Pointer, TextList, call, callback, encode, ffi, lib, text
from ._progress import make_room
from ._values import ArrayPatch, Scratch, patch_value, spell

logger = logging.getLogger("clreplay")


def _note(_: Pointer, note: Pointer) -> None:
    words = text(note)
    # The results are the same without batches, and small sweeps seldom have them.
    level = logging.INFO if words.startswith("not batched: ") else logging.WARNING
    if logger.isEnabledFor(level):
        make_room()
        logger.log(level, "%s", words)


NOTE = callback("void(void *, const char *)", _note)
"""Gives what the command would say to the logger "clreplay"."""

_PATCHING_OPTIONS = {"set", "define", "baseline-set", "candidate-set"}
# A shell repeats a flag where Python has one list.
_PLURALS = {"measures": "measure", "devices": "device", "defines": "define"}


def _until_null(function: Pointer, *arguments: Pointer) -> Iterator[Pointer]:
    return itertools.takewhile(bool, (function(*arguments, index) for index in itertools.count()))


@functools.cache
def _options_of(command: str) -> dict[str, bool]:
    """Says for each option whether it takes a value."""
    [info] = [info for info in _until_null(lib.clr_command_at) if text(info.name) == command]
    options = _until_null(lib.clr_command_option, info)
    return {text(option.name): bool(option.argument) for option in options}


def _option_for(command: str, keyword: str) -> str:
    name = _PLURALS.get(keyword, keyword).replace("_", "-")
    if name in _options_of(command):
        return name
    keywords = [option.replace("-", "_") for option in _options_of(command)]
    nearest = difflib.get_close_matches(keyword, keywords, 1)
    hint = f"the nearest is {nearest[0]}" if nearest else f"it has {', '.join(keywords)}"
    raise TypeError(f'{command} has no option "{keyword}"; {hint}')


def _plain(keyword: str, value: object) -> str:
    match value:
        case str() | os.PathLike():
            return os.fsdecode(value)
        case bool():
            pass
        case int() | np.integer():
            return str(int(value))
        case float() | np.floating():
            return repr(float(value))
    raise TypeError(f"{keyword} takes a text, a path or a number, and not {value!r}")


def assignment(target: object, value: str) -> str:
    """The first equals sign would end the target."""
    return str(target).replace("=", "\\=") + "=" + value


class Arguments:
    """One use of a command, such as Arguments("run", {"device": "intel"}, [path]).

    `no_sandbox=True` is --no-sandbox, and False or None leave an option out. A list repeats the
    option. A dict repeats it with KEY=VALUE, and in `set` the values may be NumPy's.

    The structs and the files of arrays are valid while this object lives.
    """

    def __init__(
        self,
        command: str,
        keywords: Mapping[str, Any],
        operands: Iterable[PathLike] = (),
        program: Iterable[PathLike] = (),
        scratch: Scratch | None = None,
    ) -> None:
        self.command = command
        self.scratch = scratch or Scratch()
        self.pointer = ffi.gc(call(lib.clr_arguments_new, encode(command)), lib.clr_arguments_free)
        for keyword, value in keywords.items():
            self._add(keyword, value)
        lists = TextList(operands), TextList(program)
        call(lib.clr_arguments_finish, self.pointer, lists[0].pointer, lists[1].pointer)
        self.replay = lib.clr_arguments_replay(self.pointer)
        """The struct clr_replay_options."""
        self.replay.note = NOTE
        self.replay.no_device_note = self.replay.stop_on_interrupt = True

    @property
    def own(self) -> Pointer:
        """The command's own options, such as a struct clr_run_options."""
        options = lib.clr_arguments_options(self.pointer)
        return ffi.cast(f"struct clr_{self.command}_options *", options)

    def close(self) -> None:
        """Removes the files of arrays now. A process of a pool ends without any clean-up."""
        self.scratch.close()

    def _add(self, keyword: str, value: Any) -> None:
        name = _option_for(self.command, keyword)
        if value is None or value is False:
            return
        if value is True or not _options_of(self.command)[name]:
            if not isinstance(value, int | np.bool_):
                raise TypeError(f"{keyword} takes True or False, and not {value!r}")
            given = [ffi.NULL] if value else []
        else:
            given = [encode(item) for item in self._texts(name, keyword, value)]
        for item in given:
            call(lib.clr_arguments_set, self.pointer, encode(name), item)

    def _item(self, keyword: str, item: object) -> str:
        if isinstance(item, ArrayPatch):
            return f"{item.target}={spell(item.array, self.scratch)}"
        return _plain(keyword, item)

    def _texts(self, name: str, keyword: str, value: Any) -> list[str]:
        if not isinstance(value, Mapping):
            items = value if isinstance(value, list | tuple) else [value]
            return [self._item(keyword, item) for item in items]
        if name in _PATCHING_OPTIONS:
            return [
                assignment(key, spell(patch_value(key, item), self.scratch))
                for key, item in value.items()
            ]
        return [assignment(key, _plain(keyword, item)) for key, item in value.items()]
