"""The result of a sweep."""

import contextlib
import dataclasses
import functools
import itertools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import numpy.typing as npt

from . import _markup, _tables
from ._library import PathLike, Pointer, call, encode, ffi, lib, text, texts
from ._values import ArrayPatch, Scratch
from .errors import Error, InputError

if TYPE_CHECKING:
    import pandas
    import xarray

Array: TypeAlias = npt.NDArray[Any]

_DTYPES = {lib.CLR_STUDY_REAL: "f8", lib.CLR_STUDY_INTEGER: "i8"}
_SHOWN_ROWS = 10


@dataclasses.dataclass(frozen=True)
class Best:
    """The point that is ok and has the best value of a measure."""

    point: int
    value: float
    values: dict[str, Any]
    """By target."""
    row: int
    """Its index in the study's columns and arrays."""
    patches: list[str]
    """All that give this point, for the option `set`."""
    flags: str
    """The same, for a shell."""


def _array_of(column: Pointer, rows: int) -> Array:
    data = ffi.buffer(column.values, rows * column.width * 8)
    values: Array = np.frombuffer(data, _DTYPES.get(column.type, "u8"))
    if column.type == lib.CLR_STUDY_TEXT:
        values = np.array(texts(column.texts), object)[values]
    return values.reshape((rows, column.width) if column.is_series else rows).copy()


@contextlib.contextmanager
def _opened(path: PathLike) -> Iterator[Pointer]:
    study = call(lib.clr_study_read, encode(path))
    try:
        yield study
    finally:
        lib.clr_study_free(study)


def _label_of(path: PathLike) -> Path:
    return Path(f"{Path(path)}.json")


