/* The functions of clreplay/triage.h, through the shared library, in a temporary folder. */
#include "support/unit.h"

#include <clreplay/triage.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <math.h>

enum { CELLS = 256 };

#define TEXTS(...) ((const char *[]){__VA_ARGS__, NULL})
#define HEAT TRACES "/heat.cltrace"

/* Calls clr_replay_NAME on the current replay, with these members in its options. */
#define CALL(name, ...) \
    clr_replay_##name( \
        replay, &(struct clr_##name##_options){sizeof(struct clr_##name##_options), __VA_ARGS__}, \
        &err)

static struct clr_error err;
static struct clr_replay *replay;
static GString *notes;
static json_t *parsed;

static void append(void *all, const char *text)
{
    g_string_append(all, text);
}

static void open_replay(const char *path)
{
    struct clr_replay_options options = {sizeof options, .note = append, .context = notes};
    struct clr_trace *trace = clr_trace_open(path, &err);

    assert_non_null(trace);
    clr_replay_free(replay);
    replay = clr_replay_new(trace, &options, &err);
    clr_trace_close(trace);
    g_string_truncate(notes, 0);
}

/* Returns the result's JSON, which lasts until the next call. */
static json_t *expect(const struct clr_triage_result *result, const char *status, int code)
{
    if (!result) {
        fail_msg("%s", err.message);
        return NULL;
    }
    assert_string_equal(result->status, status);
    assert_int_equal(result->code, code);
    json_decref(parsed);
    parsed = json_loads(result->json, 0, NULL);
    assert_non_null(parsed);
    return parsed;
}

static void expect_refusal(const struct clr_triage_result *result, const char *words)
{
    assert_null(result);
    assert_int_equal(err.code, CLR_BAD_INPUT);
    if (!strstr(err.message, words))
        fail_msg("%s", err.message);
}

static bool file_has(const char *path, const char *words)
{
    g_autofree char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, words);
}

static json_int_t copy_heat(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;

    assert_true(g_file_get_contents(HEAT, &bytes, &size, NULL) &&
                g_file_set_contents(path, bytes, (gssize)size, NULL));
    return (json_int_t)size;
}

/* The middle of the rod of examples/heat.c, which spreads as the binomial distribution does. */
static double middle_after(int steps)
{
    double heat = 1000;

    for (int step = 1; step <= steps; step++)
        heat *= (2.0 * step - 1) / (2 * step);
    return heat;
}

/* Runs the trace, which must match, and returns the middle of that output. */
static double middle_of(const char *trace, const char *output)
{
    struct clr_run_options options = {sizeof options, .outputs = TEXTS(output)};
    size_t size;

    open_replay(trace);
    assert_string_equal(clr_replay_run(replay, &options, &err)->status, "match");
    return ((const float *)clr_replay_output(replay, output, &size, &err))[CELLS / 2];
}

static void compare_names_the_first_launch_that_a_patch_changes(void **state)
{
    g_autoptr(GString) told = g_string_new(NULL);
    const struct clr_triage_result *result;
    const char *kernel;
    int launch;
    int count;

    (void)state;
    open_replay(HEAT);
    expect_refusal(CALL(compare, .every_launch = true), "give a --baseline");
    clr_replay_set(replay, "diffuse@3.rate=0.125", &err);
    expect(clr_replay_compare(replay, NULL, &err), "differs", CLR_FAILED);
    result =
        CALL(compare, .baseline = "0:0", .junit = "r.xml", .progress = append, .context = told);
    assert_int_equal(json_unpack(expect(result, "differs", CLR_FAILED), "{s[{s{ss si si}}]}",
                                 "traces", "first", "kernel", &kernel, "launch", &launch, "count",
                                 &count),
                     0);
    assert_string_equal(kernel, "diffuse");
    assert_int_equal(launch, 3);
    assert_int_equal(count, 9); /* The fourth step reaches four cells on each side. */
    assert_string_equal(told->str, result->text);
    assert_non_null(strstr(result->text, "heat.cltrace: differs\n  launch 3, kernel diffuse"));
    assert_true(file_has("r.xml", "failures=\"1\""));
}

static void compare_takes_its_status_from_the_gravest_trace(void **state)
{
    const char *unbuildable = TRACES "/nvidia-filter.cltrace";

    (void)state;
    open_replay(HEAT);
    expect(clr_replay_compare(replay, NULL, &err), "same", CLR_OK);
    expect(CALL(compare, .traces = TEXTS("absent", unbuildable)), "build-failed", CLR_FAILED);
    g_file_set_contents("known.txt", "nvidia-*\nabsent\n", -1, NULL);
    expect(CALL(compare, .traces = TEXTS(unbuildable, "absent"), .known = "known.txt"), "error",
           CLR_BAD_INPUT);
    expect_refusal(CALL(compare, .known = "known.txt", .html = "known.txt"), "replace the input");
    expect_refusal(CALL(compare, .traces = TEXTS(NULL)), "no trace");
    expect_refusal(CALL(compare, .baseline = "0:0", .rounds = 4), "--rounds");
}

