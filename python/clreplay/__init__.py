"""Record an OpenCL program, then call it as a function, sweep it or compare drivers on it.

    trace = clreplay.open("heat.cltrace")
    study = trace.sweep({"diffuse.rate": [0.1, 0.2]}, measures=["max(last)"])

Options are those of the command, as keywords. The manual is docs/python.md.
"""

from . import _library
from ._devices import Device, devices
from ._sweep import merge, sweep
from .calls import Call, Frame
from .contents import Argument, Data, Kernel, Launch, Source
from .errors import (
    BuildError,
    CrashError,
    Error,
    FileError,
    HangError,
    InputError,
    LimitError,
    NoDeviceError,
    UnsupportedError,
)
from .function import Function, FunctionAt
from .recording import Recording, record
from .runs import Run
from .stops import Stop
from .study import Best, Study, open_study
from .trace import Trace, open
from .triage import Report, baseline, bounds, compare

__version__ = _library.text(_library.lib.clr_version())

__all__ = [
    "Argument",
    "Best",
    "BuildError",
    "Call",
    "CrashError",
    "Data",
    "Device",
    "Error",
    "FileError",
    "Frame",
    "Function",
    "FunctionAt",
    "HangError",
    "InputError",
    "Kernel",
    "Launch",
    "LimitError",
    "NoDeviceError",
    "Recording",
    "Report",
    "Run",
    "Source",
    "Stop",
    "Study",
    "Trace",
    "UnsupportedError",
    "baseline",
    "bounds",
    "compare",
    "devices",
    "merge",
    "open",
    "open_study",
    "record",
    "sweep",
]
