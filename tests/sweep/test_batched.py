"""Kernels that a careless rewrite would get wrong, against the program run once for each point."""

import json
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support.harness import CLREPLAY, clreplay, counted, counting, execute, plain, record, sweep

PARAMETERS = "global uint *out, global const uint *in, uint p"
HEAD = f"kernel void k({PARAMETERS})"
SIMPLE = "{ out[get_global_id(0)] += p * in[get_global_id(0)]; }"
IDS = (
    """
#define ASK(d) (get_global_id(d) + 3 * get_global_size(d) + 5 * get_group_id(d) \\
    + 7 * get_num_groups(d) + 11 * get_local_id(d) + 13 * get_local_size(d))
#define AT(d) (get_global_id(d) - get_global_offset(d))
uint ids(void) { return ((get_work_dim() * 31 + ASK(0)) * 31 + ASK(1)) * 31 + ASK(2); }
"""
    + HEAD
    + "{ out[(AT(2) * get_global_size(1) + AT(1)) * get_global_size(0) + AT(0)] += ids() * p; }"
)
TOTAL = """ size_t l = get_local_id(0); tile[l] = in[get_global_id(0)] * p;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!l) for (int i = 0; i < 32; i++) out[get_group_id(0)] += tile[i]; }"""

BATCHED = {
    "ids in one dimension": (IDS, {"local": 32}),
    "ids in three dimensions": (IDS, {"size": [4, 8, 6], "local": [2, 4, 3], "offset": [1, 2, 3]}),
    "local size unseen": (HEAD + SIMPLE, {"size": 251}),
    "local size seen by another kernel": (
        f"kernel void j({PARAMETERS}) {{ out[0] = get_local_id(0); }}" + HEAD + SIMPLE,
        {},
    ),
    "local array": (HEAD + "{ local uint tile[32];" + TOTAL, {"local": 32}),
    "local argument": (
        f"kernel void k({PARAMETERS}, local uint *tile) {{" + TOTAL,
        {"local": 32, "extra": 128},
    ),
    "atomics": (HEAD + "{ atomic_add(out + in[get_global_id(0)] % 3, p); }", {}),
    "aliased buffers": (
        HEAD + "{ size_t i = get_global_id(0); out[i] += p; out[i] += in[i]; }",
        {"alias": True},
    ),
    "null buffer": (
        f"kernel void k({PARAMETERS}, global uint *o) {{ out[get_global_id(0)] += o ? 1 : p; }}",
        {"extra": None},
    ),
    "constant space": (
        "kernel void k(global uint *out, constant uint *in, const uint p)" + SIMPLE,
        {},
    ),
    "awkward text": (
        f"// {HEAD} {{\n{HEAD};\n#if 0\n{HEAD} {{ }}\n#else\n"
        "kernel __attribute__((reqd_work_group_size(32, 1, 1))) void\n"
        "k(global uint *restrict const out, /* ) { */\r\n global const uint in[], uint p)\n"
        "{ out[get_global_id(0)] += p * __LINE__ + in[1]; }\n#endif\n",
        {"local": 32},
    ),
    "a dimension known only at run time": (
        HEAD + "{ for (uint d = 0; d < 3; d++) out[get_global_id(0)] += p * get_global_size(d); }",
        {"local": 32},
    ),
    "local array, not inlined": (
        f"__attribute__((noinline)) {HEAD} {{ local uint tile[32];" + TOTAL,
        {"local": 32},
    ),
    "local atomic": (
        HEAD + "{ local uint n; n = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(&n, p);"
        "barrier(CLK_LOCAL_MEM_FENCE); if (!get_local_id(0)) atomic_add(out, n); }",
        {"local": 32},
    ),
    "constant in the kernel": (
        HEAD + "{ constant uint by[2] = {5, 9}; out[get_global_id(0)] += by[p % 2] * p; }",
        {},
    ),
    "linear ids": (
        HEAD + "{ out[get_global_linear_id()] += p * (1 + get_local_linear_id()); }",
        {"size": [4, 8, 6], "local": [2, 4, 3], "offset": [1, 2, 3], "modern": True},
    ),
    "called by a kernel": (
        f"{HEAD} {{\n out[get_global_id(0)] += p * __LINE__; }}\n"
        f"kernel void j({PARAMETERS}) {{ k(out, in, p); }}",
        {},
    ),
    "made by a macro": (
        f"#define MAKE(name) kernel void name({PARAMETERS}) {SIMPLE}\nMAKE(j) MAKE(k)",
        {},
    ),
    "made by a macro, with a local array": (
        f"#define MAKE(a, b) kernel void a##b({PARAMETERS}) {{ local uint tile[32];"
        + TOTAL.replace("\n", " \\\n")
        + "\nMAKE(k, ) MAKE(k, 2)",
        {"local": 32},
    ),
    "named by a macro": (
        f"#define JOIN(a, b) a##b\n#define NAME(x) JOIN(x, )\n{HEAD};\n"
        f"kernel void NAME(k)({PARAMETERS}) {SIMPLE}",
        {},
    ),
    "printf in another kernel": (
        f'kernel void j({PARAMETERS}) {{ printf("%u", p); }}' + HEAD + SIMPLE,
        {},
    ),
    "printf and assembly in dead branches": (
        HEAD + '{\n#ifdef DEBUG\nprintf(__func__); asm("trap;");\n#endif\n' + SIMPLE + "}",
        {},
    ),
    "headed by a macro": (
        f"#define BEGIN(name) kernel void name({PARAMETERS})\nBEGIN(k) {{ local uint tile[32];"
        + TOTAL,
        {"local": 32},
    ),
}
LOOPED = {
    "printf": (HEAD + '{ if (p > 99) printf("!"); out[get_global_id(0)] += p; }', {}),
    "rewritten form": (f"#define MAKE(body) {HEAD} body\nMAKE({SIMPLE})", {}),
    "its own name": (HEAD + "{ out[get_global_id(0)] += p == 3 ? 99 + sizeof __func__ : p; }", {}),
    "program-scope": (
        "global uint seen = 5;" + HEAD + "{ seen += p; out[0] = seen; }",
        {"size": 1, "variables": True},
    ),
}
DECLINED = {
    "comes out differently": (
        "#ifdef get_work_dim\n#define MORE 1\n#else\n#define MORE 0\n#endif\n"
        + HEAD
        + "{ out[get_global_id(0)] += p + MORE; }",
        {},
    ),
}
GAINS = range(2, 9)


