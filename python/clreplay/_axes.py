"""Spells a sweep's values as --vary and --points take them."""

import csv
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import refuse_masked
from ._values import Scratch, patch_value, spell
from .errors import InputError

_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def _items(target: str, values: Any) -> Any:
    """A list, or a flat array of numbers."""
    refuse_masked(target, values)
    if isinstance(values, set | frozenset):
        values = sorted(values)
    if hasattr(values, "__array__"):
        values = np.atleast_1d(np.asarray(values))
    elif isinstance(values, Iterable) and not isinstance(values, bytes | bytearray | str):
        values = list(values)
    else:
        values = [values]
    if not len(values):
        raise InputError(f"{target} has no values")
    return values


def _is_numeric(items: Any) -> bool:
    return isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind in "iuf"


def _as_range(items: Any) -> range | None:
    """Integers in equal steps need no list, however many they are."""
    if not _is_numeric(items) or items.dtype.kind == "f" or len(items) < 2:
        return None
    first, second, last = int(items[0]), int(items[1]), int(items[-1])
    step = second - first
    if not step or last != first + step * (len(items) - 1):
        return None
    whole = range(first, last + step, step)
    return whole if items.tolist() == list(whole) else None


class Axes:
    """`places` maps the text of each array, by target, to its place among that target's values."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self.places: dict[str, dict[str, int]] = {}

    def _spell_all(self, target: str, items: Any) -> list[str]:
        if _is_numeric(items):
            return list(
                map(repr, (items.astype(float) if items.dtype.kind == "f" else items).tolist())
            )
        items = [patch_value(target, item) for item in items]
        spelled = [spell(item, self._scratch) for item in items]
        if any(np.ndim(item) for item in items if hasattr(item, "__array__")):
            self.places[target] = {word: place for place, word in enumerate(spelled)}
        return spelled

    def values(self, target: str, values: Any) -> str:
        """A text is taken as the command takes it. In a list, each text is one value."""
        if isinstance(values, str):
            return values
        items = values if isinstance(values, range) and values else _items(target, values)
        if whole := items if isinstance(items, range) else _as_range(items):
            return f"{whole[0]}..{whole[-1]}:{whole.step}"
        spelled = self._spell_all(target, items)
        if _is_numeric(items):
            return ",".join(spelled)
        for word in spelled[:-1]:
            if sum(_DEPTHS.get(letter, 0) for letter in word) > 0:
                raise InputError(
                    f'{target}: "{word}" leaves a bracket open, which would take in the values '
                    "after it; give these as `points`"
                )
        return ",".join(word.replace(",", "\\,") for word in spelled)

    def points(self, table: Any) -> str | os.PathLike[str]:
        """Takes a file, a DataFrame, a dict of columns or a list of dicts, and returns a file."""
        if isinstance(table, str | os.PathLike):
            return table
        if not hasattr(table, "items"):
            table = _columns_of(list(table))
        columns = {
            name: self._spell_all(name, _items(name, cells)) for name, cells in table.items()
        }
        if len({len(cells) for cells in columns.values()}) != 1:
            lengths = ", ".join(f"{name} has {len(cells)}" for name, cells in columns.items())
            raise InputError(f"points needs columns of one length; {lengths or 'it has none'}")
        path = self._scratch.path(".csv")
        with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            rows = zip(*columns.values(), strict=True)
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(itertools.chain([columns], rows))
        return self._scratch.keep(path)


def _columns_of(rows: list[Mapping[str, Any]]) -> dict[str, list[Any]]:
    if not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        raise InputError("a list of points needs a dict for each, and all with the same targets")
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
