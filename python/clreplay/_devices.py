"""The OpenCL devices. Their drivers are loaded in workers, and never in this process."""

import dataclasses
from typing import Any

from ._arguments import Arguments
from ._library import Pointer, call, callback, ffi, lib, text
from .contents import NamedListing


@dataclasses.dataclass(frozen=True)
class Device:
    """The options `device`, `baseline` and `candidate` take its `id`."""

    id: str
    platform: str
    name: str
    type: str
    driver: str
    version: str
    library: str

    def _cells(self) -> dict[str, object]:
        return dataclasses.asdict(self)


def devices(**options: Any) -> NamedListing[Device]:
    """Lists them as `clreplay devices` does, and raises NoDeviceError if there is none."""
    found: list[Device] = []

    def visit(_: Pointer, device: Pointer) -> None:
        fields = dataclasses.fields(Device)
        found.append(Device(*(text(getattr(device, field.name)) for field in fields)))

    arguments = Arguments("devices", options)
    visitor = callback("void(void *, const struct clr_device_info *)", visit)
    call(lib.clr_walk_devices, arguments.replay, visitor, ffi.NULL)
    return NamedListing(found.__len__, found.__getitem__)
