"""The recording is changed by known amounts, which NumPy works out."""

import numpy as np
import pytest

from support import trace_file
from support.harness import clreplay, record, run


def record_with(values, *kernels):
    """Records 1.0 to 16.0, and puts these values in place of the recorded ones, by index."""

    def edit(record):
        if record["kind"] == "result":
            array = np.frombuffer(record["data"], np.float32).copy()
            array[list(values)] = list(values.values())
            record["data"] = array.tobytes()

    record("floats", "output", *(kernels or ["root"]))
    trace_file.change("t.cltrace", edit)


def steps_from(value, steps):
    return (np.array([value], np.float32).view(np.int32) + steps).view(np.float32)[0]


@pytest.mark.parametrize(
    ("recorded", "enough", "too_little"),
    [
        (steps_from(8, 3), ["--ulp", "3"], ["--ulp", "2"]),
        (steps_from(8, -3), ["--ulp", "3"], []),
        (8.5, ["--atol", "0.5"], ["--atol", "0.49"]),
        (8.5, ["--atol=0", "--atol=1"], ["--atol=1", "--atol=0"]),
        (8.5, ["--atol=root=1", "--atol=0"], ["--atol=ro*=0", "--atol=1"]),
        (10, ["--rtol", "0.2"], ["--rtol", "0.19"]),
        (10, ["--rtol", "0.1", "--atol", "1"], ["--rtol", "0.1", "--atol", "0.9", "--ulp", "9"]),
    ],
)
def test_each_bound_is_exact(recorded, enough, too_little):
    record_with({7: recorded})
    result = run(*enough)
    assert (result["status"], result["elements_tolerated"]) == ("match", 1)
    (difference,) = run(*too_little, code=1)["differences"]
    assert np.float32(difference.pop("recorded")) == np.float32(recorded)
    assert (
        difference.items()
        >= {"output": "read0", "kernel": "root", "type": "float", "index": 7, "value": "8"}.items()
    )


@pytest.mark.parametrize("recorded", [np.nan, np.inf, -8])
def test_no_tolerance_hides_another_class_of_number(recorded):
    record_with({7: recorded})
    assert run("--ulp", "1000000", "--rtol", "1", code=1)["status"] == "differs"


def test_the_first_element_outside_the_tolerance_is_named_with_the_distance():
    record_with({2: steps_from(3, 1), 9: steps_from(10, 70)})
    message = clreplay("run", "t.cltrace", "--ulp", "4", code=1).stderr
    assert "first in float 9, which is 10 and was 10.000067" in message
    assert "70 ULP" in message


def test_floats_that_a_kernel_takes_as_bytes():
    record_with({7: steps_from(8, 1)}, "raw")
    assert run("--ulp", "1", code=1)["differences"][0]["type"] == "uchar"
    assert run("--ulp", "1", "--type", "float")["status"] == "match"


def test_the_writer_is_told_from_a_later_kernel_that_could_have_written():
    record_with({7: 99}, "root", "peek")
    assert "read0, written by kernel root," in clreplay("run", "t.cltrace", code=1).stderr


def test_the_padding_of_a_vector_of_three_does_not_count():
    record_with({3: 99, 15: 98}, "three")
    assert run()["status"] == "match"
    record_with({3: 99, 6: 98}, "three")
    assert run(code=1)["differences"][0]["index"] == 6


@pytest.mark.parametrize(
    "option",
    [["--ulp", "-1"], ["--rtol", "1,5"], ["--ulp", "k=1,5"], ["--atol", "nan"], ["--type", "real"]],
)
def test_a_bad_bound_is_refused(option):
    record("floats", "output", "root")
    assert " ".join(option) in clreplay("run", "t.cltrace", *option, code=2).stderr
