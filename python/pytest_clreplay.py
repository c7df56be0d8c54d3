"""A pytest plugin that holds recorded programs against a driver. See docs/python.md.

pytest loads it in every project, so it imports clreplay only for a test that asks.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    import clreplay


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("clreplay")
    group.addoption("--clreplay-candidate", metavar="D", help="the driver under test")
    group.addoption(
        "--clreplay-baseline", metavar="D", help="the driver that is right (default: the recording)"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "traces(folder): run the test with each trace in it as `recorded_trace`"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("traces")
    # Another plugin may have a marker of that name.
    if marker is None or "recorded_trace" not in metafunc.fixturenames:
        return
    folder = metafunc.definition.path.parent.joinpath(*marker.args)
    paths = sorted(folder.rglob("*.cltrace"))
    if not paths:
        pytest.fail(f"{folder} has no .cltrace file", pytrace=False)
    names = [str(path.relative_to(folder)) for path in paths]
    metafunc.parametrize("recorded_trace", paths, ids=names, indirect=True)


@pytest.fixture
def recorded_trace(request: pytest.FixtureRequest) -> clreplay.Trace:
    """Each trace in the folder that the test's marker `traces` names."""
    import clreplay

    path = getattr(request, "param", None)
    if path is None:
        pytest.fail('recorded_trace needs @pytest.mark.traces("FOLDER")', pytrace=False)
    return clreplay.open(path)


@pytest.fixture
def compare_traces(request: pytest.FixtureRequest) -> Callable[..., clreplay.Report]:
    """clreplay.compare, which fails the test unless the driver gives the expected results.

    Paths of traces start at the test's file. The drivers on pytest's command line win.
    """
    import clreplay

    def compare(*traces: str | os.PathLike[str], **options: Any) -> clreplay.Report:
        for role in ("candidate", "baseline"):
            options[role] = request.config.getoption(f"clreplay_{role}") or options.get(role)
        paths = [Path(request.path.parent, trace) for trace in traces]
        report = clreplay.compare(*paths, progress=False, **options)
        if not report.ok:
            pytest.fail(str(report), pytrace=False)
        return report

    return compare