static void check_finds_a_null_of_no_size(void **state)
{
    g_autoptr(GString) told = g_string_new(NULL);
    const struct clr_triage_result *result;
    const char *rule;

    (void)state;
    open_replay(TRACES "/nvidia-null.cltrace");
    result = CALL(check, .progress = append, .context = told);
    assert_int_equal(
        json_unpack(expect(result, "findings", CLR_FAILED), "{s[{ss}]}", "findings", "rule", &rule),
        0);
    assert_string_equal(rule, "null-arg-size");
    assert_string_equal(told->str, result->text);
    open_replay(HEAT);
    expect(clr_replay_check(replay, NULL, &err), "clean", CLR_OK);
}

static void reduce_keeps_a_build_failure(void **state)
{
    const char *log;
    int launches;

    (void)state;
    open_replay(TRACES "/nvidia-filter.cltrace");
    assert_int_equal(json_unpack(expect(CALL(reduce, .output = "small.cltrace"), "written", CLR_OK),
                                 "{si s{ss}}", "launches", &launches, "verdict", "log", &log),
                     0);
    assert_int_equal(launches, 0);
    assert_non_null(strstr(log, "address space"));
    expect(CALL(compare, .traces = TEXTS("small.cltrace")), "build-failed", CLR_FAILED);

    assert_null(CALL(reduce, .output = "late.cltrace", .time_limit = 1e-6));
    assert_int_equal(err.cause, CLR_CAUSE_LIMIT);
}

static void trim_starts_from_the_memory_of_that_moment(void **state)
{
    (void)state;
    open_replay(HEAT);
    expect_refusal(CALL(trim, .output = "part.cltrace", .launches = "9-8"), "counting upwards");
    expect(CALL(trim, .output = "part.cltrace", .launches = "19"), "written", CLR_OK);
    assert_true(fabs(middle_of("part.cltrace", "diffuse@0.next") - middle_after(20)) < 1e-3);
}

static void pack_replaces_the_trace_and_notes_what_stays(void **state)
{
    json_int_t size = copy_heat("own.cltrace");
    json_int_t before;
    json_int_t after;
    const char *kept;
    GStatBuf file;

    (void)state;
    open_replay("own.cltrace");
    assert_int_equal(json_unpack(expect(clr_replay_pack(replay, NULL, &err), "written", CLR_OK),
                                 "{sI sI s[s]}", "bytes_before", &before, "bytes", &after, "kept",
                                 &kept),
                     0);
    assert_string_equal(notes->str, kept); /* The sample is older than the zeroing of memory. */
    assert_int_equal(g_stat("own.cltrace", &file), 0);
    assert_true(before == size && after == file.st_size && after < before);
    assert_true(fabs(middle_of("own.cltrace", "last") - middle_after(200)) < 1e-3);
}

static void export_writes_a_program_and_runs_it(void **state)
{
    int exit_status = -1;

    (void)state;
    open_replay(HEAT);
    json_unpack(expect(CALL(export, .output = "bug"), "written", CLR_OK), "{si}", "exit_status",
                &exit_status);
    assert_int_equal(exit_status, 0);
    assert_true(file_has("bug/main.c", "/* launch 199 */") &&
                file_has("bug/REPORT.md", "**same**"));
    expect_refusal(CALL(export, .output = "bug"), "is there already");
}

static void bad_calls_write_nothing(void **state)
{
    (void)state;
    copy_heat("input.cltrace");
    open_replay("input.cltrace");
    expect_refusal(CALL(trim, .output = "./input.cltrace", .launches = "0"), "replace the input");
    expect_refusal(CALL(reduce, .output = "absent/small.cltrace"), "absent/small.cltrace");
    expect_refusal(clr_replay_export(replay, NULL, &err), "no `output`");
    expect_refusal(clr_replay_check(replay, &(struct clr_check_options){0}, &err), "`size`");
    clr_replay_set(replay, "diffuse.rate=0.1", &err);
    expect_refusal(CALL(pack, .output = "patched.cltrace"), "has patches");
    assert_false(g_file_test("patched.cltrace", G_FILE_TEST_EXISTS));
    clr_replay_free(replay);
    replay = clr_replay_new(NULL, NULL, &err);
    expect_refusal(clr_replay_pack(replay, NULL, &err), "needs a trace");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compare_names_the_first_launch_that_a_patch_changes),
        cmocka_unit_test(compare_takes_its_status_from_the_gravest_trace),
        cmocka_unit_test(check_finds_a_null_of_no_size),
        cmocka_unit_test(reduce_keeps_a_build_failure),
        cmocka_unit_test(trim_starts_from_the_memory_of_that_moment),
        cmocka_unit_test(pack_replaces_the_trace_and_notes_what_stays),
        cmocka_unit_test(export_writes_a_program_and_runs_it),
        cmocka_unit_test(bad_calls_write_nothing),
    };
    g_autofree char *folder = g_dir_make_tmp("clreplay-test-XXXXXX", NULL);
    int failed;

    if (!folder || g_chdir(folder) < 0)
        return 1;
    notes = g_string_new(NULL);
    failed = cmocka_run_group_tests(tests, NULL, NULL);
    clr_replay_free(replay);
    g_spawn_sync("/", (char *[]){"/bin/rm", "-r", folder, NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                 NULL, NULL, NULL, NULL);
    return failed;
}
