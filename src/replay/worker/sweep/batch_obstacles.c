#include "replay/worker/sweep/batch_obstacles.h"

#include "clc/batch_source.h"
#include "graph/access.h"
#include "replay/worker/sweep/batch_guards.h"

static bool is_image(const struct clr_value *arg)
{
    return arg->kind == CLR_VALUE_MEMORY && arg->memory->image.type;
}

/* Such a launch works on a stand-in for the buffer, whose guards no batch checks. */
static bool takes_buffer_under_its_image(const struct clr_plan *plan, const struct clr_op *op)
{
    struct clr_memory *memory;

    for (size_t i = 0; i < clr_op_argument_count(op); i++) {
        const struct clr_value *arg = &op->launch.args[i];

        if (!is_image(arg) || !clr_plan_is_per_point(plan, arg->memory))
            continue;
        CLR_EACH_MEMORY (op, memory)
            if (!memory->image.type && memory->root == arg->memory->root)
                return true;
    }
    return false;
}

static const char *obstacle_to_sweep(const struct clr_plan *plan, const struct clr_op *op)
{
    struct clr_access access;

    CLR_EACH_ACCESS (op, access)
        if (access.root->is_address_space)
            return "may use shared virtual memory";
    return takes_buffer_under_its_image(plan, op)
               ? "takes both a buffer and an image that is made from it"
               : NULL;
}

int clr_check_batchable(const struct clr_prepared_plan *prepared, bool insist,
                        struct clr_error *err)
{
    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_op *op = prepared->plan.body->pdata[i];
        const char *reason = obstacle_to_sweep(&prepared->plan, op);

        if (reason)
            return clr_fail(err, CLR_CANNOT_RUN, "%s (record %zu) %s", clr_op_name(op->kind),
                            op->record, reason);
    }
    if (prepared->stateful->len && !insist)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "kernel %s is in a program with program-scope variables, which is built "
                        "again for each point",
                        ((const struct clr_kernel *)prepared->stateful->pdata[0])->name);
    return 0;
}

struct clr_span clr_stateful_ops(const struct clr_prepared_plan *prepared)
{
    struct clr_span span = {0};

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_launch *launch = clr_launch_of(prepared->plan.body->pdata[i]);

        if (launch && launch->kernel->program->state)
            span = (struct clr_span){span.end ? span.begin : i, i + 1};
    }
    return span;
}

bool clr_can_be_layer(const struct clr_memory *memory)
{
    return memory->image.type == CL_MEM_OBJECT_IMAGE2D && memory->image.order != CL_DEPTH;
}

size_t clr_constant_capacity(const struct clr_prepared_plan *prepared,
                             const struct clr_launch *launch)
{
    size_t stride = 0;

    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->kernel->params[i].address == CL_KERNEL_ARG_ADDRESS_CONSTANT &&
            launch->args[i].kind == CLR_VALUE_MEMORY &&
            clr_plan_is_per_point(&prepared->plan, launch->args[i].memory))
            stride = MAX(stride, clr_batch_stride(prepared, launch->args[i].memory->root->size));
    if (!stride)
        return SIZE_MAX;
    /* The buffer for all points has room for one more. */
    return MAX(clr_device_number(prepared->device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) / stride,
               1) -
           1;
}

size_t clr_image_features(const struct clr_plan *plan, const struct clr_launch *launch)
{
    size_t features = 0;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        if (!is_image(&launch->args[i]) || !clr_plan_is_per_point(plan, launch->args[i].memory))
            continue;
        features |= CLR_BATCH_LAYERS;
        if (launch->kernel->params[i].access == CL_KERNEL_ARG_ACCESS_READ_WRITE)
            features |= CLR_BATCH_READ_WRITE_LAYERS;
    }
    return features;
}

static const char *obstacle_in_arguments(const struct clr_plan *plan,
                                         const struct clr_launch *launch)
{
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_param *param = &launch->kernel->params[i];
        const struct clr_value *arg = &launch->args[i];

        if (!*param->name)
            return "has no argument names in the trace";
        if (is_image(arg) && clr_plan_is_per_point(plan, arg->memory) &&
            (!clr_can_be_layer(arg->memory) || arg->memory->parent))
            return "takes an image that differs between points, and is not a plain 2D image";
        if (arg->kind == CLR_VALUE_DEVICE_QUEUE)
            return "takes a device queue";
        if (arg->slot && param->address == CL_KERNEL_ARG_ADDRESS_LOCAL &&
            clr_image_features(plan, launch))
            return "has both its local memory and an image differ between points";
    }
    return NULL;
}

static const char *obstacle_in_program(const struct clr_program *program)
{
    /* The order that the compiler picks depends on whether a value is an argument or is loaded. */
    if (strstr(program->options, "-cl-fast-relaxed-math") ||
        strstr(program->options, "-cl-unsafe-math-optimizations"))
        return "is built with an option that lets the compiler reorder its arithmetic";
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++) {
        const char *reason = obstacle_in_program(program->inputs->pdata[i]);

        if (reason)
            return reason;
    }
    return program->form == CLR_FORM_SOURCE || program->form == CLR_FORM_LINKED
               ? NULL
               : "was recorded as a binary, without source";
}

const char *clr_launch_obstacle(const struct clr_prepared_plan *prepared,
                                const struct clr_launch *launch)
{
    const struct clr_range *range = &launch->range;
    const char *reason = obstacle_in_program(launch->kernel->program);

    if (reason)
        return reason;
    if (launch->kernel->program->state)
        return "is in a program with program-scope variables";
    for (size_t i = 0; i < range->dimensions; i++)
        if (!range->global[i] || (range->local[i] && range->global[i] % range->local[i]))
            return "has an empty range, or work-groups of unequal size";
    if (range->global[2] > CLR_MAX_BATCH_DEPTH / 2)
        return "has too large a range in dimension 2";
    if (clr_constant_capacity(prepared, launch) < 2)
        return "takes a constant buffer that differs between points, and two would not fit";
    return obstacle_in_arguments(&prepared->plan, launch);
}
