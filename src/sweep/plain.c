#include "sweep/plain.h"

#include "sweep/timing.h"

enum { MAX_POINTS_IN_FLIGHT = 64, MAX_BYTES_IN_FLIGHT = 1 << 20 };

struct plain {
    const struct clr_stage *stage;
    struct clr_points points;
    struct clr_point_sink sink;
    GPtrArray *swept;    /* the body's arguments that have a slot */
    GPtrArray *stateful; /* its kernels whose programs have variables */
    GPtrArray *ring;     /* a set of outputs for each point in flight */
    const unsigned char **bytes;
    size_t depth;       /* of that ring */
    uint64_t delivered; /* how many the sink has had */
};

static void survey_launch(struct plain *plain, const struct clr_launch *launch)
{
    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->args[i].slot)
            g_ptr_array_add(plain->swept, &launch->args[i]);
    if (launch->kernel->program->state && !g_ptr_array_find(plain->stateful, launch->kernel, NULL))
        g_ptr_array_add(plain->stateful, launch->kernel);
}

static void survey(struct plain *plain)
{
    const struct clr_stage *stage = plain->stage;
    size_t bytes = 1;

    for (guint i = 0; i < stage->plan.body->len; i++) {
        const struct clr_op *op = stage->plan.body->pdata[i];

        if (op->kind == CLR_OP_LAUNCH)
            survey_launch(plain, &op->launch);
        else if (op->kind == CLR_OP_READ)
            bytes += clr_transfer_size(&op->transfer);
    }
    /* Few enough that their outputs stay in the caches. */
    plain->depth = stage->careful || stage->timing
                       ? 1
                       : CLAMP(MAX_BYTES_IN_FLIGHT / bytes, 2, MAX_POINTS_IN_FLIGHT);
    plain->depth = MIN(plain->depth, plain->points.count);
    for (size_t i = 0; i < plain->depth; i++)
        g_ptr_array_add(plain->ring, clr_outputs_for(stage->reads));
}

static const GPtrArray *outputs_at(const struct plain *plain, uint64_t index)
{
    return plain->ring->pdata[index % plain->depth];
}

static int deliver_until(struct plain *plain, uint64_t end, struct clr_error *err)
{
    struct clr_timing *timing = plain->stage->timing;

    for (; plain->delivered < end; plain->delivered++) {
        const GPtrArray *outputs = outputs_at(plain, plain->delivered);

        if (clr_stage_collect(plain->stage, outputs, err) < 0)
            return -1;
        for (guint i = 0; i < outputs->len; i++)
            plain->bytes[i] = ((const struct clr_output *)outputs->pdata[i])->bytes;
        if (plain->sink.take(plain->sink.context,
                             &(struct clr_result){plain->points.items[plain->delivered], NULL,
                                                  plain->bytes,
                                                  timing ? clr_timing_seconds(timing) : NULL},
                             err) < 0)
            return -1;
    }
    return 0;
}

static void set_values(const struct plain *plain)
{
    for (guint i = 0; i < plain->swept->len; i++) {
        struct clr_value *arg = plain->swept->pdata[i];
        size_t slot = arg->slot - 1U;

        clr_value_clear(arg);
        *arg = clr_value_copy(&plain->stage->values[slot]);
    }
}

/* Only a new build resets a program's variables. */
static void reset_programs(const struct plain *plain)
{
    for (guint i = 0; i < plain->stateful->len; i++) {
        struct clr_kernel *kernel = plain->stateful->pdata[i];

        clr_object_drop_handle(&kernel->object);
        clr_object_drop_handle(&kernel->program->object);
    }
}

/* A refusal is the point's own only if all that came before it ends well: on a GPU, an earlier
 * fault also shows as a refusal. */
static int fail_point(struct plain *plain, uint64_t index, struct clr_error *err)
{
    g_autofree char *reason = clr_failed_status(err);

    if (err->code == CLR_FAILED || clr_executor_finish(plain->stage->executor, err) < 0 ||
        deliver_until(plain, index, err) < 0)
        return -1;
    plain->stage->device->failed = false;
    return plain->sink.take(plain->sink.context,
                            &(struct clr_result){plain->points.items[plain->delivered++], reason},
                            err);
}

static int run_point(struct plain *plain, uint64_t index, struct clr_error *err)
{
    const struct clr_stage *stage = plain->stage;

    if (index - plain->delivered == plain->depth &&
        deliver_until(plain, plain->delivered + 1, err) < 0)
        return -1;
    clr_stage_reach(stage, plain->points.first + index + 1);
    if (clr_stage_evaluate(stage, plain->points.items[index], err) < 0)
        return fail_point(plain, index, err);
    set_values(plain);
    for (size_t run = 0; run < clr_timing_runs(stage->timing); run++) {
        reset_programs(plain);
        if (clr_stage_enqueue(stage, stage->plan.body, outputs_at(plain, index), err) < 0 ||
            (stage->timing && clr_timing_take(stage->timing, run, err) < 0))
            return fail_point(plain, index, err);
    }
    return 0;
}

int clr_run_plain(const struct clr_stage *stage, struct clr_points points,
                  struct clr_point_sink sink, struct clr_error *err)
{
    g_autoptr(GPtrArray) swept = g_ptr_array_new();
    g_autoptr(GPtrArray) stateful = g_ptr_array_new();
    g_autoptr(GPtrArray) ring = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, stage->reads->len);
    struct plain plain = {stage, points, sink, swept, stateful, ring, bytes};

    survey(&plain);
    for (uint64_t index = 0; index < points.count; index++)
        if (run_point(&plain, index, err) < 0)
            return -1;
    return deliver_until(&plain, points.count, err);
}
