#include "sweep/batches.h"

#include "replay/memory.h"
#include "sweep/batch_plan.h"

struct turn {
    struct clr_block block;
    GPtrArray *outputs;
    GPtrArray *failures;
};

struct clr_batches {
    const struct clr_stage *stage;
    struct clr_batch_kernels *kernels;
    struct clr_batch_plan plan;
    GPtrArray *tables; /* by slot: the host's copy, or NULL */
    struct turn turns[CLR_BATCHES_IN_FLIGHT];
};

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
        turn->outputs = clr_outputs_for(batches->plan.reads);
        turn->failures = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < turn->outputs->len; i++)
            clr_pin_output(stage->device, turn->outputs->pdata[i]);
    }
    if (clr_stage_enqueue(stage, batches->plan.setup, NULL, err) < 0)
        g_clear_pointer(&batches, clr_batches_free);
    return batches;
}

void clr_batches_free(struct clr_batches *batches)
{
    if (!batches)
        return;
    for (size_t i = 0; i < CLR_BATCHES_IN_FLIGHT; i++) {
        g_ptr_array_unref(batches->turns[i].outputs);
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

int clr_batches_enqueue(struct clr_batches *batches, size_t number, struct clr_points points,
                        struct clr_error *err)
{
    struct turn *turn = &batches->turns[number % CLR_BATCHES_IN_FLIGHT];

    g_ptr_array_set_size(turn->failures, 0);
    g_ptr_array_set_size(turn->failures, (gint)points.count);
    turn->block = (struct clr_block){points, turn->outputs, (char **)turn->failures->pdata};
    clr_stage_reach(batches->stage, points.first + points.count);
    for (size_t index = 0; index < batches->plan.points; index++)
        fill_tables(batches, turn, index);
    for (guint slot = 0; slot < batches->tables->len; slot++) {
        struct clr_memory *buffer = batches->plan.tables->pdata[slot];

        if (buffer &&
            clr_execute(batches->stage->executor,
                        &(struct clr_op){
                            .kind = CLR_OP_WRITE,
                            .transfer = {.to = clr_side_at(buffer, 0),
                                         .extent = clr_whole_extent(buffer),
                                         .data = {buffer->size, batches->tables->pdata[slot]}}},
                        err) < 0)
            return -1;
    }
    return clr_stage_enqueue(batches->stage, batches->plan.body, turn->outputs, err);
}

const struct clr_block *clr_batches_collect(struct clr_batches *batches, size_t number,
                                            struct clr_error *err)
{
    const struct turn *turn = &batches->turns[number % CLR_BATCHES_IN_FLIGHT];

    return clr_stage_collect(batches->stage, turn->outputs, err) < 0 ? NULL : &turn->block;
}
