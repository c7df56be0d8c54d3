"""Points that leave their buffers fail, and leave the other rows as the program gives them."""

import json
import struct

import pytest

from support.harness import POCL, clreplay, last_message, plain, record, sweep

HEAD = "kernel void k(global uint *v, global const uint *in, uint a)"
START = "{ long i = get_global_id(0); v[i] += a * in[i]; "
SUM = "--measure=sum(last:uint)"
PAST = "failed: out of bounds: a store past the end of the 256-byte buffer of k.v, at byte "
BEFORE = "failed: out of bounds: a store before the start of the 256-byte buffer of k.v, at byte "

both_executors = pytest.mark.parametrize("executor", ["plain", "batched"])


def record_kernels(text, **shape):
    record("strays", "kernels", text, json.dumps(shape))


def failures(executor, values, true_sum=lambda a: 2016 * (1 + a), place="auto"):
    """The statuses of the points that fail, by their value. All others must have the true sum."""
    options = (f"--executor={executor}", f"--measure-on={place}")
    totals, rows = sweep(f"--vary=k.a={values}", SUM, *options, code=None)
    failed = {int(row["k.a"]): row["status"] for row in rows if row["status"] != "ok"}
    assert (totals["executor"], totals["failed"]) == (executor, len(failed))
    for row in rows:
        a = int(row["k.a"])
        assert row["sum(last:uint)"] == ("" if a in failed else str(true_sum(a))), row
    return failed


@both_executors
def test_a_stray_store_fails_its_point_and_no_other(driver, executor):
    record_kernels(
        HEAD + START + "if (a == 700 && i == 63) v[i + 1] = 1; if (a == 1313 && !i) v[-1] = 0; }"
    )
    assert failures(executor, "0..1999") == {700: PAST + "256", 1313: BEFORE + "-1"}


@both_executors
@pytest.mark.parametrize("index", [127, 1000, 4224, 4300, 200_000, -64, -4150, -200_000])
def test_a_store_that_jumps_over_its_neighbourhood(executor, index):
    record_kernels(HEAD + START + f"if (a == 17 && !i) v[{index}] = ~0; }}")
    place = PAST + str(4 * index) if index > 0 else BEFORE + str(4 * index + 3)
    assert failures(executor, "0..39") == {17: place}


@both_executors
def test_a_store_of_any_value_is_seen(executor):
    """One of them is what the guard holds, and the buffer ends inside a word."""
    record_kernels(HEAD + START + "if (a < 256 && !i) ((global uchar *)v)[259] = a; }", extra=3)
    assert sorted(failures(executor, "0..259")) == list(range(256))


@both_executors
def test_strays_are_found_where_the_device_measures(executor):
    """The stray read leaves the sum as it is, and the buffer ends inside a word."""
    stores = "if (a == 2) bytes[259] = 0; if (a == 4) bytes[5000] = 0; if (a == 6) bytes[-77] = 0;"
    read = "if (a == 8) v[i] += (i % 2 * 2 - 1) * (in[64] & 1);"
    text = HEAD + START + f"global uchar *bytes = (global uchar *)v; {stores} {read} }}"
    record_kernels(text, extra=3)
    found = failures(executor, "0..40", place="device")
    assert {a: status.split()[-1] for a, status in found.items()} == {
        2: "259",
        4: "5000",
        6: "-77",
        8: "k.in",
    }


@both_executors
def test_stores_that_undo_each_other(executor):
    record_kernels(HEAD + START + "if (a / 2 == 3 && !i) ((global float *)v)[64] *= -1; }")
    assert sorted(failures(executor, "0..19")) == [6, 7]


@both_executors
def test_a_copy_from_one_guard_to_another(executor):
    record_kernels(HEAD + START + "if (a == 2 && !i) v[64] = in[64]; }")
    assert failures(executor, "0..4") == {2: PAST + "256"}


@both_executors
def test_a_store_that_goes_beyond_the_guards(executor):
    record_kernels(HEAD + START + "if (a == 5 && !i) for (int j = 64; j < 262300; j++) v[j] = 0; }")
    totals, rows = sweep("--vary=k.a=0..9", SUM, f"--executor={executor}", code=1)
    assert (totals["failed"], rows[5]["sum(last:uint)"]) == (1, "")
    assert all(row["sum(last:uint)"] == str(2016 * (1 + a)) for a, row in enumerate(rows) if a != 5)


@both_executors
def test_a_result_that_depends_on_a_stray_read(driver, executor):
    reads = "if (a == 3) v[i] += in[i + 1]; if (a == 6 && !i) v[i] += v[-1];"
    record_kernels(HEAD + START + reads + "if (a == 8) v[i] += in[i + 1] * (in[0] > 0); }")
    start = "failed: out of bounds: the result depends on a read "
    assert failures(executor, "0..9") == {
        3: start + "past the end of the 256-byte buffer of k.in",
        6: start + "before the start of the 256-byte buffer of k.v",
    }


