#include "replay/worker/sweep/batches.h"

#include "replay/worker/sweep/batch_plan.h"

struct queued_batch {
    struct clr_block block;
    GPtrArray *outputs, *bytes;
    GPtrArray *reversed; /* those of a second run, if the plan runs twice */
    GPtrArray *flag;     /* see clr_batch_guards_reads */
    GPtrArray *failures;
};

struct clr_batches {
    const struct clr_prepared_plan *prepared;
    struct clr_batch_plan plan;
    GPtrArray *tables; /* by slot: the host's copy, or NULL */
    struct queued_batch queue[CLR_QUEUED_BATCHES];
};

static GPtrArray *pinned_outputs(const struct clr_prepared_plan *prepared, const GPtrArray *reads)
{
    GPtrArray *outputs = clr_outputs_for(prepared, reads);

    clr_executor_pin(prepared->executor, outputs);
    return outputs;
}

static GPtrArray *bytes_of(const struct clr_executor *executor, const GPtrArray *outputs)
{
    GPtrArray *bytes = g_ptr_array_new();

    for (guint i = 0; i < outputs->len; i++)
        g_ptr_array_add(bytes, (void *)clr_executor_bytes(executor, outputs->pdata[i]));
    return bytes;
}

int clr_batches_reset(struct clr_batches *batches, struct clr_error *err)
{
    if (clr_batch_guards_fill(batches->plan.guards, err) < 0)
        return -1;
    return clr_prepared_enqueue(batches->prepared, batches->plan.setup, NULL, err);
}

struct clr_batches *clr_batches_new(const struct clr_prepared_plan *prepared,
                                    struct clr_batch_kernels *kernels, size_t points,
                                    struct clr_error *err)
{
    struct clr_batches *batches = g_new0(struct clr_batches, 1);

    *batches = (struct clr_batches){.prepared = prepared,
                                    .tables = g_ptr_array_new_with_free_func(g_free)};
    clr_batch_plan_make(&batches->plan, prepared, kernels, points);
    for (guint slot = 0; slot < batches->plan.tables->len; slot++) {
        const struct clr_memory *buffer = batches->plan.tables->pdata[slot];

        g_ptr_array_add(batches->tables, buffer ? g_malloc0(buffer->size) : NULL);
    }
    for (struct queued_batch *batch = batches->queue; batch < batches->queue + CLR_QUEUED_BATCHES;
         batch++) {
        batch->outputs = pinned_outputs(prepared, batches->plan.reads);
        batch->reversed =
            prepared->runs_twice ? pinned_outputs(prepared, batches->plan.reads) : NULL;
        batch->flag = pinned_outputs(prepared, clr_batch_guards_reads(batches->plan.guards));
        batch->failures = g_ptr_array_new_with_free_func(g_free);
    }
    if (clr_batches_reset(batches, err) < 0)
        g_clear_pointer(&batches, clr_batches_free);
    return batches;
}

void clr_batches_free(struct clr_batches *batches)
{
    if (!batches)
        return;
    for (size_t i = 0; i < CLR_QUEUED_BATCHES; i++) {
        g_ptr_array_unref(batches->queue[i].outputs);
        g_clear_pointer(&batches->queue[i].bytes, g_ptr_array_unref);
        g_clear_pointer(&batches->queue[i].reversed, g_ptr_array_unref);
        g_ptr_array_unref(batches->queue[i].flag);
        g_ptr_array_unref(batches->queue[i].failures);
    }
    g_ptr_array_unref(batches->tables);
    clr_batch_plan_clear(&batches->plan);

    g_free(batches);
}

/* A point without values takes those of the one before it, and its outputs are dropped. So is the
 * last batch filled up. */
static void fill_tables(const struct clr_batches *batches, struct queued_batch *batch, size_t index)
{
    const struct clr_prepared_plan *prepared = batches->prepared;
    bool evaluated = index < batch->block.points.count;
    struct clr_error err;

    clr_prepared_foresee(prepared, batch->block.points, index);
    if (evaluated && clr_prepared_evaluate(prepared, batch->block.points.items[index], &err) < 0) {
        batch->failures->pdata[index] = clr_failed_status(&err);
        evaluated = false;
    }
    for (guint slot = 0; slot < batches->tables->len; slot++) {
        size_t size = clr_patches_slot_size(prepared->patches, slot);
        char *table = batches->tables->pdata[slot];

        if (table && (evaluated || index))
            memcpy(table + index * size,
                   evaluated ? clr_slot_entry(&prepared->values[slot]) : table + (index - 1) * size,
                   size);
    }
}

