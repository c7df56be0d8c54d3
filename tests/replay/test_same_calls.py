"""The comparison of two logs of calls allows what it lists, and nothing else."""

from pathlib import Path

import pytest

from support.harness import execute
from support.same_calls import differences
from support.scenarios import CALLS, environment, logging_to

# Each line has a thread, a call and its results.
PROGRAM = """
1 clCreateContext NULL 1 @d NULL NULL given = 0 +c
1 clCreateCommandQueue @c @d 0 given = 0 +e0
1 clCreateBuffer @c 1 256 NULL given = 0 +b1
1 clCreateBuffer @c 1 256 NULL given = 0 +b2
1 clSetKernelArg @f 0 8 #b100000000000000 = 0
1 clSetKernelArg @f 0 8 #b100000000000000 = 0
1 clEnqueueTask @e0 @f 0 NULL given = 0 +e1
1 clSetEventCallback @e1 0 &1 _ = 0
2 callback &1 0
2 clRetainMemObject @b2 = 0
1 clGetEventInfo @e1 4563 4 given NULL = 0 2
1 clGetEventInfo @e1 4563 4 given NULL = 0 0
3 clReleaseMemObject @b1 = 0
1 clEnqueueReadBuffer @e0 @b2 1 0 256 *1000 0 NULL NULL = 0
"""
SET = "1 clSetKernelArg @f 0 8 #b100000000000000 = 0\n"
READ = "1 clEnqueueReadBuffer @e0 @b2 1 0 256 *1000 0 NULL NULL = 0\n"
FILL = "1 clEnqueueFillBuffer @e9 @b2 #00 1 0 256 0 NULL NULL = 0\n"
OWN_QUEUE = "1 clCreateCommandQueue @c @d 0 given = 0 +e9\n"
FINISH = "1 clFinish @e0 = 0\n"
OWN_CONTEXT = "1 clCreateContext NULL 1 @d NULL NULL given = 0 +c9\n"


def differences_after(old, new, allows_timing=False):
    assert old in PROGRAM
    for name, text in [("program.log", PROGRAM), ("replay.log", PROGRAM.replace(old, new))]:
        with open(name, "w") as log:
            for line in text.strip().splitlines():
                call, _, results = line.partition(" = ")
                print("7", call, file=log)
                if results:
                    print("7", call.split()[0], "=", results, file=log)
    return differences("program.log", "replay.log", allows_timing=allows_timing)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("b2", "b7"),
        ("*1000", "*2000"),
        (SET + SET, SET),
        ("@c 1 256 NULL", "@c 33 256 *3000"),
        (SET + SET, OWN_QUEUE + FILL + "1 clFinish @e9 = 0\n" + SET),
        (READ, "1 clGetMemObjectInfo @b1 4354 8 given NULL = 0\n" + READ),
        ("1 clCreateContext", OWN_CONTEXT + "1 clCreateContext"),
        ("NULL = 0 2", "NULL = 0 0"),
        (READ, READ + FINISH),
    ],
)
def test_what_may_differ(old, new):
    assert differences_after(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (READ, "", "lacks clEnqueueReadBuffer"),
        (READ, READ + READ, "adds clEnqueueReadBuffer"),
        (READ, FINISH + READ, "clFinish"),
        (READ, "1 clFlush @e0 = 0\n" + READ, "clFlush"),
        (READ, OWN_QUEUE + READ + FILL, "clCreateCommandQueue"),
        (READ, FILL.replace("e9", "e0") + READ, "clEnqueueFillBuffer"),
        ("@b2 1 0 256", "@b2 0 0 256", "clEnqueueReadBuffer"),
        ("@e0 @b2", "@e0 @b1", "clEnqueueReadBuffer"),
        ("#b1", "#b2", "clSetKernelArg"),
        ("@c 1 256 NULL", "@c 9 256 *3000", "clCreateBuffer"),
        ("&1 _ = 0", "&1 _ = -30", "clSetEventCallback"),
        ("NULL = 0 0", "NULL = 0 1", "clGetEventInfo"),
        ("2 clRetainMemObject", "1 clRetainMemObject", "clRetainMemObject"),
        ("3 clReleaseMemObject", "1 clReleaseMemObject", "clReleaseMemObject"),
        (READ, READ + "4 clFlush @e0 = 0\n", "adds a thread with clFlush"),
    ],
)
def test_what_may_not(old, new, named):
    assert named in differences_after(old, new)[0]


@pytest.mark.parametrize(
    ("calls", "is_allowed"),
    [
        (["2 clRetainEvent @e1", "4 clRetainMemObject @b2", "4 clReleaseEvent @e1"], True),
        (["4 clRetainMemObject @b2"], True),
        (["2 clRetainEvent @e1", "4 clRetainMemObject @b2"], False),
        (["2 clRetainEvent @e1", "4 clRetainMemObject @b1", "4 clReleaseEvent @e1"], False),
        (["2 clRetainEvent @e1", "4 clReleaseEvent @e1"], False),
        (["1 clRetainMemObject @b2"], False),
    ],
)
def test_timing_may_move_the_calls_of_a_callback_to_a_thread_of_their_own(calls, is_allowed):
    change = ("2 clRetainMemObject @b2 = 0\n", "".join(f"{call} = 0\n" for call in calls))
    assert (differences_after(*change, allows_timing=True) == []) == is_allowed
    assert differences_after(*change) != []


@pytest.mark.parametrize("scenario", ["events", "callbacks", "threads", "svm", "command_buffers"])
def test_two_runs_of_a_program_make_the_same_calls(scenario):
    env = environment(scenario, "pocl3")
    for name, log in [(scenario, "one.log"), (scenario, "two.log"), ("one_launch", "other.log")]:
        execute(CALLS, name, env=env | logging_to(log))
    assert differences("one.log", "two.log") == []
    assert differences("one.log", "other.log") != []
    assert "clEnqueueNDRangeKernel" in Path("other.log").read_text()