def check_sweep(text, shape, *options):
    # On PoCL 3.1, only a new process resets a program's variables.
    runs = [[gain] for gain in GAINS] if "variables" in shape else [GAINS]
    expected = [
        output
        for gains in runs
        for output in plain("patchable", "any_kernel", text, json.dumps(shape), *gains)
    ]
    record("patchable", "any_kernel", text, json.dumps(shape), 1)
    totals, rows = sweep("--vary", f"k.p={GAINS[0]}..{GAINS[-1]}", *options)
    for gain, output in zip(GAINS, expected, strict=True):
        np.array(output, np.uint32).tofile(str(gain))
    digests = execute("xxhsum", "-H3", *GAINS).stdout.splitlines()
    assert all(row["hash(last)"] in digest for row, digest in zip(rows, digests, strict=True))
    assert len({row["hash(last)"] for row in rows}) == len(GAINS)
    return totals


@pytest.mark.parametrize("name", BATCHED)
def test_batched_equals_the_program(driver, name):
    totals = check_sweep(*BATCHED[name], "--executor", "batched")
    assert totals["executor"] == "batched"
    assert "looped" not in totals["messages"]


@pytest.mark.parametrize("reason", LOOPED)
def test_a_launch_that_loops_says_why(driver, reason):
    totals = check_sweep(*LOOPED[reason], "--executor", "batched")
    assert totals["executor"] == "batched"
    assert "loop over the points of a batch: 2 of 2" in totals["messages"]
    assert re.search(f"looped: kernel k .*{reason}", totals["messages"])


def test_its_own_name_by_way_of_an_option(monkeypatch):
    """Only at one value, which is not among the samples."""
    monkeypatch.setenv("TEST_BUILD_OPTIONS", "-DNAME=__func__")
    text = HEAD + "{ out[get_global_id(0)] += p == 3 ? sizeof NAME : p; }"
    record("patchable", "any_kernel", text, "{}", 1)
    options = ["--vary=k.p=2..8", "--measure=last[0]", "--executor=batched"]
    assert [int(row["last[0]"]) for row in sweep(*options)[1]] == [4, 4, 8, 10, 12, 14, 16]