@both_executors
@pytest.mark.parametrize(
    "indirectly",
    [
        "int j[1]; int *p = j; *p = i + a / 3; v[i] = in[j[0]];",
        "int j[4]; vstore4((int4)(i + a / 3), 0, j); v[i] = in[j[0]];",
        "int j; int *p = &j; *p = i + a / 3; v[i] = in[j];",
    ],
    ids=["array", "vstore", "address"],
)
def test_a_stray_read_whose_index_went_through_a_pointer(executor, indirectly):
    record_kernels(HEAD + "{ int i = get_global_id(0); " + indirectly + " }")
    assert failures(executor, "0,1,2,3,2,1", lambda _: 2016).keys() == {3}


@both_executors
@pytest.mark.parametrize(
    ("name", "target"), [("step", "step"), ("step", "_cl_step"), ("_cl_own", "_cl_own")]
)
def test_a_parameter_keeps_its_name_though_pocl_renames_built_ins(executor, name, target):
    head = f"kernel void k(global uint *dot, global const uint *in, uint {name})"
    record_kernels(f"{head} {{ int i = get_global_id(0); dot[i] = in[i + {name} / 3]; }}")
    _, rows = sweep(f"--vary=k.{target}=0..3", SUM, f"--executor={executor}", code=1)
    assert [row["sum(last:uint)"] for row in rows] == ["2016", "2016", "2016", ""]
    assert "a read past the end of the 256-byte buffer of k.in" in rows[3]["status"]


@both_executors
def test_a_width_that_is_one_too_large(driver, executor):
    expected = sum(struct.unpack("256f", struct.pack("256I", *plain("strays", "heat"))))
    record("strays", "heat")
    options = ["--vary=step_heat.n=17,16,17,16", "--measure=sum(last)", f"--executor={executor}"]
    _, rows = sweep(*options, code=1)
    assert [float(row["sum(last)"]) for row in rows[1::2]] == [expected] * 2
    assert all(
        "past the end of the 1024-byte buffer of step_heat.v" in row["status"] for row in rows[::2]
    )


@both_executors
def test_the_kernel_that_strays_is_named(executor):
    other = HEAD.replace(" k(", " other(") + "{ if (v[1] == 4 && !get_global_id(0)) v[64] = 0; }"
    record_kernels(HEAD + START + "}" + other, kernels=["k", "other"])
    assert failures(executor, "0..5") == {3: PAST.replace("k.v", "other.v") + "256"}


@both_executors
@pytest.mark.parametrize("index", [64, 140, 30_000])
def test_a_program_that_strays_at_every_value(executor, index):
    """Its points all touch the same bytes, so that a batch has guards of only 64 words."""
    record_kernels(HEAD + START + f"if (!i) v[{index}] = 9; }}", room=4 * index)
    assert failures(executor, "0..5") == dict.fromkeys(range(6), PAST + str(4 * index))


def test_a_stray_store_in_the_work_that_points_share():
    first = HEAD.replace(" k(", " first(") + "{ v[get_global_id(0) + 1] = 0; }"
    record_kernels(HEAD + START + "}" + first, kernels=["first", "k"], room=4)
    done = clreplay("sweep", "t.cltrace", "--vary=k.a=0..5", "-o", "r.csv", code=1)
    assert "all points share: out of bounds" in last_message(done)
    assert "buffer of first.v" in last_message(done)


@pytest.mark.parametrize("more", [[], ["--vary=k.a=1,1"], ["--measure=time"]])
def test_a_range_or_a_define_that_strays(driver, more):
    first = (
        HEAD.replace(" k(", " first(")
        + "{ v[get_global_id(0) + SHIFT] += 0 * in[0]; v[SHIFT * 64] = 0; }"
    )
    record_kernels(HEAD + START + "}" + first, kernels=["first", "k"], options="-DSHIFT=0")
    for axis, kernel in ("define:SHIFT=0,1,0", "first"), ("global-size:k=64,72,64", "k"):
        _, rows = sweep(f"--vary={axis}", *more, SUM, code=1)
        step = len(rows) // 3
        assert [row["sum(last:uint)"] for row in rows[::step]] == ["4032", "", "4032"]
        assert f"past the end of the 256-byte buffer of {kernel}.v" in rows[step]["status"]


def test_a_define_that_reads_out_of_bounds():
    record_kernels(HEAD + "{ v[get_global_id(0)] = in[get_global_id(0) + BY]; }", options="-DBY=0")
    _, rows = sweep("--vary=define:BY=0,1", SUM, code=1)
    assert rows[0]["sum(last:uint)"] == "2016"
    assert "a read past the end of the 256-byte buffer of k.in" in rows[1]["status"]


