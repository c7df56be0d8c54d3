#include "graph/resolve/memory.h"

#include "base/texts.h"
#include "trace/codec/geometry.h"

#include <CL/cl.h>

enum { MAX_PIXEL_SIZE = 64, MAX_PARENTS = 8 };

static const size_t address_limit = (size_t)1 << 60;

static struct clr_memory *find_parent(struct clr_resolver *resolver, uint64_t id)
{
    struct clr_memory *parent = clr_resolver_find(resolver, id, CLR_OBJECT_MEMORY);
    size_t count = 0;

    for (const struct clr_memory *memory = parent; memory; memory = memory->parent)
        count++;
    return parent && count < MAX_PARENTS && !parent->pipe.id ? parent : NULL;
}

static uint64_t inherit_flags(uint64_t flags, const struct clr_memory *parent)
{
    return flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) ? flags
                                                                              : parent->flags;
}

static struct clr_memory *new_sub_buffer(struct clr_resolver *resolver,
                                         const struct clr_sub_buffer_record *record)
{
    struct clr_memory *parent = find_parent(resolver, record->parent);

    if (!parent || parent->image.type || !record->size || record->offset > parent->size ||
        record->size > parent->size - record->offset)
        return NULL;
    return clr_sub_buffer_new(record->id, parent, record->offset, record->size,
                              inherit_flags(record->flags, parent));
}

/* A view of a buffer may have padding after each row. */
static struct clr_memory *new_image_view(struct clr_resolver *resolver,
                                         const struct clr_image_record *record, size_t size)
{
    struct clr_memory *parent = find_parent(resolver, record->parent);

    if (!parent || size > parent->size)
        return NULL;
    return clr_sub_buffer_new(record->id, parent, 0, record->row_pitch ? parent->size : size,
                              inherit_flags(record->flags, parent));
}

static struct clr_memory *new_image(struct clr_resolver *resolver,
                                    const struct clr_image_record *record)
{
    size_t known_size = clr_pixel_size(record->order, record->channel_type);
    size_t pixel_size = known_size ? known_size : record->pixel_size;
    struct clr_memory *image;
    size_t size;

    if (!record->type || pixel_size > MAX_PIXEL_SIZE ||
        !clr_extent_bytes(&record->extent, pixel_size, &size) || !size)
        return NULL;
    image = record->parent ? new_image_view(resolver, record, size)
                           : clr_buffer_new(record->id, size, record->flags);
    if (!image)
        return NULL;
    image->image = *record;
    image->pixel_size = pixel_size;
    image->channel_type = clr_intern(clr_channel_type_name(record->channel_type));
    return image;
}

static struct clr_memory *new_pipe(const struct clr_pipe_record *record)
{
    struct clr_memory *pipe;

    if (!record->id || record->packet_size > UINT32_MAX || record->packets > UINT32_MAX)
        return NULL;
    pipe = clr_buffer_new(record->id, MAX(record->packet_size * record->packets, 1), record->flags);
    pipe->pipe = *record;
    return pipe;
}

static int add_allocation(struct clr_resolver *resolver, const struct clr_allocation_record *record,
                          struct clr_error *err)
{
    struct clr_memory *memory;

    if (!record->size || !record->address || record->size > address_limit ||
        record->address > address_limit - record->size)
        return 0;
    if (!resolver->address_space) {
        resolver->address_space = clr_buffer_new(0, address_limit, 0);
        resolver->address_space->is_address_space = true;
    }
    memory = clr_resolver_enter(resolver, clr_buffer_new(record->id, record->size, record->flags));
    memory->root = clr_ref(resolver->address_space);
    memory->offset = record->address;
    resolver->live_allocations++;
    if (!resolver->addresses.end || record->address < resolver->addresses.begin)
        resolver->addresses.begin = record->address;
    resolver->addresses.end = MAX(resolver->addresses.end, record->address + record->size);
    return clr_resolver_emit(
        resolver, &(struct clr_op){.kind = CLR_OP_CREATE, .object = &memory->object}, err);
}

int clr_resolve_memory(struct clr_resolver *resolver, const struct clr_record *record,
                       struct clr_error *err)
{
    struct clr_memory *memory = NULL;

    if (record->kind == CLR_ALLOCATION)
        return add_allocation(resolver, &record->allocation, err);
    if (record->kind == CLR_BUFFER && record->buffer.size)
        memory = clr_buffer_new(record->buffer.id, record->buffer.size, record->buffer.flags);
    else if (record->kind == CLR_SUB_BUFFER)
        memory = new_sub_buffer(resolver, &record->sub_buffer);
    else if (record->kind == CLR_IMAGE)
        memory = new_image(resolver, &record->image);
    else if (record->kind == CLR_PIPE)
        memory = new_pipe(&record->pipe);
    if (memory)
        clr_resolver_enter(resolver, memory);
    return 0;
}
