#include "replay/engine/refusals.h"

#include "replay/engine/kernels.h"
#include "replay/engine/stated_limits.h"

static bool is_image(const struct clr_side *side)
{
    return side->memory && side->memory->image.type;
}

const char *clr_call_of_command(const struct clr_op *op)
{
    const struct clr_side *from = &op->transfer.from;
    const struct clr_side *to = &op->transfer.to;

    switch (op->kind) {
    case CLR_OP_LAUNCH:
        return "clEnqueueNDRangeKernel";
    case CLR_OP_WRITE:
        return is_image(to) ? "clEnqueueWriteImage" : "clEnqueueWriteBuffer";
    case CLR_OP_READ:
        return is_image(from) ? "clEnqueueReadImage" : "clEnqueueReadBuffer";
    case CLR_OP_FILL:
        return is_image(to) ? "clEnqueueFillImage" : "clEnqueueFillBuffer";
    case CLR_OP_COPY:
        if (is_image(from))
            return is_image(to) ? "clEnqueueCopyImage" : "clEnqueueCopyImageToBuffer";
        return is_image(to) ? "clEnqueueCopyBufferToImage" : "clEnqueueCopyBuffer";
    default:
        return op->barrier ? "clEnqueueBarrierWithWaitList" : "clEnqueueMarkerWithWaitList";
    }
}

/* A driver may make memory beyond its limits, and refuse only its first use. */
static char *lack_of_memory(const struct clr_device *device, const struct clr_memory *memory)
{
    char *lack = NULL;

    for (; memory && !lack; memory = memory->parent)
        lack = clr_memory_lack(device, memory);
    return lack;
}

static char *lack_of_launch(const struct clr_device *device, const struct clr_launch *launch)
{
    const struct clr_kernel *kernel = launch->kernel;
    char *lack =
        clr_launch_lack(device, launch, kernel->object.handle ? clr_kernel_handle(kernel) : NULL);

    for (size_t i = 0; i < kernel->count && !lack; i++)
        if (launch->args[i].kind == CLR_VALUE_MEMORY)
            lack = lack_of_memory(device, launch->args[i].memory);
    return lack;
}

static char *lack_of_op(const struct clr_device *device, const struct clr_op *op)
{
    char *lack = NULL;

    if (op->kind == CLR_OP_LAUNCH)
        lack = lack_of_launch(device, &op->launch);
    if (op->kind == CLR_OP_CREATE && op->object->kind == CLR_OBJECT_MEMORY)
        lack = lack_of_memory(device, (const struct clr_memory *)op->object);
    if (clr_op_has_transfer(op))
        lack = lack_of_memory(device, op->transfer.from.memory);
    if (clr_op_has_transfer(op) && !lack)
        lack = lack_of_memory(device, op->transfer.to.memory);
    if (!lack && device->memory_needed > device->global_memory)
        lack = g_strdup_printf("%zu bytes of memory in all; this device has %zu",
                               device->memory_needed, (size_t)device->global_memory);
    return lack;
}

static bool is_patched(const struct clr_op *op)
{
    const struct clr_launch *launch = &op->launch;
    bool patched;

    if (op->kind != CLR_OP_LAUNCH)
        return clr_op_has_transfer(op) && op->transfer.patched;
    patched = launch->range_patched || launch->kernel->program->patches;
    for (size_t i = 0; i < launch->kernel->count; i++)
        patched |= launch->args[i].patched;
    return patched;
}

int clr_explain_refusal(struct clr_device *device, const struct clr_op *op, struct clr_error *err)
{
    g_autofree char *lack = device->refused_call ? lack_of_op(device, op) : NULL;
    g_autofree char *refusal = lack ? g_strdup(err->message) : NULL;

    if (device->refused_call && (lack || is_patched(op)))
        device->refused_call = NULL;
    return lack ? clr_fail(err, CLR_CANNOT_RUN, "%s; it needs %s", refusal, lack) : -1;
}
