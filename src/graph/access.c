#include "graph/access.h"

#include "trace/codec/geometry.h"

#include <CL/cl.h>

static bool faces_image(const struct clr_transfer *transfer)
{
    return (transfer->from.memory && transfer->from.memory->image.type) ||
           (transfer->to.memory && transfer->to.memory->image.type);
}

/* Against an image, a buffer holds the pixels back to back. */
static bool buffer_span(const struct clr_transfer *transfer, const struct clr_side *side,
                        struct clr_span *span)
{
    struct clr_extent extent = transfer->extent;

    if (faces_image(transfer))
        extent = (struct clr_extent){{clr_transfer_size(transfer), 1, 1}};
    return clr_buffer_span(&side->place, &extent, &span->begin, &span->end);
}

bool clr_side_is_inside(const struct clr_transfer *transfer, const struct clr_side *side)
{
    const size_t *limit = side->memory->image.extent.size;
    const size_t *origin = side->place.origin;
    struct clr_span span;

    if (side->memory->pipe.id)
        return false;
    if (!side->memory->image.type)
        return buffer_span(transfer, side, &span) && span.end <= side->memory->size;
    for (int i = 0; i < 3; i++)
        if (origin[i] > limit[i] || transfer->extent.size[i] > limit[i] - origin[i])
            return false;
    return true;
}

static struct clr_access side_access(const struct clr_transfer *transfer,
                                     const struct clr_side *side)
{
    struct clr_memory *memory = side->memory;
    struct clr_span span = {0, memory->size};
    bool writes = side == &transfer->to;

    if (!memory->image.type)
        buffer_span(transfer, side, &span);
    return (struct clr_access){
        .root = memory->root,
        .span = {memory->offset + span.begin, memory->offset + span.end},
        .reads = !writes || span.end - span.begin != clr_transfer_size(transfer),
        .writes = writes,
    };
}

bool clr_param_is_read_only(const struct clr_param *param)
{
    return param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
           param->access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

bool clr_param_looks_written(const struct clr_param *param)
{
    return !clr_param_is_read_only(param) && !(param->qualifiers & CL_KERNEL_ARG_TYPE_CONST);
}

bool clr_may_write(const struct clr_kernel *kernel, size_t index, const struct clr_memory *memory)
{
    const struct clr_param *param = &kernel->params[index];

    /* Neither const nor a read-only buffer keeps a kernel from writing. */
    return memory->pipe.id ||
           !(clr_param_is_read_only(param) || (kernel->only_read && kernel->only_read[index]));
}

static bool next_launch_access(const struct clr_launch *launch, size_t *cursor,
                               struct clr_access *access)
{
    const struct clr_kernel *kernel = launch->kernel;

    while (*cursor < kernel->count) {
        size_t index = (*cursor)++;
        const struct clr_memory *memory = launch->args[index].memory;

        if (launch->args[index].kind != CLR_VALUE_MEMORY)
            continue;
        *access = (struct clr_access){.root = memory->root,
                                      .span = clr_memory_span(memory),
                                      .reads = true,
                                      .writes = clr_may_write(kernel, index, memory)};
        return true;
    }
    while (*cursor < kernel->count + 2) {
        struct clr_memory *state = kernel->program ? kernel->program->state : NULL;
        struct clr_memory *root = (*cursor)++ == kernel->count ? state : launch->address_space;

        if (root) {
            *access = (struct clr_access){
                .root = root, .span = clr_memory_span(root), .reads = true, .writes = true};
            return true;
        }
    }
    return false;
}

bool clr_next_access(const struct clr_op *op, size_t *cursor, struct clr_access *access)
{
    if (clr_launch_of(op))
        return next_launch_access(&op->launch, cursor, access);
    while (clr_op_has_transfer(op) && *cursor < 2) {
        const struct clr_side *side = (*cursor)++ ? &op->transfer.to : &op->transfer.from;

        if (side->memory) {
            *access = side_access(&op->transfer, side);
            return true;
        }
    }
    return false;
}

bool clr_next_reach(const struct clr_op *op, size_t *cursor, struct clr_access *access)
{
    if (!clr_next_access(op, cursor, access))
        return false;
    if (clr_launch_of(op)) {
        access->span.begin -= MIN(access->span.begin, CLR_STRAY_REACH);
        access->span.end += MIN(access->root->size - access->span.end, CLR_STRAY_REACH);
    }
    return true;
}
