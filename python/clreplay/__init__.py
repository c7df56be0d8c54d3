"""Record an OpenCL program, then call it as a function, sweep it or compare drivers on it.

    trace = clreplay.open("heat.cltrace")
    study = trace.sweep({"diffuse.rate": [0.1, 0.2]}, measures=["max(last)"])

Options are those of the command, as keywords. The manual is docs/python.md.
"""

from . import _library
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
from .trace import Trace, open

__version__ = _library.text(_library.lib.clr_version())

__all__ = [
    "BuildError",
    "CrashError",
    "Error",
    "FileError",
    "HangError",
    "InputError",
    "LimitError",
    "NoDeviceError",
    "Trace",
    "UnsupportedError",
    "open",
]