class Study:
    """A row for each point of a sweep. `study["max(last)"]` is a column, as an array.

    It is all in memory, apart from `arrays`, so it does not change with the result file.
    """

    def __init__(self, summary: dict[str, Any] | None = None) -> None:
        self.columns: dict[str, Array] = {"point": np.empty(0, int), "status": np.empty(0, object)}
        """`point`, the targets, the measures and `status`. A series has a second axis."""
        self.targets: list[str] = []
        self.measures: list[str] = []
        self.arrays: dict[str, Array] = {}
        """Each output of `stack`, with the row first."""
        self.devices: list[str] = []
        self.summary = summary or {}
        """What the command prints with --json. It is empty for a file that was opened."""
        self._hashes: list[str] = []
        self._goal: tuple[str, bool] | None = None
        self._file = self._label = b""
        self._page = ""
        self._array_patches: dict[str, ArrayPatch] = {}

    def _read(self, path: PathLike) -> None:
        with _opened(path) as study:
            self.columns = {}
            index = 0
            while column := study.columns[index]:
                name = text(column.name)
                self.columns[name] = _array_of(column, study.rows)
                if column.role == lib.CLR_STUDY_TARGET:
                    self.targets.append(name)
                if column.role == lib.CLR_STUDY_MEASURE:
                    self.measures.append(name)
                if column.is_hash:
                    self._hashes.append(name)
                index += 1
            self.devices = texts(study.devices)
        self._file = Path(path).read_bytes()
        with contextlib.suppress(FileNotFoundError):
            self._label = _label_of(path).read_bytes()

    def _finish(self, summary: dict[str, Any], places: Mapping[str, Mapping[str, int]]) -> None:
        """The name of an array's file would tell a caller nothing."""
        self.summary = summary
        for target, by_text in places.items():
            self.columns[target] = np.array([by_text[cell] for cell in self.columns[target]])

    def _keep_best_arrays(self, files: Scratch) -> None:
        """Reads the temporary files that the patches of a lowest or a highest point name."""
        if b"=file:" not in self._label and b"file:" not in self._file:
            return
        for measure, maximize in itertools.product(self.measures, (False, True)):
            try:
                patches = self._best(measure, maximize).patches
            except Error:
                continue
            for patch in patches:
                target, _, path = patch.partition("=file:")
                if files.holds(path) and patch not in self._array_patches:
                    kept = self._array_patches[patch] = ArrayPatch(patch)
                    kept.target, kept.array = target, np.load(path)

    def __len__(self) -> int:
        return len(self.columns["point"])

    def __getitem__(self, name: str) -> Array:
        """A column, or one of `arrays`."""
        for group in (self.columns, self.arrays):
            if name in group:
                return group[name]
        raise KeyError(f'the study has no "{name}"; it has {", ".join(self)}')

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns | self.arrays)

    @property
    def ok(self) -> npt.NDArray[np.bool_]:
        """Says for each row whether its status is "ok"."""
        return np.equal(self.columns["status"], np.array("ok", object), dtype=bool)

    def save(self, path: PathLike) -> None:
        """Writes the result file, and its label FILE.json, as the command would have."""
        Path(path).write_bytes(self._file)
        if self._label:
            _label_of(path).write_bytes(self._label)
        else:
            _label_of(path).unlink(missing_ok=True)

    @contextlib.contextmanager
    def _in_library(self) -> Iterator[Pointer]:
        if not self._label:
            raise InputError(
                "this needs the label that tells targets from measures; keep the .json file that "
                "the sweep wrote beside its result file"
            )
        with contextlib.closing(Scratch()) as scratch:
            path = scratch.path(".csv").with_name("study")
            self.save(path)
            with _opened(path) as study:
                yield study

    def _best(self, measure: str, maximize: bool) -> Best:
        if measure not in self.measures:
            known = ", ".join(self.measures)
            raise InputError(f'the study has no measure "{measure}"; it has {known}')
        with self._in_library() as study:
            best = call(lib.clr_study_best, study, encode(measure), maximize)
            row = int(np.searchsorted(self.columns["point"], best.point))
            return Best(
                point=best.point,
                value=self.columns[measure].item(row),
                values={target: self.columns[target].item(row) for target in self.targets},
                row=row,
                patches=[self._array_patches.get(one, one) for one in texts(best.patches)],
                flags=text(best.flags),
            )

    def lowest(self, measure: str) -> Best:
        return self._best(measure, False)

    def highest(self, measure: str) -> Best:
        return self._best(measure, True)

    @functools.cached_property
    def best(self) -> Best:
        """By the measure that was given as `minimize` or `maximize`."""
        if self._goal is None:
            raise InputError("the study has no goal; give minimize or maximize, or call lowest()")
        return self._best(*self._goal)

    def to_pandas(self) -> "pandas.DataFrame":
        """The index is the point. A cell of a series holds an array."""
        return _tables.data_frame(self.columns)

    def to_xarray(self, grid: bool | None = None) -> "xarray.Dataset":
        """On a grid each target is a dimension, and otherwise a coordinate along `point`.

        By default it is a grid if each combination of values has one row. With `grid=True` the
        missing ones are NaN.
        """
        dataset = _tables.dataset(self.columns | self.arrays, self.targets, grid)
        dataset.attrs.update(devices="; ".join(self.devices), summary=json.dumps(self.summary))
        return dataset

    def to_html(self) -> str:
        """The page of `clreplay sweep --html`, with plots and the best points."""
        if self._page:
            return self._page
        measure, maximize = self._goal or (None, False)
        with self._in_library() as study:
            goal = encode(measure) if measure else ffi.NULL
            return text(call(lib.clr_study_page, study, goal, maximize))

    def _first_rows(self) -> list[dict[str, str]]:
        def cell(name: str, value: Any) -> str:
            if isinstance(value, np.ndarray):
                return f"{len(value)} values"
            return f"{value:016x}" if name in self._hashes else str(value)

        rows = range(min(len(self), _SHOWN_ROWS))
        return [{name: cell(name, of[row]) for name, of in self.columns.items()} for row in rows]

    def __repr__(self) -> str:
        lines = [list(self.columns), *(list(row.values()) for row in self._first_rows())]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        more = [f"... and {len(self) - _SHOWN_ROWS} more"] if len(self) > _SHOWN_ROWS else []
        return "\n".join(table + more)

    def _repr_html_(self) -> str:
        plots = _markup.embedded(self.to_html()) if self._label and len(self) else ""
        return _markup.records(self._first_rows(), len(self)) + plots


def open_study(
    path: PathLike,
    *,
    stack: Mapping[str, PathLike] | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
) -> Study:
    """Reads a result file of `clreplay sweep`. `stack` names the files of its --stack."""
    if minimize and maximize:
        raise InputError("give minimize or maximize, and not both")
    study = Study()
    study._read(path)
    if goal := minimize or maximize:
        study._goal = goal, bool(maximize)
    for output, file in (stack or {}).items():
        # A stack may be larger than the memory. The mapping outlasts a temporary file's name.
        array = np.asarray(np.load(Path(file), mmap_mode="c"))
        if array.shape[:1] != (len(study),):
            raise InputError(
                f"{file} has the shape {array.shape}, and {path} has {len(study)} rows"
            )
        study.arrays[output.partition(":")[0]] = array
    return study
