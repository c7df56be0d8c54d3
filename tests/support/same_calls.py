#!/usr/bin/env python3
"""Says whether a replay made a program's calls, from two logs of logging_layer.c.

Each thread, and each run of a callback, must make the same calls in the same order, with the same
arguments and statuses. Handles are numbered as they are made, and a pointer is an allocation with
an offset, or just "host". Only these may differ:

- clSetKernelArg calls that change nothing
- the fill of new memory: CL_MEM_COPY_HOST_PTR with a pointer, or a fill on a queue of its own
- the replay's own queries: more clGet* calls, lookups of functions, and the worker's own context
- how often an unfinished event is polled
- clFinish at the very end
- the strings of a source, which the log lacks
"""

import argparse
import itertools
import sys
from collections import ChainMap
from dataclasses import dataclass, field
from pathlib import Path

COPY_HOST_PTR = 32
EXECUTION_STATUS = str(0x11D3)
PROFILING_INFO_NOT_AVAILABLE = "-7"
FILLS = ("clEnqueueFill", "clEnqueueSVMMemFill", "clEnqueueMemFillINTEL")
ALLOCATIONS = ("clSVMAlloc", "clHostMemAlloc", "clDeviceMemAlloc", "clSharedMemAlloc")
LAUNCHES = ("clEnqueueNDRangeKernel", "clEnqueueTask", "clCommandNDRangeKernelKHR")


@dataclass(frozen=True)
class Name:
    """A handle, a callback, or a place in an allocation."""

    number: int
    offset: int = 0

    def __str__(self):
        return f"@{self.number}" + (f"+{self.offset}" if self.offset else "")


@dataclass
class Call:
    thread: str
    function: str
    arguments: list
    results: list = field(default_factory=list)
    """The status comes first. A call that never returned has none."""
    is_optional: bool = False

    def __str__(self):
        results = " ".join(map(str, self.results))
        return f"{self.function}({' '.join(map(str, self.arguments))}) {results}".strip()

    @property
    def is_query(self):
        return self.function.startswith("clGet")

    @property
    def has_worked(self):
        return self.results[:1] == ["0"]

    def used(self):
        return [word.number for word in self.arguments if isinstance(word, Name)]

    def made(self):
        return [word.number for word in self.results if isinstance(word, Name)]


class Process:
    """The calls of one process, in the order in which they began, in the normal form."""

    def __init__(self):
        self.calls = []
        self.open_calls = {}
        self.numbers = itertools.count(1)
        self.names = {}
        self.allocations = {}
        self.maps = {}

    def add_line(self, thread, first, *words):
        if first == "=":
            self.add_results(self.open_calls.pop(thread), words)
            return
        call = Call(thread, first, [self.normal(word) for word in words])
        if first == "clEnqueueUnmapMemObject" and words[2] != "NULL":
            call.arguments[2] = self.maps.get((call.arguments[1], words[2]), "unmapped")
        if first in ("clSVMFree", "clMemFreeINTEL", "clMemBlockingFreeINTEL", "clEnqueueSVMFree"):
            for word in words:
                self.allocations.pop(word, None)
        self.calls.append(call)
        self.open_calls[thread] = call

    def add_results(self, call, words):
        for word in words:
            if word[0] == "+":
                self.names["@" + word[1:]] = Name(next(self.numbers))
                word = "@" + word[1:]
            elif word[0] == "*" and call.function.startswith(ALLOCATIONS):
                size = call.arguments[-2 if call.function == "clSVMAlloc" else -3]
                self.allocations[word] = (int(word[1:], 16), int(size), next(self.numbers))
            elif word[0] == "*":
                origin = call.arguments[4 : 5 if call.function == "clEnqueueMapBuffer" else 7]
                self.maps[call.arguments[1], word] = "map:" + ",".join(origin)
                word = "map"
            call.results.append(self.normal(word))

    def place(self, address):
        for start, size, number in self.allocations.values():
            if start <= address < start + size:
                return Name(number, address - start)
        return None

    def normal(self, word):
        if word[0] in "@&":
            if word not in self.names:
                self.names[word] = Name(next(self.numbers))
            return self.names[word]
        if word[0] == "*":
            return self.place(int(word[1:], 16)) or "host"
        if word[0] == "#" and len(word) == 17:
            address = int.from_bytes(bytes.fromhex(word[1:]), sys.byteorder)
            return self.names.get(f"@{address:x}") or self.place(address) or word
        return word