static void reverse_tables(const struct clr_batches *batches)
{
    for (guint slot = 0; slot < batches->tables->len; slot++) {
        size_t size = clr_patches_slot_size(batches->prepared->patches, slot);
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
    const struct clr_prepared_plan *prepared = batches->prepared;

    for (guint slot = 0; slot < batches->tables->len; slot++) {
        struct clr_memory *buffer = batches->plan.tables->pdata[slot];

        if (buffer && clr_execute(prepared->executor,
                                  &(struct clr_op){.kind = CLR_OP_WRITE,
                                                   .transfer = clr_whole_upload(
                                                       buffer, batches->tables->pdata[slot])},
                                  err) < 0)
            return -1;
    }
    /* The plan's guards are also those of the buffers that the points share. */
    if (clr_guards_set(prepared->guards, clr_batch_guards_value(batches->plan.guards), err) < 0 ||
        clr_batch_plan_enqueue(&batches->plan, batches->tables, outputs, err) < 0)
        return -1;
    return clr_batch_guards_check(batches->plan.guards, next, err);
}

/* The second run has the points in reverse order. What jumps over a guard then reaches another
 * point than in the first. */
int clr_batches_enqueue(struct clr_batches *batches, size_t number, struct clr_points points,
                        struct clr_error *err)
{
    struct queued_batch *batch = &batches->queue[number % CLR_QUEUED_BATCHES];
    enum clr_guard_value value = clr_batch_guards_value(batches->plan.guards);

    g_ptr_array_set_size(batch->failures, 0);
    g_ptr_array_set_size(batch->failures, (gint)points.count);
    batch->block = (struct clr_block){
        .points = points, .outputs = batch->outputs, .failures = (char **)batch->failures->pdata};
    clr_prepared_note_started(batches->prepared, points.first + points.count);
    for (size_t index = 0; index < batches->plan.points; index++)
        fill_tables(batches, batch, index);
    if (batch->reversed)
        value = clr_other_guard_value(value);
    if (enqueue_run(batches, batch->outputs, value, err) < 0)
        return -1;
    if (batch->reversed) {
        struct clr_progress *progress = batches->prepared->device->progress;
        uint64_t launches = progress->launches;

        reverse_tables(batches);
        if (enqueue_run(batches, batch->reversed, value, err) < 0)
            return -1;
        progress->launches = launches;
    }
    return clr_prepared_enqueue(batches->prepared, clr_batch_guards_reads(batches->plan.guards),
                                batch->flag, err);
}

static bool runs_agree(const struct clr_batches *batches, const struct queued_batch *batch)
{
    const struct clr_prepared_plan *prepared = batches->prepared;
    g_autoptr(GPtrArray) reversed = bytes_of(prepared->executor, batch->reversed);
    g_autofree const unsigned char **first = g_new(const unsigned char *, prepared->reads->len);
    g_autofree const unsigned char **second = g_new(const unsigned char *, prepared->reads->len);

    for (size_t index = 0; index < batch->block.points.count; index++) {
        clr_block_outputs(&batch->block, prepared, index, first);
        clr_block_outputs(&(struct clr_block){.outputs = batch->reversed, .bytes = reversed},
                          prepared, batches->plan.points - 1 - index, second);
        for (guint i = 0; i < prepared->reads->len; i++)
            if (memcmp(first[i], second[i], clr_prepared_read_size(prepared, i)) != 0)
                return false;
    }
    return true;
}

const struct clr_block *clr_batches_collect(struct clr_batches *batches, size_t number,
                                            struct clr_error *err)
{
    struct queued_batch *batch = &batches->queue[number % CLR_QUEUED_BATCHES];

    if (clr_prepared_collect(batches->prepared, batch->flag, err) < 0 ||
        clr_prepared_collect(batches->prepared, batch->outputs, err) < 0 ||
        (batch->reversed && clr_prepared_collect(batches->prepared, batch->reversed, err) < 0))
        return NULL;
    if (!batch->bytes)
        batch->bytes = bytes_of(batches->prepared->executor, batch->outputs);
    batch->block.bytes = batch->bytes;
    batch->block.is_damaged =
        memcmp(clr_executor_bytes(batches->prepared->executor, batch->flag->pdata[0]),
               &(cl_uint){0}, sizeof(cl_uint));
    batch->block.is_unsteady = batch->reversed && !runs_agree(batches, batch);
    return &batch->block;
}
