"""Times a trace as a Python function against the PyOpenCL loop that was recorded.

Usage: function.py BUILD [--heat heat.py] [--only NAME...]

Choose one driver with OCL_ICD_VENDORS. The fit needs SciPy, and a program that steps a heat
equation with the constant --D.
"""

import argparse
import ast
import contextlib
import csv
import ctypes
import importlib
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

# Intel's CPU runtime does not load after the system's libstdc++, which NumPy and PyOpenCL bring.
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))

import numpy as np  # noqa: E402

ITEMS, CHAIN = 256, 32
TURNS, CALLS_IN_TURN = 20, 100
TRUE_D = 1.37
SOURCE = """
kernel void advance(global float *y, global const float *x, float gain, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = y[i] * 0.5f + gain * x[i];
}
"""


class Chain:
    """Both loops build and upload once, and reset on the device."""

    def __init__(self) -> None:
        self.cl = cl = importlib.import_module("pyopencl")
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(context)
        self.advance = cl.Program(context, SOURCE).build().advance
        x = (np.arange(ITEMS) * 37 % 1000 / 1000).astype(np.float32)
        self.x = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x)
        self.y = cl.Buffer(context, cl.mem_flags.READ_WRITE, x.nbytes)

    def usual(self, gain: float) -> Any:
        """Calls the kernel as PyOpenCL's manual does. This is the loop that is recorded."""
        self._reset()
        for _ in range(CHAIN):
            self.advance(
                self.queue, (ITEMS,), (ITEMS,), self.y, self.x, np.float32(gain), np.int32(ITEMS)
            )
        return self._read()

    def tuned(self, gain: float) -> Any:
        """Sets one argument once, after the usual loop has set the others."""
        self._reset()
        self.advance.set_arg(2, np.float32(gain))
        for _ in range(CHAIN):
            self.cl.enqueue_nd_range_kernel(self.queue, self.advance, (ITEMS,), (ITEMS,))
        return self._read()

    def _reset(self) -> None:
        self.cl.enqueue_fill_buffer(self.queue, self.y, np.float32(0), 0, 4 * ITEMS)

    def _read(self) -> Any:
        result = np.empty(ITEMS, np.float32)
        self.cl.enqueue_copy(self.queue, result, self.y)
        return result


def report(name: str, figure: float, target: str, detail: str) -> None:
    print(f"{name:<52} {figure:7.2f}  {target:<14} {detail}", flush=True)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(words)} gave {done.returncode}:\n{done.stderr}")
    return done.stdout


def open_trace(path: str) -> Any:
    return importlib.import_module("clreplay").open(path)


def calls(_: argparse.Namespace) -> None:
    """The contestants take turns, so that a busy moment of the machine meets all of them."""
    chain = Chain()
    function = open_trace("chain.cltrace").function(["advance.gain"], "last")
    contestants = [chain.usual, chain.tuned, function]
    times: list[list[float]] = [[] for _ in contestants]
    for turn in range(TURNS):
        gains = [0.1 * (turn * CALLS_IN_TURN + call) for call in range(CALLS_IN_TURN)]
        results = []
        for contestant, seconds in zip(contestants, times, strict=True):
            for gain in gains:
                start = time.perf_counter()
                results.append(contestant(gain))
                seconds.append(time.perf_counter() - start)
        if (np.reshape(results, (len(contestants), -1)) != np.ravel(results[: len(gains)])).any():
            sys.exit("the function and the loop disagree")
    usual, tuned, ours = (statistics.median(seconds) * 1e6 for seconds in times)
    report("the recorded loop / f(x)", usual / ours, "3 or more", f"{usual:.0f} and {ours:.0f} us")
    report("a loop that sets one argument / f(x)", tuned / ours, "", f"{tuned:.0f} us")


