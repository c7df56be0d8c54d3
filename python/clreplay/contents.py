"""What a trace holds: its kernels, launches, inputs, outputs and sources."""

import contextlib
import dataclasses
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, SupportsIndex, TypeVar, overload

import numpy as np
import numpy.typing as npt

from . import _markup
from ._handle import Handle
from ._library import Pointer, call, callback, encode, ffi, lib, text, texts
from .errors import InputError

_DTYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
_LISTED = 10
_MAX_PLOTTED_BYTES = 256 << 20


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item")
NamedItem = TypeVar("NamedItem", bound=_HasName)


class Listing(Sequence[Item]):
    """A sequence whose items are made when they are asked for."""

    def __init__(self, count: Callable[[], int], item: Callable[[int], Item]) -> None:
        self._count = count
        self._item = item

    def __len__(self) -> int:
        return self._count()

    @overload
    def __getitem__(self, key: SupportsIndex) -> Item: ...
    @overload
    def __getitem__(self, key: slice) -> list[Item]: ...
    def __getitem__(self, key: SupportsIndex | slice) -> Item | list[Item]:
        if isinstance(key, slice):
            numbers = range(len(self))[key]
            # A trace is read forwards.
            items = [self._item(number) for number in sorted(numbers)]
            return items if numbers.step > 0 else items[::-1]
        number = operator.index(key)
        if not -len(self) <= number < len(self):
            raise IndexError(f"there is no number {number} among these {len(self)}")
        return self._item(number % len(self))

    def __iter__(self) -> Iterator[Item]:
        return map(self._item, range(len(self)))

    def __reversed__(self) -> Iterator[Item]:
        stretch = 1 << 14
        for end in range(len(self), 0, -stretch):
            yield from reversed(self[max(end - stretch, 0) : end])

    def __repr__(self) -> str:
        more = [f"... {len(self) - _LISTED} more"] if len(self) > _LISTED else []
        return "[" + ",\n ".join([*map(repr, self[:_LISTED]), *more]) + "]"

    def _repr_html_(self) -> str:
        items: list[Any] = self[:_LISTED]
        return _markup.records([item._cells() for item in items], len(self))


class NamedListing(Listing[NamedItem]):
    """Its items also go by their names. Of two with one name, that finds the first."""

    def _find(self, name: str) -> NamedItem | None:
        return next((item for item in self if item.name == name), None)

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> NamedItem: ...
    @overload
    def __getitem__(self, key: slice) -> list[NamedItem]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> NamedItem | list[NamedItem]:
        if not isinstance(key, str):
            return super().__getitem__(key)
        found = self._find(key)
        if found is None:
            names = [item.name for item in self[:_LISTED]] + ["..."] * (len(self) > _LISTED)
            raise KeyError(f'there is no "{key}"; there are {", ".join(names) or "none"}')
        return found

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None if isinstance(key, str) else super().__contains__(key)


def _named(items: Sequence[NamedItem]) -> NamedListing[NamedItem]:
    return NamedListing(items.__len__, items.__getitem__)


def _value(spelled: str) -> Any:
    """Numbers and vectors become Python's. Memory and structs stay the words of `info`."""
    if re.fullmatch(r"\([^(){}]*\)", spelled):
        return tuple(_value(lane.strip()) for lane in spelled[1:-1].split(","))
    try:
        return int(spelled) if re.fullmatch(r"0|-?[1-9]\d*", spelled) else float(spelled)
    except ValueError:
        return None if spelled == "null" else spelled


@dataclasses.dataclass(frozen=True)
class Argument:
    index: int
    name: str
    """It is the index where the driver gave no name."""
    type: str
    values: tuple[Any, ...]
    """The first few distinct ones. If there are more, "..." and the last follow."""

    def _cells(self) -> dict[str, object]:
        values = ", ".join(map(str, self.values))
        return {"argument": self.name, "type": self.type, "values": values}


@dataclasses.dataclass(frozen=True)
class Kernel:
    name: str
    program: int
    """The number of its source."""
    launches: int
    signature: str
    range: str
    arguments: NamedListing[Argument] = dataclasses.field(repr=False, compare=False)

    def _cells(self) -> dict[str, object]:
        return {"kernel": self.signature, "launches": self.launches, "range": self.range}


def kernels(info: dict[str, Any]) -> NamedListing[Kernel]:
    def argument(facts: dict[str, Any]) -> Argument:
        values = tuple(map(_value, facts["values"]))
        return Argument(facts["index"], facts["name"] or str(facts["index"]), facts["type"], values)

    def kernel(facts: dict[str, Any]) -> Kernel:
        plain = {key: facts[key] for key in ("name", "program", "launches", "signature", "range")}
        return Kernel(**plain, arguments=_named([*map(argument, facts["arguments"])]))

    return _named([*map(kernel, info["kernels"])])


@dataclasses.dataclass(frozen=True)
class Launch:
    number: int
    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    """It is None if the driver chose."""
    offset: tuple[int, ...]
    arguments: dict[str, Any]

    def _cells(self) -> dict[str, object]:
        return {
            "launch": self.number,
            "kernel": self.kernel,
            "global size": "x".join(map(str, self.global_size)),
            "local size": "x".join(map(str, self.local_size or ["auto"])),
            "arguments": ", ".join(f"{name}={value}" for name, value in self.arguments.items()),
        }


