"""A trace as a function of its arguments, buffers, uploads, defines and free variables."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

from . import errors
from ._argument_types import ArgumentTypes
from ._arguments import Arguments, logger
from ._arrays import view
from ._handle import Handle
from ._library import Pointer, TextList, call, callback, ffi, lib
from ._parameters import arrange, arrange_columns, describe_value
from ._progress import Progress, ProgressOption
from ._replay import replay_handle
from ._trace_file import TraceFile
from ._values import SharedArrays
from .stops import buffers_of_launch

_SWEEP_OPTIONS = ("executor", "measure_on", "verify", "no_replay_check", "warmup", "repeats")
# A larger array keeps the library's memory, in place of a copy.
_LARGEST_COPY = 1 << 16
# Numbers that differ by a larger part of their size are never the same float.
_FLOAT_STEP = 2.0**-23
_DOUBLE: int = lib.CLR_ELEMENT_DOUBLE


def _names(given: str | Iterable[str], what: str) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"the {what} are a name or a list of names, and not {given!r}")
    return names


def _function_handle(
    path: TraceFile,
    parameters: tuple[str, ...],
    outputs: tuple[str, ...],
    options: Mapping[str, Any],
) -> Handle:
    of_sweep = {name: value for name, value in options.items() if name in _SWEEP_OPTIONS}
    of_run = {name: value for name, value in options.items() if name not in _SWEEP_OPTIONS}
    if unfit := {"save", "timeline", "profile", "json"} & of_run.keys():
        raise TypeError(f'a function has no option "{unfit.pop()}"')
    arguments = Arguments("run", of_run, [path], scratch=SharedArrays())
    sweep = Arguments("sweep", {**of_sweep, "output": "/dev/null"}, [path])
    lists = TextList(parameters), TextList(outputs)

    def make() -> Pointer:
        own = ffi.new("struct clr_function_options *")
        own.size, own.parameters, own.outputs = ffi.sizeof(own[0]), *(one.pointer for one in lists)
        for name in _SWEEP_OPTIONS:
            setattr(own, name, getattr(sweep.own, name))
        replay = replay_handle(path, arguments)
        return replay.use(lambda pointer: call(lib.clr_function_new, pointer, own))

    return Handle(make, lib.clr_function_free)


def _output(described: Pointer, results: Pointer) -> Any:
    if described.rank == 0:
        is_real = described.element == _DOUBLE
        return ffi.cast("double *" if is_real else "uint64_t *", described.data)[0]
    array = view(described)
    return array.copy() if array.nbytes <= _LARGEST_COPY else view(described, results)


class Function:
    """`trace.function(parameters, outputs)` makes one. It keeps a worker until it is closed.

    A call gives an array for an output such as "last", and a float for a measure such as
    "max(last)". A list of outputs gives a tuple. Each result has the checks of a sweep's row.
    """

    def __init__(
        self,
        path: TraceFile,
        parameters: str | Iterable[str],
        outputs: str | Iterable[str],
        options: Mapping[str, Any],
    ) -> None:
        self.parameters = _names(parameters, "parameters")
        self.outputs = _names(outputs, "outputs")
        if not self.outputs:
            raise errors.InputError('a function needs an output, such as "last" or "max(last)"')
        self.failures: dict[int, errors.Error] = {}
        """The error of each point that has failed in the latest `map` with errors="nan"."""
        self.batched = False
        """Whether the latest `map` has put several points into one launch."""
        # The caller may go on to change an array among the patches.
        self._path, self._options = path, copy.deepcopy(dict(options))
        self._has_one_output = isinstance(outputs, str)
        self._types = ArgumentTypes(path)
        self._latest = [math.nan] * len(self.parameters)
        self._has_warned = False
        self._handle = _function_handle(path, self.parameters, self.outputs, options)
        self._handle.use(bool)

    def __call__(self, *values: Any, **named: Any) -> Any:
        """Evaluates one point: f(a, b), f([a, b]), f({"k.a": a, "k.b": b}) or f(a=a, b=b)."""
        if named or len(values) != len(self.parameters) or not all(map(_is_real, values)):
            values = tuple(arrange(self.parameters, values, named))
        described = ffi.new("struct clr_ndarray[]", len(values))
        kept = []
        latest = self._latest
        for index, value in enumerate(values):
            one = described[index]
            if isinstance(value, float):
                one.element = _DOUBLE
                one.data = data = ffi.new("double *", value)
            else:
                data = describe_value(one, self.parameters[index], value, as_column=False)
            kept.append(data)
            # SciPy gives a single parameter as an array of one double.
            if isinstance(value, float) or _is_one_double(one):
                number = (
                    float(value) if isinstance(value, float) else ffi.cast("double *", one.data)[0]
                )
                if 0 < abs(number - latest[index]) <= abs(number) * _FLOAT_STEP:
                    self._note_small_step(index, number)
                latest[index] = number
        return self._unpack(self._evaluate(lib.clr_function_call, described))

    def _note_small_step(self, index: int, value: float) -> None:
        self._has_warned = self._has_warned or self._types.warn_if_rounded_alike(
            self.parameters[index], self._latest[index], value
        )

    def map(
        self,
        *values: Any,
        errors: Literal["raise", "nan"] = "raise",
        progress: ProgressOption = None,
        **named: Any,
    ) -> Any:
        """Evaluates many points, in batches where that gains. Each output has the point first.

        It takes a table with a row for each point, or a column for each parameter. In the place
        of a column, one number, or an array whose first axis has the length 1, serves all points.
        So does a tuple for a vector.

        The first point that fails raises its error. With errors="nan" the others go on, its real
        numbers are NaN and its integers 0, and `failures` has its error.
        """
        if errors not in ("raise", "nan"):
            raise ValueError(f'errors is "raise" or "nan", and not {errors!r}')
        if not self.parameters:
            raise TypeError("a function without parameters has only one point; call it")
        # A worker that is started after a point's crash would open the path again.
        self._path.check()
        columns = arrange_columns(self.parameters, values, named, self._types.column)
        described = ffi.new("struct clr_ndarray[]", len(columns))
        kept = [
            describe_value(one, parameter, column, as_column=True)
            for one, parameter, column in zip(described, self.parameters, columns, strict=True)
        ]
        points = next((one.shape[0] for one in described if one.shape[0] != 1), 1)
        options = ffi.new("struct clr_map_options *", {"keep_going": errors == "nan"})
        options.size = ffi.sizeof(options[0])
        with Progress(progress) as shown:
            if shown.is_wanted:
                kept.append(_progress_callback(shown, points))
                options.progress = kept[-1]
            results = self._evaluate(lib.clr_function_map, points, described, options)
        self.batched, self.failures = results.batched, _failures(results)
        return self._unpack(results)

    def at(self, launch: int) -> "FunctionAt":
        """The same function, with the buffers that a launch leaves in the place of its outputs."""
        return FunctionAt(self, launch, buffers_of_launch(self._path, launch))

    def with_outputs(self, outputs: str | Iterable[str]) -> "Function":
        """A function with the same parameters and options, and a worker of its own."""
        return Function(self._path, self.parameters, outputs, self._options)

    def _evaluate(self, function: Pointer, *arguments: Any) -> Pointer:
        return self._handle.use(
            lambda pointer: ffi.gc(call(function, pointer, *arguments), _free_results)
        )

    def _unpack(self, results: Pointer) -> Any:
        if self._has_one_output:
            return _output(results.outputs, results)
        return tuple(_output(results.outputs[i], results) for i in range(len(self.outputs)))

    def close(self) -> None:
        """Ends the worker. A later call starts a new one."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        outputs = self.outputs[0] if self._has_one_output else self.outputs
        return type(self), (self._path, self.parameters, outputs, self._options)

    def __repr__(self) -> str:
        signature = f"({', '.join(self.parameters)}) -> {', '.join(self.outputs)}"
        return f"<clreplay.Function {self._path.path.name}{signature}>"


