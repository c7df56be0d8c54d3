"""The memory of a trace after one of its launches."""

import collections
import operator
from collections.abc import Iterator, Mapping
from typing import Any

from . import errors
from ._arguments import Arguments
from ._arrays import Array, view
from ._handle import Handle
from ._library import Pointer, call, callback, encode, ffi, lib, text
from ._replay import replay_handle, trace_handle
from ._trace_file import TraceFile
from ._values import SharedArrays

_MEMORY_VALUES = ("buffer #", "image #", "byte ")


def _count_launches(path: TraceFile) -> int:
    count: int = trace_handle(path).use(
        lambda trace: call(lib.clr_trace_describe, trace, False).launches
    )
    return count


def _launch_number(path: TraceFile, launch: int) -> int:
    """A negative one counts from the end."""
    number = operator.index(launch)
    number += _count_launches(path) if number < 0 else 0
    if number < 0:
        raise _no_launch(path, launch)
    return number


def _no_launch(path: TraceFile, launch: int) -> errors.InputError:
    return errors.InputError(f"there is no launch {launch}; the trace has {_count_launches(path)}")


def buffers_of_launch(path: TraceFile, launch: int) -> dict[str, str]:
    """The output KERNEL@N.ARG for each argument of the launch that is memory, by its name."""
    number = _launch_number(path, launch)
    earlier: collections.Counter[str] = collections.Counter()
    buffers = {}

    def visit(_: Pointer, found: Pointer) -> bool:
        kernel = text(found.kernel)
        if found.number < number:
            earlier[kernel] += 1
            return True
        for index in range(found.argument_count):
            name = text(found.names[index])
            if text(found.values[index]).startswith(_MEMORY_VALUES):
                buffers[name] = f"{kernel}@{earlier[kernel]}.{name}"
        return False

    visitor = callback("bool(void *, struct clr_trace_launch *)", visit)
    walk = lib.clr_trace_walk_launches
    if not trace_handle(path).use(lambda trace: call(walk, trace, visitor, ffi.NULL)):
        raise _no_launch(path, launch)
    return buffers


def stepper_handle(path: TraceFile, options: Mapping[str, Any]) -> Handle:
    """Lends a struct clr_stepper."""
    arguments = Arguments("run", options, [path], scratch=SharedArrays())

    def make() -> Pointer:
        return replay_handle(path, arguments).use(lambda replay: call(lib.clr_stepper_new, replay))

    return Handle(make, lib.clr_stepper_free)


class Stop(Mapping[str, Array]):
    """`trace.at(17)` has each buffer and image that launch 17 takes, as that leaves them.

    The keys are the arguments' names. Any other memory is there by its id in `clreplay dump`, as
    in "#5". A name may end in a type and a shape, as in "now:float[64,64]".
    """

    def __init__(self, path: TraceFile, stepper: Handle, launch: int) -> None:
        path.check()
        self.launch = _launch_number(path, launch)
        self._stepper = stepper
        self._names: list[str] = stepper.use(self._list_memory)

    def _list_memory(self, stepper: Pointer) -> list[str]:
        names: list[str] = []

        def visit(_: Pointer, memory: Pointer) -> bool:
            names.append(text(memory.name))
            return True

        visitor = callback("bool(void *, struct clr_memory_object *)", visit)
        call(lib.clr_stepper_run_through, stepper, self.launch)
        call(lib.clr_stepper_walk_memory, stepper, visitor, ffi.NULL)
        return names

    def __contains__(self, name: object) -> bool:
        return str(name).partition(":")[0] in self._names

    def __getitem__(self, name: str) -> Array:
        if name not in self:
            known = ", ".join(self) or "none"
            raise KeyError(f'launch {self.launch} has no buffer "{name}"; it has {known}')

        def read(stepper: Pointer) -> Array:
            call(lib.clr_stepper_run_through, stepper, self.launch)
            return view(call(lib.clr_stepper_read_array, stepper, encode(str(name)))).copy()

        array: Array = self._stepper.use(read)
        return array

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if not name.startswith("#"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<clreplay.Stop after launch {self.launch}: {', '.join(self)}>"