def read_log(path):
    """Returns a list of calls for each process that does more than ask."""
    processes = {}
    for line in Path(path).read_text().splitlines():
        process, *words = line.split()
        if process not in processes:
            processes[process] = Process()
        processes[process].add_line(*words)
    logs = [process.calls for process in processes.values()]
    return [calls for calls in logs if not all(call.is_query for call in calls)]


def without_unchanged_arguments(calls):
    values = {}
    for call in calls:
        if call.function.startswith("clSetKernelArg") and call.has_worked:
            kernel, index, *value = call.arguments
            if values.setdefault(kernel, {}).get(index) == value:
                continue
            values[kernel][index] = value
        elif call.function == "clCloneKernel" and call.made():
            values[call.results[1]] = dict(values.get(call.arguments[0], {}))
        yield call


def polls_in_vain(call):
    if call.function == "clGetEventProfilingInfo":
        return call.results == [PROFILING_INFO_NOT_AVAILABLE]
    is_poll = call.function == "clGetEventInfo" and call.arguments[1] == EXECUTION_STATUS
    return is_poll and len(call.results) == 2 and int(call.results[1]) > 0


def without_objects(calls, numbers):
    """Drops the calls that make or use these objects, or others that come from them."""
    numbers = set(numbers)
    for call in calls:
        if numbers.isdisjoint(call.used() + call.made()):
            yield call
        else:
            numbers.update(call.made())


def fill_queues(calls):
    """The queues that do nothing but fill memory that no command has used yet."""
    used, filling, working = set(), set(), set()
    for call in calls:
        if call.function.startswith(FILLS) and len(call.used()) == 2:
            queue, memory = call.used()
            (working if memory in used else filling).add(queue)
        elif call.function.startswith(("clEnqueue", "clCreateCommandBuffer")):
            working.update(call.used())
        if call.function.startswith(("clEnqueue", "clCommand", "clSetKernelArg")):
            used.update(call.used())
    return filling - working


def idle_programs(calls):
    """The programs that no launch comes from, by way of kernels, links and headers."""
    needed = set()
    for call in reversed(calls):
        products = call.used()[:1] if call.function == "clCompileProgram" else call.made()
        if call.function in LAUNCHES or needed.intersection(products):
            needed.update(call.used())
    makers = [call for call in calls if call.function.startswith(("clCreateProgram", "clLink"))]
    return {number for call in makers for number in call.made()} - needed


def contexts(calls):
    return [n for call in calls if call.function.startswith("clCreateContext") for n in call.made()]


def comparable(calls, skips_idle_programs):
    calls = [call for call in without_unchanged_arguments(calls) if not polls_in_vain(call)]
    calls = list(without_objects(calls, fill_queues(calls)))
    return list(without_objects(calls, idle_programs(calls))) if skips_idle_programs else calls


def mark_optional(replayed, allows_timing):
    callbacks = {call.thread for call in replayed if call.function == "callback"}
    is_at_end = True
    for call in reversed(replayed):
        call.is_optional = call.is_query or (is_at_end and call.function == "clFinish")
        call.is_optional |= allows_timing and call.function == "clFlush"
        is_at_end = is_at_end and (call.is_optional or call.thread in callbacks)


def without_fill(wanted, call):
    """The arguments of a replay's call, less the contents that it has given to new memory."""
    arguments = list(call.arguments)
    if not call.function.startswith(("clCreateBuffer", "clCreateImage")):
        return arguments
    if len(arguments) == len(wanted.arguments) and wanted.arguments[-2] == "NULL":
        changed = [i for i, word in enumerate(arguments[:-2]) if word != wanted.arguments[i]]
        for i in changed:
            old = wanted.arguments[i]
            if str(old).isdigit() and arguments[i] == str(int(old) | COPY_HOST_PTR):
                arguments[i], arguments[-2] = old, "NULL"
                break
    return arguments


def pair_calls(wanted, call, pairs):
    """Whether they are one call. If so, `pairs` learns which names stand for each other."""
    if wanted.function != call.function:
        return False
    results = call.results
    if wanted.results[:1] == ["failed"] and results and not call.has_worked:
        results = ["failed", *results[1:]]
    ours = [*wanted.arguments, "=", *wanted.results]
    theirs = [*without_fill(wanted, call), "=", *results]
    if len(ours) != len(theirs):
        return False
    new = ChainMap({}, pairs)
    for one, other in zip(ours, theirs, strict=True):
        if not (isinstance(one, Name) and isinstance(other, Name)):
            if one != other:
                return False
        elif (
            one.offset != other.offset
            or new.setdefault(("program", one.number), other.number) != other.number
            or new.setdefault(("replay", other.number), one.number) != one.number
        ):
            return False
    # The query may be one of the replay's own, about another device.
    if not call.is_query:
        pairs.update(new.maps[0])
    return True


