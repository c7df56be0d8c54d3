#include "replay/engine/refusals.h"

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
static char *lack_of_memory(struct clr_device *device, const struct clr_memory *memory)
{
    char *lack = NULL;

    for (; memory && !lack; memory = memory->parent)
        lack = clr_memory_lack(device, memory);
    return lack;
}

static char *lack_of_op(struct clr_device *device, const struct clr_op *op, cl_kernel kernel)
{
    char *lack = clr_launch_of(op) ? clr_launch_lack(device, &op->launch, kernel) : NULL;
    const struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (!lack)
            lack = lack_of_memory(device, memory);
    if (!lack && device->memory_needed > device->global_memory)
        lack = g_strdup_printf("%zu bytes of memory in all; this device has %zu",
                               device->memory_needed, (size_t)device->global_memory);
    return lack;
}

static bool is_patched(const struct clr_op *op)
{
    if (clr_launch_of(op))
        return clr_launch_is_patched(&op->launch);
    return clr_op_has_transfer(op) && op->transfer.patched;
}

int clr_explain_refusal(struct clr_device *device, const struct clr_op *op, cl_kernel kernel,
                        struct clr_error *err)
{
    g_autofree char *lack = device->refused_call ? lack_of_op(device, op, kernel) : NULL;
    g_autofree char *refusal = lack ? g_strdup(err->message) : NULL;

    if (device->refused_call && (lack || is_patched(op)))
        device->refused_call = NULL;
    return lack ? clr_fail(err, CLR_CANNOT_RUN, "%s; it needs %s", refusal, lack) : -1;
}
