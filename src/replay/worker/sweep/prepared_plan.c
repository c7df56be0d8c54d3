#include "replay/worker/sweep/prepared_plan.h"

#include "patch/read_ahead.h"
#include "patch/uploads.h"
#include "replay/engine/programs.h"

void clr_prepared_clear(struct clr_prepared_plan *prepared)
{
    for (size_t i = 0; prepared->values && i < clr_patches_slot_count(prepared->patches); i++)
        clr_value_clear(&prepared->values[i]);
    g_free(prepared->values);

    g_clear_pointer(&prepared->reduced, g_hash_table_unref);
    clr_folded_reads_free(prepared->folded);
    clr_guard_check_free(prepared->guard_check);
    clr_guards_free(prepared->guards);
    clr_plan_clear(&prepared->plan);
    g_ptr_array_unref(prepared->stateful);
    g_clear_pointer(&prepared->lasting_outputs, g_ptr_array_unref);
    g_ptr_array_unref(prepared->reads);
}

int clr_prepared_evaluate(const struct clr_prepared_plan *prepared, uint64_t point,
                          struct clr_error *err)
{
    g_autofree const char **texts = clr_space_values(prepared->space, point);

    return clr_patches_evaluate(prepared->patches, texts, prepared->values, err);
}

void clr_prepared_foresee(const struct clr_prepared_plan *prepared, struct clr_points points,
                          size_t index)
{
    if (!clr_patches_read_pictures(prepared->patches))
        return;
    for (size_t i = index; i < MIN(points.count, index + CLR_MAX_FILES_AHEAD); i++) {
        g_autofree const char **texts = clr_space_values(prepared->space, points.items[i]);

        clr_patches_read_ahead(prepared->patches, texts);
    }
}

char *clr_failed_status(const struct clr_error *err)
{
    g_auto(GStrv) lines = g_strsplit(err->message, "\n", 0);
    /* Drivers name temporary files, and a row must be the same on every run. */
    g_autoptr(GRegex) place =
        g_regex_new("\\S+:(\\d+):\\d+( <Spelling=.*?>)?:", G_REGEX_RAW, 0, NULL);
    g_autofree char *error = NULL;
    char **cause = lines + 1;

    while (*cause && !strstr(*cause, "error"))
        cause++;
    error = *cause ? g_regex_replace(place, *cause, -1, 0, "line \\1:", 0, NULL) : NULL;
    return g_strconcat("failed: ", lines[0], error ? "; " : NULL, error, NULL);
}

void clr_prepared_note_started(const struct clr_prepared_plan *prepared, uint64_t end)
{
    struct clr_progress *progress = prepared->device->progress;

    progress->in_point = true;
    progress->points_started = MAX(progress->points_started, end);
}

void clr_prepared_reset_programs(const struct clr_prepared_plan *prepared)
{
    for (guint i = 0; i < prepared->stateful->len; i++)
        clr_executor_reset_kernel(prepared->executor, prepared->stateful->pdata[i]);
}

struct clr_reduced_output *clr_prepared_reduced(const struct clr_prepared_plan *prepared,
                                                const struct clr_output *output)
{
    return prepared->reduced ? g_hash_table_lookup(prepared->reduced, output) : NULL;
}

static size_t size_given(const struct clr_prepared_plan *prepared, const struct clr_op *read)
{
    const struct clr_reduced_output *reduced = clr_prepared_reduced(prepared, clr_read_of(read));
    size_t size = clr_transfer_size(&read->transfer);
    size_t for_a_point =
        reduced ? clr_reduced_size(reduced) : clr_folded_size(prepared->folded, clr_read_of(read));

    return for_a_point ? size / read->transfer.output->size * for_a_point : size;
}

size_t clr_prepared_read_size(const struct clr_prepared_plan *prepared, size_t read)
{
    return size_given(prepared, prepared->reads->pdata[read]);
}

GPtrArray *clr_outputs_for(const struct clr_prepared_plan *prepared, const GPtrArray *reads)
{
    GPtrArray *outputs = g_ptr_array_new_with_free_func(clr_unref);

    for (guint i = 0; i < reads->len; i++)
        g_ptr_array_add(outputs, clr_output_new(size_given(prepared, reads->pdata[i])));
    return outputs;
}

static int upload_contents(const struct clr_prepared_plan *prepared, const struct clr_op *op,
                           struct clr_error *err)
{
    const struct clr_value *contents = &prepared->values[op->transfer.slot - 1];
    struct clr_op write = *op;

    write.transfer.data =
        (struct clr_payload){.size = contents->size, .bytes = clr_value_bytes(contents)};
    return clr_execute(prepared->executor, &write, err);
}

int clr_prepared_execute(const struct clr_prepared_plan *prepared, const struct clr_op *op,
                         struct clr_output *output, struct clr_error *err)
{
    struct clr_reduced_output *reduced;
    struct clr_op read;

    if (op->kind == CLR_OP_WRITE)
        return upload_contents(prepared, op, err);
    if (!output)
        return clr_execute(prepared->executor, op, err);
    reduced = clr_prepared_reduced(prepared, clr_read_of(op));
    if (!reduced && clr_folded_size(prepared->folded, clr_read_of(op)))
        return clr_folded_read(prepared->folded, op, output, err);
    read = *op;
    read.transfer.output = output;
    return reduced ? clr_reduced_output_read(reduced, &read, err)
                   : clr_execute(prepared->executor, &read, err);
}

int clr_prepared_enqueue(const struct clr_prepared_plan *prepared, const GPtrArray *ops,
                         const GPtrArray *outputs, struct clr_error *err)
{
    guint reads = 0;

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];
        struct clr_output *output = op->kind == CLR_OP_READ ? outputs->pdata[reads++] : NULL;

        if ((output || op->kind != CLR_OP_READ) &&
            clr_prepared_execute(prepared, op, output, err) < 0)
            return -1;
    }
    return clr_executor_flush(prepared->executor, err);
}

int clr_prepared_collect(const struct clr_prepared_plan *prepared, const GPtrArray *outputs,
                         struct clr_error *err)
{
    if (clr_folded_reads_finish(prepared->folded, err) < 0)
        return -1;
    for (guint i = 0; i < outputs->len; i++)
        if (outputs->pdata[i] &&
            clr_executor_collect(prepared->executor, outputs->pdata[i], err) < 0)
            return -1;
    return 0;
}