def test_auto_does_not_batch_what_it_must_build_for_each_point():
    totals = check_sweep(*LOOPED["program-scope"])
    assert totals["executor"] == "plain"
    assert "program-scope variables" in totals["messages"]


def check_executors_agree(*options):
    results = []
    for executor in ("plain", "batched"):
        totals, rows = sweep(*options, f"--executor={executor}")
        assert totals["executor"] == executor
        results.append(rows)
    assert results[0] == results[1]
    assert len({row["hash(last)"] for row in rows}) == len(rows)


@pytest.mark.parametrize("name", [name for name in BATCHED if "local a" in name])
def test_local_memory_does_not_race_among_20000_points(driver, name):
    text, shape = BATCHED[name]
    record("patchable", "any_kernel", text, json.dumps(shape), 1)
    check_executors_agree("--vary=k.p=1..20000")


@pytest.mark.parametrize("seed", range(4))
def test_random_kernel_chains(driver, seed):
    record("kernel_chains", seed)
    options = ["--vary=k*.n=1..50", "--vary=k*.pair=(1,2),(3,4)", "--vary=k*.both.b=1..4"]
    check_executors_agree(
        *options, "--measure=hash(last)", "--measure=sum(read0:float)", "--open-loop"
    )


def test_an_image_that_all_points_share(driver):
    record("kernel_chains", 0, "image")
    check_executors_agree("--vary=look.n=1..9")


def start_of_a_long_sweep(text, shape):
    """So many points repay any build. It checks the first rows, and returns the messages."""
    record("patchable", "any_kernel", text, json.dumps(shape), 1)
    command = [CLREPLAY, "sweep", "t.cltrace", "--vary=k.p=1..1000000000", "-o", "long.csv"]
    results = Path("long.csv")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=counting()) as process:
        while not (results.exists() and results.read_text().count("\n") > 2000):
            assert process.poll() is None
            time.sleep(0.01)
        process.terminate()
        messages = process.stderr.read()
    sweep("--vary=k.p=1..2000", "--executor=plain")
    assert results.read_text().startswith(Path("r.csv").read_text())
    return messages


def test_auto_goes_on_in_batches_from_the_points_that_it_has_timed():
    start_of_a_long_sweep(HEAD + SIMPLE, {})
    assert counted()["clr_batch_k"] > 0


@pytest.mark.parametrize("reason", DECLINED)
def test_the_fallback_says_why(reason):
    assert reason in start_of_a_long_sweep(*DECLINED[reason])
    options = ["--vary", "k.p=2..8", "--executor", "batched", "-o", "r.csv"]
    assert reason in clreplay("sweep", "t.cltrace", *options, code=125).stderr


def test_a_local_size_that_the_driver_picks_and_the_kernel_sees(driver):
    """Only at one value, which is not among the samples. Intel picks the size by kernel."""
    text = HEAD + "{ out[get_global_id(0)] += p == 3 ? get_local_id(0) : p; }"
    totals = check_sweep(text, {}, "--executor=batched")
    is_pocl = "(Portable Computing Language" in totals["messages"]
    assert ("can see its work-group" in totals["messages"]) != is_pocl


def test_many_points_take_few_launches(driver):
    record("patchable", "steps", 1, 1, 1)
    totals, rows = sweep(
        "--vary=step_up@1.by=1..20011", "--measure=sum(last)", "--executor=batched"
    )
    assert [int(row["sum(last)"]) for row in rows] == [
        8 * 2016 + 64 * (5 + 2 * by) for by in range(1, 20012)
    ]
    assert totals["launches"] < 100


def test_auto_runs_no_point_in_vain_where_batches_cannot_gain():
    """Seven points of one small launch on all cores save less than any build takes."""
    np.arange(7, dtype="u1").repeat(4096).tofile("table.bin")
    record("tables", "whole", 4096)
    totals, rows = sweep("--vary=pick.p=0..6", "--measure=sum(last:uchar)")
    assert "not batched: it would not gain" in totals["messages"]
    assert (totals["executor"], totals["launches"]) == ("plain", 7)
    assert [int(row["sum(last:uchar)"]) for row in rows] == [4096 * p for p in range(7)]
