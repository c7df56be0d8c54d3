"""`sweep --best` keeps winners, and `apply` gives them to a running program.

The goals are witnesses and not times, so that the winners are known.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.harness import CLREPLAY, TIMEOUT, clreplay, program, record, sweep

GRID = ["--vary=define:WPT=2,4", "--set=global-size:blend=expr:recorded//define:WPT"]
GOAL = ["--maximize=last[0]", "--best=tuned.json"]
TUNED, PLAIN = [4, 16, 7], [1, 64, 7]


def blended(seed, n, bias=7):
    return [(i + seed + 2 * (seed + 2) + 5) % n * seed + bias for i in range(n)]


def tune(n=60, **more):
    record("tuned", "blend", 1, n, **more)
    sweep(*GRID, *GOAL)


def apply(*arguments, name="tuned", **variables):
    """Returns what the program prints, and the messages."""
    command = program(name, *arguments)
    done = clreplay("apply", "tuned.json", "--", *command, env=os.environ | variables)
    return json.loads(done.stdout), done.stderr


def winners():
    return json.loads(Path("tuned.json").read_text())["winners"]


def write_winners(*items):
    Path("tuned.json").write_text(json.dumps({"clreplay_tuned": 1, "winners": items}))


def test_tuned_and_untuned_sizes_in_one_process(driver, monkeypatch):
    """The two sizes have one range. The seed, the phases and the gain are not the tuned ones."""
    tune()
    [launch] = winners()[0]["launches"]
    assert launch["arguments"] == {"n": 60, "bias": 7, "s": "hex:05000000????????"}
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    results, messages = apply("blend", 9, 60, 61, 60)
    assert results == [blended(9, 60), TUNED, blended(9, 61), PLAIN, blended(9, 60), TUNED]
    assert "tuned: blend at global 64, local 4, n=60" in messages
    assert "left alone: blend at global 64, local 4, n=61" in messages
    assert not list(Path().glob("*.partial"))
    assert len(list(Path().glob("*.cltrace"))) == 1
    kept = list(Path("cache").glob("clreplay/tuned/*"))
    assert len(kept) == ("Intel(R) OpenCL" in winners()[0]["device"])
    for binary in kept:
        first = binary.stat().st_ino
        assert apply("blend", 9, 60)[0] == [blended(9, 60), TUNED]
        assert binary.stat().st_ino == first
        binary.write_bytes(binary.read_bytes()[:100])
        assert apply("blend", 9, 60)[0] == [blended(9, 60), TUNED]
        assert binary.stat().st_size > 100


def test_later_sweeps_add_and_replace():
    tune(60)
    tune(61)
    sweep("--vary=local-size:blend=8", "--set=blend.bias=expr:recorded+seed", *GOAL, "--open-loop")
    assert [winner["launches"][0]["arguments"]["n"] for winner in winners()] == [60, 61]
    results, _ = apply("blend", 3, 60, 61, 62)
    assert results == [
        blended(3, 60),
        TUNED,
        blended(3, 61, 10),
        [1, 64, 10],
        blended(3, 62),
        PLAIN,
    ]


def test_what_was_not_tuned_is_named():
    tune()
    [winner] = winners()

    def cause(**variables):
        command = program("tuned", "blend", 1, 60)
        done = clreplay("apply", "--json", "tuned.json", "--", *command, env=os.environ | variables)
        report = json.loads(done.stdout)
        assert json.dumps([blended(1, 60), PLAIN]) in done.stderr
        assert (report["exit_status"], report["tuned"]) == (0, [])
        [alone] = report["left_alone"]
        assert alone["reason"] in done.stderr
        return alone["cause"]

    assert cause(MORE_SOURCE="/* changed */") == "source"
    write_winners(winner | {"device": "another"})
    assert cause() == "device"
    for patch in ("define:WPT=)", "define:WTP=4", "local-size:blend=1000000"):
        write_winners(winner | {"set": [patch]})
        assert cause() == "failed"


def test_a_cache_of_binaries_stays_unpatched():
    tune()
    assert apply("blend", 1, 60, CACHE="cache.bin")[0] == [blended(1, 60), TUNED]
    results, messages = apply("blend", 1, 60, CACHE="cache.bin")
    assert results == [blended(1, 60), PLAIN]
    assert "--force-source" in messages


def test_a_linked_program():
    tune(env=os.environ | {"LINKED": "1"})
    assert apply("blend", 1, 60, 8, LINKED="1")[0] == [blended(1, 60), TUNED, blended(1, 8), PLAIN]


def test_kernels_that_must_agree():
    record("tuned", "stages", 1, 10)
    sweep("--vary=define:SHIFT=2,5", "--maximize=last[1]", "--best=tuned.json")
    assert apply("stages", 1, 11, 10, 12, 10)[0] == [[11, 1], [10, 5], [12, 1], [10, 5]]
    torn = clreplay("apply", "tuned.json", "--", *program("tuned", "stages", 2, 10), code=125)
    assert "if the two must agree" in torn.stderr


def test_merge_and_sweeps_that_end_at_once():
    record("tuned", "blend", 1, 60)
    for shard in range(2):
        clreplay("sweep", "t.cltrace", *GRID, GOAL[0], f"--shard={shard}/2", "-o", f"{shard}.csv")
    Path("t.cltrace").unlink()
    merges = []
    for number in range(8):
        for shard in range(2):
            label = json.loads(Path(f"{shard}.csv.json").read_text())
            label["devices"] = [f"device {number}"]
            Path(f"{number}-{shard}.csv.json").write_text(json.dumps(label))
            Path(f"{number}-{shard}.csv").write_text(Path(f"{shard}.csv").read_text())
        shards = [f"{number}-0.csv", f"{number}-1.csv"]
        merges.append([CLREPLAY, "merge", "-o", f"all{number}.csv", *GOAL, *shards])
    running = [subprocess.Popen(merge, stdout=subprocess.DEVNULL) for merge in merges]
    assert [process.wait(TIMEOUT) for process in running] == [0] * 8
    assert sorted(winner["device"] for winner in winners()) == [f"device {n}" for n in range(8)]
    assert {winner["set"][-1] for winner in winners()} == {"define:WPT=4"}


def test_what_cannot_be_kept():
    record("tuned", "stages", 1, 10)
    Path("other.json").write_text('{"name": "mine"}')
    vary = "--vary=define:SHIFT=2,5"
    for arguments, message in [
        ([vary, "--best=tuned.json"], "--minimize or --maximize"),
        ([vary, GOAL[0], "--best=other.json"], "no file of `clreplay sweep --best`"),
        ([vary, *GOAL, "--shard=0/2"], "clreplay merge"),
        (["--vary=first@0.n=1,2", *GOAL], "drop the @"),
        (["--vary=first.value=zeros:8", *GOAL], "the program's data"),
        ([vary, "--set=second.m=expr:first.n", *GOAL], "another kernel"),
    ]:
        assert message in clreplay("sweep", "t.cltrace", "-o", "r.csv", *arguments, code=2).stderr
    assert not Path("tuned.json").exists()
    assert not Path("r.csv").exists()
    assert Path("other.json").read_text() == '{"name": "mine"}'


def test_mistakes_in_the_file():
    launch = {"kernel": "k", "source": "0", "global": [4]}
    winner = {"device": "d", "set": ["define:A=1"], "launches": [launch]}
    for changed, message in [
        (winner | {"set": ["define:A"]}, "it has no ="),
        (winner | {"launches": [launch | {"argument": {}}]}, '"argument" is no key'),
        (winner | {"launches": [launch | {"local": [1, 1]}]}, '"local" must list'),
        (winner | {"launches": [launch | {"arguments": {"n": "4"}}]}, "n must be a whole number"),
    ]:
        write_winners(winner, changed)
        said = clreplay("apply", "tuned.json", "--", "touch", "ran", code=2).stderr
        assert "tuned.json: winner 1" in said
        assert message in said
    for text, message in [('{"clreplay_tuned": 2}', "version 2"), ('{\n"a": 1,\n}', "line 3")]:
        Path("tuned.json").write_text(text)
        assert message in clreplay("apply", "tuned.json", "--", "true", code=2).stderr
    assert not Path("ran").exists()


def test_streams_and_exit_status():
    Path("tuned.json").write_text('\ufeff{"clreplay_tuned": 1,\r\n"winners": []}', "utf-8")
    script = "cat; echo problem >&2; exit 7"
    done = clreplay("apply", "tuned.json", "--", "sh", "-c", script, input="given", code=7)
    assert done.stdout == "given"
    assert done.stderr.startswith("problem\n")
    clreplay("apply", "tuned.json", "--", "sh", "-c", "kill -TERM $$", code=128 + signal.SIGTERM)
    clreplay("apply", "tuned.json", "--", "./missing", code=125)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_signals_reach_the_program(number):
    write_winners()
    script = f"""if True:
        import signal, sys
        signal.pthread_sigmask(signal.SIG_BLOCK, [{number}])
        print(flush=True)
        sys.exit(signal.sigwait([{number}]))"""
    command = [CLREPLAY, "apply", "tuned.json", "--", sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(TIMEOUT) == number


def test_the_product_of_a_library():
    """CLBlast's GEMM, as the manual tunes it. The second product has the range of the first."""
    record("product", 64, 64)
    ranges = [
        f"--set={kind}-size:XgemmDirect*.{axis}=expr:{groups}define:{size}DIMCD"
        for axis, size in ("xM", "yN")
        for kind, groups in (("local", ""), ("global", f"ceil(kSize{size}/define:WGD)*"))
    ]
    defines = ["MDIMCD=4", "MDIMAD=4", "NDIMCD=8", "NDIMBD=8", "VWMD=1", "VWND=1"]
    fixed = [f"--set=define:{define}" for define in defines]
    goal = ["--minimize=time", "--repeats=1", "--warmup=0", "--best=tuned.json"]
    sweep("--vary=define:WGD=32", *fixed, *ranges, *goal)
    assert "arg_alpha" not in winners()[0]["launches"][0]["arguments"]
    shapes = [(64, 64), (63, 64), (64, 64)]
    result, messages = apply(*(n for shape in shapes for n in shape), name="product")
    assert result == [
        sum((row * 128 + k) % 7 * ((k * columns + column) % 7) for k in range(128))
        for rows, columns in shapes
        for row in range(rows)
        for column in range(columns)
    ]
    assert messages.count("tuned: XgemmDirect") == messages.count("left alone: XgemmDirect") == 1
