"""Gives a study's columns to pandas and xarray, which are imported only here."""

import importlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .errors import InputError

Array: TypeAlias = npt.NDArray[Any]

_MAX_GRID = 100_000_000


def _optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as missing:
        if missing.name != name:
            raise
        message = f"to_{name}() needs {name}; install it, or take the arrays in study.columns"
        raise ModuleNotFoundError(message, name=name) from None


def data_frame(columns: Mapping[str, Array]) -> Any:
    cells = {name: list(array) if array.ndim > 1 else array for name, array in columns.items()}
    return _optional("pandas").DataFrame(cells).set_index("point")


def _levels(column: Array) -> tuple[Array, Array]:
    """The distinct values, and each row's index in them. Texts keep the order that they came in."""
    if column.dtype != object:
        return np.unique(column, return_inverse=True)
    places = {value: place for place, value in enumerate(dict.fromkeys(column))}
    return np.array(list(places), object), np.array([places[value] for value in column])


def _on_grid(array: Array, cells: Array, shape: tuple[int, ...]) -> Array:
    size = math.prod(shape)
    if size == len(cells) and np.array_equal(cells, np.arange(size)):
        flat = array
    else:
        # A double would round a hash.
        is_exact = array.dtype == object or array.dtype == np.uint64
        with_gaps = np.dtype(object) if is_exact else np.result_type(array.dtype, np.float16)
        flat = np.empty((size, *array.shape[1:]), array.dtype if size == len(cells) else with_gaps)
        if size > len(cells):
            flat.fill(np.nan)
        flat[cells] = array
    return flat.reshape(shape + array.shape[1:])


def _grid_cells(places: Sequence[Array], shape: tuple[int, ...]) -> Array:
    if math.prod(shape) > _MAX_GRID:
        raise InputError(f"a grid of these values would have {math.prod(shape)} cells")
    cells: Array = np.ravel_multi_index(tuple(places), shape)
    return cells


def dataset(columns: Mapping[str, Array], targets: Sequence[str], grid: bool | None) -> Any:
    xarray = _optional("xarray")
    rows = len(columns["point"])
    levels = {name: _levels(columns[name]) for name in targets}
    shape = tuple(len(values) for values, _ in levels.values())
    cells = None
    if targets and rows and (grid or (grid is None and math.prod(shape) == rows)):
        cells = _grid_cells([places for _, places in levels.values()], shape)
        if len(np.unique(cells)) < rows:
            if grid:
                raise InputError("several points have the same values, so they make no grid")
            cells = None

    def variable(name: str) -> tuple[list[str], Array]:
        array = columns[name]
        inner = [f"{name}_dim{axis}" for axis in range(array.ndim - 1)]
        if cells is None:
            return ["point", *inner], array
        return [*targets, *inner], _on_grid(array, cells, shape)

    coordinates: dict[str, Any] = {"point": variable("point")}
    for name in targets:
        coordinates[name] = variable(name) if cells is None else levels[name][0]
    data = {name: variable(name) for name in columns if name not in coordinates}
    return xarray.Dataset(data, coordinates)
