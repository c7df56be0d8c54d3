"""What kernels print is recorded, and is an output of the replay."""

import os
import subprocess
from pathlib import Path

import pytest

from support import trace_file
from support.harness import BUILD, POCL, clreplay, execute, program, record, run
from support.wrong_drivers import change_data, verdict

STEPS = sorted(
    line
    for step in range(3)
    for item in range(4)
    for line in (f"hello {step} from {item}", f"step {step} item {item} has {10 * item + step + 1}")
)


def printed_records():
    _, frames = trace_file.load("t.cltrace")
    return [one for frame in frames for one in frame if one["kind"] == "printed"]


def recorded_lines():
    text = b"".join(one.get("data") or b"" for one in printed_records())
    return sorted(text.decode().splitlines())


def change_source(old, new):
    """The replay then prints what a faulty driver would."""
    change_data("source", lambda text: text.replace(old, new))


def change_text(change):
    def apply(one):
        if one["kind"] == "printed" and one.get("data"):
            one["data"] = change(one["data"])

    trace_file.change("t.cltrace", apply)


def test_only_the_kernels_text_is_recorded_and_the_program_still_gets_it(driver):
    alone = execute(*program("printing", "redirected")).stdout
    assert alone.splitlines() == [
        "hello 7 from 7",
        *(f"caught {line}" for line in STEPS),
        "hello 8 from 8",
    ]
    assert record("printing", "redirected").stdout == alone
    assert recorded_lines() == ([] if "oclgrind" in driver else STEPS)
    done = clreplay("run", "t.cltrace")
    *lines, last = done.stdout.splitlines()
    assert (sorted(lines), last.split(":")[0]) == (STEPS, "match")


def test_a_header_may_be_what_prints():
    Path("say.h").write_text('printf("header %u\\n", i);\n')
    record("printing", "included")
    assert recorded_lines() == ["header 0", "header 1"]


def test_a_program_without_printf_and_a_window_have_no_such_records():
    record("printing", "body", "v[i] += 1;")
    assert not printed_records()
    record("printing", "steps", options=["--launches", "1-2"])
    assert not printed_records()


def test_a_wrong_line_names_its_launch_and_both_lines():
    record("printing", "steps")
    change_text(lambda text: text.replace(b"item 2 has 22", b"item 2 has 23"))
    message = (
        "clEnqueueNDRangeKernel, most likely launch 5, kernel show, prints "
        '"step 1 item 2 has 22", and should print "step 1 item 2 has 23"'
    )
    assert message in clreplay("run", "t.cltrace", code=1).stderr
    clreplay("pack", "t.cltrace", "-o", "packed.cltrace")
    assert message in clreplay("compare", "packed.cltrace", code=1).stdout
    first = verdict(code=1)["first"]
    assert (first["call"], first["kernel"]) == ("clEnqueueNDRangeKernel", "show")


def test_an_extra_line_differs_unless_the_program_never_waited_for_it():
    record("printing", "body", 'if (i < 2) printf("item %u\\n", i);')
    change_source(b"i < 2", b"i < 3")
    [difference] = run(code=1)["differences"]
    assert (difference["value"], difference["recorded"]) == ('"item 2"', "nothing")
    record("printing", "unwaited")
    change_text(lambda text: text.replace(b"hello 2 from 0\n", b""))
    assert recorded_lines() == ["hello 1 from 0"]
    assert run()["status"] == "match"


def test_a_recording_without_any_text_does_not_alarm():
    record("printing", "body", 'v[i] += 1; printf("item %u\\n", i);')
    change_text(lambda text: b"")
    assert run()["status"] == "match"


def test_addresses_do_not_count_but_the_rest_of_their_line_does(driver):
    if "oclgrind" in driver:
        pytest.skip("its text is not recorded")
    record("printing", "body", 'printf("item %u is at %p\\n", i, v + i);', "4")
    assert run()["status"] == "match"
    change_source(b'", i, v', b'", i + 1, v')
    assert run(code=1)["status"] == "differs"


def test_work_items_may_share_a_line_in_any_order():
    record("printing", "body", 'printf("%u,", i); if (i == 3) printf("\\n");', "8")
    change_source(b"= get_global_id(0)", b"= 7 - get_global_id(0)")
    assert run()["status"] == "match"
    change_source(b"= 7 -", b"= 8 -")
    assert run(code=1)["status"] == "differs"


def test_a_tolerance_leaves_out_fractions():
    record("printing", "body", 'printf("%u gives %f\\n", i, i * 0.25f);', "4")
    change_source(b"0.25f", b"0.2501f")
    assert run(code=1)["status"] == "differs"
    assert run("--rtol", "0.01")["status"] == "match"


def test_too_much_text_is_cut_and_not_compared():
    text = 'v[i] += 1; for (int n = 0; n < 100; n++) printf("' + "x" * 1000 + '%u\\n", i);'
    record("printing", "body", text, "180", stdout=subprocess.DEVNULL)
    records = printed_records()
    assert records[-1]["is_cut"]
    assert 0 < sum(len(one.get("data") or b"") for one in records) <= 16 << 20
    assert "what the kernels print is not compared" in clreplay("run", "t.cltrace").stderr


def test_two_drivers_are_compared_by_their_text():
    record("printing", "steps")
    faulty = str(next(Path("/usr/lib").glob(f"*/{Path(POCL).read_text().strip()}")))
    sides = ["--baseline", POCL, "--candidate", faulty]
    assert verdict(*sides)["status"] == "same"
    layer = str(BUILD / "tests/libfaulty_layer.so")
    env = os.environ | {"OPENCL_LAYERS": layer, "FAULT": "skip greet 2 3 0", "FAULT_DRIVER": faulty}
    found = verdict(*sides, env=env, code=1)
    assert (found["status"], found["first"]["launch"]) == ("differs", 7)
    assert found["first"]["baseline"].startswith('"hello 2 from ')
