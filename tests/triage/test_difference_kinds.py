"""Each culprit gets a kind from evidence, and no fault is explained away."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.harness import DRIVERS, as_json, clreplay, record
from support.wrong_drivers import change_header, recorded, spoil, verdict

SELF = [f"--baseline={DRIVERS[0]}", f"--candidate={DRIVERS[0]}"]
OTHER = [*SELF, "--candidate-set=define:BAD=1"]
LEGAL = {
    "last_digits": "rounding",
    "cancelling": "rounding",
    "ill_conditioned": "rounding",
    "imprecise": "rounding",
    "fixed_point": "rounding",
    "pixels": "rounding",
    "member": "rounding",
    "halves": "rounding",
    "appended": "order",
    "appended_reals": "order",
    "linked": "racy",
}
# These have one wrong element, which is 77.
SINGLE_FAULTS = [
    "off_by_one",
    "index_beside_reals",
    "bit_of_a_hash",
    "lone_bit",
    "among_rounding",
    "small_among_large",
    "dropped_store",
    "other_argument",
    "later_launch",
]
FAULTS = [
    *SINGLE_FAULTS,
    "bit_of_a_copy",
    "half_precision",
    "permuted",
    "permuted_beside_atomics",
    "lanes_swapped",
    "lost_append",
]


@pytest.fixture(params=["baseline", "recording"])
def options(request):
    """Records the kernels, and gives the options that hold them against another driver."""

    def prepare(*kernels):
        record("differences", "kernels", *kernels)
        if request.param == "baseline":
            return OTHER
        spoil()
        change_header(driver="another")
        return []

    return prepare


def kinds(found):
    return {culprit["kernel"]: culprit["kind"] for culprit in found["culprits"]}


def test_legal_differences_are_explained_and_still_fail(options):
    found = verdict(*options(*LEGAL), code=1)
    assert kinds(found) == LEGAL
    assert found["status"] == "differs"
    assert all(culprit["evidence"] for culprit in found["culprits"])


def test_no_fault_is_explained_away_and_faults_come_first(options):
    found = verdict(*options("last_digits", *FAULTS, "later_launch"), code=1)
    assert kinds(found) == dict.fromkeys(FAULTS, "wrong") | {"last_digits": "rounding"}
    assert [found["first"]["kernel"], found["culprits"][-1]["kernel"]] == [FAULTS[0], "last_digits"]
    by_kernel = {culprit["kernel"]: culprit for culprit in found["culprits"]}
    assert {by_kernel[name]["element"] for name in SINGLE_FAULTS} == {77}
    assert by_kernel["among_rounding"]["count"] == 4096
    assert "1 of the 4096 differences" in by_kernel["among_rounding"]["evidence"]
    assert by_kernel["other_argument"]["argument"] == "w"
    assert by_kernel["later_launch"]["launch"] == 1 + len(SINGLE_FAULTS)


def test_the_size_of_an_error_needs_evidence_to_excuse_it(options):
    faults = ["small_doubled", "small_shifted", "small_flushed", "beside_imprecise"]
    assert kinds(verdict(*options(*faults), code=1)) == dict.fromkeys(faults, "wrong")


def test_math_functions_may_err_whatever_their_inputs(options):
    legal = ["round_trip", "from_ids", "noise"]
    assert kinds(verdict(*options(*legal), code=1)) == dict.fromkeys(legal, "rounding")


def test_an_append_is_order_even_if_the_ids_do_not_decide_it(options):
    found = verdict(*options("appended_tiles", "queued"), code=125)
    assert kinds(found) == {"appended_tiles": "order", "queued": "wrong"}


def test_samples_of_a_stored_baseline_give_a_kind_with_evidence():
    record("differences", "kernels", *["in_place"] * 12)
    clreplay("baseline", "t.cltrace", "--keep=0%", "-o", "t.clbase")
    for error, kind in [("1", "rounding"), ("1000 * (I == 77)", "wrong")]:
        patch = f"--candidate-set=text:/*error*/=+ (w[I] == 8) * {error}"
        text = clreplay("compare", "t.cltrace", "--baseline=t.clbase", patch, code=1).stdout
        assert re.search(rf"launch 7, .*\n    {kind}: .*stored", text)


def test_a_trace_that_needs_no_repeats_is_examined_too():
    record("differences", "kernels", "ill_conditioned", "index_beside_reals")
    found = kinds(verdict(*OTHER, code=1))
    assert found == {"ill_conditioned": "rounding", "index_beside_reals": "wrong"}


def test_unwritten_local_and_private_memory():
    record("differences", "kernels", "unwritten_local", "unwritten_private")
    assert kinds(verdict(*OTHER, code=None)) == {
        "unwritten_local": "uninitialised",
        "unwritten_private": "uninitialised",
    }


def test_unwritten_global_memory_may_be_a_dropped_store_on_another_driver():
    recorded("new_memory", "if (!BAD) EACH v[i] = i + 1;", options=["--exact"])
    spoil()
    assert kinds(verdict(code=125)) == {"k": "uninitialised"}
    change_header(driver="another")
    assert kinds(verdict(code=125)) == {"k": "wrong"}


def test_only_a_witness_makes_what_varies_racy():
    recorded("one_launch", "EACH v[i] = noise() + i;")
    assert kinds(verdict(*SELF)) == kinds(verdict()) == {"k": "racy"}
    change_header(driver="another")
    assert kinds(verdict(code=125)) == {"k": "wrong"}


def test_one_driver_has_no_excuse_to_round_differently():
    record("differences", "kernels", "last_digits")
    spoil()
    assert kinds(verdict(code=1)) == {"last_digits": "wrong"}


def test_an_experiment_that_crashes_is_no_verdict():
    body = "local uint t[1]; if (*(volatile local uint *)t == 0x47474747) *(global int *)8 = 1;"
    recorded("one_launch", body + "v[0] = BAD;")
    found = verdict(*OTHER, code=1)
    assert (found["status"], kinds(found)) == ("differs", {"k": "wrong"})


def test_wrong_comes_first_among_traces_in_each_report():
    for name, kernels in [("a", ["last_digits"]), ("b", ["last_digits", "off_by_one"])]:
        record("differences", "kernels", *kernels)
        shutil.move("t.cltrace", f"{name}.cltrace")
    command = ["compare", "a.cltrace", "b.cltrace", *OTHER]
    text = clreplay(*command, "--junit=j.xml", "--html=p.html", code=1).stdout
    assert re.findall(r"^(\w)\.cltrace|^    (\w+): ", text, re.MULTILINE) == [
        ("b", ""),
        ("", "wrong"),
        ("", "rounding"),
        ("a", ""),
        ("", "rounding"),
    ]
    cases = list(ElementTree.parse("j.xml").iter("testcase"))
    assert [case.get("name") for case in cases] == ["b.cltrace", "a.cltrace"]
    assert "off_by_one" in cases[0].find("failure").get("message")
    page = Path("p.html").read_text()
    assert page.index("b.cltrace") < page.index("a.cltrace")
    assert as_json(*command, code=1)["traces"][0]["first"]["kernel"] == "off_by_one"


def test_reduce_keeps_the_fault_and_not_the_rounding():
    record("differences", "kernels", "last_digits", "among_rounding")
    clreplay("reduce", "t.cltrace", *OTHER, "-o", "t.small.cltrace")
    [found] = as_json("compare", "t.small.cltrace", *OTHER, code=1)["traces"]
    assert kinds(found) == {"among_rounding": "wrong"}
