/* The public API, through the shared library, on traces/heat.cltrace. */
#include "support/unit.h"

#include <clreplay/clreplay.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 256, STEPS = 200 };

#define TEXTS(...) ((const char *[]){__VA_ARGS__, NULL})

static struct clr_error err;
static struct clr_trace *trace;
static struct clr_replay *replay;

/* The middle of the rod of examples/heat.c. */
static double model(double rate)
{
    double rods[2][CELLS] = {{[CELLS / 2] = 1000}};

    for (int step = 0; step < STEPS; step++)
        for (int i = 1; i < CELLS - 1; i++) {
            const double *now = &rods[step % 2][i];

            rods[!(step % 2)][i] = *now + rate * (now[-1] + now[1] - 2 * *now);
        }
    return rods[STEPS % 2][CELLS / 2];
}

static int open_replay(void **state)
{
    (void)state;
    trace = clr_trace_open(TRACES "/heat.cltrace", &err);
    replay = trace ? clr_replay_new(trace, NULL, &err) : NULL;
    return !replay;
}

static int close_replay(void **state)
{
    (void)state;
    clr_replay_free(replay);
    clr_trace_close(trace);
    return 0;
}

static bool count_launch(void *count, const struct clr_trace_launch *launch)
{
    assert_int_equal(launch->number, (*(uint64_t *)count)++);
    assert_string_equal(launch->kernel, "diffuse");
    assert_int_equal(launch->global[0], CELLS);
    assert_string_equal(launch->names[2], "rate");
    assert_string_equal(launch->values[2], "0.25");
    return true;
}

static bool stop_at_read(void *context, const struct clr_trace_record *record)
{
    (void)context;
    return strcmp(record->kind, "read") != 0;
}

static void walks_a_trace(void **state)
{
    const struct clr_trace_info *info = clr_trace_describe(trace, false, &err);
    uint64_t count = 0;

    (void)state;
    assert_true(info->complete && info->launches == STEPS && info->outputs == 1);
    assert_int_equal(clr_trace_walk(trace, stop_at_read, NULL, &err), 1);
    assert_int_equal(clr_trace_walk_launches(trace, count_launch, &count, &err), 0);
    assert_int_equal(count, STEPS);
    assert_null(clr_trace_open(TRACES "/README.md", &err));
    assert_int_equal(err.code, CLR_BAD_INPUT);
}

static void patches_and_reads_an_output(void **state)
{
    struct clr_run_options options = {sizeof options, .outputs = TEXTS("last")};
    const float *rod;
    size_t size;

    (void)state;
    assert_int_equal(clr_replay_set(replay, "diffuse.rate=0.1", &err), 0);
    assert_string_equal(clr_replay_run(replay, &options, &err)->status, "patched");
    rod = clr_replay_output(replay, "last", &size, &err);
    assert_int_equal(size, CELLS * sizeof *rod);
    assert_true(fabs(rod[CELLS / 2] - model(0.1)) < 1e-3);

    assert_int_equal(clr_replay_set(replay, "no value", &err), -1);
    assert_int_equal(clr_replay_set(replay, "diffuse.rat=1", &err), 0);
    assert_null(clr_replay_run(replay, NULL, &err));
    assert_non_null(strstr(err.message, "rate"));
    assert_null(clr_replay_output(replay, "last", &size, &err));
    clr_replay_unset_all(replay);
    assert_string_equal(clr_replay_run(replay, NULL, &err)->status, "match");
}

static bool check_point(void *left, const struct clr_sweep_point *point)
{
    assert_string_equal(point->status, "ok");
    assert_true(fabs(point->measures[0] - model(strtod(point->values[0], NULL))) < 1e-2);
    return --*(int *)left != 0;
}

