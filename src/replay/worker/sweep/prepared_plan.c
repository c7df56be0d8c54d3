#include "replay/worker/sweep/prepared_plan.h"

#include "replay/engine/programs.h"

void clr_prepared_clear(struct clr_prepared_plan *prepared)
{
    for (size_t i = 0; prepared->values && i < clr_patches_slot_count(prepared->patches); i++)
        clr_value_clear(&prepared->values[i]);
    g_free(prepared->values);

    clr_guards_free(prepared->guards);
    clr_plan_clear(&prepared->plan);
    g_ptr_array_unref(prepared->stateful);
    g_ptr_array_unref(prepared->reads);
}

int clr_prepared_evaluate(const struct clr_prepared_plan *prepared, uint64_t point,
                          struct clr_error *err)
{
    g_autofree const char **texts = clr_space_values(prepared->space, point);

    return clr_patches_evaluate(prepared->patches, texts, prepared->values, err);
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

size_t clr_prepared_read_size(const struct clr_prepared_plan *prepared, size_t read)
{
    return clr_transfer_size(&((const struct clr_op *)prepared->reads->pdata[read])->transfer);
}

GPtrArray *clr_outputs_for(const GPtrArray *reads)
{
    GPtrArray *outputs = g_ptr_array_new_with_free_func(clr_unref);

    for (guint i = 0; i < reads->len; i++) {
        struct clr_output *output = clr_object_new(CLR_OBJECT_OUTPUT, 0);

        output->size = clr_transfer_size(&((const struct clr_op *)reads->pdata[i])->transfer);
        g_ptr_array_add(outputs, output);
    }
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
    struct clr_op read;

    if (op->kind == CLR_OP_WRITE)
        return upload_contents(prepared, op, err);
    if (!output)
        return clr_execute(prepared->executor, op, err);
    read = *op;
    read.transfer.output = output;
    return clr_execute(prepared->executor, &read, err);
}

int clr_prepared_enqueue(const struct clr_prepared_plan *prepared, const GPtrArray *ops,
                         const GPtrArray *outputs, struct clr_error *err)
{
    guint reads = 0;

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];
        struct clr_output *output = op->kind == CLR_OP_READ ? outputs->pdata[reads++] : NULL;

        if (clr_prepared_execute(prepared, op, output, err) < 0)
            return -1;
    }
    return clr_executor_flush(prepared->executor, err);
}

int clr_prepared_collect(const struct clr_prepared_plan *prepared, const GPtrArray *outputs,
                         struct clr_error *err)
{
    for (guint i = 0; i < outputs->len; i++)
        if (clr_executor_collect(prepared->executor, outputs->pdata[i], err) < 0)
            return -1;
    return 0;
}
