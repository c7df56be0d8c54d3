"""Runs a sweep. Its rows go from the library to a file, so no point costs a call of Python."""

import contextlib
import json
import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ._arguments import Arguments, assignment, logger
from ._axes import Axes
from ._library import PathLike, Pointer, call, callback, lib, text
from ._progress import Progress, ProgressOption, in_notebook
from ._replay import replay_handle
from ._values import KeptFiles, Scratch
from .study import Study, open_study

Program: TypeAlias = str | Sequence[PathLike | int | float] | None
"""A command line, as its words or as one text. No shell runs it."""
Stacks: TypeAlias = str | Sequence[str] | Mapping[str, PathLike] | None
"""Outputs such as "last", or a dict that gives each a .npy file to stay in."""


def _words(program: Program) -> list[str]:
    if isinstance(program, str):
        return shlex.split(program)
    if isinstance(program, os.PathLike):
        return [os.fsdecode(program)]
    return [os.fsdecode(w) if isinstance(w, os.PathLike) else str(w) for w in program or ()]


def _stack_files(stack: Stacks, results: PathLike | None) -> dict[str, PathLike]:
    """An output without a file gets one beside `results`, where a resumed sweep finds it."""
    if isinstance(stack, Mapping):
        return dict(stack)
    files: dict[str, PathLike] = {}
    for index, given in enumerate([stack] if isinstance(stack, str) else stack or []):
        name, _, path = given.partition("=")
        if not path and results is None:
            raise TypeError(
                f'shards share the name of a stack, as in stack={{"{name}": "all.npy"}}'
            )
        files[name] = path or f"{Path(results or '')}.stack{index}.npy"
    return files


def _files_of_shard(stacks: dict[str, PathLike], options: Pointer) -> dict[str, PathLike]:
    if options.shards < 2:
        return stacks
    ending = f".shard{options.shard}.npy"
    return {name: Path(path).with_suffix(ending) for name, path in stacks.items()}


def _run(trace: PathLike | None, arguments: Arguments, option: ProgressOption) -> dict[str, Any]:
    handle = replay_handle(trace, arguments)

    def count(_: Pointer, totals: Pointer) -> None:
        try:
            progress.count(totals.done, totals.points)
        except BaseException:
            lib.clr_replay_cancel(replay)
            raise

    counter = callback("void(void *, const struct clr_sweep_result *)", count)
    with Progress(option) as progress, contextlib.closing(handle), handle as replay:
        if progress.is_wanted:
            arguments.own.progress = counter
        result = call(lib.clr_replay_sweep, replay, arguments.own)
        summary: dict[str, Any] = json.loads(text(result.json))
    return summary


def run_sweep(
    trace: PathLike | None, vary: Mapping[str, Any] | None, options: dict[str, Any]
) -> Study:
    if not isinstance(vary, Mapping | None):
        raise TypeError(f'a sweep takes a dict such as {{"blur.radius": [1, 2]}}, and not {vary!r}')
    program, progress = _words(options.pop("program")), options.pop("progress")
    given_output = options["output"]
    if given_output is None and (options.get("resume") or options.get("slurm")):
        raise TypeError("resume and slurm need output, the result file")
    # A sweep is resumed or merged only with the same values, and so with the same file names.
    files = KeptFiles(Path(f"{os.fsdecode(given_output)}.inputs")) if given_output else Scratch()
    with contextlib.closing(files):
        output = options["output"] = given_output or files.path(".csv")
        axes = Axes(files)
        options["vary"] = [assignment(k, axes.values(k, v)) for k, v in (vary or {}).items()]
        if options.get("points") is not None:
            options["points"] = axes.points(options["points"])
        is_shared = options.get("shard") or options.get("slurm")
        stacks = options["stack"] = _stack_files(options["stack"], None if is_shared else output)
        # Only the sweep itself can make a page with the pictures that it has kept.
        has_pictures = not is_shared and (stacks or options.get("save"))
        if has_pictures and in_notebook() and not options.get("html"):
            options["html"] = files.path(".html")
        arguments = Arguments("sweep", options, [] if trace is None else [trace], program, files)
        summary = _run(trace, arguments, progress)
        if options.get("slurm"):
            return Study(summary=summary)
        goal = {key: options.get(key) for key in ("minimize", "maximize")}
        study = open_study(output, stack=_files_of_shard(stacks, arguments.own), **goal)
        if not given_output:
            study._keep_best_arrays(files)
        if has_pictures and options.get("html"):
            study._page = Path(options["html"]).read_text("utf-8")
    study._finish(summary, axes.places)
    if summary["failed"]:
        logger.warning(
            "%d of %d points failed; the status column says why", summary["failed"], len(study)
        )
    return study


def sweep(
    vary: Mapping[str, Any] | None = None,
    *,
    program: Program,
    measures: str | Sequence[str] | None = None,
    stack: Stacks = None,
    output: PathLike | None = None,
    progress: ProgressOption = None,
    **options: Any,
) -> Study:
    """Sweeps a program that has no trace yet. The rest is as for `Trace.sweep`.

        clreplay.sweep({"D": [0.5, 1, 2]}, program=["./sim", "--D", "{D}"], infer=True)

    The program runs for each point, unless `infer` finds a faster way to the same rows.
    """
    if not options.get("infer"):
        options.setdefault("rerun", True)
    own = {"program": program, "measures": measures, "stack": stack, "output": output}
    return run_sweep(None, vary, options | own | {"progress": progress})


def merge(*shards: PathLike, output: PathLike, stack: Stacks = None, **options: Any) -> Study:
    """Joins the result files of a sweep's shards, as `clreplay merge` does."""
    stacks = _stack_files(stack, None)
    arguments = Arguments("merge", options | {"output": output, "stack": stacks}, shards)
    result = call(lib.clr_merge, arguments.own)
    summary = json.loads(text(result.json))
    lib.clr_merge_result_free(result)
    goal = {key: options.get(key) for key in ("minimize", "maximize")}
    study = open_study(output, stack=stacks, **goal)
    study._finish(summary, {})
    return study
