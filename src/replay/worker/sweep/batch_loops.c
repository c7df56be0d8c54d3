#include "replay/worker/sweep/batch_loops.h"

#include "graph/access.h"

static const void *entry_of(const struct clr_batch_run *run, size_t slot, size_t point)
{
    return (const char *)run->tables->pdata[slot] +
           point * clr_patches_slot_size(run->prepared->patches, slot);
}

static size_t local_size_of(const struct clr_batch_run *run, size_t slot, size_t point)
{
    return *(const size_t *)entry_of(run, slot, point);
}

/* Gives the launch's arguments with a slot the values of that point. */
static void set_values(const struct clr_batch_run *run, struct clr_launch *launch, size_t point)
{
    const struct clr_patches *patches = run->prepared->patches;

    for (struct clr_value *arg = launch->args; arg < launch->args + launch->kernel->count; arg++) {
        uint16_t slot = arg->slot;

        if (!slot)
            continue;
        clr_value_clear(arg);
        if (clr_patches_slot_is_local(patches, slot - 1U))
            *arg = (struct clr_value){.kind = CLR_VALUE_LOCAL,
                                      .size = local_size_of(run, slot - 1U, point)};
        else
            *arg = clr_value_of_bytes(entry_of(run, slot - 1U, point),
                                      clr_patches_slot_size(patches, slot - 1U));
        arg->slot = slot;
    }
}

static bool has_varied_local_memory(const struct clr_op *op)
{
    for (size_t i = 0; i < clr_op_argument_count(op); i++)
        if (op->launch.args[i].slot && op->launch.args[i].kind == CLR_VALUE_LOCAL)
            return true;
    return false;
}

/* A refusal can be one point's own only through its local memory, and only if all before it ends
 * well: on a GPU, an earlier fault also shows as a refusal. */
static int execute(struct clr_batch_run *run, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_prepared_plan *prepared = run->prepared;

    if (clr_execute(prepared->executor, op, err) == 0)
        return 0;
    if (err->code == CLR_FAILED || !has_varied_local_memory(op) ||
        clr_executor_finish(prepared->executor, err) < 0)
        return -1;
    prepared->device->failed = false;
    run->is_refused = true;
    return 0;
}

/* No object stands for one layer of an array, and PoCL cannot make an image from a sub-buffer. So
 * an op on such an image works on the plain executor's own memory, with copies there and back. */
static bool is_staged(const struct clr_batch_run *run, const struct clr_op *op,
                      const struct clr_memory *root)
{
    struct clr_memory *memory;

    if (!clr_plan_is_per_point(&run->prepared->plan, root))
        return false;
    CLR_EACH_MEMORY (op, memory)
        if (memory->root == root && memory->image.type &&
            (memory->parent || (clr_launch_of(op) && clr_batch_is_layered(run->copies, memory))))
            return true;
    return false;
}

enum direction { TO_STAGE, FROM_STAGE };

static int copy_staged(struct clr_batch_run *run, const struct clr_op *op, size_t point,
                       enum direction direction, struct clr_error *err)
{
    struct clr_access access;

    CLR_EACH_ACCESS (op, access) {
        struct clr_side stage = clr_side_at(access.root, 0);
        struct clr_op copy = {.kind = CLR_OP_COPY, .record = op->record};
        struct clr_side own;

        if (!is_staged(run, op, access.root) || (direction == FROM_STAGE && !access.writes))
            continue;
        own = clr_batch_side(run->copies, stage, point);
        copy.transfer = (struct clr_transfer){.from = direction == TO_STAGE ? own : stage,
                                              .to = direction == TO_STAGE ? stage : own,
                                              .extent = clr_whole_extent(access.root)};
        if (execute(run, &copy, err) < 0)
            return -1;
    }
    return 0;
}

static int launch_for_point(struct clr_batch_run *run, const struct clr_op *op, size_t point,
                            struct clr_error *err)
{
    struct clr_op *own = clr_op_copy(op);
    int status;

    set_values(run, &own->launch, point);
    for (size_t i = 0; i < op->launch.kernel->count; i++) {
        const struct clr_value *arg = &op->launch.args[i];

        if (arg->kind != CLR_VALUE_MEMORY || is_staged(run, op, arg->memory->root))
            continue;
        clr_value_clear(&own->launch.args[i]);
        own->launch.args[i] = clr_value_of_object(clr_batch_slice(run->copies, arg->memory, point));
    }
    status = execute(run, own, err);
    clr_op_free(own);
    return status;
}

