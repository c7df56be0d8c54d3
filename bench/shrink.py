#!/usr/bin/env python3
"""Has `reduce` dig a kernel that PoCL 7.1 gets wrong out of live code, and checks the result.

The check uses the exported program, which is plain OpenCL: it must fail on the candidate alone, and
the oclgrind command must have nothing to say about it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from padding import STYLES, padded
from timing import Bench, report, run

KERNEL = """kernel void swap_halves(global uint *words) {
    local uint shared[32];
    uint lane = get_local_id(0);
    shared[lane] = words[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint partner = shared[lane ^ 16];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[lane] = partner;
    barrier(CLK_LOCAL_MEM_FENCE);
    words[get_global_id(0)] = shared[lane];
}"""


def check(bench: Bench, arguments: argparse.Namespace, folder: str) -> list[str]:
    """Returns what is amiss with small.cltrace."""
    run(bench.clreplay("export", "small.cltrace", "--device", arguments.baseline, "-o", folder))
    run(["make", "-C", folder, "main"])
    amiss = []
    for driver in (arguments.baseline, arguments.candidate, *arguments.also):
        env = os.environ | {"OCL_ICD_VENDORS": driver}
        code = subprocess.call(["./main"], cwd=folder, env=env, stdout=subprocess.DEVNULL)
        if code != (driver == arguments.candidate):
            amiss.append(f"exit status {code} on {driver}")
    for options in ("", "-cl-opt-disable"):
        checks = ["--data-races", "--uniform-writes", "--uninitialized", "--build-options", options]
        done = subprocess.run(
            ["oclgrind", *checks, "./main"], cwd=folder, capture_output=True, text=True, check=False
        )
        if done.returncode or done.stderr:
            amiss.append(f"Oclgrind: {done.stderr or done.stdout}")
    return amiss


def measure(bench: Bench, arguments: argparse.Namespace, kernel: str, style: str) -> bool:
    source = padded(kernel, style, arguments.lines, arguments.seed)
    name = re.findall(r"void\s+(\w+)", kernel)[0]
    run(
        bench.clreplay(
            "record", "-o", "t.cltrace", "--", *bench.program("one_kernel", source, name)
        )
    )
    options = ["--baseline", arguments.baseline, "--candidate", arguments.candidate]
    options.append(f"--time-limit={arguments.time_limit}")
    done = run(bench.clreplay("reduce", "t.cltrace", *options, "--json", "-o", "small.cltrace"))
    result = json.loads(done.output)
    shrinking = result["shrinking"] or sys.exit(f"not shrunk: {result['not_shrunk']}")
    amiss = check(bench, arguments, style)
    text = next(Path(style).glob("*.cl")).read_text()
    print(text)
    lines = sum(bool(line.strip()) for line in text.splitlines())
    report(f"{style}: lines", lines, f"of {len(source.splitlines())}")
    detail = f"{shrinking['tries']} at the kernel, of which {shrinking['steps']} stayed"
    report(f"{style}: tries", result["tries"], detail)
    ending = ", out of time" if result["out_of_time"] else ""
    report(f"{style}: seconds", done.seconds, f"{done.cpu_seconds:.0f} of CPU time{ending}")
    stages = shrinking["seconds"]
    for stage, seconds in (stages | {"other passes": done.seconds - sum(stages.values())}).items():
        report(f"  {stage}", seconds, "")
    print("\n".join(amiss) or "It is clean under Oclgrind, and wrong on the candidate alone.")
    return not amiss


def driver(path: str) -> str:
    return str(Path(path).resolve())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("baseline", type=driver, help="a vendors folder or an .icd file")
    parser.add_argument("candidate", type=driver, help="that of PoCL 7.1")
    parser.add_argument("also", type=driver, nargs="*", help="others that must be right")
    parser.add_argument("--lines", type=int, default=40, help="of padding")
    parser.add_argument("--style", choices=STYLES, action="append")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time-limit", type=int, default=600)
    parser.add_argument("--kernel", type=Path, help="another kernel, with one buffer of uints")
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), 1)
    kernel = arguments.kernel.read_text() if arguments.kernel else KERNEL
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"OCL_ICD_VENDORS": arguments.baseline, "XDG_CACHE_HOME": folder}
        results = [measure(bench, arguments, kernel, style) for style in arguments.style or ["any"]]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
