#include "replay/worker/sweep/batches.h"

#include "replay/engine/memory.h"
#include "replay/worker/sweep/batch_plan.h"

struct turn {
    struct clr_block block;
    GPtrArray *outputs;
    GPtrArray *reversed; /* those of a second run, if the stage runs twice */
    GPtrArray *flag;     /* see clr_batch_guards_reads */
    GPtrArray *failures;
};

struct clr_batches {
    const struct clr_stage *stage;
    struct clr_batch_kernels *kernels;
    struct clr_batch_plan plan;
    GPtrArray *tables; /* by slot: the host's copy, or NULL */
    struct turn turns[CLR_BATCHES_IN_FLIGHT];
};

static GPtrArray *pinned_outputs(struct clr_device *device, const GPtrArray *reads)
{
    GPtrArray *outputs = clr_outputs_for(reads);

    for (guint i = 0; i < outputs->len; i++)
        clr_pin_output(device, outputs->pdata[i]);
    return outputs;
}

int clr_batches_reset(struct clr_batches *batches, struct clr_error *err)
{
    if (clr_batch_guards_fill(batches->plan.guards, err) < 0)
        return -1;
    return clr_stage_enqueue(batches->stage, batches->plan.setup, NULL, err);
}

struct clr_batches *clr_batches_new(const struct clr_stage *stage,
                                    struct clr_batch_kernels *kernels, size_t points,
                                    struct clr_error *err)
{
    struct clr_batches *batches = g_new0(struct clr_batches, 1);

    *batches =
        (struct clr_batches){stage, kernels, .tables = g_ptr_array_new_with_free_func(g_free)};
    clr_batch_plan_make(&batches->plan, stage, kernels, points);
    for (guint slot = 0; slot < batches->plan.tables->len; slot++) {
        const struct clr_memory *buffer = batches->plan.tables->pdata[slot];

        g_ptr_array_add(batches->tables, buffer ? g_malloc0(buffer->size) : NULL);
    }
    for (struct turn *turn = batches->turns; turn < batches->turns + CLR_BATCHES_IN_FLIGHT;
         turn++) {
        turn->outputs = pinned_outputs(stage->device, batches->plan.reads);
        turn->reversed =
            stage->runs_twice ? pinned_outputs(stage->device, batches->plan.reads) : NULL;
        turn->flag = pinned_outputs(stage->device, clr_batch_guards_reads(batches->plan.guards));
        turn->failures = g_ptr_array_new_with_free_func(g_free);
    }
    if (clr_batches_reset(batches, err) < 0)
        g_clear_pointer(&batches, clr_batches_free);
    return batches;
}

void clr_batches_free(struct clr_batches *batches)
{
    if (!batches)
        return;
    for (size_t i = 0; i < CLR_BATCHES_IN_FLIGHT; i++) {
        g_ptr_array_unref(batches->turns[i].outputs);
        g_clear_pointer(&batches->turns[i].reversed, g_ptr_array_unref);
        g_ptr_array_unref(batches->turns[i].flag);
        g_ptr_array_unref(batches->turns[i].failures);
    }
    g_ptr_array_unref(batches->tables);
    clr_batch_plan_clear(&batches->plan);
    clr_batch_kernels_free(batches->kernels);
    g_free(batches);
}

/* A point without values takes those of the one before it, and its outputs are dropped. So is the
 * last batch filled up. */
static void fill_tables(const struct clr_batches *batches, struct turn *turn, size_t index)
{
    const struct clr_stage *stage = batches->stage;
    bool evaluated = index < turn->block.points.count;
    struct clr_error err;

    if (evaluated && clr_stage_evaluate(stage, turn->block.points.items[index], &err) < 0) {
        turn->failures->pdata[index] = clr_failed_status(&err);
        evaluated = false;
    }
    for (guint slot = 0; slot < batches->tables->len; slot++) {
        size_t size = clr_patches_slot_size(stage->patches, slot);
        char *table = batches->tables->pdata[slot];

        if (table && (evaluated || index))
            memcpy(table + index * size,
                   evaluated ? clr_value_bytes(&stage->values[slot]) : table + (index - 1) * size,
                   size);
    }
}

