"""Carries NumPy's arrays to and from the library's struct clr_ndarray."""

import math
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from . import errors
from ._library import Pointer, call, ffi, lib

Array: TypeAlias = npt.NDArray[Any]

_CODES = {
    "CHAR": "i1",
    "UCHAR": "u1",
    "SHORT": "i2",
    "USHORT": "u2",
    "INT": "i4",
    "UINT": "u4",
    "LONG": "i8",
    "ULONG": "u8",
    "HALF": "f2",
    "FLOAT": "f4",
    "DOUBLE": "f8",
}
_ELEMENTS = {np.dtype(code): getattr(lib, f"CLR_ELEMENT_{name}") for name, code in _CODES.items()}
_DTYPES = {element: dtype for dtype, element in _ELEMENTS.items()}
_DTYPES[lib.CLR_ELEMENT_BYTE] = np.dtype("u1")
_MAX_RANK: int = lib.CLR_MAX_ARRAY_RANK


def _is_masked(value: object) -> bool:
    if isinstance(value, np.ma.MaskedArray):
        # The mask of a structured array has fields too.
        return b"\1" in np.asarray(value.mask).tobytes()
    if not isinstance(value, list | tuple):
        return False
    kinds = set(map(type, value))
    may_be = any(issubclass(kind, np.ma.MaskedArray | list | tuple) for kind in kinds)
    return may_be and any(map(_is_masked, value))


def refuse_masked(name: str, value: object) -> None:
    """np.asarray drops a mask, and leaves the numbers that it hid."""
    if _is_masked(value):
        raise errors.InputError(
            f"{name}: it has masked elements; leave them out, or give them a value with .filled()"
        )


def describe(described: Pointer, array: Array) -> Pointer:
    """Fills the struct in, and returns what must live as long as that is used.

    A complex number is two reals, and a struct its bytes, along one more axis.
    """
    shape, kind = array.shape, array.dtype.kind
    native = array.dtype if kind == "V" else array.dtype.newbyteorder("=")
    flat = np.ascontiguousarray(array, native).reshape(-1)
    if kind == "V" and not array.dtype.hasobject:
        element, shape = lib.CLR_ELEMENT_BYTE, (*shape, array.itemsize)
    elif kind == "c":
        element, shape = _ELEMENTS.get(flat.real.dtype), (*shape, 2)
    else:
        element = lib.CLR_ELEMENT_UCHAR if kind == "b" else _ELEMENTS.get(native)
    if element is None:
        raise TypeError(f"OpenCL has no type for an array of {array.dtype}")
    if len(shape) > _MAX_RANK:
        raise errors.InputError(f"an array has at most {_MAX_RANK} axes, and not {shape}")
    data = ffi.from_buffer(flat.view(np.uint8))
    described.element, described.rank, described.data = element, len(shape), data
    described.shape[0 : len(shape)] = shape
    return data


def view(described: Pointer, owner: Pointer = None) -> Array:
    """The library's memory itself. It keeps `owner` alive."""
    dtype = _DTYPES[described.element]
    shape = ffi.unpack(described.shape, described.rank)
    data = described.data if owner is None else ffi.gc(described.data, lambda _: owner)
    return np.ndarray(shape, dtype, ffi.buffer(data, math.prod(shape) * dtype.itemsize))


def share(array: Array) -> Pointer:
    """A C string that gives the array to a patch, for as long as it is referred to."""
    described = ffi.new("struct clr_ndarray *")
    data = describe(described, array)
    value = ffi.gc(call(lib.clr_array_share, described), lib.clr_array_unshare)
    del data
    return value