static struct clr_side side_of_point(const struct clr_batch_run *run, const struct clr_op *op,
                                     struct clr_side side, size_t point)
{
    if (!side.memory || is_staged(run, op, side.memory->root))
        return side;
    return clr_batch_side(run->copies, side, point);
}

static int transfer_for_point(struct clr_batch_run *run, const struct clr_looped_op *looped,
                              size_t point, struct clr_error *err)
{
    const struct clr_op *op = looped->op;
    struct clr_op own = *op;

    own.transfer.from = side_of_point(run, op, op->transfer.from, point);
    own.transfer.to = side_of_point(run, op, op->transfer.to, point);
    if (op->kind == CLR_OP_WRITE)
        own.transfer.data =
            (struct clr_payload){.size = clr_transfer_size(&op->transfer),
                                 .bytes = entry_of(run, op->transfer.slot - 1U, point)};
    if (looped->gathered) {
        own.kind = CLR_OP_COPY;
        own.transfer.to = clr_side_at(looped->gathered, point * clr_transfer_size(&op->transfer));
        own.transfer.output = NULL;
    }
    return execute(run, &own, err);
}

static bool has_variables(const GArray *ops)
{
    for (guint i = 0; i < ops->len; i++) {
        const struct clr_launch *launch =
            clr_launch_of(g_array_index(ops, struct clr_looped_op, i).op);

        if (launch && launch->kernel->program->state)
            return true;
    }
    return false;
}

int clr_enqueue_loop(struct clr_batch_run *run, const GArray *ops, struct clr_error *err)
{
    bool resets_programs = has_variables(ops);

    for (size_t point = 0; point < run->points && !run->is_refused; point++) {
        if (resets_programs)
            clr_prepared_reset_programs(run->prepared);
        for (guint i = 0; i < ops->len && !run->is_refused; i++) {
            const struct clr_looped_op *looped = &g_array_index(ops, struct clr_looped_op, i);

            if (copy_staged(run, looped->op, point, TO_STAGE, err) < 0 ||
                (clr_launch_of(looped->op) ? launch_for_point(run, looped->op, point, err)
                                           : transfer_for_point(run, looped, point, err)) < 0 ||
                copy_staged(run, looped->op, point, FROM_STAGE, err) < 0)
                return -1;
        }
    }
    return 0;
}

static int compare_local_memory(const void *one, const void *other, void *context)
{
    const struct clr_batch_run *run = context;

    for (guint slot = 0; slot < run->tables->len; slot++) {
        size_t first;
        size_t second;

        if (!run->tables->pdata[slot] || !clr_patches_slot_is_local(run->prepared->patches, slot))
            continue;
        first = local_size_of(run, slot, *(const cl_uint *)one);
        second = local_size_of(run, slot, *(const cl_uint *)other);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

/* One list serves all launches of the run. */
static int upload_list(struct clr_batch_run *run, struct clr_memory *buffer, struct clr_error *err)
{
    run->list = g_new(cl_uint, run->points);
    for (cl_uint point = 0; point < run->points; point++)
        run->list[point] = point;
    g_qsort_with_data(run->list, (gint)run->points, sizeof *run->list, compare_local_memory, run);
    return execute(
        run,
        &(struct clr_op){.kind = CLR_OP_WRITE, .transfer = clr_whole_upload(buffer, run->list)},
        err);
}

static bool has_local_memory_of(const struct clr_batch_run *run, const struct clr_launch *launch,
                                size_t point)
{
    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->args[i].slot &&
            launch->args[i].size != local_size_of(run, launch->args[i].slot - 1U, point))
            return false;
    return true;
}

int clr_enqueue_by_local_memory(struct clr_batch_run *run, const struct clr_op *op,
                                struct clr_error *err)
{
    size_t count = op->launch.kernel->count;
    struct clr_op *part = clr_op_copy(op);
    int status = run->list ? 0 : upload_list(run, op->launch.args[count - 2].memory, err);

    for (cl_uint first = 0; status == 0 && first < run->points && !run->is_refused;) {
        cl_uint end = first + 1;

        set_values(run, &part->launch, run->list[first]);
        while (end < run->points && has_local_memory_of(run, &part->launch, run->list[end]))
            end++;
        part->launch.args[count - 1] = clr_value_of_bytes(&first, sizeof first);
        part->launch.range.global[2] = op->launch.range.global[2] * (end - first);
        status = execute(run, part, err);
        first = end;
    }
    clr_op_free(part);
    return status;
}
