#include "replay/worker/sweep/timing.h"

struct clr_timing {
    const struct clr_prepared_plan *prepared;
    const GArray *measures;
    size_t warmup, repeats;
    uint64_t *nanoseconds; /* by measure, then by repeat */
};

struct clr_timing *clr_timing_new(const struct clr_prepared_plan *prepared, const GArray *measures,
                                  const struct clr_sweep_settings *settings)
{
    struct clr_timing timing = {.prepared = prepared,
                                .measures = measures,
                                .warmup = (size_t)settings->options.warmup,
                                .repeats = settings->options.repeats};
    bool any = false;

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        struct clr_op *op = prepared->plan.body->pdata[i];

        if (clr_launch_of(op) && op->launch.timed) {
            op->event = clr_object_new(CLR_OBJECT_EVENT, 0);
            any = true;
        }
    }
    if (!any)
        return NULL;
    clr_executor_profile(prepared->executor);
    timing.nanoseconds = g_new(uint64_t, measures->len * timing.repeats);

    return g_memdup2(&timing, sizeof timing);
}

void clr_timing_free(struct clr_timing *timing)
{
    if (!timing)
        return;
    g_free(timing->nanoseconds);

    g_free(timing);
}

size_t clr_timing_runs(const struct clr_timing *timing)
{
    return timing ? timing->warmup + timing->repeats : 1;
}

static int add_launch(struct clr_timing *timing, const struct clr_op *op, uint64_t *totals,
                      struct clr_error *err)
{
    cl_ulong start = 0;
    cl_ulong end = 0;

    if (clr_event_times(timing->prepared->device,
                        clr_executor_event(timing->prepared->executor, op->event), &start, &end,
                        err) < 0)
        return -1;
    for (size_t i = 0; i < timing->measures->len; i = clr_measure_after(timing->measures, i))
        if (clr_measure_times(clr_measure_at(timing->measures, i), op->launch.kernel->name))
            totals[i * timing->repeats] += end - start;
    return 0;
}

int clr_timing_take(struct clr_timing *timing, size_t run, struct clr_error *err)
{
    const GPtrArray *body = timing->prepared->plan.body;

    if (clr_executor_finish(timing->prepared->executor, err) < 0)
        return -1;
    if (run == 0)
        memset(timing->nanoseconds, 0, timing->measures->len * timing->repeats * sizeof(uint64_t));
    for (guint i = 0; run >= timing->warmup && i < body->len; i++)
        if (((const struct clr_op *)body->pdata[i])->event &&
            add_launch(timing, body->pdata[i], timing->nanoseconds + run - timing->warmup, err) < 0)
            return -1;
    return 0;
}

void clr_timing_report(struct clr_timing *timing, struct clr_result *result)
{
    for (guint i = 0; i < timing->measures->len; i++)
        qsort(timing->nanoseconds + i * timing->repeats, timing->repeats, sizeof(uint64_t),
              clr_compare_uint64);
    result->nanoseconds = timing->nanoseconds;
    result->repeats = timing->repeats;
}
