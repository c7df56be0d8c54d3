"""The program's uploads as targets, from raw files, NumPy arrays and PNG."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

from support import pictures
from support.harness import as_json, clreplay, last_message, program, read_words, record, run, sweep

RANDOM = np.random.default_rng(1)


def noise(*shape, dtype="u1"):
    return RANDOM.integers(0, np.iinfo(dtype).max, shape, dtype=dtype, endpoint=True)


def numbers_for(count):
    """Makes a file for each input. Returns the flags, and what the kernel makes of each file."""
    arrays = noise(count, 16, dtype="u4")
    for number, array in enumerate(arrays):
        np.save(f"{number}.npy", array)
    return [f"--set=write{n}=file:{n}.npy" for n in range(count)], (arrays * 3 + 1).tolist()


def outputs(count, *arguments, trace="t.cltrace"):
    clreplay("run", trace, *(f"--save=read{n}=out{n}" for n in range(count)), *arguments)
    return [read_words(f"out{n}") for n in range(count)]


def record_bytes(array):
    array.tofile("recorded.bin")
    record("uploads", "flipped", "recorded.bin")


def uploaded(*arguments):
    """The bytes that the kernel of `flipped` gets."""
    run("--save", "last=out.bin", *arguments)
    return (~np.fromfile("out.bin", "u1")).tobytes()


def refusal(*arguments):
    return last_message(clreplay("run", "t.cltrace", *arguments, code=2))


def test_each_way_to_upload_is_listed_and_replaced(driver):
    record("uploads", "ways")
    info = as_json("info", "t.cltrace")
    kinds = ["write", "creation", "creation", "write", "map", "map"]
    assert (info["inputs"], [write["kind"] for write in info["writes"]]) == (6, kinds)
    assert [write["shape"] for write in info["writes"]] == [[16]] * 3 + [[4, 4]] + [[16]] * 2
    assert {(w["type"], w["kernel"], w["argument"]) for w in info["writes"]} == {
        ("uint", "scale", "in")
    }
    flags, expected = numbers_for(6)
    assert outputs(6, *flags) == expected

    clreplay("edit", "t.cltrace", "-o", "edited.cltrace", *flags)
    assert outputs(6, trace="edited.cltrace") == expected

    assert json.loads(record("uploads", "ways", options=flags).stdout) == expected
    assert outputs(6) == expected


def test_a_copy_into_svm_is_an_input():
    if record("uploads", "shared", code=None).returncode == 77:
        pytest.skip("the driver lacks SVM")
    flags, expected = numbers_for(1)
    assert outputs(1, *flags) == expected
    assert json.loads(record("uploads", "shared", options=flags).stdout) == expected


def test_a_map_is_replaced_whole_although_the_host_changed_a_part():
    record("uploads", "changed_map")
    flags, expected = numbers_for(3)
    assert outputs(2, *flags[1:]) == expected[1:]
    clreplay("edit", "t.cltrace", "-o", "edited.cltrace", *flags[1:])
    assert outputs(2, trace="edited.cltrace") == expected[1:]
    _, rows = sweep("--vary", "write1=glob:?.npy", "--measure", "read0[5]")
    assert [int(row["read0[5]"]) for row in rows] == [output[5] for output in expected]


def test_an_input_after_a_patched_read_stops_for_feedback():
    record("uploads", "derived")
    flags, expected = numbers_for(2)
    assert outputs(2, flags[1])[1] == expected[1]
    for more in ([flags[0]], flags):
        assert "a patched value reaches the host in read0" in refusal(*more)
    assert outputs(2, *flags, "--open-loop") == expected

    arguments = [
        "sweep",
        "--rerun",
        "--vary=write0=glob:?.npy",
        "--measure=last[2]",
        "--output=r.csv",
    ]
    clreplay(*arguments, "--", *program("uploads", "derived"))
    values = [int(line.split(",")[2]) for line in Path("r.csv").read_text().splitlines()[1:]]
    assert values == [(output[2] * 6 + 1) % 2**32 for output in expected]


@pytest.mark.parametrize("executor", ["plain", "batched"])
def test_a_glob_gives_a_point_for_each_file_in_name_order(executor):
    record("uploads", "ways")
    names = ["B.bin", "a (1,2).bin", "a10.bin", "a9.bin", "b[.bin", "c}.bin"]
    arrays = noise(len(names), 6, 16, dtype="u4")
    Path("in/folder.bin").mkdir(parents=True)
    for name, array in zip(names, arrays, strict=True):
        array.tofile(f"in/{name}")
    measures = [f"--measure=sum(read{n})" for n in range(6)]
    totals, rows = sweep(
        "--vary=write0-5=glob:in/*.bin", "--vary=scale.by=2,5", f"--executor={executor}", *measures
    )
    assert totals["executor"] == executor
    assert [row["write0-5"] for row in rows[::2]] == [f"file:in/{name}" for name in names]
    expected = [(array * by + 1).sum(axis=1).tolist() for array in arrays for by in (2, 5)]
    assert [[int(row[f"sum(read{n})"]) for n in range(6)] for row in rows] == expected

    resume = ["sweep", "t.cltrace", "--vary=write0-5=glob:in/*.bin", "--vary=scale.by=2,5"]
    arrays[0, ::-1].tofile("in/a9.bin")
    done = clreplay(*resume, *measures, "--output=r.csv", "--resume", code=2)
    assert "has changed" in last_message(done)


def test_all_kinds_of_png_give_their_stored_values():
    record_bytes(noise(12 * 10 * 4))
    colours, table, indices = noise(12, 10, 4), noise(16, 3), noise(10, 16) % 16
    wide, grey = noise(12, 20, dtype="u2"), noise(24, 20)
    alpha = np.arange(16, dtype="u1")
    gamma = pictures.chunk(b"gAMA", struct.pack(">I", 20000))
    cases = [
        (grey, grey, {"extra": gamma + pictures.chunk(b"tRNS", b"\0\1")}),
        (grey % 4, grey % 4 * 85, {"depth": 2, "interlaced": True}),
        (wide, wide, {"interlaced": True}),
        (grey.reshape(12, 20, 2), grey, {}),
        (colours, colours, {"extra": gamma}),
        (indices, table[indices], {"palette": table, "depth": 4}),
        (indices[:, :12], np.dstack([table[indices], indices])[:, :12],
         {"palette": table, "extra": pictures.chunk(b"tRNS", alpha.tobytes())}),
    ]  # fmt: skip
    for stored, expected, options in cases:
        pictures.write("in.png", stored, **options)
        order = {3: "rgb", 4: "rgba"}.get(expected.shape[-1])
        layout = [f"--set=layout:write0={order}"] if order else []
        assert uploaded("--set=write0=file:in.png", *layout) == expected.tobytes(), options


def test_colours_go_into_a_buffer_only_in_an_order_that_is_known():
    all_pixels = noise(4, 6, 5, 3)
    padded = np.zeros((4, 6, 16), "u1")
    padded[:, :, :15] = all_pixels[..., ::-1].reshape(4, 6, 15)
    for number, pixels in enumerate(all_pixels):
        pictures.write(f"img/{number}.png", pixels)
    record_bytes(padded[2])

    pictures.write("grey.png", np.dstack([all_pixels[0, ..., 0]] * 3))
    grey = uploaded("--set=write0=file:grey.png", "--set=layout:write0=[6,5,3]")
    assert grey[:15] == all_pixels[0, 0, :, 0].repeat(3).tobytes()

    one = "--set=write0=file:img/0.png"
    assert "--set 'layout:write0=[6,5,3]'" in refusal(one)
    assert "in which order write0 has them" in refusal(one, "--set=layout:write0=[6,5,3]")
    assert uploaded(one, "--set=layout:write0=bgr[6,5]") == padded[0].tobytes()

    # The recorded upload shows the order and the padding.
    sweep("--vary=write0=glob:img/*.png", "--save=last=out-{point}.bin")
    for number, expected in enumerate(padded):
        assert Path(f"out-{number}.bin").read_bytes() == (~expected).tobytes()


def test_a_file_that_does_not_fit_is_refused_before_any_point():
    pictures.write("img/0.png", noise(6, 4, 3))
    record_bytes(pictures.read("img/0.png"))
    whole = pictures.encode(noise(6, 4, 3))
    huge = pictures.chunk(b"IHDR", struct.pack(">IIBBBBB", 900000, 900000, 8, 2, 0, 0, 0))
    cases = {
        "it has 1 channel (grey), and write0 has 3": pictures.encode(noise(6, 4)),
        "it has 4 channels (RGB and alpha), and write0 has 3": pictures.encode(noise(6, 4, 4)),
        "it has 6x4 pixels, and write0 has 4x6": pictures.encode(noise(4, 6, 3)),
        "take 144 bytes, and write0 has 72": pictures.encode(noise(6, 4, 3, dtype="u2")),
        "it is not a PNG file": b"\xff\xd8\xff\xe0 a JPEG",
        "it is cut off": whole[:20],
        "at most 1024 MiB": whole[:8] + huge + whole[33:],
    }
    glob = "--vary=write0=glob:img/*.png"
    for message, data in cases.items():
        Path("img/1.png").write_bytes(data)
        done = clreplay("sweep", "t.cltrace", glob, "--output=r.csv", code=2)
        assert "img/1.png: " in last_message(done)
        assert message in last_message(done)
        assert not Path("r.csv").exists()

    # Damage to the pixels shows only when they are decoded.
    Path("img/1.png").write_bytes(whole[:-30] + bytes([whole[-30] ^ 1]) + whole[-29:])
    _, rows = sweep(glob, code=1)
    assert rows[0]["status"] == "ok"
    assert "img/1.png: it is a damaged PNG" in rows[1]["status"]

    done = clreplay("sweep", "t.cltrace", "--vary=write0=glob:img/*.jpg", "--output=r.csv", code=2)
    assert "no file matches img/*.jpg" in last_message(done)
    assert "write0 to write0" in refusal("--set=write1=file:img/0.png")
    assert "only a sweep's --vary takes it" in refusal("--set=write0=glob:img/*.png")


def test_a_pixel_that_indexes_out_of_bounds_fails_its_point():
    inside = noise(4, 8) % 32
    pictures.write("img/0.png", inside)
    pictures.write("img/1.png", inside + 32)
    inside.tofile("recorded.bin")
    record("uploads", "flipped", "recorded.bin", "look_up")
    _, rows = sweep("--vary=write0=glob:img/*.png", "--measure=sum(last)", code=1)
    assert int(rows[0]["sum(last)"]) == inside.ravel()[inside].sum()
    assert "out of bounds" in rows[1]["status"]


def test_an_image_knows_its_order_and_its_shape(driver):
    record("uploads", "image")
    (write,) = as_json("info", "t.cltrace")["writes"]
    assert (write["image"], write["shape"]) == ("CL_BGRA", [3, 8, 4])
    all_pixels = noise(5, 3, 8, 4)
    expected = all_pixels * np.array([1, 1, 0, 1], "u1")
    for number, pixels in enumerate(all_pixels):
        pictures.write(f"img/{number}.png", pixels)

    run("--set=write0=file:img/0.png", "--save=last=out.png", "--save=shift.out=out.npy")
    assert np.array_equal(pictures.read("out.png"), expected[0])
    assert np.array_equal(np.load("out.npy"), expected[0][..., [2, 1, 0, 3]])

    sweep("--vary=write0=glob:img/*.png", "--save=last=out-{point}.png", "--executor=batched")
    assert np.array_equal([pictures.read(f"out-{n}.png") for n in range(5)], expected)

    printed = record("uploads", "image", options=["--set=write0=file:img/1.png"]).stdout
    assert (
        json.loads(printed)
        == np.frombuffer(expected[1][..., [2, 1, 0, 3]].tobytes(), "u4").tolist()
    )

    np.save("turned.npy", noise(8, 3, 4))
    assert "[8,3,4], and write0 has [3,8,4]" in refusal("--set=write0=file:turned.npy")


def test_outputs_keep_their_shapes():
    record("uploads", "in_place")
    halves = np.arange(24, dtype="f4") / 2
    names = ["read0", "read1", "read0:float[2,-1,3]", "read0:float2[4,3]", "halve.cells:[6,4]"]
    run(*(f"--save={name}={n}.npy" for n, name in enumerate(names)), "--save=read1=part.png")
    assert [np.load(f"{n}.npy").shape for n in range(5)] == [
        (24,),
        (3, 2),
        (2, 4, 3),
        (4, 3, 2),
        (6, 4),
    ]
    part = halves.reshape(4, 6)[:3, :2]
    assert np.array_equal(np.load("1.npy"), part)
    assert np.array_equal(
        pictures.read("part.png")[..., 0], np.floor(part / part.max() * 255 + 0.5)
    )

    np.save("in.npy", halves.reshape(3, 8))
    run("--set=write0=file:in.npy", "--save=read0=out.npy")
    assert np.array_equal(np.load("out.npy"), halves.reshape(3, 8) / 2)

    np.save("in.npy", halves.astype("f8"))
    assert "it holds double, and the target takes float" in refusal("--set=write0=file:in.npy")
    assert "do not make the shape [5,5]" in refusal("--save=read0:float[5,5]=out.npy")
    assert "a PNG needs rows and columns" in refusal("--save=read0=out.png")
