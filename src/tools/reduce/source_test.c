#include "tools/reduce/source_test.h"

/* Compilers round in their own ways, by up to this part of a buffer's largest number. */
static const double rounding = 1e-3;

struct observation {
    struct clr_readback readback;
    char *path;
    struct clr_device_results *judged[CLR_JUDGES];
    struct clr_error err;
    gint64 last_time;
};

static void clear_observation(struct observation *observation)
{
    clr_readback_clear(&observation->readback);
    clr_workspace_discard(observation->path);
    for (size_t role = 0; role < CLR_JUDGES; role++)
        clr_device_results_free(observation->judged[role]);
}

#define AUTO_OBSERVATION __attribute__((cleanup(clear_observation))) struct observation

static bool output_differs(const struct clr_result_check *check, const struct clr_output *output,
                           struct clr_arrays arrays, bool beyond_rounding)
{
    struct clr_comparator comparator =
        clr_comparator_for(&check->tolerances, check->workspace->probes, output);

    comparator.bounds.given = true;
    if (beyond_rounding && comparator.is_real) {
        g_autofree unsigned char *zeros = g_malloc0(arrays.size);
        struct clr_arrays sizes = {
            .actual = zeros, .expected = arrays.expected, .size = arrays.size};
        double largest = clr_compare_arrays(&comparator, sizes, NULL).distance.absolute;

        comparator.bounds.absolute = MAX(comparator.bounds.absolute, rounding * largest);
    }
    return clr_compare_arrays(&comparator, arrays, NULL).elements;
}

/* Nothing differs from results that are NULL. */
static bool differ(const struct clr_result_check *check, const struct clr_device_results *results,
                   const struct clr_device_results *right, bool beyond_rounding)
{
    for (guint number = 0; results && right && number < right->ops->len; number++) {
        const struct clr_output *output = clr_device_results_output(right, number);
        size_t size = output ? output->size : 0;
        g_autofree unsigned char *actual = clr_device_results_bytes(results, number, size);
        g_autofree unsigned char *expected = clr_device_results_bytes(right, number, size);

        if (actual && expected && memcmp(actual, expected, size) != 0 &&
            output_differs(
                check, output,
                (struct clr_arrays){.actual = actual, .expected = expected, .size = size},
                beyond_rounding))
            return true;
    }
    return false;
}

static void count_time(struct clr_reducer *reducer, struct observation *observation,
                       enum clr_shrinking_stage stage)
{
    gint64 now = g_get_monotonic_time();

    reducer->shrinking.seconds[stage] += (double)(now - observation->last_time) / G_USEC_PER_SEC;
    observation->last_time = now;
}

static bool ask_judge(struct clr_reducer *reducer, struct observation *observation,
                      enum clr_judge_role role)
{
    bool passes = clr_judge_passes(&reducer->judges, role, &reducer->editable,
                                   &observation->judged[role], &observation->err);

    count_time(reducer, observation, CLR_STAGE_JUDGES);
    return passes;
}

static bool ask_driver(struct clr_reducer *reducer, struct observation *observation,
                       enum clr_driver_side side)
{
    struct clr_readback *readback = &observation->readback;

    if (!reducer->check.sessions[side])
        return true;
    clr_aim_at_edit(&reducer->patches, &reducer->editable);
    if (!observation->path)
        observation->path = clr_write_readback(&reducer->workspace, &reducer->editable, readback,
                                               &observation->err);
    if (observation->path)
        readback->sides[side] =
            clr_observe_side(&reducer->check, side, observation->path, &observation->err);
    count_time(reducer, observation,
               side == CLR_RIGHT_DRIVER ? CLR_STAGE_BASELINE : CLR_STAGE_CANDIDATE);
    return readback->sides[side];
}

static bool judges_agree(const struct clr_source_test *test, const struct observation *observation)
{
    const struct clr_device_results *right = observation->readback.sides[CLR_RIGHT_DRIVER];
    const struct clr_result_check *check = &test->reducer->check;
    bool agree = true;

    for (size_t role = 0; role < CLR_JUDGES; role++)
        agree = agree && !differ(check, observation->judged[role], right, test->is_beyond_rounding);
    return agree;
}

int clr_source_test_start(struct clr_source_test *test, struct clr_reducer *reducer,
                          struct clr_error *err)
{
    AUTO_OBSERVATION observation = {.last_time = g_get_monotonic_time()};
    struct clr_device_results **sides = observation.readback.sides;
    struct clr_result_check *check = &reducer->check;