_free_results = lib.clr_function_results_free


def _is_real(value: object) -> bool:
    return isinstance(value, float)


def _is_one_double(described: Pointer) -> bool:
    return bool(described.element == _DOUBLE and described.rank == described.shape[0] == 1)


def _progress_callback(shown: Progress, points: int) -> Pointer:
    def count(_: Pointer, done: int) -> bool:
        shown.count(done, points)
        return True

    return callback("bool(void *, size_t)", count)


def _failures(results: Pointer) -> dict[int, errors.Error]:
    failures = {}
    for index in range(results.failed):
        point = results.failed_points[index]
        try:
            call(lib.clr_function_results_check, results, point)
        except errors.Error as error:
            failures[point] = error.with_traceback(None)
    if failures:
        first = min(failures)
        counts = len(failures), results.points
        logger.warning("%d of %d points failed; point %d: %s", *counts, first, failures[first])
    return failures


class FunctionAt:
    """`f.at(17)["now"]` is a function that gives that argument's buffer after launch 17.

    Called itself, as f.at(17)(x), it gives all of that launch's buffers by their names.
    """

    def __init__(self, function: Function, launch: int, buffers: Mapping[str, str]) -> None:
        self._function, self._launch, self._buffers = function, launch, buffers
        self._made: dict[str | tuple[str, ...], Function] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._buffers)

    def keys(self) -> list[str]:
        return list(self._buffers)

    def _with_outputs(self, outputs: str | tuple[str, ...]) -> Function:
        if outputs not in self._made:
            self._made[outputs] = self._function.with_outputs(outputs)
        return self._made[outputs]

    def __getitem__(self, name: str) -> Function:
        """As for any output, the name may end in a type and a shape: "now:float[64,64]"."""
        bare, colon, kind = str(name).partition(":")
        if bare not in self._buffers:
            known = ", ".join(self._buffers) or "none"
            raise KeyError(f'launch {self._launch} has no buffer "{bare}"; it has {known}')
        return self._with_outputs(self._buffers[bare] + colon + kind)

    def __call__(self, *values: Any, **named: Any) -> dict[str, Any]:
        arrays = self._with_outputs(tuple(self._buffers.values()))(*values, **named)
        return dict(zip(self._buffers, arrays, strict=True))

    def map(self, *values: Any, **named: Any) -> dict[str, Any]:
        arrays = self._with_outputs(tuple(self._buffers.values())).map(*values, **named)
        return dict(zip(self._buffers, arrays, strict=True))
