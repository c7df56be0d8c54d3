#include "sweep/stage.h"

struct clr_value clr_stage_value(const struct clr_stage *stage, size_t slot, uint64_t position)
{
    const struct clr_slot *target = clr_patches_slot(stage->patches, slot);
    char room[CLR_VALUE_TEXT];
    struct clr_value value;
    struct clr_error err;

    if (clr_slot_parse(target, clr_space_value(stage->space, target->axis, position, room), &value,
                       NULL, &err) < 0)
        g_error("%s", err.message);
    value.slot = (uint16_t)(slot + 1);
    return value;
}

void clr_stage_reach(const struct clr_stage *stage, uint64_t end)
{
    struct clr_progress *progress = stage->device->progress;

    progress->in_point = true;
    progress->horizon = MAX(progress->horizon, end);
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

int clr_stage_enqueue(const struct clr_stage *stage, const GPtrArray *ops, const GPtrArray *outputs,
                      struct clr_error *err)
{
    guint reads = 0;

    for (guint i = 0; i < ops->len; i++) {
        const struct clr_op *op = ops->pdata[i];
        struct clr_op read;

        if (op->kind == CLR_OP_READ) {
            read = *op;
            read.transfer.output = outputs->pdata[reads++];
            op = &read;
        }
        if (clr_execute(stage->executor, op, err) < 0)
            return -1;
    }
    return clr_executor_flush(stage->executor, err);
}

int clr_stage_collect(const struct clr_stage *stage, const GPtrArray *outputs,
                      struct clr_error *err)
{
    for (guint i = 0; i < outputs->len; i++)
        if (clr_executor_collect(stage->executor, outputs->pdata[i], err) < 0)
            return -1;
    return 0;
}
