"""Sorts what a function is called with by parameter, and describes it to the library."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import errors
from ._arrays import Array, describe, refuse_masked
from ._library import Pointer, TextList, lib
from ._values import Scratch, spell

_TEXTS = (str, os.PathLike, type(None))
_BYTES = (bytes, bytearray, memoryview)


def _by_name(parameters: Sequence[str], named: Mapping[str, Any], given: int) -> list[Any]:
    """The values of the parameters after the first `given`. `rate` may stand for `diffuse.rate`."""
    values = {}
    for name, value in named.items():
        found = [name] if name in parameters else []
        found = found or [one for one in parameters if one.endswith((f".{name}", f":{name}"))]
        if len(found) != 1:
            cause = "is ambiguous" if found else "is no parameter"
            raise TypeError(f'"{name}" {cause}; the function has {", ".join(parameters)}')
        if found[0] in values or found[0] in parameters[:given]:
            raise TypeError(f"the parameter {found[0]} is given twice")
        values[found[0]] = value
    if missing := [name for name in parameters[given:] if name not in values]:
        raise TypeError(f"there is no value for {', '.join(missing)}")
    return [values[name] for name in parameters[given:]]


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _fail_count(parameters: Sequence[str], given: str) -> TypeError:
    count = f"{len(parameters)} value{'s' * (len(parameters) != 1)}"
    return TypeError(f"a point has {count} ({', '.join(parameters)}), and not {given}")


def arrange(
    parameters: Sequence[str], values: Sequence[Any], named: Mapping[str, Any]
) -> Sequence[Any]:
    """One value for each parameter, from (a, b), ([a, b],), ({"a": a, "b": b},) or keywords."""
    if len(values) == 1 and not named:
        if isinstance(values[0], Mapping):
            named, values = values[0], []
        elif len(parameters) > 1 and _is_sequence(values[0]):
            values = list(values[0])
    if len(values) > len(parameters) or (not named and len(values) < len(parameters)):
        raise _fail_count(parameters, str(len(values)))
    return [*values, *_by_name(parameters, named, len(values))] if named else values


def arrange_columns(
    parameters: Sequence[str],
    values: Sequence[Any],
    named: Mapping[str, Any],
    as_column: Callable[[str, Any], Any],
) -> Sequence[Any]:
    """The same for many points, where one value is a table with a row for each point.

    `as_column` gets each value that is given for one parameter, and not as a part of a table.
    """
    if len(values) != 1 or named or isinstance(values[0], Mapping):
        return list(map(as_column, parameters, arrange(parameters, values, named)))
    table = values[0]
    if hasattr(table, "columns"):
        return _by_name(parameters, {str(name): table[name] for name in table.columns}, 0)
    if hasattr(table, "__next__"):
        table = list(table)
    if isinstance(table, list | tuple) and table:
        if len(parameters) > 1 or isinstance(table[0], Mapping):
            return list(zip(*(arrange(parameters, [row], {}) for row in table), strict=True))
    elif len(parameters) > 1:
        rows: Array = table if isinstance(table, np.ma.MaskedArray) else np.asarray(table)
        if not rows.size:
            return [np.empty(0)] * len(parameters)
        if rows.ndim < 2 or rows.shape[1] != len(parameters):
            raise _fail_count(parameters, f"a row of an array of the shape {rows.shape}")
        return list(rows.swapaxes(0, 1))
    return list(map(as_column, parameters, arrange(parameters, [table], {})))


def _as_array(value: Any) -> Array:
    if isinstance(value, _BYTES):
        return np.frombuffer(value, "V1")
    items = value if isinstance(value, list | tuple) else None
    if items and all(isinstance(item, _BYTES) for item in items):
        value = [_as_array(item) for item in items]
    elif items and all(isinstance(item, int) for item in items) and max(items) >= 2**63:
        # NumPy would round these to floats.
        return np.array(items, np.uint64 if min(items) >= 0 and max(items) < 2**64 else object)
    elif items and any(isinstance(item, _TEXTS) for item in items):
        return np.array(items, object)
    try:
        return np.asarray(value)
    except ValueError:
        raise errors.InputError("its values differ in their shapes") from None


def _describe_texts(described: Pointer, texts: Array) -> TextList:
    if texts.ndim > 1 and texts.size != len(texts):
        raise TypeError(f"it takes one text for each point, and not the shape {texts.shape}")
    # Only a buffer may be null, and none takes a number.
    if any(item is None for item in texts.flat) and any(
        isinstance(item, int | float | np.number) for item in texts.flat
    ):
        raise errors.InputError("it has None among its numbers; leave those points out")
    scratch = Scratch()
    for item in texts.flat:
        if not isinstance(item, (*_TEXTS, int, float, np.generic, tuple)):
            raise TypeError(
                "it takes a number, an array, bytes, a path, None or a text, "
                f"and not a {type(item).__name__}"
            )
    kept = TextList(spell(item, scratch) for item in texts.flat)
    described.element, described.data = lib.CLR_ELEMENT_TEXT, kept.pointer
    described.rank, described.shape[0] = min(texts.ndim, 1), texts.size
    return kept


def describe_value(described: Pointer, parameter: str, value: Any, *, as_column: bool) -> object:
    """Fills a struct clr_ndarray in, and returns what must live as long as that is used."""
    value = list(value) if hasattr(value, "__next__") else value
    refuse_masked(f"parameter {parameter}", value)
    try:
        array = _as_array(value)
        if as_column and (not array.ndim or isinstance(value, _BYTES)):
            array = array[np.newaxis]
        if array.dtype.kind in "OU" and (as_column or not array.ndim):
            return _describe_texts(described, array)
        return describe(described, array)
    except (TypeError, errors.InputError) as error:
        raise type(error)(f"parameter {parameter}: {error}") from None
