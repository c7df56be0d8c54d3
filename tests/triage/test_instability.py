"""Instability excuses only the elements that are unstable, with and without a baseline."""

import pytest

from support.harness import DRIVERS
from support.wrong_drivers import change_header, recorded, spoil, verdict

SELF = [f"--baseline={DRIVERS[0]}", f"--candidate={DRIVERS[0]}"]
SHUFFLE = "uint r = noise(); EACH if (i < 32) v[(i * (r >> 8 | 1) + r) % 32] = i + 1;"


@pytest.fixture(params=["baseline", "recording"])
def faulty(request):
    """Gives the verdict on a candidate that runs the wrong kernels."""

    def judge(code):
        if request.param == "baseline":
            return verdict(*SELF, "--candidate-set=define:BAD=1", code=code)
        spoil()
        return verdict(code=code)

    judge.drivers = SELF if request.param == "baseline" else []
    return judge


@pytest.mark.parametrize(
    ("program", "launch", "element"),
    [
        (["one_launch", "EACH { v[i] = noise(); w[i] = BAD && i == 5; }"], 0, 5),
        (["one_launch", "EACH v[i] = i < 32 ? noise() + i : BAD && i == 40;"], 0, 40),
        (["one_launch", "EACH v[i] = i % 2 ? BAD : noise() + i;"], 0, 1),
        (["one_launch", SHUFFLE + "v[50] = BAD;"], 0, 50),
        (["one_launch", "EACH v[i] = (noise() * (2 * i + 1) >> 24) + (BAD << 28);"], 0, 0),
        (["one_launch", "EACH v[i] = i < 63 ? (noise() + i) / 7.0f : 1 + BAD;", "float"], 0, 63),
        (["two_launches"], 1, 0),
        (["one_name_twice"], 1, 0),
    ],
    ids=["argument", "half", "between", "order", "high byte", "reals", "launch", "same name"],
)
def test_a_steady_fault_beside_a_race_differs(faulty, program, launch, element):
    recorded(*program)
    assert verdict(*faulty.drivers)["status"] == "unstable"
    found = faulty(1)
    first = found["first"]
    assert (found["status"], first["unstable"]) == ("differs", False)
    assert (first["launch"], first["element"]) == (launch, element)


@pytest.mark.parametrize(
    ("index", "status", "code"), [("atomic_inc(w)", "inconclusive", 125), ("i", "differs", 1)]
)
def test_another_fixed_order_may_be_that_of_atomics(faulty, index, status, code):
    recorded("one_launch", f"EACH v[{index}] = BAD ? 63 - i : i;")
    found = faulty(code)
    assert found["status"] == status
    assert ("another order" in (found["first"]["cause"] or "")) == (status == "inconclusive")


def test_atomics_do_not_excuse_other_values(faulty):
    recorded("one_launch", "EACH v[atomic_inc(w)] = i + BAD;")
    assert faulty(1)["status"] == "differs"


def test_a_skipped_kernel_is_not_excused_by_its_race(faulty):
    recorded("one_launch", "if (BAD) return;" + SHUFFLE)
    assert faulty(None)["status"] in ("differs", "inconclusive")


def test_a_steady_last_digit_beside_racy_rounding_cannot_be_told(faulty):
    recorded(
        "one_launch", "EACH v[i] = as_float(0x3f800000 + (i ? noise() * i >> 28 : BAD));", "float"
    )
    found = faulty(125)
    assert (found["status"], found["first"]["element"]) == ("inconclusive", 0)


@pytest.mark.parametrize(
    ("more", "status", "code"), [("", "differs", 1), ("atomic_inc(w);", "inconclusive", 125)]
)
def test_a_candidate_that_varies_alone_is_not_excused(more, status, code):
    recorded("one_launch", "EACH v[i] = BAD ? noise() + i : 0;" + more)
    assert verdict(*SELF, "--candidate-set=define:BAD=1", code=code)["status"] == status


@pytest.mark.parametrize(
    ("more", "status", "code"), [("", "inconclusive", 125), ("atomic_inc(w);", "unstable", 0)]
)
def test_another_driver_does_not_excuse_itself(more, status, code):
    recorded("one_launch", "EACH v[i] = noise() + i;" + more)
    change_header(driver="an older version")
    assert verdict(code=code)["status"] == status


def test_a_race_that_brings_one_new_value_does_not_excuse_hundreds():
    recorded("overfull_list")
    assert verdict(*SELF)["status"] == "unstable"
    found = verdict(*SELF, "--candidate-set=define:BAD=1", code=None)
    assert found["status"] in ("differs", "inconclusive")


def test_a_digest_cannot_tell_which_bytes_are_unstable():
    recorded("one_launch", "v[0] = noise();", options=["--outputs=hash"])
    assert verdict(code=125)["status"] == "inconclusive"


def test_outputs_that_differ_though_no_command_does_in_lockstep():
    recorded("reciprocal")
    first = verdict(*SELF, "--candidate-set=define:BAD=1", code=1)["first"]
    assert (first["kernel"], first["baseline"], first["candidate"]) == ("invert", "inf", "-inf")