static void sweeps_until_told_to_stop(void **state)
{
    int left = 1000;
    struct clr_sweep_options options = {sizeof options, TEXTS("diffuse.rate=lin:0:0.4:50"),
                                        TEXTS("last[128]"), .visit = check_point, .context = &left};
    const struct clr_sweep_result *result = clr_replay_sweep(replay, &options, &err);

    (void)state;
    assert_true(result && result->done == 50 && !result->stopped);
    assert_int_equal(left, 950);
    left = 3;
    result = clr_replay_sweep(replay, &options, &err);
    assert_true(result && result->stopped);
    assert_int_equal(left, 0);
}

static void count_sessions(void *count, const char *note)
{
    *(int *)count += strncmp(note, "on ", 3) == 0;
}

/* A session names its device once, when it is opened. */
static void sweeps_shards_between_runs_and_merges_them(void **state)
{
    char folder[] = "/tmp/clreplay-test-XXXXXX";
    char paths[3][64];
    int sessions = 0;
    struct clr_replay *own =
        clr_replay_new(trace,
                       &(struct clr_replay_options){.size = sizeof(struct clr_replay_options),
                                                    .note = count_sessions,
                                                    .context = &sessions},
                       &err);
    struct clr_sweep_options sweep = {.size = sizeof sweep,
                                      .vary = TEXTS("diffuse.rate=0.3,0.1,0.4,0.2"),
                                      .measures = TEXTS("last[128]"),
                                      .shards = 2};
    struct clr_merge_options merge = {.size = sizeof merge,
                                      .shards = TEXTS(paths[0], paths[1]),
                                      .output = paths[2],
                                      .goal = "last[128]"};
    struct clr_sweep_result *merged;

    (void)state;
    assert_non_null(mkdtemp(folder));
    for (int i = 0; i < 3; i++)
        snprintf(paths[i], sizeof paths[i], "%s/%d.csv", folder, i);
    for (; sweep.shard < 2; sweep.shard++) {
        sweep.output = paths[sweep.shard];
        assert_int_equal(clr_replay_sweep(own, &sweep, &err)->done, 2);
        assert_string_equal(clr_replay_run(own, NULL, &err)->status, "match");
    }
    assert_int_equal(sessions, 1);
    merged = clr_merge(&merge, &err);
    assert_string_equal(merged->best->patches[0], "diffuse.rate=0.4");
    assert_true(fabs(strtod(merged->best->value, NULL) - model(0.4)) < 1e-2);
    clr_merge_result_free(merged);
    clr_replay_free(own);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(remove(paths[i]), 0);
        snprintf(paths[i], sizeof paths[i], "%s/%d.csv.json", folder, i);
        assert_int_equal(remove(paths[i]), 0);
    }
    assert_int_equal(remove(folder), 0);
}

static void takes_options_of_other_releases(void **state)
{
    struct {
        struct clr_run_options known;
        long later;
    } newer = {{sizeof newer}};
    struct clr_run_options older = {offsetof(struct clr_run_options, saves), .timeline = "/no/t"};

    (void)state;
    assert_int_equal(clr_replay_run(replay, &older, &err)->code, CLR_OK);
    assert_int_equal(clr_replay_run(replay, &newer.known, &err)->code, CLR_OK);
    newer.later = 1;
    assert_null(clr_replay_run(replay, &newer.known, &err));
    assert_null(clr_replay_run(replay, &(struct clr_run_options){0}, &err));
}

static void ignore(int number)
{
    (void)number;
}

static void gives_the_signal_handlers_back(void **state)
{
    struct sigaction action = {.sa_handler = ignore};

    (void)state;
    sigaction(SIGCHLD, &action, NULL);
    assert_non_null(clr_replay_run(replay, NULL, &err));
    sigaction(SIGCHLD, NULL, &action);
    assert_true(action.sa_handler == ignore);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_replay, close_replay)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(walks_a_trace),
        TEST(patches_and_reads_an_output),
        TEST(sweeps_until_told_to_stop),
        TEST(sweeps_shards_between_runs_and_merges_them),
        TEST(takes_options_of_other_releases),
        TEST(gives_the_signal_handlers_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
