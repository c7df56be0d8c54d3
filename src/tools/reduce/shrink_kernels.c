/* Decides whether the kernels themselves can be made smaller, and has that done. */
#include "clc/shrink/syntax.h"
#include "tools/reduce/shrink_source.h"

/* Any reader takes such a source in at a glance, so it is not worth the compilers' time. */
enum { SMALL_LINES = 12, SMALL_WORDS = 128 };

static bool is_small(const struct clr_program *program)
{
    const char *source = g_bytes_get_data(program->code, NULL);
    g_autoptr(clr_syntax) syntax = clr_syntax_read(source);

    return syntax && syntax->end <= SMALL_WORDS && clr_count_lines(source) <= SMALL_LINES;
}

static void note_obstacle(struct clr_reducer *reducer, const struct clr_error *err)
{
    clr_reducer_note_error(reducer, err);
    if (clr_reducer_is_over(reducer))
        return;
    g_free(reducer->shrinking.obstacle);
    reducer->shrinking.obstacle = g_strndup(err->message, strcspn(err->message, "\n"));
}

void clr_engage_judges(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) programs = clr_editable_sources(&reducer->editable);
    const struct clr_judge *judges = reducer->judges.judges;
    bool has_work = false;
    struct clr_error err;

    g_clear_pointer(&reducer->shrinking.obstacle, g_free);
    if (reducer->keeps_kernels || !programs->len)
        return;
    for (guint i = 0; i < programs->len; i++)
        has_work |= !is_small(programs->pdata[i]);
    if (!reducer->cvise) {
        clr_error_set(
            &err, CLR_CANNOT_RUN,
            "C-Vise is not installed; with it (cvise in Debian) and Oclgrind, a source of "
            "more than %d lines is shrunk too",
            SMALL_LINES);
        note_obstacle(reducer, &err);
    } else if (has_work && clr_judges_engage(&reducer->judges, &reducer->editable, &err) < 0) {
        note_obstacle(reducer, &err);
    }
    reducer->shrinking.has_simulator = judges[CLR_SIMULATOR].is_engaged;
    reducer->shrinking.has_trusted_driver = judges[CLR_TRUSTED_DRIVER].is_engaged;
}

bool clr_shrink_kernels(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) programs = clr_editable_sources(&reducer->editable);
    struct clr_shrinking *shrinking = &reducer->shrinking;
    gint64 start = g_get_monotonic_time();
    uint64_t steps = shrinking->steps;
    struct clr_source_test test;
    struct clr_error err;

    if (clr_reducer_is_over(reducer) ||
        (!shrinking->has_simulator && !shrinking->has_trusted_driver))
        return false;
    if (clr_source_test_start(&test, reducer, &err) < 0) {
        note_obstacle(reducer, &err);
        clr_aim_at_trace(&reducer->patches, reducer->best);
        return false;
    }
    shrinking->lines = clr_editable_lines(&reducer->editable);
    for (guint i = 0; i < programs->len; i++) {
        if (!is_small(programs->pdata[i]) && clr_shrink_source(&test, programs->pdata[i], &err) < 0)
            note_obstacle(reducer, &err);
        clr_drop_arguments(&test, programs->pdata[i]);
    }
    clr_aim_at_trace(&reducer->patches, reducer->best);
    shrinking->all_seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return shrinking->steps > steps;
}