def pair_threads(wanted, replayed, pairs):
    """Returns how many calls agree, and the first difference or None."""
    rest = iter(replayed)
    for count, one in enumerate(wanted):
        for call in rest:
            if pair_calls(one, call, pairs):
                break
            if not call.is_optional:
                return count, f"the program made {one}, and the replay {call}"
        else:
            return count, f"the replay lacks {one}"
    extra = next((call for call in rest if not call.is_optional), None)
    return len(wanted), extra and f"the replay adds {extra}"


def by_thread(calls):
    threads = {}
    for call in calls:
        threads.setdefault(call.thread, []).append(call)
    return list(threads.values())


def is_idle_callback(thread):
    """A callback that makes no call may come too late to be seen."""
    return thread[-1].function == "callback"


def handed_over(start, rest):
    """The calls of a callback that came too early and left some to another thread, or None.

    The replay retains the callback's event before it returns, and releases it after those calls.
    """
    if start[0].function != "callback" or rest[0].function == "callback":
        return None
    holds_event = (start[-1].function, rest[-1].function) == ("clRetainEvent", "clReleaseEvent")
    if holds_event and start[-1].arguments == rest[-1].arguments:
        return start[:-1] + rest[:-1]
    return start + rest


def candidates(unpaired, allows_timing):
    """Yields what may stand for a thread of the program: its calls, and the threads they are of."""
    for thread in unpaired:
        yield thread, [thread]
    for start, rest in itertools.permutations(unpaired if allows_timing else [], 2):
        if calls := handed_over(start, rest):
            yield calls, [start, rest]


def process_differences(program, replayed, skips_idle_programs, allows_timing):
    if len(contexts(replayed)) > len(contexts(program)):
        replayed = list(without_objects(replayed, contexts(replayed)[:1]))
    replayed = comparable(replayed, skips_idle_programs)
    mark_optional(replayed, allows_timing)
    unpaired = by_thread(replayed)
    pairs, found = {}, []
    for wanted in by_thread(comparable(program, skips_idle_programs)):
        if is_idle_callback(wanted):
            continue
        best = (-1, f"the replay lacks the thread of {wanted[0]}", [], {})
        for calls, threads in candidates(unpaired, allows_timing):
            learned = {}
            count, difference = pair_threads(wanted, calls, ChainMap(learned, pairs))
            if count > max(best[0], 0) or not difference:
                best = (count, difference, threads, learned)
            if not difference:
                break
        count, difference, threads, learned = best
        unpaired = [thread for thread in unpaired if thread not in threads]
        pairs.update(learned)
        if difference:
            found.append(f"thread {wanted[0].thread}, call {max(count, 0)}: {difference}")
    for thread in unpaired:
        extra = [call for call in thread if not call.is_optional and call.function != "callback"]
        found += [f"the replay adds a thread with {call}" for call in extra[:1]]
    return found


def differences(program_log, replay_log, skips_idle_programs=False, allows_timing=False):
    """Returns a sentence for each thread that differs. Each process needs a replay of its own.

    `run` does not build the programs that nothing is launched from, and `compare` does. Timing
    decides whether a replay adds a clFlush for a slow callback or polled command, and whether a
    callback comes so early that another thread must make its calls.
    """
    programs, replays = read_log(program_log), read_log(replay_log)
    if not programs or not replays:
        return [f"{replay_log if programs else program_log} has no calls"]
    found = []
    for program in programs:
        tries = [
            process_differences(program, one, skips_idle_programs, allows_timing) for one in replays
        ]
        if [] in tries:
            del replays[tries.index([])]
        else:
            found += min(tries, key=len, default=["a process has no replay"])
    return found


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program_log")
    parser.add_argument("replay_log")
    parser.add_argument(
        "--run", action="store_true", help="leave out the programs that nothing is launched from"
    )
    parser.add_argument(
        "--timing", action="store_true", help="allow added flushes, and callbacks that hand over"
    )
    arguments = parser.parse_args()
    found = differences(
        arguments.program_log, arguments.replay_log, arguments.run, arguments.timing
    )
    print("\n".join(found) or "the same calls")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