@both_executors
def test_a_store_past_a_sub_buffer_acts_as_in_the_program(driver, executor):
    expected = [sum(output) for output in plain("strays", "inside_parent", *range(6))]
    record("strays", "inside_parent", 1)
    assert not failures(executor, "0..5", expected.__getitem__)


@pytest.mark.parametrize("place", [64, -1])
def test_svm_is_guarded_and_starts_empty(driver, place):
    plain("strays", "shared_memory", place)
    record("strays", "shared_memory", place)
    failed = failures("plain", "1..5", lambda a: 64 * a)
    assert list(failed) == [3]
    assert "256-byte SVM allocation of k.s" in failed[3]


CASTS = {
    "address": ("", "*(global uint *)&in[i] += a;"),
    "macro": ("#define SAME(x) x\n", "*(global uint *)& SAME(in[i]) += a;"),
    "helper": (
        "void add(global const uint *p, uint a) { *(global uint *)p += a; }",
        "add(in + i, a);",
    ),
    "atomic": ("", "atomic_add((volatile global uint *)in + i, a);"),
}


@both_executors
@pytest.mark.parametrize("name", CASTS)
def test_a_store_through_a_const_pointer(executor, name):
    before, store = CASTS[name]
    text = f"{before}{HEAD} {{ size_t i = get_global_id(0); {store} v[i] = in[i]; }}"
    record_kernels(text, read_only=name != "macro")
    assert not failures(executor, "0..9", lambda a: 2016 + 64 * a)


KERNELS = """
kernel void start() { total += 100; }
kernel void k(global int *out, int a) { total += a; out[0] = total; }"""
SPELLINGS = [
    "global int total __attribute__((aligned(16)));",
    "#define STATE(type, name) global type name\nSTATE(int, total);",
    "constant int t[2] = {0, 1}; constant int *table(void) { return t; } global int total;",
    "#ifdef FROZEN\nconstant\n#else\nglobal\n#endif\nint total = 0;",
    "#define COUNTER(name) global int name = 0;\nCOUNTER(total)",
    "#define KEPT static global\nglobal int *place(void) { KEPT int n; return &n; }\n"
    "#define total (*place())",
]


def check_variables_start_anew(*arguments):
    """PoCL 3.1 gives each kernel variables of its own, so that `start` has no effect there."""
    [at_one] = plain("strays", "variables", *arguments)
    record("strays", "variables", *arguments)
    values = ",".join(f"hex:{a:02x}000000" for a in range(1, 5))
    _, rows = sweep(f"--vary=k.1={values}", "--measure=last:int[0]")
    assert [int(row["last:int[0]"]) for row in rows] == [at_one + more for more in range(4)]


@pytest.mark.parametrize("spelling", range(len(SPELLINGS)))
def test_program_variables_start_anew_in_any_spelling(driver, spelling):
    check_variables_start_anew(SPELLINGS[spelling] + KERNELS)


@pytest.mark.parametrize("form", ["linked", "no options", "binary"])
def test_program_variables_start_anew_in_any_form(driver, form):
    text = SPELLINGS[4] + KERNELS
    if form == "binary":
        plain("strays", "write_binary", text, "k.bin")
    check_variables_start_anew("k.bin" if form == "binary" else text, form)


def test_variables_in_a_binary_that_the_driver_cannot_reset(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", POCL)
    plain("strays", "write_binary", SPELLINGS[0] + KERNELS, "k.bin", "anyway")
    record("strays", "variables", "k.bin", "binary")
    done = clreplay("sweep", "t.cltrace", "--vary=k.1=hex:01000000", "-o", "r.csv", code=125)
    assert "replays once, but not twice" in last_message(done)


@pytest.mark.parametrize("options", [None, "-cl-std=CL3.0"])
def test_a_constant_table_is_no_variable(driver, options):
    table = "#define TABLE(name) constant uint name[2] = {0, 1};\nTABLE(by)\n"
    record_kernels(table + HEAD + START + "v[i] += by[in[0]]; }", options=options)
    assert not failures("batched", "0..5")


def test_an_image_of_a_guarded_buffer(driver):
    expected = [sum(output) for output in plain("strays", "image_of_buffer", *range(3))]
    record("strays", "image_of_buffer", 1)
    assert not failures("plain", "0..2", expected.__getitem__)


def test_arithmetic_that_the_compiler_may_reorder_loops():
    record_kernels(HEAD + START + "}", options="-cl-fast-relaxed-math")
    totals, rows = sweep("--vary=k.a=0..9", SUM, "--executor=batched")
    assert rows[9]["sum(last:uint)"] == "20160"
    assert "reorder its arithmetic" in totals["messages"]
