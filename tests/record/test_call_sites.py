"""Each program here makes buffers whose sizes are the lines that it calls from."""

import json
import os
import sys
from pathlib import Path

import pytest

from support import trace_file
from support.harness import ROOT, clreplay, execute, record

START = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#define APART __attribute__((noipa))
static cl_context context;
static volatile int made;
static void start(void) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}
APART static void make(size_t line) { made = !!clCreateBuffer(context, 0, line, NULL, NULL); }
"""
WRAPPERS = r"""
APART static void wrap(size_t line) { make(line); made = 1; }
APART static void inner(size_t line, size_t room) { char *volatile p = alloca(room); make(line); }
APART static void outer(int way, size_t room) {
    char *volatile p = alloca(room);
    if (way)
        inner(__LINE__, 4096 - room);
    else
        inner(__LINE__, 4096 - room), made = 2;
    made = 3;
}
static void *run(void *unused) {
    for (int i = 0; i < 20; i++) {
        wrap(__LINE__);
        wrap(__LINE__);
        outer(i % 3, 256 << i % 4);
    }
    return unused;
}
static void tick(int signal) {}
int main(int count, char **words) {
    pthread_t threads[3];
    start();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, run, NULL);
    run(NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    if (count > 1 && fork() == 0) {
        run(NULL);
        wrap(__LINE__);
        _exit(0);
    }
    wait(NULL);
    return 0;
}"""


def build(text, *flags, name="app", source="app.c"):
    Path(source).write_text(text)
    execute("cc", Path(source).resolve(), "-o", name, *flags, "-lOpenCL", "-pthread")


def record_app(*words, options=()):
    clreplay("record", "-o", "t.cltrace", *options, "--", "./app", *words)


def buffers(*options, trace="t.cltrace"):
    done = clreplay("calls", trace, "--json", "--function=clCreateBuffer", *options)
    return [json.loads(line) for line in done.stdout.splitlines()]


def check_lines(calls, depth):
    for call in calls:
        frame = call["stack"][depth]
        assert (frame["file"], frame["line"]) == ("app.c", call["arguments"]["size"]), call


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-no-pie", "-Wl,--build-id=none"]])
def test_callers_of_one_wrapper_are_told_apart_in_threads_and_children(flags):
    build(START + WRAPPERS, "-g", *flags)
    record_app("fork")
    # The names are in the trace, and so outlast the program.
    Path("app").unlink()
    calls, in_child = buffers(), buffers(trace="t.1.cltrace")
    assert (len(calls), len(in_child)) == (240, 301)
    assert len({call["thread"] for call in calls}) == 4
    assert {call["stack"][0]["function"] for call in calls} == {"make"}
    check_lines(calls + in_child, 2)
    outermost = {call["stack"][-1]["function"] for call in buffers("--stack")}
    assert outermost == {"main", "run"}


def test_without_lines_a_site_is_a_function_or_an_offset():
    text = START + "int main(void) { start(); make(1); return 0; }"
    build(text)
    record_app()
    [call] = buffers()
    assert [(frame["function"], frame["file"]) for frame in call["stack"]] == [
        ("make", None),
        ("main", None),
    ]
    offset = call["stack"][0]["offset"]
    assert execute("addr2line", "-fe", "app", hex(offset - 1)).stdout.split()[0] == "make"
    execute("strip", "app")
    record_app()
    assert f" at app+{offset:#x} < app+0x" in clreplay("calls", "t.cltrace").stdout


def test_a_library_that_takes_the_place_of_another_has_its_own_sites():
    plugin = "void plug(void (*make)(unsigned long)) { make(__LINE__); }"
    for name, lines in (("a", 0), ("b", 6)):
        build("\n" * lines + plugin, "-g", "-shared", "-fPIC", name=f"{name}.so")
    main = """int main(void) {
        start();
        for (int i = 0; i < 6; i++) {
            void *library = dlopen(i % 2 ? "./b.so" : "./a.so", RTLD_NOW);
            ((void (*)(void (*)(size_t)))dlsym(library, "plug"))(make);
            dlclose(library);
        }
    }"""
    build(START + main, "-g")
    record_app()
    assert [call["stack"][1]["module"] for call in buffers()] == ["a.so", "b.so"] * 3
    check_lines(buffers(), 1)


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_program_that_is_rebuilt_while_it_runs_gets_no_names_from_the_new_file(flags):
    text = START + 'int main(void) { system("mv new app"); start(); make(1); }'
    build("\n" + text.replace("make", "other"), "-g", *flags, name="new")
    build(text, "-g", *flags)
    record_app()
    frames = buffers()[0]["stack"]
    assert {(frame["module"], frame["function"], frame["file"]) for frame in frames} == {
        ("app", None, None)
    }


def test_inlined_wrappers_lead_to_the_programs_own_line():
    wrapper = """namespace cl {
        static inline __attribute__((always_inline)) void deep(size_t n) {
            made = !!clCreateBuffer(context, 0, n, NULL, NULL); }
        static inline __attribute__((always_inline)) void between(size_t n) { deep(n); }
        struct Buffer { APART Buffer(size_t n) { between(n); } };
    }
    int main() { start(); cl::Buffer buffer(__LINE__); return 0; }"""
    build(START + wrapper.replace("static inline", "inline"), "-g", "-O2", "-xc++", source="app.cc")
    record_app()
    [call] = buffers("--stack")
    functions = [frame["function"] for frame in call["stack"]]
    assert functions == ["cl::deep", "cl::between", "cl::Buffer::Buffer", "main"]
    line = clreplay("calls", "t.cltrace", "--function=clCreateBuffer").stdout
    assert " at cl::deep (app.cc:" in line
    assert "< ... < cl::Buffer::Buffer (app.cc:" in line
    assert line.endswith(f"< main (app.cc:{call['arguments']['size']})\n")


def test_python_programs_have_their_own_lines():
    Path("größe.py").write_text(
        "import cl\n"
        "for turn in range(3):\n"
        "    cl.buffer(3)\n"
        "    cl.buffer(4)\n"
        "    exec(compile('\\n' * turn + f'cl.buffer({turn + 1})', 'größe.py', 'exec'))\n"
    )
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests/programs")}
    clreplay("record", "-o", "t.cltrace", "--", sys.executable, "größe.py", env=env)
    calls = buffers("--stack")
    lines = [next(f["line"] for f in call["stack"] if f["file"] == "größe.py") for call in calls]
    assert lines == [call["arguments"]["size"] for call in calls] == [3, 4, 1, 3, 4, 2, 3, 4, 3]


def stamps(trace):
    records = [item for frame in trace_file.load(trace, stamps=True)[1] for item in frame]
    return [[item.get(field) for field in trace_file.STAMP] for item in records if "site" in item]


def test_sites_have_no_folders_and_are_not_shared():
    record("numbered", "turns")
    texts = {
        value
        for *_, frames in stamps("t.cltrace")
        for value in frames or []
        if type(value) is bytes
    }
    assert {b"numbered.py", b"turns"} <= texts
    assert not [text for text in texts if b"/" in text]
    clreplay("pack", "t.cltrace", "-o", "packed.cltrace")
    clreplay("trim", "t.cltrace", "--launches=3", "-o", "trimmed.cltrace")
    assert stamps("packed.cltrace") == stamps("trimmed.cltrace") == []
    record("numbered", "turns", options=["--no-sites", "--times=none"])
    assert stamps("t.cltrace") == []


def test_sites_outlast_the_clearing_of_padding_and_come_with_a_window():
    record("leftovers", "padding")
    assert all(call["stack"] and call["exact"] for call in buffers())
    record("numbered", "turns", options=["--launches=4-5"])
    shown = clreplay("calls", "t.cltrace", "--stack", "--function=clEnqueueNDRangeKernel").stdout
    assert shown.count("at turns (numbered.py:") == 2


def test_times_are_the_programs_own_and_a_loop_keeps_few():
    main = """int main(void) {
        start();
        for (int i = 0; i < 20000; i++)
            clRetainContext(context);
        make(1);
        usleep(200000);
        make(2);
    }"""
    build(START + main)
    record_app(options=["--times=all"])
    first, second = buffers()
    assert second["time"] >= first["time"] + first["duration"] + 0.199
    assert sum(bool(time) for _, time, _, _ in stamps("t.cltrace")) == 20005
    record_app()
    assert buffers()[1]["exact"]
    assert 500 < sum(bool(time) for _, time, _, _ in stamps("t.cltrace")) < 10000
