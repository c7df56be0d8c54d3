"""Finds the mistakes in a function's values that only the type of an argument shows."""

import fnmatch
import functools
import re
import warnings
from typing import Any

import numpy as np

from . import errors
from ._replay import describe_trace, trace_handle
from ._trace_file import TraceFile

_ARGUMENT = re.compile(r"([^@:.]+)(?:@[^A-Za-z_]*)?\.(\w+)")
_NUMBER_TYPE = re.compile(r"(?:u?(?:char|short|int|long)|half|float|double)(\d*)")
_LANE_COUNTS = (2, 3, 4, 8, 16)
_NARROW_REALS = {"float": np.float32, "half": np.float16}
_NUMBERS = (int, float, np.number)


class ArgumentTypes:
    """It reads the trace only once a value is in doubt, since that takes long for a large one."""

    def __init__(self, file: TraceFile) -> None:
        self._file = file

    @functools.cached_property
    def _kernels(self) -> list[dict[str, Any]]:
        kernels: list[dict[str, Any]] = describe_trace(trace_handle(self._file), False)["kernels"]
        return kernels

    def _type_of(self, parameter: str) -> str:
        """It is "" for anything but a whole argument with one type."""
        if not (parts := _ARGUMENT.fullmatch(parameter)):
            return ""
        types: set[str] = {
            argument["type"]
            for kernel in self._kernels
            if fnmatch.fnmatchcase(kernel["name"], parts[1])
            for argument in kernel["arguments"]
            if parts[2] in (argument["name"], str(argument["index"]))
        }
        return types.pop() or "" if len(types) == 1 else ""

    def column(self, parameter: str, values: Any) -> Any:
        """A few numbers may be one vector for all points, or one number for each."""
        is_tuple = isinstance(values, tuple)
        is_flat = isinstance(values, list | tuple) or getattr(values, "ndim", 0) == 1
        if not is_flat or len(values) < 2 or not (is_tuple or len(values) in _LANE_COUNTS):
            return values
        if parameter.isidentifier() or not all(isinstance(one, _NUMBERS) for one in values):
            return values
        known = _NUMBER_TYPE.fullmatch(self._type_of(parameter))
        if known and known[1] and is_tuple:
            return [values]
        if known and known[1] == str(len(values)):
            raise errors.InputError(
                f"parameter {parameter}: these {len(values)} numbers may be one {known[0]}, or a "
                "number for each point; give a tuple for all points, or a vector for each"
            )
        if is_tuple and not known:
            raise errors.InputError(
                f"parameter {parameter}: a tuple may be one value, or a number for each point; "
                "give [the tuple] for all points, or a list with a value for each"
            )
        return values

    def warn_if_rounded_alike(self, parameter: str, earlier: float, value: float) -> bool:
        """Returns whether it has warned."""
        try:
            name = self._type_of(parameter)
        except errors.Error:
            # A warm function outlasts its file.
            return False
        rounded = _NARROW_REALS.get(name.rstrip("0123456789"))
        with np.errstate(over="ignore"):
            if rounded is None or rounded(earlier) != rounded(value):
                return False
        warnings.warn(
            f"clreplay: parameter {parameter}: {float(earlier)!r} and {float(value)!r} are the "
            f"same {name}, so a gradient from them is 0; give the optimiser a larger step, such "
            "as SciPy's eps=1e-4, or take a method without gradients, such as Nelder-Mead",
            RuntimeWarning,
            stacklevel=4,
        )
        return True