def launches(trace: Handle, count: int) -> Listing[Launch]:
    def new_cursor() -> Pointer:
        with trace as opened:
            return call(lib.clr_launch_cursor_new, opened)

    cursor = Handle(new_cursor, lib.clr_launch_cursor_free, trace.check)

    def launch(pointer: Pointer, number: int) -> Launch:
        found = call(lib.clr_launch_cursor_seek, pointer, number)
        sizes = (getattr(found, name) for name in ("global", "local", "offset"))
        global_size, local_size, offset = (tuple(size[0 : found.dimensions]) for size in sizes)
        return Launch(
            number=number,
            kernel=text(found.kernel),
            global_size=global_size,
            local_size=local_size if any(local_size) else None,
            offset=offset,
            arguments={
                text(found.names[index]): _value(text(found.values[index]))
                for index in range(found.argument_count)
            },
        )

    def fetch(number: int) -> Launch:
        found: Launch = cursor.use(lambda at: launch(at, number))
        return found

    return Listing(lambda: count, fetch)


def _read_array(trace: Pointer, name: str) -> npt.NDArray[Any]:
    found = call(lib.clr_trace_read, trace, encode(name))
    data = ffi.buffer(found.bytes, found.size) if found.size else b""
    flat = np.frombuffer(data, _DTYPES[text(found.type) or "uchar"])
    return flat.reshape(tuple(found.shape[0 : found.rank])).copy()


class Data:
    """An input or an output. `read()` and `np.asarray` give what the recording has of it."""

    def __init__(self, name: str, trace: Handle, facts: Callable[[], dict[str, Any]]) -> None:
        self.name = name
        self._trace = trace
        self._facts = facts

    @property
    def info(self) -> dict[str, Any]:
        """Its entry in `clreplay info --json`."""
        return self._facts()

    @property
    def nbytes(self) -> int:
        return int(self.info["bytes"])

    @property
    def dtype(self) -> np.dtype[Any]:
        """Data without a number type, such as structs, is bytes."""
        scalar = self.info["type"].rstrip("0123456789") if self.info["shape"] else "uchar"
        return np.dtype(_DTYPES[scalar])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.info["shape"] or [self.nbytes])

    @property
    def kernel(self) -> str | None:
        """The kernel that takes this input first, or that wrote this output."""
        name: str | None = self.info["kernel"]
        return name

    def read(self, type: str | None = None) -> npt.NDArray[Any]:
        """`type` overrides what the trace tells, as in "float" or "float[64,64]"."""
        name = f"{self.name}:{type}" if type else self.name
        array: npt.NDArray[Any] = self._trace.use(lambda trace: _read_array(trace, name))
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        return np.asarray(self.read(), dtype)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.dtype}{list(self.shape)}>"

    def _plot(self) -> str:
        """A trace need not have the bytes, and a huge array is not read just to be shown."""
        if self.nbytes > _MAX_PLOTTED_BYTES:
            return ""
        with contextlib.suppress(InputError), self._trace as trace:
            return _markup.embedded(text(call(lib.clr_trace_plot, trace, encode(self.name))))
        return ""

    def _repr_html_(self) -> str:
        return _markup.records([self._cells()], 1) + self._plot()

    def _cells(self) -> dict[str, object]:
        shape = "x".join(map(str, self.shape))
        return {"name": self.name, "type": self.dtype, "shape": shape, "kernel": self.kernel or ""}


class DataListing(NamedListing[Data]):
    """`describe(True)` has an entry for each, and `describe(False)` for those at the ends."""

    def __init__(self, stem: str, trace: Handle, describe: Callable[[bool], dict[str, Any]]):
        def facts(number: int) -> dict[str, Any]:
            few = {entry["name"]: entry for entry in describe(False)[f"{stem}s"]}
            found: dict[str, Any] = few.get(f"{stem}{number}") or describe(True)[f"{stem}s"][number]
            return found

        super().__init__(
            lambda: int(describe(False)["outputs" if stem == "read" else "inputs"]),
            lambda number: Data(f"{stem}{number}", trace, lambda: facts(number)),
        )
        self._stem = stem

    def _find(self, name: str) -> Data | None:
        if name == "last" and self._stem == "read" and len(self):
            return self[-1]
        spelled = re.fullmatch(rf"{self._stem}(\d+)", name)
        return self[int(spelled[1])] if spelled and int(spelled[1]) < len(self) else None


@dataclasses.dataclass(frozen=True)
class Source:
    """One of the programs. Of several builds of it, this is the last."""

    number: int
    """As in the target `source:N`."""
    form: str
    """It is source, binary, spirv, built-in or linked; or unbuilt, and then it has no code."""
    options: str
    code: bytes = dataclasses.field(repr=False)
    includes: dict[str, str] = dataclasses.field(repr=False)
    """The text of each included file, by its path."""

    @property
    def text(self) -> str:
        """The OpenCL C, or "" for another form."""
        return self.code.decode(errors="replace") if self.form == "source" else ""

    def _cells(self) -> dict[str, object]:
        cells = {"form": self.form, "bytes": len(self.code), "options": self.options}
        return {"source": self.number, **cells}


def sources(trace: Handle, count: int) -> Listing[Source]:
    found = {number: Source(number, "unbuilt", "", b"", {}) for number in range(count)}

    def visit(_: Pointer, program: Pointer) -> bool:
        code = bytes(ffi.buffer(program.code, program.size)) if program.size else b""
        includes = zip(texts(program.include_paths), texts(program.include_texts), strict=True)
        form, options = text(program.form), text(program.options)
        found[program.number] = Source(program.number, form, options, code, dict(includes))
        return True

    visitor = callback("bool(void *, const struct clr_trace_program *)", visit)
    with trace as opened:
        call(lib.clr_trace_walk_programs, opened, visitor, ffi.NULL)
    return Listing(found.__len__, found.__getitem__)