    if (!ask_judge(reducer, &observation, CLR_SIMULATOR) ||
        !ask_judge(reducer, &observation, CLR_TRUSTED_DRIVER) ||
        !ask_driver(reducer, &observation, CLR_RIGHT_DRIVER) ||
        !ask_driver(reducer, &observation, CLR_WRONG_DRIVER)) {
        *err = observation.err;
        return -1;
    }
    *test = (struct clr_source_test){
        .reducer = reducer,
        .needs_difference = differ(check, sides[CLR_WRONG_DRIVER], sides[CLR_RIGHT_DRIVER], false)};
    test->is_beyond_rounding = !test->needs_difference || differ(check, sides[CLR_WRONG_DRIVER],
                                                                 sides[CLR_RIGHT_DRIVER], true);
    test->needs_agreement = judges_agree(test, &observation);
    /* A user's test may have run on the driver that is wrong. */
    if (!test->needs_agreement && reducer->comparison->baseline)
        return clr_fail(err, CLR_FAILED,
                        "%s gives other values than the baseline, so nothing shows which are "
                        "right; if that is only rounding, give bounds that allow it",
                        reducer->shrinking.has_trusted_driver ? "a judge" : "Oclgrind");
    clr_result_check_forget(check);
    reducer->failure.keeps_element = reducer->failure.keeps_value = false;
    return 0;
}

static bool is_wrong(const struct clr_source_test *test, const struct observation *observation,
                     const struct clr_device_results *right)
{
    return !test->needs_difference ||
           differ(&test->reducer->check, observation->readback.sides[CLR_WRONG_DRIVER], right,
                  test->is_beyond_rounding);
}

/* The checks go from the cheapest on. Oclgrind builds ten times as fast as a real driver, and its
 * results spare the baseline each kernel that the candidate gets right. */
static bool passes_checks(const struct clr_source_test *test, struct observation *observation)
{
    struct clr_reducer *reducer = test->reducer;
    const struct clr_readback *readback = &observation->readback;
    enum clr_judge_role first =
        reducer->judges.judges[CLR_SIMULATOR].is_engaged ? CLR_SIMULATOR : CLR_TRUSTED_DRIVER;

    return ask_judge(reducer, observation, first) &&
           ask_driver(reducer, observation, CLR_WRONG_DRIVER) &&
           (!observation->judged[first] ||
            is_wrong(test, observation, observation->judged[first])) &&
           ask_driver(reducer, observation, CLR_RIGHT_DRIVER) &&
           is_wrong(test, observation, readback->sides[CLR_RIGHT_DRIVER]) &&
           (!reducer->check.shows_difference ||
            clr_reads_differ(&reducer->check, &reducer->editable, readback)) &&
           (first == CLR_TRUSTED_DRIVER || ask_judge(reducer, observation, CLR_TRUSTED_DRIVER)) &&
           (!test->needs_agreement || judges_agree(test, observation));
}

static bool try_editable(const struct clr_source_test *test)
{
    AUTO_OBSERVATION observation = {.last_time = g_get_monotonic_time()};
    struct clr_reducer *reducer = test->reducer;
    bool holds;

    if (clr_reducer_is_over(reducer))
        return false;
    reducer->shrinking.tries++;
    clr_reducer_show_stage(reducer, reducer->tries + 1);
    if (!passes_checks(test, &observation)) {
        reducer->tries++;
        clr_reducer_note_error(reducer, &observation.err);
        return false;
    }
    clr_aim_at_edit(&reducer->patches, &reducer->editable);
    holds = clr_reducer_try_readback(reducer, &observation.readback);
    count_time(reducer, &observation, CLR_STAGE_VERDICT);
    reducer->shrinking.steps += holds;
    return holds;
}

bool clr_try_source(const struct clr_source_test *test, struct clr_program *program,
                    const char *source)
{
    GBytes *old = program->code;
    bool holds;

    program->code = g_bytes_new_take(g_strdup(source), strlen(source));
    holds = try_editable(test);
    g_bytes_unref(holds ? old : program->code);
    program->code = holds ? program->code : old;
    if (holds)
        test->reducer->shrinking.lines = clr_editable_lines(&test->reducer->editable);
    return holds;
}
