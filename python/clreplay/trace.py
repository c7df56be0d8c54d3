"""A trace: what it holds, and all that can be done with it."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from . import _markup, contents, runs, triage
from ._handle import KeptHandle
from ._library import PathLike
from ._progress import ProgressOption
from ._replay import describe_trace, trace_handle
from ._sweep import Program, Stacks, run_sweep
from ._trace_file import TraceFile
from .calls import Call, walk
from .errors import InputError
from .function import Function
from .stops import Stop, stepper_handle
from .study import Study


class Trace:
    """A recorded program. Reading it loads no driver. It fails once its file has changed."""

    def __init__(self, path: PathLike) -> None:
        self._file = path if isinstance(path, TraceFile) else TraceFile(path)
        self.path = self._file.path
        self.report: triage.Report | None = None
        """That of the call which wrote this trace, such as `reduce`."""
        self._handle = trace_handle(self._file)
        self._describe = functools.cache(functools.partial(describe_trace, self._handle))
        self._runner = KeptHandle(functools.partial(runs.run_handle, self._file))
        self._stepper = KeptHandle(functools.partial(stepper_handle, self._file))
        with self._handle:
            pass

    @property
    def info(self) -> dict[str, Any]:
        """What `clreplay info --json` prints. The first use reads the whole file."""
        return self._describe(False)

    @functools.cached_property
    def kernels(self) -> contents.NamedListing[contents.Kernel]:
        """Those that are launched, by name or in the order of their first launches."""
        return contents.kernels(self.info)

    @functools.cached_property
    def launches(self) -> contents.Listing[contents.Launch]:
        """Each is read from the file when it is asked for."""
        return contents.launches(self._handle, self.info["launches"])

    @property
    def inputs(self) -> contents.NamedListing[contents.Data]:
        """The program's uploads: "write0", "write1" and so on."""
        return contents.DataListing("write", self._handle, self._describe)

    @property
    def outputs(self) -> contents.NamedListing[contents.Data]:
        """What the program read back: "read0", "read1" and so on, and "last"."""
        return contents.DataListing("read", self._handle, self._describe)

    @functools.cached_property
    def sources(self) -> contents.Listing[contents.Source]:
        """By the numbers that kernels have as `program`."""
        return contents.sources(self._handle, self.info["programs"])

    def calls(self, **options: Any) -> list[Call]:
        """The program's calls, chosen as by `clreplay calls`: trace.calls(kernel="blur")."""
        found: list[Call] = []
        self.walk_calls(found.append, **options)
        return found

    def walk_calls(self, take: Callable[[Call], object], **options: Any) -> None:
        """Gives `take` each of those until it returns False, and keeps none in memory."""
        walk(self._handle, self._file, take, options)

    def sweep(
        self,
        vary: Mapping[str, Any] | None = None,
        *,
        measures: str | Sequence[str] | None = None,
        stack: Stacks = None,
        output: PathLike | None = None,
        program: Program = None,
        progress: ProgressOption = None,
        **options: Any,
    ) -> Study:
        """Replays each combination of the values, as `clreplay sweep` does.

            trace.sweep({"blur.radius": range(1, 9)}, measures=["sum(last)"], stack="last")

        A target's values are a list, a range, an array, or a text such as "lin:0:1:101". `stack`
        names outputs to keep whole. With an `output`, the rows are also in that file, from which
        `resume=True` goes on. A point that fails is a row with the reason, and no exception.
        """
        own = {"measures": measures, "stack": stack, "output": output, "program": program}
        return run_sweep(self._file, vary, options | own | {"progress": progress})

    def diff(self, other: PathLike, **options: Any) -> triage.Report:
        """Names the sources, options, commands, arguments and data that differ in another trace."""
        return triage.run_tool("diff", [self._file, other], options)

    def extract(self, output: PathLike, **options: Any) -> triage.Report:
        """Writes the sources, binaries, uploads and outputs into a new folder."""
        return triage.run_tool("extract", [self._file], options | {"output": output})

    def baseline(self, output: PathLike | None = None, **options: Any) -> triage.Report:
        """Stores the results of the driver `device`, for a later `compare(baseline=output)`."""
        return triage.baseline(self._file, **options | {"output": output})

    def compare(self, **options: Any) -> triage.Report:
        """Finds the first call or launch that differs on the driver `candidate`."""
        return triage.compare(self._file, **options)

    def check(self, **options: Any) -> triage.Report:
        """Finds the faults that make the program unportable."""
        return triage.run_tool("check", [self._file], options)

    def view(self, output: PathLike, **options: Any) -> triage.Report:
        """Writes one web page with the timeline, the launches, the sources and the buffers."""
        return triage.run_tool("view", [self._file], options | {"output": output})

    def export(self, output: PathLike, **options: Any) -> triage.Report:
        """Writes the trace into a new folder, as a C program with a report."""
        return triage.run_tool("export", [self._file], options | {"output": output})

    def reduce(self, output: PathLike, **options: Any) -> "Trace":
        """Writes the smallest trace that fails in the same way on the driver `candidate`."""
        return self._derive("reduce", output, options)

    def trim(
        self, output: PathLike, launches: int | range | str | None = None, **options: Any
    ) -> "Trace":
        """Writes a trace of some launches, such as 7, range(7, 10) or "7-"."""
        if isinstance(launches, range):
            if not launches or launches.step != 1:
                raise InputError(f"trim keeps launches that follow each other, and not {launches}")
            launches = f"{launches[0]}-{launches[-1]}"
        return self._derive("trim", output, options | {"launches": launches})

    def pack(self, output: PathLike | None = None, **options: Any) -> "Trace":
        """Compresses the trace and clears what is private. Without `output` it is replaced."""
        return self._derive("pack", output, options)

    def edit(
        self, output: PathLike, set: Mapping[str, Any] | Sequence[str] | None = None, **options: Any
    ) -> "Trace":
        """Writes the patched trace, which expects the outputs that it now gives."""
        return self._derive("edit", output, options | {"set": set})

    def _derive(self, command: str, output: PathLike | None, options: dict[str, Any]) -> "Trace":
        report = triage.run_tool(command, [self._file], options | {"output": output})
        if output is None:
            self._forget()
        written = Trace(output or self.path)
        written.report = report
        return written

    def _forget(self) -> None:
        """The file has been replaced."""
        self._file.accept()
        self.close()
        self._describe.cache_clear()
        for name in ("kernels", "launches", "sources"):
            vars(self).pop(name, None)

    def function(
        self,
        parameters: str | Iterable[str],
        outputs: str | Iterable[str] = "last",
        **options: Any,
    ) -> Function:
        """Makes the trace a function of these targets or free variables, on a warm worker.

        The outputs are names such as "last" and measures such as "max(last)". The options are
        those of `clreplay run`, such as device= and set=, and these of a sweep: executor,
        measure_on, verify, no_replay_check, warmup and repeats.
        """
        return Function(self._file, parameters, outputs, options)

    def run(self, outputs: str | Iterable[str] | None = None, **options: Any) -> runs.Run:
        """Replays once, as `clreplay run` does, and gives the outputs, by default "last".

        The values of set= may be NumPy's. Later runs on the same device use the same worker.
        """
        if outputs is None:
            outputs = ["last"] if self.info["outputs"] else []
        lasting = {key: value for key, value in options.items() if key not in runs.OWN_OPTIONS}
        names = [outputs] if isinstance(outputs, str) else list(outputs)
        return runs.run(self._file, self._runner.get(lasting), names, options)

    def at(self, launch: int, **options: Any) -> Stop:
        """Gives the buffers after a launch, by their arguments' names: trace.at(17)["now"].

        Launches count from 0 over all kernels, or from -1 backwards.
        """
        return Stop(self._file, self._stepper.get(options), launch)

    def close(self) -> None:
        """Closes the file, and ends the workers of `run` and `at`, until they are needed again."""
        self._runner.close()
        self._stepper.close()
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __fspath__(self) -> str:
        return self._file.__fspath__()

    def __reduce__(self) -> tuple[type[Self], tuple[TraceFile]]:
        return type(self), (self._file,)

    def __repr__(self) -> str:
        return f"clreplay.open({str(self.path)!r})"

    def _repr_html_(self) -> str:
        info = self.info
        device = f"{info['device']} ({info['platform']} {info['driver']})"
        lines = [f"{info['launches']} launches of {' '.join(info['program'])}, on {device}."]
        if info["cut_short"]:
            lines.append(f"It is not complete: {info['cut_short']}.")
        if info["unrecorded"]:
            lines.append(f"Not recorded: {', '.join(info['unrecorded'])}.")
        listings: list[contents.Listing[Any]] = [self.kernels, self.inputs, self.outputs]
        return _markup.block(
            _markup.element("b", self.path.name),
            *(_markup.element("p", line) for line in lines),
            *(listing._repr_html_() for listing in listings if listing),
            *(last._plot() for last in self.outputs[-1:]),
        )


def open(path: PathLike) -> Trace:
    """Opens a file that `clreplay record` has written."""
    return Trace(path)