static void reverse_tables(const struct clr_batches *batches)
{
    for (guint slot = 0; slot < batches->tables->len; slot++) {
        size_t size = clr_patches_slot_size(batches->stage->patches, slot);
        char *table = batches->tables->pdata[slot];
        size_t last = batches->plan.points - 1;
        g_autofree char *old = table ? g_memdup2(table, size * (last + 1)) : NULL;

        for (size_t index = 0; table && index <= last; index++)
            memcpy(table + index * size, old + (last - index) * size, size);
    }
}

/* Runs the points whose values the tables have, and leaves the guards with the value `next`. */
static int enqueue_run(const struct clr_batches *batches, const GPtrArray *outputs,
                       enum clr_guard_value next, struct clr_error *err)
{
    const struct clr_stage *stage = batches->stage;

    for (guint slot = 0; slot < batches->tables->len; slot++) {
        struct clr_memory *buffer = batches->plan.tables->pdata[slot];

        if (buffer &&
            clr_execute(stage->executor,
                        &(struct clr_op){
                            .kind = CLR_OP_WRITE,
                            .transfer = {.to = clr_side_at(buffer, 0),
                                         .extent = clr_whole_extent(buffer),
                                         .data = {buffer->size, batches->tables->pdata[slot]}}},
                        err) < 0)
            return -1;
    }
    /* The stage's guards are also those of the buffers that the points share. */
    if (clr_guards_set(stage->guards, clr_batch_guards_value(batches->plan.guards), err) < 0 ||
        clr_stage_enqueue(stage, batches->plan.body, outputs, err) < 0)
        return -1;
    return clr_batch_guards_check(batches->plan.guards, next, err);
}

/* The second run has the points in reverse order. What jumps over a guard then reaches another
 * point than in the first. */
int clr_batches_enqueue(struct clr_batches *batches, size_t number, struct clr_points points,
                        struct clr_error *err)
{
    struct turn *turn = &batches->turns[number % CLR_BATCHES_IN_FLIGHT];
    enum clr_guard_value value = clr_batch_guards_value(batches->plan.guards);

    g_ptr_array_set_size(turn->failures, 0);
    g_ptr_array_set_size(turn->failures, (gint)points.count);
    turn->block = (struct clr_block){points, turn->outputs, (char **)turn->failures->pdata};
    clr_stage_reach(batches->stage, points.first + points.count);
    for (size_t index = 0; index < batches->plan.points; index++)
        fill_tables(batches, turn, index);
    if (turn->reversed)
        value = clr_other_guard_value(value);
    if (enqueue_run(batches, turn->outputs, value, err) < 0)
        return -1;
    if (turn->reversed) {
        struct clr_progress *progress = batches->stage->device->progress;
        uint64_t launches = progress->launches;

        reverse_tables(batches);
        if (enqueue_run(batches, turn->reversed, value, err) < 0)
            return -1;
        progress->launches = launches;
    }
    return clr_stage_enqueue(batches->stage, clr_batch_guards_reads(batches->plan.guards),
                             turn->flag, err);
}

static bool runs_agree(const struct clr_batches *batches, const struct turn *turn)
{
    const struct clr_stage *stage = batches->stage;
    g_autofree const unsigned char **first = g_new(const unsigned char *, stage->reads->len);
    g_autofree const unsigned char **second = g_new(const unsigned char *, stage->reads->len);

    for (size_t index = 0; index < turn->block.points.count; index++) {
        clr_block_outputs(&turn->block, stage, index, first);
        clr_block_outputs(&(struct clr_block){.outputs = turn->reversed}, stage,
                          batches->plan.points - 1 - index, second);
        for (guint i = 0; i < stage->reads->len; i++)
            if (memcmp(first[i], second[i], clr_stage_read_size(stage, i)) != 0)
                return false;
    }
    return true;
}

const struct clr_block *clr_batches_collect(struct clr_batches *batches, size_t number,
                                            struct clr_error *err)
{
    struct turn *turn = &batches->turns[number % CLR_BATCHES_IN_FLIGHT];

    if (clr_stage_collect(batches->stage, turn->flag, err) < 0 ||
        clr_stage_collect(batches->stage, turn->outputs, err) < 0 ||
        (turn->reversed && clr_stage_collect(batches->stage, turn->reversed, err) < 0))
        return NULL;
    turn->block.is_damaged =
        memcmp(((struct clr_output *)turn->flag->pdata[0])->bytes, &(cl_uint){0}, sizeof(cl_uint));
    turn->block.is_unsteady = turn->reversed && !runs_agree(batches, turn);
    return &turn->block;
}
