"""The exceptions, one for each cause that the library tells apart."""


class Error(Exception):
    """The base of all. `code` is the exit status that the command would have had."""

    def __init__(self, message: str, code: int = 2) -> None:
        super().__init__(message)
        self.code = code


class InputError(Error, ValueError):
    """An option, a patch or the content of a file is wrong."""


class FileError(Error, OSError):
    """The system could not open, read or write a file."""


class NoDeviceError(Error):
    """There is no device, or none that matches."""


class UnsupportedError(Error):
    """This device or this machine lacks what the work needs."""


class BuildError(Error):
    """The driver's compiler refused a program. The message has its log."""


class CrashError(Error):
    """A worker died. The next call starts a new one."""


class HangError(Error):
    """A worker ran past its timeout. The next call starts a new one."""


class LimitError(Error):
    """The work needs more memory or time than it is allowed."""