def maps(options: argparse.Namespace) -> None:
    """A sweep's time for a point is the slope between a count of points and a tenth of it."""
    command = options.build / "bin/clreplay"
    is_gpu = "  gpu  " in run(command, "devices").splitlines()[0]
    points = options.points or (2_000_000 if is_gpu else 200_000)
    gains = np.arange(1.0, points + 1)
    trace = open_trace("chain.cltrace")
    sums, arrays = (trace.function(["advance.gain"], output) for output in ("sum(last)", "last"))

    def sweep(count: int) -> float:
        words = ["--vary", f"advance.gain=1..{count}", "--measure", "sum(last)", "-o", "r.csv"]
        return timed(lambda: run(command, "sweep", "chain.cltrace", *words))[0]

    rounds = []
    for _ in range(options.rounds + 1):
        few, many = sweep(points // 10), sweep(points)
        summed, values = timed(lambda: sums.map(gains))
        whole, outputs = timed(lambda: arrays.map(gains[: points // 4]))
        rounds.append((few, many, summed / points, whole / len(outputs)))
    with Path("r.csv").open(newline="") as file:
        if [float(row["sum(last)"]) for row in csv.DictReader(file)] != list(values):
            sys.exit("the function and the sweep disagree")
    if (outputs[-1] != Chain().usual(len(outputs))).any():
        sys.exit("the function and the loop disagree")
    few, many, summed, whole = np.median(rounds[1:], axis=0) * 1e6
    swept = (many - few) / (points - points // 10)
    detail = f"{summed:.2f} and {swept:.2f} us a point"
    report("f.map of a sum / the command's sweep", summed / swept, "1.2 or less", detail)
    report("f.map of whole arrays / the same", whole / swept, "", f"{whole:.2f} us")


def resident_kib(pid: int | str) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 10


def memory(options: argparse.Namespace) -> None:
    function = open_trace("chain.cltrace").function(["advance.gain"], "last")
    children = " ".join(path.read_text() for path in Path("/proc/self/task").glob("*/children"))
    worker = max(children.split(), key=resident_kib)
    sizes = []
    for count in (options.calls // 10, options.calls):
        for call in range(count):
            function(0.1 * call)
        sizes.append((resident_kib("self"), resident_kib(worker)))
    for name, before, after in zip(("caller", "worker"), *sizes, strict=True):
        title = f"KiB that the {name} gains in {options.calls:,} calls"
        report(title, after - before, "about 0", f"from {before}")


def own_loop(program: Path) -> Callable[[float], Any]:
    """Runs the program up to its build once, and the rest of it for each D."""
    statements = ast.parse(program.read_text()).body
    split = 1 + max(i for i, one in enumerate(statements) if ".build(" in ast.unparse(one))
    head, loop = (
        compile(ast.Module(part, []), program, "exec")
        for part in (statements[:split], statements[split:])
    )
    names: dict[str, Any] = {}
    sys.argv = [str(program)]
    exec(head, names)

    def simulate(constant: float) -> Any:
        names["a"].D = constant
        with contextlib.redirect_stdout(io.StringIO()):
            exec(loop, names)
        return names["r"].ravel()

    return simulate


def fit_once(options: argparse.Namespace) -> None:
    """This is a process of its own, so that each side pays for its own start."""
    optimize = importlib.import_module("scipy.optimize")
    observed = np.load("observed.npy").ravel().astype(float)
    start = time.perf_counter()
    if options.role == "own":
        simulate = own_loop(options.heat)
    else:
        alpha = {"step_heat.alpha": "expr:D*2e-5/(1/64)**2"}
        simulate = open_trace("heat.cltrace").function(["D"], "last", set=alpha)
    simulate(1.0)
    ready = time.perf_counter()
    found = optimize.minimize(
        lambda x: np.sum((simulate(float(x[0])) - observed) ** 2), [0.5], method="Nelder-Mead"
    )
    end = time.perf_counter()
    print(json.dumps([found.x[0], found.nfev, end - ready, end - start]))


def fit(options: argparse.Namespace) -> None:
    if not options.heat:
        return
    command = [sys.executable, __file__, options.build, "--heat", options.heat, "--role"]
    run(*command, "observe")
    run(options.build / "bin/clreplay", "record", "-o", "heat.cltrace", "--", *command, "heat")
    rounds = [
        [json.loads(run(*command, role)) for role in ("own", "function")]
        for _ in range(options.rounds + 1)
    ]
    own, ours = np.median(rounds[1:], axis=0)
    if own[0] != ours[0] or abs(ours[0] - TRUE_D) > 1e-3:
        sys.exit(f"the fits give {own[0]} and {ours[0]}, and D is {TRUE_D}")
    detail = f"{own[2]:.3f} and {ours[2]:.3f} s; D = {ours[0]:.4f} in {ours[1]:.0f} calls"
    report("a fit of D, the program's loop / the function", own[2] / ours[2], "over 1", detail)
    detail = f"{own[3]:.2f} and {ours[3]:.2f} s"
    report("  with imports, builds and the replay check", own[3] / ours[3], "over 1", detail)


PARTS = {"calls": calls, "maps": maps, "memory": memory, "fit": fit}


def main(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--heat", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--points", type=int, help="of the larger sweep")
    parser.add_argument("--calls", type=int, default=100_000, help="that must grow no memory")
    parser.add_argument("--role", help=argparse.SUPPRESS)
    options = parser.parse_args(words)
    sys.path.insert(0, str(options.build / "lib/python3/dist-packages"))
    os.environ.setdefault("PYOPENCL_CTX", "0")
    if options.role == "chain":
        Chain().usual(1.0)
    elif options.role == "heat":
        own_loop(options.heat)(1.0)
    elif options.role == "observe":
        np.save("observed.npy", own_loop(options.heat)(TRUE_D))
    elif options.role:
        fit_once(options)
    else:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            program = [sys.executable, __file__, options.build, "--role", "chain"]
            run(options.build / "bin/clreplay", "record", "-o", "chain.cltrace", "--", *program)
            for name in options.only:
                PARTS[name](options)


if __name__ == "__main__":
    main(sys.argv[1:])
